"""Finds the ends and weights of edges in pairs, arrays, tables and adjacency matrices."""

from os import PathLike
from typing import Any

import numpy as np

from .. import _core
from .._table.columns import Column, is_sparse
from .._table.names import neo4j_id_space
from .._table.reading import Provenance, Reading
from .._table.schema import Schema
from .._table.table import as_table
from .._util.arrays import Floats
from .._util.errors import InputError, check_flag
from .._util.memory import require_memory
from .._util.words import counted

_ACCEPTED = (
    "pairs of ids, an (m, 2) array, a data frame, a scipy sparse matrix, "
    "or a graph from networkx, igraph or PyG"
)


class Network:
    """What a graph, a series and a log have in common."""

    _directed: bool
    _bipartite: bool
    _provenance = Provenance()

    @property
    def directed(self) -> bool:
        return self._directed

    @property
    def bipartite(self) -> bool:
        return self._bipartite

    def summary(self) -> str:
        """What it holds and what was dropped or merged; then a line on how each file was read."""
        return "\n".join([self._contents(), *self._provenance.notes])

    def _contents(self) -> str:
        raise NotImplementedError

    def _with_remarks(self, *clauses: str) -> str:
        return "; ".join([*clauses, *self._provenance.remarks])

    def _counted(self, count: int, noun: str) -> str:
        return counted(count, f"{'directed' if self._directed else 'undirected'} {noun}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._contents()}>"

    def _take_shape(self, edges: Any, directed: Any, bipartite: Any, *, is_directed: bool) -> None:
        """An option that is None follows a log. `is_directed` is for other input."""
        usual = is_directed, False
        if isinstance(edges, EdgeSource):
            usual, self._provenance = (edges.directed, edges.bipartite), edges._provenance
        self._directed = usual[0] if directed is None else check_flag("directed", directed)
        self._bipartite = usual[1] if bipartite is None else check_flag("bipartite", bipartite)


class EdgeSource(Network):
    """A table that has been read already, such as a log."""

    def __init__(self, reading: Reading, directed: bool, bipartite: bool | None) -> None:
        """A file may say that it has two sides. Neo4j's ids are unique only within their space."""
        spaces = set(map(neo4j_id_space, (reading.schema.source, reading.schema.target)))
        is_two_sided = reading.table.is_two_sided or (reading.table.is_file and len(spaces) > 1)
        self._directed = check_flag("directed", directed)
        self._bipartite = is_two_sided if bipartite is None else check_flag("bipartite", bipartite)
        self._reading = reading.certain()
        self._provenance = self._reading.provenance

    def _read_again(self, weights: Any, options: dict[str, Any]) -> Reading:
        """Only if the options or the weights differ."""
        reading = self._reading
        if (schema := reading.schema.with_options(**options)) == reading.schema and weights is None:
            return reading
        return Reading.of(reading.given, schema, weights).certain()


def edge_rows(edges: Any, weights: Any, options: dict[str, Any], *, is_one_way: bool) -> Reading:
    """`options` are those of a schema."""
    if isinstance(edges, EdgeSource):
        # A graph adds up what `by` keeps apart.
        is_split = len(edges._reading.schema.currencies) > 1
        return edges._read_again(weights, options | {"by": False if is_split else None})
    if is_sparse(edges):
        if weights is not None and weights is not False:
            raise InputError("a matrix holds its own weights; leave out weights=")
        edges = _matrix_columns(edges, is_one_way=is_one_way)
    table = as_table(edges, "edges") or as_table(_pair_columns(edges), "edges")
    assert table is not None
    return Reading.of(table, Schema(time=False).with_options(**options), weights).certain()


def vary(weights: Floats | None) -> bool:
    """Equal weights, and those that only count repeats, say no more than the links do."""
    return weights is not None and bool((weights != weights[:1]).any())


def side_of_square(matrix: Any) -> int:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"an adjacency matrix must be square, not {matrix.shape}, unless bipartite=True"
        )
    check_node_count(matrix.shape[0])
    return int(matrix.shape[0])


def is_symmetric(matrix: Any) -> bool:
    side_of_square(matrix)
    rows = matrix.tocsr(copy=True)
    return bool((rows != rows.T).nnz == 0)


def check_node_count(count: int, *, all_are_built: bool = True) -> None:
    """A few bytes can declare any number of nodes, and each takes memory even without links."""
    if not 0 <= count <= _core.MAX_NODES:
        raise InputError(f"a graph holds 0 to {_core.MAX_NODES:,} nodes, not {count:,}")
    if all_are_built:
        require_memory(70 * int(count), "a graph of", [(count, "node")], "declare fewer nodes")


def _matrix_columns(matrix: Any, *, is_one_way: bool) -> dict[str, Column]:
    lists_edges_twice = not is_one_way and is_symmetric(matrix)
    cells = matrix.tocoo()
    kept = cells.data != 0
    if lists_edges_twice:
        kept &= cells.row <= cells.col
    return {"source": cells.row[kept], "target": cells.col[kept], "weight": cells.data[kept]}


def _pair_columns(edges: Any) -> dict[str, Any]:
    if isinstance(edges, str | PathLike):
        raise InputError(f"to read {str(edges)!r}, call read_graph")
    if not hasattr(edges, "__iter__"):
        raise InputError(f"edges must be {_ACCEPTED}, not {type(edges).__name__}")
    if hasattr(edges, "__array__"):
        array = edges if np.ma.isMaskedArray(edges) else np.asarray(edges)
        if array.shape == (0,):
            array = array.reshape(0, 2)
        if array.ndim != 2 or array.shape[1] != 2:
            hint = "; transpose it" if array.ndim == 2 and array.shape[0] == 2 else ""
            raise InputError(f"edges must be {_ACCEPTED}, not of shape {array.shape}{hint}")
        return {"source": array[:, 0], "target": array[:, 1]}
    pairs = list(edges)
    if not (set(map(type, pairs)) <= {tuple, list} and set(map(len, pairs)) <= {2}):
        for row, pair in enumerate(pairs):
            is_flat = isinstance(pair, tuple | list | np.ndarray) and np.ndim(pair[:0]) == 1
            if not is_flat or len(pair) != 2:
                raise InputError(
                    f"edges, row {row}: {pair!r} is not a pair of ids; weights go in weights="
                )
    return {"source": [pair[0] for pair in pairs], "target": [pair[1] for pair in pairs]}
