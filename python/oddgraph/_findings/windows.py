"""Results that score the windows of a series."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from datetime import tzinfo
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._events.series import GraphSeries
from .._graph.edge_index import EdgeIndex
from .._table.reading import Provenance
from .._table.times import window_names
from .._util.arrays import Array, frozen
from .._util.errors import InputError, check_window
from .._util.words import counted
from .pictures import BesideUsual, Change, History, Snapshot, Timeline
from .result import MOST_ROWS, Result

# The windows that a node's history shows around the odd one.
_BEFORE, _AFTER = 45, 10


class Focus(Protocol):
    """One node in one window."""

    def history(self) -> History | BesideUsual: ...

    def change(self) -> Change: ...


class WindowResult(Result):
    """Every array has a value for each window."""

    def __init__(self, start: Array, zone: tzinfo, series: GraphSeries | None) -> None:
        """A stream keeps no `series`."""
        self._start, self.zone, self._series = frozen(start), zone, series
        self.provenance = Provenance() if series is None else series._provenance

    @property
    def start(self) -> Array:
        """When each window starts: numbers, or datetime64 in UTC."""
        return self._start

    @abstractmethod
    def timeline_picture(self, top: int) -> Timeline: ...

    @abstractmethod
    def focus(self, window: int | None, node: Hashable) -> Focus: ...

    def _pictured(self, window: int | None) -> int:
        """By default the oddest."""
        if not (windows := self.top(1) if window is None else [window]):
            raise InputError("no window has been judged, so there is nothing to draw")
        return check_window(windows[0], len(self._start))

    def _window_names(self, windows: ArrayLike) -> list[str]:
        return window_names(self._start[np.asarray(windows, np.int64)], self.zone)

    def _overview(self) -> list[str]:
        if self._series is None:
            return []
        first, last = self._window_names([0, -1])
        return self._read_lines(f"{self._series._contents()}. Windows start from {first} to {last}")

    def report_context(self, top: int) -> dict[str, Any]:
        series, windows = self._series, len(self._start)
        return {
            "read": counted(windows, "window") if series is None else series._contents(),
            "window": None if series is None else series.window,
            "span": self._window_names([0, -1] if windows else []),
            "zone": str(self.zone) if self._start.dtype.kind == "M" else None,
            "windows": windows,
            "has_events": series is not None,
            "overview": self.timeline_picture(top),
            "ranking": self.ranking(MOST_ROWS),
        }


def window_title(start: Array, zone: tzinfo, window: int) -> str:
    [name] = window_names(start[[window]], zone)
    return name if start.dtype.kind == "M" else f"time {name}"


def windows_around(window: int, count: int) -> range:
    return range(max(window - _BEFORE, 0), min(window + _AFTER + 1, count))


def last_with_events(
    start: Array, zone: tzinfo, windows: Iterable[int], edges_of: Callable[[int], EdgeIndex]
) -> Snapshot | str:
    """The first of the windows that has any."""
    for window in windows:
        if edges := edges_of(window):
            return Snapshot(
                window_title(start, zone, window), edges, np.zeros(len(edges), np.bool_)
            )
    return "No earlier window has events"
