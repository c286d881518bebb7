"""Tests of an exact size on a statistic that takes few values."""

import numpy as np

from .._util.arrays import Floats
from .._util.checks import is_number
from .._util.errors import InputError


def check_level(name: str, value: float) -> float:
    if not (is_number(value) and 0 < value < 1):
        raise InputError(f"{name} must be above 0 and below 1, not {value!r}")
    return float(value)


def randomised_power(null_tail: Floats, alternative_tail: Floats, size: float) -> float:
    """Each tail is P(S > x) at the same ascending values.

    The test rejects above the critical value, and at it with the chance that makes its size exact.
    """
    sizes, powers = (np.append(tail[::-1], 1) for tail in (null_tail, alternative_tail))
    return float(np.interp(size, sizes, powers))
