"""Draws any picture that a result gives."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .._findings import pictures
from .._util.errors import InputError, optional
from . import _change, _history, _neighbourhood, _scores, _timeline, _values
from ._style import Frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWINGS: dict[type, tuple[Callable[..., None], Frame]] = {
    pictures.ScoreCurve: (_scores.draw, _scores.FRAME),
    pictures.Neighbourhood: (_neighbourhood.draw, _neighbourhood.FRAME),
    pictures.ValueTables: (_values.draw_tables, _values.FRAME),
    pictures.ValueBars: (_values.draw_bars, _values.FRAME),
    pictures.Timeline: (_timeline.draw, _timeline.FRAME),
    pictures.History: (_history.draw, _history.FRAME),
    pictures.BesideUsual: (_history.draw_beside_usual, _history.FRAME),
    pictures.Change: (_change.draw, _change.FRAME),
}


def draw(picture: object, ax: "Axes | None" = None) -> "Axes":
    if not (ax is None or isinstance(ax, optional("matplotlib.axes").Axes)):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    draw_on, frame = _DRAWINGS[type(picture)]
    draw_on(ax := ax or frame.new_axes(), picture)
    return ax
