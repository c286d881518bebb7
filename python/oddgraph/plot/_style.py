"""Colours, marks and text for every picture."""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._util.errors import optional

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which people with each kind of colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
INK, MUTED, GREY, PALE = "#1c2430", "#5b6675", "#a9b2bd", "#eceff3"

# The last ships with matplotlib, and has a sign for every script.
_FALLBACK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    "Last Resort High-Efficiency",
)


class Mark(NamedTuple):
    """Each colour comes with a shape of its own, so that colour is never the only signal."""

    colour: str
    shape: str


MARKS = list(map(Mark, (BLUE, ORANGE, GREEN, PURPLE, RED, MUTED, GREY), "os^DvPX"))
CENTRE = Mark(INK, "*")


class Frame(NamedTuple):
    """A picture's size in inches."""

    width: float
    height: float
    is_chart: bool = False

    def new_axes(self) -> "Axes":
        """On a figure that pyplot does not know, so that no window or state is involved."""
        # Fixed margins save a layout engine's second drawing.
        left, below, right, above = (0.95, 0.45, 0.25, 0.3) if self.is_chart else (0, 0, 0, 0)
        size = np.array([self.width, self.height])
        box = np.array([(left, below), size - (left + right, below + above)]) / size
        axes: Axes = optional("matplotlib.figure").Figure(size, layout="none").add_axes(box.ravel())
        return axes


@cache
def _installed_fallbacks() -> list[str]:
    # matplotlib complains of a font that has no regular weight.
    fonts = optional("matplotlib.font_manager").fontManager.ttflist
    installed = {font.name for font in fonts if font.weight == 400}
    return [name for name in _FALLBACK_FONTS if name in installed]


def as_typed(text: str) -> dict[str, Any]:
    """The properties under which matplotlib draws a user's text as it is."""
    literal: dict[str, Any] = {"parse_math": False, "usetex": False}
    if not text.isascii():
        own = optional("matplotlib").rcParams["font.family"]
        literal["family"] = [*own, *_installed_fallbacks()]
    return literal


def chart(ax: "Axes", title: str, y_label: str) -> None:
    """Plain axes, with a title that may hold a user's text."""
    ax.set_title(title, loc="left", fontsize=10, **as_typed(title))
    ax.set_ylabel(y_label, fontsize=9, color=MUTED)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(which="both", labelsize=8.5, color=GREY, labelcolor=MUTED)


def legend_above(ax: "Axes") -> None:
    """In one row, opposite the title."""
    if count := len(ax.get_legend_handles_labels()[0]):
        spacing: dict[str, Any] = {"borderaxespad": 0, "columnspacing": 1.1, "handletextpad": 0.4}
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": count}
        ax.legend(frameon=False, fontsize=8.5, handlelength=1.4, **spacing, **place)


class Canvas:
    """Axes to draw a diagram on, in inches from the top left. It shrinks to fit smaller axes."""

    def __init__(self, ax: "Axes", frame: Frame) -> None:
        width, height, _ = frame
        inches = np.array(ax.bbox.size) / ax.figure.dpi
        self.ax, self.scale = ax, min(1, inches[0] / width, inches[1] / height)
        ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        ax.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float = 9, **style: Any) -> None:
        style = {"va": "center", "color": INK} | style | as_typed(text)
        self.ax.text(x, y, text, fontsize=size * self.scale, **style)

    def dots(self, x: Any, y: Any, mark: Mark, size: float = 7, **style: Any) -> None:
        style = {"markeredgewidth": 0, "zorder": 3} | style
        size *= self.scale * {"*": 2.3, "D": 0.85, "s": 0.92}.get(mark.shape, 1.08)
        self.ax.plot(x, y, ls="", marker=mark.shape, ms=size, color=mark.colour, **style)

    def bar(self, x: float, y: float, length: float, colour: str) -> None:
        corners = [x, x + length, x + length, x], [y - 0.07, y - 0.07, y + 0.07, y + 0.07]
        self.ax.fill(*corners, color=colour, linewidth=0)
