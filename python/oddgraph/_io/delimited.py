"""CSV, TSV and edge lists with spaces. Every cell is read as text, and no row is lost."""

import codecs
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, NoReturn

import numpy as np

from .. import _core
from .._table.columns import Text
from .._table.reading import SKIP_OFFER
from .._table.table import Table, Unreadable
from .._util.arrays import Codes
from .._util.errors import InputError
from .._util.jobs import current_job
from .._util.words import counted, some
from . import edge_dicts
from .data_file import DataFile
from .layout import DELIMITERS, Layout, find_layout
from .request import Request

_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+(1[1-9]|[2-9]\d)")
_PLAIN_QUOTES = "if quotes are plain text in this file, give quotes=False (--no-quotes)"
_OTHER_HEADER = (
    "this is a second header, whose columns differ from the first; "
    "give the files that were joined here one by one, or as a list"
)
_PROBLEMS = {
    "quote": "a quote is not closed where the cell ends; close it, and double any quote inside; "
    + _PLAIN_QUOTES,
    "rows in quotes": "a quoted cell runs over lines that look like rows of their own; "
    f"{_PLAIN_QUOTES}, and if the cell is meant so, quotes=True (--quotes)",
    "header": _OTHER_HEADER,
}


class BadQuotes(InputError):
    """A quote may have swallowed the rows after it."""


class ReadSettings(NamedTuple):
    delimiter: str
    comment: str | None
    has_directives: bool
    quotes: bool | None
    skips_ragged: bool
    width: int
    header: Sequence[str]
    """Rows just like it are left out."""
    ids: Sequence[int]
    texts: Sequence[int]


def read_delimited(file: DataFile, request: Request, delimiter: str | None = None) -> Table:
    try:
        return _read_utf8(file.in_utf8() if file.encoding else file, request, delimiter)
    except UnicodeError:
        return _read_utf8(file.in_utf8(), request, delimiter)


def _read_utf8(file: DataFile, request: Request, delimiter: str | None) -> Table:
    with file.open() as stream:
        blocks = file.lines(stream)
        head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
        if b"\0" in head[:80].partition(b"\n")[0] and head.decode():
            file.fail(
                "this is not a text file, or is UTF-16 without its mark; name its encoding "
                "(encoding=, --encoding), or save it as CSV in UTF-8"
            )
        lines = head.splitlines(keepends=True)
        if edge_dicts.fits(head.decode()):
            return edge_dicts.read_edge_dicts(chain([head], blocks), file, request)
        layout = find_layout([line.decode() for line in lines[:5000]], request, delimiter)
        if layout is None and request.may_be_empty:
            return Table(file.origin, [], {}, 0)
        if layout is None:
            raise InputError(f"{file.origin} is empty; export it again")
        if delimiter is None:
            separator = DELIMITERS.get(layout.delimiter, repr(layout.delimiter))
            file = replace(file, notes=(f"text with {separator}", *file.notes))

        def data() -> Iterator[bytes]:
            yield head[sum(map(len, lines[: layout.first_line])) :]
            yield from blocks

        return load_rows(data(), layout, file, request)


def load_rows(blocks: Iterator[bytes], layout: Layout, file: DataFile, request: Request) -> Table:
    """The rows below the header. Raises `UnicodeError` unless they are in UTF-8."""
    if layout.refusal is not None:
        file.fail(layout.refusal)
    counts = Counter(layout.names)
    by_position = [
        f"{name} (column {number})" if name and counts[name] > 1 else name
        for number, name in enumerate(layout.names, 1)
    ]
    # pandas and R write their row numbers under an empty name.
    positions: dict[Hashable, int] = {n: i for i, n in enumerate(by_position) if n or i == 0}
    outline = Table(file.origin, list(positions), {}, 0, layout.first_line + 1, roles=layout.roles)
    outline = replace(outline, by_position=by_position, blanks=layout.blanks)
    ends, others = request.select(outline)
    header = [name for name in layout.names if name and layout.has_header]
    settings = ReadSettings(
        layout.delimiter,
        layout.comments[0][0] if layout.comments else None,
        layout.has_directives,
        layout.quotes,
        request.skips_bad_rows,
        len(layout.names),
        header if request.is_header(header) or layout.has_directives else [],
        [positions[name] for name in ends],
        [positions[name] for name in others],
    )
    try:
        read = _core.read_delimited(file.metered(blocks), settings, current_job())
    except _core.BadLine as error:
        _refuse_line(file, layout, request, *error.args)

    labels, codes, repeats = itemgetter("labels", "codes", "repeated_headers")(read)
    dialect = request.dialect(prefers_comma=layout.delimiter == ";")
    cells = {name: Text(labels, dialect, own) for name, own in zip(ends, codes, strict=True)}
    cells |= {name: Text(text, dialect) for name, text in zip(others, read["texts"], strict=True)}
    repeated = [f"{counted(repeats, 'repeated header')} skipped"] if repeats else []
    table = replace(
        outline,
        cells=cells,
        rows=read["rows"],
        skips=[(row, line - row) for row, line in read["lines"]],
        notes=(*file.notes, *layout.notes, *repeated),
        # KONECT numbers each side from 1.
        is_two_sided=bool(layout.comments and re.match(r"%\s*bip\b", layout.comments[0])),
    )
    if ragged := read["ragged_rows"]:
        cause = f"{table.place(ragged[0])}: it has too few or too many cells"
        table = replace(table, unreadable=Unreadable(np.array(ragged), cause))
    if layout.is_guess:
        _require_no_header(table, labels, codes)
    _refuse_other_header(table, settings.header, labels, codes)
    _refuse_merged_ids(file, layout.delimiter, labels)
    for name, own in zip(ends, codes, strict=True):
        for code in _rounded_ids(labels):
            remedy = "a spreadsheet has rounded that id, so export the column again as text"
            table.refuse(name, own == code, remedy)
    return table


