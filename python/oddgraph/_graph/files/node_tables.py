"""Finds the ids in a file's table of nodes."""

from dataclasses import replace

import numpy as np

from ..._io.request import Request
from ..._table.columns import Text, take
from ..._table.names import spelling
from ..._table.table import Table
from ..nodes import Described, split_ids

_TOTALS = ("total", "totals", "grand total", "sum")


def described_nodes(table: Table, request: Request) -> Described:
    """Without a column that is named as ids, they are in the first."""
    if table.rows == 0:
        table.fail("there are no nodes below the header")
    name = table.find("id", request.id)
    if name is None:
        name = _first_column(table, request)
    ids = table[name]
    if isinstance(ids, Text) and table.rows > 1:
        last = ids.cell(table.rows - 1)
        if last.lower().rstrip(":") in _TOTALS and not request.is_node(last):
            table = _without_last_row(table)
    kept = [own for own in table.names if own == name or not _is_ignored_by_neo4j(str(own))]
    return split_ids(replace(table, names=kept), name)


def _first_column(table: Table, request: Request) -> object:
    """pandas and R write row numbers first, under no name, whether or not they are the ids."""
    if table.names[0] == "" and len(table.names) > 1:
        unnamed, second = (table[name] for name in table.names[:2])
        if _known(second, request) > _known(unnamed, request):
            return table.names[1]
    return table.names[0]


def _known(column: object, request: Request) -> int:
    cells = column.cells.head(20).to_list() if isinstance(column, Text) else []
    return sum(map(request.is_node, set(cells)))


def _is_ignored_by_neo4j(name: str) -> bool:
    return ":" in name and spelling(name) == "ignore"


def _without_last_row(table: Table) -> Table:
    cells = {name: take(table[name], np.arange(table.rows - 1)) for name in table.names}
    notes = (*table.notes, "a row of totals skipped")
    return replace(table, cells=cells, rows=table.rows - 1, notes=notes)
