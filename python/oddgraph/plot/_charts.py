"""Pictures with axes: scores by rank, how odd each window was, and one node's history."""

from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np

from .._findings.pictures import BesideUsual, History, ScoreCurve, Timeline
from .._table.times import window_names
from .._util.arrays import Array, Floats
from .._util.errors import optional
from .._util.words import rounded
from ._style import BLUE, GREY, INK, MARKS, MUTED, PALE, RED, Frame, chart, legend_above

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCORES_FRAME, TIMELINE_FRAME, HISTORY_FRAME = (Frame(11.0, high, True) for high in (2.8, 3.0, 1.9))
_MOST_POINTS, _MOST_RANKS = 1000, 400
# Leaves room above it on a logarithmic axis.
_LEAST_P = 1e-200


class TimeAxis:
    """Dates stay dates, so that a caller can draw on the same axes."""

    def __init__(self, ax: "Axes", start: Array, zone: tzinfo, windows: range) -> None:
        self._start, self._dates = start, optional("matplotlib.dates")
        first, last = self.of(np.array([windows[0], windows[-1]]))
        self.step = float(last - first) / (len(windows) - 1) if last > first else 1.0
        margin = max(self.step, (last - first) / 100)
        limits = [first - margin, last + margin]
        if self._start.dtype.kind == "M":
            # matplotlib cannot label a date outside these years.
            limits = np.clip(
                limits, *self._dates.date2num(np.array(["0001-12", "9999-02"], "M8[s]"))
            )
            ticks = self._dates.AutoDateLocator(zone, minticks=3, maxticks=11)
            ax.xaxis_date(zone)
            ax.xaxis.set_major_locator(ticks)
            ax.xaxis.set_major_formatter(self._dates.ConciseDateFormatter(ticks, zone))
            ax.xaxis.get_offset_text().set_fontsize(8.5)
        else:
            ax.locator_params("x", integer=self._start.dtype.kind == "i")
            ax.xaxis.set_major_formatter("{x:.12g}")
        if limits[0] < limits[1]:
            ax.set_xlim(*limits)

    def of(self, windows: Array) -> Floats:
        starts = self._start[windows]
        places = self._dates.date2num(starts) if starts.dtype.kind == "M" else starts
        return np.asarray(places, np.float64)


def draw_timeline(ax: "Axes", picture: Timeline) -> None:
    chart(ax, "How odd each window was", picture.label)
    alpha, marked = picture.alpha, picture.marked
    values = picture.values if alpha is None else np.maximum(picture.values, _LEAST_P)
    if (axis := _draw_line(ax, picture, values, values if alpha is None else -values)) is None:
        return
    if alpha is None:
        ax.margins(y=0.12)
    else:
        label = f"threshold, p = {alpha:g}"
        ax.axhline(alpha, color=INK, linestyle="--", linewidth=0.9, label=label)
        ax.set_yscale("log")
        ax.set_ylim(1.3, min(float(np.nanmin(values)), max(alpha, _LEAST_P), 0.1) ** 1.14)
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
        marked = _thinned(marked, -values, len(values))
    if len(marked):
        size = 5.5 if len(marked) < 100 else 3
        ax.plot(axis.of(marked), values[marked], "D", ms=size, color=RED, label=picture.marked_as)
    _number(ax, axis, picture.numbers, values)
    legend_above(ax)


