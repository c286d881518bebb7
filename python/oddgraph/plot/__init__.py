"""The report's pictures, on matplotlib axes.

Each function draws on ``ax``, or else on a new figure that needs no display, and returns the axes.
None changes matplotlib's settings or pyplot's figures.

Examples
--------
>>> import io, oddgraph as og
>>> result = og.scan(og.simulate.event_log().series)
>>> timeline(result).figure.savefig(io.BytesIO(), format="svg")
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from .._findings.nodes import NodeResult
from .._findings.windows import WindowResult
from .._util.checks import check_count
from .._util.errors import InputError
from ._drawing import draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["change", "history", "neighbourhood", "scores", "timeline", "values"]


def scores(result: NodeResult, *, ax: "Axes | None" = None) -> "Axes":
    """Every node's score by rank, with the threshold and the kinds of the flagged."""
    return draw(_of_nodes(result).scores_picture(), ax)


def neighbourhood(result: NodeResult, node: Hashable = None, *, ax: "Axes | None" = None) -> "Axes":
    """A node's neighbours by community; by default the oddest node's.

    About 36 are drawn, from each community in proportion and the heaviest links first. The key
    counts them all.
    """
    return draw(_of_nodes(result).neighbourhood_picture(node), ax)


def values(result: NodeResult, node: Hashable = None, *, ax: "Axes | None" = None) -> "Axes":
    """A node's values beside its community's; by default the oddest node's.

    A node without a community is set beside the one that it links to most. An extreme node's
    numbers are drawn beside those of all nodes instead.
    """
    return draw(_of_nodes(result).values_picture(node), ax)


def timeline(result: WindowResult, *, top: int = 10, ax: "Axes | None" = None) -> "Axes":
    """Each window's p-value with the threshold and the alerts, or its scan statistic.

    The ``top`` incidents are marked with their numbers, or the highest windows with their ranks.
    """
    return draw(_of_windows(result).timeline_picture(check_count("top", top)), ax)


def history(
    result: WindowResult,
    window: int | None = None,
    node: Hashable = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """What made a node odd, measured in each window around one.

    By default ``window`` is the position of the oddest, and ``node`` its strongest suspect. A
    `Monitor` keeps no past windows, so its suspects are drawn beside their usual values.
    """
    return draw(_of_windows(result).history_picture(window, node), ax)


def change(
    result: WindowResult,
    window: int | None = None,
    node: Hashable = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """A node's neighbourhood in a window, beside that in the last one before its incident.

    The arguments are those of `history`. With a period, the earlier window is at the same point of
    the cycle.
    """
    return draw(_of_windows(result).change_picture(window, node), ax)


def _of_nodes(result: object) -> NodeResult:
    if not isinstance(result, NodeResult):
        raise InputError(f"this draws a result of detect or mixedad, not {type(result).__name__}")
    return result


def _of_windows(result: object) -> WindowResult:
    if not isinstance(result, WindowResult):
        kind = type(result).__name__
        raise InputError(f"this draws a result of scan, Monitor or scan_statistic, not {kind}")
    return result
