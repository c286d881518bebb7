"""Results that score the nodes of a graph."""

import re
from abc import abstractmethod
from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.graph import Graph
from .._io.writing import check_output
from .._table.ids import canonical_id
from .._util.arrays import Array, Floats, frozen, objects
from .._util.errors import InputError, check_count, optional
from .._util.files import FilePath, replacing
from .._util.words import node_name
from .pictures import Neighbourhood, ScoreCurve, ValueBars, ValueTables
from .result import Result

# XML 1.0 has no way to write these.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class NodeResult(Result):
    """A score for each node. Every public array follows `nodes`.

    Private arrays are in the core's order, and *numbers* are places in them.
    """

    def __init__(self, graph: Graph, score: Floats) -> None:
        self._graph, self._ids, self._score = graph, graph._ids, score
        self.provenance = graph._provenance

    def _public(self, values: Array) -> Array:
        return frozen(self._ids.to_public(values))

    @property
    def nodes(self) -> Array:
        return self._ids.public

    @property
    def side(self) -> NDArray[np.str_] | None:
        """As `Graph.side`."""
        return self._ids.side

    @cached_property
    def score(self) -> Floats:
        """Higher is odder. A node that was not judged has NaN."""
        return self._public(self._score)

    def top(self, count: int = 10) -> list[Any]:
        """The ids with the highest scores, oddest first. Ties go to the lowest id."""
        return self._ids.names(self._oddest(check_count("count", count)))

    def _oddest(self, count: int) -> Array:
        best = np.argsort(-self._score, kind="stable")[:count]
        return best[~np.isnan(self._score[best])]

    def to_networkx(self, graph: Any = None) -> Any:
        """The graph with the findings on its nodes. Given a networkx graph, a copy of that one."""
        columns = self.columns()
        del columns["node"]
        return _as_networkx(self._graph, columns, graph)

    def write(self, path: FilePath) -> None:
        """As CSV, Parquet, JSON Lines or, with the edges, GraphML, going by the extension.

        ``"-"`` writes CSV to standard output.
        """
        if check_output(path, self.provenance.files, is_graph=True) == ".graphml":
            _write_graphml(self.to_networkx(), path)
        else:
            super().write(path)

    @abstractmethod
    def scores_picture(self) -> ScoreCurve: ...

    @abstractmethod
    def neighbourhood_picture(self, node: Hashable = None) -> Neighbourhood: ...

    @abstractmethod
    def values_picture(self, node: Hashable = None) -> ValueTables | ValueBars: ...

    def _pictured(self, node: Hashable) -> int:
        """By default the oddest."""
        if not len(numbers := self._oddest(1) if node is None else self._ids.find(node)):
            raise InputError("no node has a score, so there is nothing to draw")
        return int(numbers[0])


def _as_networkx(graph: Graph, columns: dict[str, Array], onto: Any = None) -> Any:
    """`columns` follow `graph.nodes`. Cells that are None or NaN are left out."""
    networkx, ids = optional("networkx"), graph._ids
    names = ids.names(np.arange(len(ids)))
    if onto is None:
        result = (networkx.DiGraph if graph.directed else networkx.Graph)()
        result.add_nodes_from(ids.to_public(objects(names)))
        tails, heads, weights = (column.tolist() for column in graph._core.edges())
        ends = (map(names.__getitem__, end) for end in (tails, heads))
        result.add_weighted_edges_from(zip(*ends, weights, strict=True))
    elif isinstance(onto, networkx.Graph):
        result = onto.copy()
    else:
        raise InputError(f"expected a networkx graph, not {type(onto).__name__}")
    listed = ids.to_public(objects(names)).tolist()
    rows = {node: row for row, node in enumerate(listed)}
    # The user's own graph may spell an address otherwise.
    rows = {node: rows.get(node, rows.get(canonical_id(node), -1)) for node in result}
    for name, column in columns.items():
        cells = [*column.tolist(), None]
        pairs = ((node, cells[row]) for node, row in rows.items())
        values = {node: cell for node, cell in pairs if cell is not None and cell == cell}
        networkx.set_node_attributes(result, values, name)
    return result


def _write_graphml(graph: Any, path: FilePath) -> None:
    networkx = optional("networkx")
    for node, data in graph.nodes(data=True):
        if _NOT_XML.search(node_name(node)):
            raise InputError(f"GraphML cannot hold the id {node!r}; write CSV or Parquet instead")
        if "reason" in data:
            data["reason"] = _NOT_XML.sub("\ufffd", data["reason"])
    if any(isinstance(node, tuple) for node in graph):
        graph = networkx.relabel_nodes(graph, node_name)
    with replacing(path) as draft, draft.open("wb") as stream:
        networkx.write_graphml_xml(graph, stream, named_key_ids=True)
