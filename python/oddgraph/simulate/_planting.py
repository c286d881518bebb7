"""Anomalies planted in any graph, the user's own included."""

from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._graph.graph import Graph, as_graph
from .._table.columns import as_column
from .._table.factorize import factorize
from .._util.arrays import Integers
from .._util.errors import InputError, check_choices, check_count, check_share
from .._util.jobs import running
from ._borrowing import Borrowing
from ._rewiring import Rewiring
from ._settings import Seed, rng_of
from ._truth import GraphTruth

_KINDS = ("GA", "LSA", "LAA")
_DONOR_TRIES = 100


@dataclass(frozen=True, eq=False)
class PlantedNodes(GraphTruth):
    """A copy of a graph with anomalies in it. Arrays follow ``graph.nodes``."""

    graph: Graph
    kind: NDArray[np.str_] = field(repr=False)
    """``"normal"``, ``"GA"``, ``"LSA"``, ``"LAA"``, or ``"dense"`` in a ring."""
    rings: list[list[Hashable]] = field(repr=False)
    eligible: NDArray[np.bool_] = field(repr=False)
    """The nodes with enough links to have been chosen."""

    def _candidates(self) -> NDArray[np.bool_]:
        return self.eligible


def plant(
    graph: Any,
    *,
    anomalies: float = 0.06,
    kinds: str | Iterable[str] | None = None,
    strength: float = 1.0,
    rings: int = 0,
    ring_size: int = 8,
    min_degree: int = 3,
    community: ArrayLike | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PlantedNodes:
    """Plant anomalies in a copy of a graph, to measure what a method would catch in it.

    Every node keeps its degree, in each direction, and no new attribute value appears. An LSA
    trades its neighbours with other rewired nodes. An LAA takes the attributes of one other node.
    A GA is rewired, and takes each value from a different node. The members of a ring give up
    outside links for links to each other.

    Parameters
    ----------
    graph
        Anything that `as_graph` accepts.
    anomalies
        The share of the eligible nodes to change, equally many of each kind.
    kinds
        Among ``"GA"``, ``"LSA"`` and ``"LAA"``. By default all; without attributes, only GA.
    strength
        The share of a node's links or values that is changed, and of a ring's pairs that is joined.
    rings, ring_size
        How many rings to add, and their size. With two sides, half of a ring is on each.
    min_degree
        The links that make a node eligible. With rings, it also needs enough to be in one.
    community
        A label for each of ``graph.nodes``. An LAA then copies a node with another label.
    seed
        The same seed gives the same plants.
    n_jobs, progress
        As in `detect`.

    Examples
    --------
    >>> import oddgraph as og
    >>> mine = og.simulate.attributed_graph(500, anomalies=0).graph
    >>> planted = plant(mine, rings=1)
    >>> planted.graph.n_edges == mine.n_edges, int(planted.is_anomaly.sum())
    (True, 38)
    >>> planted.evaluate(og.detect(planted.graph)).auc > 0.9
    True
    """
    rng, strength = rng_of(seed), check_share("strength", strength)
    rings, ring_size = check_count("rings", rings), check_count("ring_size", ring_size, least=3)
    with running(n_jobs, progress) as job:
        graph = as_graph(graph)
        nodes, ids, (tails, heads, weights) = graph.n_nodes, graph._ids, graph._core.edges()
        sent, received = (np.bincount(ends, minlength=nodes) for ends in (tails, heads))
        eligible = sent + received >= check_count("min_degree", min_degree)
        if rings:
            eligible &= _can_join_a_ring(graph, sent, received, ring_size)
        pool = np.flatnonzero(eligible)
        members = _ring_members(graph, rng.permutation(pool), rings, ring_size)
        count = round(check_share("anomalies", anomalies) * len(pool))
        if anomalies and not count:
            raise InputError(
                f"{anomalies:.3g} of the {len(pool):,} nodes with enough links is none; "
                "raise anomalies, or lower min_degree or ring_size"
            )
        chosen = rng.permutation(np.setdiff1d(pool, members))[:count]
        kind, ring_of = np.full(nodes, "normal"), np.full(nodes, -1)
        kind[chosen] = np.resize(_checked_kinds(graph, kinds), len(chosen))
        kind[members], ring_of[members] = "dense", np.arange(rings)[:, None]

        links = Rewiring(tails, heads, is_one_way=graph.directed or graph.bipartite)
        links.scatter(np.isin(kind, ["GA", "LSA"]), strength, rng)
        pairs = (pair for ring in members.tolist() for pair in _ring_pairs(graph, ring))
        links.link((pair for pair in pairs if rng.random() < strength), ring_of, rng)
        planted, rows = copy(graph), (links.ends[::2].copy(), links.ends[1::2].copy(), weights)
        planted._core = _core.Graph(nodes, graph.directed, rows, job)

        takers = np.flatnonzero(np.isin(kind, ["GA", "LAA"]))
        labels = _labels(graph, community)
        if graph.types and len(takers):
            for side in map(np.array, ids._parts()):
                own, others = np.intersect1d(takers, side), np.intersect1d(pool, side)
                donors, mixes = _donors(own, others, labels, rng), kind[own] == "GA"
                borrowing = Borrowing(own, donors, mixes, others, strength, rng)
                planted._tokens, planted._amounts = borrowing.applied(
                    planted._tokens, planted._amounts, nodes
                )
    named = [ids.names(np.sort(ring)) for ring in members]
    return PlantedNodes(planted, ids.to_public(kind), named, ids.to_public(eligible))


def _checked_kinds(graph: Graph, kinds: str | Iterable[str] | None) -> list[str]:
    possible = _KINDS if graph.types else _KINDS[:1]
    name = "a kind" if graph.types else "a kind in a graph without attributes"
    return check_choices(name, possible if kinds is None else kinds, possible)


def _can_join_a_ring(graph: Graph, sent: Integers, received: Integers, size: int) -> Any:
    if graph.bipartite:
        return sent + received >= (size + 1) // 2
    return (
        np.minimum(sent, received) >= size // 2 if graph.directed else sent + received >= size - 1
    )


def _ring_members(graph: Graph, shuffled: Integers, rings: int, size: int) -> Integers:
    """A row for each ring. With two sides, its sources come first."""
    split, sides = graph._ids.second_side, [(shuffled, size)]
    if split is not None:
        sides = [
            (shuffled[shuffled < split], size // 2),
            (shuffled[shuffled >= split], -(-size // 2)),
        ]
    if any(len(pool) < rings * width for pool, width in sides):
        raise InputError(
            f"too few nodes have the links to form {rings:,} rings of {size:,}; "
            "lower rings or ring_size"
        )
    return np.hstack([pool[: rings * width].reshape(rings, width) for pool, width in sides])


def _ring_pairs(graph: Graph, ring: list[int]) -> Iterable[tuple[int, int]]:
    half = len(ring) // 2
    if graph.bipartite:
        return product(ring[:half], ring[half:])
    # Each pair points the shorter way around the ring, so a member sends as much as it receives.
    places = combinations(range(len(ring)), 2)
    return ((ring[i], ring[j]) if j - i <= half else (ring[j], ring[i]) for i, j in places)


def _labels(graph: Graph, community: ArrayLike | None) -> Integers:
    """In the core's order. Without communities, each node is its own."""
    labels = np.arange(graph.n_nodes)
    if community is not None:
        _, [codes] = factorize(as_column(community, "community"))
        if len(codes) != graph.n_nodes:
            raise InputError(f"community has {len(codes):,} labels for {graph.n_nodes:,} nodes")
        labels[graph._ids.to_public(labels.copy())] = codes
    return labels


def _donors(
    takers: Integers, pool: Integers, labels: Integers, rng: np.random.Generator
) -> Integers:
    donors = takers.copy()
    for _ in range(_DONOR_TRIES):
        is_alike = labels[donors] == labels[takers]
        donors[is_alike] = rng.choice(pool, is_alike.sum())
    return donors
