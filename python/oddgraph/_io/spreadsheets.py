"""Workbooks. A sheet is written out as CSV, so that it is read by the same rules."""

import csv
import io
import re
from dataclasses import replace
from typing import Any

import numpy as np

from .._table.table import Table
from .._util.errors import optional
from .._util.words import some
from .data_file import DataFile
from .delimited import read_delimited
from .request import Request

_BREAK = re.compile(r"\r\n?|\n")
_USUAL_SHEETS = {
    "edges": ("edges", "links"),
    "events": ("events", "edges", "links"),
    "nodes": ("nodes", "vertices"),
}


def _workbook(file: DataFile) -> Any:
    calamine = optional("python_calamine", "python-calamine")
    with file.parsing_as("a workbook"):
        return calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.read()))


def _usual_sheet(names: list[str], kind: str) -> str | None:
    return next((name for name in names if name.strip().lower() in _USUAL_SHEETS[kind]), None)


def has_sheet_of_nodes(file: DataFile) -> bool:
    return file.kind == "spreadsheet" and bool(_usual_sheet(_workbook(file).sheet_names, "nodes"))


def read_spreadsheet(file: DataFile, request: Request) -> Table:
    book = _workbook(file)
    names = book.sheet_names
    if request.sheet is not None and request.sheet not in names:
        file.fail(f"there is no sheet {request.sheet!r}; the sheets are {some(names, 12)}")
    chosen = request.sheet or _usual_sheet(names, request.kind)
    with file.parsing_as("a workbook"):
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([chosen] if chosen else names)
        }
        filled = [name for name, sheet in sheets.items() if sheet.height]
        named = [name for name in filled if _has_header(sheets[name], request)]
        if len(candidates := named or filled) > 1:
            file.fail(f"it has the sheets {some(candidates, 12)}; choose one with the sheet option")
        if not candidates:
            file.fail("the sheet is empty")
        rows = sheets[candidates[0]].to_python(skip_empty_area=False)
    first = min(next((i for i, cell in enumerate(row) if cell != ""), len(row)) for row in rows)
    rows = [row[first:] for row in rows]
    csv.writer(text := io.StringIO()).writerows(map(_spelled, row) for row in rows)
    notes = (f"sheet {candidates[0]!r}",)
    as_csv = DataFile(file.origin, file.path, text.getvalue().encode(), notes=notes)
    return _with_numbers_marked(read_delimited(as_csv, replace(request, quotes=True), ","), rows)


def _with_numbers_marked(table: Table, rows: list[list[Any]]) -> Table:
    """Also numbers the rows as the sheet does, where a cell's line breaks start no new one."""
    heights = [1 + sum(len(_BREAK.findall(c)) for c in row if type(c) is str) for row in rows]
    lines = table.row_numbers(np.arange(table.rows)) - 1
    places = np.cumsum(heights).searchsorted(lines, "right")
    cells = dict(table.cells)
    for position, name in enumerate(table.by_position):
        if name in cells and table.by_position.index(name) == position:
            is_number = np.array([type(rows[row][position]) is float for row in places], np.bool_)
            cells[name] = replace(cells[name], is_number=is_number)
    return replace(
        table, cells=cells, first_row=1, skips=list(enumerate(places - np.arange(table.rows)))
    )


def _has_header(sheet: Any, request: Request) -> bool:
    rows = sheet.to_python(nrows=30)
    return any(request.is_header([str(cell).strip() for cell in row]) for row in rows)


def _spelled(cell: Any) -> Any:
    """A sheet holds 12 as 12.0, and keeps only 15 digits of a number."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell) if abs(cell) < 1e15 else f"{cell:.14e}"
    return cell
