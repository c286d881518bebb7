"""`detect` and `mixedad` as scikit-learn estimators, with PyOD's names.

A node is judged within its graph, so they have no ``predict`` for unseen rows: fit them again.

Examples
--------
>>> cities = np.array([[0], [0], [0], [0], [1]])
>>> everyone_linked = 1 - np.eye(5)
>>> MixedAD().fit_predict(cities, adjacency=everyone_linked).tolist()
[0, 0, 0, 0, 1]
"""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._graph.graph import Graph, as_graph
from ._graph.nodes import ByPosition
from ._methods.communities.result import CommunityResult
from ._methods.detect.method import detect
from ._methods.mixedad.method import mixedad
from ._table.table import as_table
from ._util.errors import InputError, optional

__all__ = ["Detector", "MixedAD"]

_BaseEstimator = optional("sklearn.base", "scikit-learn").BaseEstimator


class _NodeEstimator(_BaseEstimator):  # type: ignore[misc, valid-type]
    _run: Callable[..., CommunityResult]

    def fit(self, X: Any, y: Any = None, *, adjacency: Any = None) -> Self:
        """Judge every node.

        Parameters
        ----------
        X
            Anything that `as_graph` accepts; or the attributes, a row for each node, with
            ``adjacency``; or the pair ``(attributes, adjacency)``.
        y
            Not used.
        adjacency
            A square matrix, dense or sparse, or pairs of row numbers. Rows count from 0, whatever
            their pandas index.

        Attributes
        ----------
        decision_scores_, labels_
            Each node's score, higher for odder; and 1 for an anomaly, 0 otherwise.
        threshold_
            The score above which a label is 1.
        nodes_
            The ids, in the order of those arrays, which is that of the rows of attributes.
        result_
            The whole result, with reasons and a report.
        """
        options = self.get_params(deep=False)
        reading = {
            name: own for name in ("types", "missing") if (own := options.pop(name)) is not None
        }
        if adjacency is None and isinstance(X, tuple) and len(X) == 2 and np.ndim(X[0]) == 2:
            X, adjacency = X
        result = self._run(_graph_of(X, adjacency, reading), **options)
        self.result_, self.nodes_, self.threshold_ = result, result.nodes, result.threshold
        self.decision_scores_ = result.score.copy()
        self.labels_ = result.is_anomaly.astype(np.int64)
        return self

    def fit_predict(self, X: Any, y: Any = None, *, adjacency: Any = None) -> NDArray[np.int64]:
        """As `fit`, returning ``labels_``."""
        return self.fit(X, adjacency=adjacency).labels_


def _graph_of(X: Any, adjacency: Any, reading: dict[str, Any]) -> Graph:
    if adjacency is None:
        if isinstance(X, np.ndarray) and (X.dtype.kind == "f" or X.shape[1:] != (2,)):
            raise InputError("these are attributes without a graph; call fit(X, adjacency=matrix)")
        return as_graph(X, **reading)
    if hasattr(adjacency, "__array__") and _shape(adjacency, "adjacency") == _shape(X, "X")[:1] * 2:
        adjacency = optional("scipy.sparse").coo_array(np.asarray(adjacency))
    return as_graph(adjacency, attributes=None if X is None else ByPosition(X), **reading)


def _shape(value: Any, name: str) -> tuple[int, ...]:
    table = as_table(value, name)
    return np.shape(value) if table is None else (table.rows, len(table.names))


class Detector(_NodeEstimator):
    """`detect` as an estimator. ``types`` and ``missing`` are those of `Graph`."""

    def __init__(
        self,
        *,
        prior: float = 0.05,
        ignore: Any = None,
        types: str | Mapping[Any, str] | None = None,
        missing: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.prior, self.ignore = prior, ignore
        self.types, self.missing, self.n_jobs, self.progress = types, missing, n_jobs, progress

    _run = staticmethod(detect)


class MixedAD(_NodeEstimator):
    """`mixedad` as an estimator. ``types`` and ``missing`` are those of `Graph`."""

    def __init__(
        self,
        *,
        alpha: float = 0.9,
        theta: float = 0.8,
        gamma: float = 0.9,
        merge_overlap: float = 0.5,
        min_size: int | None = None,
        types: str | Mapping[Any, str] | None = None,
        missing: Any = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.alpha, self.theta, self.gamma = alpha, theta, gamma
        self.merge_overlap, self.min_size = merge_overlap, min_size
        self.types, self.missing, self.n_jobs, self.progress = types, missing, n_jobs, progress

    _run = staticmethod(mixedad)
