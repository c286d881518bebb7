"""Alerts, as `docs/scan.md` states them. Every past is kept as a list and summed afresh."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import median_low
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._events.series import as_series
from .._methods.scan.result import ScanResult
from .._methods.scan.settings import ScanSettings, series_scan_settings
from .._methods.scan.suspects import WindowScores
from .._util.arrays import Codes, Floats
from .._util.jobs import running

Pair: TypeAlias = tuple[int, int]
Row: TypeAlias = list[float]
"""A number for each measure."""

HANDICAPS = [1, 0, 0, 0, 0, 0.5, 0.5]
MEASURES = range(len(HANDICAPS))
TIE = 1e-9


def measure(edges: dict[Pair, float], new: set[Pair], directed: bool) -> dict[int, Row]:
    out: dict[int, dict[int, Pair]] = defaultdict(dict)
    into: dict[int, dict[int, Pair]] = defaultdict(dict)
    for pair in edges:
        for u, v in [pair] if directed else [pair, (pair[1], pair[0])]:
            out[u][v] = into[v][u] = pair
    values: dict[int, Row] = {}
    for v in sorted({*out, *into}):
        contacts, senders = ({u for u in side[v] if side[v][u] in new} for side in (out, into))
        near = contacts | senders
        group = {out[u][w] for u in near for w in out[u].keys() & near} & new
        reach = sum(len(out[u]) - (not directed) for u in out[v])
        volume = math.fsum(edges[pair] for pair in out[v].values())
        counts = len(out[v]), len(into[v]), len(contacts), len(senders), len(group), reach
        values[v] = [volume, *map(float, counts)]
    return values


def root(value: float) -> float:
    return 2 * (math.sqrt(value + 3) - math.sqrt(3))


class Baselines:
    """The nodes' past in one phase of the cycle."""

    def __init__(self, period: int) -> None:
        self.memory, self.tick = max(200 // period, 20), 0
        self.past: dict[int, list[tuple[int, Row]]] = defaultdict(list)

    def moments(self, v: int) -> Row:
        """The mean of each root, and then of each square."""
        if self.past[v] and self.tick - self.past[v][-1][0] > 2 * self.memory:
            self.past[v].clear()
        decay = 1 - 1 / self.memory
        total = max((1 - decay**self.tick) * self.memory, 1)
        weighted = [(decay ** (self.tick - 1 - t) / total, row) for t, row in self.past[v]]
        return [sum(w * row[i] for w, row in weighted) for i in range(2 * len(MEASURES))]


def quartile(rows: list[Row], quarters: int) -> Row:
    return [sorted(column)[(len(rows) - 1) * quarters // 4] for column in zip(*rows, strict=True)]


class Scale:
    def __init__(self, maxima: list[Row], strays: list[Row]) -> None:
        low, self.middle, high = (quartile(strays, quarters) for quarters in (1, 2, 3))
        self.spread = [max(high[c] - low[c], 0.4) for c in MEASURES]
        self.level = quartile(maxima, 2)
        self.past = sorted((max(self.of_stray(row)) for row in strays), reverse=True)

    def of_stray(self, stray: Row) -> Row:
        return [(stray[c] - self.middle[c]) / self.spread[c] - HANDICAPS[c] for c in MEASURES]

    def of_excess(self, excess: Row) -> Row:
        return self.of_stray([excess[c] - self.level[c] for c in MEASURES])

    def p_value(self, score: float) -> float:
        past, m = self.past, len(self.past)
        j = math.ceil(m / 4) + 1
        if score <= past[j - 1] + TIE:
            return (1 + sum(other >= score - TIE for other in past)) / (m + 1)
        i = min(m // 10 + 1, j - 4)
        s = max(sum(k * (past[k - 1] - past[k]) for k in range(i, j)), (j - i) * 0.4)
        return float(j / (m + 1) * (1 + (score - past[j - 1]) / s) ** (i - j))


@dataclass
class Alert:
    position: int
    incident: int
    suspects: list[dict[str, Any]]
    edges: tuple[tuple[Codes, Codes, Floats], NDArray[np.bool_]]


@dataclass
class Past:
    """All that is known since the warm-up last began."""

    settings: ScanSettings
    directed: bool
    windows: list[int] = field(default_factory=list)
    pairs: list[dict[Pair, float]] = field(default_factory=list)
    units: list[float] = field(default_factory=list)
    phases: dict[int, Baselines] = field(default_factory=dict)
    maxima: list[Row] = field(default_factory=list)
    strays: list[Row] = field(default_factory=list)
    held: list[set[int]] = field(default_factory=list)

    def is_broken_by(self, t: int) -> bool:
        longest = max(30, 2 * self.settings.period, 10 * len(self.windows))
        return len(self.strays) < 20 and bool(self.windows) and t - self.windows[-1] - 1 > longest

    def scale(self) -> Scale | None:
        return Scale(self.maxima[-60:], self.strays[-400:]) if len(self.strays) >= 20 else None

    def meet(self, t: int, edges: dict[Pair, float]) -> set[Pair]:
        """Notes a window, and returns its new pairs."""
        new = {pair for pair in edges if not any(pair in other for other in self.pairs[-20:])}
        self.windows.append(t)
        self.pairs.append(edges)
        positive = [weight for weight in edges.values() if weight > 0]
        if positive and (len(self.windows) <= 5 or not self.units):
            self.units.append(median_low(positive))
        return new

    def judge(
        self, values: dict[int, Row], phase: int, scale: Scale | None
    ) -> tuple[list[dict[str, Any]], Row]:
        """Every node's verdict, if there is a scale, and the maxima that count. Learns too."""
        unit = median_low(self.units or [1])
        baselines = self.phases.setdefault(phase, Baselines(self.settings.period))
        verdicts, maxima, held = [], [0.0] * len(MEASURES), set()
        for v, row in values.items():
            y = [root(min(row[0] / unit, 1e200)), *map(root, row[1:])]
            moments = baselines.moments(v)
            mean, square = moments[: len(y)], moments[len(y) :]
            sd = [math.sqrt(1 + max(square[c] - mean[c] ** 2, 0)) for c in MEASURES]
            excess = [max(y[c] - mean[c], 0) / sd[c] for c in MEASURES]
            if scale is not None:
                scores = scale.of_excess(excess)
                oddest = next(c for c in MEASURES if scores[c] >= max(scores) - TIE)
                usual = [square[c] / 4 + mean[c] * math.sqrt(3) for c in MEASURES]
                usual[0] *= unit
                p_value = scale.p_value(max(scores))
                verdict = {"node": v, "score": max(scores), "p_value": p_value, "measure": oddest}
                verdicts.append(verdict | {"values": row, "usual": usual})
                if p_value <= 0.01:
                    held.add(v)
            if not (v in held and any(v in then for then in self.held[-100:])):
                maxima = list(map(max, maxima, excess))
            is_accepted = len(self.held) >= 400 and all(v in then for then in self.held[-400:])
            lesson = moments if v in held and not is_accepted else y + [x * x for x in y]
            baselines.past[v].append((baselines.tick, lesson))
        baselines.tick += 1
        self.held.append(held)
        return verdicts, maxima

    def record(self, maxima: Row, joins_reference: bool) -> None:
        if (
            len(self.windows) <= 8
            or self.windows[-1] - self.windows[0] < 5 + 3 * self.settings.period
        ):
            return
        if len(self.maxima) >= 2 and (joins_reference or len(self.strays) < 20):
            level = quartile(self.maxima[-60:], 2)
            self.strays.append([maxima[c] - level[c] for c in MEASURES])
        self.maxima.append(maxima)


def scan(
    series: Any,
    *,
    alpha: float = 0.01,
    period: Any = None,
    ignore: Any = None,
    clean_until: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> ScanResult:
    """As `oddgraph.scan`."""
    options = {"alpha": alpha, "period": period, "ignore": ignore, "clean_until": clean_until}
    with running(n_jobs, progress):
        series = as_series(series)
        settings = series_scan_settings(series, options)
        phases = series._grid.phases(np.arange(len(series)), settings.period).tolist()
    core, node_map = series._judged, series._node_map
    is_ignored, first_watched = settings.is_ignored(node_map), settings.first_watched(series._grid)
    scores, p_values = np.full((2, len(series)), np.nan)
    alerts: list[Alert] = []
    past = Past(settings, series.directed)
    for t, phase in enumerate(phases):
        tails, heads, weights = core.edges(t)
        if is_ignored is not None:
            kept = ~(is_ignored[tails] | is_ignored[heads])
            tails, heads, weights = tails[kept], heads[kept], weights[kept]
        pairs = zip(tails.tolist(), heads.tolist(), strict=True)
        edges = dict(zip(pairs, weights.tolist(), strict=True))
        is_clean = first_watched is not None and t < first_watched
        scale = None if is_clean else past.scale()
        if not edges:
            if scale is not None:
                scores[t], p_values[t] = max(scale.of_excess([0] * len(MEASURES))), 1
            continue
        if past.is_broken_by(t):
            past = Past(settings, series.directed)
        new = past.meet(t, edges)
        if len(past.windows) <= 5:
            continue
        verdicts, maxima = past.judge(measure(edges, new, series.directed), phase, scale)
        past.record(maxima, joins_reference=first_watched is None or is_clean)
        verdicts.sort(key=lambda verdict: -verdict["score"])
        if verdicts:
            scores[t], p_values[t] = verdicts[0]["score"], verdicts[0]["p_value"]
        if suspects := [verdict for verdict in verdicts if verdict["p_value"] <= settings.alpha]:
            is_new = np.array([pair in new for pair in edges])
            incident = incident_of(t, {suspect["node"] for suspect in suspects}, alerts)
            alerts.append(Alert(t, incident, suspects, ((tails, heads, weights), is_new)))
    return ScanResult.of_series(series, WindowScores(scores, p_values, alerts), settings)


def incident_of(t: int, suspects: set[int], earlier: list[Alert]) -> int:
    if not earlier:
        return 0
    last = earlier[-1]
    continues = last.position == t - 1 and any(row["node"] in suspects for row in last.suspects)
    return last.incident + (not continues)
