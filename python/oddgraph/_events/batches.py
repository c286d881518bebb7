"""Reads the batches of a stream by one schema, and holds them while it is in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._table.columns import Column, Instants, Text, as_array, as_text
from .._table.durations import Length
from .._table.reading import Reading
from .._table.schema import Schema
from .._table.table import Doubt
from .._util.arrays import Array
from .._util.errors import InputError
from .events import Events, event_table
from .log import EventLog

# After this many events, a column that fits its usual decimal mark is taken to have it.
_PATIENCE = 1000
_MOST_HELD = 1_000_000

RoleCells: TypeAlias = dict[str, list[Any]]
"""The cells for each role, in a form that JSON holds and that reads as the original did."""


class Batch(NamedTuple):
    reading: Reading
    events: Events
    """While the reading has doubts, these are by the likeliest conventions."""

    def columns(self, first: int = 0) -> RoleCells:
        reading, events = self
        table, name = reading.time_column()
        columns = {"source": events.ids[events.tails], "target": events.ids[events.heads]}
        columns["time"] = _verbatim(table[name])
        if events.weights is not None:
            columns["weight"] = _verbatim(reading.table[reading.schema.weight])
        if events.part_of is not None:
            columns["by"] = events.part_names(events.part_of)
        return {role: cells[first:].tolist() for role, cells in columns.items()}


@dataclass
class BatchReader:
    schema: Schema
    width: Length
    held: RoleCells = field(default_factory=dict)
    notice: str = ""
    """Why they are held."""

    @property
    def held_count(self) -> int:
        return len(self.held.get("time", ()))

    def read(self, events: Any) -> Batch | None:
        """Checks a table or a log, and changes nothing. None if it is empty."""
        if isinstance(events, EventLog):
            return self._read_roles(_by_role(events, self.schema), self.schema) if events else None
        reading = Reading.of(table := event_table(events), self.schema)
        table.require("time", reading.schema.time)
        return self._checked(reading) if table.rows else None

    def admit(self, batch: Batch | None, first: int = 0) -> Events | None:
        """The events from `first` on, after those that were held; or None while in doubt."""
        if batch is None or first == len(batch.events):
            return None
        schema, doubts = batch.reading.schema, batch.reading.doubts
        if not (self.held or doubts):
            self.schema = schema
            return batch.events.take(np.arange(len(batch.events)) >= first)
        new, before = batch.columns(first), self.held_count
        count = before + len(new["time"])
        # How far the times have come since the first can settle what no single one does.
        probe = {role: self.held.get(role, [])[:1] + cells for role, cells in new.items()}
        schema = self._read_roles(probe, schema).reading.schema
        schema = schema.with_defaults() if count >= _PATIENCE else schema
        if schema != self.schema or count > _MOST_HELD:
            every = {role: self.held.get(role, []) + cells for role, cells in new.items()}
            return self._release(every, schema, is_last=count > _MOST_HELD)
        self.notice = self.notice or _notice(doubts[0])
        for role, cells in new.items():
            self.held.setdefault(role, []).extend(cells)
        return None

    def settle(self, options: dict[str, Any]) -> Events | None:
        """The held events, if these options of the schema leave no doubt about them."""
        if self.held:
            return self._release(self.held, self.schema.with_options(**options), is_last=False)
        self.schema = self.schema.with_options(**options)
        return None

    def finish(self) -> Events | None:
        return self._release(self.held, self.schema, is_last=True) if self.held else None

    def _release(self, columns: RoleCells, schema: Schema, *, is_last: bool) -> Events | None:
        reading, events = self._read_roles(columns, schema)
        if is_last:
            reading.certain()
        elif reading.doubts:
            self.schema, self.held, self.notice = schema, columns, _notice(reading.doubts[0])
            return None
        self.schema = reading.schema.with_defaults() if reading.doubts else reading.schema
        self.held, self.notice = {}, ""
        return events

    def _read_roles(self, columns: Mapping[str, Any], schema: Schema) -> Batch:
        named = {schema.columns.get(role, role): cells for role, cells in columns.items()}
        table = replace(event_table(named), origin="the monitor's events")
        batch = self._checked(Reading.of(table, replace(schema, clock=None)))
        narrowed = replace(batch.reading.schema, clock=schema.clock)
        return batch._replace(reading=replace(batch.reading, schema=narrowed))

    def _checked(self, reading: Reading) -> Batch:
        if (complaint := reading.negative_weight()) is not None:
            raise InputError(complaint)
        reading, times = reading.on_axis(self.width)
        # The caller may reuse its arrays for the next batch.
        weights = None if reading.weights is None else reading.weights.copy()
        events = replace(Events.read(reading, times.copy()), weights=weights)
        for labels in events.ids, events.parts:
            objects = labels.tolist() if labels is not None and labels.dtype == object else []
            if not set(map(type, objects)) <= {str, int}:
                odd = next(x for x in objects if type(x) not in (str, int))
                reading.table.fail(f"a monitor takes text or integers as ids, not {odd!r}")
        return Batch(reading, events)


def _verbatim(column: Column) -> Array:
    if isinstance(column, Text) or column.dtype.kind not in "biuf":
        return as_array(as_text(column))
    return column


def _notice(doubt: Doubt) -> str:
    problem = doubt.message.partition(": column ")[2]
    return f"Events are held until a later one shows how to read them: column {problem}."


def _by_role(log: EventLog, schema: Schema) -> dict[str, Column]:
    reading = log._reading
    times = reading.on_axis(None)[1] if reading.times is None else reading.times
    columns: dict[str, Column] = {"source": log.sources, "target": log.targets}
    columns["time"] = times.view(Instants) if times.dtype.kind == "M" else times
    if log.weights is not None and schema.weight is not False:
        columns["weight"] = log.weights
    if schema.by is not None:
        columns["by"] = reading.table[reading.table.find("by", schema.by)]
    return columns
