"""The result of MixedAD."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._graph.graph import Graph
from ..._util.arrays import Codes
from ..._util.words import counted, wrapped
from ..communities import phrases
from ..communities.result import KINDS, CommunityResult

# Past this share of flagged nodes, the data do not suit the method.
_TOO_MANY = 0.25


class Assignments(NamedTuple):
    """Each field has a value for every node, in the core's order."""

    kind: Codes
    community: Codes
    values_held: Codes
    links: Codes
    links_inside: Codes


class PrincipalValues(NamedTuple):
    size: int
    principal: list[int]
    holders: list[int]


class MixedADResult(CommunityResult):
    """Scores are below 1 for normal nodes, and from 1 to 2 for anomalies.

    The fraction averages the share of principal values that a node lacks and the share of its
    links that leave its community.
    """

    method, kinds = "mixedad", KINDS[:4]
    _limits = (
        "MixedAD needs clean categorical attributes. With noise, numbers or words it flags too "
        "many nodes.",
    )
    scale = (
        "Anomalies score from 1 to 2, by how many of their community's values they lack and how "
        "many of their links leave it."
    )

    def __init__(
        self, graph: Graph, by_node: Assignments, communities: list[PrincipalValues]
    ) -> None:
        kind, community, held, links, inside = by_node
        # The last entry serves community -1: a GA lacks everything.
        principal = np.array([*(len(c.principal) for c in communities), 1])[
            community.view(np.int32)
        ]
        lacking = (principal - held) / np.maximum(principal, 1)
        # One more link than it has, so that few links are weak evidence.
        leaving = (links - inside) / (links + 1.0)
        score = (kind != 0) + (lacking + leaving) / 2
        super().__init__(
            graph, graph._tokens, kind, community, score, [c.size for c in communities]
        )
        self._by_node, self._communities = by_node, communities
        self._profiles = {-1: phrases.Profile([], self._tokens)}

    @property
    def threshold(self) -> float:
        """The score above which a node is flagged: just under 1."""
        return math.nextafter(1, 0)

    def _doubt(self) -> str | None:
        if self._flagged <= _TOO_MANY * len(self._kind):
            return None
        return (
            "That is too many to trust. MixedAD needs communities whose members agree on several "
            "categorical attributes, with little noise and few missing cells. Try oddgraph detect."
        )

    def _group_lines(self, top: int) -> list[str]:
        largest = self._largest(top)
        lines = ["", "Largest communities, and the values that most of their members share:"]
        for community in largest:
            values = phrases.listed_values(self.principal_values(community))
            lines += wrapped(values, f"{community:>5}  {self._sizes[community]:>6,} nodes  ")
        return lines if largest else []

    def _principal(self, community: int) -> list[int]:
        return self._communities[community].principal

    def _profile(self, community: int) -> phrases.Profile:
        if community not in self._profiles:
            size, principal, holders = self._communities[community]
            shares = [(token, n / size) for token, n in zip(principal, holders, strict=True)]
            self._profiles[community] = phrases.Profile(
                sorted(shares, key=lambda s: -s[1]), self._tokens
            )
        return self._profiles[community]

    def _evidence(self, number: int, held: list[int]) -> dict[str, Any]:
        names = ("values_held", "links", "links_inside")
        mismatches = tuple(self._profile(self._community.item(number)).lacked_by(held))
        counts = {name: getattr(self._by_node, name).item(number) for name in names}
        return counts | {"mismatches": mismatches}

    def _reason(self, number: int, held: list[int]) -> str:
        code, community, values, links, inside = (field.item(number) for field in self._by_node)
        if KINDS[code] == "GA":
            values_clause = "it does not hold the principal values of any"
            return f"{phrases.scattered_links(inside, links)}, and {values_clause}"
        profile = self._profile(community)
        where = f"{phrases.links_in(inside, links)} community {community}"
        share = f"it holds {values} of the {counted(len(profile), 'principal value')}"
        if KINDS[code] == "LSA":
            some, few = profile.named(profile.held_by(held)), phrases.few_links_in(inside, links)
            return f"{share} of community {community} ({some}), but {few}"
        if KINDS[code] == "LAA":
            lacked = profile.lacked_by(held), len(profile) - values
            return f"{where}, {phrases.contrast(*lacked, 'principal value')}"
        return f"{where}, and {share}" if profile else f"{where}, which has no principal values"
