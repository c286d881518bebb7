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
from .stream import Stream


class Replay:
    def __init__(self, stream: Stream, *, was_cut_off: bool) -> None:
        self._waiting = Counter(row for batch in stream.pending for row in _rows(batch))
        self._held = Counter(zip(*stream.reader.held.values(), strict=True))
        self._open_from = None if stream.grid is None else stream.grid.start_of(stream.closed)
        self._now, self._was_cut_off = stream.watermark.now, was_cut_off
        self._is_over = not (stream.waiting or stream.closed)
        self.skipped = 0

    def count_seen(self, batch: Batch) -> int:
        """How many of its first events the monitor has had."""
        if self._is_over:
            return 0
        events, seen = batch.events, len(batch.events)
        is_new = np.ones(seen, np.bool_)
        if self._open_from is not None:
            is_new = events.times >= self._open_from
        for doubt in batch.reading.doubts:
            is_new |= doubt.is_doubtful
        cells = list(zip(*batch.columns().values(), strict=True)) if self._held else []
        positions = np.flatnonzero(is_new).tolist()
        for position, row in zip(positions, _rows(events.take(is_new)), strict=True):
            if cells and self._held[cells[position]]:
                self._held[cells[position]] -= 1
            elif self._waiting[row] and not self._is_a_mere_twin(position, row[0]):
                self._waiting[row] -= 1
            else:
                seen, self._is_over = position, True
                break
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
