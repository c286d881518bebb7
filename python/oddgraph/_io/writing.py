"""Writes a table as CSV, Parquet or JSON Lines, whole or not at all."""

import shutil
import sys
from collections.abc import Iterable
from datetime import UTC, tzinfo
from pathlib import Path

import numpy as np

from .. import _core
from .._table.times import format_times
from .._util.arrays import Array, objects
from .._util.errors import InputError
from .._util.files import FilePath, check_path, check_writable, replacing
from .database import holding, sql_text, wait_for

_FORMATS = {
    ".csv": "FORMAT csv, COMPRESSION none",
    ".csv.gz": "FORMAT csv, COMPRESSION gzip",
    ".parquet": "FORMAT parquet",
    ".jsonl": "FORMAT json",
    ".ndjson": "FORMAT json",
}
# Spreadsheets run a cell that starts like this. It gets a ' before it, which our reader removes.
_FORMULA = "^'*[{}]".format("".join(_core.FORMULA_STARTS))
_NUMBER = r"[-+]\d*\.?\d+([eE][-+]?\d+)?"


def check_output(path: FilePath, inputs: Iterable[FilePath], *, is_graph: bool = False) -> str:
    """The extension that decides the format, if the path is one that may be written."""
    if isinstance(path, str) and path == "-":
        return ".csv"
    file = check_path(path)
    endings = [*_FORMATS, *[".graphml"] * is_graph]
    extension = next((ending for ending in endings if file.name.lower().endswith(ending)), None)
    if extension is None:
        raise InputError(f"cannot tell how to write {path}; end it in {', '.join(endings)}")
    check_writable(path, inputs)
    return extension


def write_table(
    columns: dict[str, Array], path: FilePath, *, zone: tzinfo = UTC, inputs: Iterable[Path] = ()
) -> None:
    """The names of the columns are ours, never the user's."""
    from tempfile import TemporaryDirectory

    import duckdb

    extension = check_output(path, inputs)
    prepared = {name: _prepare(name, cells, extension, zone) for name, cells in columns.items()}
    database = holding({name: cells for name, (cells, _) in prepared.items()})
    selection = ", ".join(f'{sql} AS "{name}"' for name, (_, sql) in prepared.items())

    def write(draft: Path) -> None:
        copy = f"COPY (SELECT {selection} FROM columns) TO {sql_text(str(draft))}"
        options = f"{_FORMATS[extension]}, USE_TMP_FILE false"
        try:
            wait_for(database, lambda: database.execute(f"{copy} ({options})"))
        except duckdb.IOException as error:
            raise InputError(f"cannot write {path}: {error}") from None

    if path != "-":
        with replacing(path) as draft:
            return write(draft)
    with TemporaryDirectory(prefix="oddgraph-") as folder:
        write(draft := Path(folder, "draft"))
        with draft.open(encoding="utf-8", newline="") as text:
            return shutil.copyfileobj(text, sys.stdout)


def as_strings(cells: Array) -> Array:
    if set(map(type, cells)) <= {str, type(None)}:
        return cells
    return objects([None if cell is None else str(cell) for cell in cells])


def _prepare(name: str, cells: Array, extension: str, zone: tzinfo) -> tuple[Array, str]:
    """A column in a form that DuckDB takes, and the SQL that gives what is written."""
    column = f'"{name}"'
    if cells.dtype.kind == "M":
        if extension == ".parquet":
            return cells.view(np.int64), f"make_timestamptz({column})"
        return objects(format_times(cells, zone)), column
    if cells.dtype.kind == "f":
        return cells, f"if(isnan({column}), NULL, {column})"
    if cells.dtype != object:
        return cells, column
    if set(map(type, cells)) - {type(None)} == {int} and all(abs(c or 0) < 2**63 for c in cells):
        return as_strings(cells), f"{column}::BIGINT"
    if not extension.startswith(".csv"):
        return as_strings(cells), column
    is_formula = (
        f"regexp_matches({column}, {sql_text(_FORMULA)}) "
        f"AND NOT regexp_full_match({column}, {sql_text(_NUMBER)})"
    )
    return as_strings(cells), f"if({is_formula}, '''' || {column}, {column})"
