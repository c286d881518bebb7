"""A few wrong dates, such as 1970 for an empty one, which must not decide how a log is judged."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .._table.times import DAY
from .._util.arrays import Array, ascending
from .._util.words import counted
from .windows import Grid, count_windows

_MOST_STRAYS = 10_000
# The gap is more than this many times the span of all the rest, and more than a day.
_GAP_RATIO = 10
# A gap of this many windows is left out of a series.
_LONGEST_GAP = 1_000_000
_MOST_NAMED = 5


class Strays(NamedTuple):
    times: Array
    span: tuple[int, int]
    """The first and the last time of all the other events."""
    remark: str


def outermost(times: Array) -> Array:
    """The positions of all the events that could be strays, and of the next on either side."""
    if len(times) <= 2 * (_MOST_STRAYS + 1):
        return np.arange(len(times))
    order = np.argpartition(times, [_MOST_STRAYS, -_MOST_STRAYS - 1])
    return np.sort(np.delete(order, slice(_MOST_STRAYS + 1, -_MOST_STRAYS - 1)))


def may_have_strays(times: Array) -> bool:
    """A quick look, which spares most logs a partial sort."""
    low, high = np.quantile(times[:: len(times) // 1000 + 1], [0.3, 0.7])
    return bool(np.ptp(times) > max(_GAP_RATIO * (high - low), DAY))


def find_strays(times: Array, total: int, place: Callable[[int], str]) -> Strays | None:
    """`times` include the `outermost` of a log's `total` events. `place` names one's row."""
    few, ordered = min(max(total // 100, 3), total // 5, _MOST_STRAYS), np.sort(times)
    gaps = np.diff(ordered)
    # No gap that cuts off strays is shorter than this.
    least = max(_GAP_RATIO * int(ordered[-1 - few] - ordered[few]), DAY)
    earlies, lates = (np.flatnonzero(own[:few] > least) + 1 for own in (gaps, gaps[::-1]))
    # From the inside out.
    for early in [*earlies[::-1][:20].tolist(), 0]:
        for late in [*lates[::-1][:20].tolist(), 0]:
            first, last = int(ordered[early]), int(ordered[-1 - late])
            cuts = [gaps[early - 1]] * bool(early) + [gaps[-late]] * bool(late)
            if cuts and early + late <= few and min(cuts) > _GAP_RATIO * (last - first) > 0:
                strays = np.flatnonzero((times < first) | (times > last))
                rows = "; ".join(dict.fromkeys(map(place, strays[:_MOST_NAMED].tolist())))
                remark = (
                    f"{counted(len(strays), 'event')} with a stray date, far from all the rest, "
                    f"which scan does not judge ({rows}{'; ...' * (len(strays) > _MOST_NAMED)})"
                )
                return Strays(times[strays], (first, last), remark)
    return None


@dataclass(frozen=True)
class Axis:
    """The windows of a series: those of a grid from 0, less a vast gap before or after strays."""

    grid: Grid
    count: int
    numbers: Array | None = None
    """In the grid, if some are left out."""
    shift: int = 0
    """What makes the position of a window without strays its number."""

    @classmethod
    def of(cls, grid: Grid, last: int | float, strays: Strays | None) -> Self:
        if strays is not None:
            own = ascending(grid.locate(strays.times))
            first, stop = grid.number_of(strays.span[0]), grid.number_of(strays.span[1]) + 1
            if max(own[-1] + 1, stop) - (stop - first) >= _LONGEST_GAP:
                first = first if own[0] < first else 0
                count_windows(grid, strays.span[1], first)
                numbers = ascending(np.append(own, np.arange(first, stop)))
                return cls(grid, len(numbers), numbers, first - int(numbers.searchsorted(first)))
        return cls(grid, count_windows(grid, last))

    def locate(self, times: Array) -> Array:
        """The position of each time's window. Negative before the origin."""
        numbers = self.grid.locate(times)
        if self.numbers is None:
            return numbers
        return np.where(numbers < 0, -1, self.numbers.searchsorted(numbers))

    def starts(self) -> Array:
        return self.grid.starts(np.arange(self.count) if self.numbers is None else self.numbers)

    def by_position(self) -> Grid:
        """A grid in which the windows without strays have their positions as their numbers."""
        grid = self.grid
        return (
            grid.starting_at(grid.start_of(self.shift), grid.width, grid.zone)
            if self.shift
            else grid
        )
