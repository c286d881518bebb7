"""`detect`, for one graph and for many."""

from collections.abc import Iterable
from functools import partial
from operator import length_hint
from typing import Any

import numpy as np

from ... import _core
from ..._graph.graph import as_graph
from ..._util.arrays import plain
from ..._util.errors import InputError
from ..._util.jobs import Workers, current_job, report, running
from .reasons import Community
from .result import DetectResult, NodeEvidence
from .settings import detect_input


def detect(
    graph: Any,
    *,
    prior: float = 0.05,
    ignore: Iterable[Any] | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> DetectResult:
    """Find the odd nodes of a graph, say what kind of odd each is, and why.

    A node is odd if its attributes or links do not fit a community (``"LAA"``, ``"LSA"``, or
    ``"GA"`` for both), if it is in a ring (``"dense"``), or if one of its numbers, or their
    combination, is far from the rest (``"extreme"``). The data decide how many are flagged.

    Parameters
    ----------
    graph
        Anything that `as_graph` accepts. It needs no attributes.
    prior
        The chance that a node is odd, before its evidence is seen. Higher flags more.
    ignore
        Ids to leave out together with their links, such as known hubs.
    n_jobs
        Threads; all cores by default. Never changes the result.
    progress
        Whether to draw a progress bar. By default, only on a terminal and after a second.

    Examples
    --------
    >>> import itertools, oddgraph as og
    >>> teams = [range(start, start + 10) for start in range(0, 60, 10)]
    >>> links = [pair for team in teams for pair in itertools.combinations(team, 2)]
    >>> city = [name for name in "Paris Oslo Rome Lima Pune Kobe".split() for _ in range(10)]
    >>> people = {"id": range(60), "city": city, "bank": [f"B{i // 10}" for i in range(60)]}
    >>> people["city"][0], people["bank"][0] = "London", "B9"
    >>> result = detect(og.Graph(links, people))
    >>> result.nodes[result.is_anomaly].tolist()
    [0]
    >>> result.explain(0).mismatches[1]
    Mismatch(attribute='city', expected='Paris', share=1.0, actual='London')
    """
    with running(n_jobs, progress) as job:
        graph = as_graph(graph)
        given = detect_input(graph, prior, ignore)
        amounts = [(amount.role, plain(amount.values, np.float64)) for amount in given.amounts]
        found = _core.detect(
            given.graph, given.attributes, amounts, given.second_side, given.threshold, job
        )
    evidence = NodeEvidence(**found["verdicts"])
    communities = [Community(**own) for own in found["communities"]]
    return DetectResult(graph, given, found["score"], evidence, communities, found["rings"])


def detect_many(
    graphs: Iterable[Any],
    *,
    prior: float = 0.05,
    executor: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> list[DetectResult]:
    """`detect` on each of many graphs, in order.

    Parameters
    ----------
    graphs
        Each is anything that `as_graph` accepts, or a function without arguments that gives one,
        such as ``functools.partial(read_graph, path)``. A worker then builds the graph itself.
    executor
        A ``concurrent.futures.Executor`` or a Dask client, whose workers take a graph each.
    n_jobs
        Threads; all cores by default, or one for each task of an executor.
    prior, progress
        As in `detect`.
    """
    if isinstance(graphs, str) or not isinstance(graphs, Iterable):
        raise InputError(f"graphs must be a sequence of graphs, not {type(graphs).__name__}")
    with running(n_jobs, progress):
        results, count = [], length_hint(graphs)
        tasks = (partial(_detect_one, graph, prior) for graph in graphs)
        for result in Workers.of(executor, n_jobs).map(tasks):
            results.append(result)
            report("graphs", len(results), max(count, len(results)))
    return results


def _detect_one(graph: Any, prior: float) -> DetectResult:
    # PyG's graphs are callable too.
    is_maker = callable(graph) and not hasattr(graph, "edge_index")
    graph = graph() if is_maker else graph
    return detect(graph, prior=prior, n_jobs=current_job().threads, progress=False)
