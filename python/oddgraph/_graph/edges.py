"""Finds the ends and weights of edges in pairs, arrays, tables and adjacency matrices."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

import numpy as np

from .. import _core
from .._table.columns import Column, Text, is_sparse
from .._table.factorize import MISSING
from .._table.names import neo4j_id_space
from .._table.reading import Reading
from .._table.schema import Schema
from .._table.table import Table, as_table
from .._util.arrays import Codes, Floats
from .._util.checks import check_flag
from .._util.errors import InputError

_ACCEPTED = (
    "pairs of ids, an (m, 2) array, a data frame, a scipy sparse matrix, "
    "or a graph from networkx, igraph or PyG"
)


@dataclass(frozen=True)
class EdgeRows:
    table: Table
    source: Hashable
    target: Hashable
    weights: Floats | None = None

    @classmethod
    def of(cls, reading: Reading) -> Self:
        return cls(reading.table, reading.schema.source, reading.schema.target, reading.weights)

    def ends(self) -> tuple[Column, Column]:
        return id_column(self.table, self.source), id_column(self.table, self.target)

    def require_ids(self, tails: Codes, heads: Codes) -> None:
        for name, codes in (self.source, tails), (self.target, heads):
            self.table.refuse(name, codes == MISSING, "every edge needs two ids")


@dataclass(eq=False, repr=False)
class EdgeSource:
    """A table that has been read already, such as a log, and the shape of its graph."""

    _reading: Reading
    _directed: bool
    _bipartite: bool


def shape_of(
    edges: Any, directed: bool | None, bipartite: bool | None, *, is_directed: bool
) -> tuple[bool, bool]:
    """The two options. One that is None follows a log; `is_directed` is for other input."""
    usual = is_directed, False
    if isinstance(edges, EdgeSource):
        usual = edges._directed, edges._bipartite
    return (
        usual[0] if directed is None else check_flag("directed", directed),
        usual[1] if bipartite is None else check_flag("bipartite", bipartite),
    )


def is_two_sided(reading: Reading) -> bool:
    """Whether the file says so. Neo4j's ids are unique only within their own space."""
    spaces = set(map(neo4j_id_space, (reading.schema.source, reading.schema.target)))
    return reading.table.is_two_sided or len(spaces) > 1


def id_column(table: Table, name: Hashable) -> Column:
    column = table[name]
    if not isinstance(column, Text) and column.dtype.kind == "f":
        exact_below = 2.0 ** (np.finfo(column.dtype).nmant + 1)
        remedy = "a float this large has lost digits, so pass ids as integers or text"
        table.refuse(name, np.abs(column) >= exact_below, remedy)
    return column


def edge_rows(edges: Any, weights: Any, *, is_one_way: bool) -> EdgeRows:
    if isinstance(edges, EdgeSource):
        reading = edges._reading
        if weights is not None:
            reading = Reading.of(reading.table, replace(reading.schema, time=False), weights)
        return EdgeRows.of(reading.certain())
    if is_sparse(edges):
        if weights is not None and weights is not False:
            raise InputError("a matrix holds its own weights; leave out weights=")
        edges = _matrix_columns(edges, is_one_way=is_one_way)
    table = as_table(edges, "edges") or as_table(_pair_columns(edges), "edges")
    assert table is not None
    return EdgeRows.of(Reading.of(table, Schema(time=False), weights).certain())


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


def check_node_count(count: int) -> None:
    if not 0 <= count <= _core.MAX_NODES:
        raise InputError(f"a graph holds 0 to {_core.MAX_NODES:,} nodes, not {count:,}")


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
            if (
                not isinstance(pair, tuple | list | np.ndarray)
                or np.ndim(pair[:0]) != 1
                or len(pair) != 2
            ):
                raise InputError(
                    f"edges, row {row}: {pair!r} is not a pair of ids; weights go in weights="
                )
    return {"source": [pair[0] for pair in pairs], "target": [pair[1] for pair in pairs]}
