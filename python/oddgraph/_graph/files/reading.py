"""Reads a graph, and joins its attributes to it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, Literal

import numpy as np

from ..._io.reading import holds_table, read_table
from ..._io.request import Request
from ..._io.sources import Paths, Source
from ..._io.spreadsheets import has_sheet_of_nodes
from ..._table.columns import Text, is_sparse, take
from ..._table.factorize import factorize
from ..._table.names import spelling
from ..._table.reading import Reading
from ..._table.schema import Schema
from ..._table.table import Table
from ..._util.errors import InputError
from ..edges import EdgeSource, edge_rows
from ..graph import Graph
from ..ids import NodeIds
from ..libraries import WHOLE_GRAPH, GraphParts
from ..nodes import Described, split_ids
from . import matrices
from .markup import read_gml, read_graphml

_TOTALS = ("total", "totals", "grand total", "sum")
_FOR_ANY_GRAPH = ("verbatim", "rates", "skip_bad_rows")


def read_graph(
    edges: Paths,
    nodes: Paths | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    weight: str | Literal[False] | None = None,
    id: str | None = None,
    directed: bool | None = None,
    bipartite: bool | None = None,
    missing: Any = None,
    types: str | Mapping[Any, str] | None = None,
    header: bool | None = None,
    node_header: bool | None = None,
    sheet: str | None = None,
    node_sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    quotes: bool | None = None,
    **options: Any,
) -> Graph:
    """Read a graph and, optionally, a table or a matrix of node attributes.

    Parameters
    ----------
    edges
        An edge list as delimited text, Parquet, JSON Lines or a workbook; or a whole graph as
        GraphML, GML, GEXF, Pajek, node-link JSON, Matrix Market, ``.mat`` or ``.npz``. A folder,
        a pattern or a list gives several edge lists as one.
    nodes
        A table in any of the first formats, or a matrix with a row for each node. It replaces the
        attributes of a whole graph.
    source, target, weight, id
        Columns that lack the usual names. In a file without a header, ``"1"`` is the first.
    directed, bipartite
        By default as the file says, and otherwise False.
    missing, types
        As in `Graph`.
    header, node_header, sheet, node_sheet, decimal, day_first
        For a file that leaves it in doubt: whether it has a header, which sheet to read, its
        decimal mark, and whether 01/02/2024 is in February.
    quotes
        False if quotes are plain text in the file; True if a quoted cell may hold lines that look
        like rows.
    **options
        ``encoding``, and those of `GraphSeries`.
    """
    options |= {"source": source, "target": target, "weight": weight}
    schema = Schema(time=False).with_options(decimal=decimal, day_first=day_first, **options)
    sources = [Source.at(edges, schema.encoding)]
    request = Request("edges", schema, header, sheet, quotes)
    parts, how = _read_edges(sources[0], request, bool(bipartite))
    notes, is_table = [how], isinstance(parts.edges, EdgeSource)
    if nodes is not None or node_sheet is not None or has_sheet_of_nodes(sources[0].files[0]):
        sources += [] if nodes is None else [Source.at(nodes, schema.encoding)]
        is_node = _is_node_of(parts)
        request = Request("nodes", schema, node_header, node_sheet, quotes, id=id, is_node=is_node)
        parts, how = _with_nodes(parts, sources[-1], request)
        notes.append(how)
    try:
        graph = Graph(
            parts.edges,
            parts.attributes,
            nodes=parts.nodes,
            weights=None if is_table else weight,
            directed=parts.directed if directed is None else directed,
            bipartite=bipartite,
            missing=missing,
            types=types,
            **{}
            if is_table
            else WHOLE_GRAPH | {name: options.get(name) for name in _FOR_ANY_GRAPH},
        )
    except InputError as error:
        raise _naming_a_file(error, sources) from None
    files = tuple(path for own in sources for path in own.paths)
    graph._provenance = graph._provenance._replace(files=files, notes=tuple(notes))
    return graph


def _naming_a_file(error: InputError, sources: list[Source]) -> InputError:
    names = [source.origin for source in sources]
    files = [file.origin for source in sources for file in source.files]
    is_named = any(name in str(error) for name in names + files)
    return error if is_named else InputError(f"{' with '.join(names)}: {error}")


def _read_edges(source: Source, request: Request, bipartite: bool) -> tuple[GraphParts, str]:
    if len(source.files) > 1 or holds_table(file := source.files[0]):
        if (table := read_table(source, request)).rows == 0:
            table.fail("there are no edges below the header")
        reading = Reading.of(table, request.schema)
        return GraphParts(EdgeSource(reading, False, None)), reading.schema.describe(table)
    try:
        if file.kind in matrices.KINDS:
            parts, notes = matrices.read_matrix_graph(file, bipartite=bipartite)
        else:
            read = read_gml if file.kind == "gml" else read_graphml
            parts, notes = read(file, request.schema.weight)
    except InputError as error:
        raise _naming_a_file(error, [source]) from None
    return parts, f"{file.origin}: {', '.join(notes)}"


def _is_node_of(parts: GraphParts) -> Callable[[str], bool]:
    @cache
    def ids() -> NodeIds:
        if is_sparse(parts.edges):
            return NodeIds(np.arange(max(parts.edges.shape) + 1))
        weights = None if isinstance(parts.edges, EdgeSource) else False
        return NodeIds(factorize(*edge_rows(parts.edges, weights, {}, is_one_way=True).ends)[0])

    def is_node(cell: str) -> bool:
        with suppress(InputError):
            return bool(len(ids().find(cell)))
        return False

    return is_node


def _with_nodes(parts: GraphParts, source: Source, request: Request) -> tuple[GraphParts, str]:
    listed, [file, *others] = parts.listed, source.files
    if file.kind in matrices.KINDS and not others:
        matrix, notes = matrices.read_attribute_matrix(file)
        return parts._replace(attributes=matrix, nodes=listed), f"{file.origin}: {', '.join(notes)}"
    described = _described_nodes(read_table(source, request), request)
    if is_sparse(parts.edges):
        listed = _matrix_ids(parts.edges.shape[0], described)
    how = described.table.describe({"id": described.listing.name})
    return parts._replace(attributes=described, nodes=listed), how


def _matrix_ids(count: int, described: Described) -> Any:
    """Row numbers, from 0 or 1, if the table uses those. Otherwise its rows are the matrix's."""
    ids = described.listing.table[described.listing.name]
    for first in 0, 1:
        if len(factorize(rows := np.arange(first, first + count), ids)[0]) == count:
            return rows
    return None


def _described_nodes(table: Table, request: Request) -> Described:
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
    cells = column.head(20).cells.to_list() if isinstance(column, Text) else []
    return sum(map(request.is_node, set(cells)))


def _is_ignored_by_neo4j(name: str) -> bool:
    return ":" in name and spelling(name) == "ignore"


def _without_last_row(table: Table) -> Table:
    cells = {name: take(table[name], np.arange(table.rows - 1)) for name in table.names}
    notes = (*table.notes, "a row of totals skipped")
    return replace(table, cells=cells, rows=table.rows - 1, notes=notes)
