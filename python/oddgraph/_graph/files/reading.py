"""Reads a graph, and joins its attributes to it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np

from ..._io.data_file import DataFile
from ..._io.reading import read_table
from ..._io.request import Request
from ..._io.sources import Paths, Source
from ..._io.spreadsheets import has_sheet_of_nodes
from ..._table.columns import Text, is_sparse, take
from ..._table.factorize import factorize
from ..._table.names import spelling
from ..._table.reading import Reading
from ..._table.schema import Schema
from ..._table.table import Table
from ..._util.arrays import Array
from ..._util.errors import InputError
from ..edges import EdgeSource, edge_rows
from ..graph import Graph
from ..id_columns import id_name, known_count
from ..ids import NodeIds
from ..libraries import WHOLE_GRAPH, GraphParts
from ..nodes import Described, split_ids
from . import matrices
from .gexf import read_gexf
from .gml import read_gml
from .graphml import read_graphml
from .node_link import read_node_link
from .options import Options
from .pajek import read_pajek
from .records import graph_parts

_READERS = {"graphml": read_graphml, "gexf": read_gexf, "gml": read_gml, "pajek": read_pajek}
_TOTALS = ("total", "totals", "grand total", "sum")
# What pandas and DuckDB call a first column without a name.
_UNNAMED = ("", "Unnamed: 0", "C0")
_FOR_ANY_GRAPH = ("verbatim", "rates", "skip_bad_rows", "currency", "decimal")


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
        As in `Graph`. An attribute that ``types`` names is kept even if it looks like a drawing's.
    header, node_header, sheet, node_sheet, decimal, day_first
        For a file that leaves it in doubt: whether it has a header, which sheet to read, its
        decimal mark, and whether 01/02/2024 is in February.
    quotes
        False if quotes are plain text in the file; True if a quoted cell may hold lines that look
        like rows.
    **options
        ``encoding``, and those of `GraphSeries`.
    """
    options |= {"source": source, "target": target, "weight": weight, "decimal": decimal}
    schema = Schema(time=False).with_options(day_first=day_first, **options)
    sources = [Source.at(edges, schema.encoding)]
    request = Request("edges", schema, header, sheet, quotes)
    typed = frozenset(types if isinstance(types, Mapping) else ())
    asked = Options(schema, id if nodes is None else None, directed, bipartite, typed)
    parts, how = _read_edges(sources[0], request, asked)
    notes, is_table = [how], isinstance(parts.edges, EdgeSource)
    if nodes is not None or node_sheet is not None or has_sheet_of_nodes(sources[0].files[0]):
        sources += [] if nodes is None else [Source.at(nodes, schema.encoding)]
        request = Request("nodes", schema, node_header, node_sheet, quotes, id=id)
        parts, how = _with_nodes(parts, sources[-1], request)
        notes.append(how)
    if parts.doubtful_list:
        parts, how = matrices.from_row_zero(parts, sources[0].origin)
        notes[0] += f", {how}"
    try:
        graph = Graph(
            parts.edges,
            parts.attributes,
            nodes=parts.nodes,
            weights=None if is_table else weight,
            directed=parts.directed if directed is None else directed,
            bipartite=(parts.bipartite or None) if bipartite is None else bipartite,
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


def _read_edges(source: Source, request: Request, options: Options) -> tuple[GraphParts, str]:
    file, *others = source.files
    try:
        if not others and (whole := _whole_graph(file, options)):
            return whole[0], f"{file.origin}: {', '.join(whole[1])}"
    except InputError as error:
        raise _naming_a_file(error, [source]) from None
    if (table := read_table(source, request)).rows == 0:
        table.fail("there are no edges below the header")
    reading = Reading.of(table, request.schema)
    return GraphParts(EdgeSource(reading, False, None)), reading.schema.describe(table)


def _whole_graph(file: DataFile, options: Options) -> tuple[GraphParts, list[str]] | None:
    """None for a table."""
    if file.kind in matrices.KINDS:
        return matrices.read_matrix_graph(file, options)
    if file.kind == "json":
        records = read_node_link(file, options)
    else:
        records = _READERS[file.kind](file) if file.kind in _READERS else None
    return None if records is None else graph_parts(records, options)


def _linked_ids(parts: GraphParts) -> Callable[[], Array]:
    """Finds the distinct ids in the edges, when they are first called for."""

    @cache
    def ids() -> Array:
        if is_sparse(parts.edges):
            # Its rows may count from 0 or from 1.
            return np.arange(max(parts.edges.shape) + 1)
        weights = None if isinstance(parts.edges, EdgeSource) else False
        return factorize(*edge_rows(parts.edges, weights, {}, is_one_way=True).ends)[0]

    return ids


def _is_among(linked: Callable[[], Array], cell: str) -> bool:
    with suppress(InputError):
        return bool(len(NodeIds(linked()).find(cell)))
    return False


def _with_nodes(parts: GraphParts, source: Source, request: Request) -> tuple[GraphParts, str]:
    listed, [file, *others] = parts.listed, source.files
    if file.kind in matrices.KINDS and not others:
        matrix, notes = matrices.read_attribute_matrix(file)
        return parts._replace(attributes=matrix, nodes=listed), f"{file.origin}: {', '.join(notes)}"
    linked = _linked_ids(parts)
    request = replace(request, is_node=partial(_is_among, linked))
    described = _described_nodes(read_table(source, request), request, linked)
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


def _described_nodes(table: Table, request: Request, linked: Callable[[], Array]) -> Described:
    """Without a column that is named as ids, they are in the first."""
    if table.rows == 0:
        table.fail("there are no nodes below the header")
    name = (
        id_name(table, lambda: [linked()]) if request.id is None else table.find("id", request.id)
    )
    if name is None:
        table = _without_row_numbers(table, linked)
        name = table.names[0]
    ids = table[name]
    if isinstance(ids, Text) and table.rows > 1:
        last = ids.cell(table.rows - 1)
        if last.lower().rstrip(":") in _TOTALS and not request.is_node(last):
            table = _without_last_row(table)
    kept = [own for own in table.names if own == name or not _is_ignored_by_neo4j(str(own))]
    return split_ids(replace(table, names=kept), name)


def _without_row_numbers(table: Table, linked: Callable[[], Array]) -> Table:
    """pandas and R write row numbers first, under no name, whether or not they are the ids."""
    if table.names[0] in _UNNAMED and len(table.names) > 1:
        unnamed, second = (table[name] for name in table.names[:2])
        if known_count(second, linked()) > known_count(unnamed, linked()):
            return replace(table, names=table.names[1:])
    return table


def _is_ignored_by_neo4j(name: str) -> bool:
    return ":" in name and spelling(name) == "ignore"


def _without_last_row(table: Table) -> Table:
    cells = {name: take(table[name], np.arange(table.rows - 1)) for name in table.names}
    notes = (*table.notes, "a row of totals skipped")
    return replace(table, cells=cells, rows=table.rows - 1, notes=notes)
