"""Reads a column of times: numbers stay numbers, and dates become instants in UTC."""

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta, timezone, tzinfo
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Array, Floats
from .columns import Instants, Text, as_text, take
from .dates import CLOCK_TIME, Dates, parse_dates, parse_formatted
from .factorize import factorize
from .names import remark
from .numbers import parse_numbers
from .schema import Schema
from .table import Doubt, Table
from .times import EARLIEST, LATEST, Micros, from_clock, named_zone, repeated_after, zone_names

DATE_REMEDY = (
    "write times as 2024-12-31 23:59:00 or as numbers, or describe them with time_format "
    "(--time-format), such as '%d.%m.%Y %H:%M'"
)
_NUMBER = re.compile(r"\s*[-+]?(\d*|\d{1,3}([.,]\d{3})+)[.,]?\d+([eE][-+]?\d+)?\s*")
_WITHOUT_YEAR = re.compile(r"([A-Za-z]{3} +\d\d?|\d\d/\d\d)[ -]\d\d:\d\d[\d:.]*")
_ZONE_IN_WORDS = re.compile(r"[A-Z]{1,4}T$|(?!Local|Unix|Epoch|Date)([A-Z]\w+ )+Time")
_OFFSET_IN_NAME = re.compile(r"(?:UTC|GMT) ?([-+])(\d\d?):?(\d\d)?")


class Times(NamedTuple):
    values: Array
    """Plain numbers, or datetime64 in UTC."""
    delays: Micros | None = None
    """Where clocks show a time twice, the value is the first, and the second this much later."""
    doubts: tuple[Doubt, ...] = ()
    conventions: dict[str, Any] | None = None
    """What the cells have shown of the schema's."""


def time_column(table: Table, schema: Schema) -> tuple[Table, Hashable]:
    """A date, a time of day and a zone that stand apart become one column of text."""
    name, column = schema.time, table[schema.time]
    parts = {role: own for role, own in schema.columns.items() if role in ("clock", "zone")}
    if not parts:
        return table, name
    is_typed = not isinstance(column, Text) and column.dtype.kind == "M"
    text = as_text(np.asarray(column, "M8[D]") if is_typed and "clock" in parts else column)
    for role, other in parts.items():
        cells = as_text(table[other])
        if role == "clock" and not (schema.time_format or _is_clock(cells)):
            table.fail(
                f"it has both {name!r} and {other!r}; choose one with the time option, or "
                "describe the two together with time_format, such as '%Y%m%d %H%M'"
            )
        name, text = f"{name} + {other}", Text(text.cells.joined(cells.cells), text.dialect)
    return replace(table, added={name: text}), name


def _is_clock(cells: Text) -> bool:
    head = cells.head(20).cells.to_list()
    return any(CLOCK_TIME.fullmatch(cell) or re.fullmatch(r"\d{6}", cell) for cell in head)


def read_times(table: Table, schema: Schema) -> Times:
    table, name = time_column(table, schema)
    column = table[name]
    if not isinstance(column, Text) and column.dtype.kind == "M":
        table.refuse(name, np.isnat(column), "every event needs a time")
        clock = np.asarray(column, "M8[us]").view(np.int64)
        zone = UTC if isinstance(column, Instants) else zone_of_column(table, schema)
        return on_clock(_within_calendar(table, name, clock), zone)
    doubts, conventions = list[Doubt](), {}
    if isinstance(column, Text) or column.dtype.kind not in "iuf" or schema.date_format:
        if schema.date_format or not _spells_numbers(text := as_text(column)):
            return _read_dates(table, name, as_text(column), schema)
        numbers = parse_numbers(column, schema.time_marks)
        doubts, conventions = (
            numbers.doubts(table, name, "time_marks"),
            {"time_marks": numbers.marks},
        )
        table.refuse(name, np.isnan(numbers.values), "every event needs a time")
        column = _exact(numbers.values, text)
    table.refuse(name, ~(np.abs(column) < 2**63 - 1), "every event needs a finite time")
    kind = np.float64 if column.dtype.kind == "f" else np.int64
    return Times(column.astype(kind, copy=False), None, tuple(doubts), conventions)


def on_clock(clock: Micros, zone: tzinfo) -> Times:
    if zone is UTC:
        return Times(clock.view("M8[us]"))
    return Times(from_clock(clock, zone).view("M8[us]"), repeated_after(clock, zone))


