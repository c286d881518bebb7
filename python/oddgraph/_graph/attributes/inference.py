"""Decides what each attribute column is: a category, a number, or part of a bag."""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._table.columns import Column, Text, is_sparse
from ..._table.dates import parse_dates
from ..._table.factorize import MISSING, factorize, sort_key
from ..._table.numbers import BAD, BLANK, FRACTION, GROUPED, POINT_ZERO, parse_numbers
from ..._table.table import Table
from ..._util.arrays import Array, objects
from ..._util.errors import InputError, check_choice, is_integer, is_number
from . import bags
from .fields import Category, Field, Numeric, Sentinels, category_field, numeric_field

TYPES = ("category", "numeric", "bag", "ignore")
# A sparse matrix that is not a bag is made dense, up to this many cells.
_MOST_DENSE_CELLS = 200_000_000
_SAMPLE = 500


def typed_fields(attributes: Any, sentinels: Sentinels, types: Any) -> list[Field]:
    """The fields of a table or a matrix, sorted by name, with a cell for each of its rows."""
    if types is not None:
        for chosen in (
            types.values() if isinstance(types, Mapping) and not is_sparse(types) else [types]
        ):
            check_choice("a type", chosen, TYPES)
    if attributes is None:
        return []
    is_matrix = not isinstance(attributes, Table)
    if is_matrix:
        if not isinstance(types, Mapping) and (
            bag := bags.matrix_bag(attributes, sentinels, types)
        ):
            return [bag]
        attributes = _matrix_table(attributes)
    if not isinstance(types, Mapping):
        types = dict.fromkeys(attributes.names, types)
    for name in types:
        attributes.find("attribute", name)
    fields = sorted(_table_fields(attributes, sentinels, types), key=lambda f: sort_key(f.name))
    # The integers of a matrix are codes. Those of a table may be anything, unless the user says.
    return [
        replace(field, may_be_a_count=not is_matrix and types.get(field.name) is None)
        if isinstance(field, Category) and field.labels.dtype.kind == "i"
        else field
        for field in fields
    ]


def _matrix_table(matrix: Any) -> Table:
    if is_sparse(matrix):
        if matrix.shape[0] * matrix.shape[1] > _MOST_DENSE_CELLS:
            raise InputError(
                f"a sparse matrix of shape {matrix.shape} is too large to read column by column; "
                'pass types="bag" to use only where its non-zeros are'
            )
        matrix = matrix.toarray()
    by_column = np.empty_like(matrix, shape=matrix.shape[::-1], order="C")
    # In blocks, which stay in the cache.
    for start in range(0, len(matrix), 512):
        by_column[:, start : start + 512] = matrix[start : start + 512].T
    return Table("attributes", list(range(len(by_column))), by_column, len(matrix))


def _single_field(
    table: Table, name: Hashable, column: Column, chosen: str | None, sentinels: Sentinels
) -> Category | Numeric:
    if chosen == "numeric" or (chosen is None and _holds_measurements(column)):
        return numeric_field(table, name, sentinels)
    field = None
    if chosen is None and isinstance(column, Text) and column.dialect.may_spell_values:
        field = _spelled_field(table, name, column, sentinels)
    return field or category_field(name, column, sentinels)


