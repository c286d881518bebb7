"""A node's neighbours: in groups, or before and during an odd window."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._findings.pictures import Change, Neighbourhood, Snapshot
from .._graph.edge_index import EdgeIndex
from .._util.arrays import Array, distinct
from .._util.words import counted, node_name, shortened
from ._layouts import MOST_DRAWN, PLAIN, RINGED, Layout, Stroke, Tree, Wheel, fair_sample
from ._style import BLUE, CENTRE, GREY, MARKS, MUTED, RED, Canvas, Frame, Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NEIGHBOURHOOD_FRAME, CHANGE_FRAME = Frame(6.0, 4.6), Frame(11.0, 4.6)
_BEFORE, _DURING = 4.4 + 2.55j, 8.8 + 2.55j
_KNOWN, _NEW = Stroke(GREY, (0, (3, 1.6)), 1.0), Stroke(RED, "solid", 1.0)
_CONTACT, _ONWARD, _ABSENT = Mark(BLUE, "o"), Mark(MUTED, "s"), Mark(GREY, "o")


def draw_change(ax: "Axes", picture: Change) -> None:
    _Drawing(Canvas(ax, CHANGE_FRAME), picture).draw()


class _Drawing:
    def __init__(self, canvas: Canvas, picture: Change) -> None:
        self._canvas, self._picture, self._node = canvas, picture, picture.node
        self._panels = [p for p in (picture.during, picture.before) if isinstance(p, Snapshot)]
        self._suspects = np.array(picture.suspects, np.uint32)
        # Past one step, only the links that the measure follows are of interest.
        self._mode = picture.mode if picture.steps > 1 else "all"
        groups = self._contacts()
        self._onward = self._branches(groups) if picture.steps > 1 else {}
        self._groups = fair_sample(groups, MOST_DRAWN)
        tree = [np.array(list(self._onward)), *self._onward.values()]
        self._drawn = np.concatenate(tree if self._onward else self._groups)

    def _contacts(self) -> list[Array]:
        """Those that it gained, kept and lost, each with the most telling first."""
        node, links = self._node, self._panels[0].edges
        now = links.neighbours(node, self._picture.mode)
        now = distinct(np.append(now, links.neighbours(node, self._mode)))
        past = np.concatenate(
            [now[:0], *(p.edges.neighbours(node, self._mode) for p in self._panels[1:])]
        )
        if self._picture.steps > 1:
            near = np.sort(links.beyond(now, self._mode)[0])
            weight = near.searchsorted(now, "right") - near.searchsorted(now)
        else:
            weight = np.isin(now, self._suspects).astype(np.int64)
        now = now[np.argsort(-weight, kind="stable")]
        is_kept = np.isin(now, past)
        return [now[~is_kept], now[is_kept], past[~np.isin(past, now)]]

    def _branches(self, groups: list[Array]) -> dict[int, Array]:
        """A few contacts, each with a few of its own. Empty if none of them leads further."""
        contacts = np.concatenate(fair_sample(groups, Tree.MOST_CONTACTS))
        steps = [panel.edges.beyond(contacts, self._mode) for panel in self._panels]
        near, far = (np.concatenate(ends) for ends in zip(*steps, strict=True))
        taken, onward = np.concatenate([[self._node], *groups]), []
        for contact in contacts:
            onward.append(distinct(far[near == contact], without=taken))
            taken = np.append(taken, onward[-1])
        if not any(map(len, onward)):
            return {}
        return dict(zip(contacts.tolist(), fair_sample(onward, Tree.MOST_ONWARD), strict=True))

    def draw(self) -> None:
        canvas, picture = self._canvas, self._picture
        canvas.text(0.05, 0.14, f"Around {shortened(picture.name, 30)}", 10)
        if isinstance(why := picture.before, str):
            canvas.text(_BEFORE.real, 0.14, "Before", 10, ha="center")
            canvas.text(_BEFORE.real, _BEFORE.imag, why, color=MUTED, ha="center")
        everyone = np.append(self._drawn, self._node)
        weights = np.concatenate([p.edges.weights[p.edges.among(everyone)] for p in self._panels])
        for panel, side in zip(self._panels, (_DURING, _BEFORE), strict=False):
            self._draw_panel(panel, side, np.abs(weights).max(initial=0) * picture.weighs)
        self._draw_key()

    def _draw_panel(self, panel: Snapshot, centre: complex, heaviest: float) -> None:
        canvas, node, drawn, links = self._canvas, self._node, self._drawn, panel.edges
        contacts = links.neighbours(node, self._mode)
        near, far = drawn[np.isin(drawn, contacts)], drawn[:0]
        layout: Layout
        if self._onward:
            layout = Tree(canvas, node, centre, self._onward)
            for contact in near.tolist():
                own = self._onward[contact]
                far = np.append(far, own[np.isin(own, links.neighbours(contact, self._mode))])
        else:
            layout = Wheel(canvas, node, centre, self._groups)
        present, picture = np.append(near, far), self._picture
        edges = links.among(np.append(present, node))
        for stroke, is_new in (_KNOWN, False), (_NEW, True):
            chosen = links.take(edges[panel.is_new[edges] == is_new])
            layout.join(chosen, stroke, directed=picture.directed, heaviest=heaviest)
        layout.dots(drawn[~np.isin(drawn, present)], _ABSENT, size=2.5)
        layout.dots(near, _CONTACT)
        layout.dots(far, _ONWARD, size=6)
        layout.dots(present[np.isin(present, self._suspects)], _CONTACT, **RINGED)
        layout.label(present, list(map(node_name, picture.names(present))))
        title = f"{'Before' if centre == _BEFORE else 'During'}: {panel.when}"
        note = self._note(links, contacts, len(present))
        canvas.text(centre.real, 0.14, title, 10, ha="center")
        canvas.text(centre.real, 0.34, note, 8.5, color=MUTED, ha="center")

    def _note(self, links: EdgeIndex, contacts: Array, drawn: int) -> str:
        """How much there is, and how much of it is drawn."""
        if not (total := len(contacts)):
            return "no contacts"
        note = counted(total, "contact")
        if self._picture.steps > 1:
            onward = links.beyond(contacts, self._mode)[1]
            total += len(distinct(onward, without=np.append(contacts, self._node)))
            note += f", and {counted(total - len(contacts), 'node')} one step further"
        elif self._picture.directed:
            sent, received = (len(links.touching([self._node], way)) for way in ("out", "in"))
            note += f" (to {sent:,}, from {received:,})"
        return note + f"; {drawn} drawn" * (drawn < total)

    def _draw_key(self) -> None:
        canvas, picture = self._canvas, self._picture
        dots: list[tuple[str, Mark, dict[str, Any]]] = [
            ("this node", CENTRE, {}),
            ("a contact", _CONTACT, {}),
        ]
        if self._onward:
            dots.append(("a contact's contact", _ONWARD, {"size": 6}))
        if np.isin(self._drawn, self._suspects).any():
            dots.append(("also a suspect", _CONTACT, RINGED))
        if len(self._panels) > 1:
            dots.append(("only in the other window", _ABSENT, {"size": 2.5}))
        heights = iter(0.8 + 0.28 * np.arange(len(dots) + 3))
        for (name, mark, style), y in zip(dots, heights, strict=False):
            canvas.dots(0.2, y, mark, **style)
            canvas.text(0.45, y, name, 8.5)
        strokes = {picture.new_means: _NEW, "any other link": _KNOWN}
        for (name, stroke), y in zip(strokes.items(), heights, strict=False):
            canvas.ax.plot([0.05, 0.35], [y, y], color=stroke.colour, ls=stroke.style, lw=1)
            canvas.text(0.45, y, name, 8.5)
        if picture.weighs:
            canvas.text(0.45, next(heights), "thicker links carry more", 8.5, color=MUTED)


def draw_neighbourhood(ax: "Axes", picture: Neighbourhood) -> None:
    number, links, names, groups, is_flagged, directed, has_weights = picture
    [name], count = names(np.array([number])), sum(len(group.members) for group in groups)
    samples = fair_sample([group.members for group in groups], MOST_DRAWN)
    drawn = np.concatenate([links.tails[:0], *samples])

    canvas = Canvas(ax, NEIGHBOURHOOD_FRAME)
    canvas.text(0.05, 0.14, f"Neighbours of {shortened(node_name(name), 44)}", 10)
    size = counted(count, "neighbour")
    if len(drawn) < count:
        size = f"{len(drawn)} of its {size} are drawn, in proportion"
    weights = "; heavier links are thicker" if has_weights and len(drawn) else ""
    canvas.text(0.05, 0.34, size + weights, 8.5, color=MUTED)

    wheel = Wheel(canvas, number, 3.8 + 2.55j, samples)
    shown = links.take(links.among(np.append(drawn, number)))
    heaviest = np.abs(shown.weights).max(initial=0) if has_weights else 0
    wheel.join(shown, PLAIN, directed=directed, heaviest=heaviest)
    wheel.label(drawn, list(map(node_name, names(drawn))))
    flagged = drawn[is_flagged[drawn]]
    wheel.dots(flagged, MARKS[0], **RINGED)

    def key(row: int, mark: Mark, name: str, note: str = "", **style: Any) -> None:
        y = 0.8 + 0.42 * row
        canvas.dots(0.14, y, mark, **style)
        canvas.text(0.32, y, name, 8.5)
        canvas.text(0.32, y + 0.15, note, 8, color=MUTED)

    key(0, CENTRE, "this node")
    for row, (group, sample) in enumerate(zip(groups, samples, strict=True), 1):
        wheel.dots(sample, MARKS[group.style])
        key(row, MARKS[group.style], group.name, counted(len(group.members), "neighbour"))
    if len(flagged):
        key(len(groups) + 1, MARKS[0], "also flagged", **RINGED)
