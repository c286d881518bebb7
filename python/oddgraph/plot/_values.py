"""A node's values beside those of its peers, as tables or as bars."""

from typing import TYPE_CHECKING, Any

from .._findings.pictures import Share, ValueBars, ValueTables
from .._util.words import rounded, shortened
from ._style import BLUE, GREY, INK, MUTED, PALE, RED, Canvas, Frame, Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME = Frame(5.0, 4.6)
_TOP, _STEP, _LINE = 0.8, 0.28, 0.22
_BAR_START, _BAR_LENGTH, _OWN = 2.05, 0.8, 3.45
_IF_SAME = {True: Mark(BLUE, "o"), False: Mark(RED, "X"), None: Mark(GREY, "s")}


def draw_tables(ax: "Axes", picture: ValueTables) -> None:
    canvas, y = Canvas(ax, FRAME), _TOP
    canvas.text(0.05, 0.14, picture.title, 10)
    canvas.text(0.05, 0.34, picture.note, 8.5, color=MUTED)
    for heads, rows in picture.tables:
        y = _draw_rows(canvas, heads, rows, y)
    _draw_others(canvas, picture.others_head, list(picture.others), y)


def draw_bars(ax: "Axes", picture: ValueBars) -> None:
    canvas = Canvas(ax, FRAME)
    canvas.text(0.05, 0.14, picture.title, 10)
    for place, (title, values) in enumerate(picture.charts.items()):
        bars = dict(zip(picture.labels, values, strict=True))
        _draw_chart(canvas, title, bars, _TOP + 6 * _STEP * place)


def _draw_rows(canvas: Canvas, heads: tuple[str, str, str], rows: list[Share], y: float) -> float:
    """Returns where the next table may start."""
    for x, head in zip((0.05, _BAR_START, _OWN - 0.05), heads, strict=True):
        canvas.text(x, y, head, 8.5, color=MUTED)
    for name, share, own, is_same in rows:
        y += _STEP
        canvas.text(0.05, y, shortened(name, 28), 8.5)
        canvas.bar(_BAR_START, y, _BAR_LENGTH, PALE)
        canvas.bar(_BAR_START, y, _BAR_LENGTH * share, GREY)
        canvas.text(_BAR_START + _BAR_LENGTH + 0.05, y, f"{share:.0%}", 8.5)
        canvas.dots(_OWN, y, _IF_SAME[is_same])
        colour = INK if is_same is False else MUTED
        canvas.text(_OWN + 0.13, y, shortened(own, 20), 8.5, color=colour)
    return y + 1.7 * _STEP


def _draw_others(canvas: Canvas, head: str, lines: list[tuple[str, Any]], y: float) -> None:
    """As many as there is room for."""
    if not lines or (room := int((FRAME.height - 0.15 - y) / _LINE)) < 2:
        return
    if len(lines) > room:
        lines[room - 1 :] = [(f"and {len(lines) - room + 1:,} more", "")]
    canvas.text(0.05, y, head, 8.5, color=MUTED)
    for place, (name, own) in enumerate(lines, 1):
        canvas.text(0.05, y + place * _LINE, shortened(name, 28), 8.5)
        canvas.text(_BAR_START, y + place * _LINE, shortened(own, 42), 8.5)


def _draw_chart(canvas: Canvas, title: str, bars: dict[str, float], y: float) -> None:
    largest = max(map(abs, bars.values())) or 1
    lengths = [value / largest for value in bars.values()]
    low, high = min(0, *lengths), max(0, *lengths)
    unit = 2 / (high - low or 1)
    canvas.text(0.05, y, shortened(title, 60), 9)
    for (name, value), length in zip(bars.items(), lengths, strict=True):
        y, is_own = y + _STEP, name == list(bars)[-1]
        canvas.text(0.05, y, name, 8.5, color=INK if is_own else MUTED)
        canvas.text(2.6, y, rounded(value), 8.5, ha="right")
        # Even the least gets a sliver, so that no row looks empty.
        length = length * unit if abs(length * unit) > 0.01 else 0.01
        canvas.bar(2.75 - low * unit, y, length, RED if is_own else GREY)
