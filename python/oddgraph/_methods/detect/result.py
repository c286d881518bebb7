"""The result of the default detector."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._findings.pictures import Share, ValueBars, ValueTables
from ..._findings.result import Cell, Columns, Ranking
from ..._graph.graph import Graph
from ..._table.factorize import MISSING
from ..._util.arrays import Array, Codes, Floats
from ..._util.errors import check_index
from ..._util.words import attribute_name, listed, node_name, shortened, wrapped
from ..communities.explanation import CommunitySummary, Explanation, ExtremeValue
from ..communities.phrases import Profile, typical_values
from ..communities.pictures import value_tables
from ..communities.result import KINDS, MOST_GROUPS, CommunityResult
from .reasons import Community, Facts, Narrator
from .settings import DetectInput

_PRINCIPAL_SHARE = 0.8
_BAR_LABELS = "1% of nodes are below", "the median", "99% of nodes are below", "this node"


class NodeEvidence(NamedTuple):
    """Each field has a value for every node, in the core's order. `MISSING` is none."""

    kind: Codes
    community: Codes
    links: Codes
    links_inside: Codes
    links_alike: Codes
    resembles: Codes
    ring: Codes
    amount: Codes
    second_amount: Codes


_IGNORED = (0, MISSING, 0, 0, 0, MISSING, MISSING, MISSING, MISSING)


