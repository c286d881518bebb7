"""The result of `scan`, and of each update of a `Monitor`."""

import json
import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..._events.nodes import id_keys, ignored_keys
from ..._events.series import GraphSeries
from ..._findings.pictures import Timeline
from ..._findings.result import Cell, Columns, Ranking
from ..._findings.windows import WindowResult
from ..._table.times import window_names
from ..._util.arrays import Array, Floats, frozen
from ..._util.errors import check_count, check_window
from ..._util.words import counted, listed, node_name, printable, wrapped
from .pictures import SuspectFocus, focus_on
from .settings import ScanSettings
from .suspects import Alert, Judgement, Suspect, WindowScores, suspects_of

TOO_SHORT = (
    "the series is too short to judge: the first 30 windows with events only serve as the past, "
    "as do three cycles of a period and any clean time, and a long silence starts the count again"
)


# Of the suspects of an incident, in a report.
_MOST_LISTED = 8


@dataclass(frozen=True)
class Incident:
    """Consecutive alerts, each of which shares a suspect with the one before."""

    number: int
    """A `Monitor` keeps it from one update to the next."""
    windows: range
    """Positions in the result."""
    start: Any
    end: Any
    """When its last window starts."""
    nodes: list[Hashable]
    """Strongest first."""
    p_value: float
    """The lowest of its windows."""
    reason: str
    """What its strongest suspect did."""


