"""The errors that users see, and the checks of arguments that raise them."""

import math
from collections.abc import Collection, Iterable
from functools import partial
from importlib import import_module
from numbers import Integral, Real
from typing import Any

import numpy as np

# Larger radii, memories and sizes cannot behave differently, and would not fit the core's types.
_LARGEST = 2**32 - 1


class InputError(ValueError):
    """Input that cannot be used. The message says where it is and what to do about it."""

    __module__ = "oddgraph"


class MissingLibraryError(ModuleNotFoundError):
    pass


def optional(module: str, package: str | None = None) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        package = package or module.partition(".")[0]
        raise MissingLibraryError(
            f"this needs {package}; add it with: pip install {package}", name=module
        ) from None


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


def check_index(noun: str, index: int, count: int, *, counts_from_end: bool = False) -> int:
    if not (is_integer(index) and -count * counts_from_end <= index < count):
        known = f"they run from 0 to {count - 1}" if count else "none was found"
        raise InputError(f"there is no {noun} {index!r}; {known}")
    return int(index) % count


check_window = partial(check_index, "window", counts_from_end=True)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_flag(name: str, value: bool) -> bool:
    if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_level(name: str, value: float) -> float:
    if not (is_number(value) and 0 < value < 1):
        raise InputError(f"{name} must be above 0 and below 1, not {value!r}")
    return float(value)


def check_number(name: str, value: float, *, least: float = 0) -> float:
    if not (is_number(value) and least <= value < math.inf):
        raise InputError(f"{name} must be a number, {least} or more, not {value!r}")
    return float(value)


def check_choices(name: str, values: str | Iterable[str], choices: Collection[str]) -> list[str]:
    """One name, or several."""
    listed: list[Any] = (
        [values] if isinstance(values, str) or not np.iterable(values) else [*values]
    )
    for value in listed or [values]:
        check_choice(name, value, choices)
    return listed