class DetectResult(CommunityResult):
    """A score is the log Bayes factor of being an anomaly. An ignored node's is NaN."""

    method, kinds, _own_columns = "detect", KINDS, ("probability", "ring")
    _limits = (
        "Scores weigh evidence under a model. A node with few links or values can be odd and still "
        "stay under the threshold.",
        "A popular hub whose links span communities, or an honest clique, can be flagged.",
    )
    scale = "A score weighs the evidence that a node is odd: each 2.3 more is ten times the odds."

    def __init__(
        self,
        graph: Graph,
        given: DetectInput,
        score: Floats,
        by_node: NodeEvidence,
        communities: list[Community],
        rings: list[list[int]],
    ) -> None:
        """The last four are about the nodes that `given` kept."""

        def for_all_nodes(values: Array, blank: float) -> Array:
            spread = np.full(graph.n_nodes, blank, values.dtype)
            spread[given.kept] = values
            return spread

        self._by_node = NodeEvidence(*map(for_all_nodes, by_node, _IGNORED))
        kind, community = self._by_node[:2]
        tokens, sizes = graph._tokens.telling, [c.size for c in communities]
        super().__init__(graph, tokens, kind, community, for_all_nodes(score, np.nan), sizes)
        self._communities, self._rings = communities, [given.kept[ring] for ring in rings]
        self._kept, self._amounts, self._second_side = given.kept, given.amounts, given.second_side
        self._threshold = given.threshold
        self._narrator = Narrator(communities, [len(ring) for ring in rings], tokens)
        self._percentiles: dict[tuple[int, bool], list[float]] = {}

    @property
    def threshold(self) -> float:
        """The score above which a node is flagged: there, its probability passes a half."""
        return self._threshold

    @cached_property
    def probability(self) -> Floats:
        """The chance, under the model, that each node is an anomaly."""
        return self._public(self._probability(self._score))

    def _probability(self, score: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(np.minimum(self._threshold - score, 700))))

    @cached_property
    def ring(self) -> NDArray[np.int64]:
        """The ring of each dense node, numbered from the largest, and -1 for other nodes."""
        return self._public(self._by_node.ring.view(np.int32).astype(np.int64))

    @cached_property
    def rings(self) -> list[list[Any]]:
        """The ids in each ring, including members too loosely tied to be flagged."""
        return [self._ids.names(ring) for ring in self._rings]

    def describe(self, community: int) -> CommunitySummary:
        """What sets a community apart, with one sentence that sums it up."""
        check_index("community", community, len(self._communities))
        return self._narrator.summary(int(community), self._anomalies.item(community))

    def _profile(self, community: int) -> Profile:
        return self._narrator.usual(community) or self._narrator.typical(community)

    def _principal(self, community: int) -> list[int]:
        markers = self._communities[community].markers
        return sorted(token for token, share, _ in markers if share >= _PRINCIPAL_SHARE)

    def _facts(self, number: int) -> Facts:
        values = (field.item(number) for field in self._by_node)
        kind, *counts, first, second = (-1 if value == MISSING else value for value in values)
        amounts = [amount for amount in (first, second) if amount >= 0]
        extremes = tuple(self._extreme(amount, number) for amount in amounts)
        words = [self._amounts[amount].words for amount in amounts]
        community, links, inside, alike, resembles, ring = counts
        return Facts(KINDS[kind], community, links, inside, alike, resembles, ring, extremes, words)

    def _extreme(self, amount: int, number: int) -> ExtremeValue:
        place, split = int(self._kept.searchsorted(number)), self._second_side or 0
        name, values = self._amounts[amount].name, self._amounts[amount].values
        if (key := (amount, place >= split)) not in self._percentiles:
            peers = values[split:] if place >= split else values[:split]
            shares = (0.5, 0.01, 0.99)
            self._percentiles[key] = np.quantile(
                peers[np.isfinite(peers)], shares, method="nearest"
            ).tolist()
        return ExtremeValue(name, values.item(place), *self._percentiles[key])

    def _reason(self, number: int, held: list[int]) -> str:
        if np.isnan(self._score[number]):
            return "it was ignored"
        return self._narrator.reason(self._facts(number), held)

    def _evidence(self, number: int, held: list[int]) -> dict[str, Any]:
        facts = self._facts(number)
        names = ("links", "links_inside", "links_alike", "resembles", "ring", "extremes")
        return {name: getattr(facts, name) for name in names} | {
            "values_held": len(self._narrator.usual(facts.community).held_by(held)),
            "mismatches": tuple(self._narrator.mismatches(facts.community, held)),
            "probability": self._probability(self._score[number : number + 1]).item(),
        }

    def _group_lines(self, top: int) -> list[str]:
        lines = ["", f"Largest rings, of {len(self._rings):,}:"] if self._rings[:top] else []
        for number, ring in enumerate(self._rings[:top]):
            members = listed(map(node_name, self._ids.names(ring)))
            lines += wrapped(members, f"{number:>5}  {len(ring):>6,} nodes  ")
        if count := min(top // 2, len(self._communities)):
            lines += ["", "Largest communities:"]
        for community in range(count):
            lines += wrapped(str(self.describe(community)), f"{community:>5}  ")
        return lines

    def report_context(self, top: int) -> dict[str, Any]:
        rings = self._rings[:MOST_GROUPS]
        columns: Columns = {
            "Ring": (Cell(str(number), number) for number in range(len(rings))),
            "Nodes": map(len, rings),
            "Members": (listed(map(node_name, self._ids.names(ring)), 30) for ring in rings),
        }
        own = {"ring_count": len(self._rings), "rings": Ranking.of(columns)}
        return super().report_context(top) | own

    def _community_columns(self, numbers: list[int]) -> Columns:
        summaries = list(map(self.describe, numbers))
        return super()._community_columns(numbers) | {
            "Links inside": (Cell(f"{own.cohesion:.0%}", own.cohesion) for own in summaries),
            "What sets it apart": (typical_values(own.typical) for own in summaries),
        }

    def _beside(self, why: Explanation, community: int, held: list[int]) -> ValueTables | ValueBars:
        if why.kind == "extreme":
            title = f"Numbers of {shortened(node_name(why.node), 24)}, beside other nodes'"
            bars = {
                attribute_name(x.name): (x.low, x.median, x.high, x.value) for x in why.extremes
            }
            return ValueBars(title, _BAR_LABELS, bars)
        picture = value_tables(why, community, self._profile(community), self._tokens, held)
        if why.links and why.ring < 0 <= community:
            cohesion, share = self._communities[community].cohesion, why.links_inside / why.links
            own = f"{share:.0%} ({why.links_inside:,} of {why.links:,})"
            is_same = share >= cohesion or why.kind not in ("LSA", "GA")
            inside = Share("into the community", cohesion, own, is_same)
            picture.tables.append((("Links", "Members' links", "This node's"), [inside]))
        return picture
