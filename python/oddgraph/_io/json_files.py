"""JSON Lines, arrays, indented objects, and records inside a wrapper. Nested fields are columns."""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from typing import IO, Any

import numpy as np

from .. import _core
from .._table.columns import Column, Text, as_array, as_text
from .._table.names import usual_names
from .._table.roles import end_candidates
from .._table.table import Table, Unreadable
from .._util.arrays import objects
from .._util.errors import InputError
from .._util.jobs import current_job
from .data_file import BLOCK, DataFile
from .delimited import refuse_row
from .request import Request

# The core's kinds of cell.
_NUMBER, _ARRAY = 1, 2
_HEAD = 1 << 20
# Numbers stay as they are written.
_decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
_NOT_JSON = "this is not JSON, or is cut short"


def read_json(file: DataFile, request: Request) -> Table:
    if file.encoding or file.start().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        file = file.in_utf8()
    try:
        return _read_utf8(file, request)
    except UnicodeError:
        return _read_utf8(file.in_utf8(), request)


def arrays_in(file: DataFile) -> list[str]:
    """The dotted paths of the arrays of objects near the start of a document."""
    return [".".join(path) for path, _ in _samples(_head(file))]


def _head(file: DataFile) -> bytes:
    return file.start(_HEAD).removeprefix(codecs.BOM_UTF8)


def _samples(head: bytes) -> list[tuple[list[str], str]]:
    with suppress(InputError):
        (framer := _core.Framer(None)).feed(head)
    return framer.samples


def _read_utf8(file: DataFile, request: Request) -> Table:
    head = _head(file)
    path = _path_of_records(head, request)
    if request.may_be_empty and _is_empty_wrapper(head, request):
        return Table(file.origin, [], {}, 0)
    with file.open() as stream:
        if not path and _is_line_by_line(head):
            lines = file.lines(stream)
            return load_objects(
                chain([next(lines).removeprefix(codecs.BOM_UTF8)], lines), file, request
            )
        framer = _core.Framer(path)
        notes = [f"records from {'.'.join(path)!r}"] * bool(path)
        table = load_objects(
            _framed(stream, framer, file), replace(file, notes=(*file.notes, *notes)), request
        )
    for other, sample in framer.samples:
        if _holds_records(sample.encode(), request):
            names = (repr(".".join(own)) for own in (path, other))
            file.fail("both {} and {} hold records; save them as one list".format(*names))
    return table


def _is_empty_wrapper(head: bytes, request: Request) -> bool:
    is_lone = head.count(b"{") == 1 and head.rstrip().endswith(b"}") and re.search(rb"\[\s*]", head)
    return bool(is_lone) and not _holds_records(head.replace(b"\n", b" "), request)


def _is_line_by_line(head: bytes) -> bool:
    """One of the first lines is a whole object, and stands at the margin."""
    lines = (line.rstrip() for line in head.lstrip().split(b"\n", 3)[:3])
    framer, first = _core.Framer([]), head.lstrip().partition(b"\n")[0]
    with suppress(InputError):
        if framer.feed(first).count(b"\n") > 1 or first.startswith(b"["):
            return False
    return any(line.startswith(b"{") and line.endswith(b"}") for line in lines)


def _framed(stream: IO[bytes], framer: _core.Framer, file: DataFile) -> Iterator[bytes]:
    first = stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)
    for block in chain([first], iter(partial(stream.read, BLOCK), b""), [b"\n"]):
        try:
            yield framer.feed(block)
        except InputError as error:
            file.fail(str(error))
    if not framer.is_complete:
        file.fail(f"{_NOT_JSON}; export it again")


def _path_of_records(head: bytes, request: Request) -> list[str]:
    """Empty if they stand at the top, and otherwise the keys of their wrapper, such as Records."""
    outermost = b""
    with suppress(InputError):
        outermost = _core.Framer([]).feed(head[:BLOCK])
    is_lone = outermost.count(b"\n") < 2
    samples = _samples(head)
    fitting = [path for path, sample in samples if _holds_records(sample.encode(), request)]
    # A lone wrapper may have fields such as "from" and "to" of its own.
    if _holds_records(outermost, request) and not (is_lone and fitting):
        return []
    # Its first record may lack the ends, or they may have unusual names.
    return next(iter(fitting), samples[0][0] if samples and is_lone else [])


