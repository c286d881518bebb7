"""How many threads the core may use, and where its progress goes."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from .checks import check_count, check_flag, is_integer

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 1.0


class ProgressBar:
    """Called by the core while it works. Draws nothing until `delay` has passed."""

    def __init__(self, delay: float) -> None:
        self._show_at = time.monotonic() + delay
        self._bar: tqdm[NoReturn] | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._show_at:
            return
        if self._bar is None or self._bar.desc != stage:
            from tqdm import tqdm

            self.close()
            layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
            self._bar = tqdm(desc=stage, total=total, initial=done, leave=False, bar_format=layout)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class Job(NamedTuple):
    threads: int
    progress: ProgressBar | None


_current: ContextVar[Job | None] = ContextVar("job", default=None)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def current_job() -> Job:
    return _current.get() or Job(_cores(), None)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def running(n_jobs: int | None, progress: bool | None) -> Iterator[Job]:
    """Apply a caller's `n_jobs` and `progress` to all the work done inside."""
    if n_jobs is None or (is_integer(n_jobs) and n_jobs == -1):
        threads = _cores()
    else:
        threads = min(check_count("n_jobs", n_jobs, least=1), _cores())
    if progress is None:
        bar = ProgressBar(_QUIET_SECONDS) if is_watched() else None
    else:
        bar = ProgressBar(0) if check_flag("progress", progress) else None
    job = Job(threads, bar)
    token = _current.set(job)
    try:
        yield job
    finally:
        _current.reset(token)
        if bar is not None:
            bar.close()
