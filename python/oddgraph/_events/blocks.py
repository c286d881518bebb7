"""A series a block of windows at a time, which may stay in its Parquet files until needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _core
from .._io.parquet import Fragment
from .._util.arrays import Array, Codes, Floats, plain
from .._util.errors import InputError
from .._util.jobs import current_job
from .events import Selection
from .nodes import Keys, Shape, map_nodes, node_keys
from .strays import Axis
from .survey import STRIP, StoredLog, Survey

EVENTS = 1 << 21
"""What a block holds, unless its look-back or one window calls for more."""


# A block is this many times its look-back, which is work done twice.
_OWN_SHARE = 4


class BlockPlan:
    """Cuts a run of windows into blocks, going by about how many events each window has."""

    def __init__(self, sizes: Array) -> None:
        self._before, self._busy = np.append(0, np.cumsum(sizes)), np.flatnonzero(sizes)
        self.windows = len(sizes)

    def pieces(self, windows: range) -> Iterator[range]:
        return self.blocks(windows, lambda start: start)

    def blocks(self, windows: range, look_back: Callable[[int], int]) -> Iterator[range]:
        """`look_back` gives the first window that a block must see, from its start."""
        start = windows.start
        while start < windows.stop:
            stop = self._reaching(start, EVENTS)
            past = self._before[stop] - self._before[look_back(stop)]
            stop = min(max(stop, self._reaching(start, _OWN_SHARE * past)), windows.stop)
            yield range(start, stop)
            start = stop

    def _reaching(self, start: int, events: int) -> int:
        stop = self._before.searchsorted(self._before[start] + events, "right") - 1
        return max(int(stop), start + 1)

    def piece_up_to(self, window: int) -> range:
        start = self._before.searchsorted(self._before[window + 1] - EVENTS)
        return range(min(int(start), window), window + 1)

    def busy_before(self, window: int, count: int) -> int:
        """The window from which `count` windows with events lead up to this one, or else 0."""
        place = int(self._busy.searchsorted(window)) - count
        return int(self._busy[place]) if place > 0 else 0


@dataclass(frozen=True)
class WindowReader:
    """What a worker needs to build windows in the numbering of the whole series."""

    log: StoredLog
    axis: Axis
    shape: Shape
    selection: Selection
    keys: Keys
    """Of the nodes, ascending."""
    node_of_key: Codes

    def read(self, fragment: Fragment, windows: range) -> list[Array]:
        """Tails, heads, windows and any weights."""
        events = self.selection.of(self.log.read(fragment)[1])
        window_of = self.axis.locate(events.times) - windows.start
        is_kept = (window_of >= 0) & (window_of < len(windows))
        events, window_of = events.take(is_kept), plain(window_of[is_kept], np.uint32)
        node_map, *ends = map_nodes(events, self.shape)
        keys = node_keys(node_map)
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        is_unknown = self.keys[places] != keys
        if is_unknown.any() and any(is_unknown[end].any() for end in ends):
            raise InputError(f"{fragment.origin} has changed since it was opened; read it again")
        nodes = self.node_of_key[places]
        weights = [] if events.weights is None else [events.weights]
        return [nodes[ends[0]], nodes[ends[1]], window_of, *weights]


@dataclass(frozen=True)
class StoredPart:
    reader: WindowReader
    fragments: list[Fragment]
    windows: range

    def load(self) -> _core.Series:
        batches = [self.reader.read(fragment, self.windows) for fragment in self.fragments]
        batches, empty = [own for own in batches if len(own[0])], np.empty(0, np.uint32)
        columns = zip(*(batches or [[empty, empty, empty]]), strict=True)
        tails, heads, window_of, *weights = map(np.concatenate, columns)
        del batches, columns
        rows, nodes = (tails, heads, weights[0] if weights else None), len(self.reader.keys)
        return _core.Series(
            nodes, self.reader.shape.directed, rows, window_of, len(self.windows), current_job()
        )


class StoredWindows:
    """Stands in for the core's series."""

    def __init__(
        self,
        found: Survey,
        fragments: Sequence[Fragment],
        axis: Axis,
        shape: Shape,
        selection: Selection,
    ) -> None:
        self.node_map, _, _ = map_nodes(selection._replace(span=None).of(found.named), shape)
        order = np.argsort(keys := node_keys(self.node_map)).astype(np.uint32)
        self._reader = WindowReader(found.log, axis, shape, selection, keys[order], order)
        self._fragments, self._count = fragments, axis.count
        self._earliest, self._latest, self._typical = (
            axis.locate(np.concatenate(times)) for times in zip(*found.zone_maps, strict=True)
        )
        self._first_strips = np.cumsum([0, *(len(own.typical) for own in found.zone_maps)])
        self._held: tuple[range, _core.Series] | None = None
        self.loops = 0 if shape.bipartite else found.equal_ends

    def sizes(self) -> Array:
        """Estimates of the events in each window."""
        return STRIP * np.bincount(self._typical[self._typical >= 0], minlength=self._count)

    def part(self, first: int, stop: int) -> StoredPart:
        return StoredPart(self._reader, list(self._covering(first, stop)), range(first, stop))

    def _covering(self, first: int, stop: int) -> Iterator[Fragment]:
        strips = np.flatnonzero((self._earliest < stop) & (self._latest >= first))
        owners = self._first_strips.searchsorted(strips, "right") - 1
        for owner in np.unique(owners).tolist():
            own = strips[owners == owner] - self._first_strips[owner]
            yield self._fragments[owner].narrowed(int(own[0]) * STRIP, int(own[-1] + 1) * STRIP)

    def edges(self, window: int) -> tuple[Codes, Codes, Floats]:
        """Reads a piece at a time, onwards or back, as the windows are being asked for."""
        if self._held is None or window not in self._held[0]:
            if window == (0 if self._held is None else self._held[0].stop):
                piece = next(self._plan.pieces(range(window, self._count)))
            else:
                piece = self._plan.piece_up_to(window)
            self._held = piece, self.part(piece.start, piece.stop).load()
        piece, series = self._held
        return series.edges(window - piece.start)

    @cached_property
    def _plan(self) -> BlockPlan:
        return BlockPlan(self.sizes())

    @cached_property
    def repeats(self) -> int:
        """Costs a pass over the log."""
        pieces = self._plan.pieces(range(self._count))
        return sum(self.part(piece.start, piece.stop).load().repeats for piece in pieces)


Windows = _core.Series | StoredWindows
Part = _core.Series | StoredPart


def loaded(part: Part) -> _core.Series:
    return part.load() if isinstance(part, StoredPart) else part
