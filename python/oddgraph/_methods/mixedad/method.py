"""`mixedad`."""

from typing import Any

from ... import _core
from ..._graph.graph import as_graph
from ..._util.jobs import running
from .result import Assignments, MixedADResult, PrincipalValues
from .settings import mixedad_settings, require_tokens


def mixedad(
    graph: Any,
    *,
    alpha: float = 0.9,
    theta: float = 0.8,
    gamma: float = 0.9,
    merge_overlap: float = 0.5,
    min_size: int | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> MixedADResult:
    """Find communities, their principal attribute values, and the nodes that do not fit.

    Direction and weights are ignored.

    Parameters
    ----------
    graph
        A `Graph` with attributes.
    alpha
        A normal node holds at least this share of its community's principal values.
    theta
        A principal value is held by at least this share of a community.
    gamma
        Lower values keep more candidate principal values while a group is small.
    merge_overlap
        Groups merge when the Jaccard index of their principal values reaches this.
    min_size
        Smaller communities are dissolved. By default 7, or 3 in a graph of under 100 nodes.
    n_jobs, progress
        As in `detect`.

    Examples
    --------
    >>> import itertools, oddgraph as og
    >>> people = {"id": ["ann", "bo", "cy", "di", "ed"], "city": ["Paris"] * 4 + ["Oslo"]}
    >>> result = mixedad(og.Graph(itertools.combinations(people["id"], 2), people))
    >>> result.kind.tolist()
    ['normal', 'normal', 'normal', 'normal', 'LAA']
    >>> print(result.explain("ed"))
    4 of its 4 links are in community 0, where 80% have city=Paris; it has city=Oslo
    """
    with running(n_jobs, progress) as job:
        graph = as_graph(graph)
        settings = mixedad_settings(graph, alpha, theta, gamma, merge_overlap, min_size)
        found = _core.mixedad(graph._core, require_tokens(graph).core, settings, job)
    communities = [PrincipalValues(**own) for own in found["communities"]]
    return MixedADResult(graph, Assignments(**found["verdicts"]), communities)
