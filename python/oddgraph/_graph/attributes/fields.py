"""Typed attributes, with a cell for each row of the user's table."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._table.categories import in_one_spelling
from ..._table.columns import Column, Text
from ..._table.factorize import factorize, recode
from ..._table.ids import as_integer
from ..._table.numbers import BLANKS, parse_numbers
from ..._table.table import Table
from ..._util.arrays import Array, Codes, Floats, objects
from ..._util.errors import InputError, is_number
from ..ids import NodeIds


@dataclass(frozen=True)
class Category:
    name: Hashable
    labels: Array
    codes: Codes
    may_be_a_count: bool = False


@dataclass(frozen=True)
class Numeric:
    name: Hashable
    values: Array


@dataclass(frozen=True)
class Bag:
    """Row `rows[i]` holds `labels[codes[i]]`."""

    name: Hashable
    labels: Array
    rows: Array
    codes: Codes
    squares: Floats
    """The sum of the squares of each row's cells."""


Field = Category | Numeric | Bag


class Sentinels:
    """The values that the user says stand for a missing cell, and whether spelling counts."""

    def __init__(self, missing: Any, verbatim: bool = False) -> None:
        self.verbatim = verbatim
        missing = () if missing is None else missing
        values = missing if isinstance(missing, list | tuple) else [missing]
        if not all(isinstance(value, str) or is_number(value) for value in values):
            raise InputError(f"missing must be a number, a text or a list of them, not {missing!r}")
        self.texts = {str(value) for value in values}
        self.numbers = [float(text) for text in self.texts if is_float(text)]
        self.texts |= {str(int(value)) for value in self.numbers if value.is_integer()}

    def among_numbers(self, values: Array) -> Array:
        # Rounded as the values are, so that -999.9 is found in float32.
        with np.errstate(over="ignore"):
            numbers = np.array(self.numbers, values.dtype if values.dtype.kind == "f" else float)
        return np.isin(values, numbers)


def is_float(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def numeric_field(table: Table, name: Hashable, sentinels: Sentinels) -> Numeric:
    column = table[name]
    if not isinstance(column, Text) and column.dtype.kind in "mM":
        return Numeric(name, column)
    if not isinstance(column, Text) and column.dtype.kind == "f":
        values = np.asarray(column)
    else:
        values = parse_numbers(column, blanks=sentinels.texts).as_attribute(table, name)
    if sentinels.numbers:
        values = np.where(sentinels.among_numbers(values), np.nan, values)
    return Numeric(name, values)


def category_field(name: Hashable, column: Column, sentinels: Sentinels) -> Category:
    labels, [codes] = factorize(column)
    is_from_text = isinstance(column, Text) and column.dialect.may_spell_values
    if labels.dtype == object or sentinels.texts:
        cells = (
            labels.tolist()
            if sentinels.verbatim
            else in_one_spelling(labels, codes, sentinels.texts)
        )
        cells = (
            [None if str(cell) in sentinels.texts else cell for cell in cells]
            if sentinels.texts
            else cells
        )
        # Whole numbers in a file are the same categories as in a frame, and sort alike.
        if is_from_text and all(
            not cell or cell.lower() in BLANKS or as_integer(cell) is not None for cell in cells
        ):
            integers = [as_integer(cell or "") for cell in cells]
            cells = integers if any(cell is not None for cell in integers) else cells
        if cells != labels.tolist():
            labels, [new_codes] = factorize(objects(cells))
            codes = recode(codes, new_codes)
    return Category(name, labels, codes)


class RowMap:
    def __init__(self, node_of_row: Codes, ids: NodeIds, table: Table | None = None) -> None:
        self._table = table
        self._nodes, self._ids, self.node_count = node_of_row, ids, len(ids)
        self._is_in_place = np.array_equal(node_of_row, np.arange(len(ids)))
        self._repeated = np.flatnonzero(np.bincount(node_of_row)[node_of_row] > 1)

    def _refuse_repeat(self, rows: Array, problem: str) -> None:
        if len(rows):
            node = self._ids.ascending.item(self._nodes[rows[0]])
            place = "" if self._table is None else f"{self._table.place(int(rows[0]))}: "
            raise InputError(
                f"{place}node {node!r} is listed twice, {problem}; keep one of its rows"
            )

    def by_node(self, name: Hashable, cells: Array, blank: Any) -> Array:
        if self._is_in_place:
            return cells
        moved = np.full(len(self._ids), blank, cells.dtype)
        moved[self._nodes] = cells
        kept, given = moved[self._nodes[self._repeated]], cells[self._repeated]
        differs = (kept != given) & ~(np.isnan(kept) & np.isnan(given))
        self._refuse_repeat(self._repeated[differs], f"with different values of {name!r}")
        return moved

    def bags_by_node(self, bag: Bag) -> tuple[Array, Codes, Codes]:
        """The values in use, each node's ascending codes end to end, and their offsets."""
        used, [codes] = factorize(bag.codes)
        entries = self._nodes[bag.rows].astype(np.uint64) << 32 | codes
        if not (entries[1:] > entries[:-1]).all():
            entries.sort()
            entries = entries[np.append(True, entries[1:] != entries[:-1])]
        sizes = np.bincount((entries >> 32).astype(np.intp), minlength=len(self._ids))
        if len(self._repeated):
            own = np.unique(bag.rows.astype(np.uint64) << 32 | codes) >> 32
            own_sizes = np.bincount(own.astype(np.intp), minlength=len(self._nodes))
            differs = (own_sizes != sizes[self._nodes])[self._repeated]
            self._refuse_repeat(self._repeated[differs], f"with different values of {bag.name!r}")
        offsets = np.append(0, np.cumsum(sizes)).astype(np.uint32)
        return bag.labels[used], entries.astype(np.uint32), offsets
