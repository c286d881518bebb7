"""Reads the batches of a stream by one schema, and holds their events while it is in doubt."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._table.columns import as_text, take
from .._table.durations import Length
from .._table.reading import Reading
from .._table.repeated_hour import Passes
from .._table.schema import Schema
from .._table.table import Doubt
from .._table.tallies import Tallies, added
from .._util.arrays import Array
from .._util.errors import InputError
from .events import Events, event_table

# After this many events, cells that fit their usual decimal mark are taken to have it.
_PATIENCE = 1000
_MOST_HELD = 1_000_000

DoubtfulCells: TypeAlias = dict[str, tuple[list[int], list[str], list[float]]]
"""For each convention in doubt, the positions of some events, the text of their cells, and the
factors of their weights."""


class Batch(NamedTuple):
    reading: Reading
    events: Events
    """Doubtful cells are read by the likeliest conventions."""
    passes: Passes
    """After this batch."""

    def doubtful_cells(self, is_new: Array, offset: int) -> DoubtfulCells:
        """Those of some events, whose positions then count from `offset`."""
        reading, schema, found = self.reading, self.reading.schema, {}
        for convention, _, is_doubtful, _ in reading.doubts:
            is_time = convention != "weight_marks"
            table, name = reading.time_column() if is_time else (reading.table, schema.weight)
            if len(rows := np.flatnonzero(is_doubtful & is_new)):
                cells = as_text(take(table[name], rows)).cells.to_list()
                factors = np.ones(len(rows)) if reading.factors is None else reading.factors[rows]
                positions = offset + np.flatnonzero(is_doubtful[is_new])
                found[convention] = positions.tolist(), cells, factors.tolist()
        return found


@dataclass
class BatchReader:
    schema: Schema
    width: Length
    held: list[Events] = field(default_factory=list)
    held_count: int = 0
    doubtful: DoubtfulCells = field(default_factory=dict)
    passes: Passes = field(default_factory=Passes)
    tallies: Tallies = field(default_factory=dict)

    @property
    def notice(self) -> str:
        """Why events are held, if any are."""
        for convention, (_, cells, _) in self.doubtful.items():
            for doubt in self._reread(convention, cells[:1], self.schema)[0].doubts:
                problem = doubt.message.partition(": ")[2]
                return f"Events are held until a later one shows how to read them: {problem}."
        return ""

    def read(self, given: Any) -> Batch | None:
        """Checks a table, and changes nothing. None if it is empty."""
        if not (table := event_table(given)).rows:
            return None
        reading, passes = Reading.of(table, self.schema), replace(self.passes)
        reading = _in_order(reading.on_axis(self.width), passes) if reading.table.rows else reading
        if (complaint := reading.negative_weight()) is not None:
            raise InputError(complaint)
        # The caller may reuse its arrays for the next batch.
        weights = None if reading.weights is None else reading.weights.copy()
        events = replace(Events.read(reading, reading.axis.copy()), weights=weights)
        for labels in events.ids, events.parts:
            objects = labels.tolist() if labels is not None and labels.dtype == object else []
            if not set(map(type, objects)) <= {str, int}:
                odd = next(x for x in objects if type(x) not in (str, int))
                table.fail(f"a monitor takes text or integers as ids and for by, not {odd!r}")
        return Batch(reading, events, passes)

    def admit(self, batch: Batch | None, is_new: Array | None = None) -> Events | None:
        """The events that are new, after any that were held; or None while in doubt."""
        if batch is None:
            return None
        is_new = np.ones(len(batch.events), np.bool_) if is_new is None else is_new
        events = self._admit(batch, is_new) if is_new.any() else None
        self.passes, self.tallies = batch.passes, added(self.tallies, batch.reading.tallies)
        return events

    def _admit(self, batch: Batch, is_new: Array) -> Events | None:
        schema, before, events = batch.reading.schema, self.held_count, batch.events.take(is_new)
        if not (new := batch.doubtful_cells(is_new, before)) and not before:
            self.schema = schema
            return events
        if before + len(events) > _MOST_HELD and schema == self.schema:
            for doubt in self.read_held(schema)[1]:
                doubt.refuse()
        for convention, (rows, cells, factors) in new.items():
            own_rows, own_cells, own_factors = self.doubtful.setdefault(convention, ([], [], []))
            # How far the times have come since the first can settle what no single one does.
            schema = self._reread(convention, own_cells[:1] + cells, schema)[0].schema
            own_rows.extend(rows)
            own_cells.extend(cells)
            own_factors.extend(factors)
        self.held.append(events)
        self.held_count += len(events)
        deadlines = (rows[0] + _PATIENCE for rows, *_ in self.doubtful.values())
        is_overdue = any(before < deadline <= self.held_count for deadline in deadlines)
        return self.release(schema) if schema != self.schema or is_overdue else None

    def release(self, schema: Schema, *, is_last: bool = False) -> Events | None:
        """The held events, unless the schema leaves a doubt. If `is_last`, that is refused."""
        (events, doubts), usual = self.read_held(schema), {}
        for doubt in doubts:
            age = self.held_count - self.doubtful[doubt.convention][0][0]
            if is_last or (doubt.has_default and age >= _PATIENCE):
                doubt.refuse()
                usual[doubt.convention] = getattr(schema, doubt.convention)[:1]
        self.schema = replace(schema, **usual)
        if len(usual) < len(doubts) or not self.held:
            return None
        self.held, self.held_count, self.doubtful = [], 0, {}
        return events

    def read_held(self, schema: Schema) -> tuple[Events, list[Doubt]]:
        events, doubts = Events.joined(self.held), []
        for convention, (rows, cells, factors) in self.doubtful.items():
            reading, values = self._reread(convention, cells, schema)
            name = "times" if reading.weights is None else "weights"
            column = getattr(events, name).astype(np.result_type(getattr(events, name), values))
            column[rows] = values * factors if name == "weights" else values
            events = replace(events, **{name: column})
            doubts += [doubt for doubt in reading.doubts if doubt.convention == convention]
        return events, doubts

    def _reread(self, convention: str, cells: list[str], schema: Schema) -> tuple[Reading, Array]:
        if convention == "time_unit" and schema.time_unit == "yyyymmdd" and len(cells[0]) < 8:
            # They came before the dates began, and are strays.
            schema = replace(schema, time_unit="s")
        role = "weight" if convention == "weight_marks" else "time"
        read = Reading.of_cells(cells, role, schema, "the held events")
        if read.weights is not None:
            return read, read.weights
        read = _in_order(read.on_axis(self.width), Passes())
        return read, read.axis


def _in_order(reading: Reading, passes: Passes) -> Reading:
    """A stream runs forwards, which settles the hour that the clocks repeat."""
    events, firsts, delays = reading.repeated()
    starts_before = (
        len(reading.axis) and 0 not in events[:1] and reading.axis[0] < (passes.latest or 0)
    )
    if starts_before:
        # It is being sent again from before that hour.
        passes.latest = None
    return reading.with_passes(passes.are_second(firsts, delays))
