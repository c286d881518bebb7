"""GEXF of any version. networkx knows only some, and loses nested nodes and parallel edges."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from ..._io.data_file import DataFile
from .records import Link, Record, Records, is_directed
from .xml_trees import only_graph, read_xml, required

_INTEGERS = ("integer", "int", "long", "short", "byte", "biginteger")
_FLOATS = ("float", "double", "bigdecimal")
_FLAGS = {"true": True, "1": True, "false": False, "0": False}
_VIZ = ("position", "size", "color", "shape")
_LIST_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))""")


def read_gexf(file: DataFile) -> Records:
    with file.parsing_as("GEXF"):
        root, space = read_xml(file)
        graph = only_graph(file, root, space)
        of_nodes, of_edges = (_Attributes(graph, space, kind) for kind in ("node", "edge"))
        elements = list(graph.iter(f"{space}node"))
        nodes = [(required(node, "id"), of_nodes.of(node, "label")) for node in elements]
        by_default = graph.get("defaultedgetype", "undirected")
        edges = [(edge, edge.get("type", by_default)) for edge in graph.iter(f"{space}edge")]
        links = [
            Link(
                required(edge, "source"),
                required(edge, "target"),
                of_edges.of(edge, "weight"),
                kind != "directed",
            )
            for edge, kind in edges
        ]
    # A mutual edge is two directed ones, in a graph that has those.
    has_mutual = by_default == "directed" and any(kind == "mutual" for _, kind in edges)
    tags = {part.tag.rpartition("}")[2] for node in elements for part in node}
    return Records(
        ["GEXF", *["all its times as one graph"] * (graph.get("mode") == "dynamic")],
        nodes,
        links,
        has_mutual or is_directed(links, by_default == "directed"),
        unread_drawing=[f"viz:{tag}" for tag in _VIZ if tag in tags],
    )


class _Attributes:
    """Those that are declared for nodes, or for edges."""

    def __init__(self, graph: Element, space: str, kind: str) -> None:
        self._space = space
        # Gephi uses these without declaring them.
        self._declared = {"weight": ("weight", "double"), "label": ("label", "string")}
        self._defaults: Record = {}
        for own in graph.iterfind(f"{space}attributes[@class='{kind}']/{space}attribute"):
            key, type = required(own, "id"), own.get("type", "string").lower()
            name = key if key == "weight" and kind == "edge" else own.get("title", key)
            self._declared[key] = name, type
            if default := own.findtext(f"{space}default", "").strip():
                self._defaults[name] = _value(default, type)

    def of(self, element: Element, inline: str) -> Record:
        """`inline` is the one that the element's own tag may hold."""
        data = dict(self._defaults)
        if (text := element.get(inline)) is not None:
            data[inline] = _value(text, "double" if inline == "weight" else "string")
        values: dict[str, dict[str, Any]] = {}
        for own in element.iterfind(f"{self._space}attvalues/{self._space}attvalue"):
            # Version 1.0 says "id".
            if (key := own.get("for") or required(own, "id")) not in self._declared:
                raise ValueError(f"the attribute {key!r} is not declared")
            (name, type), text = self._declared[key], required(own, "value")
            values.setdefault(name, {})[text] = _value(text, type)
        # One that changes over time stays nested, since no single value is right.
        return data | {n: own if len(own) > 1 else own.popitem()[1] for n, own in values.items()}


def _value(text: str, type: str) -> Any:
    if type.startswith("list"):
        return [_value(item, type.removeprefix("list")) for item in _items(text.strip())]
    if type not in (*_INTEGERS, *_FLOATS, "boolean"):
        return text
    if not (text := text.strip()):
        return None
    if type == "boolean":
        return _FLAGS[text.lower()]
    return int(text) if type in _INTEGERS and text.lstrip("+-").isdecimal() else float(text)


def _items(text: str) -> list[str]:
    """[a, b] since version 1.3, and a|b, a;b or a,b before it."""
    if text.startswith("[") and text.endswith("]"):
        items = ["".join(groups) for groups in _LIST_ITEM.findall(text[1:-1])]
    else:
        items = re.split("[|;,]", text)
    return [item.strip() for item in items if item.strip()]
