"""An attributed graph as plain lists, in an order that decides ties by content, not by name."""

from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._graph.attributes.tokens import token_lists

Values: TypeAlias = frozenset[int]

_WORD = 2**64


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


def mix(index: int) -> int:
    """Output number `index` of SplitMix64 with seed 0."""
    z = (index + 1) * 0x9E3779B97F4A7C15 % _WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % _WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % _WORD
    return z ^ z >> 31


def canonical_order(neighbours: list[set[int]], values: list[frozenset[int]]) -> list[int]:
    """Nodes by degree, then by a hash of all that lies within three steps, then by id."""
    of_value = {value: mix(value) for value in frozenset().union(*values)}
    hashes = [sum(of_value[value] for value in own) for own in values]
    for _ in range(3):
        mixed = [mix(h) for h in hashes]
        hashes = [mix(h + sum(mixed[u] for u in neighbours[v])) for v, h in enumerate(hashes)]
    return sorted(range(len(values)), key=lambda v: (len(neighbours[v]), hashes[v], v))
