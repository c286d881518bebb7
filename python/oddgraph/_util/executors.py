"""Runs tasks here or on an executor, and gives their answers in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

from .errors import InputError
from .jobs import current_job, running

if TYPE_CHECKING:
    from concurrent.futures import Executor

Answer = TypeVar("Answer")
# For an executor that does not say how many tasks it runs at once.
_USUAL_WIDTH = 8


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
