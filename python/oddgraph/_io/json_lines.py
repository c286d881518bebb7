"""JSON Lines, or one JSON array of objects. Values are read as text, and verbatim."""

import glob
import re
from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from .._table.columns import Column, Text
from .._table.table import Table
from .._util.arrays import objects
from .._util.errors import InputError
from .data_file import DataFile
from .database import connect, wait_for
from .request import Request

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_KEYS = """
    SELECT key FROM (SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place
                     FROM (SELECT DISTINCT json_keys(json) AS keys FROM objects))
    GROUP BY key ORDER BY min(place), key
"""


def read_json(file: DataFile, request: Request) -> Table:
    database = connect()
    if not file.start().lstrip().startswith((b"{", b"[")):
        file = file.in_utf8()
    rows = _load(database, file)
    names: list[Hashable] = [name for (name,) in wait_for(database, database.sql(_KEYS).fetchall)]
    outline = Table(file.origin, names, {}, rows, 1, notes=("JSON", *file.notes))
    if not names:
        outline.fail("there is no JSON object with a field; write one object on each line")
    ends, others = request.select(outline)
    wanted = [*ends, *others]
    pointers = ["/" + str(name).replace("~", "~0").replace("/", "~1") for name in wanted]
    split = "CREATE TABLE cells AS SELECT json_extract(json, $pointers) AS row FROM objects"
    wait_for(database, lambda: database.execute(split, {"pointers": pointers}))
    columns = {name: _column(database, i, request) for i, name in enumerate(wanted, 1)}
    return replace(outline, cells=columns)


def _load(database: "DuckDBPyConnection", file: DataFile) -> int:
    import duckdb

    load = """
        CREATE TABLE objects AS FROM read_json_objects(
            $path, format = $layout, compression = 'uncompressed', hive_partitioning = false
        )
    """
    layout = "array" if file.start().lstrip().startswith(b"[") else "newline_delimited"
    with file.on_disk() as path:
        given = {"path": glob.escape(str(path)), "layout": layout}
        try:
            [(rows,)] = wait_for(database, lambda: database.execute(load, given).fetchall())
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            line = re.search(r"in line (\d+)", str(error))
            # DuckDB names the line after the broken one.
            where = f"{file.origin}, row {int(line[1]) - 1}" if line else file.origin
            raise InputError(
                f"{where}: this is not JSON, or is cut short; write one object on each line"
            ) from None
    return int(rows)


def _column(database: "DuckDBPyConnection", position: int, request: Request) -> Column:
    cells = database.sql(f"SELECT row[{position}] AS cell FROM cells")
    is_list = "starts_with(cell::VARCHAR, '[')"
    if request.kind == "nodes" and wait_for(database, cells.filter(is_list).limit(1).fetchall):
        lists = cells.select(f"if({is_list}, cell ->> '$[*]', [cell ->> '$'])")
        return objects([cell for (cell,) in wait_for(database, lists.fetchall)])
    return Text.from_arrow(cells.select("cell ->> '$'"), request.dialect())
