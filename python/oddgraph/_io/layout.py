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
from .._table.names import is_known, without_neo4j_type
from .._table.numbers import parse_numbers
from .._table.times import LARGEST_STEP
from .._util.words import counted, some
from .request import Request

# In order of preference. A space stands for any run of spaces and tabs.
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_SAMPLE = 60
_COMMENT = re.compile(r"([#%])[#%]*(\s|$)")
_FIELDS = re.compile(r"#fields:?[ \t]+(.*\S)\s*", re.IGNORECASE)
_MATRIX = (
    "this looks like an adjacency matrix; save it as pairs of ids or as Matrix Market, "
    "or pass it to oddgraph.as_graph as a scipy sparse matrix"
)
_ADJACENCY_LIST = (
    "this looks like an adjacency list, with a node's neighbours on its line; save it as pairs "
    "of ids, or choose two columns with the source and target options"
)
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
    has_directives: bool = False
    """Whether every line that starts with # is one, as in the logs of Zeek and the W3C."""
    blanks: tuple[str, ...] = ()
    quotes: bool | None = None
    refusal: str | None = None
    """Why this is no table that can be read."""


def find_layout(lines: list[str], request: Request, delimiter: str | None) -> Layout | None:
    """None if there is no row at all."""
    if (declared_layout := _declared_layout(lines, request)) is not None:
        return declared_layout
    above = list(takewhile(lambda line: not line.strip() or _COMMENT.match(line), lines))
    start, comments = len(above), [line for line in above if line.strip()]
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?\s*', "".join(lines[start : start + 1])):
        delimiter, start = declared[1], start + 1
    delimiter = delimiter or _delimiter(lines, start, request)
    if not (rows := _rows(lines, start, delimiter, request)):
        return None
    layout = _table_in(rows, request, delimiter)
    if comments and not layout.has_header and request.header is None:
        # SNAP names the columns in its last comment.
        for named in _rows([comments[-1].lstrip("#% ")], 0, delimiter, request):
            if len(named.cells) == len(layout.names) and request.is_header(named.cells):
                layout = Layout(delimiter, layout.first_line, named.cells, notes=layout.notes)
    notes = [f"{counted(len(comments), 'comment line')} skipped"] if comments else []
    notes += layout.notes + ([] if layout.has_header else ["no header"])
    if request.kind != "nodes" and _is_matrix([row.cells for row in rows], layout, request):
        layout = replace(layout, refusal=_MATRIX)
    return replace(layout, comments=comments, notes=notes, quotes=request.quotes)


def _declared_layout(lines: list[str], request: Request) -> Layout | None:
    """By a line of #fields."""
    above = list(takewhile(lambda line: line.startswith("#") or not line.strip(), lines))
    if not (declared := [found[1] for found in map(_FIELDS.fullmatch, above) if found]):
        return None
    delimiter = next((mark for mark in "\t," if mark in declared[-1]), " ")
    names = [name.strip() for name in declared[-1].split(delimiter) if name]
    if delimiter == " " and "\t" in "".join(lines[len(above) : len(above) + 1]):
        delimiter = "\t"
    # Zeek quotes nothing, and what an attacker sends may start with a quote.
    quotes = False if request.quotes is None and delimiter == "\t" else request.quotes
    layout = Layout(delimiter, len(above), names, comments=["#"], notes=["names from #fields"])
    blanks = tuple(re.findall(r"(?m)^#(?:empty|unset)_field\s(\S+)", "".join(above)))
    return replace(layout, has_directives=True, blanks=blanks, quotes=quotes)


def _rows(lines: list[str], start: int, delimiter: str, request: Request) -> list[Row]:
    rows = _core.first_rows("".join(lines[start:]), delimiter, request.quotes is not False, _SAMPLE)
    return [Row(start + line, start + end, cells) for line, end, cells in rows]


