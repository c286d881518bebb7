"""The user's node ids, and the core's numbers for them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._table.columns import Column, as_column
from .._table.factorize import factorize, sort_key
from .._table.ids import as_integer, canonical_id
from .._util.arrays import Array, Codes, Scalar, frozen
from .._util.errors import InputError
from .._util.words import some

SIDES = ("source", "target")


@dataclass(frozen=True, eq=False)
class NodeIds:
    """The core numbers nodes by ascending id, so its ties go to the lowest id."""

    ascending: Array
    order: Codes | None = None
    """The core's number for each node as the user sees them, unless that is ascending too."""
    second_side: int | None = None
    """In a two-sided graph, sources come first, and targets ascend afresh from here."""

    def __len__(self) -> int:
        return len(self.ascending)

    @cached_property
    def public(self) -> Array:
        return frozen(self.to_public(self.ascending))

    def to_public(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Reorder a value for each node from the core's order to the user's."""
        return values if self.order is None else values[self.order]

    @cached_property
    def side(self) -> NDArray[np.str_] | None:
        if self.second_side is None:
            return None
        return frozen(self.to_public(np.repeat(SIDES, [len(part) for part in self._parts()])))

    def _parts(self) -> list[range]:
        """The runs of numbers in which ids ascend."""
        split = [] if self.second_side is None else [self.second_side]
        return [range(start, end) for start, end in pairwise([0, *split, len(self)])]

    def _match(self, part: range, ids: Column) -> Codes:
        labels, [own, others] = factorize(self.ascending[part.start : part.stop], ids)
        numbers = np.full(len(labels) + 1, len(self), np.uint32)
        numbers[own] = np.arange(part.start, part.stop)
        return numbers.take(others, mode="clip")

    def match(self, other: "NodeIds") -> Codes:
        """The number here of each node of `other`, or `len(self)` where there is none."""
        parts = zip(self._parts(), other._parts(), strict=True)
        return np.concatenate(
            [self._match(own, other.ascending[p.start : p.stop]) for own, p in parts]
        )

    def locate(self, ids: Any) -> Codes:
        """The core's number for each of `ids`, all of which must be nodes."""
        wanted = as_column(ids, "nodes")
        if self.second_side is None:
            numbers = self._match(range(len(self)), wanted)
            if (numbers < len(self)).all():
                return numbers
        labels, [codes] = factorize(wanted)
        if (codes >= len(labels)).any():
            raise _unknown(None)
        return np.array([self.find(label).item() for label in labels.tolist()], np.uint32)[codes]

    def find(self, node: Any) -> Codes:
        """As `locate` for a single id, without a pass over all the nodes."""
        parts = self._parts()
        side, label = side_and_id(node) if len(parts) > 1 else (None, node)
        parts = parts if side is None else [parts[SIDES.index(side)]]
        labels = factorize(as_column([label], "node"))[0].tolist()
        found = [place for label in labels for place in self._search(label, parts)]
        found = found or [at for own in labels for at in self._search(canonical_id(own), parts)]
        if len(found) > 1:
            raise InputError(f"{node!r} is on both sides; say which, as in {('target', node)!r}")
        if not found:
            raise _unknown(node)
        return np.array(found, np.uint32)

    def _search(self, label: Any, parts: list[range]) -> Iterator[int]:
        twin: Any = as_integer(label) if isinstance(label, str) else None
        twin = str(label) if type(label) is int else twin
        for part, spelling in product(parts, (label, twin)):
            key = sort_key(spelling)
            place = bisect_left(self.ascending, key, part.start, part.stop, key=sort_key)
            if place < part.stop and self.ascending.item(place) == spelling:
                yield place

    @cached_property
    def remarks(self) -> list[str]:
        """On ids that differ only in letter case, which may or may not be the same."""
        twins: list[str] = []
        for part in self._parts() if self.ascending.dtype == object else []:
            texts = [own for own in self.ascending[part.start : part.stop] if type(own) is str]
            if (whole := "".join(texts)) not in (whole.lower(), whole.upper()):
                counts = Counter(map(str.lower, texts))
                twins += [own for own in texts if counts[own.lower()] > 1]
        pair = some([own for own in twins if own.lower() == twins[0].lower()])
        return [f"{len(twins):,} ids differ only in case and are kept apart ({pair})"] * bool(twins)

    def names(self, numbers: Array) -> list[Any]:
        """The ids of these nodes. One that both sides have comes as ``(side, id)``."""
        ids = self.ascending[numbers].tolist()
        if self.second_side is None:
            return list(ids)
        return [
            (SIDES[number >= self.second_side], label)
            if len(list(self._search(label, self._parts()))) > 1
            else label
            for number, label in zip(numbers.tolist(), ids, strict=True)
        ]


def side_and_id(node: Any) -> tuple[str | None, Any]:
    """The side is None unless the node names it, as ``("source", 7)`` does."""
    has_side = isinstance(node, tuple) and len(node) == 2 and node[0] in SIDES
    return node if has_side else (None, node)


def _unknown(node: Any) -> InputError:
    return InputError(f"there is no node {node!r} in the graph")
