"""Checks of scalar arguments."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from .errors import InputError

# Larger radii, memories and sizes cannot behave differently, and would not fit the core's types.
_LARGEST = 2**32 - 1


def is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64)


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)


def check_count(name: str, value: int, *, least: int = 0) -> int:
    if not is_integer(value) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return min(int(value), _LARGEST)


def check_share(name: str, value: float, *, above: float | None = None) -> float:
    """A number up to 1 that exceeds `above`, or by default is at least 0."""
    if not (is_number(value) and 0 <= value <= 1 and (above is None or value > above)):
        lower = "at least 0" if above is None else f"above {above}"
        raise InputError(f"{name} must be {lower} and at most 1, not {value!r}")
    return float(value)


def check_window(window: int, windows: int) -> int:
    """A position, which may count from the end."""
    if not (is_integer(window) and -windows <= window < windows):
        raise InputError(f"there is no window {window!r}; they run from 0 to {windows - 1}")
    return int(window) % windows


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_flag(name: str, value: bool) -> bool:
    if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)
