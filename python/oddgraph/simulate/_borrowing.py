"""Gives some nodes of a graph the attribute values of others, so that no new value appears."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._graph.attributes.amounts import Amount
from .._graph.attributes.tokens import Tokens, Vocabulary
from .._table.factorize import MISSING
from .._util.arrays import Array, Codes, Integers
from .._util.jobs import current_job

# As `_core.Attributes` takes a field: the number of values, the codes, and a bag's offsets.
Encoded = tuple[int, Codes, Codes | None]


@dataclass(frozen=True)
class Borrowing:
    """Nodes are the core's numbers."""

    takers: Integers
    donors: Integers
    """The node that each taker copies."""
    mixes: NDArray[np.bool_]
    """Whether a taker has a new donor for each value instead."""
    pool: Integers
    """Where those donors come from."""
    strength: float
    rng: np.random.Generator

    def applied(
        self, tokens: Tokens, amounts: list[Amount], nodes: int
    ) -> tuple[Tokens, list[Amount]]:
        encoded: dict[tuple[object, str], Encoded] = {}
        by_field = {(amount.name, amount.role == "size"): amount for amount in amounts}
        for field, (holders, codes) in zip(tokens.fields, _entries(tokens, nodes), strict=True):
            is_bag = field.type == "bag"
            borrow = self._bag if is_bag else self._single
            codes, offsets, sources, scale = borrow(holders, codes, nodes)
            encoded[_name(field)] = len(field.labels), codes, offsets
            if (amount := by_field.get((field.name, is_bag))) is not None:
                by_field[field.name, is_bag] = replace(
                    amount, values=amount.values[sources] * scale
                )
        return _recoded(tokens, encoded, nodes), list(by_field.values())

    def _single(self, holders: Codes, codes: Codes, nodes: int) -> tuple[Codes, None, Array, float]:
        """The new codes, no offsets, and the node that each node's value came from."""
        cells, sources = np.full(nodes, MISSING, np.uint32), np.arange(nodes)
        cells[holders] = codes
        donors = np.where(self.mixes, self.rng.choice(self.pool, len(self.takers)), self.donors)
        is_taken = self.rng.random(len(self.takers)) < self.strength
        sources[self.takers[is_taken]] = donors[is_taken]
        return cells[sources], None, sources, 1.0

    def _bag(self, holders: Codes, codes: Codes, nodes: int) -> tuple[Codes, Codes, Array, Array]:
        """The new codes and offsets, and whose size each node's bag is what multiple of."""
        sizes, sources = np.bincount(holders, minlength=nodes), np.arange(nodes)
        before = np.split(codes, np.cumsum(sizes)[:-1])
        after, on_offer = list(before), codes[np.isin(holders, self.pool)]
        for taker, donor, mixes in zip(self.takers, self.donors, self.mixes, strict=True):
            own, given = before[taker], before[donor]
            kept = own[self.rng.random(len(own)) >= self.strength]
            if mixes:
                # Its own values come last, so the bag keeps its size even if the draws repeat.
                offered = np.concatenate([kept, self.rng.choice(on_offer, 4 * len(own)), own])
                firsts = np.sort(np.unique(offered, return_index=True)[1])
                after[taker] = np.sort(offered[firsts[: len(own)]])
            else:
                after[taker] = np.union1d(kept, given[self.rng.random(len(given)) < self.strength])
                sources[taker] = taker if len(kept) else donor
        new_sizes = np.array([len(bag) for bag in after])
        scale = np.where(new_sizes > 0, new_sizes / np.maximum(sizes[sources], 1), np.nan)
        offsets = np.append(0, np.cumsum(new_sizes)).astype(np.uint32)
        return np.concatenate(after), offsets, sources, scale


def _name(field: Vocabulary) -> tuple[object, str]:
    return field.name, field.type


def _entries(tokens: Tokens, nodes: int) -> list[tuple[Codes, Codes]]:
    """For each field, the node and the code of each of its values, by node."""
    everyone = np.arange(nodes, dtype=np.uint32)
    offsets, held = tokens.core.tokens_of(everyone, current_job())
    count = len(tokens.fields)
    # In the narrowest type, which numpy sorts in linear time.
    field_of = np.repeat(np.arange(count, dtype=np.min_scalar_type(count)), np.diff(tokens.firsts))
    order = np.argsort(fields := field_of[held], kind="stable")
    holders = np.repeat(everyone, np.diff(offsets))
    parts = np.split(order, np.cumsum(np.bincount(fields, minlength=count))[:-1])
    return [
        (holders[part], held[part] - np.uint32(first))
        for part, first in zip(parts, tokens.firsts, strict=False)
    ]


def _recoded(tokens: Tokens, encoded: dict[tuple[object, str], Encoded], nodes: int) -> Tokens:
    recoded, fields = copy(tokens), [encoded[_name(field)] for field in tokens.fields]
    recoded.core = _core.Attributes(nodes, fields, current_job())
    if tokens._telling is not None:
        recoded._telling = _recoded(tokens._telling, encoded, nodes)
    return recoded
