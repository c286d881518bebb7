"""Reads numbers from cells that may be text. A column settles its own decimal mark."""

from collections.abc import Collection, Hashable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .. import _core
from .._util.arrays import Array, Floats
from .._util.jobs import current_job
from .columns import Column, Text, as_text, take
from .factorize import factorize
from .table import Doubt, Table

# Missing cells in a column of numbers. Among words they are words: NA is Namibia.
BLANKS = ("na", "n/a", "#n/a", "nan", "null", "none")
# The core's flags for how a cell was written.
BAD, BLANK, FRACTION, POINT_ZERO, GROUPED, CURRENCY = 1, 2, 4, 8, 16, 32
DECIMAL_MARKS = (".", ",")
_ATTRIBUTE_REMEDY = ", mark it as missing, or set the column's type to category"


class Numbers(NamedTuple):
    values: Floats
    forms: Array
    marks: tuple[str, ...]
    """The decimal marks that fit the column. The first gave the values."""
    is_doubtful: Array | None = None
    """The cells that the second reads otherwise."""

    def count(self, form: int) -> int:
        return int(np.count_nonzero(self.forms & form))

    @property
    def are_most(self) -> bool:
        """Whether numbers outnumber other words."""
        return len(self.forms) - self.count(BAD | BLANK) > self.count(BAD)

    def doubts(self, table: Table, name: Hashable, field: str, remedy: str = "") -> list[Doubt]:
        """Raises for a cell that is no number."""
        example = f"1234{self.marks[0]}5"
        table.refuse(name, self.forms == BAD, f"write a plain number such as {example}{remedy}")
        if self.is_doubtful is None:
            return []
        problem = (
            "that could be thousands or decimals; name the decimal mark with the decimal option"
        )
        message = table.complaint(name, self.is_doubtful, problem)
        return [Doubt(field, message, self.is_doubtful, has_default=not self.count(GROUPED))]

    def as_attribute(self, table: Table, name: Hashable) -> Floats:
        for doubt in self.doubts(table, name, "decimal", _ATTRIBUTE_REMEDY):
            doubt.refuse()
        return self.values


def parse_numbers(
    column: Column, marks: tuple[str, ...] = DECIMAL_MARKS, blanks: Collection[str] = ()
) -> Numbers:
    """A column as floats, by those of `marks` that fit it best. Missing cells are NaN.

    Cells may bear one symbol of a currency. A code, as in "TLS 1.2", may be any word.
    """
    numbers = parse_amounts(column, marks, blanks)
    if len(rows := np.flatnonzero(numbers.forms & CURRENCY)):
        symbols, [codes] = factorize(currencies(take(column, rows)))
        others = rows[(codes != codes[0]) | symbols[codes[0]].isalpha()]
        numbers.values[others], numbers.forms[others] = np.nan, BAD
    return numbers


def currencies(amounts: Column) -> Text:
    return Text(as_text(amounts).cells.currencies())


def parse_amounts(column: Column, marks: tuple[str, ...], blanks: Collection[str]) -> Numbers:
    """As `parse_numbers`, with any currencies."""
    if not isinstance(column, Text) and _holds_numbers(column):
        with suppress(TypeError, ValueError, OverflowError):
            values = column.astype(np.float64, copy=False)
            return Numbers(values, np.zeros(0, np.uint8), marks)
    text = as_text(column)
    if text.is_number is None or not text.is_number.any():
        return _parse_text(text, marks, blanks)
    values, forms, *_ = _parse_text(Text(text.cells), (".",), blanks)
    rows, is_doubtful = np.flatnonzero(~text.is_number), np.zeros(len(text), np.bool_)
    spelled = _parse_text(as_text(take(text, rows)), marks, blanks)
    values[rows], forms[rows] = spelled.values, spelled.forms
    if spelled.is_doubtful is None:
        return Numbers(values, forms, spelled.marks)
    is_doubtful[rows] = spelled.is_doubtful
    return Numbers(values, forms, spelled.marks, is_doubtful)


def _parse_text(text: Text, marks: tuple[str, ...], blanks: Collection[str]) -> Numbers:
    if text.dialect.decimal is not None:
        marks = (text.dialect.decimal,)
    elif text.dialect.prefers_comma:
        marks = tuple(sorted(marks, key=",".__ne__))

    def read(cells: _core.Cells, mark: str) -> Numbers:
        return Numbers(*cells.numbers(mark == ",", [*BLANKS, *blanks], current_job()), (mark,))

    usual = read(text.cells, marks[0])
    has_mark = (usual.forms & ~np.uint8(BLANK | CURRENCY)).astype(np.bool_)
    if len(marks) == 1 or not has_mark.any():
        return usual._replace(marks=marks)
    # A few cells nearly always rule out the other mark, which spares a second pass.
    few = np.arange(first := has_mark.argmax(), first + 100, dtype=np.uint32)
    if not usual.count(BAD) and read(text.cells.take(few), marks[1]).count(BAD):
        return usual
    other = read(text.cells, marks[1])
    if other.count(BAD) != usual.count(BAD):
        return min(usual, other, key=lambda numbers: numbers.count(BAD))
    differs = (usual.values < other.values) | (usual.values > other.values)
    return usual._replace(marks=marks, is_doubtful=differs if differs.any() else None)


def _holds_numbers(column: Array) -> bool:
    return column.dtype.kind in "biuf" or (column.dtype == object and str not in map(type, column))
