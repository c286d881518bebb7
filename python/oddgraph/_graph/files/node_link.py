"""JSON with a list of nodes and a list of links, as networkx, D3 and Cytoscape write it."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ..._io.data_file import BLOCK, DataFile
from ..._io.json_files import arrays_in
from ..._table.names import usual_names
from ..._table.roles import bind, end_candidates
from ..._table.table import Table
from ..._util.arrays import objects
from ..._util.errors import InputError
from ..._util.words import some
from ..id_columns import id_name
from .options import Options
from .records import Link, Record, Records, is_directed, names_in

_LINKS = ("links", "edges")
# Cytoscape, graphology and the JSON Graph Format put an item's own fields in these.
_WRAPPERS = ("data", "attributes", "metadata")
_NAMES = ("key", "name", "label")


class _Lists(NamedTuple):
    nodes: list[Any]
    links: list[Any]
    settings: Record
    """The fields of the objects round them."""


def read_node_link(file: DataFile, options: Options) -> Records | None:
    """None if the file is anything else, such as a log."""
    if (lists := _lists_in(file)) is None:
        return None
    is_cytoscape = "elements" in lists.settings or all(map(_is_element, lists.nodes))
    with file.parsing_as("node-link JSON"):
        nodes = [_fields(node, is_cytoscape) for node in lists.nodes]
        edges = [_link_fields(link, is_cytoscape) for link in lists.links]
        if (ends := _ends(file, edges, options)) is None:
            return None
        field = _id_field(file, nodes, ends, options)
        ids = [_text(node.pop(field, None) if field else at) for at, node in enumerate(nodes)]
    naming = [options.id] if options.id else [*usual_names(names_in(nodes), "id"), *_NAMES]
    by_default = _is_directed_by_default(file, lists.settings)
    links = [
        Link(_text(source), _text(target), data, not by_default or data.get("undirected") is True)
        for source, target, data in zip(ends[::2], ends[1::2], edges, strict=True)
    ]
    outer = names_in(node for node in lists.nodes if is_cytoscape and _is_element(node))
    return Records(
        ["node-link JSON", f"id is {field!r}" if field else "links by position"],
        list(zip(ids, nodes, strict=True)),
        links,
        is_directed(links, by_default),
        id_attributes=[] if field else [*map(str, naming)],
        may_repeat_id=("id", "label", "name", *["value", "SUID", "shared_name"] * is_cytoscape),
        may_weigh_by_value=True,
        drawing=["selected"] * is_cytoscape,
        unread_drawing=[name for name in outer if name not in ("data", "group")],
        # Only networkx writes this flag.
        is_from_drawing_tool="multigraph" not in lists.settings,
    )


def _lists_in(file: DataFile) -> _Lists | None:
    if file.start().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        file = file.in_utf8()
    paths = [path.split(".") for path in arrays_in(file)]
    places = {(*path[:-1],) for path in paths if path[-1] in ("nodes", "elements", *_LINKS)}
    if not places or (document := _only_document(file)) is None:
        return None
    found = [lists for place in places if (lists := _lists_at(file, document, place))]
    if len(found) > 1:
        file.fail(f"it holds {len(found)} graphs; save one graph in each file")
    return found[0] if found else None


def _only_document(file: DataFile) -> Any:
    """None for a series of documents, or a damaged one, which the reader of tables explains."""
    start = file.start(BLOCK).decode("utf-8-sig", "replace").strip()
    with suppress(ValueError, RecursionError):
        # A long log is not loaded only to find that out.
        if json.JSONDecoder().raw_decode(start)[1] < len(start):
            return None
    if not start.startswith("{"):
        return None
    text = file.in_utf8().content or b""
    with suppress(ValueError, RecursionError):
        return json.loads(text) if b'"nodes"' in text or b'"elements"' in text else None
    return None


def _lists_at(file: DataFile, holder: Record, place: tuple[str, ...]) -> _Lists | None:
    settings = holder
    for key in place:
        if not isinstance(inner := holder.get(key), dict):
            return None
        holder, settings = inner, settings | inner
    if isinstance(items := holder.get("elements"), list) and all(map(_is_element, items)):
        links = [item for item in items if _is_edge_element(item)]
        return _Lists([item for item in items if not _is_edge_element(item)], links, settings)
    nodes = holder.get("nodes")
    if isinstance(nodes, dict) and all(isinstance(own, dict) for own in nodes.values()):
        nodes = [own | {"id": node} for node, own in nodes.items()]
    lists = [holder[name] for name in _LINKS if isinstance(holder.get(name), list)]
    if not (isinstance(nodes, list) and nodes and lists):
        return None
    if len(lists) > 1 and all(lists) and lists[0] != lists[1]:
        file.fail("both 'links' and 'edges' hold edges; save them as one list")
    return _Lists(nodes, max(lists, key=len), settings)


def _is_element(item: Any) -> bool:
    """Of Cytoscape, which has even the id within `data`."""
    return isinstance(item, dict) and isinstance(item.get("data"), dict) and "id" not in item


def _is_edge_element(item: Record) -> bool:
    return item.get("group") != "nodes" and item["data"].keys() >= {"source", "target"}


def _is_directed_by_default(file: DataFile, settings: Record) -> bool:
    # graphology has the flag among its options.
    kind = own.get("type") if isinstance(own := settings.get("options"), dict) else None
    if (flag := settings.get("directed", kind in ("directed", "mixed"))) not in (0, 1, None):
        file.fail(f"its 'directed' is {flag!r}; write true or false")
    return bool(flag)


def _fields(item: Any, is_cytoscape: bool) -> Record:
    if not isinstance(item, dict):
        return {"id": item}
    if is_cytoscape and _is_element(item):
        return dict(_flattened(item["data"]))
    fields = dict(item)
    for wrapper in (name for name in _WRAPPERS if isinstance(item.get(name), dict)):
        # A field that both have keeps its dotted name.
        if fields.keys().isdisjoint(item[wrapper]):
            fields |= fields.pop(wrapper)
    return dict(_flattened(fields))


def _link_fields(item: Any, is_cytoscape: bool) -> Record:
    if isinstance(item, list) and len(item) in (2, 3):
        item = dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        raise ValueError(f"the link {item!r} is not an object")
    # D3's simulation puts the whole node at each end.
    nodes = {end: own for end in ("source", "target") if isinstance(own := item.get(end), dict)}
    ends = {end: own.get("id", own.get("index")) for end, own in nodes.items()}
    return _fields(item | {end: own for end, own in ends.items() if own is not None}, is_cytoscape)


def _flattened(fields: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _text(value: Any) -> str:
    """Ids from a file are text. A list is a tuple, which networkx allows as an id."""
    if isinstance(value, list):
        return str(_as_tuple(value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _as_tuple(value: Any) -> Any:
    return tuple(map(_as_tuple, value)) if isinstance(value, list) else value


def _as_table(file: DataFile, records: list[Record], names: list[str]) -> Table:
    cells = {name: objects([_text(own.get(name)) for own in records]) for name in names}
    return Table(file.origin, [*names], cells, len(records), first_row=1)


def _ends(file: DataFile, edges: list[Record], options: Options) -> list[Any] | None:
    """The source and then the target of each link. None if they have none."""
    if not edges:
        return []
    schema = replace(options.schema, weight=False)
    try:
        pairs = end_candidates(Table(file.origin, [*names_in(edges)], {}, 0), schema)
    except InputError:
        return None
    names = list(dict.fromkeys(str(name) for pair in pairs for name in pair))
    if len(pairs) > 1:
        schema = bind(_as_table(file, edges, names), schema)
        names = [str(schema.source), str(schema.target)]
    return [edge.get(name) for edge in edges for name in names]


def _id_field(file: DataFile, nodes: list[Record], ends: list[Any], options: Options) -> str | None:
    """The field of the nodes by which links name them. None if they go by position."""
    names, linked = names_in(nodes), set(map(_text, ends)) - {""}

    def names_every_end(name: str) -> bool:
        return linked <= {_text(node.get(name)) for node in nodes}

    usual = [*map(str, usual_names(names, "id"))]
    declared: Any = (
        id_name(_as_table(file, nodes, usual), lambda: [objects(linked)])
        if options.id is None
        else Table(file.origin, [*names], {}, 0).find("id", options.id)
    )
    if declared is not None and names_every_end(declared):
        return str(declared)
    if all(type(end) is int and 0 <= end < len(nodes) for end in ends):
        return None
    for name in (name for name in _NAMES if name in names and options.id is None):
        if names_every_end(name):
            return name
    if declared is None:
        file.fail(
            f"its links name nodes such as {some(sorted(linked))}, but not by position or by an "
            f"id; choose among {some(names, 12)} with the id option (--id)"
        )
    return str(declared)
