"""Graphs from networkx, igraph and PyTorch Geometric. None of them is imported, or changed."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._table.columns import as_column
from .._table.table import Table
from .._util.arrays import Array, objects
from .._util.errors import InputError, optional
from .edges import check_node_count
from .ids import SIDES
from .nodes import Described, Listing

WHOLE_GRAPH: dict[str, Any] = {"missing_ids": ()}
"""The options for a graph that lists its own nodes, any of which may be called "-"."""


class GraphParts(NamedTuple):
    """The arguments of `Graph` that a whole graph brings with it."""

    edges: Any
    attributes: Any = None
    nodes: Any = None
    directed: bool = False
    bipartite: bool = False
    doubtful_list: str | None = None
    """The name of its edges in a MATLAB file, if they could count from 0 or from 1."""

    @property
    def listed(self) -> Any:
        """Its nodes, without its attributes."""
        return self.attributes.listing if isinstance(self.attributes, Described) else self.nodes

    def with_own(self, attributes: Any, nodes: Any) -> tuple[Any, Any, Any]:
        """Edges, attributes and nodes, where the caller's attributes replace the graph's."""
        if nodes is not None:
            raise InputError("this graph lists its own nodes; give a table as attributes instead")
        if attributes is None:
            return self.edges, self.attributes, self.nodes
        return self.edges, attributes, self.listed


def library_parts(
    graph: Any, weights: Any, *, directed: bool | None, bipartite: bool
) -> GraphParts | None:
    """None if the graph is from none of the libraries. The options are the caller's."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(graph).__mro__}
    if "networkx" in libraries and hasattr(graph, "is_directed"):
        nodes, edges = graph.nodes(data=True), graph.edges(data=True)
        return networkx_parts(dict(nodes), list(edges), graph.is_directed(), weights, bipartite)
    if "igraph" in libraries and hasattr(graph, "is_directed"):
        return _igraph_parts(graph, weights, bipartite)
    if "torch_geometric" in libraries and hasattr(graph, "node_types"):
        raise InputError("a heterogeneous graph has several sets of nodes; call to_homogeneous()")
    if hasattr(graph, "edge_index") and hasattr(graph, "num_nodes"):
        return _pyg_parts(graph, bool(directed))
    return None


def _described(
    ids: Sequence[Hashable], columns: Mapping[Hashable, Any], are_targets: Sequence[Any] | None
) -> Described:
    """With the sides, if they are known, since no edge shows that of a node without edges."""
    table = Table("the graph's nodes", list(columns), columns, len(ids))
    listed = {"id": as_column(ids, "nodes")}
    if are_targets is not None:
        listed["side"] = objects([SIDES[bool(own)] for own in are_targets])
    return Described(Listing(Table(table.origin, [*listed], listed, len(ids)), "id"), table)


def weight_name(names: Sequence[Hashable], weights: Any) -> Hashable | None:
    if not (weights is None or isinstance(weights, str)):
        return None
    return Table("the graph's edges", list(names), {}, 0).find("weight", weights)


def _edge_columns(ends: list[Any], weights: list[Any] | None, name: Hashable) -> dict[Any, Any]:
    """An edge that lacks the weight that others have weighs 1, as it does in both libraries."""
    columns = {"source": ends[0], "target": ends[1]}
    if weights is None:
        return columns
    return columns | {name: [1 if weight is None else weight for weight in weights]}


def networkx_parts(
    nodes: Mapping[Any, Mapping[Any, Any]],
    edges: Sequence[tuple[Any, Any, Mapping[Any, Any]]],
    directed: bool,
    weights: Any,
    bipartite: bool = False,
) -> GraphParts:
    names = dict.fromkeys(name for data in nodes.values() for name in data)
    are_targets = None
    if bipartite and "bipartite" in names:
        del names["bipartite"]
        targets = {n for n, data in nodes.items() if (data.get("bipartite") or "0") != "0"}
        edges = [(v, u, d) if u in targets else (u, v, d) for u, v, d in edges]
        if all((u in targets) != (v in targets) for u, v, _ in edges):
            are_targets = [node in targets for node in nodes]
    columns = {name: [data.get(name) for data in nodes.values()] for name in names}
    name = weight_name(list({key: None for *_, data in edges for key in data}), weights)
    amounts = None if name is None else [data.get(name) for *_, data in edges]
    ends = [[edge[end] for edge in edges] for end in (0, 1)]
    described = _described(list(nodes), columns, are_targets)
    return GraphParts(_edge_columns(ends, amounts, name), described, None, directed)


