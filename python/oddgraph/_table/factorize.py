"""Gives each distinct value of some columns a code, from 0 in ascending order."""

from collections.abc import Hashable
from itertools import chain, count
from typing import Any

import numpy as np

from .. import _core
from .._util.arrays import Array, Codes, objects, plain
from .._util.errors import InputError, is_number
from .._util.jobs import current_job
from .columns import Column, Text

MISSING = 2**32 - 1


def factorize(*columns: Column) -> tuple[Array, list[Codes]]:
    """The distinct values of all the columns, sorted, and each cell's place among them.

    None, NaN and empty text get `MISSING`. 7, 7.0 and "7" are one value, spelled as in the first
    column if that has it.
    """
    labels, codes = factorize_in_core(*columns)
    return objects(labels.cells.to_list()) if isinstance(labels, Text) else labels, codes


def factorize_in_core(*columns: Column) -> tuple[Column, list[Codes]]:
    """The same, but text stays in the core."""
    texts = [column for column in columns if isinstance(column, Text)]
    if len(texts) == len(columns):
        return _factorize_text(texts)
    integers = [plain(column, np.int64) for column in columns if fits_int64(column)]
    if len(integers) == len(columns):
        return _core.factorize_integers(integers, current_job())
    return _factorize_objects([_split(column) for column in columns])


def _factorize_text(columns: list[Text]) -> tuple[Text, list[Codes]]:
    distinct = list(dict.fromkeys(column.cells for column in columns))
    numbered = [column.codes for column in columns if column.codes is not None]
    if len(distinct) == 1 and len(numbered) == len(columns):
        return Text(distinct[0]), numbered
    labels, places = _core.factorize_text(distinct, current_job())
    own_places = [places[distinct.index(column.cells)] for column in columns]
    pairs = zip(columns, own_places, strict=True)
    return Text(labels), [own if c.codes is None else recode(c.codes, own) for c, own in pairs]


def recode(codes: Codes, new_codes: Any) -> Codes:
    """`new_codes[codes]`, where missing cells stay missing."""
    return np.append(np.asarray(new_codes, np.uint32), np.uint32(MISSING)).take(codes, mode="clip")


def sort_key(value: Any) -> tuple[int, Any]:
    """Numbers, then text, then anything else."""
    if is_number(value) or isinstance(value, bool):
        return 0, value
    return (1, value) if isinstance(value, str) else (2, repr(value))


def fits_int64(column: Column) -> bool:
    if isinstance(column, Text) or column.dtype.kind not in "iu":
        return False
    return np.can_cast(column.dtype, np.int64) or int(column.max(initial=0)) < 2**63


def _split(column: Column) -> tuple[list[Any], Codes]:
    """One column's distinct values in any order, and its codes."""
    if isinstance(column, Text) or fits_int64(column):
        labels, [codes] = factorize(column)
        return labels.tolist(), codes
    cells = list(column) if column.dtype.kind in "mM" else column.tolist()
    try:
        code_of = dict(zip(dict.fromkeys(cells), count()))
    except TypeError as error:
        raise InputError(f"ids and categories must be single values: {error}") from None
    codes = np.fromiter(map(code_of.__getitem__, cells), np.uint32, len(cells))
    if set(map(type, code_of)) <= {str, int} and "" not in code_of:
        return list(code_of), codes
    return [_standard(value) for value in code_of], codes


def _standard(value: Any) -> Hashable:
    """The plain Python form of a value, or None if it is missing."""
    if isinstance(value, np.number | np.str_ | np.bool_):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    # pandas' NA is neither equal nor unequal to itself.
    is_itself = value == value
    is_missing = not (is_itself is True or is_itself is np.True_)
    return None if is_missing or (isinstance(value, str) and not value) else value


def _factorize_objects(parts: list[tuple[list[Any], Codes]]) -> tuple[Array, list[Codes]]:
    distinct = dict.fromkeys(chain.from_iterable(values for values, _ in parts))
    distinct.pop(None, None)
    kinds = set(map(type, distinct))
    try:
        "".join(value for value in distinct if isinstance(value, str)).encode()
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end]
        raise InputError(f"the text near {near!r} was decoded wrongly; it is not Unicode") from None
    aliases: dict[Hashable, Hashable] = {}
    if {int, str} <= kinds:
        preferred = set(parts[0][0])
        for value in [value for value in distinct if type(value) is int and str(value) in distinct]:
            as_text = str(value) in preferred and value not in preferred
            alias, name = (value, str(value)) if as_text else (str(value), value)
            aliases[alias] = name
            del distinct[alias]
    labels = sorted(distinct) if kinds in ({int}, {str}) else sorted(distinct, key=sort_key)
    place: dict[Hashable, int] = dict(zip(labels, count()))
    place.update({alias: place[name] for alias, name in aliases.items()})
    place[None] = MISSING
    codes = [recode(own, list(map(place.__getitem__, values))) for values, own in parts]
    fits = set(map(type, labels)) == {int} and labels[0] >= -(2**63) and labels[-1] < 2**63
    return (np.array(labels, np.int64) if fits else objects(labels)), codes
