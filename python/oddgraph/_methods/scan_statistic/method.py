"""`locality` and `scan_statistic`."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

import numpy as np

from ... import _core
from ..._events.blocks import BlockPlan, Part, Windows, loaded
from ..._events.series import as_series
from ..._graph.graph import as_graph
from ..._util.arrays import Array
from ..._util.jobs import Workers, current_job, report, running
from .result import Maxima, NodeScores, ScanStatisticResult
from .settings import Mode, StatisticSettings, counted_graph, locality_settings, statistic_settings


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
    """Count the edges among the nodes within ``k`` steps of each node.

    Parameters
    ----------
    graph
        Anything that `as_graph` accepts.
    k
        The radius of each node's ball. Zero gives the degree.
    mode
        Which way steps follow directed edges. An edge inside a ball counts either way.
    weighted
        Sum the weights of the edges. Weights never affect distance.
    count_in
        Another graph, matched by id, whose edges are counted in the balls of ``graph``: the
        "them" statistic. For ``k=0``, only the edges that both graphs have are counted.
    nodes
        The ids to compute it for; by default ``graph.nodes``.
    n_jobs, progress
        As in `detect`.

    Returns
    -------
    One value for each node: int64, or float64 if weighted.

    Examples
    --------
    >>> calls = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "di")]
    >>> locality(calls).tolist()
    [3, 3, 4, 1]
    >>> locality(calls, k=2, nodes=["di"]).tolist()
    [4]
    """
    settings = locality_settings(k, mode, weighted)
    with running(n_jobs, progress) as job:
        graph = as_graph(graph)
        sources = None if nodes is None else graph._ids.locate(nodes)
        values = _core.locality(graph._core, counted_graph(graph, count_in), sources, settings, job)
    values = graph._ids.to_public(values) if nodes is None else values
    return values if settings.weighted else values.astype(np.int64)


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
    executor: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> ScanStatisticResult:
    """Score each window by the node whose neighbourhood is busiest for its own past.

    Each node's `locality` is standardised against the previous ``tau`` windows, and each window's
    maximum against the previous ``ell`` maxima. The first ``tau + ell`` windows have no score.

    Parameters
    ----------
    series
        A `GraphSeries`, an `EventLog`, a table of events, or a list of graphs.
    k, mode, weighted
        As in `locality`.
    tau, ell
        The two memories, in windows. Zero skips that standardisation.
    locality
        ``"us"`` compares each ball with the node's past balls. ``"them"`` compares it with past
        edges among the same nodes.
    keep_scores
        Keep every node's score, for `ScanStatisticResult.scores`.
    executor, n_jobs, progress
        As in `scan`.

    Examples
    --------
    >>> quiet = [("ann", "bo")]
    >>> busy = [("cy", "ann"), ("cy", "bo"), ("cy", "di")]
    >>> result = scan_statistic([quiet, quiet, quiet, busy], tau=2, ell=0)
    >>> result.stat.tolist(), result.node.tolist()
    ([nan, nan, 0.0, 3.0], [None, None, 'ann', 'cy'])
    """
    settings = statistic_settings(k, mode, weighted, locality, tau, ell, keep_scores)
    with running(n_jobs, progress):
        series, workers = as_series(series), Workers.of(executor, n_jobs)
        if executor is None and isinstance(series._core, _core.Series):
            maxima, scores = _scores_of(series._core, settings)
        else:
            maxima, scores = _scores_in_blocks(series._core, settings, workers)
    return ScanStatisticResult(series, maxima, scores if settings.keep_scores else None, settings)


def _scores_of(part: Part, settings: StatisticSettings) -> tuple[Maxima, NodeScores]:
    found = _core.scan_statistic(loaded(part), settings, current_job())
    return Maxima(**found["timeline"]), NodeScores(**found["scores"])


def _scores_in_blocks(
    windows: Windows, settings: StatisticSettings, workers: Workers
) -> tuple[Maxima, NodeScores]:
    """Each block also holds the `tau` windows before it."""
    plan, tau = BlockPlan(windows.sizes()), settings.tau
    if plan.windows <= tau:
        return _scores_of(windows.part(0, 0), settings)
    blocks = list(plan.blocks(range(tau, plan.windows), lambda start: start - tau))
    parts = (windows.part(block.start - tau, block.stop) for block in blocks)
    tasks = (partial(_scores_of, part, settings._replace(ell=0)) for part in parts)
    columns: list[tuple[Array, ...]] = []
    for block, (maxima, scores) in zip(blocks, workers.map(tasks), strict=True):
        columns.append((maxima.maximum, maxima.node, *scores))
        report("scanning windows", block.stop, plan.windows)
    maximum, node, *listed = map(np.concatenate, zip(*columns, strict=True))
    stat = _core.against_earlier(maximum, settings.ell, current_job())
    return Maxima(stat, maximum, node), NodeScores(*listed)
