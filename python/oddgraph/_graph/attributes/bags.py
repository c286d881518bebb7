"""Bags: words, tags and indicator columns, of which only the non-zeros count."""

import re
from collections.abc import Hashable
from itertools import chain
from typing import Any

import numpy as np

from ..._table.columns import Column, Text, as_column, is_sparse
from ..._table.factorize import MISSING, factorize
from ..._table.numbers import BLANKS
from ..._util.arrays import Array, Codes, objects
from .fields import (
    Bag,
    Category,
    Numeric,
    Sentinels,
    category_field,
    is_float,
)

# The name of the bag that whole columns form.
COLUMN_BAG = "bag"
# This many columns of non-negative numbers, mostly zeros, are a bag of words or tags.
_WIDE = 10
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def is_bag(columns: int, cells: int, zeros: int) -> bool:
    return columns >= _WIDE and 2 * zeros > cells


def bag_field(
    name: Hashable, labels: Array, rows: Array, codes: Codes, cells: Array, height: int
) -> Bag:
    with np.errstate(over="ignore"):
        squares = np.bincount(rows, np.square(cells, dtype=np.float64), height)
    return Bag(name, labels, rows, codes, squares.astype(np.float64))


def matrix_bag(matrix: Any, sentinels: Sentinels, chosen: str | None) -> Bag | None:
    """The whole matrix as one bag, if it is one. Costs only its non-zeros."""
    if chosen not in (None, "bag") or matrix.dtype.kind not in "biuf":
        return None
    height, width = matrix.shape
    if is_sparse(matrix):
        cells = matrix.tocsr(copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        non_zeros = cells.nnz
    else:
        cells = np.ma.filled(matrix, 0)
        non_zeros = np.count_nonzero(np.ma.filled(matrix, 1))
    zeros = 0 if 0 in sentinels.numbers and not is_sparse(matrix) else height * width - non_zeros
    if chosen is None and not is_bag(width, height * width, zeros):
        return None
    if is_sparse(matrix):
        rows = np.repeat(np.arange(height), np.diff(cells.indptr))
        columns, values = cells.indices, cells.data
    else:
        rows, columns = np.nonzero(cells)
        values = cells[rows, columns]
    present = ~(np.isnan(values) | sentinels.among_numbers(values))
    if chosen is None and (values[present] < 0).any():
        return None
    labels, [codes] = factorize(columns[present])
    return bag_field(COLUMN_BAG, labels, rows[present], codes, values[present], height)


def could_count_a_word(field: Category | Numeric) -> bool:
    """Never negative, and mostly zeros or on and off. An age beside such columns is not."""
    values = field.values if isinstance(field, Numeric) else field.labels
    is_boolean = values.dtype == object and all(isinstance(value, bool) for value in values)
    if not (values.dtype.kind in "if" or is_boolean) or (values < 0).any():
        return False
    is_zero = zero_cells(field)
    positive = values[values > 0]
    return bool(2 * np.count_nonzero(is_zero) > len(is_zero) or (positive == positive[:1]).all())


def zero_cells(field: Category | Numeric) -> Array:
    if isinstance(field, Numeric):
        return np.equal(field.values, 0)
    return np.less(field.codes, np.count_nonzero(field.labels[:1] == 0))


def non_zero_cells(field: Category | Numeric) -> tuple[Array, Array]:
    """Their rows and their values."""
    if isinstance(field, Numeric):
        values = field.values.astype(np.float64)
    else:
        values = np.append(field.labels.astype(np.float64), 0).take(field.codes, mode="clip")
    rows = np.flatnonzero(np.abs(values) > 0)
    return rows, values[rows]


def holds_collections(column: Column) -> bool:
    if isinstance(column, Text) or column.dtype != object:
        return False
    return any(issubclass(kind, _COLLECTIONS) for kind in set(map(type, column)))


def tags_field(name: Hashable, column: Any, sentinels: Sentinels) -> Bag:
    cells = [cell if isinstance(cell, _COLLECTIONS) else [cell] for cell in column]
    tags = category_field(name, as_column(chain.from_iterable(cells), str(name)), sentinels)
    rows = np.repeat(np.arange(len(cells)), list(map(len, cells)))
    present = tags.codes != MISSING
    # A tag that a cell lists twice counts once.
    entries = np.unique(rows[present].astype(np.uint64) << 32 | tags.codes[present])
    rows, codes = (entries >> 32).astype(np.intp), entries.astype(np.uint32)
    return bag_field(name, tags.labels, rows, codes, np.ones(len(rows)), len(cells))


def lists_tags(field: Category, chosen: str | None) -> bool:
    """Text that was called a bag, or in which a quarter of the cells have a ; or a | ."""
    texts = [
        label for label in field.labels[:: len(field.labels) // 200 + 1] if isinstance(label, str)
    ]
    if chosen == "bag":
        return not all(is_float(text) or text.lower() in BLANKS for text in texts)
    if not any(";" in text or "|" in text for text in texts):
        return False
    is_list = np.array([isinstance(x, str) and (";" in x or "|" in x) for x in field.labels])
    cells = is_list[field.codes[field.codes != MISSING]]
    return bool(4 * np.count_nonzero(cells) >= len(cells))


def split_tags(field: Category, separators: str, sentinels: Sentinels) -> Bag:
    split = re.compile(f"[{separators}]").split
    lists = objects([*([tag.strip() for tag in split(str(x))] for x in field.labels), []])
    return tags_field(field.name, lists.take(field.codes, mode="clip"), sentinels)
