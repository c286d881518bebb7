"""Where work runs: on how many threads or on which executor, and where its progress goes."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self, TypeVar

from .errors import InputError, check_count, check_flag, is_integer

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from tqdm import tqdm

_QUIET_SECONDS = 1.0
Answer = TypeVar("Answer")
# For an executor that does not say how many tasks it runs at once.
_USUAL_WIDTH = 8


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


@dataclass(frozen=True)
class Workers:
    executor: "Executor | None" = None
    threads: int = 1
    """For each task."""
    ahead: int = 1
    """The tasks under way. Their answers wait in memory, so it is only enough to keep all busy."""

    @classmethod
    def of(cls, executor: Any, n_jobs: int | None) -> Self:
        if executor is None:
            return cls(None, current_job().threads)
        from concurrent.futures import Executor

        threads = 1 if n_jobs is None else n_jobs
        if isinstance(executor, Executor):
            return cls(executor, threads, 2 * getattr(executor, "_max_workers", _USUAL_WIDTH))
        if not hasattr(executor, "get_executor"):
            raise InputError(
                "executor must be a concurrent.futures.Executor or a Dask client, "
                f"not {type(executor).__name__}"
            )
        # Dask would otherwise hash each task, and take an earlier answer for files that changed.
        width = sum(executor.nthreads().values()) or _USUAL_WIDTH
        return cls(executor.get_executor(pure=False), threads, 2 * width)

    def run(self, task: Callable[[], Answer]) -> Answer:
        call = partial(_with_threads, task, self.threads)
        return call() if self.executor is None else self.executor.submit(call).result()

    def map(self, tasks: Iterable[Callable[[], Answer]]) -> Iterator[Answer]:
        if (executor := self.executor) is None:
            yield from map(self.run, tasks)
            return
        futures = (executor.submit(partial(_with_threads, task, self.threads)) for task in tasks)
        waiting = deque(islice(futures, self.ahead))
        try:
            while waiting:
                answer = waiting[0].result()
                waiting.popleft()
                waiting.extend(islice(futures, 1))
                yield answer
        finally:
            for future in waiting:
                future.cancel()


def _with_threads(task: Callable[[], Answer], threads: int) -> Answer:
    with running(threads, False):
        return task()


def report(stage: str, done: int, total: int) -> None:
    if (bar := current_job().progress) is not None:
        bar(stage, done, total)
