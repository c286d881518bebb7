"""Cuts a run of windows into blocks, going by about how many events each window has."""

from collections.abc import Callable, Iterator

import numpy as np

from .._util.arrays import Array

EVENTS = 1 << 21
"""What a block holds, unless its look-back or one window calls for more."""
# A block is this many times its look-back, which is work done twice.
_OWN_SHARE = 4


class BlockPlan:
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
