"""Two ways to draw the nodes around one. Nothing in them is random, and no labels overlap."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._graph.edge_index import EdgeIndex
from .._util.arrays import Array
from .._util.errors import optional
from .._util.words import shortened
from ._style import CENTRE, GREY, INK, MUTED, Canvas, Mark

MOST_DRAWN = 36
RINGED: dict[str, Any] = {
    "size": 11.5,
    "markerfacecolor": "none",
    "markeredgecolor": INK,
    "markeredgewidth": 0.9,
}
# Enough for any IPv4 address.
_LABEL_ROOM = 15


class Stroke(NamedTuple):
    colour: str
    style: Any
    width: float


PLAIN = Stroke(GREY, "solid", 0.8)


class Layout(ABC):
    """Places are complex numbers."""

    def __init__(self, canvas: Canvas, node: int, centre: complex) -> None:
        self._canvas, self._centre, self._places = canvas, centre, {node: centre}
        self.dots([node], CENTRE)

    @abstractmethod
    def _draw_label(self, place: complex, name: str) -> None: ...

    @abstractmethod
    def join(self, links: EdgeIndex, stroke: Stroke, *, directed: bool, heaviest: float) -> None:
        """Unless `heaviest` is 0, an edge's width shows its weight."""

    def _at(self, nodes: Any) -> Array:
        return np.array([self._places[node] for node in np.asarray(nodes).tolist()], complex)

    def dots(self, nodes: Any, mark: Mark, **style: Any) -> None:
        if len(places := self._at(nodes)):
            self._canvas.dots(places.real, places.imag, mark, **style)

    def label(self, nodes: Array, names: Sequence[str]) -> None:
        for place, name in zip(self._at(nodes), names, strict=True):
            self._draw_label(place, shortened(name, _LABEL_ROOM))

    def _draw_spokes(
        self, links: EdgeIndex, stroke: Stroke, directed: bool, heaviest: float
    ) -> None:
        if not len(links.tails):
            return
        collections, ax = optional("matplotlib.collections"), self._canvas.ax
        tails, heads = self._at(links.tails), self._at(links.heads)
        widths = 0.7 + 2.3 * np.sqrt(np.abs(links.weights) / heaviest) if heaviest else 1
        lines = collections.LineCollection(
            _points(tails, heads),
            colors=stroke.colour,
            linestyles=stroke.style,
            linewidths=widths * stroke.width * self._canvas.scale,
        )
        ax.add_collection(lines, autolim=False)
        if directed:
            along = (heads - tails) / abs(heads - tails)
            # Arrows that lead inwards stand back from where they would all meet.
            is_inward = abs(heads - self._centre) < abs(tails - self._centre)
            tips = heads - along * np.where(is_inward, 0.55 * abs(heads - tails), 0.05)
            corners = [tips - along * (0.095 + side * 0.034j) for side in (1, -1)]
            colour = MUTED if stroke.colour == GREY else stroke.colour
            arrows = collections.PolyCollection(
                _points(tips, *corners), facecolors=colour, linewidths=0, zorder=2.5
            )
            ax.add_collection(arrows, autolim=False)


