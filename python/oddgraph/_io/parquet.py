"""Parquet files. Columns keep their types, and the fields of a struct are columns too."""

import glob
import json
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._table.columns import Column, Instants, Text, as_column, take
from .._table.ids import as_integer
from .._table.table import Table
from .._util.arrays import objects
from .data_file import DataFile
from .database import connect, sql_text, wait_for
from .request import Request
from .sources import Source

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

FRAGMENT_ROWS = 1 << 21
"""The most rows that are read at a time from a log that stays on disk."""
# Where pandas keeps an index that has no name.
_INDEX = "__index_level_0__"
_AS_NUMPY = ("tinyint", "smallint", "integer", "bigint", "float", "double", "boolean", "timestamp")


class Member(NamedTuple):
    origin: str
    path: Path
    keys: Mapping[str, str]
    rows: int
    stamp: tuple[int, int] | None
    """Its size and the time of its last change, when its rows were counted."""
    columns: int
    """A hash of their names and types. Only files with the same are read together."""


@dataclass(frozen=True)
class Fragment:
    """Several whole files, or some rows of one."""

    origin: str
    members: tuple[Member, ...]
    rows: range
    before: int = 0
    """The rows of the earlier files."""

    def __len__(self) -> int:
        return len(self.rows)

    def narrowed(self, start: int, stop: int) -> Self:
        return replace(self, rows=self.rows[start:stop]) if len(self.members) == 1 else self


def read_parquet(file: DataFile, request: Request) -> Table:
    with file.on_disk() as path:
        [read] = parquet_readers(Source(file.origin, (replace(file, path=path),)))
        return read(request)


def parquet_readers(source: Source) -> list[Callable[[Request], Table]]:
    """One for each run of files that have the same columns."""
    database = connect()
    runs = [tuple(run) for _, run in groupby(_members(source, database), attrgetter("columns"))]
    origins = [source.origin] if len(runs) == 1 else [run[0].origin for run in runs]
    fragments = (
        Fragment(origin, run, range(sum(member.rows for member in run)))
        for origin, run in zip(origins, runs, strict=True)
    )
    return [partial(read_fragment, fragment, database=database) for fragment in fragments]


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _members(source: Source, database: "DuckDBPyConnection") -> tuple[Member, ...]:
    """Reads only the footers."""
    stamps = list(map(_stamp, source.paths))
    paths = _listed(source.paths)
    sizes = f"SELECT file_name, num_rows FROM parquet_file_metadata({paths})"
    kinds = f"""SELECT file_name, sum(hash(name, type, converted_type, logical_type))
                FROM parquet_schema({paths}) WHERE type IS NOT NULL GROUP BY 1"""
    with DataFile(source.origin, None).parsing_as("Parquet"):
        rows, columns = (
            {Path(name): own for name, own in _rows_of(database, query)} for query in (sizes, kinds)
        )
    return tuple(
        Member(file.origin, path, file.keys, rows[path], stamp, columns.get(path, 0))
        for file, path, stamp in zip(source.files, source.paths, stamps, strict=True)
    )


def _rows_of(database: "DuckDBPyConnection", query: str) -> list[Any]:
    return wait_for(database, lambda: database.execute(query).fetchall())


def fragments_of(source: Source) -> Iterator[Fragment]:
    members = _members(source, connect())
    before, size, group = 0, 0, list[Member]()
    for member, following in zip(members, [*members[1:], None], strict=True):
        group, size = [*group, member], size + member.rows
        is_alike = following is not None and following.columns == member.columns
        if following is None or not is_alike or size + following.rows > FRAGMENT_ROWS:
            fragment = Fragment(source.origin, tuple(group), range(size), before)
            yield from (
                fragment.narrowed(row, row + FRAGMENT_ROWS) for row in range(0, size, FRAGMENT_ROWS)
            )
            before, size, group = before + size, 0, []


def _listed(paths: Sequence[Path]) -> str:
    return f"[{', '.join(sql_text(glob.escape(str(path))) for path in paths)}]"


def key_columns(
    keys: Sequence[Mapping[str, str]], sizes: Sequence[int], request: Request
) -> dict[Hashable, Column]:
    """The keys of each file's folders, for each of its rows."""
    columns: dict[Hashable, Column] = {}
    for name in dict.fromkeys(name for own in keys for name in own):
        texts = [own.get(name, "") for own in keys]
        integers = list(map(as_integer, texts))
        values = Text(_core.Cells(texts), request.dialect()) if None in integers else integers
        columns[name] = take(as_column(values, name), np.repeat(np.arange(len(keys)), sizes))
    return columns


