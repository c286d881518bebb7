"""networkx's own edge lists, whose lines are like ``ann bo {'weight': 2}``."""

import re
from ast import literal_eval
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from .. import _core
from .._table.columns import Text, as_column
from .._table.table import Table
from .._util.errors import InputError
from .data_file import DataFile
from .request import Request

_FIRST_EDGE = re.compile(r"(?:(?:#.*|\s*)\n)*+[^{\n]+[ \t,;]\{('.*)?}\r?\n")
_NUMPY_VALUE = re.compile(r"np\.\w+\(([^()]*)\)")


def fits(head: str) -> bool:
    return bool(_FIRST_EDGE.match(head))


def read_edge_dicts(blocks: Iterator[bytes], file: DataFile, request: Request) -> Table:
    lines = enumerate((line for block in blocks for line in block.decode().split("\n")[:-1]), 1)
    rows = {n: _edge(line, n, file) for n, line in lines if line.strip() and line[0] != "#"}
    ends: list[Hashable] = ["source", "target"]
    names = list(dict.fromkeys([*ends, *(name for row in rows.values() for name in row)]))
    skips = [(row, number - row - 1) for row, number in enumerate(rows)]
    notes = ("networkx's edge list", *file.notes)
    table = Table(file.origin, names, {}, len(rows), 1, skips, notes=notes)
    # To networkx, an edge without a weight weighs 1.
    cells = {
        name: as_column(
            [row.get(name, 1 if name == "weight" else None) for row in rows.values()], "edges"
        )
        for name in request.select(table)[1]
    }
    cells |= {name: Text(_core.Cells([row[name] for row in rows.values()])) for name in ends}
    return replace(table, cells=cells)


def _edge(line: str, number: int, file: DataFile) -> dict[Hashable, Any]:
    start = line.find("{", 1)
    try:
        source, target = line[: start - 1].split(line[start - 1])
        data = literal_eval(_NUMPY_VALUE.sub(r"\1", line[start:].strip()))
        return {**data, "source": source, "target": target}
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"{file.origin}, row {number}: this is not two ids and a dict, as in networkx's edge "
            "lists; if ids hold spaces, write it with another delimiter"
        ) from None