def _holds_records(lines: bytes, request: Request) -> bool:
    read = _core.read_json_lines(iter([lines + b"\n"]), lambda _: False, True, current_job())
    names = [column["name"] for column in read["columns"]]
    if request.kind == "nodes":
        return request.is_header(names)
    with suppress(InputError):
        # Two fields that are not named as ends could as well be a wrapper's.
        return bool(end_candidates(Table("", [*names, None, None], {}, 0), request.schema))
    return False


def load_objects(
    blocks: Iterator[bytes], file: DataFile, request: Request, first_row: int = 1
) -> Table:
    """An object on each line. Raises `UnicodeError` unless they are in UTF-8."""
    asked: list[str] = []

    def is_wanted(name: str) -> bool:
        # A table with just two columns needs no usual names.
        asked.append(name)
        return len(asked) <= 2 or request.may_want(name)

    read = _core.read_json_lines(
        file.metered(blocks), is_wanted, request.skips_bad_rows, current_job()
    )
    stored = {column["name"]: column for column in read["columns"]}
    skips = [(row, count) for count, row in enumerate(read["blank_lines"].tolist(), 1)]
    notes = ("JSON", *file.notes)
    table = Table(file.origin, list(stored), {}, read["rows"], first_row, skips, notes=notes)
    if read["is_undecodable"]:
        raise UnicodeError
    if len(bad_rows := read["bad_rows"]):
        place = table.place(int(bad_rows[0]))
        if not request.skips_bad_rows or len(bad_rows) == table.rows:
            refuse_row(place, f"{_NOT_JSON}; each record must be one object", request)
        table = replace(table, unreadable=Unreadable(bad_rows, f"{place}: {_NOT_JSON}"))
    if not table.rows and request.may_be_empty:
        return table
    stored |= _fields_in_lists(stored, request)
    table = replace(table, names=list(stored))
    if request.schema.is_bound or request.is_stream:
        # A field that other lines have is empty in these, unless it has another usual name here.
        absent = [
            name
            for role, name in request.chosen.items()
            if not (
                name in stored
                or (table.find(role) and request.schema.is_bound and usual_names([name], role))
            )
        ]
        nothing = {"cells": _core.Cells([]), "kinds": np.empty(0, np.uint8), "rows": []}
        stored |= dict.fromkeys(absent, nothing)
        table = replace(table, names=list(stored))
    if not stored:
        table.fail("there is no JSON object with a field; write one object on each line")
    ends, others = request.select(table)
    lists = set(ends or others)
    cells = {name: _column(stored[name], table, request, name in lists) for name in ends + others}
    return replace(table, cells=cells)


def _fields_in_lists(stored: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """A chosen path such as target.id, where target is a list of objects, gives a list."""

    def inside(value: Any, keys: list[str]) -> list[Any]:
        if isinstance(value, list):
            return [found for own in value for found in inside(own, keys)]
        return (
            inside(value.get(keys[0]), keys[1:])
            if keys and isinstance(value, dict)
            else [value] * (not keys)
        )

    found = {}
    for path in (
        own for own in request.chosen.values() if isinstance(own, str) and own not in stored
    ):
        for name, column in stored.items():
            if path.startswith(f"{name}.") and (is_list := column["kinds"] == _ARRAY).any():
                keys, texts = path[len(name) + 1 :].split("."), column["cells"].to_list()
                lists = [inside(_decode(own), keys) for own in compress(texts, is_list)]
                if any(value is not None for own in lists for value in own):
                    cells, rows = _core.Cells(list(map(json.dumps, lists))), column["rows"][is_list]
                    found[path] = {"cells": cells, "rows": rows, "kinds": column["kinds"][is_list]}
    return found


def _column(stored: Mapping[str, Any], table: Table, request: Request, has_lists: bool) -> Column:
    cells, kinds = stored["cells"], stored["kinds"]
    if len(cells) < table.rows:
        places = np.full(table.rows, len(cells), np.uint32)
        places[stored["rows"]] = np.arange(len(cells))
        cells, kinds = cells.take(places), np.append(kinds, np.uint8(0))[places]
    text = Text(cells, request.dialect(), None, kinds == _NUMBER)
    if not len(rows := np.flatnonzero(kinds == _ARRAY)):
        return text
    values = as_array(text)
    lists = [_decode(own) for own in values[rows]]
    if has_lists:
        values[rows] = objects(lists)
        return values
    # Some tools put every value in a list of its own.
    if not all(len(own) == 1 and isinstance(own[0], str) for own in lists):
        return text
    is_number = kinds == _NUMBER
    is_number[rows] = ['"' not in own for own in values[rows]]
    values[rows] = [own for [own] in lists]
    return replace(as_text(values), dialect=text.dialect, is_number=is_number)