def _igraph_parts(graph: Any, weights: Any, bipartite: bool) -> GraphParts:
    columns = {name: graph.vs[name] for name in graph.vs.attributes()}
    pairs = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    are_targets = None
    if bipartite and "type" in columns:
        sides = np.array(columns.pop("type"), np.bool_)
        pairs = np.where(sides[pairs[:, :1]], pairs[:, ::-1], pairs)
        are_targets = sides.tolist() if (sides[pairs] == (False, True)).all() else None
    names = columns.get("name", [None])
    has_names = None not in names and len(set(names)) == graph.vcount()
    ids = objects(columns.pop("name")) if has_names else np.arange(graph.vcount())
    name = weight_name(graph.es.attributes(), weights)
    edges = _edge_columns(list(ids[pairs.T]), None if name is None else graph.es[name], name)
    return GraphParts(
        edges,
        _described(list(ids) if has_names else range(len(ids)), columns, are_targets),
        None,
        graph.is_directed(),
    )


def _pyg_parts(data: Any, directed: bool) -> GraphParts:
    if data.edge_index is None:
        raise InputError("the graph has no edge_index")
    x, weights = (_untensored(getattr(data, name, None)) for name in ("x", "edge_weight"))
    pairs = _untensored(data.edge_index).T
    if weights is None:
        # from_networkx keeps the name "weight", whether it is the edges' or the nodes'.
        named = np.asarray(_untensored(getattr(data, "weight", None)))
        weights = named if named.shape in ((len(pairs),), (len(pairs), 1)) else None
    return indexed_parts(pairs, weights, x, data.num_nodes, directed)


def _untensored(tensor: Any) -> Any:
    if not hasattr(tensor, "detach"):
        return tensor
    tensor = tensor.detach().cpu()
    tensor = tensor.float() if "bfloat" in str(tensor.dtype) else tensor
    if "sparse" not in str(tensor.layout):
        return tensor.numpy()
    cells = tensor.to_sparse_coo().coalesce()
    entries = cells.values().numpy(), tuple(cells.indices().numpy())
    return optional("scipy.sparse").coo_array(entries, tuple(cells.shape))


def indexed_parts(
    pairs: Array, weights: Array | None, attributes: Any, count: int | None, directed: bool
) -> GraphParts:
    """Pairs of row numbers.

    If each has its reverse, the graph is undirected and keeps one, unless `directed` is asked for.
    """
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError(f"edges must be pairs of row numbers, not {pairs.dtype} of {pairs.shape}")
    if weights is not None and weights.size != len(pairs):
        raise InputError(f"got {weights.size:,} weights for {len(pairs):,} edges")
    check_node_count(int(pairs.max(initial=0)), all_are_built=False)
    columns = {"source": pairs[:, 0], "target": pairs[:, 1]}
    columns |= {} if weights is None else {"weight": weights.ravel()}
    directed = directed or not _is_mirrored(pairs.astype(np.int64), columns.get("weight"))
    kept = slice(None) if directed else pairs[:, 0] <= pairs[:, 1]
    return GraphParts(
        {name: cells[kept] for name, cells in columns.items()}, attributes, count, directed
    )


def _is_mirrored(pairs: Array, weights: Array | None) -> bool:
    keys = [pairs[:, end] << 32 | pairs[:, 1 - end] for end in (0, 1)]
    if weights is None:
        return np.array_equal(np.sort(keys[0]), np.sort(keys[1]))
    forth, back = (np.lexsort((weights, key)) for key in keys)
    are_paired = np.array_equal(keys[0][forth], keys[1][back])
    return are_paired and np.array_equal(weights[forth], weights[back])
