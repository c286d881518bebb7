"""Reads a table from a file of any kind."""

from collections.abc import Callable
from dataclasses import replace

from .._table.table import Table
from .data_file import DataFile
from .delimited import read_delimited
from .json_lines import read_json
from .parquet import read_parquet
from .request import Request
from .spreadsheets import read_spreadsheet

_READERS: dict[str, Callable[[DataFile, Request], Table]] = {
    "text": read_delimited,
    "json": read_json,
    "parquet": read_parquet,
    "spreadsheet": read_spreadsheet,
}


def holds_table(file: DataFile) -> bool:
    return file.kind in _READERS


def read_table(file: DataFile, request: Request) -> Table:
    if not holds_table(file):
        file.fail(
            f"this holds a whole graph; give the {request.kind} as CSV, Parquet, JSON or xlsx"
        )
    return replace(_READERS[file.kind](file, request), files=tuple(file.members()))
