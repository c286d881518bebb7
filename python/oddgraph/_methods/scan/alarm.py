"""Says when most of a stream is not being judged: at once, and again at growing intervals."""

import time
from collections import Counter, deque
from collections.abc import Mapping

from ..._util.words import counted

KEPT = "kept"
_RECENT, _LEAST = 100, 10
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2.0, 600.0
_CAUSES = {
    "late": "came after their windows had closed (see lateness, and the clocks of the sources)",
    "early": "lay before the origin",
    "ahead": "were dated far ahead of the others, and wait",
    "no end": "had no source or no target (see the names of the columns)",
    "bad": "could not be read",
}


class DropAlarm:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts, self._recent = Counter(counts), deque[Counter[str]]()
        self._total = Counter[str]()
        self._due, self._pause = 0.0, _FIRST_PAUSE_SECONDS

    def check(self, counts: Mapping[str, int]) -> str | None:
        """`counts` are the running totals of `KEPT` and of each cause."""
        new, self._counts = Counter(counts) - self._counts, Counter(counts)
        if not new:
            return None
        self._recent.append(new)
        self._total += new
        while self._total.total() - self._recent[0].total() >= _RECENT:
            self._total -= self._recent.popleft()
        total, now = self._total.total(), time.monotonic()
        if total < _LEAST or 2 * self._total[KEPT] >= total:
            self._pause = _FIRST_PAUSE_SECONDS if now > self._due + self._pause else self._pause
            return None
        if now < self._due:
            return None
        self._due, self._pause = now + self._pause, min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        causes = (
            f"{n:,} {_CAUSES[cause]}" for cause, n in self._total.most_common() if cause != KEPT
        )
        last = counted(total, "event")
        return f"Most events are being dropped. Of the last {last}, {'; '.join(causes)}."
