"""Picks a window: the shortest in which nodes tend to have more than one link."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import cache

import numpy as np

from .. import _core
from .._table.durations import Length, parse_length
from .._table.factorize import factorize
from .._table.reading import Reading
from .._util.arrays import Array
from .._util.jobs import current_job
from .events import Events
from .windows import Grid

_DURATIONS = ("1s", "5s", "15s", "1min", "5min", "15min", "1h", "6h", "1d", "1w", "1mo", "1y")
_PAIRS_PER_NODE = 1.5
_LEAST_WINDOWS = 100


def candidate_windows(reading: Reading) -> list[Length]:
    """Ascending."""
    _, times = reading.on_axis(None)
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
    last = events.times.max().item()
    grids = list(map(grid_of, widths))
    grids = [grid for grid in grids[:-1] if grid.number_of(last) < _core.MAX_WINDOWS] + grids[-1:]
    if len(grids) == 1:
        return grids[0]
    events = events.take(events.times >= grids[-1].origin)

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
