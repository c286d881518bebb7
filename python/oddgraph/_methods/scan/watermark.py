"""How far a stream has come, going by its own times, some of which may be far in the future."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from ..._table.times import DAY, Time
from ..._util.arrays import Array

_MOST_WITNESSES = 20
# For a jump into the future, by the real clock.
_FUTURE_WITNESSES = 400
_MOST_AHEAD = 500
_DECISIVE_LEAD = 100
_MOST_ONE_BY_ONE = 256


@dataclass
class Watermark:
    """A step within `reach` is taken at once. A longer jump is provisional, and is forgotten if
    the old time carries on.

    Where real time has moved as far, the jump is believed after one more different time for each
    doubling of its length. Otherwise the new time must go on for two more windows for each.
    A time that is itself new may be that of one slow clock, so it yields to a majority.
    """

    size: Time
    """Of a window."""
    reach: Time
    now: Time | None = None
    ahead: list[Time] = field(default_factory=list)
    """The witnesses of a provisional jump, in the order of their arrival."""
    latest: Time | None = None
    """The last time to arrive, if it was among those."""
    lag: int | None = None
    """The least by which `now` has been behind the real clock."""
    lead: int | None = 0
    """By how many the events far ahead outnumber the others. None once those have prevailed."""
    _future: float = field(default=math.inf, init=False)

    def advance(self, times: Array, clock: int | None) -> Array:
        """What it shows after each of the times, leaving out the first while it shows nothing.

        `clock` is the real time, if the times are dates.
        """
        horizon = -math.inf if clock is None or self.lag is None else clock - self.lag + self.reach
        self._future = math.inf if clock is None else clock + DAY
        shown = self._advance(times, horizon)
        if clock is not None and self.now is not None:
            lag = clock - int(self.now)
            self.lag = lag if self.lag is None else min(lag, self.lag)
        return shown

    def _advance(self, times: Array, horizon: float) -> Array:
        if self.now is not None and (shown := self._at_once(times, self.now, horizon)) is not None:
            return shown
        if len(times) > _MOST_ONE_BY_ONE:
            halves = [self._advance(half, horizon) for half in np.array_split(times, 2)]
            return np.concatenate([half for half in halves if len(half)] or halves)
        readings = [
            now for time in times.tolist() if (now := self._meet(time, horizon)) is not None
        ]
        return np.array(readings, None if readings else times.dtype)

    def _at_once(self, times: Array, now: Time, horizon: float) -> Array | None:
        """None unless no jump can come to be believed among the times."""
        shown: Array = np.maximum.accumulate(np.maximum(times, now))
        longest = max(shown[0].item() - now, (shown[1:] - shown[:-1]).max(initial=0).item())
        is_steady = longest <= self.reach and (not self.ahead or shown[-1] > now)
        if is_steady and (self.lead or 0) <= 0:
            self.now, self.ahead, self.latest = shown[-1].item(), [], None
            self._count(-len(times))
            return shown
        if self.lead is not None:
            return None
        is_far = times > now + self.reach
        shown = np.maximum.accumulate(np.where(is_far, now, np.maximum(times, now)))
        ahead = np.append(np.array(self.ahead, times.dtype), times[is_far])
        if not len(ahead) or ahead.min() <= max(shown[-1].item() + self.reach, horizon):
            return None
        needed = self._needed(ahead.min().item(), shown[-1].item())
        if len(self._one_for_each_window(ahead)) >= needed:
            return None
        if shown[-1] > now:
            since = shown.searchsorted(shown[-1])
            ahead = times[since:][is_far[since:]]
        self.ahead = self._one_for_each_window(ahead)
        self.now, self.latest = shown[-1].item(), times[-1].item() if is_far[-1] else None
        return shown

    def _one_for_each_window(self, times: Array) -> list[Time]:
        with np.errstate(over="ignore", invalid="ignore"):
            _, firsts = np.unique(times // self.size, return_index=True)
        return list(times[np.sort(firsts)].tolist())

    def _meet(self, time: Time, horizon: float) -> Time | None:
        if self.now is not None and time <= self.now + self.reach:
            self._count(-1)
            if (self.lead or 0) <= 0:
                self.ahead = [own for own in self.ahead if own > horizon and time <= self.now]
            self.now, self.latest = max(self.now, time), None
            return self.now
        self._count(1)
        self.latest, is_plausible = time, self.now is None or time <= horizon
        window = time // self.size
        if not any(
            own == time if is_plausible else own // self.size == window for own in self.ahead
        ):
            self.ahead = [*self.ahead[-_MOST_AHEAD:], time]
            while self.ahead and self._is_believed(earliest := min(self.ahead), horizon):
                self.now, self.lead = earliest, 0
                self.ahead.remove(earliest)
        return self.now

    def _count(self, votes: int) -> None:
        if self.lead is not None:
            lead = min(self.lead + votes, 10 * _DECISIVE_LEAD)
            self.lead = lead if lead > -_DECISIVE_LEAD else None

    def _is_believed(self, time: Time, horizon: float) -> bool:
        if self.now is None:
            return len(self.ahead) > 1
        if (jump := time - self.now) <= self.reach or time <= horizon:
            return len(self.ahead) > self._doublings(jump)
        return _longest_rise(self.ahead) >= self._needed(time, self.now)

    def _doublings(self, jump: Time) -> int:
        return math.ceil(math.log2(min(max(jump / self.reach, 1), 2**_MOST_WITNESSES)))

    def _needed(self, time: Time, now: Time) -> int:
        if now <= self._future < time:
            return _FUTURE_WITNESSES
        return min(1 + 2 * self._doublings(time - now), _MOST_WITNESSES)

    def accept_jump(self, *, may_be_lone: bool, up_to: float = math.inf) -> None:
        """Nothing will come to confirm it. A lone time that older ones followed stays in doubt."""
        time = self.ahead[-1] if _longest_rise(self.ahead) > 1 else None
        if self.latest is not None and (may_be_lone or time is not None or self.now is None):
            time = self.latest
        if time is not None and (time <= up_to or self.now is None):
            self.move_to(time if self.now is None else max(time, self.now))

    def move_to(self, time: Time) -> None:
        self.now, self.ahead, self.latest = time, [], None


def _longest_rise(times: list[Time]) -> int:
    """The length of the longest increasing subsequence. Scattered wrong dates have a short one."""
    ends: list[Time] = []
    for time in times:
        place = bisect_left(ends, time)
        ends[place : place + 1] = [time]
    return len(ends)
