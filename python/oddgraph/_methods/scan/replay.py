"""Leaves out the events that a resumed monitor has had already.

Each event that it remembers cancels one that is just like it. Those at the very start of the
input are a replay. Later ones are only if they cover several times, or every event of the latest
time; otherwise they are new events that happen to be alike.
"""

import time
from collections import Counter

import numpy as np

from ..._events.batches import Batch
from ..._events.events import Events
from ..._table.schema import Schema
from ..._util.arrays import Array
from .result import ScanResult
from .seen import Seen, fingerprints
from .stream import Stream

# A replay comes far faster than this.
_PATIENCE_SECONDS, _MOST_SET_ASIDE = 10.0, 1_000_000
_TIMES_OF_A_REPLAY = 3


class Replay:
    def __init__(self, stream: Stream, *, is_expected: bool) -> None:
        self._stream, grid, now = stream, stream.grid, stream.watermark.now
        self._open_from = -np.inf if grid is None else grid.start_of(stream.closed)
        if stream.seen is None:
            has_past = grid is not None and (stream.closed or stream.early or stream.late)
            stream.seen = Seen(self._open_from if has_past else None)
        self._forgotten_until = stream.seen.forgotten_until
        waiting = Events.joined(stream.pending)
        keys = fingerprints(waiting)
        self._unmatched = Counter(stream.seen.keys.tolist()) | Counter(keys.tolist())
        is_reached = waiting.times <= (np.inf if now is None else now)
        self._latest = waiting.times[is_reached].max().item() if is_reached.any() else now
        self._last_keys = set(keys[waiting.times == self._latest].tolist())
        self._schema: Schema | None = None
        self._is_expected = is_expected and bool(stream.waiting or stream.closed)
        # No event that it remembers is later than this, unless it is held in doubt.
        self._horizon = (
            np.inf if stream.reader.held or now is None else np.max(np.append(waiting.times, now))
        )
        self._is_leading, self._has_caught_up, self._deadline = True, False, np.inf
        self._matched_times: set[int | float] = set()
        self._alike: list[Events] = []
        self._in_gaps: list[Events] = []
        self.skipped = self.too_old = 0

    def take(self, batch: Batch) -> list[ScanResult]:
        """Gives the stream the events that are new to it."""
        events = batch.events
        if not (self._is_expected and len(events)):
            return [self._stream.take(batch)]
        if events.times.min() > self._horizon and not batch.reading.doubts:
            self._is_leading = False
            return [*self.finish(), self._stream.take(batch)]
        is_match, is_old = self._matches(batch)
        is_old = self._skip_old(events, is_old)
        is_new = ~(is_match | is_old)
        leading = (int(is_new.argmax()) if is_new.any() else len(events)) if self._is_leading else 0
        self._is_leading &= not is_new.any()
        is_unsure = is_match & (np.arange(len(events)) >= leading)
        self.skipped += int(np.count_nonzero(is_match & ~is_unsure))
        self._matched_times.update(np.unique(events.times[is_match])[:_TIMES_OF_A_REPLAY].tolist())

        results, until = [], -np.inf if self._latest is None else self._latest
        has_passed = (events.times[is_new] > until + self._stream.lateness).any()
        if self._is_proven:
            self.skipped += int(is_unsure.sum()) + sum(map(len, self._alike))
            self._alike = []
        elif not self._is_leading and (has_passed or batch.reading.doubts):
            results, is_new = self.finish(), is_new | is_unsure
        elif is_unsure.any():
            self._set_aside(self._alike, events.take(is_unsure))
        return [*results, self._stream.take(batch, is_new)]

    def wait(self) -> list[ScanResult]:
        """To be called now and then, so that nothing stays set aside for long."""
        return self.finish() if time.monotonic() > self._deadline else []

    def finish(self) -> list[ScanResult]:
        """What is still set aside was no replay."""
        events, self._deadline = Events.joined(self._in_gaps + self._alike), np.inf
        self.too_old -= sum(map(len, self._in_gaps))
        self._alike, self._in_gaps = [], []
        return [self._stream.take_checked(events)] if len(events) else []

    @property
    def _is_proven(self) -> bool:
        is_complete = self._last_keys and not any(self._unmatched[key] for key in self._last_keys)
        return bool(is_complete) or len(self._matched_times) >= _TIMES_OF_A_REPLAY

    def _matches(self, batch: Batch) -> tuple[Array, Array]:
        """Which events it remembers, and which others are older than its memory."""
        events, reader = batch.events, self._stream.reader
        if reader.held and self._schema != batch.reading.schema:
            # They are read as this batch was, so that the same cells give the same events.
            self._schema = batch.reading.schema
            self._unmatched |= Counter(fingerprints(reader.read_held(self._schema)[0]).tolist())
        keys, is_match = fingerprints(events), np.zeros(len(events), np.bool_)
        for position, key in enumerate(keys.tolist()):
            if self._unmatched.get(key):
                self._unmatched[key] -= 1
                is_match[position] = True
        until = -np.inf if self._forgotten_until is None else self._forgotten_until
        is_old = ~is_match & (events.times <= until) & (events.times < self._open_from)
        for doubt in batch.reading.doubts:
            is_old &= ~(doubt.is_doubtful & (doubt.convention == "date_orders"))
        return is_match, is_old

    def _skip_old(self, events: Events, is_old: Array) -> Array:
        """Old events of windows that closed empty are new, unless they lead up to known ones."""
        if not is_old.any() or (grid := self._stream.grid) is None:
            self._has_caught_up, self._in_gaps = True, []
            return is_old
        is_in_gap = is_old & self._stream.recovery.were_empty(grid.locate(events.times))
        is_after = np.logical_or.accumulate(~is_old) | self._has_caught_up
        is_old, self._has_caught_up = is_old & ~(is_in_gap & is_after), bool(is_after[-1])
        self.too_old += int(is_old.sum())
        if self._has_caught_up or self.too_old > _MOST_SET_ASIDE:
            self._in_gaps = []
        elif is_in_gap.any():
            self._set_aside(self._in_gaps, events.take(is_in_gap))
        return is_old

    def _set_aside(self, among: list[Events], events: Events) -> None:
        among.append(events.compact())
        self._deadline = min(self._deadline, time.monotonic() + _PATIENCE_SECONDS)
