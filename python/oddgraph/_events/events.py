"""Events as arrays, with their ids factorized, and the tables that they come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np

from .._graph.edges import EdgeSource
from .._table.columns import in_core_if_text
from .._table.factorize import factorize, recode
from .._table.reading import Reading
from .._table.schema import Schema
from .._table.table import Table, as_table
from .._util.arrays import Array, Codes, Floats, objects
from .._util.errors import InputError


@dataclass(frozen=True)
class Events:
    ids: Array
    tails: Codes
    heads: Codes
    times: Array
    weights: Floats | None = None
    parts: Array | None = None
    """The values of the column that splits the analysis, if there is one."""
    part_of: Codes | None = None
    """`MISSING` where that column is empty."""

    @classmethod
    def read(cls, reading: Reading, times: Array | None = None) -> Self:
        """By default at the times on the reading's axis."""
        ids, [tails, heads] = factorize(*reading.ends)
        events = cls(ids, tails, heads, reading.axis if times is None else times, reading.weights)
        if reading.schema.by is None:
            return events
        parts, [part_of] = factorize(reading.table[reading.schema.by])
        return replace(events, parts=parts, part_of=part_of)

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """Batches without weights weigh 1 each."""
        if len(batches) < 2:
            integers, codes = np.empty(0, np.int64), np.empty(0, np.uint32)
            return batches[0] if batches else cls(integers, codes, codes, integers)
        ids, numbers = factorize(*(in_core_if_text(batch.ids) for batch in batches))
        pairs = zip(numbers, batches, strict=True)
        renumbered = [(own.take(b.tails), own.take(b.heads)) for own, b in pairs]
        tails, heads = map(np.concatenate, zip(*renumbered, strict=True))
        events = cls(ids, tails, heads, np.concatenate([batch.times for batch in batches]))
        if any(batch.weights is not None for batch in batches):
            weights = [np.ones(len(b)) if b.weights is None else b.weights for b in batches]
            events = replace(events, weights=np.concatenate(weights))
        if splits := [(b.parts, b.part_of) for b in batches if b.parts is not None]:
            parts, numbers = factorize(*(own for own, _ in splits))
            part_of = [
                recode(np.asarray(s[1]), own) for own, s in zip(numbers, splits, strict=True)
            ]
            events = replace(events, parts=parts, part_of=np.concatenate(part_of))
        return events

    def __len__(self) -> int:
        return len(self.times)

    def take(self, is_kept: Array) -> Self:
        """Some of the events, with all the ids."""
        if is_kept.all():
            return self
        columns = {name: getattr(self, name) for name in BY_ROW}
        return replace(
            self, **{n: cells[is_kept] for n, cells in columns.items() if cells is not None}
        )

    def compact(self) -> Self:
        """Without the ids and parts that no event names."""
        used, [tails, heads] = factorize(self.tails, self.heads)
        events = replace(self, ids=self.ids[used], tails=tails, heads=heads)
        if self.parts is None or self.part_of is None:
            return events
        used = np.unique(self.part_of[self.part_of < len(self.parts)])
        part_of = recode(self.part_of, used.searchsorted(np.arange(len(self.parts))))
        return replace(events, parts=self.parts[used], part_of=part_of)

    def part_names(self, codes: Array) -> Array:
        """None stands for an empty cell."""
        names = [] if self.parts is None else self.parts.tolist()
        return objects([*names, None]).take(codes, mode="clip")


BY_ROW = ("tails", "heads", "times", "weights", "part_of")


class Selection(NamedTuple):
    """What a series leaves out of one of its views."""

    span: tuple[int, int] | None = None
    """The first and the last time to keep."""
    is_weighted: bool = True

    def of(self, events: Events) -> Events:
        events = events if self.is_weighted else replace(events, weights=None)
        if self.span is None:
            return events
        return events.take((events.times >= self.span[0]) & (events.times <= self.span[1]))


def event_table(events: Any) -> Table:
    if isinstance(events, str | PathLike):
        raise InputError(f"to read {str(events)!r}, call read_series or read_events")
    if (table := as_table(events, "events")) is None:
        raise InputError(
            "events must be a data frame or a mapping with the columns source, target and time, "
            f"not {type(events).__name__}; for a list of graphs, call GraphSeries.from_graphs"
        )
    return table


def read_log(events: Any, weights: Any, options: dict[str, Any]) -> Reading:
    """A table or a log, by the options of a schema. Those that are None follow the log."""
    if isinstance(events, EdgeSource):
        return events._read_again(weights, options)
    return Reading.of(event_table(events), Schema().with_options(**options), weights).certain()
