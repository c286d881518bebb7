"""Attributed graphs with the three kinds of anomaly that MixedAD looks for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._graph.edges import check_node_count
from .._graph.graph import Graph
from .._util.arrays import Integers
from .._util.errors import InputError, check_count, check_share
from .._util.jobs import running
from ._settings import check_seed, check_size
from ._truth import GraphTruth

# With 100 columns this gives about 5,800 values, as in the paper.
_MOST_VALUES = 114


@dataclass(frozen=True, eq=False)
class PlantedGraph(GraphTruth):
    """Nodes are the row numbers of `attributes`."""

    edges: Integers
    attributes: NDArray[np.uint8]
    """A masked array, if cells are missing."""
    kind: NDArray[np.str_]
    """What was planted at each node: ``"normal"``, ``"GA"``, ``"LSA"`` or ``"LAA"``."""
    community: Integers
    """Each node's community before any anomaly was planted."""

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.edges, self.attributes, types="category")


def attributed_graph(
    nodes: int = 1000,
    *,
    degree: int = 20,
    mixing: float = 0.2,
    community_size: int = 50,
    columns: int = 100,
    anomalies: float = 0.06,
    noise: float = 0.0,
    missing: float = 0.0,
    strength: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PlantedGraph:
    """A graph of equal communities, with attributes and anomalies from `plant_in_communities`.

    Each node draws ``degree / 2`` links, a share ``mixing`` of them to anywhere and the rest
    within its community. Repeats merge, so the mean degree comes out somewhat lower.

    Examples
    --------
    >>> planted = attributed_graph(300, anomalies=0.05)
    >>> int(planted.is_anomaly.sum()), planted.attributes.shape
    (15, (300, 100))
    """
    check_node_count(nodes := check_count("nodes", nodes, least=1))
    check_size(links := nodes * check_count("degree", degree) // 2, "edges", bytes_each=90)
    check_size(nodes * check_count("columns", columns), "cells", bytes_each=10)
    rng = np.random.default_rng([check_seed(seed), 1])
    count = max(nodes // check_count("community_size", community_size, least=2), 1)
    starts = np.arange(count + 1) * nodes // count
    community = np.repeat(np.arange(count), np.diff(starts))
    tails = np.arange(links) % nodes
    inside = rng.integers(starts[community[tails]], starts[community[tails] + 1])
    leaves = rng.random(len(tails)) < check_share("mixing", mixing)
    edges = np.column_stack([tails, np.where(leaves, rng.integers(nodes, size=len(tails)), inside)])
    # Shuffled, so that an id says nothing about its community.
    names = rng.permutation(nodes)
    return plant_in_communities(
        names[edges],
        community[np.argsort(names)],
        columns=columns,
        anomalies=anomalies,
        noise=noise,
        missing=missing,
        strength=strength,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )


def plant_in_communities(
    edges: ArrayLike,
    community: ArrayLike,
    *,
    columns: int = 100,
    anomalies: float = 0.06,
    noise: float = 0.0,
    missing: float = 0.0,
    strength: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PlantedGraph:
    """Give a graph with known communities categorical attributes, and plant anomalies in it.

    Each column has 2 to 114 values. Each community picks half the columns, and a principal value
    in each; all other cells are uniform. An LAA has every principal value changed. An LSA swaps
    the far ends of its edges with those of other rewired nodes, so degrees stay as they were,
    apart from the few loops and repeats that this makes. A GA gets both changes.

    Parameters
    ----------
    edges
        Pairs of row numbers.
    community
        The community of each node.
    columns
        The number of attributes.
    anomalies
        The share of nodes made anomalous, a third of each kind.
    noise
        The chance that any node lacks any one principal value.
    missing
        The chance that any one cell is missing.
    strength
        The share of an anomaly's principal values, or of its edges, that is changed.
    seed
        The same seed gives the same graph.
    n_jobs, progress
        As in `detect`.
    """
    rng = np.random.default_rng(check_seed(seed))
    if np.ndim(community) != 1 or np.size(community) == 0:
        raise InputError("community must hold one label for each node")
    _, labels = np.unique(np.asarray(community), return_inverse=True)
    nodes, columns = len(labels), check_count("columns", columns, least=1)
    check_size(nodes * columns, "cells", bytes_each=10)
    strength, missing = check_share("strength", strength), check_share("missing", missing)
    # These two draw from streams of their own, so that a graph differs only by what they change.
    weakening, blanking = rng.spawn(2)
    chosen = rng.permutation(nodes)[: round(check_share("anomalies", anomalies) * nodes)]
    kind = np.full(nodes, "normal")
    kind[chosen] = np.resize(["GA", "LSA", "LAA"], len(chosen))

    sizes = rng.integers(2, _MOST_VALUES + 1, columns, np.uint8)
    shape = (labels.max() + 1, columns)
    is_principal = rng.permuted(np.broadcast_to(np.arange(columns) % 2 == 0, shape), axis=1)[labels]
    principal = rng.integers(0, sizes, shape, np.uint8)[labels]
    other = (principal + rng.integers(1, sizes, principal.shape, np.uint8)) % sizes
    is_changed = rng.random(principal.shape, np.float32) < check_share("noise", noise)
    odd_rows = np.flatnonzero(np.isin(kind, ["GA", "LAA"]))
    is_changed[odd_rows] |= weakening.random((len(odd_rows), columns)) < strength
    uniform = rng.integers(0, sizes, principal.shape, np.uint8)
    attributes = np.where(is_principal, np.where(is_changed, other, principal), uniform)
    if missing:
        attributes = np.ma.masked_array(attributes, blanking.random(attributes.shape) < missing)

    with running(n_jobs, progress):
        edges = Graph(edges, nodes=nodes).edges
        is_rewired = np.isin(kind, ["GA", "LSA"])
        edges = np.where(is_rewired[edges[:, 1:]], edges[:, ::-1], edges)
        moved = is_rewired[edges[:, 0]] & (weakening.random(len(edges)) < strength)
        edges[moved, 1] = rng.permutation(edges[moved, 1])
        return PlantedGraph(Graph(edges, nodes=nodes).edges, attributes, kind, labels)
