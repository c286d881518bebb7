"""Notices that a stream carries on far behind its watermark, which wrong dates have led astray."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..._events.events import Events
from ..._events.windows import Grid
from ..._util.arrays import Array, Integers

_MOST_WINDOWS_KNOWN = 1000
_MOST_KEPT, _LONG_RUN = 1_000_000, 10_000
# So many events in time end a run of late ones, however long it was.
_LONGEST_LEAD = 1000
_ESTABLISHED = 50
_LEAST_EVENTS, _LEAST_WINDOWS, _MOST_WINDOWS = 20, 3, 20

Trust: TypeAlias = Literal["live", "in the future", "unknown"]
"""What the real clock says of the watermark."""


class Run(NamedTuple):
    """A stretch of a stream in which most events were far too late."""

    start: int
    """In the batch in hand."""
    earlier: list[Events]
    """Its late events of earlier batches."""
    own_times: Array
    """Of its late events in that batch."""

    @property
    def size(self) -> int:
        return sum(map(len, self.earlier)) + len(self.own_times)


class Checkpoint(NamedTuple):
    window: int
    """The first that had events after a gap."""
    engine: bytes
    """As it was just before."""


@dataclass
class Recovery:
    sizes: dict[int, int] = field(default_factory=dict)
    """The events in each of the last closed windows that had any."""
    known_from: int | None = None
    """The first window that `sizes` speaks for. None if it forgets none."""
    late: list[Events] = field(default_factory=list)
    """Those of the run in progress, which are kept in case it proves to be the true stream."""
    lead: int = 0
    """By how many they outnumber the others since it began."""
    checkpoint: Checkpoint | None = None
    _examined: int = field(default=0, init=False)

    def note_closed(self, numbers: Array, window_of: Array) -> None:
        counts = np.bincount(window_of, minlength=len(numbers))
        busy = np.flatnonzero(counts)[-_MOST_WINDOWS_KNOWN - 1 :]
        self.sizes.update(zip(numbers[busy].tolist(), counts[busy].tolist(), strict=True))
        while len(self.sizes) > _MOST_WINDOWS_KNOWN:
            del self.sizes[oldest := next(iter(self.sizes))]
            self.known_from = oldest + 1
        if self.checkpoint and self.checkpoint.window not in self.sizes:
            self.checkpoint = None

    def after_last_gap(self) -> int | None:
        """The window with which the last jump landed. Jumps in quick succession count as one."""
        busy = np.fromiter(self.sizes, np.int64)
        landings = np.flatnonzero(np.diff(busy) > _LEAST_WINDOWS) + 1
        landings = landings[np.diff(landings, prepend=0) > _MOST_WINDOWS]
        return int(busy[landings[-1]]) if len(landings) else None

    def were_empty(self, numbers: Array) -> Array:
        is_known = numbers >= (-np.inf if self.known_from is None else self.known_from)
        return np.asarray(is_known & ~np.isin(numbers, list(self.sizes)))

    def follow(self, batch: Events, is_late: Array) -> Run | None:
        """The strongest run that the batch adds to."""
        if not is_late.any():
            self.lead = max(self.lead - len(batch), 0)
            self.late = self.late if self.lead else []
            return None
        balance = self.lead + np.cumsum(np.where(is_late, 1, -1))
        lead = balance - np.minimum.accumulate(np.minimum(balance, 0))

        def run_up_to(stop: int) -> Run:
            start = int(np.flatnonzero(lead[:stop] == 0).max(initial=-1)) + 1
            own_times = batch.times[start:stop][is_late[start:stop]]
            return Run(start, [] if start else self.late, own_times)

        strongest, last = run_up_to(int(lead.argmax()) + 1), run_up_to(len(batch))
        own = batch.take(is_late & (np.arange(len(batch)) >= last.start)).compact()
        self.late, self.lead = [*last.earlier, own], min(int(lead[-1]), _LONGEST_LEAD)
        if not 0 < last.size <= _MOST_KEPT:
            self.late, self.lead = [], 0
        elif len(self.late) > 100:
            self.late = [Events.joined(self.late)]
        # A long run is examined again only when it has grown by a tenth.
        if _LONG_RUN < self._examined <= strongest.size < 1.1 * self._examined:
            return None
        self._examined = strongest.size
        return strongest

    def in_progress(self) -> Run | None:
        return Run(0, self.late, self.late[0].times[:0]) if self.late else None

    def first_missed(
        self, run: Run, grid: Grid, waiting: Array, trust: Trust, *, is_last: bool
    ) -> int | float | None:
        """The time to go back to, if the run is the true stream. `waiting` are events' times.

        It must move forwards through windows that were closed without it, and for longer than the
        stream has gone on since. Less will do if it takes up where the stream had left off.
        """
        if run.size < _LEAST_EVENTS:
            return None
        times = np.concatenate([*(own.times for own in run.earlier), run.own_times])
        numbers = grid.signed_numbers(times)
        taken = np.array([*self.sizes.items()], np.int64).reshape(-1, 2).T
        judged = taken[0]
        taken = np.hstack([taken, np.unique(grid.locate(waiting), return_counts=True)])
        windows, window_of, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        had = _sizes_at(windows, *taken)
        is_missed = (counts > 2 * had) & (windows >= (self.known_from or -np.inf))
        numbers, times = numbers[is_missed[window_of]], times[is_missed[window_of]]
        if len(numbers) < _LEAST_EVENTS or np.mean(np.diff(numbers) < -1) > 0.1:
            return None
        # A lone straggler at its start must not drag it further back.
        start = int(np.sort(numbers[:5])[2]) - _LEAST_WINDOWS
        covered = np.count_nonzero(is_missed & (windows >= start))
        needed = int(np.count_nonzero(taken[0] >= start)) + 1
        follows_on = (abs(judged - start) <= _LEAST_WINDOWS).any() and start > -_LEAST_WINDOWS
        if trust == "live" and (judged >= start).any():
            return None
        if follows_on or trust == "in the future":
            needed = min(needed, 0 if is_last else _MOST_WINDOWS)
        elif numbers[0] < 0 and len(judged) > _ESTABLISHED:
            # All that was learned would be lost.
            needed *= 10
        if covered < max(needed, _LEAST_WINDOWS):
            return None
        first: int | float = times[numbers >= start].min().item()
        return first

    def go_back(self, window: int) -> bytes | None:
        """The engine as it was before it judged any window from this one on, if that was kept."""
        first_wrong = next((number for number in self.sizes if number >= window), None)
        self.sizes = {number: size for number, size in self.sizes.items() if number < window}
        checkpoint, self.checkpoint, self.late, self.lead = self.checkpoint, None, [], 0
        return checkpoint.engine if checkpoint and checkpoint.window == first_wrong else None


def _sizes_at(windows: Array, numbers: Integers, sizes: Integers) -> Array:
    is_among = np.isin(numbers, windows)
    return np.bincount(windows.searchsorted(numbers[is_among]), sizes[is_among], len(windows))
