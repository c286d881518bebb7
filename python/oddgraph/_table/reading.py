"""Reads the events of a table by a schema, and narrows the schema by what it finds."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from .._util.arrays import Array, Floats
from .._util.errors import InputError, is_number
from .._util.words import counted
from . import numeric_times
from .amounts import read_amounts
from .columns import as_column
from .durations import Duration, Length
from .event_times import DATE_REMEDY, on_clock, read_times, time_column, zone_of_column
from .ids import Ends, read_pairs, take_ends
from .names import words
from .repeated_hour import second_pass
from .roles import bind
from .schema import Schema
from .table import BadRows, Doubt, Table
from .tallies import Tallies, Tally, added, in_words
from .times import LARGEST_STEP, SECOND, Micros, Time

SKIP_OFFER = " (skip_bad_rows=True or --skip-bad-rows leaves such rows out)"
_SAMPLE = 1000
_GIVEN = "weights="
_NEGATIVE = (
    "scan needs weights of 0 or more; to count events instead, pass weights=False "
    "(weight=False to read_series, or --unweighted)"
)
_CLOCKS = {
    "yyyymmdd": (numeric_times.digit_dates, 20241231),
    "spreadsheet": (numeric_times.spreadsheet_dates, 45657),
}
_NO_ENDS = np.empty(0, np.int64), np.empty(0, np.int64)


class Provenance(NamedTuple):
    files: tuple[Path, ...] = ()
    """The inputs, which must not be written over."""
    notes: tuple[str, ...] = ()
    """A line on how each was read."""
    remarks: tuple[str, ...] = ()
    """What was left out, and the like."""


@dataclass(frozen=True)
class Reading:
    given: Table
    table: Table
    """A view of `given` with a row for each event, as the arrays have."""
    schema: Schema
    """Narrowed by this table."""
    ends: Ends = _NO_ENDS
    times: Array | None = None
    """Plain numbers, or datetime64 in UTC."""
    delays: Micros | None = None
    """For times that the clocks show twice, until the order of the rows has settled which."""
    weights: Floats | None = None
    factors: Floats | None = None
    """By which a rate, or a share among recipients, has multiplied the cell of each weight."""
    doubts: tuple[Doubt, ...] = ()
    """A stream may wait for later cells to settle these."""
    tallies: Tallies = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, schema: Schema, weights: Any = None) -> Self:
        """`weights` is a value for each row, a column's name, False, or None as the schema has."""
        if weights is None or weights is False or isinstance(weights, str):
            schema = bind(table, schema.with_options(weight=weights))
        else:
            schema = bind(table, schema.with_options(weight=False))
            column = as_column(weights, "weights")
            if len(column) != table.rows:
                sizes = counted(len(column), "weight"), counted(table.rows, "edge")
                raise InputError("got {} for {}".format(*sizes))
            table = replace(table, names=[*table.names, _GIVEN], added={_GIVEN: column})
            schema = replace(schema, weight=_GIVEN)
        reading = cls(table, table, schema)
        if table.unreadable is not None:
            is_bad = np.isin(np.arange(table.rows), table.unreadable.rows)
            reading = reading._without(is_bad, table.unreadable.cause)
        reading = reading._checked(cls._with_ends)
        if "weight" in schema.columns:
            reading = reading._checked(cls._with_weights)
        return reading._checked(cls._with_times) if "time" in schema.columns else reading

    @classmethod
    def of_cells(cls, cells: list[Any], role: str, schema: Schema, origin: str) -> Self:
        """Times or weights that stand in no table, by a schema's conventions."""
        name: Any = schema.columns.get(role, role)
        table = Table(origin, [name], {name: as_column(cells, origin)}, len(cells))
        aside: dict[str, Any] = dict.fromkeys(["clock", "zone", "currency", "rates"])
        aside |= {"currencies": (), "skip_bad_rows": False, "by": name}
        reading = cls(table, table, replace(schema, **aside | {role: name}))
        reading = reading._with_times() if role == "time" else reading._with_weights()
        restored = replace(reading.schema, **{own: getattr(schema, own) for own in aside})
        return replace(reading, schema=restored)

    @property
    def provenance(self) -> Provenance:
        roles = self.schema.columns
        is_evident = all(name in (_GIVEN, *roles) for name in [*self.given.names, *roles.values()])
        notes = () if is_evident and not self.given.is_file else (self.schema.describe(self.given),)
        return Provenance(self.given.files, notes, tuple(in_words(self.tallies)))

    def certain(self) -> Self:
        """Refuses what is still in doubt. For a table after which no more cells will come."""
        for doubt in self.doubts:
            doubt.refuse()
        if self.given.rows and not self.table.rows:
            self.table.fail("; ".join(["no event remains", *in_words(self.tallies)]))
        if self.delays is None or self.times is None:
            return self
        runs_back = bool(self.times[0] > self.times[-1])
        return self.with_passes(*second_pass(*self.repeated()[1:], runs_back=runs_back))

    def repeated(self) -> tuple[Array, Micros, Micros]:
        """The events whose times the clocks show twice, their first instants, and their delays."""
        if self.delays is None or self.times is None:
            return _NO_ENDS[0], *_NO_ENDS
        events = np.flatnonzero(self.delays)
        return events, self.times.view(np.int64)[events], self.delays[events]

    def with_passes(self, are_second: Array, is_in_order: bool = True) -> Self:
        """Says which of the `repeated` events were in the second pass."""
        events, _, delays = self.repeated()
        if self.times is None or not len(events):
            return self
        times = self.times.copy()
        times.view(np.int64)[events] += delays * are_second
        reading = replace(self, times=times, delays=None)
        return reading._counting("in order" if is_in_order else "shared", events)

    def refuse_ends(self, tails: Array, heads: Array, remedy: str) -> None:
        """The arrays say which are bad."""
        self.table.refuse(self.schema.source, tails, remedy)
        self.table.refuse(self.schema.target, heads, remedy)

    def negative_weight(self) -> str | None:
        """The complaint that `scan` has, if there is such a weight."""
        if self.weights is None or not (is_negative := self.weights < 0).any():
            return None
        return self.table.complaint(self.schema.weight, is_negative, _NEGATIVE)

    def on_axis(self, window: Length | None) -> Self:
        """With the unit of the times settled.

        Numbers stay numbers beside a window that is a number, and become dates beside a duration.
        Without a window they are what they look like.
        """
        if self.times is None:
            if self.schema.time is False:
                self.table.fail("its times were left out")
            self.table.require("time", self.schema.time)
            self.table.fail("there are no events")
        if not (window is None or isinstance(window, Duration)):
            if self.times.dtype.kind == "M":
                raise InputError("a time that is a date needs a window such as '1h', '1d' or '1w'")
            return self
        return self._checked(partial(type(self)._as_dates, window=window))

    @property
    def axis(self) -> Array:
        """The times as `Time`s."""
        times = _NO_ENDS[0] if self.times is None else self.times
        return times.view(np.int64) if times.dtype.kind == "M" else times

    def time_column(self) -> tuple[Table, Hashable]:
        return time_column(self.table, self.schema)

    def _checked(self, step: Callable[[Self], Self]) -> Self:
        """Takes a step, if need be without the rows that it refuses."""
        reading = self
        while True:
            try:
                return step(reading)
            except BadRows as error:
                if not self.schema.skip_bad_rows:
                    raise InputError(f"{error}{SKIP_OFFER}") from None
                reading = reading._without(error.is_bad, str(error).partition("; ")[0])

    def _counting(self, kind: str, events: Array, first: str = "", amount: float = 0) -> Self:
        is_by_row = self.table.taken is not None and kind not in ("in order", "shared")
        size = len(np.unique(np.asarray(self.table.taken)[events])) if is_by_row else len(events)
        tally = Tally(size, first or self.table.place(int(events[0])), amount)
        return replace(self, tallies=added(self.tallies, {kind: tally}))

    def _leaving_out(self, kind: str, events: Array, first: str = "") -> Self:
        """Only counts them, and their amounts as far as those can be read."""
        weights = None if self.weights is None else self.weights[events]
        if weights is None and "weight" in self.schema.columns and kind != "bad":
            rows = np.unique(events if self.table.taken is None else self.table.taken[events])
            lenient = replace(self.schema, skip_bad_rows=True)
            with suppress(InputError):
                others = Reading(self.given, self.given.take(rows), lenient)
                weights = others._checked(Reading._with_weights).weights
        amount = 0.0 if weights is None else float(weights.sum())
        return self._counting(kind, events, first, amount)

    def _without(self, is_out: Array, first: str) -> Self:
        reading, kept = (
            self._leaving_out("bad", np.flatnonzero(is_out), first),
            np.flatnonzero(~is_out),
        )
        arrays = {name: getattr(self, name) for name in ("times", "delays", "weights", "factors")}
        return replace(
            reading,
            table=self.table.take(kept),
            ends=self.ends if self.ends is _NO_ENDS else take_ends(self.ends, kept),
            doubts=tuple(own._replace(is_doubtful=own.is_doubtful[kept]) for own in self.doubts),
            **{name: cells[kept] for name, cells in arrays.items() if cells is not None},
        )

    def _narrowed(self, doubts: Any, **conventions: Any) -> Self:
        schema = replace(self.schema, **conventions)
        return replace(self, schema=schema, doubts=(*self.doubts, *doubts))

    def _with_ends(self) -> Self:
        ends, rows = read_pairs(self.table, self.schema)
        if rows is None:
            return replace(self, ends=ends)
        reading, counts = self, np.bincount(rows, minlength=self.table.rows)
        if len(without := np.flatnonzero(counts == 0)):
            reading = reading._leaving_out("no end", without)
        if len(lists := np.flatnonzero(counts > 1)):
            reading = replace(reading._counting("list", lists), factors=1 / counts[rows])
        return replace(reading, table=self.table.take(rows), ends=ends)

    def _with_weights(self) -> Self:
        amounts, factors = read_amounts(self.table, self.schema), self.factors
        reading = self._narrowed(
            amounts.doubts, weight_marks=amounts.marks, currencies=amounts.currencies
        )
        if amounts.is_missing is not None and amounts.is_missing.any():
            reading = reading._counting("no amount", np.flatnonzero(amounts.is_missing))
        if amounts.rates is not None:
            factors = amounts.rates if factors is None else factors * amounts.rates
        weights = amounts.values if factors is None else amounts.values * factors
        return replace(reading, weights=weights, factors=factors)

    def _with_times(self) -> Self:
        if not self.table.rows:
            return self
        times = read_times(self.table, self.schema)
        reading = self._narrowed(times.doubts, **times.conventions or {})
        return replace(reading, times=times.values, delays=times.delays)

    def _as_dates(self, window: Duration | None) -> Self:
        if (times := self.times) is None or times.dtype.kind == "M" or not len(times):
            return self
        reading = self._with_unit(times, window)
        unit, is_given = reading.schema.time_unit or "steps", self.schema.time_format is not None
        if unit in _CLOCKS:
            read, example = _CLOCKS[unit]
            clock, is_date = read(times)
            remedy = f"the others are dates such as {example}, so mend it"
            self.table.refuse(self.schema.time, ~is_date, remedy)
            dates = on_clock(clock, zone_of_column(self.table, self.schema))
            return replace(reading, times=dates.values, delays=dates.delays)
        if window is None and not is_given and np.abs(times).max() <= LARGEST_STEP:
            return reading
        unit = unit if unit in numeric_times.UNITS else "s"
        micros = numeric_times.from_counts(times, unit, may_mix=not is_given)
        return replace(reading, times=micros.view("M8[us]"))

    def _with_unit(self, times: Array, window: Duration | None) -> Self:
        if self.schema.time_unit not in (None, "date", "steps"):
            return self
        sample, what = times[:: len(times) // _SAMPLE + 1], None
        # A program's own numbers are more likely seconds, if as such they fill several windows.
        is_suspect = window and (self.table.is_file or np.ptp(sample) < window.micros / SECOND)
        is_called_date = self.table.is_file and "date" in words(self.schema.time)
        if is_suspect or (is_called_date and sample.min() > 10**4):
            what = numeric_times.lookalike(sample)
        if not (what or self.schema.time_unit) and (fit := numeric_times.doubtful_format(sample)):
            what = (
                f"a date; if it is, give time_format={fit!r} (--time-format), and if not, give "
                "its unit there, such as 's' or 'ms', or give the window as a number"
            )
        if what is None or self.schema.time_unit:
            return self._narrowed([], time_unit=numeric_times.unit_of(sample))
        every = np.ones(len(times), np.bool_)
        message = self.table.complaint(self.schema.time, every, f"that looks like {what}")
        return self._narrowed([Doubt("time_unit", message, every)])


def read_time(value: Any, name: str, schema: Schema, window: Length) -> Time | None:
    """A time that is given as an option. Where it is doubtful, it is read as the column is."""
    if value is None:
        return None
    if not (is_number(value) or isinstance(value, str | np.datetime64) or hasattr(value, "year")):
        raise InputError(f"{name} must be a date, a time or a number, not {value!r}")
    plain = Schema(tz=schema.tz, time_unit="steps")
    if schema.time_format in numeric_times.TIME_FORMATS:
        plain = plain.with_options(time_format=schema.time_format)
    formatted = replace(plain, time_format=schema.time_format)
    readings = []
    for own in formatted, plain, replace(schema, time=None, time_unit="steps"):
        with suppress(InputError):
            readings.append(Reading.of_cells([value], "time", own, name))
    if not readings:
        raise InputError(f"cannot read {name} {value!r}; {DATE_REMEDY}")
    reading = next((own for own in readings if not own.doubts), readings[-1])
    if not all(doubt.has_default for doubt in reading.doubts):
        options = "day_first or decimal (--day-first, --month-first, --decimal)"
        raise InputError(f"{name} {value!r} can be read in two ways; say which with {options}")
    time: Time = reading.on_axis(window).axis.item()
    return time