def _draw_line(ax: "Axes", picture: Timeline, values: Floats, oddness: Floats) -> TimeAxis | None:
    """None if no window has a value."""
    if not len(judged := np.flatnonzero(~np.isnan(values))):
        words = "No window has been judged"
        ax.text(0.5, 0.5, words, ha="center", color=MUTED, transform=ax.transAxes)
        ax.set(xticks=[], yticks=[])
        return None
    # A stray early date can make the warm-up far longer than all the rest.
    first = max(int(judged[0]) - max(len(judged) // 4, 40), 0)
    axis = TimeAxis(ax, picture.start, picture.zone, range(first, len(values)))
    if judged[0]:
        [start] = window_names(picture.start[:1], picture.zone)
        label = f"warm-up, from {start}" if first else "warm-up"
        ax.axvspan(ax.get_xlim()[0], axis.of(judged[:1])[0], color=PALE, linewidth=0, label=label)
    shown = _thinned(judged, oddness, len(values) - first)
    if len(shown) < len(judged):
        words = f"Each point is the oddest of about {len(judged) / len(shown):,.0f} windows"
        ax.set_xlabel(words, fontsize=8.5, color=MUTED)
    marker = "." if len(shown) < 40 else ""
    ax.plot(axis.of(shown), values[shown], color=BLUE, linewidth=1.1, marker=marker)
    return axis


def _thinned(windows: Array, oddness: Floats, span: int) -> Array:
    """The oddest of the windows in each stretch of time, so that no peak is lost."""
    stretches = windows // -(-span // _MOST_POINTS)
    order = np.lexsort((-oddness[windows], stretches))
    return windows[order[np.unique(stretches[order], return_index=True)[1]]]


def _number(ax: "Axes", axis: TimeAxis, numbers: dict[int, int], values: Floats) -> None:
    """A number that would cover an earlier one is left out."""
    ax.autoscale_view()
    taken: list[Array] = []
    for window, number in numbers.items():
        point = axis.of(np.array([window]))[0], values[window]
        inches = ax.transData.transform(point) / ax.figure.dpi
        if all((abs(inches - other) > (0.085 * len(str(number)), 0.16)).any() for other in taken):
            taken.append(inches)
            offset: dict[str, Any] = {"xytext": (0, 5), "textcoords": "offset points"}
            ax.annotate(str(number), point, ha="center", fontsize=8.5, color=INK, **offset)


def draw_history(ax: "Axes", picture: History) -> None:
    start, zone, title, windows, values, new, marked, label = picture
    chart(ax, title, "in each window")
    axis = TimeAxis(ax, start, zone, windows)
    places = axis.of(np.array(windows))
    if new is None:
        _bars(ax, places, axis.step, values, facecolors=BLUE)
    else:
        style = {"facecolors": PALE, "edgecolors": MUTED, "linewidths": 0.6}
        _bars(ax, places, axis.step, values, label="all", **style)
        _bars(ax, places, axis.step, new, facecolors=BLUE, label="of which new")
    lowest, highest = min(values.min(), 0), values.max() if values.max() > 0 else 1
    offsets = np.array(marked) - windows.start
    tops = np.maximum(values[offsets], 0) + 0.11 * (highest - lowest)
    ax.plot(places[offsets], tops, "v", ms=6, color=RED, label=label)
    ax.set_ylim(lowest, highest + 0.22 * (highest - lowest))
    ax.locator_params("y", nbins=4, integer=bool((values == values.round()).all()))
    ax.yaxis.set_major_formatter("{x:,.7g}")
    legend_above(ax)


def _bars(ax: "Axes", places: Floats, step: float, heights: Floats, **style: object) -> None:
    """One collection is drawn many times faster than a patch for each bar."""
    x, y = places[heights != 0, None], heights[heights != 0, None]
    corners = np.stack([x + 0.38 * step * np.array([-1, -1, 1, 1]), y * [0, 1, 1, 0]], axis=-1)
    bars = optional("matplotlib.collections").PolyCollection(corners, **style)
    ax.add_collection(bars, autolim=False)


def draw_beside_usual(ax: "Axes", picture: BesideUsual) -> None:
    title, labels, usual, values = picture
    chart(ax, title, "")
    places = np.arange(len(values), dtype=np.float64)
    # Measures differ in their units, so each pair has its own scale.
    scales = [max(pair) or 1 for pair in zip(usual, values, strict=True)]
    sides = (-0.17, usual, GREY, "usual (left)"), (0.17, values, RED, "now (right)")
    for shift, measures, colour, label in sides:
        heights = np.divide(measures, scales)
        _bars(ax, places + shift, 0.4, heights, facecolors=colour, label=label)
        for x, height, value in zip(places + shift, heights, measures, strict=True):
            words = rounded(round(value, 1) if value >= 1 else float(f"{value:.2g}"))
            ax.text(x, height + 0.05, words, ha="center", fontsize=8.5, color=INK)
    ax.set_xticks(places, labels, color=MUTED)
    ax.set(xlim=(-0.5, len(places) - 0.5), ylim=(0, 1.3), yticks=[])
    ax.spines["left"].set_visible(False)
    legend_above(ax)


def draw_scores(ax: "Axes", curve: ScoreCurve) -> None:
    count = len(curve.scores)
    # Ranks are on a logarithmic axis, where more than these would only overlap.
    ranks = np.arange(1, count + 1)
    if count > _MOST_RANKS:
        ranks = np.unique(np.geomspace(1, count, _MOST_RANKS).round().astype(np.int64))
    scores = curve.scores[ranks - 1]
    chart(ax, "Scores, oddest first", "score")
    ax.plot(ranks, scores, color=GREY, linewidth=1.5, label="all nodes")
    for (label, is_marked), mark in zip(curve.marked.items(), MARKS, strict=False):
        if (is_shown := is_marked[ranks - 1]).any():
            points = ranks[is_shown], scores[is_shown]
            ax.plot(*points, ls="", marker=mark.shape, ms=4.5, color=mark.colour, label=label)
    if curve.threshold is not None:
        label = f"flagged above {curve.threshold:.3g}"
        ax.axhline(curve.threshold, color=INK, linestyle="--", linewidth=0.9, label=label)
    ax.set_xscale("log")
    ax.set_xlim(0.9, max(1.1 * count, 10))
    ax.set_xlabel("rank (logarithmic)", fontsize=9, color=MUTED)
    if np.abs(scores).max(initial=0) > 100:
        ax.set_yscale("symlog", linthresh=10, linscale=0.7)
        ax.set_ylabel("score (logarithmic past 10)")
        ax.yaxis.set_major_formatter("{x:,.7g}")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.minorticks_off()
    legend_above(ax)
