"""Parquet files, and folders of them. Columns keep their types."""

import glob
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._table.columns import Column, Instants, Text
from .._table.table import Table
from .._util.arrays import objects
from .._util.words import counted
from .data_file import DataFile
from .database import connect, wait_for
from .request import Request

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

FRAGMENT_ROWS = 1 << 21
"""The most rows that are read at a time from a log that stays on disk."""
# Where pandas keeps an index that has no name.
_INDEX = "__index_level_0__"
_AS_NUMPY = ("tinyint", "smallint", "integer", "bigint", "float", "double", "boolean", "timestamp")


@dataclass(frozen=True)
class Fragment:
    """Several whole files, or some rows of one."""

    origin: str
    paths: tuple[Path, ...]
    is_in_folder: bool
    rows: range | None = None
    """None until they are counted."""
    before: int = 0
    """The rows of the earlier files."""

    def __len__(self) -> int:
        return len(self.rows or ())

    def narrowed(self, start: int, stop: int) -> Self:
        is_one_file = len(self.paths) == 1
        return replace(self, rows=self.rows[start:stop]) if self.rows and is_one_file else self


def read_parquet(file: DataFile, request: Request) -> Table:
    paths = _members(file)
    with file.on_disk() as path:
        whole = Fragment(file.origin, tuple(paths) if path.is_dir() else (path,), path.is_dir())
        return replace(read_fragment(whole, request), notes=(described(file),))


def described(file: DataFile) -> str:
    is_folder = file.path is not None and file.path.is_dir()
    return f"Parquet, {counted(len(file.members()), 'file')}" if is_folder else "Parquet"


def _members(file: DataFile) -> list[Path]:
    if not (paths := file.members()):
        file.fail("this folder has no .parquet file; give the path of a file")
    return paths


def fragments_of(file: DataFile) -> Iterator[Fragment]:
    """Reads only the footers. The file must be plain, and on disk."""
    database, paths = connect(), _members(file)
    query = "SELECT file_name, num_rows FROM parquet_file_metadata($paths)"
    with file.parsing_as("Parquet"):
        given = {"paths": _patterns(paths)}
        footers = wait_for(database, lambda: database.execute(query, given).fetchall())
    counts = {Path(name): count for name, count in footers}
    is_folder, before, size, group = paths != [file.path], 0, 0, list[Path]()
    for path, following in zip(paths, [*paths[1:], None], strict=True):
        group, size = [*group, path], size + counts[path]
        if following is None or size + counts[following] > FRAGMENT_ROWS:
            fragment = Fragment(file.origin, tuple(group), is_folder, range(size), before)
            yield from (
                fragment.narrowed(row, row + FRAGMENT_ROWS) for row in range(0, size, FRAGMENT_ROWS)
            )
            before, size, group = before + size, 0, []


def _patterns(paths: tuple[Path, ...] | list[Path]) -> list[str]:
    return [glob.escape(str(path)) for path in paths]


def read_fragment(fragment: Fragment, request: Request) -> Table:
    file, span = DataFile(fragment.origin, None), fragment.rows
    with file.parsing_as("Parquet"):
        database = connect()
        rows = database.read_parquet(
            _patterns(fragment.paths), hive_partitioning=fragment.is_in_folder, union_by_name=True
        )
        types = dict(zip(rows.columns, (kind.id for kind in rows.types), strict=True))
        positions: dict[Hashable, int] = {
            name: i for i, name in enumerate(types, 1) if name != _INDEX
        }
        if types.get(_INDEX) == "varchar":
            positions = {"": list(types).index(_INDEX) + 1} | positions
        if span and len(fragment.paths) == 1:
            rows = rows.filter(f"file_row_number BETWEEN {span[0]} AND {span[-1]}")
        first_row = 1 + fragment.before + (span.start if span else 0)
        outline = Table(file.origin, list(positions), {}, 0, first_row)
        ends, others = request.select(outline)
        cells = {
            name: _column(database, rows.select(f"#{positions[name]} AS cell"), request)
            for name in [*ends, *others]
        }
    table = replace(outline, cells=cells, rows=max(map(len, cells.values())))
    if span and table.rows != len(span):
        file.fail("it has changed since it was opened; read it again")
    return table


def _column(database: "DuckDBPyConnection", cells: "DuckDBPyRelation", request: Request) -> Column:
    def fetch(expression: str) -> Any:
        return wait_for(database, cells.select(f"{expression} AS cell").fetchnumpy)["cell"]

    kind = cells.types[0].id
    if kind in ("list", "array"):
        return objects([cell for (cell,) in wait_for(database, cells.fetchall)])
    if kind == "date" or kind.startswith("timestamp"):
        times = np.ma.filled(fetch("epoch_us(cell)"), np.iinfo(np.int64).min).view("M8[us]")
        return times.view(Instants) if "zone" in kind else times
    if kind in ("float", "double"):
        return np.asarray(np.ma.filled(fetch("cell"), np.nan))
    if kind.removeprefix("u") in _AS_NUMPY:
        values = fetch("cell")
        return objects(values.tolist()) if np.ma.is_masked(values) else np.asarray(values)
    # Decimals go as text, which spells a 20-digit id exactly and an amount as a file would.
    dialect = replace(request.dialect(), may_spell_values=kind == "decimal")
    dialect = replace(dialect, decimal=".") if kind == "decimal" else dialect
    return Text.from_arrow(cells.select("cell::VARCHAR"), dialect)
