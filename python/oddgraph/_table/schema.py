"""Which column of a table plays which role, and how its cells are read.

Files, frames, blocks on disk and live batches all go through a `Schema`. It starts with the user's
options, and each table that it reads narrows it to the conventions that fit every cell so far.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from typing import Any, Self

from .._util.errors import InputError, check_choice, check_flag
from .dates import DATE_ORDERS
from .names import USUAL_NAMES, spelling, usual_name
from .numbers import DECIMAL_MARKS
from .table import Table
from .times import time_zone

_ROLES = ("source", "target", "weight", "time", "clock", "by")


@dataclass(frozen=True)
class Schema:
    """Each role holds a column's name, or None. Each tuple holds the conventions that still fit."""

    source: Hashable = None
    target: Hashable = None
    time: Hashable = None
    """False to leave such a column out, as for `weight`."""
    clock: Hashable = None
    """The time of day, where `time` has only the date."""
    weight: Hashable = None
    by: Hashable = None
    tz: tzinfo = UTC
    date_orders: tuple[str, ...] = DATE_ORDERS
    time_marks: tuple[str, ...] = DECIMAL_MARKS
    weight_marks: tuple[str, ...] = DECIMAL_MARKS
    time_unit: str | None = None
    """One of "date", "yyyymmdd", Unix's "s", "ms", "us" and "ns", and "steps" for small numbers."""
    is_bound: bool = False
    """Whether the roles were looked up in a table, so that None means that there is no column."""

    def with_options(
        self, *, tz: Any = None, decimal: Any = None, day_first: Any = None, **roles: Any
    ) -> Self:
        """Options that are None change nothing."""
        changes = {role: name for role, name in roles.items() if name is not None}
        for unknown in roles.keys() - _ROLES:
            raise TypeError(f"there is no option {unknown!r}")
        for role, name in changes.items():
            if name is True or not isinstance(name, str | int | tuple):
                raise InputError(f"{role} must be the name of a column, not {name!r}")
        if "time" in changes:
            changes["clock"] = None
        if tz is not None:
            changes["tz"] = time_zone(tz)
        if decimal is not None:
            check_choice("decimal", decimal, DECIMAL_MARKS)
            if decimal not in self.weight_marks:
                raise InputError(f"the decimal mark is settled as {self.weight_marks[0]!r} already")
            changes |= {"time_marks": (decimal,), "weight_marks": (decimal,)}
        if day_first is not None:
            order = "day" if check_flag("day_first", day_first) else "month"
            if order not in self.date_orders:
                raise InputError(f"the dates are settled as {self.date_orders[0]} first already")
            changes["date_orders"] = (order,)
        return replace(self, **changes)

    @property
    def columns(self) -> dict[str, Hashable]:
        """The roles that a column plays."""
        names = {role: getattr(self, role) for role in _ROLES}
        return {
            role: name for role, name in names.items() if name is not None and name is not False
        }

    def bound_to(self, table: Table) -> Self:
        """With the roles that no option has named filled by the columns of the usual names."""
        roles: dict[str, Any] = {role: getattr(self, role) for role in _ROLES}
        if self.weight is None:
            roles["weight"] = table.find("weight")
        if self.is_bound and roles["weight"] != self.weight:
            table.fail(
                f"it has the column {roles['weight']!r}, but earlier events had no weights; give "
                "every event one, or count events (--unweighted, or weights=False)"
            )
        if self.time is None:
            roles["time"], roles["clock"] = _time_columns(table)
        for role, name in self.columns.items():
            # A later batch may call a column by another of its usual names.
            is_renamed = self.is_bound and name not in table.names and usual_name([name], role)
            roles[role] = (is_renamed and table.find(role)) or table.find(role, name)
        roles["source"], roles["target"] = _end_columns(table, roles["source"], roles["target"])
        return replace(self, is_bound=True, **roles)

    def with_unit_fixed(self) -> Self:
        """Small numbers are seconds, whatever comes after them."""
        return replace(self, time_unit="s") if self.time_unit == "steps" else self

    def describe(self, table: Table) -> str:
        """One line on how a file was read."""
        columns = {role: name for role, name in self.columns.items() if role not in ("clock", "by")}
        if self.clock is not None:
            columns["time"] = f"{self.time} + {self.clock}"
        return table.describe(columns)


def _end_columns(table: Table, source: Hashable, target: Hashable) -> tuple[Hashable, Hashable]:
    """A table with just two columns needs no names."""
    named = [name for name in table.names if name != ""]
    found = [table.find("source", source), table.find("target", target)]
    if found == [None, None] and len(named) == 2 and not any(map(table.find, USUAL_NAMES)):
        return named[0], named[1]
    source, target = table.require("source", source), table.require("target", target)
    if source == target:
        table.fail(f"column {source!r} cannot be both the source and the target")
    return source, target


def _time_columns(table: Table) -> tuple[Hashable, Hashable]:
    """The second is None, unless a date and a time may be the two halves of one moment."""
    by_spelling = {spelling(name): name for name in table.names}
    if {"date", "time"} <= by_spelling.keys():
        return by_spelling["date"], by_spelling["time"]
    return table.find("time"), table.roles.get("clock")
