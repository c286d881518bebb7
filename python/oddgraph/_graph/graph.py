"""A graph whose nodes have the user's ids and, optionally, attributes."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._table.columns import is_sparse
from .._util.arrays import Array, Codes, Floats
from .._util.errors import InputError, check_flag
from .._util.jobs import current_job
from .._util.words import counted, describe_cleaning
from .attributes.amounts import attribute_amounts
from .attributes.fields import RowMap, Sentinels
from .attributes.inference import typed_fields
from .attributes.tokens import Tokens
from .edges import EdgeSource, Network, edge_rows, is_symmetric, side_of_square, vary
from .ids import NodeIds
from .libraries import WHOLE_GRAPH, library_parts
from .nodes import biadjacency_nodes, join


class Aggregate(Network):
    """Edges that the core holds, with loops dropped and repeats merged."""

    _ids: NodeIds
    _core: Any

    def _with_remarks(self, *clauses: str) -> str:
        return super()._with_remarks(*clauses, *self._ids.remarks)

    @property
    def nodes(self) -> Array:
        """The ids, in the order of every per-node result: those listed, then the rest sorted."""
        return self._ids.public

    @property
    def side(self) -> NDArray[np.str_] | None:
        """In a two-sided graph, ``"source"`` or ``"target"`` for each node.

        An id that is on both sides is named as, for example, ``("target", 7)``.
        """
        return self._ids.side

    @property
    def dropped_loops(self) -> int:
        return int(self._core.loops)

    @property
    def merged_repeats(self) -> int:
        return int(self._core.repeats)


class Graph(Aggregate):
    """A simple graph. Loops are dropped; repeated edges merge, and their weights add.

    Parameters
    ----------
    edges
        Pairs of ids, an (m, 2) array, a data frame, or a scipy sparse adjacency matrix. A graph
        from networkx, igraph or PyG brings its nodes and attributes, and `as_graph` also keeps
        its direction. An `EventLog` brings its direction, sides and weights.
    attributes
        A data frame, or a dense or sparse matrix with one row for each node.
    nodes
        A count, a sequence of ids, or a table of ids and attributes. Integer ids are row
        numbers beside a count or an attribute matrix, and labels otherwise.
    weights
        A number for each edge, or the name of a column. By default a column named ``weight``
        or ``amount``, or else 1. False ignores that column.
    directed
        Whether an edge leads from its first id to its second. By default not, except in a log.
    bipartite
        Whether first and second ids are two sides, such as customers and merchants. Customer 7
        and merchant 7 are then different nodes.
    missing
        A value, or a list of values, that marks a missing attribute. NaN, None and empty text
        always do.
    types
        ``"category"``, ``"numeric"``, ``"bag"`` or ``"ignore"``, for all attributes or as a
        mapping from their names. By default each type follows from the content.
    **options
        How a table of edges is read, as in `GraphSeries`.

    Examples
    --------
    >>> graph = Graph([("bo", "ann"), ("ann", "bo"), ("bo", "cy")])
    >>> graph.nodes.tolist()
    ['ann', 'bo', 'cy']
    >>> graph
    <Graph: 3 nodes, 2 undirected edges; 1 repeated edge merged>
    """

    def __init__(
        self,
        edges: Any,
        attributes: Any = None,
        *,
        nodes: Any = None,
        weights: Any = None,
        directed: bool | None = None,
        bipartite: bool | None = None,
        missing: Any = None,
        types: str | Mapping[Any, str] | None = None,
        **options: Any,
    ) -> None:
        self._take_shape(edges, directed, bipartite, is_directed=False)
        size, bipartite = None, self._bipartite
        parts = library_parts(edges, weights, directed=self._directed, bipartite=bipartite)
        if parts is not None:
            edges, attributes, nodes = parts.with_own(attributes, nodes)
            options = WHOLE_GRAPH | options
        if bipartite and is_sparse(edges):
            nodes = biadjacency_nodes(edges, nodes)
        elif is_sparse(edges):
            size = side_of_square(edges)
        rows = edge_rows(edges, weights, options, is_one_way=self._directed or bipartite)
        self._provenance = rows.provenance
        joined = join(rows, nodes, attributes, matrix_size=size, bipartite=bipartite)
        self._ids = joined.ids
        fields = typed_fields(joined.attributes, Sentinels(missing, rows.schema.verbatim), types)
        table = None if joined.described is None else joined.described.table
        described = RowMap(joined.node_of_row, self._ids, table)
        self._tokens = Tokens(fields, described)
        self._amounts = list(attribute_amounts(fields, described))
        self._has_weights = vary(rows.weights)
        self._undescribed = len(self._ids) - int(np.count_nonzero(np.bincount(joined.node_of_row)))
        ends = (joined.tails, joined.heads, rows.weights)
        self._core: _core.Graph = _core.Graph(len(self._ids), self._directed, ends, current_job())
        self._unlinked = 0
        if joined.described is not None:
            is_linked = np.zeros(len(self._ids), np.bool_)
            is_linked[joined.tails] = is_linked[joined.heads] = True
            self._unlinked = len(is_linked) - int(np.count_nonzero(is_linked))

    @classmethod
    def _from_core(
        cls, core: _core.Graph, ids: NodeIds, *, directed: bool, has_weights: bool
    ) -> Self:
        graph = cls([], directed=directed, bipartite=ids.second_side is not None)
        graph._core, graph._ids, graph._has_weights = core, ids, has_weights
        graph._tokens = Tokens([], RowMap(np.empty(0, np.uint32), ids))
        return graph

    @property
    def n_nodes(self) -> int:
        return len(self._ids)

    @property
    def n_edges(self) -> int:
        return self._core.edge_count

    @property
    def edges(self) -> Array:
        """An (m, 2) array of ids, sorted."""
        tails, heads, _ = self._core.edges()
        return self._ids.ascending[np.column_stack([tails, heads])]

    @property
    def weights(self) -> Floats:
        """The weight of each of `edges`."""
        return self._core.edges()[2]

    @property
    def types(self) -> dict[Hashable, str]:
        """How each attribute was read: as a category, numeric, or a bag."""
        return {field.name: field.type for field in self._tokens.fields}

    def attributes_of(self, node: Hashable) -> dict[Hashable, Any]:
        """A node's attributes as the methods see them: numbers binned, missing ones left out."""
        number = self._ids.find(node)
        return self._tokens.named(self._tokens.of(number)[0])

    def _contents(self) -> str:
        sizes = [counted(self.n_nodes, "node"), self._counted(self.n_edges, "edge")]
        if (sources := self._ids.second_side) is not None:
            sides = counted(sources, "source"), counted(self.n_nodes - sources, "target")
            sizes[0] += " ({}, {})".format(*sides)
        notes = describe_cleaning(self.dropped_loops, self.merged_repeats, "edge")
        if self.types:
            types = list(self.types.values())
            mix = ", ".join(f"{types.count(kind)} {kind}" for kind in sorted(set(types)))
            sizes.append(f"{counted(len(types), 'attribute')} ({mix})")
            if self._undescribed:
                notes.append(f"{counted(self._undescribed, 'node')} without a row of attributes")
        if self._unlinked:
            notes.append(f"{counted(self._unlinked, 'node')} in no edge")
        return self._with_remarks(", ".join(sizes), *notes)


