"""Puts the default detector's evidence into words."""

import operator
from collections.abc import Hashable
from typing import NamedTuple

from ..._graph.attributes.tokens import Tokens
from ..._util.words import attribute_name, counted, rounded
from ..communities import phrases
from ..communities.explanation import CommunitySummary, ExtremeValue, Mismatch, TypicalValue
from ..communities.phrases import contrast, few_links_in, links_in


class Community(NamedTuple):
    size: int
    cohesion: float
    markers: list[tuple[int, float, float]]
    """Token, share of the community and share of the graph, the most telling first."""


class Facts(NamedTuple):
    kind: str
    community: int
    links: int
    links_inside: int
    links_alike: int
    resembles: int
    ring: int
    extremes: tuple[ExtremeValue, ...]
    words: list[tuple[str, str]]
    """What goes around each extreme value."""


def _is_usual(share: float, overall: float) -> bool:
    """A bare majority says little if the whole graph has it too."""
    return share >= 0.8 or share > max(0.5, 1.25 * overall)


def _lacks(mismatches: list[Mismatch]) -> str:
    return contrast(mismatches, len(mismatches), "usual value", "the normal members")


class Narrator:
    def __init__(self, communities: list[Community], ring_sizes: list[int], tokens: Tokens) -> None:
        self._communities, self._ring_sizes, self._tokens = communities, ring_sizes, tokens
        self._profiles: dict[tuple[int, bool], phrases.Profile] = {}
        self._bags: set[Hashable] = {field.name for field in tokens.fields if field.type == "bag"}

    def _profile(self, community: int, *, of_majority: bool) -> phrases.Profile:
        if (key := (community, of_majority)) not in self._profiles:
            markers = self._communities[community].markers if community >= 0 else []
            is_kept = _is_usual if of_majority else operator.gt
            kept = [(token, share) for token, share, overall in markers if is_kept(share, overall)]
            self._profiles[key] = phrases.Profile(kept, self._tokens)
        return self._profiles[key]

    def usual(self, community: int) -> phrases.Profile:
        """The values that most of its members have."""
        return self._profile(community, of_majority=True)

    def typical(self, community: int) -> phrases.Profile:
        """The values that are more common in it than elsewhere."""
        return self._profile(community, of_majority=False)

    def mismatches(self, community: int, held: list[int]) -> list[Mismatch]:
        """A missing cell is no evidence, so it is no mismatch."""
        lacked = self.usual(community).lacked_by(held)
        return [m for m in lacked if m.actual is not None or m.attribute in self._bags]

    def reason(self, facts: Facts, held: list[int]) -> str:
        match facts.kind:
            case "LAA":
                return self._wrong_values(facts, held)
            case "LSA":
                return self._wrong_links(facts, held)
            case "GA":
                return self._no_home(facts, held)
            case "dense":
                return self._in_ring(facts, held)
            case "extreme":
                return self._extreme(facts)
        return self._normal(facts, held)

    def _holding(self, community: int, held: list[int]) -> str:
        """The node's values that are typical of a community, in brackets."""
        typical = self.typical(community)
        shared = typical.held_by(held)
        return f" ({typical.named(shared)})" if shared else ""

    def _where(self, facts: Facts) -> str:
        if facts.links == 0:
            return f"it has no links, and is most like community {facts.community}"
        return f"{links_in(facts.links_inside, facts.links)} community {facts.community}"

    def _normal(self, facts: Facts, held: list[int]) -> str:
        if facts.community < 0:
            return "it is in no community, but nothing marks it as odd"
        if mismatches := self.mismatches(facts.community, held):
            lacks = _lacks(mismatches)
            return f"{self._where(facts)}, {lacks}, but that is too little to flag it"
        shared = self._holding(facts.community, held)
        whose = f", whose values it shares{shared}" if shared else ""
        return f"{self._where(facts)}{whose}, and nothing marks it as odd"

    def _wrong_values(self, facts: Facts, held: list[int]) -> str:
        where, other = self._where(facts), facts.resembles
        is_foreign = other not in (-1, facts.community)
        if mismatches := self.mismatches(facts.community, held):
            elsewhere = f"; its values fit community {other}" if is_foreign else ""
            return f"{where}, {_lacks(mismatches)}{elsewhere}"
        if typical := self.typical(facts.community):
            where += f", which is known for {typical.named()}"
        if is_foreign:
            return (
                f"{where}; its own values{self._holding(other, held)} fit community {other} better"
            )
        return f"{where}; its own values are rare there{self._likeness(facts, held)}"

    def _wrong_links(self, facts: Facts, held: list[int]) -> str:
        community = facts.community
        fit = f"its values{self._holding(community, held)} fit" if held else "it is closest to"
        return (
            f"{fit} community {community}, but {few_links_in(facts.links_inside, facts.links)}, "
            f"where members keep {self._communities[community].cohesion:.0%} of theirs inside"
        )

    def _no_home(self, facts: Facts, held: list[int]) -> str:
        scattered = phrases.scattered_links(facts.links_inside, facts.links)
        if not held:
            return scattered
        values = "its values fit none" if facts.resembles < 0 else "its values fit none well"
        return f"{scattered}; {values}{self._likeness(facts, held)}"

    def _likeness(self, facts: Facts, held: list[int]) -> str:
        if not held or 3 * facts.links_alike > facts.links:
            return ""
        if facts.links == 1:
            return ", and it is unlike its neighbour"
        alike = f"only {facts.links_alike}" if facts.links_alike else "none"
        return f", and it resembles {alike} of its {facts.links} neighbours"

    def _in_ring(self, facts: Facts, held: list[int]) -> str:
        where = f"{links_in(facts.links_inside, facts.links)} ring {facts.ring}"
        ring = f"{self._ring_sizes[facts.ring]} nodes tied far more tightly than is usual here"
        return f"{where}, {ring}{self._likeness(facts, held)}"

    def _extreme(self, facts: Facts) -> str:
        if len(facts.extremes) > 1:
            values = " with ".join(
                f"{attribute_name(x.name)}={rounded(x.value)} (median {rounded(x.median)})"
                for x in facts.extremes
            )
            return f"its numbers are unusual in combination, most of all {values}"
        [extreme], [(before, after)] = facts.extremes, facts.words
        bound = f"at most {rounded(extreme.high)}"
        if extreme.value < extreme.median:
            bound = f"at least {rounded(extreme.low)}"
        usual = f"the median is {rounded(extreme.median)}"
        # Where extreme values are over a hundredth of all, the percentile is one of them.
        if not extreme.low <= extreme.value <= extreme.high:
            usual += f" and 99% are {bound}"
        return f"{before}{rounded(extreme.value)}{after}, where {usual}"

    def summary(self, community: int, anomalies: int) -> CommunitySummary:
        size, cohesion, markers = self._communities[community]
        meanings = [
            (self._tokens.meaning(token), share, overall) for token, share, overall in markers
        ]
        typical = tuple(
            TypicalValue(field.name, value, share, overall)
            for (field, value), share, overall in meanings
            if share > overall
        )
        values = phrases.typical_values(typical)
        sizes = f"{counted(size, 'node')}, {anomalies:,} of them odd"
        description = "; ".join(
            filter(None, [sizes, f"{cohesion:.0%} of their links stay inside", values])
        )
        return CommunitySummary(community, size, anomalies, cohesion, typical, description)
