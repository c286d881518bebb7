"""Every node's score by rank, with the threshold."""

from typing import TYPE_CHECKING

import numpy as np

from .._findings.pictures import ScoreCurve
from ._style import GREY, INK, MARKS, MUTED, Frame, chart, legend_above

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME = Frame(11.0, 2.8, is_chart=True)
_MOST_POINTS = 400


def draw(ax: "Axes", curve: ScoreCurve) -> None:
    count = len(curve.scores)
    # Ranks are on a logarithmic axis, where more than these would only overlap.
    ranks = np.arange(1, count + 1)
    if count > _MOST_POINTS:
        ranks = np.unique(np.geomspace(1, count, _MOST_POINTS).round().astype(np.int64))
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
