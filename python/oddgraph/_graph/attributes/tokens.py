"""Turns typed attributes into the core's tokens, and tokens back into names and values."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ... import _core
from ..._table.factorize import MISSING
from ..._util.arrays import Array, Codes, plain
from ..._util.jobs import current_job
from .fields import Bag, Category, Field, Numeric, RowMap

_BINS = 8
# A column with this many values for each filled cell is a kind of id.
_ID_LIKE = 0.95


@dataclass(frozen=True)
class Vocabulary:
    """The tokens of one field."""

    name: Hashable
    type: str
    labels: Sequence[Any] | Array


class Tokens:
    """Each node's attributes as a set of numbers, which run by field and then by value."""

    def __init__(self, fields: list[Field], rows: RowMap) -> None:
        self.fields: list[Vocabulary] = []
        encoded: list[tuple[int, Codes, Codes | None]] = []
        for field in fields:
            labels: list[Any] | Array
            offsets = None
            if isinstance(field, Category):
                kind, labels = "category", field.labels
                codes = rows.by_node(field.name, field.codes, MISSING)
            elif isinstance(field, Numeric):
                blank = np.nan if field.values.dtype.kind == "f" else "NaT"
                kind, (labels, codes) = (
                    "numeric",
                    _bin(rows.by_node(field.name, field.values, blank)),
                )
            else:
                kind, (labels, codes, offsets) = "bag", rows.bags_by_node(field)
            self.fields.append(Vocabulary(field.name, kind, labels))
            encoded.append((len(labels), codes, offsets))
        self.firsts = [0, *accumulate(len(field.labels) for field in self.fields)]
        self.core = _core.Attributes(rows.node_count, encoded, current_job())
        telling = [
            f for f, cells in zip(fields, encoded, strict=True) if _tells_something(f, *cells[:2])
        ]
        self._telling = None if len(telling) == len(fields) else Tokens(telling, rows)

    @property
    def telling(self) -> "Tokens":
        """Without the columns that are constant, or that nearly name each node."""
        return self._telling or self

    def field_number(self, token: int) -> int:
        return bisect_right(self.firsts, token) - 1

    def meaning(self, token: int) -> tuple[Vocabulary, Any]:
        """A token's field and value."""
        position = self.field_number(token)
        field = self.fields[position]
        value = field.labels[token - self.firsts[position]]
        return field, value.item() if isinstance(value, np.number) else value

    def named(self, tokens: Sequence[int]) -> dict[Hashable, Any]:
        """Tokens as a value for each attribute, or a list of values for a bag."""
        values: dict[Hashable, Any] = {}
        for field, value in map(self.meaning, tokens):
            if field.type == "bag":
                values.setdefault(field.name, []).append(value)
            else:
                values[field.name] = value
        return values

    def of(self, nodes: Array) -> list[list[int]]:
        """The ascending tokens of each node."""
        return token_lists(self.core, nodes)


def token_lists(attributes: _core.Attributes, nodes: Array) -> list[list[int]]:
    offsets, tokens = attributes.tokens_of(plain(nodes, np.uint32), current_job())
    flat = tokens.tolist()
    return [flat[start:end] for start, end in pairwise(offsets.tolist())]


def _tells_something(field: Field, values: int, codes: Codes) -> bool:
    if isinstance(field, Bag) or values == 0:
        return values > 0
    present = np.count_nonzero(codes != MISSING)
    is_constant = values == 1 and present == len(codes)
    return not is_constant and bool(values < _ID_LIKE * present)


def _bin(values: Array) -> tuple[list[Any], Codes]:
    """Each value is a token if there are few; otherwise each eighth of them is."""
    is_missing = np.isnan(values)
    observed = np.sort(values[~is_missing])
    is_last = np.append(observed[1:] != observed[:-1], True)[: len(observed)]
    if np.count_nonzero(is_last) <= _BINS:
        tops = observed[is_last]
    else:
        cuts = observed[np.arange(1, _BINS) * len(observed) // _BINS]
        tops = np.unique(np.append(cuts, observed[-1]))
    codes = np.zeros(len(values), np.uint32)
    for top in tops[:-1]:
        codes += values > top
    codes[is_missing] = MISSING
    starts = np.append(0, observed.searchsorted(tops[:-1], side="right"))[: len(tops)]
    return [_range(low, high) for low, high in zip(observed[starts], tops, strict=True)], codes


def _range(low: Any, high: Any) -> Any:
    if low.dtype.kind != "f":
        return str(low) if low == high else f"{low} to {high}"
    if low == high:
        return int(low) if low.is_integer() and abs(float(low)) < 2**53 else float(str(low))
    return f"{low:.6g} to {high:.6g}"
