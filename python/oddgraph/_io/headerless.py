"""Tells a first row of data from a header of unknown names, and finds columns by their content."""

import re
from collections import Counter

import numpy as np

from .. import _core
from .._table.columns import Text
from .._table.dates import CLOCK_TIME, parse_dates
from .._table.numbers import parse_numbers
from .._table.times import LARGEST_STEP
from .request import Request


def _column(rows: list[list[str]], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _content(cells: list[str]) -> str:
    """What most of the cells are: "number", "date", "clock" or "text"."""
    text = Text(_core.Cells(cells))
    if parse_numbers(text).are_most:
        return "number"
    if 2 * np.count_nonzero(parse_dates(text).is_unread) < len(cells):
        return "date"
    return "clock" if cells and CLOCK_TIME.fullmatch(cells[0]) else "text"


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell))


def _looks_like(cell: str, others: list[str]) -> bool:
    """As user7 looks like user12. Plain words tell nothing."""
    shapes = Counter(map(_shape, others))
    return bool(re.search(r"[9@.]", _shape(cell))) and 2 * shapes[_shape(cell)] >= len(others) > 0


def is_data(rows: list[list[str]], request: Request) -> bool | None:
    """Whether the first row is data; None if these rows do not show it."""
    first, rest = rows[0], rows[1:]
    if not first[0] or any(
        isinstance(c, str) and not c.isdecimal() and c in first for c in request.chosen.values()
    ):
        return False
    columns = [(cell, _column(rest, i)) for i, cell in enumerate(first[:20]) if cell]
    if request.kind == "nodes" and request.is_node(first[0]):
        return True
    contents = [(_content([cell]), _content(below)) for cell, below in columns]
    if any(own == "text" != below for own, below in contents):
        return False
    if request.kind == "nodes":
        recurs = any(
            cell in below and own == "text"
            for (cell, below), (own, _) in zip(columns, contents, strict=True)
        )
        return recurs or _looks_like(*columns[0])
    if any(own != "text" for own, _ in contents) or all(_looks_like(*c) for c in columns[:2]):
        return True
    return None


def roles_by_position(rows: list[list[str]], width: int, kind: str) -> dict[str, int]:
    """As in SNAP and KONECT: source, target, weight, time. A date is the time wherever it is."""
    if kind == "nodes" or width < 2:
        return {"id": 0}
    contents = [_content(_column(rows, position)) for position in range(width)]
    roles = {
        role: contents.index(c)
        for role, c in [("time", "date"), ("clock", "clock")]
        if c in contents
    }
    free = [position for position in range(width) if position not in roles.values()]

    def is_unix(position: int) -> bool:
        values = parse_numbers(Text(_core.Cells(_column(rows, position)))).values
        return contents[position] == "number" and bool((values > LARGEST_STEP).all())

    stamps = [position for position in free if is_unix(position)]
    numbers = [position for position in free[2:] if contents[position] == "number"]
    times = [p for p in stamps if p in numbers] or (
        stamps == [0] and width > 2 and kind == "events" and [0]
    )
    times = times or (numbers if kind == "events" else [])
    if "time" not in roles and times:
        roles["time"] = times[-1]
        free.remove(times[-1])
    roles |= dict(zip(("source", "target"), free, strict=False))
    if len(free) == 3 and contents[free[2]] == "number":
        roles["weight"] = free[2]
    return roles
