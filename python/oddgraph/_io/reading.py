"""Reads a table from files of any kind."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np

from .. import _core
from .._table.columns import Column, Text, concatenated
from .._table.names import usual_names
from .._table.numbers import parse_amounts
from .._table.roles import bind
from .._table.table import Table, Unreadable
from .._util.errors import InputError
from .data_file import DataFile
from .delimited import read_delimited
from .json_files import read_json
from .parquet import key_columns, parquet_readers, read_parquet
from .request import Request
from .sources import Source
from .spreadsheets import read_spreadsheet

_READERS: dict[str, Callable[[DataFile, Request], Table]] = {
    "text": read_delimited,
    "json": read_json,
    "parquet": read_parquet,
    "spreadsheet": read_spreadsheet,
}


def holds_table(file: DataFile) -> bool:
    return file.kind in _READERS


def read_table(source: Source, request: Request) -> Table:
    if source.is_parquet:
        readers = parquet_readers(source)
    else:
        readers = [partial(_read_file, file) for file in source.files]
    table = _read_several(readers, request) if readers[1:] else readers[0](request)
    if readers[1:] and not table.rows:
        raise InputError(f"{source.origin}: none of its files has a row")
    notes = (*table.notes, *source.notes)
    return replace(table, origin=source.origin, notes=notes, files=source.paths)


def _read_file(file: DataFile, request: Request) -> Table:
    if not holds_table(file):
        file.fail(
            f"this holds a whole graph; give the {request.kind} as CSV, Parquet, JSON or xlsx"
        )
    table = _READERS[file.kind](file, replace(request, more_names=tuple(file.keys)))
    keys = key_columns([file.keys], [table.rows], request)
    keys = {name: column for name, column in keys.items() if name not in table.names}
    return replace(table, names=[*table.names, *keys], cells={**table.cells, **keys})


def _read_several(readers: Sequence[Callable[[Request], Table]], request: Request) -> Table:
    """The first file with rows settles the roles. The others may name and order them otherwise."""
    tables: list[Table] = []
    roles: dict[str, Hashable] = {}
    given = request.schema
    for read in readers:
        table = read(replace(request, may_be_empty=True))
        if table.rows and request.kind != "nodes":
            own = bind(table, request.schema)
            if not roles:
                roles, request = own.columns, replace(request, schema=own)
            differing = own.columns.keys() ^ roles.keys()
            if tables and given.time is None:
                # Its time of day, for one, would go unused.
                times = [set(usual_names(own.names, "time")) for own in (table, tables[0])]
                differing |= {"second time"} if len(times[0]) > len(times[1]) else set()
            if differing:
                table.fail(f"only one of it and {tables[0].origin} has a {min(differing)} column")
            table = _renamed(table, {own.columns[role]: name for role, name in roles.items()})
        tables += [table] * bool(table.rows)
    if "weight" in roles and len({table.notes[0] for table in tables}) > 1:
        # Files of different kinds cannot vouch for each other's decimal mark.
        for table in tables:
            numbers = parse_amounts(table[roles["weight"]], given.weight_marks, given.missing_ids)
            if numbers.is_doubtful is not None:
                raise InputError(numbers.doubts(table, roles["weight"], "weight_marks")[0].message)
    return _joined(tables, roles) if tables else table


def _renamed(table: Table, new_names: dict[Hashable, Hashable]) -> Table:
    cells = {new_names.get(name, name): table[name] for name in table.cells}
    return replace(table, names=[new_names.get(name, name) for name in table.names], cells=cells)


def _joined(tables: Sequence[Table], roles: dict[str, Hashable]) -> Table:
    def part(table: Table, name: Hashable) -> Column:
        return table[name] if name in table.cells else Text(_core.Cells([""] * table.rows))

    loaded = dict.fromkeys(name for table in tables for name in table.cells)
    firsts = [0, *accumulate(table.rows for table in tables)]
    parts = [
        (first, replace(table, cells={})) for first, table in zip(firsts, tables, strict=False)
    ]
    unreadable = [(first, own.unreadable) for first, own in parts if own.unreadable]
    rows = [first + own.rows for first, own in unreadable]
    return replace(
        tables[0],
        names=list(dict.fromkeys(name for table in tables for name in table.names)),
        cells={name: concatenated([part(table, name) for table in tables]) for name in loaded},
        rows=firsts[-1],
        roles=roles,
        parts=parts,
        unreadable=Unreadable(np.concatenate(rows), unreadable[0][1].cause) if rows else None,
    )