def read_fragment(
    fragment: Fragment, request: Request, database: "DuckDBPyConnection | None" = None
) -> Table:
    members, span = fragment.members, fragment.rows
    sizes = [member.rows for member in members] if len(members) > 1 else [len(span)]
    parts = [
        (first, Table(member.origin, [], {}, 0, 1 + span.start))
        for first, member in zip(accumulate([0, *sizes]), members, strict=False)
    ]
    outline = Table(fragment.origin, [], {}, len(span), 1, notes=("Parquet",), parts=parts)
    try:
        with DataFile(fragment.origin, None).parsing_as("Parquet"):
            return _filled(outline, fragment, sizes, request, database or connect())
    finally:
        for member in members:
            if _stamp(member.path) != member.stamp:
                DataFile(member.origin, None).fail(
                    "it has changed since it was opened; read it again"
                )


def _filled(
    outline: Table,
    fragment: Fragment,
    sizes: list[int],
    request: Request,
    database: "DuckDBPyConnection",
) -> Table:
    members, span = fragment.members, fragment.rows
    paths = [glob.escape(str(member.path)) for member in members]
    # DuckDB would take keys from folders above the one that was named, too.
    rows = database.read_parquet(paths, hive_partitioning=False, union_by_name=True)
    stored: dict[Hashable, tuple[str, str]] = {}
    for position, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        if name != _INDEX:
            stored |= _leaves(name, f"#{position}", kind)
        elif kind.id == "varchar":
            stored = {"": (f"#{position}", kind.id)} | stored
    if len(members) == 1 and 0 < len(span) < members[0].rows:
        rows = rows.filter(f"file_row_number BETWEEN {span[0]} AND {span[-1]}")
    keys = [member.keys for member in members]
    cells = (
        _range_index(database, members[0]) if request.kind == "nodes" and not members[1:] else {}
    )
    more = [*cells, *dict.fromkeys(name for own in keys for name in own)]
    table = replace(outline, names=list(dict.fromkeys([*cells, *stored, *more])))
    ends, others = request.select(table)
    wanted = ends + others
    cells |= key_columns(
        [{k: v for k, v in own.items() if k in wanted} for own in keys], sizes, request
    )
    # Spark's old type of time holds instants, though it does not say so.
    query = f"SELECT name FROM parquet_schema({_listed([members[0].path])}) WHERE type = 'INT96'"
    is_bare = any(stored[name][1] == "timestamp" for name in wanted if name in stored)
    instants = [name for (name,) in _rows_of(database, query)] if is_bare else []
    for own in filter(stored.__contains__, wanted):
        column = _column(database, rows.select(f"{stored[own][0]} AS cell"), request)
        cells[own] = np.asarray(column).view(Instants) if own in instants else column
    return replace(table, cells=cells)


def _leaves(name: str, expression: str, kind: Any) -> dict[Hashable, tuple[str, str]]:
    """The SQL and the type of a column, or of each field of a struct."""
    if kind.id != "struct":
        return {name: (expression, kind.id)}
    fields = (
        _leaves(f"{name}.{field}", f"struct_extract({expression}, {sql_text(field)})", own)
        for field, own in kind.children
    )
    return {path: leaf for own in fields for path, leaf in own.items()}


def _range_index(database: "DuckDBPyConnection", member: Member) -> dict[Hashable, Column]:
    """pandas stores a named index of evenly spaced integers only in the file's metadata."""
    query = f"SELECT value FROM parquet_kv_metadata({_listed([member.path])}) WHERE key = 'pandas'"
    indexes = (
        own for (text,) in _rows_of(database, query) for own in json.loads(text)["index_columns"]
    )
    ranges = {
        own["name"]: range(own["start"], own["stop"], own["step"])
        for own in indexes
        if isinstance(own, dict) and own["name"]
    }
    return {name: np.array(own) for name, own in ranges.items() if len(own) == member.rows}


def _column(database: "DuckDBPyConnection", cells: "DuckDBPyRelation", request: Request) -> Column:
    def fetch(expression: str) -> Any:
        return wait_for(database, cells.select(f"{expression} AS cell").fetchnumpy)["cell"]

    kind = cells.types[0].id
    if kind in ("list", "array"):
        return objects([cell for (cell,) in wait_for(database, cells.fetchall)])
    if kind == "date" or kind.startswith("timestamp"):
        is_zoned = "zone" in kind or "tz" in kind
        micros = "epoch_ns(cell) // 1000" if kind.endswith("tz_ns") else "epoch_us(cell)"
        times = np.ma.filled(fetch(micros), np.iinfo(np.int64).min).view("M8[us]")
        return times.view(Instants) if is_zoned else times
    if kind in ("float", "double"):
        return np.asarray(np.ma.filled(fetch("cell"), np.nan))
    if kind.removeprefix("u") in _AS_NUMPY:
        values = fetch("cell")
        return objects(values.tolist()) if np.ma.is_masked(values) else np.asarray(values)
    # Decimals go as text, which spells a 20-digit id exactly and an amount as a file would.
    dialect = replace(request.dialect(), may_spell_values=kind == "decimal")
    dialect = replace(dialect, decimal=".") if kind == "decimal" else dialect
    return Text.from_arrow(cells.select("cell::VARCHAR"), dialect)
