"""The first pass over a log on disk: it settles the schema, checks every row, and finds who is
in the log and where each time lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from .._io.parquet import Fragment, read_fragment
from .._io.request import Request
from .._table.durations import Length
from .._table.factorize import factorize
from .._table.reading import Reading, read_time
from .._table.schema import Schema
from .._util.arrays import Array
from .._util.errors import InputError
from .._util.jobs import Workers, report
from .events import Events

STRIP = 4096
"""The rows for which the earliest and the latest time are noted."""


class ZoneMap(NamedTuple):
    """For each strip of a fragment, its earliest time, its latest, and its first."""

    earliest: Array
    latest: Array
    typical: Array


@dataclass(frozen=True)
class StoredLog:
    """Lets any process read any fragment."""

    request: Request
    width: Length

    def read(self, fragment: Fragment) -> tuple[Reading, Events]:
        table = read_fragment(fragment, self.request)
        reading, times = Reading.of(table, self.request.schema).on_axis(self.width)
        return reading, Events.read(reading, times)

    def with_schema(self, schema: Schema) -> Self:
        return replace(self, request=replace(self.request, schema=schema.with_unit_fixed()))


class Survey(NamedTuple):
    log: StoredLog
    """With its schema narrowed."""
    named: Events
    """Just enough events to name every node."""
    zone_maps: list[ZoneMap]
    early: int
    equal_ends: int
    weight_range: list[float]
    negative_weight: str | None
    doubt: str | None


def survey(log: StoredLog, fragments: Sequence[Fragment], origin: Any, workers: Workers) -> Survey:
    tasks = (partial(_survey_fragment, log, fragment, origin, STRIP) for fragment in fragments)
    named: list[Events] = []
    parts: list[Survey] = []
    schema = log.request.schema
    for part in workers.map(tasks):
        # A zone that has been to another process need not equal itself.
        if replace(part.log.request.schema, tz=schema.tz) != schema:
            # The earlier fragments may have been read by a convention that this one rules out.
            return survey(part.log, fragments, origin, workers)
        parts.append(part._replace(named=Events.joined([])))
        named.append(part.named)
        # Merging only when as much again has come keeps the cost linear.
        if sum(map(len, named[1:])) > 2 * len(named[0]):
            named = [_naming_all(Events.joined(named))]
        report("checking the log", len(parts), len(fragments))
    return Survey(
        log,
        _naming_all(Events.joined(named)),
        [part.zone_maps[0] for part in parts],
        sum(part.early for part in parts),
        sum(part.equal_ends for part in parts),
        [weight for part in parts for weight in part.weight_range],
        next(filter(None, (part.negative_weight for part in parts)), None),
        next(filter(None, (part.doubt for part in parts)), None),
    )


def _survey_fragment(log: StoredLog, fragment: Fragment, origin: Any, strip: int) -> Survey:
    reading, given = log.read(fragment)
    starts = np.arange(0, len(given), strip)
    bounds = (extreme.reduceat(given.times, starts) for extreme in (np.minimum, np.maximum))
    start, doubt = None, None
    try:
        start = read_time(origin, "origin", reading.certain().schema, log.width)
    except InputError as error:
        # A later fragment may settle it.
        doubt = str(error)
    kept = given if start is None else given.take(given.times >= start)
    weights = np.empty(0) if kept.weights is None else kept.weights
    return Survey(
        log.with_schema(reading.schema),
        _naming_all(kept),
        [ZoneMap(next(bounds), next(bounds), given.times[starts])],
        len(given) - len(kept),
        int(np.count_nonzero(kept.tails == kept.heads)),
        [weights.min(), weights.max()] if len(weights) else [],
        reading.negative_weight(),
        doubt,
    )


def _naming_all(events: Events) -> Events:
    """One event for each id as a source, and as a target, under each part."""
    is_needed, rows = np.zeros(len(events), np.bool_), np.arange(len(events), dtype=np.uint32)
    for codes in events.tails, events.heads:
        count = len(events.ids)
        if events.part_of is not None:
            pairs, [codes] = factorize(codes.astype(np.int64) << 32 | events.part_of)
            count = len(pairs)
        row_of = np.full(count, len(events), np.uint32)
        row_of[codes] = rows
        is_needed[row_of[row_of < len(events)]] = True
    return events.take(is_needed).compact()
