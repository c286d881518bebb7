"""Reads the times and weights of a table by a schema, and narrows the schema by what it finds."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._util.arrays import Array, Floats, plain
from .._util.errors import InputError, is_number
from .._util.words import counted
from .columns import Column, Instants, Text, as_column, as_text
from .dates import CLOCK_TIME, DATE_REMEDY, digit_dates, parse_dates
from .durations import Duration, Length
from .numbers import parse_numbers
from .schema import Schema
from .table import Doubt, Table, id_column
from .times import EARLIEST, LARGEST_STEP, LATEST, SECOND, Time, from_clock, from_unix

_NUMBER = re.compile(r"\s*[-+]?(\d*|\d{1,3}([.,]\d{3})+)[.,]?\d+([eE][-+]?\d+)?\s*")
_PER_SECOND = {"steps": 1, "s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SAMPLE = 1000
_LOOKALIKES = {
    # Spreadsheets count days from 1900. These are the years 1954 to 2119.
    (20_000, 80_000): "a spreadsheet's count of days; format the column as dates, "
    "or give the window as a number",
    (1000, 2200): "a year; give the window as a number of years, such as 1",
}
_GIVEN = "weights="
_NO_ID = "every edge needs two ids"
_NEGATIVE = (
    "scan needs weights of 0 or more; to count events instead, pass weights=False "
    "(weight=False to read_series, or --unweighted)"
)


class Provenance(NamedTuple):
    files: tuple[Path, ...] = ()
    """The inputs, which must not be written over."""
    notes: tuple[str, ...] = ()
    """A line on how each was read."""


@dataclass(frozen=True)
class Reading:
    table: Table
    schema: Schema
    """Narrowed by this table."""
    times: Array | None = None
    """Plain numbers, or datetime64 in UTC."""
    weights: Floats | None = None
    doubts: tuple[Doubt, ...] = ()
    """A stream may wait for later cells to settle these."""

    @classmethod
    def of(cls, table: Table, schema: Schema, weights: Any = None) -> Self:
        """`weights` is a value for each row, a column's name, False, or None as the schema has."""
        if weights is None or weights is False or isinstance(weights, str):
            schema = schema.with_options(weight=weights).bound_to(table)
        else:
            schema = schema.with_options(weight=False).bound_to(table)
            column = as_column(weights, "weights")
            if len(column) != table.rows:
                sizes = counted(len(column), "weight"), counted(table.rows, "edge")
                raise InputError("got {} for {}".format(*sizes))
            table = replace(table, names=[*table.names, _GIVEN], added={_GIVEN: column})
            schema = replace(schema, weight=_GIVEN)
        reading = cls(table, schema)
        reading = reading._with_weights() if "weight" in schema.columns else reading
        return reading._with_times() if "time" in schema.columns and table.rows else reading

    @classmethod
    def of_cells(cls, cells: list[Any], role: str, schema: Schema, origin: str) -> Self:
        """Times or weights that stand in no table, by a schema's conventions."""
        name: Any = schema.columns.get(role, role)
        table = Table(origin, [name], {name: as_column(cells, origin)}, len(cells))
        reading = cls(table, replace(schema, clock=None, **{role: name}))
        reading = reading._with_times() if role == "time" else reading._with_weights()
        return replace(reading, schema=replace(reading.schema, clock=schema.clock))

    @property
    def provenance(self) -> Provenance:
        notes = (self.schema.describe(self.table),) if self.table.is_file else ()
        return Provenance(self.table.files, notes)

    def certain(self) -> Self:
        """Refuses what is still in doubt. For a table after which no more cells will come."""
        for doubt in self.doubts:
            doubt.refuse()
        return self

    def ends(self) -> tuple[Column, Column]:
        return id_column(self.table, self.schema.source), id_column(self.table, self.schema.target)

    def refuse_ends(self, tails: Array, heads: Array, remedy: str = _NO_ID) -> None:
        """The arrays say which are bad."""
        self.table.refuse(self.schema.source, tails, remedy)
        self.table.refuse(self.schema.target, heads, remedy)

    def negative_weight(self) -> str | None:
        """The complaint that `scan` has, if there is such a weight."""
        if self.weights is None or not (is_negative := self.weights < 0).any():
            return None
        return self.table.complaint(self.schema.weight, is_negative, _NEGATIVE)

    def on_axis(self, window: Length | None) -> tuple[Self, Array]:
        """The times as `Time`s, and this reading with their unit settled.

        Numbers stay numbers beside a window that is a number, and are dates beside a duration.
        Without a window they are what they look like, and dates come as datetime64.
        """
        if self.times is None:
            if self.schema.time is False:
                self.table.fail("its times were left out")
            self.table.require("time", self.schema.time)
            self.table.fail("there are no events")
        reading, times = self, self.times
        if not (window is None or isinstance(window, Duration)):
            if times.dtype.kind == "M":
                raise InputError("a time that is a date needs a window such as '1h', '1d' or '1w'")
            return self, times
        if times.dtype.kind != "M":
            reading = self._with_unit(times, window)
            unit = reading.schema.time_unit or "steps"
            if unit == "yyyymmdd":
                micros, is_date = digit_dates(times)
                remedy = "the others are dates such as 20241231, so mend it"
                self.table.refuse(self.schema.time, ~is_date, remedy)
                times = from_clock(micros, self.schema.tz).view("M8[us]")
            elif window is not None or np.abs(times).max() > LARGEST_STEP:
                times = from_unix(times, _PER_SECOND[unit]).view("M8[us]")
        return reading, times if window is None else times.view(np.int64)

    def time_column(self) -> tuple[Table, Hashable]:
        table, date, clock = self.table, self.schema.time, self.schema.clock
        if clock is None:
            return table, date
        days = table[date]
        is_typed = not isinstance(days, Text) and days.dtype.kind == "M"
        dates = as_text(np.asarray(days, "M8[D]") if is_typed else days)
        if not CLOCK_TIME.fullmatch((clocks := as_text(table[clock])).cell(0)):
            table.fail("it has both a date and a time column; choose one with the time option")
        name, moments = f"{date} + {clock}", Text(dates.cells.joined(clocks.cells), dates.dialect)
        return replace(table, added={name: moments}), name

    def _narrowed(self, doubts: list[Doubt], **conventions: Any) -> Self:
        schema = replace(self.schema, **conventions)
        return replace(self, schema=schema, doubts=(*self.doubts, *doubts))

    def _with_weights(self) -> Self:
        table, name = self.table, self.schema.weight
        numbers = parse_numbers(table[name], self.schema.weight_marks)
        reading = self._narrowed(
            numbers.doubts(table, name, "weight_marks"), weight_marks=numbers.marks
        )
        if (is_bad := ~(np.abs(numbers.values) <= _core.MAX_WEIGHT)).any():
            option = "--unweighted, or weight=False" if table.is_file else "weights=False"
            remedy = f"every edge needs a weight; fill it in, or leave the weights out ({option})"
            table.refuse(name, np.isnan(numbers.values), remedy)
            table.refuse(name, is_bad, f"a weight must be no larger than {_core.MAX_WEIGHT}")
        return replace(reading, weights=plain(numbers.values, np.float64))

    def _with_times(self) -> Self:
        table, name, reading = *self.time_column(), self
        column, is_utc = table[name], None
        if isinstance(column, Text) or column.dtype.kind not in "iufM":
            if not _NUMBER.fullmatch((text := as_text(column)).cell(0)):
                dates = parse_dates(text, orders := self.schema.date_orders)
                settled = f"; the other dates have the {orders[0]} first" * (len(orders) == 1)
                table.refuse(name, dates.is_unread, DATE_REMEDY + settled)
                doubts, unit = dates.doubts(table, name), self.schema.time_unit or "date"
                reading = self._narrowed(doubts, date_orders=dates.orders, time_unit=unit)
                column, is_utc = dates.micros.view("M8[us]"), dates.is_zoned
            else:
                numbers = parse_numbers(column, self.schema.time_marks)
                doubts = numbers.doubts(table, name, "time_marks")
                reading = self._narrowed(doubts, time_marks=numbers.marks)
                column = _exact(numbers.values, text)
        if column.dtype.kind != "M":
            table.refuse(name, ~(np.abs(column) < 2**63 - 1), "every event needs a finite time")
            kind = np.float64 if column.dtype.kind == "f" else np.int64
            return replace(reading, times=column.astype(kind, copy=False))
        table.refuse(name, np.isnat(column), "every event needs a time")
        micros = np.asarray(column, "M8[us]").view(np.int64)
        table.refuse(name, (micros < EARLIEST) | (micros >= LATEST), "use the years 2 to 9998")
        if not isinstance(column, Instants) and self.schema.tz is not UTC:
            local = from_clock(micros, self.schema.tz)
            micros = local if is_utc is None else np.where(is_utc, micros, local)
        return replace(reading, times=micros.view("M8[us]"))

    def _with_unit(self, times: Array, window: Duration | None) -> Self:
        """It goes by a typical time, which no stray one sways."""
        if self.schema.time_unit not in (None, "date", "steps"):
            return self
        sample = times[:: len(times) // _SAMPLE + 1]
        # A program's own numbers are more likely seconds, if as such they fill several windows.
        is_suspect = window and (self.table.is_file or np.ptp(sample) < window.micros / SECOND)
        for (low, high), what in _LOOKALIKES.items():
            if (
                is_suspect
                and not self.schema.time_unit
                and low <= sample.min() <= sample.max() < high
            ):
                every = np.ones(len(times), np.bool_)
                message = self.table.complaint(self.schema.time, every, f"that looks like {what}")
                return self._narrowed([Doubt("time_unit", message, every)])
        size = np.sort(np.abs(sample))[len(sample) // 2]
        if size >= 1900_0101 and 2 * np.count_nonzero(digit_dates(sample)[1]) > len(sample):
            return self._narrowed([], time_unit="yyyymmdd")
        # 1e11 seconds reach the year 5138, and 1e11 milliseconds only 1973.
        unit = next((u for u in ("s", "ms", "us") if size < 1e11 * _PER_SECOND[u]), "ns")
        return self._narrowed([], time_unit=unit if size > LARGEST_STEP else "steps")


def read_time(value: Any, name: str, schema: Schema, window: Length) -> Time | None:
    """A time that is given as an option. Where it is doubtful, it is read as the column is."""
    if value is None:
        return None
    if not (is_number(value) or isinstance(value, str | np.datetime64) or hasattr(value, "year")):
        raise InputError(f"{name} must be a date, a time or a number, not {value!r}")
    try:
        reading = Reading.of_cells([value], "time", Schema(tz=schema.tz, time_unit="steps"), name)
        if reading.doubts:
            reading = Reading.of_cells([value], "time", replace(schema, time_unit="steps"), name)
    except InputError:
        raise InputError(f"cannot read {name} {value!r}; {DATE_REMEDY}") from None
    if not all(doubt.has_default for doubt in reading.doubts):
        options = "day_first or decimal (--day-first, --month-first, --decimal)"
        raise InputError(f"{name} {value!r} can be read in two ways; say which with {options}")
    time: Time = reading.on_axis(window)[1].item()
    return time


def _exact(numbers: Floats, text: Text) -> Array:
    """Integers, if they are all whole. Floats lose the last digits of nanoseconds."""
    if not (numbers == np.floor(numbers)).all():
        return numbers
    if (np.abs(numbers) < 2**53).all():
        return numbers.astype(np.int64)
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(int, text.cells.to_list()), np.int64)
    return numbers
