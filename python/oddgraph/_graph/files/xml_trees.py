"""Parses an XML file without fetching or expanding anything."""

from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat

from ..._io.data_file import DataFile


def read_xml(file: DataFile) -> tuple[Element, str]:
    """The root, and its namespace in braces, which each version of a format spells otherwise."""

    def refuse(name: str, *_: object) -> None:
        file.fail(
            f"it defines the XML entity {name!r}, which is never expanded; write its text out"
        )

    content, scanner = file.read(), expat.ParserCreate()
    scanner.EntityDeclHandler = refuse
    scanner.Parse(content, True)
    root = fromstring(content)
    return root, root.tag[: root.tag.find("}") + 1]


def only_graph(file: DataFile, root: Element, space: str) -> Element:
    if len(graphs := root.findall(f"{space}graph")) != 1:
        file.fail(f"it holds {len(graphs)} graphs; save one graph in each file")
    return graphs[0]


def required(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise ValueError(f"<{element.tag.rpartition('}')[2]}> lacks its {name}")
    return value