def as_graph(graph: Any, **options: Any) -> Graph:
    """A `Graph` as it is, or one made from anything that `Graph` takes as its edges.

    A log, or a graph from networkx or igraph, keeps its direction. A sparse matrix or a PyG graph
    is directed unless it is symmetric. ``options`` are those of `Graph`.
    """
    if isinstance(graph, EdgeSource):
        return Graph(graph, **options)
    if isinstance(graph, Graph):
        if options:
            raise InputError("this is a Graph already; give the options where it is built")
        return graph
    bipartite = check_flag("bipartite", options.get("bipartite", False))
    weights, directed = options.get("weights"), options.get("directed")
    if (parts := library_parts(graph, weights, directed=directed, bipartite=bipartite)) is None:
        is_directed = is_sparse(graph) and not bipartite and not is_symmetric(graph)
        options.setdefault("directed", is_directed)
        return Graph(graph, **options)
    options.setdefault("directed", parts.directed)
    own = options.pop("attributes", None), options.pop("nodes", None)
    edges, attributes, nodes = parts.with_own(*own)
    return Graph(edges, attributes, nodes=nodes, **WHOLE_GRAPH | options)


def renumbered(graph: Graph, numbers: Codes, count: int) -> _core.Graph:
    """Nodes whose new number is `count` or more are dropped."""
    tails, heads, weights = graph._core.edges()
    tails, heads = numbers[tails], numbers[heads]
    kept = np.maximum(tails, heads) < count
    rows = (tails[kept], heads[kept], weights[kept])
    return _core.Graph(count, graph.directed, rows, current_job())
