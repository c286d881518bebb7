"""Lengths of time, as users write them."""

import math
import re
from datetime import timedelta
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._util.errors import InputError, is_number
from .times import DAY, SECOND


class Duration(NamedTuple):
    """Days and longer units follow the calendar; elapsed time is in microseconds."""

    amount: int
    unit: Literal["elapsed", "day", "week", "month", "year"]

    @property
    def months(self) -> int:
        """Zero for a week or less."""
        return self.amount * {"month": 1, "year": 12}.get(self.unit, 0)

    @property
    def micros(self) -> int:
        """With days of 24 hours and months of 31 days."""
        sizes = {"day": DAY, "week": 7 * DAY}
        return self.months * 31 * DAY or self.amount * sizes.get(self.unit, 1)

    def __str__(self) -> str:
        return next(
            f"{self.amount // unit.amount}{names.split()[0]}"
            for names, unit in reversed(_SPELLINGS.items())
            if unit.unit == self.unit and self.amount % unit.amount == 0
        )


Length: TypeAlias = Duration | int | float

_SPELLINGS = {
    "us microsecond": Duration(1, "elapsed"),
    "ms millisecond": Duration(SECOND // 1000, "elapsed"),
    "s sec second": Duration(SECOND, "elapsed"),
    "min m minute": Duration(60 * SECOND, "elapsed"),
    "h hr hour": Duration(3600 * SECOND, "elapsed"),
    "d day": Duration(1, "day"),
    "w week": Duration(1, "week"),
    "mo month": Duration(1, "month"),
    "y year": Duration(1, "year"),
}
_UNITS = {name: unit for names, unit in _SPELLINGS.items() for name in names.split()}


def size_of(length: Length) -> int | float:
    return length.micros if isinstance(length, Duration) else length


def spelled(length: Length) -> str | int | float:
    """What `parse_length` reads back."""
    return str(length) if isinstance(length, Duration) else length


def parse_length(value: Any, name: str, *, may_be_zero: bool = False) -> Length:
    length = _length(value)
    amount = length.amount if isinstance(length, Duration) else length
    if length is None or amount is None or not (0 < amount < 2**62 or (may_be_zero and not amount)):
        raise InputError(
            f"{name} must be a positive number or a duration such as '30s', '15min', '6h', '1d', "
            f"'1w' or '1mo', not {value!r}"
        )
    return length


def _length(value: Any) -> Length | None:
    if isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] not in "YM":
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        micros = value // timedelta(microseconds=1)
        days, rest = divmod(micros, DAY)
        whole = Duration(days, "day") if days % 7 else Duration(days // 7, "week")
        return Duration(micros, "elapsed") if rest else whole
    if is_number(value) and abs(value) < math.inf:
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, str):
        return None
    if re.fullmatch(r"\s*\d{1,30}\.?\d*\s*", value):
        return _length(float(value) if "." in value else int(value))
    # "1M" is a month to some and a minute to others, so it is neither.
    parts = re.fullmatch(r"\s*(\d{1,18})\s*(?!MS?\s*$)([A-Za-z]+)\s*", value)
    name = parts[2].lower() if parts else ""
    unit = _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))
    return Duration(int(parts[1]) * unit.amount, unit.unit) if parts and unit else None
