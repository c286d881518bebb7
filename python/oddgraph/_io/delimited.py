"""CSV, TSV and edge lists with spaces. Every cell is read as text, and no row is lost."""

import codecs
import io
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from operator import itemgetter
from typing import IO, NoReturn

import numpy as np

from .. import _core
from .._table.columns import Text
from .._table.table import Table
from .._util.errors import InputError
from .._util.jobs import current_job
from .._util.words import counted, some
from .data_file import DataFile
from .layout import DELIMITERS, Layout, find_layout
from .request import Request

LONGEST_LINE = 2_000_000
# Small enough to stay in the cache while it is cut up.
_BLOCK = 1 << 18
_ROUNDED_ID = re.compile(r"\d\.\d+[eE]\+(1[1-9]|[2-9]\d)")


def read_delimited(file: DataFile, request: Request, delimiter: str | None = None) -> Table:
    try:
        return _read_utf8(file, request, delimiter)
    except UnicodeError:
        return _read_utf8(file.in_utf8(), request, delimiter)


def _read_utf8(file: DataFile, request: Request, delimiter: str | None) -> Table:
    with file.open() as stream:
        blocks = _blocks(stream, file)
        head = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
        if b"\0" in head[:80].partition(b"\n")[0] and head.decode():
            file.fail(
                "this is not a text file, or is UTF-16 without its mark; save it as CSV in UTF-8"
            )
        lines = head.splitlines(keepends=True)
        head.decode()
        layout = find_layout([line.decode() for line in lines[:5000]], request, delimiter)
        if layout is None:
            raise InputError(f"{file.origin} is empty; export it again")
        if delimiter is None:
            separator = DELIMITERS.get(layout.delimiter, repr(layout.delimiter))
            file = replace(file, notes=(f"text with {separator}", *file.notes))

        def data() -> Iterator[bytes]:
            yield head[sum(map(len, lines[: layout.first_line])) :]
            yield from blocks

        return load_rows(data(), layout, file, request)


def _blocks(stream: IO[bytes], file: DataFile) -> Iterator[bytes]:
    """Whole lines."""
    block = stream.read(_BLOCK)
    if b"\n" not in block and b"\r" in block:
        stream = io.BytesIO(with_line_feeds(block + stream.read()))
        block = stream.read(_BLOCK)
    while block:
        if len(rest := stream.readline(LONGEST_LINE)) == LONGEST_LINE:
            file.fail(f"a line is longer than {LONGEST_LINE:,} bytes; is this a table?")
        yield b"".join([block, rest, b"" if (rest or block).endswith(b"\n") else b"\n"])
        block = stream.read(_BLOCK)


def with_line_feeds(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def load_rows(blocks: Iterator[bytes], layout: Layout, file: DataFile, request: Request) -> Table:
    """The rows below the header. Raises `UnicodeError` unless they are in UTF-8."""
    # pandas and R write their row numbers under an empty name.
    positions: dict[Hashable, int] = {n: i for i, n in enumerate(layout.names) if n or i == 0}
    names: list[Hashable] = [n for i, n in enumerate(layout.names) if n or i == 0]
    if len(positions) < len(names):
        file.fail(f"two columns are named {Counter(names).most_common(1)[0][0]!r}; rename one")
    outline = Table(file.origin, names, {}, 0, layout.first_line + 1, roles=layout.roles)
    ends, others = request.select(outline)
    header = [name for name in layout.names if name and layout.has_header]
    try:
        read = _core.read_delimited(
            blocks,
            delimiter=layout.delimiter,
            comment=layout.comments[0][0] if layout.comments else None,
            width=len(layout.names),
            header=header if request.is_header(header) else [],
            ids=[positions[name] for name in ends],
            texts=[positions[name] for name in others],
            job=current_job(),
        )
    except _core.BadLine as error:
        _refuse_line(file, layout, *error.args)

    rows, labels, codes, repeats = itemgetter("rows", "labels", "codes", "repeated_headers")(read)
    dialect = request.dialect(prefers_comma=layout.delimiter == ";")
    cells = {name: Text(labels, dialect, own) for name, own in zip(ends, codes, strict=True)}
    cells |= {name: Text(text, dialect) for name, text in zip(others, read["texts"], strict=True)}
    repeated = [f"{counted(repeats, 'repeated header')} skipped"] if repeats else []
    table = replace(
        outline,
        cells=cells,
        rows=rows,
        skips=[(row, line - row) for row, line in read["lines"]],
        notes=(*file.notes, *layout.notes, *repeated),
        # KONECT numbers each side from 1.
        is_two_sided=bool(layout.comments and re.match(r"%\s*bip\b", layout.comments[0])),
    )
    if (
        layout.is_guess
        and rows > 1
        and not any(np.isin(c[1:], [own[0] for own in codes]).any() for c in codes)
    ):
        first = [labels[own[0]] if own[0] < len(labels) else "" for own in codes]
        table.fail(
            f"found no source column among {some(first)}; name the columns with the source and "
            "target options, or if that line is an edge, give --no-header (header=False)"
        )
    for name, own in zip(ends, codes, strict=True):
        for code in _rounded_ids(labels):
            remedy = "a spreadsheet has rounded that id, so export the column again as text"
            table.refuse(name, own == code, remedy)
    return table


def _rounded_ids(ascending: _core.Cells) -> list[int]:
    codes = range(len(ascending))
    firsts = (bisect_left(codes, f"{digit}.", key=ascending.__getitem__) for digit in range(1, 10))
    return [c for c in firsts if c < len(ascending) and _ROUNDED_ID.fullmatch(ascending[c])]


def _refuse_line(
    file: DataFile, layout: Layout, line: int, cause: str, cells: list[str]
) -> NoReturn:
    if cause == "encoding":
        raise UnicodeError from None
    problem = "a quote is not closed where the cell ends; close it, and double any quote inside"
    if cause == "width":
        width, model = len(layout.names), "the header" if layout.has_header else "the other rows"
        more, remedy = "fewer", "complete or remove the row, which may have been cut short"
        if len(cells) > width:
            more, remedy = "more", "put quotes round a cell that holds the separator"
        shown = some([cell[:30] for cell in cells], 4)
        problem = f"{more} cells ({shown}) than the {width} of {model}; {remedy}"
    raise InputError(f"{file.origin}, row {layout.first_line + line + 1}: {problem}") from None