def _table_fields(
    table: Table, sentinels: Sentinels, types: Mapping[Hashable, str | None]
) -> Iterator[Field]:
    # Columns of numbers may form a bag together, so they wait until all are seen.
    in_bag: dict[Hashable, tuple[Array, Array]] = {}
    candidates: list[Category | Numeric] = []
    for name in table.names:
        chosen, column = types.get(name), table[name]
        if chosen == "ignore":
            continue
        if chosen in (None, "bag") and bags.holds_collections(column):
            yield bags.tags_field(name, column, sentinels)
        elif chosen == "bag" and bags.lists_tags(
            text := category_field(name, column, sentinels), chosen
        ):
            yield bags.split_tags(text, ";|,", sentinels)
        elif chosen == "bag":
            in_bag[name] = bags.non_zero_cells(numeric_field(table, name, sentinels))
        else:
            field = _single_field(table, name, column, chosen, sentinels)
            if chosen is None and bags.could_count_a_word(field):
                candidates.append(field)
            elif chosen is None and isinstance(field, Category) and bags.lists_tags(field, chosen):
                yield bags.split_tags(field, ";|", sentinels)
            else:
                yield field

    zeros = sum(int(np.count_nonzero(bags.zero_cells(field))) for field in candidates)
    if bags.is_bag(len(candidates), len(candidates) * table.rows, zeros):
        in_bag |= {field.name: bags.non_zero_cells(field) for field in candidates}
    else:
        yield from candidates
    if in_bag:
        names = sorted(in_bag, key=sort_key)
        rows, cells = zip(*(in_bag[name] for name in names), strict=True)
        codes = np.repeat(np.arange(len(names), dtype=np.uint32), list(map(len, rows)))
        yield bags.bag_field(
            "bag", objects(names), np.concatenate(rows), codes, np.concatenate(cells), table.rows
        )


def _spelled_field(
    table: Table, name: Hashable, text: Text, sentinels: Sentinels
) -> Category | Numeric | None:
    """Numbers or dates. None for words and plain integers, which are categories."""
    head = text.head(_SAMPLE)
    sample = parse_numbers(head, blanks=sentinels.texts)
    if sample.count(BAD) and not sample.are_most:
        # Without a full year, a date is hard to tell from a version such as 1.2.10.
        has_year = re.search(r"\d{4}", head.cell(int(np.argmax(sample.forms == BAD))))
        are_dates = has_year and not (parse_dates(head).is_unread & (sample.forms != BLANK)).any()
        return _date_field(table, name, text, sentinels) if are_dates else None

    numbers = sample if len(text) <= _SAMPLE else parse_numbers(text, blanks=sentinels.texts)
    has_fraction = numbers.count(FRACTION) or (numbers.values > np.floor(numbers.values)).any()
    if not (numbers.are_most and (has_fraction or numbers.count(POINT_ZERO | GROUPED))):
        return None
    if numbers.count(BAD) and not (has_fraction or numbers.count(POINT_ZERO)):
        return None
    values = numbers.as_attribute(table, name)
    values = np.where(sentinels.among_numbers(values), np.nan, values)
    is_present = ~np.isnan(values)
    if has_fraction or (np.abs(values) >= 2**53).any():
        return Numeric(name, values)
    # 12.0 is what pandas makes of 12 in a column with a gap, and a spreadsheet undoes that.
    labels, [present_codes] = factorize(values[is_present].astype(np.int64))
    codes = np.full(len(values), MISSING, np.uint32)
    codes[is_present] = present_codes
    return Category(name, labels, codes)


def _date_field(table: Table, name: Hashable, text: Text, sentinels: Sentinels) -> Numeric | None:
    dates, is_blank = parse_dates(text), parse_numbers(text, blanks=sentinels.texts).forms == BLANK
    if (dates.is_unread & ~is_blank).any():
        return None
    for doubt in dates.doubts(table, name):
        doubt.refuse()
    return Numeric(
        name, np.where(is_blank, np.datetime64("NaT", "us"), dates.micros.view("M8[us]"))
    )


def _holds_measurements(column: Column) -> bool:
    """Floats and times are measurements. Integers and text are categories."""
    if isinstance(column, Text):
        return False
    if column.dtype != object:
        return column.dtype.kind in "fmM"
    from decimal import Decimal

    cells = [cell for cell in column if cell is not None and not (is_number(cell) and cell != cell)]
    are_numbers = all(is_number(cell) or isinstance(cell, Decimal) for cell in cells)
    return are_numbers and not all(map(is_integer, cells))
