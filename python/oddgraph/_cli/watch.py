"""Runs a monitor on standard input, and keeps its state and its output in step."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from pathlib import Path
from threading import Event
from typing import Any

import click

from .._methods.scan.alarm import DropAlarm
from .._methods.scan.replay import Replay
from .._methods.scan.result import TOO_SHORT, ScanResult
from .._methods.scan.state_file import read_state, write_state
from .._methods.scan.stream import Stream
from .._table.durations import Duration, parse_length, spelled
from .._table.schema import OPTIONS, Schema
from .._table.tallies import in_words
from .._table.times import SECOND, Time
from .._util.errors import InputError
from .._util.files import check_writable
from .._util.words import counted, printable, that_apply, wrapped
from .arrivals import arriving_lines
from .options import take
from .printing import printing
from .watch_input import LineReader
from .window_log import WindowLog

_SECONDS_BETWEEN_LATE_NOTICES = 10.0
_LEAST_SECONDS_BETWEEN_SAVES = 1.0
# A resumed watcher takes these anew, since they only say how the coming lines are written.
_READING: tuple[str, ...] = ("source", "target", "time", "zone", "currency", "rates", "encoding")
_READING += ("decimal", "day_first", "time_format", "missing_ids")
_SETTINGS = {"window": "reader.width", "ignore": "alerts.ignored"}
_SETTINGS |= {name: f"alerts.{name}" for name in ("alpha", "period", "clean_until")}
_SETTINGS |= {name: f"reader.schema.{name}" for name in ("weight", "by", "tz", "verbatim")}


def open_stream(state: str | None, options: dict[str, Any], typed: set[str]) -> Stream:
    """`options` are those of `Monitor`, of which the user has `typed` some."""

    def fresh(options: dict[str, Any], schema: Schema) -> Stream:
        schema = schema.with_options(**{name: options[name] for name in OPTIONS & options.keys()})
        return Stream.of(schema, options | {"bipartite": bool(options["bipartite"])})

    if state is None or not Path(state).expanduser().exists():
        if "window" not in typed:
            raise InputError("give the length of a window, such as --window 1min")
        return fresh(options, Schema())
    saved = read_state(state)
    schema, width = saved.reader.schema, saved.reader.width
    context = {"window": spelled(width), "tz": schema.tz, "bipartite": saved.bipartite}
    wanted = fresh(options | {name: context[name] for name in context.keys() - typed}, schema)
    # Events that had no weights were counted, so --unweighted changes nothing for them.
    has_none = schema.is_bound and schema.weight is None
    is_unchanged = {"weight"} if options["weight"] is False and has_none else set()
    for name in sorted(typed - {*_READING, "quotes", "header", *is_unchanged}):
        setting = attrgetter(_SETTINGS.get(name, name))
        if setting(wanted) != setting(saved):
            raise InputError(
                f"{state} was started with another setting of {name}; "
                "leave that option out, or use a new state file"
            )
    return saved


@contextmanager
def locked(state: str | None) -> Iterator[None]:
    """The system frees the lock when the process ends, however it ends."""
    if state is None:
        yield
        return
    import filelock

    lock = filelock.FileLock(f"{check_writable(state).resolve()}.lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"another watcher is using {state}; stop it, or use another file"
        ) from None
    except OSError as error:
        raise InputError(f"cannot lock {state}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


class Silence:
    """After `idle` without an event, the watermark keeps pace with real time."""

    def __init__(self, stream: Stream, idle: str) -> None:
        length = parse_length(idle, "idle")
        self._stream = stream
        self._start: Time | None
        self._seconds = length.micros / SECOND if isinstance(length, Duration) else length
        self.end()

    def end(self) -> None:
        self._began, self._start = time.monotonic(), None

    def wait(self) -> list[ScanResult]:
        if (seconds := time.monotonic() - self._began) < self._seconds:
            return []
        self._start = self._stream.begin_silence() if self._start is None else self._start
        if self._start is None:
            return []
        is_dated = isinstance(self._stream.reader.width, Duration)
        passed = (
            int(seconds * SECOND)
            if is_dated
            else int(seconds)
            if type(self._start) is int
            else seconds
        )
        return [self._stream.pass_to(self._start + passed)]


class Watcher:
    def __init__(
        self, stream: Stream, state: str | None, options: dict[str, Any], flags: dict[str, Any]
    ) -> None:
        """`options` are those of `Monitor`, and `flags` the command's own."""
        self._stream, self._state, self._options, self._flags = stream, state, options, flags
        self._notes, inputs = stream.notes, [] if state is None else [state]
        output, mark = flags["output"], self._notes.get("output")
        self._log = None if output is None else WindowLog(output, mark, inputs)
        self._silence = None if flags["idle"] is None else Silence(stream, flags["idle"])
        for note, given in ("has_header", options["header"]), ("quotes", options["quotes"]):
            self._notes[note] = self._notes.get(note) if given is None else given
        self._lines = LineReader(
            stream.reader,
            self._notes.get("header"),
            header=self._notes["has_header"],
            quotes=self._notes["quotes"],
            skips_bad=flags["skip_bad_lines"],
        )
        # Like bad lines, the rows that were left out are counted for each run.
        stream.reader.tallies = {}
        self._alarm, self._is_saved, self._save_due = DropAlarm(stream.counts), False, 0.0
        self._reported_late, self._late_due = stream.late, 0.0
        self._reported_kinds, self._is_holding = set[str](), False

    def run(self) -> None:
        schema = self._stream.reader.schema
        if schema.with_options(rates=self._options["rates"]) != schema and self._flags["replay"]:
            raise InputError(
                f"{self._state} was started with other rates, so a replay would not be recognised; "
                "to change them, give --no-replay and send only new events"
            )
        self._publish(self._stream.settle(**take(self._options, *_READING, "weight")))
        replay = (
            None if self._state is None else Replay(self._stream, is_expected=self._flags["replay"])
        )
        self._commit("")
        with _stop_requests() as stop:
            for result in self._results(replay, stop):
                self._publish(result)
            self._commit("")
        self._sign_off(replay)
        if stop.is_set():
            raise click.Abort

    def _results(self, replay: Replay | None, stop: Event) -> Iterator[ScanResult]:
        """The state is saved now and then, and at a fault."""
        try:
            for arrived in arriving_lines(sys.stdin.buffer, self._stream.reader.schema.encoding):
                yield from self._results_of(arrived, replay)
                yield from replay.wait() if replay else []
                yield from self._silence.wait() if self._silence else []
                self._report()
                if stop.is_set():
                    break
                if not self._is_saved and time.monotonic() > self._save_due:
                    self._commit("")
            yield from [] if stop.is_set() else self._results_of(b"", replay, is_last=True)
            yield from replay.finish() if replay else []
            if not stop.is_set() and (self._flags["flush"] or self._state is None):
                yield self._stream.flush()
            self._report()
        except InputError:
            if self._stream.is_whole:
                yield from replay.finish() if replay else []
                self._commit("")
            raise

    def _results_of(
        self, lines: bytes, replay: Replay | None, *, is_last: bool = False
    ) -> Iterator[ScanResult]:
        for batch in self._lines.read(lines, is_last=is_last):
            self._is_saved = False
            yield from replay.take(batch) if replay else [self._stream.take(batch)]
            if self._silence and len(batch.events):
                self._silence.end()

    def _report(self) -> None:
        """On standard error."""
        stream, now = self._stream, time.monotonic()
        notices, stream.notices = stream.notices, []
        self._reported_late = min(self._reported_late, stream.late)
        if (late := stream.late - self._reported_late) and now >= self._late_due:
            self._reported_late, self._late_due = stream.late, now + _SECONDS_BETWEEN_LATE_NOTICES
            notices.append(f"Dropped {counted(late, 'late event')}; see --lateness.")
        was_holding, self._is_holding = self._is_holding, bool(stream.reader.held)
        notices += [] if was_holding else [stream.reader.notice]
        new = {
            kind: own
            for kind, own in stream.reader.tallies.items()
            if kind not in self._reported_kinds
        }
        self._reported_kinds.update(new)
        notices += [f"So far {remark}." for remark in in_words(new)]
        notices.append(self._alarm.check(stream.counts | {"bad": self._lines.bad_lines}) or "")
        for notice in filter(None, notices):
            click.echo(printable(notice), err=True)

    def _publish(self, result: ScanResult) -> None:
        if not len(result):
            return
        self._is_saved = False
        rows = self._log.append(result) if self._log else ""
        alerts = result.alert_lines(as_json=self._flags["as_json"])
        text = rows or "".join(f"{line}\n" for line in alerts)
        if text or self._log:
            self._commit(text)

    def _commit(self, text: str) -> None:
        """Prints between writing the state and putting it in place, so no alert can be lost."""
        if self._state is None:
            _print(text)
            return
        began, self._notes["header"] = time.monotonic(), self._lines.header
        if self._log and self._log.mark:
            self._notes["output"] = self._log.mark
        write_state(self._stream, self._state, partial(_print, text))
        now = time.monotonic()
        self._is_saved = True
        self._save_due = now + max(_LEAST_SECONDS_BETWEEN_SAVES, 10 * (now - began))

    def _sign_off(self, replay: Replay | None) -> None:
        stream, bad, how = self._stream, self._lines.bad_lines, self._lines.description
        replayed, too_old = (replay.skipped, replay.too_old) if replay else (0, 0)
        notes = {
            f"{counted(replayed, 'replayed event')} skipped": replayed,
            f"{counted(too_old, 'event')} of closed windows skipped, too old to compare": too_old,
            f"{counted(bad, 'bad line')} skipped": bad,
        }
        text = "; ".join([stream.summary(), *that_apply(notes)]) + "."
        if stream.waiting and self._state is not None:
            text += " Open windows stay in the state file; --flush closes them."
        if stream.is_warming_up:
            text += f" So far {TOO_SHORT}."
        read = wrapped(f"Read {counted(self._lines.events, 'event')} from {how}.") if how else []
        click.echo("\n".join([*read, *wrapped(text)]), err=True)


def _print(text: str) -> None:
    with printing():
        click.echo(text, nl=False)


@contextmanager
def _stop_requests() -> Iterator[Event]:
    """Ctrl-C and SIGTERM wait for the batch in hand."""
    stop, signals = Event(), (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(number, lambda *_: stop.set()) for number in signals]
    try:
        yield stop
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