def _require_no_header(table: Table, labels: _core.Cells, codes: list[Codes]) -> None:
    """An id of the first row must come again."""
    firsts = [own[0] for own in codes if table.rows > 1]
    if firsts and not any(np.isin(own[1:], firsts).any() for own in codes):
        shown = some([labels[code] if code < len(labels) else "" for code in firsts])
        table.fail(
            f"found no source column among {shown}; name the columns with the source and "
            "target options, or if that line is an edge, give --no-header (header=False)"
        )


def _codes_of(texts: Sequence[str], ascending: _core.Cells) -> list[int]:
    places = ((bisect_left(ascending, text), text) for text in texts)
    return [place for place, text in places if place < len(ascending) and ascending[place] == text]


def _refuse_other_header(
    table: Table, header: Sequence[str], labels: _core.Cells, codes: list[Codes]
) -> None:
    if len(named := _codes_of(header, labels)) > 1 and len(codes) == 2:
        is_header = np.isin(codes, named).all(axis=0) & (codes[0] != codes[1])
        if is_header.any():
            raise InputError(f"{table.place(int(is_header.argmax()))}: {_OTHER_HEADER}")


def _refuse_merged_ids(file: DataFile, delimiter: str, labels: _core.Cells) -> None:
    """The no-break space of Windows-1252 is trimmed, but in other encodings it is a letter."""
    if file.is_guessed and "\xa0" in (text := file.read().decode()):
        cells = {cell.strip(" ") for cell in re.split(f'[{re.escape(delimiter)}\r\n"]', text)}
        padded = (cell for cell in cells if cell != cell.strip("\xa0"))
        if merged := _codes_of([cell.replace("\xa0", " ").strip() for cell in padded], labels):
            file.fail(
                f"it is not UTF-8, and the id {labels[merged[0]]!r} has a byte that is padding in "
                "Windows-1252 but a letter in other encodings; name its encoding (encoding=, "
                "--encoding), such as cp1252 or cp866"
            )


def _rounded_ids(ascending: _core.Cells) -> list[int]:
    firsts = (bisect_left(ascending, digit + mark) for digit in "123456789" for mark in ".,")
    return [c for c in firsts if c < len(ascending) and _ROUNDED_ID.fullmatch(ascending[c])]


def _refuse_line(
    file: DataFile, layout: Layout, request: Request, line: int, cause: str, cells: list[str]
) -> NoReturn:
    if cause == "encoding":
        raise UnicodeError from None
    place = f"{file.origin}, row {layout.first_line + line + 1}"
    if cause != "width":
        raise (InputError if cause == "header" else BadQuotes)(
            f"{place}: {_PROBLEMS[cause]}"
        ) from None
    width, model = len(layout.names), "the header" if layout.has_header else "the other rows"
    more, remedy = "fewer", "complete or remove the row, which may have been cut short"
    if len(cells) > width:
        more, remedy = "more", "put quotes round a cell that holds the separator"
    if not layout.has_header:
        remedy += (
            "; an adjacency list, with a node's neighbours on its line, must be saved as pairs"
        )
    shown = some([cell[:30] for cell in cells], 4)
    refuse_row(place, f"{more} cells ({shown}) than the {width} of {model}; {remedy}", request)


def refuse_row(place: str, problem: str, request: Request) -> NoReturn:
    raise InputError(f"{place}: {problem}{SKIP_OFFER * (request.kind != 'nodes')}") from None
