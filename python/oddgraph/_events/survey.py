"""The first pass over a log on disk: it settles the schema, checks every row, and finds who is
in the log and where each time lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np

from .._io.parquet import Fragment, read_fragment
from .._io.request import Request
from .._table.durations import Length
from .._table.factorize import factorize
from .._table.reading import Reading, read_time
from .._table.repeated_hour import second_pass
from .._table.schema import ROLES, Schema
from .._table.table import Table
from .._table.tallies import Tallies, added
from .._table.times import Time
from .._util.arrays import Array
from .._util.errors import InputError
from .._util.jobs import Workers, report
from .events import Events
from .strays import outermost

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
    second_pass: Array | None = None
    """The rows in the second pass of an hour that the clocks repeated, once those are known."""
    is_in_order: bool = True

    def read(self, fragment: Fragment) -> tuple[Reading, Events]:
        reading = Reading.of(read_fragment(fragment, self.request), self.request.schema)
        reading = reading.on_axis(self.width) if reading.table.rows else reading
        if self.second_pass is not None:
            rows = _rows_of(reading.repeated()[0], reading, fragment)
            reading = reading.with_passes(np.isin(rows, self.second_pass), self.is_in_order)
        return reading, Events.read(reading)

    def with_schema(self, schema: Schema) -> Self:
        """Its own roles stay once they are bound, though another file may name them otherwise."""
        if (own := self.request.schema).is_bound:
            schema = replace(schema, **{role: getattr(own, role) for role in ROLES})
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
    events: int
    """From the origin on."""
    last: Time | None
    """The time in the last row."""
    tallies: Tallies
    repeated: Array
    """The rows whose times the clocks show twice, their first instants, and their delays."""
    outermost: list[tuple[Array, Table]]
    """For each fragment, the times that could be strays, and a view that names their rows."""


def _rows_of(events: Array, reading: Reading, fragment: Fragment) -> Array:
    """In the whole log."""
    rows = events if reading.table.taken is None else reading.table.taken[events]
    return np.asarray(fragment.before + fragment.rows.start + rows)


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
    zone_maps = [part.zone_maps[0] for part in parts]
    rows, *repeated = np.hstack([part.repeated for part in parts])
    if len(rows):
        first = next(own.typical[0] for own in zone_maps if len(own.typical))
        last = next(part.last for part in reversed(parts) if part.last is not None)
        are_second, is_in_order = second_pass(*repeated, runs_back=first > last)
        log = replace(log, second_pass=rows[are_second], is_in_order=is_in_order)
        return survey(log, fragments, origin, workers)
    return Survey(
        log,
        _naming_all(Events.joined(named)),
        zone_maps,
        sum(part.early for part in parts),
        sum(part.equal_ends for part in parts),
        [weight for part in parts for weight in part.weight_range],
        next(filter(None, (part.negative_weight for part in parts)), None),
        next(filter(None, (part.doubt for part in parts)), None),
        sum(part.events for part in parts),
        None,
        reduce(added, (part.tallies for part in parts)),
        rows,
        [part.outermost[0] for part in parts],
    )


def _survey_fragment(log: StoredLog, fragment: Fragment, origin: Any, strip: int) -> Survey:
    reading, given = log.read(fragment)
    # The first event of each strip of rows.
    starts, taken = np.arange(0, len(fragment), strip), reading.table.taken
    starts = (
        starts if taken is None else taken.searchsorted(starts[starts <= taken.max(initial=-1)])
    )
    bounds = (extreme.reduceat(given.times, starts) for extreme in (np.minimum, np.maximum))
    start, doubt = None, None
    try:
        for own in reading.doubts:
            own.refuse()
        start = read_time(origin, "origin", reading.schema, log.width)
    except InputError as error:
        # A later fragment may settle it.
        doubt = str(error)
    is_kept = given.times >= (-np.inf if start is None else start)
    kept, (events, *repeated) = given.take(is_kept), reading.repeated()
    outer = np.flatnonzero(is_kept)[outermost(kept.times)]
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
        len(kept),
        given.times[-1].item() if len(given) else None,
        reading.tallies,
        np.array([_rows_of(events, reading, fragment), *repeated]),
        [(given.times[outer], replace(reading.table, cells={}).take(outer))],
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
