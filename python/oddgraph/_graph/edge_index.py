"""Finds the edges around some nodes of a graph, or of one window."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._util.arrays import Array, Codes, Floats, ascending, distinct

# Sorting the edges by head costs about as much as this many passes over them.
_MOST_PASSES = 64


@dataclass(eq=False)
class EdgeIndex:
    """Edges in the core's numbering, sorted by tail. Lookups give their positions."""

    tails: Codes
    heads: Codes
    weights: Floats
    _passes: int = 0

    def __len__(self) -> int:
        return len(self.tails)

    @property
    def columns(self) -> tuple[Codes, Codes, Floats]:
        return self.tails, self.heads, self.weights

    def take(self, edges: Array) -> "EdgeIndex":
        return EdgeIndex(self.tails[edges], self.heads[edges], self.weights[edges])

    def keys(self) -> Array:
        """A number for each edge that is the same in every window, and sorts as it does."""
        return self.tails.astype(np.uint64) << np.uint64(32) | self.heads

    def touching(self, nodes: ArrayLike, mode: str = "all") -> Array:
        """The edges that enter some nodes ("in"), leave them ("out"), or one after the other."""
        wanted = ascending(np.asarray(nodes, np.uint32))
        out = _matches(self.tails, wanted) if mode != "in" else np.arange(0)
        if mode == "out":
            return out
        self._passes += 1
        if self._passes <= _MOST_PASSES:
            is_wanted = self.heads == wanted if len(wanted) == 1 else np.isin(self.heads, wanted)
            return np.append(np.flatnonzero(is_wanted), out)
        ends, order = self._by_head
        return np.append(np.sort(order[_matches(ends, wanted)]), out)

    @cached_property
    def _by_head(self) -> tuple[Array, Array]:
        order = np.argsort(self.heads)
        return self.heads[order], order

    def among(self, nodes: Array) -> Array:
        edges = self.touching(nodes, "out")
        return edges[np.isin(self.heads[edges], nodes)]

    def partners(self, node: int, edges: Array) -> Codes:
        """The other end of each of a node's edges."""
        tails = self.tails[edges]
        return np.where(tails == node, self.heads[edges], tails)

    def neighbours(self, node: int, mode: str = "all") -> Codes:
        """Each once, those with the heaviest edge first."""
        edges = self.touching([node], mode)
        edges = edges[np.argsort(-np.abs(self.weights[edges]), kind="stable")]
        return distinct(self.partners(node, edges))

    def beyond(self, nodes: Array, mode: str) -> tuple[Array, Array]:
        """The near and the far end of each edge that a step from the nodes can follow."""
        ways = {"out": mode != "in", "in": mode != "out"}
        out, into = (self.touching(nodes, way) if ways[way] else np.arange(0) for way in ways)
        tails, heads = self.tails, self.heads
        return np.append(tails[out], heads[into]), np.append(heads[out], tails[into])

    def ball(self, node: int, steps: int, mode: str) -> Array:
        """Ascending."""
        ball, size = np.array([node], np.uint32), 0
        while steps and size < (size := len(ball)):
            ball, steps = ascending(np.append(ball, self.beyond(ball, mode)[1])), steps - 1
        return ball


def _matches(ends: Array, wanted: Array) -> Array:
    starts = ends.searchsorted(wanted, "left")
    counts = ends.searchsorted(wanted, "right") - starts
    return np.asarray(
        np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    )
