"""Finds the column for each role. Of several, it takes the one that clearly fits, or names them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NoReturn, TypeAlias

import numpy as np

from .._util.arrays import Floats
from .._util.errors import InputError
from .._util.words import some
from .columns import Column, Instants, Text, as_text
from .dates import parse_dates, parse_formatted
from .factorize import MISSING, factorize
from .names import (
    CURRENCIES,
    is_known,
    remark,
    shared_stem,
    spelling,
    tails,
    usual_names,
    without_fallbacks,
    words,
)
from .numbers import DECIMAL_MARKS, parse_amounts, parse_numbers
from .numeric_times import UNITS, digit_dates, from_counts, unit_of
from .schema import ROLES, Schema
from .table import Table
from .times import DAY, SECOND

_SAMPLE = 1000
_QUARTER_HOUR = 900 * SECOND

Pair: TypeAlias = tuple[Hashable, Hashable]


class NoEnds(InputError):
    """No column could be the source, or none the target."""


def candidates(table: Table, schema: Schema, role: str) -> list[Hashable]:
    """By names alone, the likeliest first. An option or an earlier batch leaves only one."""
    if (chosen := getattr(schema, role)) is False:
        return []
    # A later batch may call a column by another of its usual names.
    is_renamed = schema.is_bound and chosen not in table.names and usual_names([chosen], role)
    if chosen is not None and not (is_renamed and _is_alias(table.find(role), chosen, role)):
        return [table.find(role, chosen)]
    if table.roles:
        return [table.roles[role]] if role in table.roles else []
    taken = {name for own, name in schema.columns.items() if own not in (role, "by")}
    # In Splunk's exports, `source` is the file that an event came from.
    taken |= {"source"} if "sourcetype" in table.names else set()
    names = [name for name in table.names if name not in taken]
    if (found := usual_names(names, role)) or role not in ("source", "target", "time"):
        return found
    # JSON may wrap the whole event in another field, as in _source.source.ip.
    return [name for name in names if without_fallbacks(usual_names(tails(name), role), role)]


def _is_alias(name: Hashable, earlier: Hashable, role: str) -> bool:
    """Amount (EUR) is not another name for Amount (JPY)."""
    return name is not None and (role not in ("time", "weight") or remark(name) == remark(earlier))


def end_candidates(table: Table, schema: Schema) -> list[Pair]:
    """A table with just two columns needs no names."""
    found = [candidates(table, schema, role) for role in ("source", "target")]
    named = [name for name in table.names if name != ""]
    if found == [[], []] and len(named) == 2 and not any(map(is_known, named)):
        return [(named[0], named[1])]
    for role, names in zip(("source", "target"), found, strict=True):
        if not names:
            option = f", or choose one with the {role} option" if table.is_file else ""
            raise NoEnds(
                f"{table.origin}: found no {role} column among {some(table.names, 12)}; "
                f"name one {role!r}{option}"
            )
    if found[0] == found[1]:
        table.fail(f"column {found[0][0]!r} cannot be both the source and the target")
    sources, targets = found
    every = list(product(sources, targets))
    usual = list(
        product(without_fallbacks(sources, "source"), without_fallbacks(targets, "target"))
    )
    matched = [pair for pair in every if shared_stem(*pair)]
    return [pair for pair in matched if pair in usual] or matched or usual or every


def bind(table: Table, schema: Schema) -> Schema:
    """The schema with a column, or none, for every role."""
    pairs = end_candidates(table, schema)
    found = {role: candidates(table, schema, role) for role in ROLES[2:]}
    if schema.is_bound and schema.weight is None and found["weight"]:
        table.fail(
            f"it has the column {found['weight'][0]!r}, but earlier events had no weights; give "
            "every event one, name the column from the start (--weight), or count events "
            "(--unweighted, or weights=False)"
        )
    if schema.rates is not None and schema.weight is None and not found["weight"]:
        table.fail("rates needs a column of amounts; name it with the weight option")
    sample = table.take(np.arange(0, table.rows, table.rows // _SAMPLE + 1))
    roles: dict[str, Any] = {role: next(iter(names), None) for role, names in found.items()}
    roles["source"], roles["target"] = _best_pair(sample, pairs, schema)
    if len(found["time"]) > 1:
        roles["time"], clock = _best_time(sample, found["time"], schema)
        roles["clock"] = roles["clock"] or clock
    if len(found["weight"]) > 1:
        amounts = {name: parse_amounts(sample[name], DECIMAL_MARKS, ()) for name in found["weight"]}
        numeric = [name for name, own in amounts.items() if own.are_most or not len(own.forms)]
        roles["weight"] = _the_same(sample, "weight", numeric or found["weight"])
    if schema.zone is None and found["zone"]:
        roles["zone"] = _zone(sample, found["zone"], roles["time"], schema)
    if schema.currency is None and found["currency"]:
        roles["currency"] = _currency(sample, found["currency"], roles["weight"])
    roles |= {role: False for role in ROLES if getattr(schema, role) is False}
    return replace(schema, is_bound=True, **roles)


def _refuse(table: Table, role: str, names: Sequence[Hashable]) -> NoReturn:
    listed = " or ".join(map(repr, dict.fromkeys(names)))
    table.fail(f"the {role} could be {listed}; choose one with the {role} option (--{role})")


def _the_same(sample: Table, role: str, names: Sequence[Hashable]) -> Hashable:
    """The first, if the others are copies of it."""
    _, codes = factorize(*(as_text(sample[name]) for name in names))
    if not all(np.array_equal(codes[0], own) for own in codes[1:]):
        _refuse(sample, role, names)
    return names[0]


def _best_pair(sample: Table, pairs: list[Pair], schema: Schema) -> Pair:
    if len(pairs) == 1:
        return pairs[0]
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    labels, columns = factorize(*(as_text(sample[name]) for name in names))
    is_id = np.append([label not in schema.missing_ids for label in labels.tolist()], False)
    codes = dict(zip(names, columns, strict=True))
    cells = {pair: np.array([codes[pair[0]], codes[pair[1]]]) for pair in pairs}
    filled = {p: is_id.take(own, mode="clip").all(axis=0).sum() for p, own in cells.items()}
    best, *rivals = (pair for pair in pairs if 2 * filled[pair] >= max(filled.values()))

    def is_the_same(pair: Pair) -> bool:
        """Or names the same parties one for one, as sender_id does beside sender."""
        both = np.array([cells[best].ravel(), cells[pair].ravel()])
        counts = {np.unique(own, axis=-1).shape[-1] for own in (both, *both)}
        is_twin = shared_stem(*pair) == (shared_stem(*best) or "")
        is_twin &= all(
            spelling(own) != spelling(other) for own, other in zip(pair, best, strict=True)
        )
        return np.array_equal(*both) or (is_twin and len(counts) == 1)

    if others := [pair for pair in rivals if not is_the_same(pair)]:
        listed = ", or ".join("{!r} and {!r}".format(*pair) for pair in [best, *others])
        sample.fail(
            f"the source and the target could be {listed}; choose with the source and target "
            "options (--source, --target)"
        )
    return best


def _instants(column: Column, schema: Schema) -> Floats:
    """Roughly, in microseconds. NaN where a cell is no date."""
    text = as_text(column)
    if schema.date_format or not (numbers := parse_numbers(text)).are_most:
        dates = parse_formatted(text, schema.date_format) if schema.date_format else None
        dates = dates or parse_dates(text, schema.date_orders)
        return np.where(dates.is_unread, np.nan, dates.micros)
    is_number = np.isfinite(numbers.values)
    values = np.where(is_number, numbers.values, 0)
    if (unit := unit_of(values)) in UNITS:
        return np.where(is_number, from_counts(values, unit, may_mix=True), np.nan)
    micros, is_date = digit_dates(values)
    return np.where(is_date, micros, np.nan)


def _best_time(sample: Table, names: list[Hashable], schema: Schema) -> tuple[Hashable, Hashable]:
    """The second is None, unless a date and a time are the two halves of one moment."""
    instants = {name: _instants(sample[name], schema) for name in names}
    dated = [name for name in names if 2 * np.isfinite(instants[name]).sum() > sample.rows]
    is_days = {name: not np.nansum(instants[name] % DAY) for name in names}
    by_spelling = {spelling(name): name for name in names}
    date, clock = by_spelling.get("date"), by_spelling.get("time")
    if date and clock and {date} >= set(without_fallbacks(dated, "time")) and is_days[date]:
        return date, clock

    def agree(one: Hashable, other: Hashable) -> bool:
        """They may be on the clocks of different zones, and one may be only the date."""
        gaps = np.abs(instants[one] - instants[other])
        if not (is_days[one] or is_days[other]):
            is_near = (gaps + 60 * SECOND) % _QUARTER_HOUR < 120 * SECOND
            return not (np.isfinite(gaps) & ~(is_near & (gaps < DAY * 0.6))).any()
        return not (gaps > 1.6 * DAY).any()

    usual = without_fallbacks(names, "time") or names
    if not (leading := [name for name in usual if name in dated]):
        return _the_same(sample, "time", [*usual, *dated]), None
    copies = (name for name in dated if agree(name, leading[0]))
    best = min(copies, key=lambda name: (is_days[name], name == date))
    if others := [name for name in leading if not agree(name, best)]:
        _refuse(sample, "time", [best, *others])
    return best, None


def _zone(sample: Table, names: list[Hashable], time: Hashable, schema: Schema) -> Hashable:
    """None where the times need none."""
    names = [name for name in names if (factorize(sample[name])[1][0] != MISSING).any()]
    if time is None or not names or isinstance(column := sample[time], Instants):
        return None
    text: Text = as_text(column)
    dates = parse_dates(text)
    is_number = not schema.date_format and parse_numbers(text).are_most
    is_unix = is_number and unit_of(np.nan_to_num(parse_numbers(text).values)) != "yyyymmdd"
    if is_unix or (dates.is_zoned | dates.names_zone).any():
        return None
    return _the_same(sample, "zone", names)


def _currency(sample: Table, names: list[Hashable], weight: Hashable) -> Hashable:
    """None where the name of the amounts says what they were converted to, as amount_usd does."""
    if weight is None:
        return None
    # Not one such as currency_rate.
    names = [name for name in names if not any(w in ("rate", "amount") for w in words(name))]
    units = {str(unit).lower() for name in names for unit in factorize(sample[name])[0].tolist()}
    if not names or {"usd", "eur", "gbp", *units} & set(words(weight)):
        return None
    plain = [name for name in names if spelling(name) in CURRENCIES[:3]]
    return _the_same(sample, "currency", plain or names)
