"""The checked arguments, which the core and the reference both start from."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ... import _core
from ..._graph.graph import Graph, as_graph, renumbered
from ..._util.errors import InputError, check_choice, check_count, check_flag

Mode: TypeAlias = Literal["out", "in", "all"]


class LocalitySettings(NamedTuple):
    k: int
    mode: str
    weighted: bool


def locality_settings(k: int, mode: str, weighted: bool) -> LocalitySettings:
    check_choice("mode", mode, ("out", "in", "all"))
    return LocalitySettings(check_count("k", k), mode, check_flag("weighted", weighted))


class StatisticSettings(NamedTuple):
    locality: LocalitySettings
    them: bool
    tau: int
    ell: int
    keep_scores: bool


def statistic_settings(
    k: int, mode: str, weighted: bool, locality: str, tau: int, ell: int, keep_scores: bool
) -> StatisticSettings:
    ball = locality_settings(k, mode, weighted)
    check_choice("locality", locality, ("us", "them"))
    memories, them = (check_count("tau", tau), check_count("ell", ell)), locality == "them"
    return StatisticSettings(ball, them, *memories, check_flag("keep_scores", keep_scores))


def counted_graph(graph: Graph, count_in: Any) -> _core.Graph:
    """The edges of `count_in` between nodes of `graph`, in the numbering of `graph`."""
    if count_in is None:
        return graph._core
    other = as_graph(count_in)
    if other.directed != graph.directed:
        raise InputError("the graph and count_in must be both directed or both undirected")
    if other.bipartite != graph.bipartite:
        raise InputError("the graph and count_in must be both two-sided or both not")
    numbers = graph._ids.match(other._ids)
    if np.array_equal(numbers, np.arange(graph.n_nodes)):
        return other._core
    return renumbered(other, numbers, graph.n_nodes)
