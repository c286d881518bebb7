"""GraphML and GML, which networkx parses."""

import re
import warnings
from typing import Any

from ..._io.data_file import DataFile
from ..._util.errors import optional
from ..libraries import GraphParts, networkx_parts


def read_graphml(file: DataFile, weight: Any) -> tuple[GraphParts, list[str]]:
    networkx = optional("networkx")
    # It warns of ports and of keys without a type, neither of which matters here.
    with (
        file.open() as stream,
        file.parsing_as("GraphML"),
        warnings.catch_warnings(action="ignore"),
    ):
        graph = networkx.read_graphml(stream)
    # igraph writes n0, n1, ... as ids, and the user's own as names.
    is_numbered = all(node == f"n{place}" for place, node in enumerate(graph))
    return _parts(graph, ["name"] if is_numbered else [], weight, "GraphML")


def read_gml(file: DataFile, weight: Any) -> tuple[GraphParts, list[str]]:
    networkx, text = optional("networkx"), (file.in_utf8().content or b"").decode()
    # Without this flag, networkx refuses a file that repeats an edge.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    with file.parsing_as("GML"):
        graph = networkx.parse_gml(text, label=None)
    return _parts(graph, ["label", "name"], weight, "GML")


def _parts(
    graph: Any, id_attributes: list[str], weight: Any, kind: str
) -> tuple[GraphParts, list[str]]:
    defaults = graph.graph.get("node_default", {})
    nodes = {node: defaults | _plain(data) for node, data in graph.nodes(data=True)}
    ids, notes = {node: str(node) for node in nodes}, [kind]
    for attribute in id_attributes:
        names = {node: str(data[attribute]) for node, data in nodes.items() if attribute in data}
        if len(set(names.values()) - {""}) == len(nodes):
            nodes = {
                n: {k: v for k, v in data.items() if k != attribute} for n, data in nodes.items()
            }
            ids, notes = names, [kind, f"ids from {attribute!r}"]
            break
    for node, data in nodes.items():
        if str(data.get("id")) == str(node):
            del data["id"]
    usual = graph.graph.get("edge_default", {})
    edges = [(ids[u], ids[v], usual | data) for u, v, data in graph.edges(data=True)]
    named: dict[Any, Any] = {ids[node]: data for node, data in nodes.items()}
    return networkx_parts(named, edges, graph.is_directed(), weight), notes


def _plain(data: dict[str, Any]) -> dict[str, Any]:
    """Without nested records, which say how to draw a node."""
    return {name: value for name, value in data.items() if not isinstance(value, dict)}
