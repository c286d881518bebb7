"""GML, whose syntax networkx parses."""

import re
from typing import Any

from ..._io.data_file import DataFile
from ..._util.errors import optional
from .records import Link, Records, is_directed

# Text and comments come first, so that nothing within them is respelled.
_ODD_NUMBERS = re.compile(
    r'"[^"]*"|#.*|(?<![\w.])(\d+)(?=[eE][+-]?\d)|\b(Inf|NaN|inf|nan)\b(?![ \t]+["\d[])'
)


def read_gml(file: DataFile) -> Records:
    networkx, text = optional("networkx"), (file.in_utf8().content or b"").decode()
    with file.parsing_as("GML"):
        # As an attribute of an empty graph, the file comes back as it is written. A graph of its
        # own would turn undirected edges round, and refuse some parallel ones.
        wrapped = f"graph [ file [ {_ODD_NUMBERS.sub(_respelled, text)}\n] ]"
        graphs = _all(networkx.parse_gml(wrapped).graph["file"], "graph")
        if len(graphs) != 1:
            file.fail(f"it holds {len(graphs)} graphs; save one graph in each file")
        nodes = [(_taken(node, "id"), node) for node in _all(graphs[0], "node")]
        directed = _is_directed(graphs[0], by_default=False)
        links = [
            Link(
                _taken(edge, "source"),
                _taken(edge, "target"),
                edge,
                not _is_directed(edge, directed),
            )
            for edge in _all(graphs[0], "edge")
        ]
    ids = {node for node, _ in nodes}
    for end in (end for link in links for end in link[:2] if end not in ids):
        file.fail(f"an edge ends at {end!r}, which is not the id of a node; export it again")
    return Records(
        ["GML"],
        nodes,
        links,
        is_directed(links, directed),
        id_attributes=["label", "name"],
        may_weigh_by_value=True,
        drawing=("graphics", "LabelGraphics"),
    )


def _respelled(match: re.Match[str]) -> str:
    """igraph writes 1e-05 and Inf, which networkx knows only as 1.0e-05 and INF."""
    return f"{match[1]}.0" if match[1] else match[2].upper() if match[2] else match[0]


def _is_directed(record: dict[str, Any], by_default: bool) -> bool:
    """The graph says so, and in a mixed graph each edge may."""
    return record.get("directed", by_default) not in (0, "0")


def _all(record: dict[str, Any], key: str) -> list[Any]:
    found = record.get(key, [])
    return found if isinstance(found, list) else [found]


def _taken(record: dict[str, Any], key: str) -> str:
    if isinstance(value := record.pop(key, []), list | dict):
        raise ValueError(f"a node or an edge lacks its one {key}")
    return str(value)
