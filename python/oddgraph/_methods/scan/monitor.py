"""`scan` for events that keep arriving."""

import logging
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from datetime import timedelta, tzinfo
from threading import RLock
from typing import Any, Literal, Self

from ..._table.schema import Schema
from ..._util.files import FilePath
from ..._util.jobs import running
from .alarm import DropAlarm
from .result import ScanResult
from .state_file import read_state, write_state
from .stream import Stream


class Monitor:
    """Judges each window of a stream as it closes, with the same answers as `scan`.

    A window closes when the times of the events have passed its end by ``lateness``. While
    dates or numbers can be read in two ways, events are held until a later one shows which.
    Threads may share a monitor. When most events are being dropped, it logs a warning.

    Parameters
    ----------
    window, origin, tz, directed, bipartite, by, **options
        As in `GraphSeries`. The window cannot be left to the data.
    alpha, period, ignore, clean_until, n_jobs, progress
        As in `scan`.
    lateness
        How long a window waits for late events: a duration, or a number in the unit of plain
        times (seconds, beside a window that is a duration). Later ones are dropped and counted.
    weights
        The name of the column of weights, or False to count events.

    Examples
    --------
    >>> monitor = Monitor(window=10)
    >>> len(monitor.update({"source": ["ann", "bo"], "target": ["bo", "cy"], "time": [3, 8]}))
    0
    >>> monitor.update({"source": ["cy"], "target": ["ann"], "time": [21]}).start.tolist()
    [0, 10]
    >>> monitor.flush().start.tolist()
    [20]
    """

    def __init__(
        self,
        window: str | float | timedelta = "1h",
        *,
        origin: Any = None,
        alpha: float = 0.01,
        lateness: str | float | timedelta = 0,
        period: Any = None,
        ignore: Any = None,
        clean_until: Any = None,
        tz: str | tzinfo = "UTC",
        directed: bool = True,
        bipartite: bool = False,
        by: Hashable | None = None,
        weights: str | bool | None = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        schema = Schema().with_options(tz=tz, weight=weights, by=by, **options)
        given = {"window": window, "origin": origin, "lateness": lateness, "directed": directed}
        given |= {"alpha": alpha, "period": period, "ignore": ignore, "clean_until": clean_until}
        with running(n_jobs, progress):
            self._stream = Stream.of(schema, given | {"bipartite": bipartite})
        self._running, self._lock = (n_jobs, progress), RLock()
        self._alarm = DropAlarm({})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=RLock())

    @contextmanager
    def _working(self) -> Iterator[None]:
        """One thread at a time. What needs saying afterwards is logged."""
        with self._lock, running(*self._running):
            yield
            notices, self._stream.notices = self._stream.notices, []
            for notice in filter(None, [*notices, self._alarm.check(self._stream.counts)]):
                logging.getLogger("oddgraph").warning(notice)

    @property
    def schema(self) -> Schema:
        """Which column plays which role and how its cells are read, as far as that is settled."""
        return self._stream.reader.schema

    @property
    def closed_windows(self) -> int:
        return self._stream.closed

    @property
    def dropped_late(self) -> int:
        """The number of events that came after their window had closed."""
        return self._stream.late

    @property
    def dropped_early(self) -> int:
        """The number of events before the origin."""
        return self._stream.early

    @property
    def waiting(self) -> int:
        """The number of events that are held, or whose windows are open or lie ahead."""
        with self._lock:
            return self._stream.waiting

    def update(self, events: Any) -> ScanResult:
        """Take a table of events, and judge the windows that they close.

        A batch that raises `InputError` changes nothing. It warns when it starts to hold events.
        """
        with self._working():
            reader = self._stream.reader
            batch, was_holding = reader.read(events), bool(reader.held)
            result = self._stream.take(batch)
            notice = "" if was_holding else reader.notice
        if notice:
            warnings.warn(notice, stacklevel=2)
        return result

    def settle(
        self,
        *,
        decimal: Literal[".", ","] | None = None,
        day_first: bool | None = None,
        time_format: str | None = None,
    ) -> ScanResult:
        """Say how the held events are to be read, and judge the windows that they close."""
        with self._working():
            return self._stream.settle(
                decimal=decimal, day_first=day_first, time_format=time_format
            )

    def flush(self) -> ScanResult:
        """Close and judge the open windows. A lone far-future event stays waiting.

        It refuses, and changes nothing, while held events can still be read in two ways.
        """
        with self._working():
            return self._stream.flush()

    def save(self, path: FilePath) -> None:
        """Write everything needed to go on. The file is replaced whole or not at all."""
        with self._lock:
            write_state(self._stream, path, lambda: None)

    @classmethod
    def load(
        cls, path: FilePath, *, n_jobs: int | None = None, progress: bool | None = None
    ) -> Self:
        """Go on from where `save` was called, with the same options."""
        monitor = cls(n_jobs=n_jobs, progress=progress)
        monitor._stream = read_state(path)
        monitor._alarm = DropAlarm(monitor._stream.counts)
        return monitor

    def summary(self) -> str:
        """What it has seen, and what it dropped."""
        with self._lock:
            return self._stream.summary()

    def __repr__(self) -> str:
        return f"<Monitor: {self.summary()}>"