def _is_matrix(rows: list[list[str]], layout: Layout, request: Request) -> bool:
    """Its rows and columns have the same labels, or it has none and is a square of numbers."""
    if "source" in request.chosen or request.is_header(layout.names) or len(rows) < 3:
        return False
    labels = [row[0] for row in rows[1:]]
    # R leaves out the corner.
    for top in rows[0][1:], rows[0]:
        if (
            top[: len(labels)] == labels
            and len(rows[1]) == len(top) + 1 > 3
            and len(set(top)) == len(top)
        ):
            return len(top) == len(labels) or len(rows) == _SAMPLE
    width = len(rows[0])
    is_square = width == len(rows) or width > len(rows) == _SAMPLE
    if not is_square or any(len(row) != width for row in rows):
        return False
    values = parse_numbers(Text(_core.Cells([cell for row in rows for cell in row]))).values
    values = values.reshape(len(rows), width)
    is_plain = np.isin(values, (0, 1)).all() or not values.diagonal().any()
    return not np.isnan(values).any() and bool(width > 4 or is_plain)


def _usual_width(rows: list[Row]) -> tuple[float, int]:
    """The share of the rows that have the commonest width above 1, and that width."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[1], default=(1, 0))
    return count / max(len(rows), 1), width


def _delimiter(lines: list[str], start: int, request: Request) -> str:
    def merit(delimiter: str) -> tuple[bool, float, int]:
        rows = _rows(lines, start, delimiter, request)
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
    has_usual_name = any(len(cell) > 1 and is_known(cell) for cell in cells[0])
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
    roles, refusal = _roles_by_position(cells, len(names), request)
    by_name: dict[str, Hashable] = {role: names[position] for role, position in roles.items()}
    layout = Layout(delimiter, rows[titles].line, names, False, verdict is None, by_name)
    return replace(layout, notes=_titles(titles), refusal=refusal)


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


def _are_stamps(cells: list[str]) -> bool:
    """Unlike long ids, the times of a log ascend, and lie within a year or so."""
    values = parse_numbers(Text(_core.Cells(cells))).values
    is_recent = re.fullmatch(r"1[4-8]\d{8}(\d{3})*(\.\d+)?", cells[0])
    return bool(is_recent and 0 < np.ptp(values) < values[0] / 50 and (np.diff(values) >= 0).all())


def _roles_by_position(
    rows: list[list[str]], width: int, request: Request
) -> tuple[dict[str, int], str | None]:
    """As in SNAP and KONECT: source, target, weight, time. A date is the time wherever it is.

    With why that cannot be trusted, if the user must say more.
    """
    if request.kind == "nodes" or width < 2:
        return {"id": 0}, None
    numbers = {role: str(name).removeprefix("column ") for role, name in request.chosen.items()}
    roles = {role: int(number) - 1 for role, number in numbers.items() if number.isdecimal()}
    chosen, contents = set(roles), [_content(_column(rows, position)) for position in range(width)]

    def free(*kinds: str) -> list[int]:
        unused = (position for position in range(width) if position not in roles.values())
        return [position for position in unused if not kinds or contents[position] in kinds]

    def is_unix(position: int) -> bool:
        values = parse_numbers(Text(_core.Cells(_column(rows, position)))).values
        return bool((values > LARGEST_STEP).all())

    if "time" not in roles and free("date"):
        roles |= dict(zip(("time", "clock"), free("date")[:1] + free("clock"), strict=False))
    is_wide, is_log = width - ("clock" in roles) > 4, request.kind == "events"
    ends = [role for role in ("source", "target") if role not in roles]
    if "time" not in roles:
        stamps, later = list(filter(is_unix, free("number"))), free()[len(ends) :]
        times = [position for position in stamps if position in later]
        if not times and stamps == [0] and width > 2 and (is_log or _are_stamps(_column(rows, 0))):
            times = stamps
        times = times or [own for own in later if own in free("number") and is_log]
        roles |= {"time": times[-1]} if times else {}
    roles |= dict(zip(ends, free(), strict=False))
    if len(rest := free()) == 1 and free("number") and not is_wide:
        roles.setdefault("weight", rest[0])

    needed = ["source", "target", *["time"] * (is_log and request.schema.time is not False)]
    if is_wide and not chosen.issuperset(needed):
        return roles, (
            f"it has {width} columns and no header, which is too many to guess; give the "
            f"{' and '.join(needed)} options the numbers of their columns, such as source='4' "
            f"(--source 4). Its first row is {some(rows[0], 12)}"
        )
    ids = {cell for position in (0, 1) for cell in _column(rows, position)}
    for cells in (_column(rows, position) for position in free("text") if not chosen):
        if 2 * sum(cell in ids for cell in cells) >= len(cells) > 0:
            return roles, _ADJACENCY_LIST
    return roles, None