class Wheel(Layout):
    """Groups of neighbours in a circle, clockwise from the top, with a gap after each."""

    _RADIUS = 1.15

    def __init__(self, canvas: Canvas, node: int, centre: complex, groups: Sequence[Array]) -> None:
        super().__init__(canvas, node, centre)
        seats = [own for group in groups if len(group) for own in [*group.tolist(), None]]
        seats = seats if seats.count(None) > 1 else seats[:-1]
        for seat, own in enumerate(seats):
            if own is not None:
                turn = (seat + 0.5) / len(seats) - (0.25 if len(seats) > 1 else 0.5)
                self._places[own] = centre + self._RADIUS * np.exp(2j * np.pi * turn)

    def _draw_label(self, place: complex, name: str) -> None:
        """It points outwards, and is never upside down."""
        away = (place - self._centre) / self._RADIUS
        start, is_left = place + 0.125 * away, away.real < -1e-9
        angle = -np.degrees(np.angle(-away if is_left else away))
        turned = {
            "ha": "right" if is_left else "left",
            "rotation": angle,
            "rotation_mode": "anchor",
        }
        self._canvas.text(start.real, start.imag, name, 7.5, color=MUTED, **turned)

    def join(self, links: EdgeIndex, stroke: Stroke, *, directed: bool, heaviest: float) -> None:
        """Edges among neighbours bend inwards to keep off the rim, and fade as they multiply."""
        tails, heads = self._at(links.tails), self._at(links.heads)
        is_spoke = (tails == self._centre) | (heads == self._centre)
        self._draw_spokes(links.take(is_spoke), stroke, directed, heaviest)
        if is_spoke.all():
            return
        tails, heads, path = tails[~is_spoke], heads[~is_spoke], optional("matplotlib.path").Path
        bends = self._centre + 0.62 * ((tails + heads) / 2 - self._centre)
        steps = [path.MOVETO, path.CURVE3, path.CURVE3] * len(tails)
        chords = optional("matplotlib.patches").PathPatch(
            path(_points(tails, bends, heads).reshape(-1, 2), steps),
            fill=False,
            edgecolor=stroke.colour,
            linestyle=stroke.style,
            linewidth=0.7 * stroke.width * self._canvas.scale,
            alpha=np.clip(50 / len(tails), 0.35, 0.8),
        )
        self._canvas.ax.add_artist(chords)


class Tree(Layout):
    """From left to right: a node, its contacts, and under each contact some of its own."""

    MOST_CONTACTS, MOST_ONWARD = 5, 20
    _STEP, _HEIGHT = 1.4, 3.7

    def __init__(
        self, canvas: Canvas, node: int, centre: complex, onward: dict[int, Array]
    ) -> None:
        super().__init__(canvas, node, root := centre - 1.9)
        self._branches = {(node, contact) for contact in onward}
        # A contact takes two rows at least, for its label.
        rows = [max(len(own), 2) for own in onward.values()]
        spacing = min(self._HEIGHT / sum(rows), 0.3) * 1j
        top = root - spacing * (sum(rows) - 1) / 2
        for (contact, own), count in zip(onward.items(), rows, strict=True):
            middle = top + spacing * (count - 1) / 2
            self._places[contact] = middle + self._STEP
            for row, other in enumerate(own.tolist()):
                self._places[other] = middle + 2 * self._STEP + spacing * (row - (len(own) - 1) / 2)
                self._branches.add((contact, other))
            top += spacing * count

    def _draw_label(self, place: complex, name: str) -> None:
        if (place - self._centre).real > 1.5 * self._STEP:
            self._canvas.text(place.real + 0.11, place.imag, name, 7.5, color=MUTED)
        else:
            y = place.imag + (0.14 if place.imag > self._centre.imag else -0.14)
            backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6}
            self._canvas.text(place.real - 0.03, y, name, 8, ha="right", bbox=backing)

    def join(self, links: EdgeIndex, stroke: Stroke, *, directed: bool, heaviest: float) -> None:
        """Only the branches, since other edges would cross them."""
        pairs = zip(links.tails.tolist(), links.heads.tolist(), strict=True)
        is_branch = np.array([not self._branches.isdisjoint([p, p[::-1]]) for p in pairs], np.bool_)
        self._draw_spokes(links.take(is_branch), stroke, directed, heaviest)


def _points(*corners: Array) -> Array:
    shapes = np.column_stack(corners)
    return np.stack([shapes.real, shapes.imag], axis=-1)


def fair_sample(groups: list[Array], most: int) -> list[Array]:
    """The first few of each group, in proportion to its size, and at least one."""
    total = sum(map(len, groups))
    if total <= most:
        return groups
    spare = most - sum(len(group) > 0 for group in groups)
    return [group[: 1 + round(spare * len(group) / total)] for group in groups]
