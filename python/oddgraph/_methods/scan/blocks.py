"""`scan` in blocks. Workers measure the windows, and one engine judges them in order.

A worker must first meet the pairs of the windows before its block. If it turns out that it met too
few, or that the warm-up may have restarted among them, the block is measured again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ... import _core
from ..._events.blocks import BlockPlan, Part, Windows, loaded
from ..._util.jobs import Workers, current_job, report
from .settings import Rules
from .suspects import WindowScores

Piece = tuple[range, Part]
Digests = list[tuple[range, _core.Digest]] | None
"""None if too few earlier windows were met."""


@dataclass(frozen=True)
class Judging:
    windows: Windows
    rules: Rules

    @cached_property
    def plan(self) -> BlockPlan:
        return BlockPlan(self.windows.sizes())

    def pieces(self, first: int, stop: int) -> Iterator[Piece]:
        pieces = self.plan.pieces(range(first, stop))
        return ((piece, self.windows.part(piece.start, piece.stop)) for piece in pieces)

    def look_backs(self, window: int) -> Iterator[int]:
        """Ever earlier windows from which to meet the pairs. The first nearly always serves."""
        count = _core.PAIR_MEMORY
        while first := self.plan.busy_before(window, count):
            yield first
            count *= 4
        yield 0

    def task(self, first: int, block: range) -> "partial[Digests]":
        past, own = self.pieces(first, block.start), self.pieces(block.start, block.stop)
        return partial(_measure, self.rules, first, list(past), list(own))


@dataclass(frozen=True)
class DistantAlert:
    """An alert whose edges are read again if they are asked for."""

    position: int
    incident: int
    suspects: list[dict[str, Any]]
    judging: Judging

    @cached_property
    def edges(self) -> Any:
        for first in self.judging.look_backs(self.position):
            pieces = self.judging.pieces(first, self.position + 1)
            count, edges = _meet(_core.Engine.midstream(), self.judging.rules, list(pieces))
            if count > _core.PAIR_MEMORY:
                break
        return edges


def _meet(engine: _core.Engine, rules: Rules, pieces: list[Piece]) -> tuple[int, Any]:
    """How many windows have edges, and the edges of the last piece's last."""
    total, edges = 0, None
    for windows, part in pieces:
        count, edges = engine.remember(loaded(part), rules.run(windows), current_job())
        total += count
    return total, edges


def _measure(rules: Rules, first: int, past: list[Piece], own: list[Piece]) -> Digests:
    engine = _core.Engine.midstream() if first else _core.Engine()
    if _meet(engine, rules, past)[0] < _core.PAIR_MEMORY and first:
        return None
    return [(w, engine.digest(loaded(part), rules.run(w), current_job())) for w, part in own]


def _digests(
    judging: Judging, engine: _core.Engine, workers: Workers
) -> Iterator[tuple[range, _core.Digest]]:
    def look_back(window: int) -> int:
        return next(judging.look_backs(window))

    blocks = list(judging.plan.blocks(range(judging.plan.windows), look_back))
    tasks = (judging.task(look_back(block.start), block) for block in blocks)
    for block, measures in zip(blocks, workers.map(tasks), strict=True):
        tried, *earlier = judging.look_backs(block.start)
        if tried and not engine.is_settled:
            measures, earlier = None, [0]
        while measures is None:
            measures = workers.run(judging.task(earlier.pop(0), block))
        yield from measures


def judge_in_blocks(windows: Windows, rules: Rules, workers: Workers) -> WindowScores:
    judging, engine = Judging(windows, rules), _core.Engine()
    quiet = current_job()._replace(progress=None)
    if workers.executor is None:
        pieces = judging.pieces(0, judging.plan.windows)
        found = ((w, engine.judge(loaded(part), rules.run(w), quiet)) for w, part in pieces)
    else:
        digests = _digests(judging, engine, workers)
        found = ((w, engine.judge_digest(digest, rules.run(w), quiet)) for w, digest in digests)
    scores, p_values, alerts = [], [], []
    for piece, fields in found:
        score, p_value, own = WindowScores(**fields)
        scores.append(score)
        p_values.append(p_value)
        alerts += [DistantAlert(piece[a.position], a.incident, a.suspects, judging) for a in own]
        report("judging windows", piece.stop, judging.plan.windows)
    return WindowScores(np.concatenate(scores), np.concatenate(p_values), alerts)
