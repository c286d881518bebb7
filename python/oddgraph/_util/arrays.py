"""Names for the types of arrays, and small operations on them."""

from collections.abc import Collection
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Codes: TypeAlias = NDArray[np.uint32]
Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]


Scalar = TypeVar("Scalar", bound=np.generic)


def frozen(array: NDArray[Scalar]) -> NDArray[Scalar]:
    array.flags.writeable = False
    return array


def plain(array: Any, dtype: type[np.generic]) -> Array:
    """The array as the core takes it: contiguous, aligned and in the machine's byte order."""
    return np.require(array, dtype, ["C", "A", "E"])


def objects(values: Collection[Any]) -> Array:
    """An array of the values themselves, even where they are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def distinct(values: Array, *, without: ArrayLike = ()) -> Array:
    """Each value once, in order of first appearance."""
    values = values[~np.isin(values, without)]
    if (values[1:] > values[:-1]).all():
        return values
    return values[np.sort(np.unique(values, return_index=True)[1])]


def ascending(values: ArrayLike) -> Array:
    """Each value once. Sorting is many times as fast here as `np.unique`, which hashes."""
    ordered = np.sort(values)
    return np.compress(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)], ordered)
