"""Scan statistics, following Priebe et al. (2005) and Wang et al. (2014)."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .._events.series import as_series
from .._graph.graph import as_graph
from .._methods.scan_statistic.result import Maxima, NodeScores, ScanStatisticResult
from .._methods.scan_statistic.settings import (
    LocalitySettings,
    Mode,
    counted_graph,
    locality_settings,
    statistic_settings,
)
from .._util.arrays import Array, Codes, Floats
from .._util.jobs import running

# Scores this close, relatively, differ by rounding alone.
TIE = 1e-12


class PlainGraph:
    """`out[u][v]` and `into[v][u]` are the weight of the edge from u to v."""

    def __init__(self, edges: tuple[Codes, Codes, Floats], *, directed: bool) -> None:
        self.directed = directed
        self.out: dict[int, dict[int, float]] = defaultdict(dict)
        self.into: dict[int, dict[int, float]] = defaultdict(dict)
        for u, v, weight in zip(*(column.tolist() for column in edges), strict=True):
            self.out[u][v] = self.into[v][u] = weight

    def sides(self, v: int, mode: str) -> list[dict[int, float]]:
        """The edges at v that a step in this mode may follow."""
        if mode == "all" or not self.directed:
            return [self.out[v], self.into[v]]
        return [self.out[v] if mode == "out" else self.into[v]]

    def ball(self, v: int, k: int, mode: str) -> set[int]:
        ball = frontier = {v}
        while k > 0 and frontier:
            frontier = {w for u in frontier for side in self.sides(u, mode) for w in side} - ball
            ball, k = ball | frontier, k - 1
        return ball


def phi(
    v: int, now: PlainGraph, graphs: list[PlainGraph], settings: LocalitySettings
) -> list[float]:
    """The size, in each of `graphs`, of the subgraph on v's ball in `now`."""
    k, mode, weighted = settings
    ball = now.ball(v, k, mode)
    sizes = []
    for graph in graphs:
        if k == 0:
            sides = zip(graph.sides(v, mode), now.sides(v, mode), strict=True)
            weights = [then[w] for then, present in sides for w in then if w in present]
        else:
            weights = [graph.out[u][w] for u in ball for w in graph.out[u].keys() & ball]
        sizes.append(math.fsum(weights) if weighted else len(weights))
    return sizes


def standardise(x: float, past: list[float]) -> float:
    if not past:
        return x
    mean = math.fsum(past) / len(past)
    variance = math.fsum((value - mean) ** 2 for value in past) / max(len(past) - 1, 1)
    return (x - mean) / max(math.sqrt(variance), 1)


def locality(
    graph: Any,
    *,
    k: int = 1,
    mode: Mode = "out",
    weighted: bool = False,
    count_in: Any = None,
    nodes: Iterable[Any] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Array:
    """As `oddgraph.locality`."""
    settings = locality_settings(k, mode, weighted)
    with running(n_jobs, progress):
        graph = as_graph(graph)
        everyone = graph._ids.to_public(np.arange(graph.n_nodes))
        sources = (everyone if nodes is None else graph._ids.locate(nodes)).tolist()
        now = counted = PlainGraph(graph._core.edges(), directed=graph.directed)
        if count_in is not None:
            counted = PlainGraph(counted_graph(graph, count_in).edges(), directed=graph.directed)
    sizes = [phi(v, now, [counted], settings)[0] for v in sources]
    return np.array(sizes, np.float64 if settings.weighted else np.int64)


def scan_statistic(
    series: Any,
    *,
    k: int = 1,
    tau: int = 20,
    ell: int = 20,
    locality: Literal["us", "them"] = "us",
    mode: Mode = "out",
    weighted: bool = False,
    keep_scores: bool = False,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> ScanStatisticResult:
    """As `oddgraph.scan_statistic`."""
    settings = statistic_settings(k, mode, weighted, locality, tau, ell, keep_scores)
    statistic, them, tau, ell, keep_scores = settings
    with running(n_jobs, progress):
        series = as_series(series)
    nodes = range(len(series.nodes))
    graphs = [
        PlainGraph(series._core.edges(t), directed=series.directed) for t in range(len(series))
    ]
    psi = (
        [] if them else [[phi(v, graph, [graph], statistic)[0] for v in nodes] for graph in graphs]
    )

    def score(v: int, t: int) -> float:
        if them:
            *past, present = phi(v, graphs[t], graphs[t - tau : t + 1], statistic)
        else:
            *past, present = (psi[s][v] for s in range(t - tau, t + 1))
        return standardise(present, past)

    scores = [[score(v, t) for v in nodes] for t in range(tau, len(graphs)) if nodes]
    maxima = [max(row) for row in scores]
    leaders = [
        next(v for v in nodes if row[v] >= maximum - TIE * max(abs(maximum), 1))
        for row, maximum in zip(scores, maxima, strict=True)
    ]
    stat = [standardise(maxima[i], maxima[i - ell : i]) for i in range(ell, len(maxima))]

    timeline = Maxima(np.array(stat, float), np.array(maxima, float), np.array(leaders, np.uint32))
    counts = np.full(len(scores), len(nodes), np.uint32)
    listed = np.tile(np.array(nodes, np.uint32), len(scores))
    kept = NodeScores(counts, listed, np.array(scores, float).ravel()) if keep_scores else None
    return ScanStatisticResult(series, timeline, kept, settings)
