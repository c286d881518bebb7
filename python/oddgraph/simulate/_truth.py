"""What was planted, and how much of it a method caught."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._events.events import Events
from .._events.series import GraphSeries
from .._methods.communities.result import CommunityResult
from .._methods.scan.result import ScanResult
from .._util.arrays import Array, Integers
from .._util.errors import InputError


@dataclass(frozen=True)
class GraphEvaluation:
    """A share of nothing is NaN."""

    precision: float
    """The share of flagged nodes that were planted."""
    recall: float
    """The share of planted nodes that were flagged."""
    f1: float
    auc: float
    """The chance that a planted node outscores one that could have been planted, but was not."""
    recall_by_kind: dict[str, float]
    right_kind: float
    """The share of the caught nodes that were given the kind that was planted."""

    def __str__(self) -> str:
        return (
            f"caught {self.recall:.0%} ({_listed(self.recall_by_kind)}); "
            f"precision {self.precision:.0%}, F1 {self.f1:.2f}, AUC {self.auc:.3f}"
        )


class GraphTruth:
    kind: NDArray[np.str_]

    @property
    def is_anomaly(self) -> NDArray[np.bool_]:
        return np.not_equal(self.kind, "normal")

    def _candidates(self) -> NDArray[np.bool_]:
        return np.ones(len(self.kind), np.bool_)

    def evaluate(self, result: CommunityResult) -> GraphEvaluation:
        """Compare the result of `detect` or `mixedad` on this graph with what was planted."""
        if not isinstance(result, CommunityResult) or len(result.nodes) != len(self.kind):
            raise InputError("evaluate needs the result of detect or mixedad on the planted graph")
        truth, found = self.is_anomaly, result.is_anomaly
        return GraphEvaluation(
            precision=_share(truth[found]),
            recall=_share(found[truth]),
            f1=_share(np.concatenate([truth[found], found[truth]])),
            auc=_auc(result.score[truth], result.score[self._candidates() & ~truth]),
            recall_by_kind=_shares_by(self.kind[truth], found[truth]),
            right_kind=_share((result.kind == self.kind)[truth & found]),
        )


@dataclass(frozen=True)
class Plant:
    """One planted incident."""

    windows: range
    shape: str
    nodes: list[Any]


@dataclass(frozen=True)
class SeriesEvaluation:
    """A share of nothing is NaN."""

    caught: list[bool]
    """For each plant, whether one of its windows alerted and named one of its nodes."""
    recall: float
    recall_by_shape: dict[str, float]
    false_alarm_rate: float
    """The share of the other judged windows that alerted."""

    def __str__(self) -> str:
        return (
            f"caught {sum(self.caught)} of {len(self.caught)} ({_listed(self.recall_by_shape)}); "
            f"{self.false_alarm_rate:.1%} of other windows alerted"
        )


class SeriesTruth:
    series: Any
    plants: list[Plant]

    @property
    def is_anomaly(self) -> NDArray[np.bool_]:
        """For each window, whether something was planted in it."""
        is_planted = np.zeros(len(self.series), np.bool_)
        for plant in self.plants:
            is_planted[plant.windows.start : plant.windows.stop] = True
        return is_planted

    def evaluate(self, result: ScanResult) -> SeriesEvaluation:
        """Compare the result of `scan` on this series with what was planted."""
        if not isinstance(result, ScanResult) or len(result) != len(self.series):
            raise InputError("evaluate needs the result of scan on the planted series")
        caught = [
            not set(plant.nodes).isdisjoint(n for w in plant.windows for n in result.suspects(w))
            for plant in self.plants
        ]
        shapes, hits = np.array([plant.shape for plant in self.plants]), np.array(caught)
        others = result.alert[np.isfinite(result.p_value) & ~self.is_anomaly]
        return SeriesEvaluation(caught, _share(hits), _shares_by(shapes, hits), _share(others))


@dataclass(frozen=True, eq=False)
class SimulatedSeries(SeriesTruth):
    """Nodes and windows are numbered from 0."""

    events: dict[str, Integers] = field(repr=False)
    """The columns ``source``, ``target`` and ``time``, which is the window's number."""
    plants: list[Plant] = field(repr=False)
    block: Integers = field(repr=False)
    """The block of each node."""
    windows: int
    directed: bool

    @cached_property
    def series(self) -> GraphSeries:
        """With every node and window, silent ones too."""
        tails, heads = (self.events[end].astype(np.uint32) for end in ("source", "target"))
        events = Events(np.arange(len(self.block)), tails, heads, self.events["time"])
        return GraphSeries._of_steps(events, self.windows, directed=self.directed)


def _share(is_true: Array) -> float:
    return float(is_true.mean()) if len(is_true) else math.nan


def _shares_by(names: Array, is_true: Array) -> dict[str, float]:
    return {name: _share(is_true[names == name]) for name in np.unique(names).tolist()}


def _listed(shares: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items()) or "none planted"


def _auc(odd: Array, normal: Array) -> float:
    """Ties count half, and an ignored node ranks last."""
    odd, normal = (np.sort(np.nan_to_num(scores, nan=-np.inf)) for scores in (odd, normal))
    beaten = normal.searchsorted(odd, "left") + normal.searchsorted(odd, "right")
    return _share(beaten) / (2 * len(normal)) if len(normal) else math.nan
