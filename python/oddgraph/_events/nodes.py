"""Who the core's nodes are in a series, and the keys that stand for them between batches."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._graph.ids import SIDES, NodeIds, side_and_id
from .._graph.nodes import on_two_sides
from .._table.categories import folded, in_one_spelling
from .._table.columns import as_column
from .._table.factorize import factorize, recode
from .._table.ids import canonical_id
from .._util.arrays import Array, Codes, objects, plain
from .._util.jobs import current_job
from .events import Events

Keys: TypeAlias = NDArray[np.uint64]


class Shape(NamedTuple):
    directed: bool
    bipartite: bool = False
    by: Hashable | None = None
    verbatim: bool = False


@dataclass(frozen=True)
class NodeMap:
    """In a series that is split `by` a column, an id has a node for each part that it is in."""

    ids: NodeIds
    directed: bool
    has_weights: bool
    by: Hashable | None = None
    id_of: Array | None = None
    part_of: Array | None = None
    verbatim: bool = False

    def __len__(self) -> int:
        return len(self.ids if self.id_of is None else self.id_of)

    def for_nodes(self, values: Array) -> Array:
        """A value for each id as one for each node."""
        return values if self.id_of is None else values[self.id_of]

    def _id_numbers(self, nodes: Array) -> Array:
        return nodes if self.id_of is None else self.id_of[nodes]

    def names(self, nodes: Array) -> list[Hashable]:
        return list(self.ids.ascending[self._id_numbers(nodes)].tolist())

    def part(self, node: int) -> str:
        """What follows the node's name or its reason, if the series is split."""
        if self.part_of is None:
            return ""
        return f" ({self.by} is {'empty' if self.part_of[node] is None else self.part_of[node]})"

    def side(self, node: int) -> str | None:
        split = self.ids.second_side
        return None if split is None else SIDES[int(self._id_numbers(np.array(node)) >= split)]


def map_nodes(events: Events, shape: Shape) -> tuple[NodeMap, Codes, Codes]:
    """The nodes, and the tails and heads of the events among them."""
    directed, bipartite, by, verbatim = shape
    ids, tails, heads = NodeIds(events.ids), events.tails, events.heads
    if bipartite:
        labels, second_side, [tails, heads] = on_two_sides(events.ids, [], tails, heads)
        ids = NodeIds(labels, None, second_side)
    node_map = NodeMap(ids, directed, events.weights is not None)
    if by is not None and events.parts is not None and events.part_of is not None:
        names, part = events.parts, events.part_of
        if not verbatim and names.dtype == object:
            names, [new_codes] = factorize(objects(in_one_spelling(names, part)))
            part = recode(part, new_codes)
        events, parts = replace(events, parts=names), len(names) + 1
        part = np.minimum(part, parts - 1)
        used, [tails, heads] = factorize(
            *(e.astype(np.int64) * parts + part for e in (tails, heads))
        )
        node_map = replace(
            node_map,
            by=by,
            id_of=used // parts,
            part_of=events.part_names(used % parts),
            verbatim=verbatim,
        )
    return node_map, tails, heads


def in_windows(
    events: Events, window_of: Array, windows: int, shape: Shape
) -> tuple[_core.Series, NodeMap]:
    nodes, tails, heads = map_nodes(events, shape)
    rows, window_of = (tails, heads, events.weights), plain(window_of, np.uint32)
    return _core.Series(len(nodes), shape.directed, rows, window_of, windows, current_job()), nodes


def keys_of(labels: Array) -> Keys:
    if labels.dtype == np.int64:
        return plain(labels, np.int64).view(np.uint64)
    return _core.keys_of(labels.tolist())


def _as_targets(keys: Keys) -> Keys:
    return _core.keys_within(np.ones_like(keys), keys)


def id_keys(ids: NodeIds) -> Keys:
    keys, split = keys_of(ids.ascending), ids.second_side
    return keys if split is None else np.append(keys[:split], _as_targets(keys[split:]))


def node_keys(node_map: NodeMap) -> Keys:
    keys = node_map.for_nodes(id_keys(node_map.ids))
    if node_map.part_of is None:
        return keys
    parts = ["" if part is None else part for part in node_map.part_of]
    parts = parts if node_map.verbatim else list(map(cache(folded), parts))
    return _core.keys_within(_core.keys_of(parts), keys)


def ignored_keys(ignore: Any, *, bipartite: bool, verbatim: bool) -> Keys:
    """With two sides, an id means both unless it names one, as ``("source", 7)`` does."""
    labels = factorize(as_column(ignore, "ignore"))[0].tolist()
    named = [side_and_id(label) if bipartite else (None, label) for label in labels]
    named = named if verbatim else [(side, canonical_id(label)) for side, label in named]
    sources, targets = (
        _core.keys_of([label for own, label in named if own in (None, side)]) for side in SIDES
    )
    return np.append(sources, _as_targets(targets)) if bipartite else sources
