"""Finds the table in the first lines of a text file: its delimiter, header and first row."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from .. import _core
from .._table.columns import Text
from .._table.dates import CLOCK_TIME, parse_dates
from .._table.names import USUAL_NAMES, usual_name, without_neo4j_type
from .._table.numbers import parse_numbers
from .._table.times import LARGEST_STEP
from .._util.words import counted
from .request import Request

# In order of preference. A space stands for any run of spaces and tabs.
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_SAMPLE = 60
_COMMENT = re.compile(r"([#%])[#%]*(\s|$)")
_NUMBERS_ONLY = re.compile(r"[-+.\deE\s]*")


class Row(NamedTuple):
    line: int
    end: int
    """The line after its last."""
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Layout:
    delimiter: str
    first_line: int
    """Of the data, from 0."""
    names: list[str]
    has_header: bool = True
    is_guess: bool = False
    """That there is no header. The rest of the file must bear it out."""
    roles: dict[str, Hashable] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_layout(lines: list[str], request: Request, delimiter: str | None) -> Layout | None:
    """None if there is no row at all."""
    above = list(takewhile(lambda line: not line.strip() or _COMMENT.match(line), lines))
    start, comments = len(above), [line for line in above if line.strip()]
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?\s*', "".join(lines[start : start + 1])):
        delimiter, start = declared[1], start + 1
    delimiter = delimiter or _delimiter(lines, start, request)
    if not (rows := _rows(lines, start, delimiter)):
        return None
    layout = _table_in(rows, request, delimiter)
    if comments and not layout.has_header and request.header is None:
        # SNAP names the columns in its last comment.
        for named in _rows([comments[-1].lstrip("#% ")], 0, delimiter):
            if len(named.cells) == len(layout.names) and request.is_header(named.cells):
                layout = replace(
                    layout, names=named.cells, has_header=True, is_guess=False, roles={}
                )
    notes = [f"{counted(len(comments), 'comment line')} skipped"] if comments else []
    notes += layout.notes + ([] if layout.has_header else ["no header"])
    return replace(layout, comments=comments, notes=notes)


def _rows(lines: list[str], start: int, delimiter: str) -> list[Row]:
    rows = _core.first_rows("".join(lines[start:]), delimiter, _SAMPLE)
    return [Row(start + line, start + end, cells) for line, end, cells in rows]


def _usual_width(rows: list[Row]) -> tuple[float, int]:
    """The share of the rows that have the commonest width above 1, and that width."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[1], default=(1, 0))
    return count / max(len(rows), 1), width


def _delimiter(lines: list[str], start: int, request: Request) -> str:
    def merit(delimiter: str) -> tuple[bool, float, int]:
        rows = _rows(lines, start, delimiter)
        is_named = any(len(row.cells) > 1 and request.is_header(row.cells) for row in rows)
        return is_named, *_usual_width(rows)

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    spaced = merits.pop(" ")
    best = max(merits, key=merits.__getitem__)
    is_named, share, _ = merits[best]
    # KONECT mixes tabs and spaces.
    if all(map(_NUMBERS_ONLY.fullmatch, lines[start : start + _SAMPLE])) and spaced > merits[best]:
        return " "
    if is_named or share > 0.5:
        return best
    is_one_column = request.is_header([line.strip() for line in lines[start : start + 1]])
    return " " if spaced[1] > 0.5 and not is_one_column else best if share else ","


def _table_in(rows: list[Row], request: Request, delimiter: str) -> Layout:
    share, width = _usual_width(rows)
    width = width if share >= 0.5 else len(rows[0].cells)
    named = (
        i
        for i, row in enumerate(rows)
        if row.filled >= min(width, 2) and request.is_header(row.cells)
    )
    if request.header is not False and (first := next(named, None)) is not None:
        return _below_header(rows, first, delimiter)

    wide = [
        i for i, row in enumerate(rows) if len(row.cells) >= width and row.filled >= min(width, 2)
    ]
    used = max((len(_trimmed(row.cells)) for row in rows), default=0)
    first = next(
        (i for i in wide[:3] if all(rows[i].cells[1 : min(used, width)])), (wide or [0])[0]
    )
    cells = [row.cells for row in rows[first:]]
    has_usual_name = any(
        usual_name([c for c in cells[0] if len(c) > 1], role) for role in USUAL_NAMES
    )
    if request.header is not None:
        verdict: bool | None = not request.header
    else:
        verdict = False if has_usual_name else _is_data(cells, request)
    if verdict is False:
        return _below_header(rows, first, delimiter)
    if request.header is None and wide and wide[0] < first:
        above = [row.cells for row in rows[wide[0] :]]
        if _is_data(above, request) is False:
            return _below_header(rows, wide[0], delimiter)

    # Without a header below it, only a line of prose can be told from a broken row.
    titles = len(list(takewhile(_is_prose, rows[:first])))
    names = [f"column {position}" for position in range(1, min(used, width) + 1)]
    roles = _roles_by_position(cells, len(names), request.kind)
    by_name: dict[str, Hashable] = {role: names[position] for role, position in roles.items()}
    first_line, notes = rows[titles].line, _titles(titles)
    return Layout(delimiter, first_line, names, False, verdict is None, by_name, notes=notes)


def _is_prose(row: Row) -> bool:
    return row.cells[0].startswith(("#", "%", "```")) or (row.filled == 1 and " " in row.cells[0])


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def _titles(count: int) -> list[str]:
    return [f"{counted(count, 'title row')} skipped"] if count else []


def _below_header(rows: list[Row], header: int, delimiter: str) -> Layout:
    names = [without_neo4j_type(name) for name in rows[header].cells]
    if not any(any(row.cells[len(_trimmed(names)) :]) for row in rows[header + 1 :]):
        names = _trimmed(names)
    return Layout(delimiter, rows[header].end, names, notes=_titles(header))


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


def _is_data(rows: list[list[str]], request: Request) -> bool | None:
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


def _roles_by_position(rows: list[list[str]], width: int, kind: str) -> dict[str, int]:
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
