"""Reads the weights of a table. Amounts in several currencies are never added up as they stand."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .. import _core
from .._util.arrays import Array, Codes, Floats, objects, plain
from .._util.errors import InputError
from .._util.words import some
from .columns import as_text, take
from .factorize import MISSING, factorize, recode
from .numbers import CURRENCY, currencies, parse_amounts
from .schema import Schema
from .table import Doubt, Table


class Amounts(NamedTuple):
    values: Floats
    """As they are written."""
    rates: Floats | None
    """What each is to be multiplied by."""
    is_missing: Array | None
    marks: tuple[str, ...]
    doubts: list[Doubt]
    currencies: tuple[str, ...]
    """Those of all the amounts so far, unless rates convert them."""


def read_amounts(table: Table, schema: Schema) -> Amounts:
    name, column = schema.weight, table[schema.weight]
    numbers = parse_amounts(column, schema.weight_marks, schema.missing_ids)
    values, is_missing = plain(numbers.values, np.float64), None
    doubts = numbers.doubts(table, name, "weight_marks")
    if not (np.abs(values) <= _core.MAX_WEIGHT).all():
        is_missing, is_bad = np.isnan(values), np.zeros(len(values), np.bool_)
        rows = np.flatnonzero(is_missing)
        cells = as_text(take(column, rows)).cells.to_list()
        is_bad[rows] = [cell.strip() not in ("", *schema.missing_ids) for cell in cells]
        table.refuse(name, is_bad, "write a number, or leave the cell empty to count it as 0")
        remedy = f"a weight must be no larger than {_core.MAX_WEIGHT}"
        table.refuse(name, np.abs(values) > _core.MAX_WEIGHT, remedy)
        values = np.where(is_missing, 0.0, values)

    rates, seen = None, schema.currencies
    # A column of currencies knows better than a symbol: $ may be any of several dollars.
    for source in [schema.currency] * ("currency" in schema.columns) + [name]:
        if source == name and not numbers.count(CURRENCY):
            break
        units, codes = _units(table, source, is_amount=source == name)
        if len(units):
            counted = np.where(values == 0, np.uint32(MISSING), codes)
            if schema.rates is None:
                seen = _one_currency(table, source, schema, units, counted)
            else:
                rates = _rates(table, source, dict(schema.rates), units, codes, values != 0)
            break
    if schema.rates is not None and rates is None and values.any():
        table.fail("rates needs the currency of each amount; name its column with currency=")
    return Amounts(values, rates, is_missing, numbers.marks, doubts, seen)


def _units(table: Table, name: Hashable, *, is_amount: bool) -> tuple[Array, Codes]:
    spelled, [codes] = factorize(currencies(table[name]) if is_amount else table[name])
    units, [unit_of] = factorize(objects([str(unit).strip().upper() for unit in spelled.tolist()]))
    return units, recode(codes, unit_of)


def _one_currency(
    table: Table, name: Hashable, schema: Schema, units: Array, codes: Codes
) -> tuple[str, ...]:
    is_known = codes != MISSING
    used = units[np.flatnonzero(np.bincount(codes[is_known], minlength=1))].tolist()
    seen = tuple(sorted({*schema.currencies, *used}))
    if len(seen) > 1 and schema.by != name:
        first = schema.currencies[0] if schema.currencies else units[codes[is_known.argmax()]]
        is_other = is_known & (units != first).take(codes, mode="clip")
        apart = f"judge each apart in scan (by={name!r}, --by), " * (name != schema.weight)
        remedy = (
            f"amounts in several currencies ({some(seen, 5)}) cannot be added up; give the value "
            f"of each currency (rates=, --rate), {apart}or count events (--unweighted, or False "
            "as the weight)"
        )
        if name != schema.weight:
            remedy += "; if the amounts are converted already, give currency=False (--no-currency)"
        raise InputError(table.complaint(name, is_other, remedy))
    return seen


def _rates(
    table: Table,
    name: Hashable,
    rates: dict[str, float],
    units: Array,
    codes: Codes,
    is_needed: Array,
) -> Floats:
    found = np.array([*(rates.get(unit, np.nan) for unit in units), np.nan]).take(
        codes, mode="clip"
    )
    remedy = f"its currency has no rate; those given are {some(rates, 12)}"
    table.refuse(name, np.isnan(found) & is_needed, remedy)
    return np.where(is_needed, found, 0.0)
