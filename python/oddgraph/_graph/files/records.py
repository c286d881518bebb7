"""Nodes and edges as a file lists them, and the graph that they mean, whatever the format."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from ..._table.names import usual_names
from ..._util.errors import InputError, is_number
from ..._util.words import counted, listed
from ..libraries import GraphParts, networkx_parts, weight_name
from .drawing import drawing_attributes
from .options import Options

Record: TypeAlias = dict[str, Any]
Nodes: TypeAlias = dict[str, Record]


class Link(NamedTuple):
    source: str
    target: str
    data: Record
    is_two_way: bool = False
    """In a directed graph, such an edge stands for an edge each way."""


@dataclass(frozen=True)
class Records:
    notes: Sequence[str]
    """The format, and how it was read."""
    nodes: Sequence[tuple[str, Record]]
    links: Sequence[Link]
    directed: bool
    bipartite: bool = False
    id_attributes: Sequence[str] = ()
    """The first of these that names every node apart replaces the file's ids."""
    may_repeat_id: Collection[str] = ("id", "label")
    may_weigh_by_value: bool = False
    drawing: Collection[str] = ()
    """The attributes that the format keeps for drawing."""
    unread_drawing: Collection[str] = ()
    """What it says of drawing outside the attributes."""
    is_from_drawing_tool: bool = False


def is_directed(links: Sequence[Link], by_default: bool) -> bool:
    """For a format in which each edge may have a kind of its own."""
    return not all(link.is_two_way for link in links) if links else by_default


def names_in(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def graph_parts(records: Records, options: Options) -> tuple[GraphParts, list[str]]:
    notes, nodes = list(records.notes), _merged(records.nodes)
    ids = _ids(records, nodes, notes)
    unused = _unused_attributes(records, nodes, ids, options, notes)
    bipartite = records.bipartite if options.bipartite is None else bool(options.bipartite)
    nodes = {
        ids.get(node, node): {name: value for name, value in data.items() if name not in unused}
        for node, data in nodes.items()
    }
    links = _weighed(records, options, notes)
    edges = [(ids.get(u, u), ids.get(v, v), data) for u, v, data, _ in links]
    if bipartite:
        _take_igraphs_sides(nodes, edges)
    elif records.directed and options.directed in (None, True):
        pairs = zip(edges, links, strict=True)
        back = [(v, u, data) for (u, v, data), link in pairs if link.is_two_way and u != v]
        notes += [f"{counted(len(back), 'undirected edge')} taken both ways"] * bool(back)
        edges += back
    parts = networkx_parts(nodes, edges, records.directed, options.schema.weight, bipartite)
    currencies = _currencies([data for *_, data in edges], options)
    return parts._replace(edges=parts.edges | currencies, bipartite=bipartite), notes


def _merged(listing: Sequence[tuple[str, Record]]) -> Nodes:
    nodes: Nodes = {}
    for node, data in listing:
        if (earlier := nodes.setdefault(node, data)) is not data:
            if differing := [name for name in data if earlier.get(name, data[name]) != data[name]]:
                raise InputError(
                    f"node {node!r} is listed twice, with different values of {differing[0]!r}; "
                    "give each node its own id"
                )
            earlier.update(data)
    return nodes


def _ids(records: Records, nodes: Nodes, notes: list[str]) -> dict[str, str]:
    """The new id of each node, if an attribute holds them. That attribute is taken out."""
    for attribute in records.id_attributes:
        ids = {node: str(data[attribute]) for node, data in nodes.items() if attribute in data}
        # An end that is not listed could bear another node's name.
        are_listed = all(link.source in ids and link.target in ids for link in records.links)
        if nodes and are_listed and len(set(ids.values()) - {""}) == len(nodes):
            for data in nodes.values():
                del data[attribute]
            notes.append(f"ids from {attribute!r}")
            return ids
    return {}


def _unused_attributes(
    records: Records, nodes: Nodes, ids: dict[str, str], options: Options, notes: list[str]
) -> set[str]:
    columns: dict[str, dict[str, Any]] = {}
    for node, data in nodes.items():
        for name, value in data.items():
            if value is not None:
                columns.setdefault(name, {})[node] = value
    copies = {
        name
        for name in records.may_repeat_id
        if all(str(own) in (node, ids.get(node)) for node, own in columns.get(name, {}).items())
    }
    drawn = {*records.drawing, *drawing_attributes(columns, records.is_from_drawing_tool)}
    drawing = [name for name in columns if name in drawn and name not in options.typed]
    nested = [
        name
        for name, cells in columns.items()
        if name not in drawing and any(map(_is_nested, cells.values()))
    ]
    for reason, names in ("drawing", [*drawing, *records.unread_drawing]), ("nested", nested):
        notes += [f"{reason} attributes left out ({listed(names, 12)})"] * bool(names)
    return {*drawing, *nested, *copies.difference(options.typed)}


def _is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, dict | list) for item in value)
    return isinstance(value, dict)


def _weighed(records: Records, options: Options, notes: list[str]) -> Sequence[Link]:
    """The links, whose `value` is their weight where the format has it so."""
    links, chosen = records.links, options.schema.weight
    name: Any = weight_name(names_in(link.data for link in links), chosen)
    if name is None and chosen is None and records.may_weigh_by_value:
        values = [link.data.get("value") for link in links]
        if (given := [own for own in values if own is not None]) and all(map(is_number, given)):
            notes.append("weight is 'value'")
            return [
                link._replace(data=link.data | {"weight": link.data.get("value")}) for link in links
            ]
    for link in links if name is not None else ():
        if isinstance(link.data.get(name), dict | list):
            raise InputError(
                f"the edge from {link.source!r} to {link.target!r} has several values of "
                f"{name!r}; give it one, or leave the weights out (weight=False, --unweighted)"
            )
    notes += [f"weight is {name!r}"] * (name is not None)
    return links


def _take_igraphs_sides(nodes: Nodes, edges: Sequence[tuple[str, str, Record]]) -> None:
    """It calls them `type`, as users call much else, so every edge must join the two kinds."""
    types = {node: data.get("type") for node, data in nodes.items()}
    are_sides = all(own in (0, 1) for own in types.values())
    are_sides = are_sides and all(types.get(u) != types.get(v) for u, v, _ in edges)
    if are_sides and "bipartite" not in names_in(nodes.values()):
        for data in nodes.values():
            data["bipartite"] = data.pop("type")


def _currencies(edges: Sequence[Record], options: Options) -> dict[str, list[Any]]:
    """Amounts in several currencies must not be added up, here as in a table."""
    names = names_in(edges)
    wanted = {*usual_names(names, "currency"), options.schema.currency}
    return {name: [data.get(name) for data in edges] for name in names if name in wanted}
