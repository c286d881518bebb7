"""How far a stream has come, going by its own times, one of which may be far in the future."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..._table.times import Time
from ..._util.arrays import Array


@dataclass
class Watermark:
    """A step within `reach` is taken at once. A longer one needs as many more different times in
    a row as it has doublings, and the watermark then moves to the earliest of them."""

    reach: Time
    now: Time | None = None
    ahead: list[Time] = field(default_factory=list)
    """The latest times to arrive, all past `now`."""

    def advance(self, times: Array) -> Array:
        """What it shows after each of the times, leaving out the first while it shows nothing."""
        if self.now is not None and not self.ahead:
            shown: Array = np.maximum.accumulate(np.maximum(times, self.now))
            first_step = shown[0].item() - self.now
            if max(first_step, (shown[1:] - shown[:-1]).max(initial=0).item()) <= self.reach:
                self.now = shown[-1].item()
                return shown
        # Once the stream is steady again, the rest goes the quick way.
        if len(times) > _MOST_ONE_BY_ONE:
            halves = [self.advance(half) for half in np.array_split(times, 2)]
            return np.concatenate([half for half in halves if len(half)] or halves)
        readings = [now for now in map(self._meet, times.tolist()) if now is not None]
        return np.array(readings, None if readings else times.dtype)

    def _meet(self, time: Time) -> Time | None:
        if self.now is not None and time <= self.now:
            self.ahead.clear()
        elif time not in self.ahead:
            self.ahead.append(time)
            while self.ahead and len(self.ahead) >= self._witnesses(earliest := min(self.ahead)):
                self.now = earliest
                del self.ahead[: self.ahead.index(earliest) + 1]
        return self.now

    def _witnesses(self, time: Time) -> int:
        if self.now is None:
            return 2
        return 1 + math.ceil(math.log2(min(max((time - self.now) / self.reach, 1), 2**20)))

    def accept_latest(self) -> None:
        """Nothing will come to confirm it."""
        if self.ahead:
            self.now, self.ahead = self.ahead[-1], []


_MOST_ONE_BY_ONE = 256
