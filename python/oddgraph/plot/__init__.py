"""The report's pictures, on matplotlib axes.

Each function draws on ``ax``, or else on a new figure that needs no display, and returns the axes.
None changes matplotlib's settings or pyplot's figures.

Examples
--------
>>> import io, oddgraph as og
>>> result = og.scan(og.simulate.event_log().series)
>>> timeline(result).figure.savefig(io.BytesIO(), format="svg")
"""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, TypeVar

from .._findings import pictures
from .._findings.nodes import NodeResult
from .._findings.windows import WindowResult
from .._util.errors import InputError, check_count, optional
from . import _charts, _neighbours, _values
from ._style import Frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["change", "history", "neighbourhood", "scores", "timeline", "values"]

Kind = TypeVar("Kind")
_DRAWINGS: dict[type, tuple[Callable[..., None], Frame]] = {
    pictures.ScoreCurve: (_charts.draw_scores, _charts.SCORES_FRAME),
    pictures.Neighbourhood: (_neighbours.draw_neighbourhood, _neighbours.NEIGHBOURHOOD_FRAME),
    pictures.ValueTables: (_values.draw_tables, _values.FRAME),
    pictures.ValueBars: (_values.draw_bars, _values.FRAME),
    pictures.Timeline: (_charts.draw_timeline, _charts.TIMELINE_FRAME),
    pictures.History: (_charts.draw_history, _charts.HISTORY_FRAME),
    pictures.BesideUsual: (_charts.draw_beside_usual, _charts.HISTORY_FRAME),
    pictures.Change: (_neighbours.draw_change, _neighbours.CHANGE_FRAME),
}


def scores(result: NodeResult, *, ax: "Axes | None" = None) -> "Axes":
    """Every node's score by rank, with the threshold and the kinds of the flagged."""
    return draw(_checked(result, NodeResult).scores_picture(), ax)


def neighbourhood(result: NodeResult, node: Hashable = None, *, ax: "Axes | None" = None) -> "Axes":
    """A node's neighbours by community; by default the oddest node's.

    About 36 are drawn, from each community in proportion and the heaviest links first. The key
    counts them all.
    """
    return draw(_checked(result, NodeResult).neighbourhood_picture(node), ax)


def values(result: NodeResult, node: Hashable = None, *, ax: "Axes | None" = None) -> "Axes":
    """A node's values beside its community's; by default the oddest node's.

    A node without a community is set beside the one that it links to most. An extreme node's
    numbers are drawn beside those of all nodes instead.
    """
    return draw(_checked(result, NodeResult).values_picture(node), ax)


def timeline(result: WindowResult, *, top: int = 10, ax: "Axes | None" = None) -> "Axes":
    """Each window's p-value with the threshold and the alerts, or its scan statistic.

    The ``top`` incidents are marked with their numbers, or the highest windows with their ranks.
    """
    return draw(_checked(result, WindowResult).timeline_picture(check_count("top", top)), ax)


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
    return draw(_checked(result, WindowResult).focus(window, node).history(), ax)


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
    return draw(_checked(result, WindowResult).focus(window, node).change(), ax)


def draw(picture: object, ax: "Axes | None" = None) -> "Axes":
    """Any picture that a result gives."""
    if not (ax is None or isinstance(ax, optional("matplotlib.axes").Axes)):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    draw_on, frame = _DRAWINGS[type(picture)]
    draw_on(ax := ax or frame.new_axes(), picture)
    return ax


def _checked(result: Kind, expected: type) -> Kind:
    if not isinstance(result, expected):
        like = "detect" if expected is NodeResult else "scan"
        raise InputError(f"this draws a result of {like} or its like, not {type(result).__name__}")
    return result
