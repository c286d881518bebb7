"""Leaves out the events that a resumed monitor has had already.

A replay starts anywhere in the past and keeps the order of the events. It ends at the first event
that is neither in a closed window nor among those waiting.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._events.batches import Batch
from ..._events.events import Events
from ..._table.schema import Schema
from .stream import Stream


class Replay:
    def __init__(self, stream: Stream, *, was_cut_off: bool) -> None:
        self._waiting = Counter(row for batch in stream.pending for row in _rows(batch))
        self._schema: Schema | None = None
        self._open_from = None if stream.grid is None else stream.grid.start_of(stream.closed)
        self._now, self._was_cut_off = stream.watermark.now, was_cut_off
        self._reader, self._is_over = stream.reader, not (stream.waiting or stream.closed)
        self.skipped = 0

    def count_seen(self, batch: Batch) -> int:
        """How many of its first events the monitor has had."""
        if self._is_over:
            return 0
        if self._reader.held and self._schema != batch.reading.schema:
            # They are read as this batch was, so that the same cells give the same events.
            self._schema = batch.reading.schema
            held, _ = self._reader.read_held(self._schema)
            self._waiting |= Counter(_rows(held))
            self._now = held.times.max().item() if np.ptp(held.times) else self._now
        events, seen = batch.events, len(batch.events)
        is_open = events.times >= (-np.inf if self._open_from is None else self._open_from)
        for doubt in batch.reading.doubts:
            is_open |= doubt.is_doubtful & (doubt.convention == "date_orders")
        positions = np.flatnonzero(is_open).tolist()
        for position, row in zip(positions, _rows(events.take(is_open)), strict=True):
            if not self._waiting[row] or self._is_a_mere_twin(position, row[0]):
                seen, self._is_over = position, True
                break
            self._waiting[row] -= 1
        self.skipped += seen
        return seen

    def _is_a_mere_twin(self, position: int, time: float) -> bool:
        """Input that follows on from a proper ending may open with an event just like the last."""
        is_first = self.skipped + position == 0
        return is_first and not self._was_cut_off and self._now is not None and time >= self._now


def _rows(batch: Events) -> Iterator[tuple[Any, ...]]:
    weights = np.ones(len(batch)) if batch.weights is None else batch.weights
    names = [batch.ids[batch.tails], batch.ids[batch.heads]]
    names += [] if batch.part_of is None else [batch.part_names(batch.part_of)]
    spelled = (map(str, column.tolist()) for column in names)
    return zip(batch.times.tolist(), weights.tolist(), *spelled, strict=True)
