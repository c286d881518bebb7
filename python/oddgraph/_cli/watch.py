"""Runs a monitor on standard input, and keeps its state and its output in step."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import click

from .._io.writing import check_output
from .._methods.scan.replay import Replay
from .._methods.scan.result import TOO_SHORT, ScanResult
from .._methods.scan.state_file import read_state, write_state
from .._methods.scan.stream import Stream
from .._table.durations import spelled
from .._table.schema import OPTIONS, Schema
from .._table.tallies import in_words
from .._util.errors import InputError
from .._util.words import counted, printable, that_apply, wrapped
from .options import take
from .watch_input import LineReader, arriving_lines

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
    for name in sorted(typed - {*_READING, "quotes", *is_unchanged}):
        setting = attrgetter(_SETTINGS.get(name, name))
        if setting(wanted) != setting(saved):
            raise InputError(
                f"{state} was started with another setting of {name}; "
                "leave that option out, or use a new state file"
            )
    return saved


class Watcher:
    def __init__(
        self, stream: Stream, state: str | None, output: str | None, *, as_json: bool
    ) -> None:
        self._stream, self._state, self._as_json = stream, state, as_json
        self._notes = stream.notes
        inputs = [] if state is None else [state]
        self._log = None if output is None else WindowLog(output, self._notes.get("output"), inputs)
        self._is_saved, self._save_due = False, 0.0
        self._reported_late, self._is_holding = stream.late, False
        self._reported_kinds = set(stream.reader.tallies)

    def run(self, options: dict[str, Any], *, skips_bad: bool, flushes: bool) -> None:
        stream, lines = self._stream, LineReader(self._stream.reader, options["quotes"], skips_bad)
        was_cut_off, self._notes["is_running"] = self._notes.get("is_running", False), True
        self._publish(stream.settle(**take(options, *_READING, "weight")))
        replay = Replay(stream, was_cut_off=was_cut_off)
        self._commit("")
        with _stop_requests() as stop:
            for result in self._results(lines, replay, stop, flushes=flushes):
                self._publish(result)
            self._commit("")
        self._sign_off(replay.skipped, lines.bad_lines, lines.description)
        if stop.is_set():
            raise click.Abort

    def _results(
        self, lines: LineReader, replay: Replay, stop: Event, *, flushes: bool
    ) -> Iterator[ScanResult]:
        """One for each batch of standard input. The state is saved now and then, and at a fault."""
        try:
            for arrived in arriving_lines(sys.stdin.buffer, self._stream.reader.schema.encoding):
                for batch in lines.read(arrived):
                    yield self._stream.take(batch, replay.count_seen(batch))
                if stop.is_set():
                    return
                if not self._is_saved and time.monotonic() > self._save_due:
                    self._commit("")
            lines.finish()
            self._notes["is_running"] = False
            if flushes or self._state is None:
                yield self._stream.flush()
        except InputError:
            if self._stream.is_whole:
                self._commit("")
            raise

    def _publish(self, result: ScanResult) -> None:
        self._is_saved = False
        if late := self._stream.late - self._reported_late:
            self._reported_late += late
            click.echo(f"Dropped {counted(late, 'late event')}; see --lateness.", err=True)
        was_holding, self._is_holding = self._is_holding, bool(self._stream.reader.held)
        if self._is_holding and not was_holding:
            click.echo(printable(self._stream.reader.notice), err=True)
        for kind in self._stream.reader.tallies.keys() - self._reported_kinds:
            self._reported_kinds.add(kind)
            [remark] = in_words({kind: self._stream.reader.tallies[kind]})
            click.echo(f"So far {printable(remark)}.", err=True)
        if not len(result):
            return
        rows = self._log.append(result) if self._log else ""
        text = rows or "".join(f"{line}\n" for line in result.alert_lines(as_json=self._as_json))
        if text or self._log:
            self._commit(text)

    def _commit(self, text: str) -> None:
        """Prints between writing the state and putting it in place, so no alert can be lost."""
        show = partial(click.echo, text, nl=False)
        if self._state is None:
            return show()
        began = time.monotonic()
        if self._log and self._log.mark:
            self._notes["output"] = self._log.mark
        write_state(self._stream, self._state, show)
        now = time.monotonic()
        self._is_saved = True
        self._save_due = now + max(_LEAST_SECONDS_BETWEEN_SAVES, 10 * (now - began))
        return None

    def _sign_off(self, replayed: int, bad: int, how: str) -> None:
        stream = self._stream
        notes = {
            f"{counted(replayed, 'replayed event')} skipped": replayed,
            f"{counted(bad, 'bad line')} skipped": bad,
        }
        text = "; ".join([stream.summary(), *that_apply(notes)]) + "."
        if stream.waiting and self._state is not None:
            text += " Open windows stay in the state file; --flush closes them."
        if stream.is_warming_up:
            text += f" So far {TOO_SHORT}."
        read = wrapped(how, "Read ") if how else []
        click.echo("\n".join([*read, *wrapped(text)]), err=True)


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


class WindowLog:
    """Appends a row for each window. `mark` goes into the state, so that none is there twice."""

    def __init__(self, path: str, mark: list[Any] | None, inputs: list[str]) -> None:
        self._extension = check_output(path, inputs)
        if self._extension not in (".csv", ".jsonl", ".ndjson"):
            raise InputError(f"watch appends to {path}, so end it in .csv or .jsonl")
        self._file = None if path == "-" else Path(path).expanduser().resolve()
        self._size = self._file.stat().st_size if self._file and self._file.exists() else 0
        if self._file and self._size and _is_standard_input(self._file):
            raise InputError(f"{path} is the input; write the windows to another file")
        if self._file and mark and mark[0] == str(self._file) and mark[1] < self._size:
            # The state knows nothing of these rows, so their windows will close again.
            self._size = mark[1]
            os.truncate(self._file, self._size)

    @property
    def mark(self) -> list[Any] | None:
        return None if self._file is None else [str(self._file), self._size]

    def append(self, result: ScanResult) -> str:
        """Returns the rows instead if they are for standard output."""
        with TemporaryDirectory(prefix="oddgraph-") as folder:
            result.write(draft := Path(folder, f"rows{self._extension}"))
            rows = draft.read_bytes()
        if self._size and self._extension == ".csv":
            rows = rows.partition(b"\n")[2]
        self._size += len(rows)
        if self._file is None:
            return rows.decode()
        try:
            with self._file.open("ab") as stream:
                stream.write(rows)
                stream.flush()
                os.fsync(stream.fileno())
                self._size = stream.tell()
        except OSError as error:
            raise InputError(f"cannot write {self._file}: {error.strerror}") from None
        return ""


def _is_standard_input(file: Path) -> bool:
    try:
        return os.path.samestat(file.stat(), os.fstat(sys.stdin.fileno()))
    except OSError:
        return False
