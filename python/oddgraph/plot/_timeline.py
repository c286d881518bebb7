"""How odd each window was."""

from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np

from .._findings.pictures import Timeline
from .._table.times import window_names
from .._util.arrays import Array, Floats
from .._util.errors import optional
from ._style import BLUE, INK, MUTED, PALE, RED, Frame, chart, legend_above

FRAME = Frame(11.0, 3.0, is_chart=True)
_MOST_POINTS = 1000
# Leaves room above it on a logarithmic axis.
_LEAST_P = 1e-200
if TYPE_CHECKING:
    from matplotlib.axes import Axes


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


def draw(ax: "Axes", picture: Timeline) -> None:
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