class ScanResult(WindowResult):
    """A score, a p-value and a decision for each window, and the suspects behind each alert."""

    method, report_template = "scan", Path(__file__).with_name("report.html")
    scale = "A p-value is the chance that a normal window looks as odd, so smaller is odder."

    def __init__(self, judgement: Judgement) -> None:
        super().__init__(judgement.start, judgement.zone, judgement.series)
        self._judgement, self._scores = judgement, judgement.scores
        self._alerts, self._nodes = judgement.alerts, judgement.nodes

    @classmethod
    def of_series(cls, series: GraphSeries, scores: WindowScores, settings: ScanSettings) -> Self:
        """Warns if no window could be judged, lest that be taken for all being well."""
        if np.isnan(scores.p_value[-1]):
            warnings.warn(f"{TOO_SHORT}; choose a shorter window", stacklevel=3)
        nodes = series._node_map
        return cls(Judgement(series.start, scores, settings, nodes, series._grid.zone, series))

    def __len__(self) -> int:
        return len(self._start)

    @property
    def score(self) -> Floats:
        """That of the window's oddest node. NaN during the warm-up."""
        return frozen(self._scores.score)

    @property
    def p_value(self) -> Floats:
        """The chance that a normal window scores as high. NaN during the warm-up."""
        return frozen(self._scores.p_value)

    @cached_property
    def alert(self) -> NDArray[np.bool_]:
        """Whether the p-value is at most ``alpha``."""
        alert = np.zeros(len(self), np.bool_)
        alert[list(self._alerts)] = True
        return frozen(alert)

    def top(self, count: int = 10) -> list[int]:
        """The positions of the windows with the lowest p-values, lowest first."""
        count = min(check_count("count", count), int(np.isfinite(self.p_value).sum()))
        return list(np.lexsort((-self.score, self.p_value))[:count].tolist())

    def suspects(self, window: int) -> list[Hashable]:
        """The ids behind a window's alert, strongest first. Empty if it has none."""
        return self._names([self._alerts.get(check_window(window, len(self)))])

    def explain(self, window: int) -> list[Suspect]:
        """The suspects of a window, each with its reason and the edges involved."""
        alert = self._alerts.get(check_window(window, len(self)))
        return [] if alert is None else suspects_of(alert, self._nodes)

    def _names(self, alerts: Sequence[Alert | None]) -> list[Hashable]:
        rows = [row for alert in alerts if alert is not None for row in alert.suspects]
        if not rows:
            return []
        nodes = [row["node"] for row in sorted(rows, key=lambda row: -row["score"])]
        return list(dict.fromkeys(self._nodes.names(np.array(nodes))))

    def _reason(self, alert: Alert) -> str:
        return str(suspects_of(alert, self._nodes, most=1)[0])

    @cached_property
    def incidents(self) -> list[Incident]:
        """The runs of alerts, in order of time."""
        incidents = []
        for number, run in groupby(self._scores.alerts, lambda alert: alert.incident):
            alerts = list(run)
            windows = range(alerts[0].position, alerts[-1].position + 1)
            peak = max(alerts, key=lambda alert: self.score[alert.position])
            start, end = self.start[[windows[0], windows[-1]]]
            verdict = self._names(alerts), float(self.p_value[windows].min()), self._reason(peak)
            incidents.append(Incident(number, windows, start, end, *verdict))
        return incidents

    def _strongest(self, count: int) -> list[Incident]:
        return sorted(self.incidents, key=lambda incident: incident.p_value)[:count]

    def _span(self, windows: range) -> str:
        first, last = self._window_names([windows[0], windows[-1]])
        return first if len(windows) == 1 else f"{first} to {last}"

    def headline(self) -> str:
        if not len(self):
            return "No window has closed."
        if not (judged := int(np.isfinite(self.p_value).sum())):
            return f"No verdict: {TOO_SHORT}."
        alerts = counted(len(self._alerts), "alert"), counted(len(self.incidents), "incident")
        found = "Judged {}: {} in {}.".format(counted(judged, "window"), *alerts)
        alpha = self._judgement.settings.alpha
        return (
            f"{found} At a false-alarm rate (alpha) of {alpha:g}, chance alone would give "
            f"about {alpha * judged:,.1f}."
        )

    def summary(self, top: int = 10) -> str:
        lines, ids = self._overview(), self._nodes.ids
        ignored = () if self._series is None else self._judgement.settings.ignored_ids
        keys = id_keys(ids) if ignored else np.empty(0, np.uint64)
        verbatim = self._series is not None and self._series._schema.verbatim
        for node in ignored:
            own = ignored_keys([node], bipartite=ids.second_side is not None, verbatim=verbatim)
            if not np.isin(own, keys).any():
                lines += wrapped(f"The ignored id {node_name(node)} is in no event.")
        advice = " Choose a shorter --window." * bool(lines and np.isnan(self.p_value).all())
        lines += [""] * bool(lines) + wrapped(self.headline() + advice)
        if strongest := self._strongest(check_count("top", top)):
            lines += [*wrapped(self.scale), "", "Strongest incidents:"]
        for incident in strongest:
            windows = incident.windows
            span = self._span(windows) + f", {len(windows):,} windows" * (len(windows) > 1)
            lines += wrapped(f"{span}  p = {incident.p_value:.2g}", "  ")
            lines += wrapped(incident.reason, " " * 6)
            if others := list(map(node_name, incident.nodes[1:])):
                lines += wrapped(listed(others), "      also: ")
        return "\n".join(lines)

    def alert_lines(self, *, as_json: bool) -> Iterator[str]:
        """What `watch` prints: a line for each alert."""
        for window, alert in self._alerts.items():
            start, nodes = self.start[[window]], self.suspects(window)
            [name] = window_names(start, self.zone, drops_midnight=False)
            if as_json:
                facts = {"start": name if start.dtype.kind == "M" else start.item()}
                facts |= {"score": self.score[window], "p_value": self.p_value[window]}
                facts |= {"incident": alert.incident, "suspects": nodes}
                yield json.dumps(facts | {"reasons": list(map(str, self.explain(window)))})
            else:
                also = f" (also {listed(map(node_name, nodes[1:]))})" if nodes[1:] else ""
                verdict = f"{name}  p = {self.p_value[window]:.2g}  incident {alert.incident}"
                yield printable(f"{verdict}  {self._reason(alert)}{also}")

    def report_context(self, top: int) -> dict[str, Any]:
        return super().report_context(top) | {
            "judged": int(np.isfinite(self.p_value).sum()),
            "settings": self._judgement.settings,
            "by": self._nodes.by,
            "cards": list(map(self._card, self._strongest(top))),
        }

    def _card(self, incident: Incident) -> tuple[Incident, str, list[SuspectFocus], int]:
        """When it was, its strongest suspects where they were oddest, and how many it has."""
        rows = sorted(
            (-row["score"], window, rank, row["node"])
            for window in filter(self._alerts.__contains__, incident.windows)
            for rank, row in enumerate(self._alerts[window].suspects)
        )
        oddest: dict[int, tuple[int, int]] = {}
        for _, window, rank, number in rows:
            oddest.setdefault(number, (window, rank))
        foci = [
            SuspectFocus(self._judgement, *place) for place in islice(oddest.values(), _MOST_LISTED)
        ]
        return incident, self._span(incident.windows), foci, len(oddest)

    def timeline_picture(self, top: int) -> Timeline:
        peaks = {
            incident.windows[int(self.p_value[incident.windows].argmin())]: incident.number
            for incident in self._strongest(top)
        }
        axes = self.start, self.zone, self.p_value, "p-value (odder upwards)"
        marks = np.flatnonzero(self.alert), "alert, with its incident's number"
        return Timeline(*axes, self._judgement.settings.alpha, *marks, peaks)

    def focus(self, window: int | None, node: Hashable) -> SuspectFocus:
        return focus_on(self._judgement, self._pictured(window), node)

    def ranking(self, count: int) -> Ranking:
        strongest = self._strongest(count)
        columns: Columns = {
            "Rank": range(1, len(strongest) + 1),
            "Incident": (Cell(str(own.number), own.number) for own in strongest),
            "When": (Cell(self._span(own.windows), own.windows[0]) for own in strongest),
            "Windows": (len(own.windows) for own in strongest),
            "p-value": (Cell(f"{own.p_value:.2g}", own.p_value) for own in strongest),
            "Suspects": (listed(map(node_name, own.nodes)) for own in strongest),
        }
        return Ranking.of(columns | {"Reason": (own.reason for own in strongest)})

    def columns(self) -> dict[str, Array]:
        suspects, reason = (np.full(len(self), None, object) for _ in range(2))
        incident = np.full(len(self), -1)
        for position, alert in self._alerts.items():
            incident[position], reason[position] = alert.incident, self._reason(alert)
            suspects[position] = ", ".join(map(str, self._names([alert])))
        numbers = {"start": self.start, "score": self.score, "p_value": self.p_value}
        words = {"suspects": suspects, "reason": reason}
        return numbers | {"alert": self.alert} | words | {"incident": incident}

    def __repr__(self) -> str:
        size = counted(len(self), "window")
        if self._series is not None and self._series._is_window_chosen:
            size += f" of {self._series.window} (chosen automatically)"
        if len(self) and np.isnan(self.p_value[-1]):
            return f"<ScanResult: {size}; too few to judge>"
        found = counted(len(self._alerts), "alert"), counted(len(self.incidents), "incident")
        return "<ScanResult: {}; {} in {}>".format(size, *found)
