"""Checks of the arguments that simulators share."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._graph.edges import check_node_count
from .._util.arrays import Floats, frozen
from .._util.errors import InputError, check_count
from .._util.memory import require_memory

Seed: TypeAlias = int | np.random.Generator
# About 10 GB of arrays.
_MOST_ITEMS = 250_000_000


def check_size(count: float, noun: str, *, bytes_each: int = 0) -> None:
    """`bytes_each` is the simulator's peak, where that has been measured."""
    if count > _MOST_ITEMS:
        raise InputError(
            f"that needs about {count:.3g} {noun}, and the limit is {_MOST_ITEMS:,}; ask for less"
        )
    require_memory(bytes_each * count, f"simulating {count:,.0f} {noun}", [], "ask for less")


def check_seed(seed: int) -> int:
    check_count("seed", seed)
    return int(seed)


def rng_of(seed: Seed) -> np.random.Generator:
    return np.random.default_rng(
        seed if isinstance(seed, np.random.Generator) else check_seed(seed)
    )


def core_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**64, dtype=np.uint64))


def numbers(name: str, values: Any) -> Floats:
    """A read-only copy."""
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.array(np.nan)
    if not np.isfinite(array).all():
        raise InputError(f"{name} must hold finite numbers, in rows of equal length")
    return frozen(array)


def check_sizes(sizes: Iterable[int]) -> tuple[int, ...]:
    listed = sizes if np.iterable(sizes) else ()
    if not (checked := tuple(check_count("a block's size", size, least=1) for size in listed)):
        raise InputError(f"sizes must list the number of nodes in each block, not {sizes!r}")
    check_node_count(sum(checked), all_are_built=False)
    return checked


def check_windows(windows: int) -> int:
    if check_count("windows", windows, least=1) > _core.MAX_WINDOWS:
        raise InputError(f"a series holds at most {_core.MAX_WINDOWS:,} windows, not {windows:,}")
    return int(windows)


def change_point(at: int | None, windows: int) -> int:
    """By default five sixths of the way through."""
    at = windows * 5 // 6 if at is None else check_count("at", at)
    if at >= windows:
        raise InputError(f"at must be among the windows, 0 to {windows - 1}, not {at}")
    return at
