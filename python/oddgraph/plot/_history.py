"""A node's own activity, window by window."""

from typing import TYPE_CHECKING

import numpy as np

from .._findings.pictures import BesideUsual, History
from .._util.arrays import Floats
from .._util.errors import optional
from .._util.words import rounded
from ._style import BLUE, GREY, INK, MUTED, PALE, RED, Frame, chart, legend_above
from ._timeline import TimeAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME = Frame(11.0, 1.9, is_chart=True)


def draw(ax: "Axes", picture: History) -> None:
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
