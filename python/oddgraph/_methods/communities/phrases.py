"""The parts of reasons that both node methods use."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from ..._findings.pictures import Share
from ..._graph.attributes.bags import COLUMN_BAG
from ..._graph.attributes.tokens import Tokens
from ..._util.words import attribute_name, counted, listed
from .explanation import Mismatch, TypicalValue

MOST_NAMED, LACKS = 3, "lacks it"
KIND_NAMES = {
    "GA": "global anomaly: fits no community",
    "LSA": "local structural anomaly: a community's values, but not its links",
    "LAA": "local attribute anomaly: a community's links, but not its values",
    "dense": "ring member: in a tight group that nothing else explains",
    "extreme": "outlier: a number, or a combination of them, far from the rest",
}


class Profile:
    """Values that mark a community, each with the share of its members that hold it."""

    def __init__(self, shares: Iterable[tuple[int, float]], tokens: Tokens) -> None:
        self._shares, self._tokens = dict(shares), tokens

    def __len__(self) -> int:
        return len(self._shares)

    def held_by(self, held: list[int]) -> list[int]:
        return list(filter(set(held).__contains__, self._shares))

    def named(self, tokens: list[int] | None = None) -> str:
        """The first few of `tokens`, by default of all its values."""
        tokens = list(self._shares) if tokens is None else tokens
        meanings = map(self._tokens.meaning, tokens[:MOST_NAMED])
        names = [pair(field.name, value) for field, value in meanings]
        return ", ".join(names + ["..."] * (len(tokens) > MOST_NAMED))

    def lacked_by(self, held: list[int]) -> Iterator[Mismatch]:
        own = set(held)
        for token, share in self._shares.items():
            if token not in own:
                field, expected = self._tokens.meaning(token)
                actual = None if field.type == "bag" else self._own_value(held, token)
                yield Mismatch(field.name, expected, share, actual)

    def beside(self, held: list[int]) -> Iterator[Share]:
        own = set(held)
        for token, share in self._shares.items():
            field, value = self._tokens.meaning(token)
            name, actual = pair(field.name, value), self._own_value(held, token)
            if token in own or field.type == "bag":
                yield Share(name, share, "the same" if token in own else LACKS, token in own)
            elif actual is None:
                yield Share(name, share, "(missing)", None)
            else:
                yield Share(name, share, str(actual), False)

    @property
    def single_attributes(self) -> set[Hashable]:
        """Those of its values, less bags."""
        fields = (self._tokens.meaning(token)[0] for token in self._shares)
        return {field.name for field in fields if field.type != "bag"}

    def _own_value(self, held: list[int], token: int) -> Any:
        field = self._tokens.field_number(token)
        place = bisect_left(held, self._tokens.firsts[field])
        has_value = place < len(held) and held[place] < self._tokens.firsts[field + 1]
        return self._tokens.meaning(held[place])[1] if has_value else None


def pair(attribute: Any, value: Any) -> str:
    """The values of the bag that whole columns form are those columns."""
    return (
        attribute_name(value) if attribute == COLUMN_BAG else f"{attribute_name(attribute)}={value}"
    )


def links_in(inside: int, links: int) -> str:
    if links == 1:
        return f"its only link is {'' if inside else 'not '}in"
    return f"{inside or 'none'} of its {links} links {'is' if inside < 2 else 'are'} in"


def few_links_in(inside: int, links: int) -> str:
    if links == 0:
        return "it has no links"
    return f"{'only ' * (0 < inside < links)}{links_in(inside, links)} it"


def scattered_links(inside: int, links: int) -> str:
    if links == 0:
        return "it has no links to any community"
    if inside == 0:
        return f"{links_in(0, links)} a community"
    if inside == links:
        return f"it has only {counted(links, 'link')}, to one community"
    return f"no community has more than {inside} of its {links} links"


def contrast(mismatches: Iterable[Mismatch], count: int, noun: str, among: str = "") -> str:
    """What a community has and a node has instead, for the first few of `count` mismatches.

    `among` names the members that the shares count, where that is not all of them.
    """
    named = list(islice(mismatches, MOST_NAMED))
    first_verb, later_verb = (f"of {among} have ", "") if among else ("have ", "have ")
    usual = ", ".join(
        f"{m.share:.0%} {later_verb if place else first_verb}{pair(m.attribute, m.expected)}"
        for place, m in enumerate(named)
    )
    own = ", ".join(
        f"no {pair(m.attribute, m.expected)}" if m.actual is None else pair(m.attribute, m.actual)
        for m in named
    )
    more = (
        f", and lacks {counted(count - len(named), f'more {noun}')}" if count > len(named) else ""
    )
    return f"where {usual}; it has {own}{more}"


def listed_values(values: Mapping[Any, Any]) -> str:
    """`values` has a value for each attribute, or a list of them for a bag."""
    pairs = [
        pair(name, value)
        for name, own in values.items()
        for value in (own if isinstance(own, list) else [own])
    ]
    return listed(pairs) or "none"


def typical_values(typical: tuple[TypicalValue, ...]) -> str:
    return ", ".join(
        f"{t.share:.0%} have {pair(t.attribute, t.value)} ({t.overall:.0%} overall)"
        for t in typical[:MOST_NAMED]
    )
