"""The hour that clocks show twice in autumn. The order of a log's rows tells its passes apart."""

from dataclasses import dataclass

import numpy as np

from .._util.arrays import Array
from .times import DAY, SECOND, Micros

# Among a few events, any step back is the clocks'. Among many, a short one is a late event.
_FEW, _JITTER = 20, 60 * SECOND


@dataclass
class Passes:
    """Follows a log that runs forwards. It sees only the events whose times are shown twice."""

    latest: int | None = None
    seen: int = 0
    is_in_order: bool = True

    def are_second(self, firsts: Micros, delays: Micros) -> Array:
        """Each event happened at its first instant, or after its delay."""
        are_second = np.zeros(len(firsts), np.bool_)
        for event, (time, delay) in enumerate(zip(firsts.tolist(), delays.tolist(), strict=True)):
            if self.latest is None or abs(time - self.latest) > DAY:
                self.is_in_order &= self.latest is None or time > self.latest
                self.latest, self.seen = time, 0
            if time < self.latest - (_JITTER if self.seen < _FEW else delay // 2):
                are_second[event], time = True, time + delay
            self.is_in_order &= time >= self.latest - delay // 2
            self.latest, self.seen = max(self.latest, time), self.seen + 1
        return are_second


def second_pass(firsts: Micros, delays: Micros, *, runs_back: bool) -> tuple[Array, bool]:
    """For a whole log: which events were in the second pass, and whether the order showed it."""
    for step in (-1, 1) if runs_back else (1, -1):
        passes = Passes()
        are_second = passes.are_second(firsts[::step], delays[::step])[::step]
        if passes.is_in_order:
            return are_second, True
    # In one pass together, they would look like a burst.
    are_second = np.zeros(len(firsts), np.bool_)
    are_second[np.argsort(firsts, kind="stable")[1::2]] = True
    return are_second, False
