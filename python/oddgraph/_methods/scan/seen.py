"""Fingerprints of a stream's last events, by which a replay is known."""

from dataclasses import dataclass, field

import numpy as np

from ... import _core
from ..._events.events import Events
from ..._events.nodes import Keys, keys_of
from ..._table.times import Time
from ..._util.arrays import objects

_MOST = 100_000
_PIECE = 5000


def fingerprints(events: Events) -> Keys:
    """State files hold these, so they must never change."""
    keys = keys_of(events.ids)
    weights = np.ones(len(events)) if events.weights is None else events.weights
    # A time may be an integer in one batch and a float in the next.
    times = events.times.astype(np.float64), events.times.astype(np.int64)
    columns = [keys[events.heads], *(own.view(np.uint64) for own in (*times, weights + 0.0))]
    if events.part_of is not None:
        parts = ["" if part is None else part for part in events.part_names(events.part_of)]
        columns.append(keys_of(objects(parts)))
    mixed = keys[events.tails]
    for column in columns:
        mixed = _core.keys_within(mixed, column)
    return mixed


@dataclass
class Seen:
    forgotten_until: Time | None = None
    """Events up to this time may have come and left no fingerprint."""
    pieces: list[Keys] = field(default_factory=list)
    watermarks: list[Time] = field(default_factory=list)
    """After each piece."""

    def add(self, events: Events, now: Time) -> None:
        if len(events) > _MOST:
            is_kept = np.arange(len(events)) >= len(events) - _MOST
            self.pieces, self.watermarks = [], []
            self.forgotten_until = min(events.times[~is_kept].max().item(), now)
            events = events.take(is_kept).compact()
        keys = fingerprints(events)
        if self.pieces and len(self.pieces[-1]) < _PIECE:
            keys, _ = np.append(self.pieces.pop(), keys), self.watermarks.pop()
        self.pieces.append(keys)
        self.watermarks.append(now)
        while sum(map(len, self.pieces[1:])) >= _MOST:
            _, self.forgotten_until = self.pieces.pop(0), self.watermarks.pop(0)

    @property
    def keys(self) -> Keys:
        return np.concatenate([np.empty(0, np.uint64), *self.pieces])
