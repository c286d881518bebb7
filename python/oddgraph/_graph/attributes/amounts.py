"""The numbers that are tested for being extreme, with the words to report them in."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..._table.factorize import MISSING
from ..._util.arrays import Codes, Floats
from ..._util.words import attribute_name
from .fields import Bag, Field, Numeric, RowMap

# Integers with more values than this may well be a count or an amount, and not a code.
_MANY_VALUES = 20


@dataclass(frozen=True, eq=False)
class Amount:
    name: Hashable
    role: Literal["measurement", "count", "size"]
    values: Floats
    """One for each node, NaN where it has none."""
    words: tuple[str, str]
    """What goes before and after a node's value in a sentence."""


def attribute_amounts(fields: list[Field], rows: RowMap) -> Iterator[Amount]:
    for field in fields:
        name = attribute_name(field.name)
        if isinstance(field, Bag):
            are_counts = (
                field.squares == np.bincount(field.rows, minlength=len(field.squares))
            ).all()
            words = ("it has ", f" values of {name}")
            if not are_counts:
                words = (f"the squares of its values of {name} add up to ", "")
            yield _size(field.name, rows.by_node(field.name, field.squares, 0), words)
        elif isinstance(field, Numeric):
            if field.values.dtype.kind == "f":
                values = rows.by_node(field.name, field.values, np.nan).astype(np.float64)
                if _distances(values).any():
                    yield Amount(field.name, "measurement", values, (f"it has {name}=", ""))
        elif field.may_be_a_count and len(field.labels) > _MANY_VALUES:
            codes = rows.by_node(field.name, field.codes, MISSING)
            values = np.append(field.labels, np.nan).take(codes, mode="clip")
            # Without a long tail, as in a column of ids, the test could only add noise.
            if (distances := _distances(values)).max() > 3 * np.quantile(distances, 0.9):
                yield Amount(field.name, "count", values, (f"it has {name}=", ""))


def _distances(values: Floats) -> Floats:
    """Halved, so that they cannot overflow."""
    halves = values[np.isfinite(values)] / 2
    distances: Floats = np.abs(halves - np.median(halves)) if len(halves) else halves
    return distances


def _size(name: Hashable, sizes: Floats, words: tuple[str, str]) -> Amount:
    return Amount(name, "size", np.where(sizes > 0, sizes, np.nan), words)


def flow_amounts(
    edges: tuple[Codes, Codes, Floats], nodes: int, *, has_direction: bool, has_weights: bool
) -> Iterator[Amount]:
    """What each node sends and receives."""
    tails, heads, weights = edges

    def total(ends: Codes, amounts: Floats | None = None) -> Floats:
        return np.bincount(ends, amounts, nodes).astype(np.float64)

    if has_direction:
        yield _size("links sent", total(tails), ("it sends to ", " nodes"))
        yield _size("links received", total(heads), ("it receives from ", " nodes"))
    if has_weights:
        sent, received = total(tails, np.abs(weights)), total(heads, np.abs(weights))
        if has_direction:
            yield _size("weight sent", sent, ("it sends ", " in all"))
            yield _size("weight received", received, ("it receives ", " in all"))
        else:
            yield _size("weight", sent + received, ("its links weigh ", " in all"))
