"""Cuts time into half-open windows, and chooses their length where the user has not."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cache
from typing import Any, Self

import numpy as np

from .. import _core
from .._table.durations import Duration, Length, parse_length, size_of, spelled
from .._table.factorize import factorize
from .._table.reading import Reading
from .._table.times import DAY, Micros, Time, from_clock, to_clock, to_clocks
from .._util.arrays import Array, Codes
from .._util.errors import InputError
from .._util.jobs import current_job
from .events import Events

# Forgives rounding, so that 0.3 starts the fourth window of 0.1.
_SLACK = 1e-9
# A longer window holds every date there is, and could overflow.
_LONGEST_YEARS = 10_000
_DURATIONS = ("1s", "5s", "15s", "1min", "5min", "15min", "1h", "6h", "1d", "1w", "1mo", "1y")
_PAIRS_PER_NODE = 1.5
_LEAST_WINDOWS = 100
BEFORE_ORIGIN = "every event lies before the origin; choose an earlier one"


@dataclass(frozen=True)
class Grid:
    """Windows without end, numbered from 0 at the origin."""

    width: Length
    origin: Time
    zone: tzinfo = UTC
    anchor: int = 0
    """What the zone's clocks show at the origin, or would if they had not skipped that time."""

    @classmethod
    def starting_at(cls, origin: Time, width: Length, zone: tzinfo) -> Self:
        anchor = to_clock(int(origin), zone) if isinstance(width, Duration) else 0
        return cls(width, origin, zone, anchor)

    @classmethod
    def around(cls, first: Time, width: Length, zone: tzinfo) -> Self:
        """The origin is `first`, floored to the calendar or to a multiple of a plain width."""
        if not isinstance(width, Duration):
            return cls(width, _steps(first, width) * width, zone)
        anchor = _floor(to_clock(int(first), zone), width)
        origin = from_clock(np.array([anchor]), zone).item()
        if width.unit == "elapsed":
            return cls.starting_at(first - (first - origin) % width.amount, width, zone)
        return cls(width, origin, zone, anchor)

    @classmethod
    def from_either(cls, origin: Time | None, first: Time, width: Length, zone: tzinfo) -> Self:
        if origin is None:
            return cls.around(first, width, zone)
        return cls.starting_at(origin, width, zone)

    def reaching_back_to(self, time: int) -> Self:
        """The same windows, with an origin that is no later than `time`."""
        if time >= self.origin or not isinstance(self.width, Duration):
            return self
        if size_of(self.width) > self.origin - time:
            return self.around(time, self.width, self.zone)
        guess = self._estimate(time, self.width) if self._calendar else self.number_of(time)
        starts = self.times_of(np.arange(guess - 1, guess + 2))
        return self.starting_at(int(starts[starts <= time][-1]), self.width, self.zone)

    @property
    def _calendar(self) -> Duration | None:
        width = self.width
        return width if isinstance(width, Duration) and width.unit != "elapsed" else None

    def number_of(self, time: Time) -> int:
        """The window of one time. Negative before the origin."""
        if self._calendar is None:
            return _steps(time - self.origin, size_of(self.width))
        return -1 if time < self.origin else int(self.locate(np.array([time]))[0])

    def locate(self, times: Array) -> Array:
        """The window of each time. Negative before the origin."""
        if not len(times):
            return np.empty(0, np.int64)
        first, last, size = times.min().item(), times.max().item(), size_of(self.width)
        if (width := self._calendar) is not None:
            low, high = (max(self._estimate(time, width), 0) for time in (first, last))
            numbers = np.arange(max(low - 1, 0), high + 2)
            return int(numbers[0]) - 1 + self.times_of(numbers).searchsorted(times, side="right")
        are_whole = all(isinstance(value, int) for value in (first, size, self.origin))
        if self.number_of(last) >= 2**62 or (
            are_whole and (self.origin < -(2**63) or last - self.origin >= 2**63)
        ):
            raise InputError("the times are too far apart to subtract; scale them down")
        if are_whole:
            times = times if first >= self.origin else np.maximum(times, self.origin - 1)
            return np.asarray((times - self.origin) // size)
        steps = np.floor((times - float(self.origin)) / size + _SLACK)
        return np.asarray(np.maximum(steps, -1), np.int64)

    def signed_numbers(self, times: Array) -> Array:
        """As `locate`, but roughly counting on before the origin."""
        before = np.floor((times - float(self.origin)) / size_of(self.width)).clip(-(2**62), -1)
        numbers = self.locate(times)
        return np.where(numbers < 0, before.astype(np.int64), numbers)

    def starts(self, numbers: Array) -> Array:
        """When these windows start: numbers, or datetime64 in UTC."""
        starts = self.times_of(numbers)
        return starts.view("M8[us]") if isinstance(self.width, Duration) else starts

    def times_of(self, numbers: Array) -> Array:
        """Their starts as `Time`s."""
        if (width := self._calendar) is None:
            return np.asarray(self.origin + numbers * size_of(self.width))
        if width.months:
            clocks = _months_later(self.anchor, numbers * min(width.months, 12 * _LONGEST_YEARS))
        else:
            clocks = self.anchor + numbers * min(width.micros, 366 * DAY * _LONGEST_YEARS)
        return np.where(numbers == 0, self.origin, from_clock(clocks, self.zone))

    def start_of(self, number: int) -> Time:
        """One window's start, or the last time there can be if that is sooner."""
        if self._calendar is not None:
            return int(self.times_of(np.array([number]))[0])
        start = self.origin + number * size_of(self.width)
        return min(start, 2**63 - 1) if isinstance(start, int) else start

    def _estimate(self, time: int, width: Duration) -> int:
        """The window of a time, give or take one."""
        if not width.months:
            return (time - self.anchor) // width.micros
        months = np.array([self.anchor, time]).view("M8[us]").astype("M8[M]").astype(np.int64)
        return int(months[1] - months[0]) // width.months

    def phases(self, numbers: Array, period: int) -> Codes:
        """Each window's place in a cycle. One of whole days follows daylight saving."""
        width = self.width
        if isinstance(width, Duration) and not self._calendar and period * width.amount % DAY == 0:
            numbers = (to_clocks(self.times_of(numbers), self.zone) - self.anchor) // width.amount
        return (numbers % period).astype(np.uint32)


def windows_in(period: Any, width: Length) -> int:
    """The length of a cycle, which is a number of windows or a duration."""
    length = 1 if period is None else parse_length(period, "period")
    if isinstance(length, Duration) and isinstance(width, Duration):
        in_months = bool(length.months and width.months)
        if in_months or not (length.months or width.months):
            whole, part = (x.months if in_months else x.micros for x in (length, width))
            length = length if whole % part else whole // part
    if not isinstance(length, int) or length > _core.MAX_WINDOWS:
        raise InputError(
            f"period must be a whole number of windows of {spelled(width)}, "
            f"at most {_core.MAX_WINDOWS:,}, not {period!r}"
        )
    return length


def count_windows(grid: Grid, last: Time, first_window: int = 0) -> int:
    count = grid.number_of(last) + 1 - first_window
    if count < 1:
        raise InputError(BEFORE_ORIGIN)
    if count > _core.MAX_WINDOWS:
        raise InputError(
            f"the events span {count:,} windows, and the limit is {_core.MAX_WINDOWS:,}; "
            "choose a longer window, or an origin that leaves out stray early dates"
        )
    return count


def _steps(span: Time, size: int | float) -> int:
    if isinstance(span, int) and isinstance(size, int):
        return span // size
    return math.floor(min(max(span / size + _SLACK, -1e300), 1e300))


def _floor(clock: int, width: Duration) -> int:
    unit = {"month": "M8[M]", "year": "M8[Y]"}.get(width.unit, "M8[D]")
    day = int(np.datetime64(clock, "us").astype(unit).astype("M8[D]").astype(np.int64))
    # 1 January 1970 was a Thursday.
    return (day - (day + 3) % 7 if width.unit == "week" else day) * DAY


def _months_later(clock: int, months: Array) -> Micros:
    """The 31st becomes the last day of a shorter month."""
    day = np.datetime64(clock // DAY, "D")
    month = day.astype("M8[M]") + months
    into_month = day - day.astype("M8[M]").astype("M8[D]")
    days = np.minimum(month.astype("M8[D]") + into_month, (month + 1).astype("M8[D]") - 1)
    return np.asarray(days.astype(np.int64) * DAY + clock % DAY)


def candidate_windows(reading: Reading) -> list[Length]:
    """Ascending."""
    reading = reading.on_axis(None)
    times = np.asarray(reading.times)
    for doubt in reading.doubts:
        doubt.refuse()
    if times.dtype.kind == "M":
        return [parse_length(name, "window") for name in _DURATIONS]
    if (times == np.floor(times)).all():
        return [1]
    top = math.ceil(math.log10(max(float(np.ptp(times)), 1e-200)))
    sizes = [float(f"{digit}e{power}") for power in range(top - 6, top + 1) for digit in (1, 5)]
    return [parse_length(size, "window") for size in sizes]


def choose_grid(
    events: Events, widths: list[Length], grid_of: Callable[[Length], Grid], *, directed: bool
) -> Grid:
    """The shortest window in which nodes tend to have more than one link."""
    last = events.times.max().item()
    grids = list(map(grid_of, widths))
    grids = [grid for grid in grids[:-1] if grid.number_of(last) < _core.MAX_WINDOWS] + grids[-1:]
    if len(grids) == 1:
        return grids[0]

    def busy_windows(choice: int) -> tuple[int, Array]:
        numbers, [window_of] = factorize(grids[choice].locate(events.times))
        return len(numbers), window_of

    @cache
    def count(choice: int) -> int:
        return busy_windows(choice)[0]

    def is_dense(choice: int) -> bool:
        windows, window_of = busy_windows(choice)
        rows = (events.tails, events.heads, None)
        series = _core.Series(len(events.ids), directed, rows, window_of, windows, current_job())
        nodes, pairs = series.totals()
        return pairs >= _PAIRS_PER_NODE * nodes

    least = min(_LEAST_WINDOWS, (count(0) + 1) // 2)
    too_long = bisect_left(range(len(grids)), True, key=lambda choice: count(choice) < least)
    choice = bisect_left(range(too_long - 1), True, key=is_dense)
    # Times that are whole days call for days, though seconds would tell them apart as well.
    while choice + 1 < len(grids) and count(choice + 1) == count(choice):
        choice += 1
    return grids[choice]
