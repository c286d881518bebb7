"""Which column of a table plays which role, and how its cells are read.

Files, frames, blocks on disk and live batches all go through a `Schema`. It starts with the user's
options, and each table that it reads narrows it to the conventions that fit every cell so far.
"""

import codecs
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from typing import Any, Self

from .._util.errors import InputError, check_choice, check_flag, check_number, is_integer
from .dates import DATE_ORDERS
from .numbers import DECIMAL_MARKS
from .numeric_times import TIME_FORMATS
from .table import Table
from .times import time_zone

ROLES = ("source", "target", "weight", "currency", "time", "clock", "zone", "by")


@dataclass(frozen=True)
class Schema:
    """Each role holds a column's name, or None. Each tuple holds the conventions that still fit."""

    source: Hashable = None
    target: Hashable = None
    time: Hashable = None
    """False to leave such a column out, as for `weight`, `currency` and `zone`."""
    clock: Hashable = None
    """The time of day, where `time` has only the date."""
    zone: Hashable = None
    weight: Hashable = None
    currency: Hashable = None
    by: Hashable = None
    tz: tzinfo = UTC
    time_format: str | None = None
    encoding: str | None = None
    missing_ids: tuple[str, ...] = ("-", "NULL", "\\N")
    verbatim: bool = False
    """Whether ids and categories stay as they are spelled."""
    skip_bad_rows: bool = False
    rates: tuple[tuple[str, float], ...] | None = None
    date_orders: tuple[str, ...] = DATE_ORDERS
    time_marks: tuple[str, ...] = DECIMAL_MARKS
    weight_marks: tuple[str, ...] = DECIMAL_MARKS
    time_unit: str | None = None
    """One of "date", "yyyymmdd", a unit such as "s" or "ms", or "steps" for small numbers."""
    currencies: tuple[str, ...] = ()
    """Those that the amounts have been in, unless `rates` converts them."""
    is_bound: bool = False
    """Whether the roles were looked up in a table, so that None means that there is no column."""

    def with_options(self, **options: Any) -> Self:
        """Options that are None change nothing."""
        for unknown in options.keys() - OPTIONS:
            raise TypeError(f"there is no option {unknown!r}")
        given = {name: value for name, value in options.items() if value is not None}
        changes = {name: _CHECKS[name](name, given[name]) for name in given.keys() & _CHECKS.keys()}
        if "time" in changes:
            changes.setdefault("clock", None)
        if changes.get("time_format") in TIME_FORMATS:
            changes["time_unit"] = changes["time_format"]
        if (
            changes.get("rates", self.rates) != self.rates
            or changes.get("weight", self.weight) != self.weight
        ):
            changes["currencies"] = ()
        if (decimal := given.get("decimal")) is not None:
            check_choice("decimal", decimal, DECIMAL_MARKS)
            if decimal not in self.weight_marks:
                raise InputError(f"the decimal mark is settled as {self.weight_marks[0]!r} already")
            changes |= {"time_marks": (decimal,), "weight_marks": (decimal,)}
        if "day_first" in given:
            order = "day" if check_flag("day_first", given["day_first"]) else "month"
            if order not in self.date_orders:
                raise InputError(f"the dates are settled as {self.date_orders[0]} first already")
            changes["date_orders"] = (order,)
        return replace(self, **changes)

    @property
    def columns(self) -> dict[str, Hashable]:
        """The roles that a column plays."""
        names = {role: getattr(self, role) for role in ROLES}
        return {
            role: name for role, name in names.items() if name is not None and name is not False
        }

    @property
    def date_format(self) -> str | None:
        """The `time_format`, unless that is a unit."""
        return None if self.time_format in TIME_FORMATS else self.time_format

    def with_unit_fixed(self) -> Self:
        """Small numbers are seconds, whatever comes after them."""
        return replace(self, time_unit="s") if self.time_unit == "steps" else self

    def describe(self, table: Table) -> str:
        """One line on how a table was read."""
        columns = {role: name for role, name in self.columns.items() if role != "clock"}
        if "clock" in self.columns:
            columns["time"] = f"{self.time} + {self.clock}"
        used = ("", *self.columns.values())
        return table.describe(columns, [name for name in table.names if name not in used])


def _check_column(role: str, name: Any) -> Any:
    if name is True or not isinstance(name, str | int | tuple):
        raise InputError(f"{role} must be the name of a column, not {name!r}")
    return name


def _check_time_format(name: str, value: Any) -> Any:
    if not isinstance(value, str) or not ("%" in value or value in TIME_FORMATS):
        raise InputError(
            f"{name} must be a format such as '%d.%m.%Y %H:%M', or one of the units "
            f"{', '.join(TIME_FORMATS)}, not {value!r}"
        )
    return value


def _check_encoding(name: str, value: Any) -> str:
    try:
        b"a\0\0\0".decode(value, "ignore")
    except (LookupError, TypeError, ValueError):
        raise InputError(f"unknown {name} {value!r}; use a name such as 'cp1251'") from None
    return codecs.lookup(value).name


def _check_missing_ids(name: str, given: Any) -> tuple[str, ...]:
    values = given if isinstance(given, list | tuple | set | frozenset) else [given]
    if not all(isinstance(value, str) or is_integer(value) for value in values):
        raise InputError(f"{name} must be a list of texts or integers, not {given!r}")
    return tuple(sorted({str(value).strip() for value in values} - {""}))


def _check_rates(name: str, rates: Any) -> tuple[tuple[str, float], ...]:
    if not (isinstance(rates, Mapping) and rates):
        raise InputError(
            f"{name} must give each currency a value, as {{'EUR': 1, 'USD': 0.9}} does"
        )
    values = {str(unit).strip().upper(): rate for unit, rate in rates.items()}
    return tuple(
        (unit, check_number(f"the rate of {unit}", values[unit])) for unit in sorted(values)
    )


_CHECKS: dict[str, Any] = dict.fromkeys(ROLES, _check_column) | {
    "tz": lambda _, tz: time_zone(tz),
    "time_format": _check_time_format,
    "encoding": _check_encoding,
    "missing_ids": _check_missing_ids,
    "verbatim": check_flag,
    "skip_bad_rows": check_flag,
    "rates": _check_rates,
}
OPTIONS = frozenset([*_CHECKS, "decimal", "day_first"])
