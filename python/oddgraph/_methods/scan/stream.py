"""A monitor's checked options, all that it remembers, and how it closes windows."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from time import time_ns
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
from ..._table.times import DAY, EARLIEST, LATEST, SECOND, Time, window_names
from ..._util.arrays import Array
from ..._util.errors import InputError, check_flag
from ..._util.jobs import current_job
from ..._util.words import counted, that_apply
from .alarm import KEPT
from .recovery import Checkpoint, Recovery, Run, Trust
from .result import ScanResult
from .seen import Seen
from .settings import Rules, ScanSettings, scan_settings
from .suspects import Judgement, WindowScores
from .watermark import Watermark

# The watermark steps this many windows ahead on the word of one event.
_REACH = 3
# Keeps the numbers of windows within the core's integers.
_MOST_WINDOWS = 2**60
_MOST_AHEAD = 1_000_000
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
    far_ahead: int = 0
    """Events that were dropped because too many were waiting for a distant time."""
    recovery: Recovery = field(default_factory=Recovery)
    seen: Seen | None = None
    """Only `watch` starts one."""
    is_warming_up: bool = True
    notes: dict[str, Any] = field(default_factory=dict)
    """What the command `watch` must remember."""
    is_whole: bool = True

    def __post_init__(self) -> None:
        origin, width, zone = self.origin, self.reader.width, self.reader.schema.tz
        self.watermark = Watermark(size_of(width), self.lateness + _REACH * size_of(width), origin)
        self.notices: list[str] = []
        self._kept = self._ahead = 0
        # How many events are far ahead and not counted yet, their earliest, and the watermark then.
        self._doubted: tuple[int, float, Time | None] = 0, math.inf, None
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

    @property
    def counts(self) -> dict[str, int]:
        """For a `DropAlarm`."""
        left_out = {
            kind: own.size for kind, own in self.reader.tallies.items() if kind in ("no end", "bad")
        }
        return {
            KEPT: self._kept,
            "late": self.late,
            "early": self.early,
            "ahead": self._ahead,
        } | left_out

    def take(self, batch: Batch | None, is_new: Array | None = None) -> ScanResult:
        """Admit the events, or the new ones, and judge the windows that they close."""
        return self._advance(partial(self.reader.admit, batch, is_new))

    def take_checked(self, events: Events) -> ScanResult:
        return self._advance(lambda: events)

    def begin_silence(self) -> Time | None:
        """The time from which `pass_to` may count. Nothing will confirm a provisional jump now."""
        clock = self.real_time()
        up_to = math.inf if clock is None else clock + self.watermark.reach
        self.watermark.accept_jump(may_be_lone=False, up_to=up_to)
        return self.watermark.now

    def pass_to(self, time: Time) -> ScanResult:
        """Move the watermark on, though no event has come."""
        self.require_whole()
        self.watermark.move_to(time)
        if self.grid is None and self.pending:
            self.grid = self._grid_around(min(own.times.min().item() for own in self.pending))
        return self._advance(lambda: None)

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
        if events is not None:
            self._enter(events)
            if self.seen is not None:
                now = self.watermark.now
                self.seen.add(events, events.times.max().item() if now is None else now)
        if is_last and (run := self.recovery.in_progress()):
            self._go_back_for(run, Events.joined([]), np.zeros(0, np.bool_), is_last=True)
        end, now = self.closed, self.watermark.now
        if self.grid is not None and now is not None:
            end = self.grid.number_of(now - self.lateness)
        result = self._close(max(end, self._end_of_pending()) if is_last else end)
        self.is_whole = True
        return result

    def _end_of_pending(self) -> int:
        """The window after the last waiting event that the watermark can reach."""
        (watermark := self.watermark).accept_jump(may_be_lone=True)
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
            f"{counted(self.far_ahead, 'event')} dated far ahead dropped": self.far_ahead,
            f"{counted(self.early, 'event')} before the origin dropped": self.early,
        }
        return "; ".join([closed, *that_apply(notes), *in_words(self.reader.tallies)])

    def require_whole(self) -> None:
        if not self.is_whole:
            raise InputError(
                "this monitor was interrupted in the middle of an update; "
                "load its last saved state, and give it the events since then"
            )

    def real_time(self) -> int | None:
        """None unless the times are dates."""
        return time_ns() // 1000 if isinstance(self.reader.width, Duration) else None

    def _enter(self, batch: Events) -> None:
        """Let events wait, or drop them."""
        shown = self.watermark.advance(batch.times, self.real_time())
        # The first events of a stream may come before the watermark shows anything.
        unseen, passed = len(batch) - len(shown), shown - self.lateness
        if self.grid is None:
            unseen, passed = self._fix_origin(batch.times, unseen, passed)
        is_dropped, is_far_behind = np.zeros((2, len(batch)), np.bool_)
        if self.grid is not None:
            is_dropped = self._is_dropped(self.grid, batch.times, unseen, passed)
        if is_dropped.any():
            is_far_behind[unseen:] = batch.times[unseen:] < passed - _REACH * self.watermark.size
            is_far_behind &= is_dropped & ~self._is_early(batch.times)
        run = self.recovery.follow(batch, is_far_behind)
        if run is None or not self._go_back_for(run, batch, is_dropped):
            self._sort(batch, is_dropped)

    def _is_early(self, times: Array) -> Array:
        if self.origin is None or self.grid is None:
            return np.zeros(len(times), np.bool_)
        return self.grid.locate(times) < 0

    def _sort(self, batch: Events, is_dropped: Array) -> None:
        early = int(self._is_early(batch.times[is_dropped]).sum())
        self.early, self.late = self.early + early, self.late + int(is_dropped.sum()) - early
        if len(batch := batch.take(~is_dropped)):
            self.pending.append(batch)
            self._count_kept(batch.times)

    def _count_kept(self, times: Array) -> None:
        """Events far ahead are counted once the watermark has gone on, with or without them."""
        if (now := self.watermark.now) is None:
            return
        far = times[times > now + self.watermark.reach]
        self._kept += len(times) - len(far)
        count, earliest, since = self._doubted
        if now != since and count:
            is_reached = earliest <= now + self.watermark.reach or (self.watermark.lead or 0) > 0
            self._kept, self._ahead = (
                self._kept + count * is_reached,
                self._ahead + count * (not is_reached),
            )
            count, earliest = 0, math.inf
        self._doubted = count + len(far), min(earliest, far.min()) if len(far) else earliest, now

    def _trust(self) -> Trust:
        if (clock := self.real_time()) is None or (now := self.watermark.now) is None:
            return "unknown"
        is_live = abs(clock - now) <= self.watermark.reach
        return "live" if is_live else "in the future" if now > clock + DAY else "unknown"

    def _go_back_for(
        self, run: Run, batch: Events, is_dropped: Array, *, is_last: bool = False
    ) -> bool:
        """If the run is the true stream, opens its windows again and enters it afresh."""
        grid, watermark = self.grid, self.watermark
        if grid is None or watermark.now is None:
            return False
        waiting = np.concatenate([*(own.times for own in self.pending), batch.times[~is_dropped]])
        waiting = waiting[waiting <= watermark.now + watermark.reach]
        first = self.recovery.first_missed(run, grid, waiting, self._trust(), is_last=is_last)
        if first is None:
            return False
        is_before = np.arange(len(batch)) < run.start
        self._sort(batch.take(is_before), is_dropped[is_before])
        self.late -= sum(map(len, run.earlier))
        wrong, right = self._time_names(watermark.now, first)
        self.notices.append(
            f"Wrong dates had moved the watermark to {wrong}, but the feed carries on from "
            f"{right}. Going back there; windows after it that were closed already will be "
            "judged again."
        )
        if first < grid.origin:
            self.grid, self.engine = self._grid_around(first), _core.Engine()
            self.closed, self.recovery, self.is_warming_up = 0, Recovery(), True
        else:
            self.closed = min(self.closed, grid.number_of(first))
            if (engine := self.recovery.go_back(self.closed)) is not None:
                self.engine = _core.Engine(engine)
        watermark.move_to(first)
        watermark.lag = watermark.lead = None
        self._enter(Events.joined([*run.earlier, *[batch.take(~is_before)] * bool(len(batch))]))
        return True

    def _time_names(self, *times: Time) -> list[str]:
        is_dated, values = isinstance(self.reader.width, Duration), np.array(times)
        values = values.astype("M8[us]") if is_dated else values
        return window_names(values, self.reader.schema.tz)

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

    def _is_dropped(self, grid: Grid, times: Array, unseen: int, passed: Array) -> Array:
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
        shape = Shape(self.directed, self.bipartite, schema.by, schema.verbatim)
        series, nodes = in_windows(events.take(is_due), window_of, len(numbers), shape)
        rules = Rules.of(self.alerts, grid, nodes, node_keys(nodes))
        self.recovery.note_closed(numbers, window_of)
        self._keep_checkpoint(series, rules, numbers)
        scores = WindowScores(**self.engine.judge(series, rules.run(numbers), current_job()))
        self.closed, self.reader.schema = end, schema.with_unit_fixed()
        self.is_warming_up &= bool(np.isnan(scores.p_value).all())
        is_left = ~is_due & ~self._is_given_up(events.times)
        self.pending = [events.take(is_left).compact()] if is_left.any() else []
        return ScanResult(Judgement(grid.starts(numbers), scores, self.alerts, nodes, schema.tz))

    def _keep_checkpoint(self, series: _core.Series, rules: Rules, numbers: Array) -> None:
        """If these windows hold a jump, which may yet prove to be one of wrong dates."""
        landing = self.recovery.after_last_gap()
        if landing is not None and landing >= self.closed and self._trust() != "live":
            engine, before = (
                _core.Engine(self.engine.to_bytes()),
                int(numbers.searchsorted(landing)),
            )
            engine.judge(series.part(0, before), rules.run(numbers[:before]), current_job())
            self.recovery.checkpoint = Checkpoint(landing, engine.to_bytes())

    def _is_given_up(self, times: Array) -> Array:
        """The most distant events, once too many wait for a time that nothing vouches for."""
        watermark, is_out = self.watermark, np.zeros(len(times), np.bool_)
        if len(times) > _MOST_AHEAD and watermark.now is not None and not watermark.ahead:
            ahead = np.flatnonzero(times > watermark.now + watermark.reach)
            is_out[ahead[np.argsort(times[ahead], kind="stable")[_MOST_AHEAD:]]] = True
        self.far_ahead += int(is_out.sum())
        return is_out


def _allowance(lateness: Any, width: Length) -> Time:
    length = parse_length(lateness, "lateness", may_be_zero=True)
    if isinstance(width, Duration):
        micros = length.micros if isinstance(length, Duration) else round(length * SECOND)
        return min(micros, LATEST - EARLIEST)
    if isinstance(length, Duration) and length.amount:
        raise InputError("the window is a plain number, so lateness must be one too")
    return size_of(length)
