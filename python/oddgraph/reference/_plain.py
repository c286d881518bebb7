"""An attributed graph as plain lists, in canonical order."""

from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._graph.attributes.tokens import token_lists
from ._order import canonical_order

Values: TypeAlias = frozenset[int]


class AttributedGraph(NamedTuple):
    neighbours: list[list[int]]
    values: list[Values]
    order: list[int]
    """The original number of each node."""
    rank: list[int]
    """The inverse of `order`."""


def plain_graph(graph: _core.Graph, attributes: _core.Attributes, count: int) -> AttributedGraph:
    values = list(map(frozenset, token_lists(attributes, np.arange(count))))
    neighbours: list[set[int]] = [set() for _ in values]
    tails, heads, _ = graph.edges()
    for u, v in zip(tails.tolist(), heads.tolist(), strict=True):
        neighbours[u].add(v)
        neighbours[v].add(u)
    order = canonical_order(neighbours, values)
    rank = sorted(range(count), key=order.__getitem__)
    renumbered = [sorted(rank[u] for u in neighbours[v]) for v in order]
    return AttributedGraph(renumbered, [values[v] for v in order], order, rank)
