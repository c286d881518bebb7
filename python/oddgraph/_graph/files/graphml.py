"""GraphML. networkx decodes the values, but would drop nested graphs and some parallel edges."""

import warnings
from typing import Any
from xml.etree.ElementTree import Element

from ..._io.data_file import DataFile
from ..._util.errors import optional
from .records import Link, Record, Records, is_directed
from .xml_trees import only_graph, read_xml, required

_UNREAD = {
    "hyperedge": "it has hyperedges; make each a node that is linked to its members",
    "locator": "a <locator> puts part of the graph in another file; save it as one",
}
# What networkx makes of yEd's graphics.
_YED = ("x", "y", "shape_type")


def read_graphml(file: DataFile) -> Records:
    with file.parsing_as("GraphML"):
        root, space = read_xml(file)
        top = only_graph(file, root, space)
        for tag, problem in _UNREAD.items():
            if top.find(f".//{space}{tag}") is not None:
                file.fail(problem)
        values = _Values(root, space)
        nodes = [(required(own, "id"), values.of(own, "node")) for own in top.iter(f"{space}node")]
        graphs, by_default = list(top.iter(f"{space}graph")), top.get("edgedefault")
        links = [
            Link(
                required(edge, "source"),
                required(edge, "target"),
                values.of(edge, "edge"),
                _is_two_way(edge, graph.get("edgedefault", by_default)),
            )
            for graph in graphs
            for edge in graph.findall(f"{space}edge")
        ]
    # igraph writes n0, n1, ... as ids, and the user's own as names.
    is_numbered = all(node == f"n{place}" for place, (node, _) in enumerate(nodes))
    return Records(
        ["GraphML", *["nested graphs read as one"] * (len(graphs) > 1)],
        nodes,
        links,
        is_directed(links, by_default == "directed"),
        id_attributes=["name"] * is_numbered,
        drawing=_YED if top.find(f".//{space}data/*/{{*}}Geometry") is not None else (),
        # Gephi's keys go by these names, where networkx numbers them and igraph adds a prefix.
        is_from_drawing_tool=bool({"x", "r"} & values.keys.keys()),
    )


def _is_two_way(edge: Element, by_default: str | None) -> bool:
    directed = edge.get("directed")
    return by_default != "directed" if directed is None else directed.lower() not in ("true", "1")


class _Values:
    def __init__(self, root: Element, space: str) -> None:
        self._reader: Any = optional("networkx").GraphMLReader()
        self._reader.NS_GRAPHML = space.strip("{}")
        for key in root.findall(f"{space}key"):
            key.set("attr.name", key.get("attr.name") or required(key, "id"))
            if (default := key.find(f"{space}default")) is not None and not default.text:
                key.remove(default)
        # It warns of keys without a type, which hold text.
        with warnings.catch_warnings(action="ignore"):
            self.keys, defaults = self._reader.find_graphml_keys(root)
        self._defaults = {
            kind: {
                self.keys[key]["name"]: value
                for key, value in defaults.items()
                if self.keys[key]["for"] in (kind, "all", None)
            }
            for kind in ("node", "edge")
        }

    def of(self, element: Element, kind: str) -> Record:
        own: Record = self._reader.decode_data_elements(self.keys, element)
        return self._defaults[kind] | own
