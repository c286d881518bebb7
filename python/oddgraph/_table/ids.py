"""Reads ids: one spelling for each, an event for each of a list, and none where one is missing."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._util.arrays import Array, Codes, ascending, objects
from .._util.errors import InputError
from .._util.jobs import current_job
from .columns import Column, Text, as_array, as_column, as_text, in_core_if_text, take
from .factorize import MISSING, factorize, factorize_in_core, fits_int64, sort_key
from .schema import Schema
from .table import Table

_OBJECT = "a JSON object is no id; choose one of its fields by a dotted path, such as source.ip"

Ends: TypeAlias = tuple[Column, Column]


class _Several(tuple[Any, ...]):
    """A list, which can be factorized. A plain tuple is one id, as in networkx."""


class Pairs(NamedTuple):
    ends: Ends
    rows: Array | None = None
    """The row of each pair, unless each row gives exactly one."""


def id_column(table: Table, name: Hashable) -> Column:
    column = table[name]
    if not isinstance(column, Text) and column.dtype.kind == "f":
        exact_below = 2.0 ** (np.finfo(column.dtype).nmant + 1)
        remedy = "a float this large has lost digits, so pass ids as integers or text"
        table.refuse(name, np.abs(column) >= exact_below, remedy)
    return column


def as_integer(text: str) -> int | None:
    """The integer that is spelled exactly so: "7" is one, and "007" is not."""
    digits = text.removeprefix("-")
    is_plain = digits.isdecimal() and len(digits) < 100 and str(int(text)) == text
    return int(text) if is_plain else None


def respelled(values: Column) -> dict[int, str]:
    """By position, the text that has another canonical spelling, or may hold several ids."""
    if not isinstance(values, Text):
        if values.dtype.kind not in "OUT":
            return {}
        texts = [cell if isinstance(cell, str) else "" for cell in values.tolist()]
        values = in_core_if_text(objects(texts))
    return dict(zip(*as_text(values).cells.respelled(current_job()), strict=True))


def canonical_id(value: Any) -> Any:
    """For an id that stands alone: in a table of nodes, or in a question about them."""
    if not isinstance(value, str):
        return value
    members = _ids_in(text := _core.canonical(value.encode(errors="replace").decode()))
    return members[0] if len(members) == 1 else text


def canonical_ids(ids: Column) -> Column:
    if not (changes := respelled(ids)):
        return ids
    spelled = as_array(ids).astype(object)
    spelled[list(changes)] = objects(list(map(canonical_id, changes.values())))
    return in_core_if_text(spelled)


def read_pairs(table: Table, schema: Schema) -> Pairs:
    names = schema.source, schema.target
    sources, targets = (id_column(table, name) for name in names)
    missing: list[Any] = [*schema.missing_ids, *table.blanks]
    missing += [number for text in missing if (number := as_integer(text)) is not None]
    if fits_int64(sources) and fits_int64(targets) and int not in map(type, missing):
        return Pairs((sources, targets))
    try:
        labels, codes = factorize_in_core(sources, targets)
    except InputError:
        labels, codes = factorize_in_core(*(_with_hashable_lists(table, name) for name in names))
    members = dict(_members(labels, missing, verbatim=schema.verbatim))
    if isinstance(labels, Text) and not schema.verbatim:
        members |= _without_point_zero(labels, codes, members)
    if objects_at := [position for position, own in members.items() if any(map(_is_object, own))]:
        for name, own in zip(names, codes, strict=True):
            table.refuse(name, np.isin(own, objects_at), _OBJECT)
    labels = labels if isinstance(labels, Text) else in_core_if_text(labels)
    if not members and all(own.max(initial=0) != MISSING for own in codes):
        return Pairs(_as_ends(labels, *codes))
    return _expanded(labels, members, *codes)


def take_ends(ends: Ends, rows: Array) -> Ends:
    sources, targets = ends
    if isinstance(sources, Text) and isinstance(targets, Text):
        labels, [tails, heads] = factorize_in_core(sources, targets)
        return _compact(labels, tails[rows], heads[rows])
    return take(sources, rows), take(targets, rows)


def _as_ends(labels: Column, tails: Codes, heads: Codes) -> Ends:
    if isinstance(labels, Text):
        return Text(labels.cells, codes=tails), Text(labels.cells, codes=heads)
    return labels[tails], labels[heads]


def _compact(labels: Column, tails: Array, heads: Array) -> Ends:
    """An id that no pair names must not become a node."""
    used, codes = factorize(tails, heads)
    return _as_ends(take(labels, used), *codes)


def _with_hashable_lists(table: Table, name: Hashable) -> Column:
    column = table[name]
    if isinstance(column, Text) or column.dtype != object:
        return column
    cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in column]
    cells = [_Several(cell) if isinstance(cell, list | set) else cell for cell in cells]
    parts = (cell if isinstance(cell, _Several) else [cell] for cell in cells)
    is_nested = np.array([any(isinstance(x, dict | list) for x in own) for own in parts], np.bool_)
    if is_nested.any():
        raise InputError(f"{table.place(int(is_nested.argmax()))}: column {name!r}: {_OBJECT}")
    return objects(cells)


def _is_object(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(('{"', "{'")) and ":" in value


def _ids_in(text: str) -> list[str]:
    """The text is canonical."""
    if _core.is_mail(text) or _is_object(text) or not ("@" in text or text == "[]"):
        return [text]
    from .mail import addresses_in

    found = addresses_in(text)
    return [text] if found is None else found


def _members(
    labels: Column, missing: Sequence[Any], *, verbatim: bool
) -> Iterator[tuple[int, list[Any]]]:
    """The position of each label that does not stand for itself, and the ids that it does."""

    def kept(ids: Sequence[Any]) -> list[Any]:
        return [own for own in dict.fromkeys(ids) if own not in (None, "", *missing)]

    def spelled(value: Any) -> list[Any]:
        is_text = isinstance(value, str) and not verbatim
        return _ids_in(_core.canonical(value)) if is_text else [value]

    if not verbatim:
        yield from ((at, kept(_ids_in(text))) for at, text in respelled(labels).items())
    in_order: Any = labels.cells if isinstance(labels, Text) else labels
    for value in missing:
        at = bisect_left(in_order, sort_key(value), key=sort_key)
        if at < len(labels) and sort_key(in_order[at]) == sort_key(value):
            yield at, []
    # Lists sort after numbers and text.
    for at in range(bisect_left(in_order, (2, ""), key=sort_key), len(labels)):
        if isinstance(several := in_order[at], _Several):
            yield at, kept([own for value in several for own in spelled(value)])


def _without_point_zero(
    labels: Text, codes: list[Codes], members: dict[int, list[Any]]
) -> dict[int, list[Any]]:
    """pandas saves a column of integers that has a gap as 2.0, beside 2 in the other column."""
    heads = [[labels.cell(code) for code in own[:10].tolist()] for own in codes]
    have_point = [any(cell.endswith(".0") for cell in head) for head in heads]
    if sum(have_point) != 1:
        return {}
    floats, integers = (
        {
            code: labels.cell(code)
            for code in ascending(own).tolist()
            if code != MISSING and code not in members
        }
        for own in (codes if have_point[0] else codes[::-1])
    )
    plain = {code: text[:-2] * text.endswith(".0") for code, text in floats.items()}
    are_whole = all(map(str.isdecimal, [*plain.values(), *integers.values()]))
    return {code: [text] for code, text in plain.items() if are_whole}


def _expanded(labels: Column, members: dict[int, list[Any]], tails: Codes, heads: Codes) -> Pairs:
    """A pair for each id of a row's source with each of its target."""
    listed = [own for ids in members.values() for own in ids]
    added = in_core_if_text(objects(listed)) if isinstance(labels, Text) else objects(listed)
    positions, lengths = list(members), np.fromiter(map(len, members.values()), np.int64)
    is_plain = np.ones(len(labels), np.bool_)
    is_plain[positions] = False
    plain = np.flatnonzero(is_plain)
    ids, codes = factorize_in_core(take(labels, plain), added)
    ids = ids if isinstance(ids, Text) else in_core_if_text(as_array(as_column(list(ids), "ids")))
    # Each label's ids are a run of `flat`. The last run is the empty one of a missing cell.
    flat, starts, sizes = np.concatenate(codes), *np.zeros((2, len(labels) + 1), np.uint32)
    starts[plain], sizes[plain] = np.arange(len(plain)), 1
    starts[positions], sizes[positions] = len(plain) + np.cumsum(lengths) - lengths, lengths

    first_tail, first_head = (starts.take(own, mode="clip") for own in (tails, heads))
    across = sizes.take(heads, mode="clip")
    counts = sizes.take(tails, mode="clip").astype(np.int64) * across
    if (counts == 1).all():
        return Pairs(_compact(ids, flat[first_tail], flat[first_head]))
    if (total := int(counts.sum())) > _core.MAX_EDGES:
        raise InputError(
            f"the lists of ids give {total:,} events; the limit is {_core.MAX_EDGES:,}"
        )
    rows = np.repeat(np.arange(len(counts)), counts)
    steps: Any = 0, 0
    if counts.max() > 1:
        steps = np.divmod(np.arange(total) - (np.cumsum(counts) - counts)[rows], across[rows])
    ends = flat[first_tail[rows] + steps[0]], flat[first_head[rows] + steps[1]]
    return Pairs(_compact(ids, *ends), rows)
