"""A node's neighbours, in groups."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._findings.pictures import Neighbourhood
from .._util.text import shortened
from .._util.words import counted, node_name
from ._layouts import MOST_DRAWN, PLAIN, RINGED, Wheel, fair_sample
from ._style import CENTRE, MARKS, MUTED, Canvas, Frame, Mark

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FRAME = Frame(6.0, 4.6)


def draw(ax: "Axes", picture: Neighbourhood) -> None:
    number, links, names, groups, is_flagged, directed, has_weights = picture
    [name], count = names(np.array([number])), sum(len(group.members) for group in groups)
    samples = fair_sample([group.members for group in groups], MOST_DRAWN)
    drawn = np.concatenate([links.tails[:0], *samples])

    canvas = Canvas(ax, FRAME)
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