def zone_of_column(table: Table, schema: Schema) -> tzinfo:
    """That of times which name none. The column's name may say, as "DateTime (UTC)" does."""
    said = remark(schema.clock) or remark(schema.time)
    if offset := _OFFSET_IN_NAME.search(said):
        minutes = min(60 * int(offset[2]) + int(offset[3] or 0), 1439)
        return timezone(timedelta(minutes=minutes if offset[1] == "+" else -minutes))
    if not said:
        return schema.tz
    zone = UTC if said.upper() in ("UTC", "GMT") else named_zone(said, schema.tz)
    # People write PST for the Pacific clock in summer too.
    if schema.tz is not UTC and said in zone_names(schema.tz):
        return schema.tz
    if zone is None and schema.tz is UTC and _ZONE_IN_WORDS.match(said):
        table.fail(
            f"its times are in the zone {said!r}; give that as tz (--tz), by a place such as "
            "America/Chicago"
        )
    return zone or schema.tz


def _spells_numbers(text: Text) -> bool:
    """Whether numbers outnumber what may be dates. Stray cells at the top must not decide."""
    cells = as_text(take(text, np.arange(0, len(text), len(text) // 20 + 1))).cells.to_list()
    are_numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells if re.search(r"\d", cell)]
    return 2 * sum(are_numbers) > len(are_numbers)


def _within_calendar(table: Table, name: Hashable, micros: Micros) -> Micros:
    table.refuse(name, (micros < EARLIEST) | (micros >= LATEST), "use the years 2 to 9998")
    return micros


def _read_dates(table: Table, name: Hashable, text: Text, schema: Schema) -> Times:
    orders = schema.date_orders
    if schema.date_format:
        dates = parse_formatted(text, schema.date_format)._replace(orders=orders)
        remedy = f"that does not fit the time_format {schema.date_format!r}"
    else:
        dates = parse_dates(text, orders)
        remedy = DATE_REMEDY + f"; the other dates have the {orders[0]} first" * (len(orders) == 1)
    if (is_unread := dates.is_unread).any():
        if _WITHOUT_YEAR.fullmatch(text.cell(int(is_unread.argmax()))):
            remedy = "that has no year; export the log with years, or add them to the column"
        elif "zone" in schema.columns:
            remedy += "; zone=False (--no-zone) leaves out the column of zones"
        table.refuse(name, is_unread, remedy)
    clock = _within_calendar(table, name, dates.micros)
    is_bare = ~(dates.is_zoned | dates.names_zone)
    zone = zone_of_column(table, schema) if is_bare.any() else schema.tz
    if zone is UTC and not dates.names_zone.any():
        times = on_clock(clock, UTC)
    else:
        times = _in_own_zones(table, name, text, dates, zone)
    conventions = {"date_orders": dates.orders, "time_unit": schema.time_unit or "date"}
    return times._replace(doubts=tuple(dates.doubts(table, name)), conventions=conventions)


def _in_own_zones(table: Table, name: Hashable, text: Text, dates: Dates, home: tzinfo) -> Times:
    named = np.flatnonzero(dates.names_zone)
    spellings, [codes] = factorize(Text(as_text(take(text, named)).cells.zone_names()))
    groups = [(home, np.flatnonzero(~(dates.is_zoned | dates.names_zone)))]
    for code, spelled in enumerate(spellings.tolist()):
        if (zone := named_zone(spelled, home)) is None:
            remedy = (
                f"the zone {spelled} is unknown, or means different things in different "
                "countries; give its place as tz (--tz), such as America/Chicago"
            )
            table.refuse(name, np.isin(np.arange(len(text)), named[codes == code]), remedy)
        groups.append((zone or home, named[codes == code]))
    values, delays = dates.micros.view("M8[us]"), np.zeros(len(text), np.int64)
    for zone, rows in groups:
        own = on_clock(dates.micros[rows], zone)
        values[rows], delays[rows] = own.values, 0 if own.delays is None else own.delays
    return Times(values, delays if delays.any() else None)


def _exact(numbers: Floats, text: Text) -> Array:
    """Integers, if they are all whole. Floats lose the last digits of nanoseconds."""
    if not (numbers == np.floor(numbers)).all():
        return numbers
    if (np.abs(numbers) < 2**53).all():
        return numbers.astype(np.int64)
    with suppress(ValueError, OverflowError):
        return np.fromiter(map(int, text.cells.to_list()), np.int64)
    return numbers
