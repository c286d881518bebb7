"""The result of a scan statistic."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._events.series import GraphSeries
from ..._findings.pictures import Timeline
from ..._findings.result import Cell, Columns, Ranking
from ..._findings.windows import WindowResult
from ..._util.arrays import Array, Codes, Floats, frozen, objects
from ..._util.errors import InputError, check_count, check_window
from ..._util.words import counted, node_name, wrapped
from .pictures import Peak
from .settings import StatisticSettings


class Maxima(NamedTuple):
    """Each array ends at the last window, and leaves out its own warm-up."""

    stat: Floats
    maximum: Floats
    node: Codes


class NodeScores(NamedTuple):
    """The scores that are not 0, window after window, for the windows that have a maximum."""

    counts: Codes
    nodes: Codes
    scores: Floats


class ScanStatisticResult(WindowResult):
    """A statistic for each window, and the node behind it."""

    method, report_template = "scan-statistic", Path(__file__).with_name("report.html")
    scale = (
        "S says how far a window's most unusual neighbourhood stands above those of earlier "
        "windows, in standard deviations. It is a ranking, and no p-value."
    )
    _series: GraphSeries

    def __init__(
        self,
        series: GraphSeries,
        maxima: Maxima,
        scores: NodeScores | None,
        settings: StatisticSettings,
    ) -> None:
        super().__init__(series.start, series._grid.zone, series)
        self._ids, self._settings = series._ids, settings
        self._maxima, self._scores = maxima, scores
        self._offsets = np.append(0, np.cumsum(scores.counts if scores else [], dtype=np.int64))

    def _after_warm_up(self, values: Array, blank: float | None) -> Array:
        padded = np.full(len(self._start), blank, object if blank is None else np.float64)
        padded[len(padded) - len(values) :] = values
        return frozen(padded)

    @property
    def nodes(self) -> Array:
        """The ids of the series, in the order of `scores`."""
        return self._ids.public

    @cached_property
    def stat(self) -> Floats:
        """The scan statistic S. NaN in the first ``tau + ell`` windows."""
        return self._after_warm_up(self._maxima.stat, np.nan)

    @cached_property
    def maximum(self) -> Floats:
        """The highest score of a node, before it is compared with earlier maxima."""
        return self._after_warm_up(self._maxima.maximum, np.nan)

    @cached_property
    def node(self) -> Array:
        """The lowest id that reaches the maximum. None where `stat` is NaN."""
        stat, _, node = self._maxima
        return self._after_warm_up(objects(self._ids.names(node[len(node) - len(stat) :])), None)

    def top(self, count: int = 10) -> list[int]:
        """The positions of the windows with the highest statistics, highest first."""
        count = min(check_count("count", count), len(self._maxima.stat))
        return list(np.argsort(-self.stat, kind="stable")[:count].tolist())

    def scores(self, window: int) -> Floats:
        """Every node's score against its own past. NaN in the first ``tau`` windows."""
        if self._scores is None:
            raise InputError("node scores were not kept; pass keep_scores=True to scan_statistic")
        windows = len(self._start)
        position = check_window(window, windows) - (windows - len(self._scores.counts))
        scores = np.full(len(self._ids), np.nan if position < 0 else 0.0)
        if position >= 0:
            listed = slice(*self._offsets[position : position + 2])
            scores[self._scores.nodes[listed]] = self._scores.scores[listed]
        return scores

    def headline(self) -> str:
        for peak in self.top(1):
            [name] = self._window_names([peak])
            return (
                f"Scored {counted(len(self._maxima.stat), 'window')}. The highest is {name}, "
                f"with S = {self.stat[peak]:.2f}, around {node_name(self.node[peak])}."
            )
        return "No window has a score, because the first tau + ell only serve as the past."

    def _in_words(self) -> str:
        (k, mode, weighted), them, tau, ell, _ = self._settings
        where = f"within {counted(k, 'step')} of each node" if k else "of each node"
        past = "among the same nodes" if them else "around that node"
        return (
            f"It {'weighs' if weighted else 'counts'} the links {where} (k={k}, mode={mode}), and "
            f"compares them with the links {past} (locality={'them' if them else 'us'}) in the "
            f"last {counted(tau, 'window')} (tau). Each window's top node is then compared with "
            f"those of the last {ell:,} (ell)."
        )

    def ranking(self, count: int) -> Ranking:
        windows = self.top(count)
        columns: Columns = {
            "Rank": range(1, len(windows) + 1),
            "When": map(Cell, self._window_names(windows), windows),
            "S": (Cell(f"{stat:,.2f}", stat) for stat in self.stat[windows].tolist()),
        }
        return Ranking.of(columns | {"Node": map(node_name, self.node[windows])})

    def columns(self) -> dict[str, Array]:
        return {"start": self.start, "stat": self.stat, "node": self.node}

    def summary(self, top: int = 10) -> str:
        warm_up = self._settings.tau + self._settings.ell
        lines = [*self._overview(), "", *wrapped(f"Ran a scan statistic. {self._in_words()}")]
        if len(self._start) <= warm_up:
            lines += wrapped(
                f"No window has a score, because the first {warm_up:,} only serve as the past. "
                "Choose a shorter --window, or lower --tau and --ell."
            )
        if windows := self.top(top):
            names = self._window_names(windows)
            width = max(map(len, ["start", *names]))
            lines += ["", *wrapped(self.scale), "", "Highest windows:"]
            lines.append(f"  {'start':<{width}}  {'S':>8}  node")
            for window, name in zip(windows, names, strict=True):
                stat = self.stat[window]
                lead = f"  {name:<{width}}  {stat:>8{'.2f' if abs(stat) < 1e5 else '.2g'}}  "
                lines += wrapped(node_name(self.node[window]), lead)
        return "\n".join(lines)

    def report_context(self, top: int) -> dict[str, Any]:
        return super().report_context(top) | {
            "judged": len(self._maxima.stat),
            "settings": self._in_words(),
            "cards": [self.focus(window, None) for window in self.top(top)],
        }

    def timeline_picture(self, top: int) -> Timeline:
        peaks = {window: rank for rank, window in enumerate(self.top(top), 1)}
        marks = np.array(list(peaks), np.int64), "highest windows, by rank"
        return Timeline(self.start, self.zone, self.stat, "scan statistic S", None, *marks, peaks)

    def focus(self, window: int | None, node: Hashable) -> Peak:
        window = self._pictured(window)
        if node is None and (node := self.node[window]) is None:
            raise InputError(f"window {window} is in the warm-up; say which node to draw")
        return Peak(self._series, self._settings, window, node)

    def __repr__(self) -> str:
        size = counted(len(self._start), "window")
        peaks = [
            f"; peak {self.stat[i]:.2f} in window {i}, at {self.node[i]!r}" for i in self.top(1)
        ]
        return f"<ScanStatisticResult: {size}{''.join(peaks)}>"
