"""A monitor's checked options, all that it remembers, and how it closes windows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from ... import _core
from ..._events.batches import Batch, BatchReader
from ..._events.events import Events
from ..._events.nodes import NodeMap, Shape, in_windows, node_keys
from ..._events.windows import Grid
from ..._graph.ids import NodeIds
from ..._table.durations import Duration, Length, parse_length, size_of, spelled
from ..._table.factorize import factorize
from ..._table.reading import read_time
from ..._table.schema import Schema
from ..._table.tallies import in_words
from ..._table.times import EARLIEST, LATEST, SECOND, Time
from ..._util.arrays import Array
from ..._util.errors import InputError, check_flag
from ..._util.jobs import current_job
from ..._util.words import counted, that_apply
from .result import ScanResult
from .settings import Rules, ScanSettings, scan_settings
from .suspects import Judgement, WindowScores
from .watermark import Watermark

# The watermark steps this many windows ahead on the word of one event.
_REACH = 3
# Keeps the numbers of windows within the core's integers.
_MOST_WINDOWS = 2**60
_NO_NODES = NodeMap(NodeIds(np.empty(0)), True, False)


@dataclass
class Stream:
    reader: BatchReader
    alerts: ScanSettings
    origin: Time | None
    lateness: Time
    directed: bool
    bipartite: bool
    engine: _core.Engine = field(default_factory=_core.Engine)
    pending: list[Events] = field(default_factory=list)
    closed: int = 0
    late: int = 0
    early: int = 0
    is_warming_up: bool = True
    notes: dict[str, Any] = field(default_factory=dict)
    """What the command `watch` must remember."""
    is_whole: bool = True

    def __post_init__(self) -> None:
        origin, width, zone = self.origin, self.reader.width, self.reader.schema.tz
        self.watermark = Watermark(self.lateness + _REACH * size_of(width), origin)
        # There is none until the origin is known.
        self.grid = None if origin is None else Grid.starting_at(origin, width, zone)

    @classmethod
    def of(cls, schema: Schema, options: Mapping[str, Any]) -> Self:
        """From the options of `Monitor`."""
        for role, name in schema.columns.items():
            if type(name) not in (str, int):
                raise InputError(f"{role} must be the name of a column, not {name!r}")
        width = parse_length(options["window"], "window")
        origin = read_time(options["origin"], "origin", schema, width)
        shape = [check_flag(name, options[name]) for name in ("directed", "bipartite")]
        alerts = scan_settings(options, schema, width, bipartite=shape[1])
        lateness = _allowance(options["lateness"], width)
        return cls(BatchReader(schema, width), alerts, origin, lateness, shape[0], shape[1])

    @property
    def waiting(self) -> int:
        return sum(map(len, self.pending)) + self.reader.held_count

    def take(self, batch: Batch | None, first: int = 0) -> ScanResult:
        """Admit the events from `first` on, and judge the windows that they close."""
        return self._advance(partial(self.reader.admit, batch, first))

    def settle(self, **options: Any) -> ScanResult:
        """Apply options of the schema, which may release held events."""
        schema = self.reader.schema.with_options(**options)
        return self._advance(partial(self.reader.release, schema))

    def flush(self) -> ScanResult:
        release = partial(self.reader.release, self.reader.schema, is_last=True)
        return self._advance(release, is_last=True)

    def _advance(self, admit: Callable[[], Events | None], *, is_last: bool = False) -> ScanResult:
        """If `admit` fails, nothing has changed. A later failure leaves it part of the way."""
        self.require_whole()
        events, self.is_whole = admit(), False
        end = self._enter(events)
        result = self._close(max(end, self._end_of_pending()) if is_last else end)
        self.is_whole = True
        return result

    def _end_of_pending(self) -> int:
        """The window after the last waiting event that the watermark can reach."""
        (watermark := self.watermark).accept_latest()
        if watermark.now is None or not self.pending:
            return 0
        times = np.concatenate([batch.times for batch in self.pending])
        if not len(times := times[times <= watermark.now + watermark.reach]):
            return 0
        self.grid = self.grid or self._grid_around(times.min().item())
        return self.grid.number_of(times.max().item()) + 1

    def summary(self) -> str:
        """What it has seen, and what it dropped."""
        closed = f"{counted(self.closed, 'window')} of {spelled(self.reader.width)} closed"
        notes = {
            f"{counted(self.waiting, 'event')} waiting": self.waiting,
            f"{self.reader.held_count:,} of them held as doubtful": self.reader.held_count,
            f"{counted(self.late, 'late event')} dropped": self.late,
            f"{counted(self.early, 'event')} before the origin dropped": self.early,
        }
        return "; ".join([closed, *that_apply(notes), *in_words(self.reader.tallies)])

    def require_whole(self) -> None:
        if not self.is_whole:
            raise InputError(
                "this monitor was interrupted in the middle of an update; "
                "load its last saved state, and give it the events since then"
            )

    def _enter(self, batch: Events | None) -> int:
        """Let events wait or drop them. Gives the first window that stays open."""
        if batch is None:
            return self.closed
        shown = self.watermark.advance(batch.times)
        # The first events of a stream may come before the watermark shows anything.
        unseen = len(batch) - len(shown)
        passed = shown - self.lateness
        if self.grid is None:
            unseen, passed = self._fix_origin(batch.times, unseen, passed)
        if (grid := self.grid) is None:
            self.pending.append(batch)
            return 0
        if len(batch := batch.take(~self._drop(grid, batch.times, unseen, passed))):
            self.pending.append(batch)
        return grid.number_of(passed[-1].item()) if len(passed) else 0

    def _grid_around(self, first: int | float) -> Grid:
        return Grid.around(first, self.reader.width, self.reader.schema.tz)

    def _fix_origin(self, times: Array, unseen: int, passed: Array) -> tuple[int, Array]:
        """It is that of the earliest event, once no earlier one could be in time."""
        before = [batch.times.min() for batch in self.pending]
        earliest = np.minimum.accumulate(np.minimum(times, min(before, default=times[0])))[unseen:]
        if (is_settled := passed >= earliest).any():
            settled = int(is_settled.argmax())
            self.grid = self._grid_around(earliest[settled].item())
            return unseen + settled, passed[settled:]
        return unseen, passed

    def _drop(self, grid: Grid, times: Array, unseen: int, passed: Array) -> Array:
        """Which events were in a closed window, or before the origin, when they came."""
        is_dropped = np.zeros(len(times), np.bool_)
        is_behind = times[unseen:] < passed
        if not is_behind.any() and grid.number_of(times.min().item()) >= self.closed:
            return is_dropped
        may_be_late = times < grid.start_of(self.closed + 1)
        may_be_late[unseen:] |= is_behind
        rows = np.flatnonzero(may_be_late)
        own, first_open = grid.locate(times[rows]), np.full(len(rows), self.closed)
        timed = rows >= unseen
        first_open[timed] = np.maximum(grid.locate(passed[rows[timed] - unseen]), self.closed)
        is_dropped[rows] = own < first_open
        early = 0 if self.origin is None else int((own < 0).sum())
        self.early, self.late = self.early + early, self.late + int(is_dropped.sum()) - early
        return is_dropped

    def _close(self, end: int) -> ScanResult:
        """Judge the open windows before `end`."""
        schema, end = self.reader.schema, min(end, _MOST_WINDOWS)
        if (grid := self.grid) is None or end <= self.closed:
            nothing, start = np.empty(0), np.empty(0, np.int64)
            start = (grid or self._grid_around(0)).starts(start)
            scores = WindowScores(nothing, nothing, [])
            return ScanResult(Judgement(start, scores, self.alerts, _NO_NODES, schema.tz))
        events = Events.joined(self.pending)
        window_of = grid.locate(np.minimum(events.times, grid.start_of(end + 1)))
        is_due = window_of < end
        if end - self.closed <= _core.MAX_WINDOWS:
            numbers, window_of = np.arange(self.closed, end), window_of[is_due] - self.closed
        else:
            numbers, [window_of] = factorize(window_of[is_due])
        shape = Shape(self.directed, self.bipartite, schema.by)
        series, nodes = in_windows(events.take(is_due), window_of, len(numbers), shape)
        run = Rules.of(self.alerts, grid, nodes, node_keys(nodes)).run(numbers)
        scores = WindowScores(**self.engine.judge(series, run, current_job()))
        self.closed, self.reader.schema = end, schema.with_unit_fixed()
        self.is_warming_up &= bool(np.isnan(scores.p_value).all())
        self.pending = [] if is_due.all() else [events.take(~is_due).compact()]
        return ScanResult(Judgement(grid.starts(numbers), scores, self.alerts, nodes, schema.tz))


def _allowance(lateness: Any, width: Length) -> Time:
    length = parse_length(lateness, "lateness", may_be_zero=True)
    if isinstance(width, Duration):
        micros = length.micros if isinstance(length, Duration) else round(length * SECOND)
        return min(micros, LATEST - EARLIEST)
    if isinstance(length, Duration) and length.amount:
        raise InputError("the window is a plain number, so lateness must be one too")
    return size_of(length)
