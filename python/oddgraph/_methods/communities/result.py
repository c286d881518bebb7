"""What the results of `detect` and `mixedad` have in common."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..._findings.nodes import NodeResult
from ..._findings.pictures import Neighbourhood, ScoreCurve, ValueBars, ValueTables
from ..._findings.result import MOST_ROWS, Cell, Columns, Ranking
from ..._graph.attributes.tokens import Tokens
from ..._graph.edge_index import EdgeIndex
from ..._graph.graph import Graph
from ..._util.arrays import Array, Codes, Floats, frozen
from ..._util.errors import check_count, check_index
from ..._util.words import attribute_name, counted, listed, node_name, wrapped
from .explanation import Explanation
from .phrases import KIND_NAMES, Profile, listed_values
from .pictures import neighbour_groups, value_tables

KINDS = ("normal", "GA", "LSA", "LAA", "dense", "extreme")
# Reasons are written for this many nodes at a time, which bounds the memory of their tokens.
_BATCH = 4096
# A report lists this many nodes after the flagged, and this many communities or rings.
_RUNNERS_UP, MOST_GROUPS = 50, 200


class CommunityResult(NodeResult):
    """Each node's kind, community and score. Every anomaly ranks above every normal node."""

    report_template = Path(__file__).with_name("report.html")
    kinds: ClassVar[tuple[str, ...]]
    """The kinds that this method can give."""
    _limits: ClassVar[tuple[str, ...]]
    """How far to trust it."""
    _own_columns: ClassVar[tuple[str, ...]] = ()
    _rings: Sequence[Array] = ()

    def __init__(
        self,
        graph: Graph,
        tokens: Tokens,
        kind: Codes,
        community: Codes,
        score: Floats,
        sizes: list[int],
    ) -> None:
        super().__init__(graph, score)
        self._tokens, self._kind, self._community = tokens, kind, community.view(np.int32)
        self._sizes = frozen(np.array(sizes, np.int64))

    @cached_property
    def kind(self) -> NDArray[np.str_]:
        """``"normal"``, or the kind of anomaly."""
        return self._public(np.array(self.kinds)[self._kind])

    @cached_property
    def is_anomaly(self) -> NDArray[np.bool_]:
        return self._public(self._kind != 0)

    @cached_property
    def community(self) -> NDArray[np.int64]:
        """Numbered from 0, or -1 for none. An LSA has the one whose values it holds."""
        return self._public(self._community.astype(np.int64))

    @property
    def community_sizes(self) -> NDArray[np.int64]:
        """The number of members of each community."""
        return self._sizes

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The score above which a node is flagged."""

    def principal_values(self, community: int) -> dict[Hashable, Any]:
        """The value that most members share, by attribute. A bag gives a list of values."""
        check_index("community", community, len(self._sizes))
        return self._tokens.named(self._principal(community))

    def explain(self, node: Hashable) -> Explanation:
        """The evidence about a node, with one sentence that sums it up."""
        return self._explain(self._ids.find(node).item())

    def _explain(self, number: int) -> Explanation:
        numbers = np.array([number])
        [name], [held] = self._ids.names(numbers), self._tokens.of(numbers)
        return Explanation(
            node=name,
            kind=KINDS[self._kind[number]],
            score=self._score.item(number),
            community=self._community.item(number),
            reason=self._reason(number, held),
            **self._evidence(number, held),
        )

    @abstractmethod
    def _principal(self, community: int) -> list[int]: ...

    @abstractmethod
    def _profile(self, community: int) -> Profile:
        """The values that a member is expected to have. Community -1 has none."""

    @abstractmethod
    def _reason(self, number: int, held: list[int]) -> str:
        """`held` is the node's tokens."""

    @abstractmethod
    def _evidence(self, number: int, held: list[int]) -> dict[str, Any]:
        """The other fields of the node's `Explanation`."""

    def _reasons(self, numbers: Array) -> Iterator[str]:
        for start in range(0, len(numbers), _BATCH):
            batch = numbers[start : start + _BATCH]
            yield from map(self._reason, batch.tolist(), self._tokens.of(batch))

    def columns(self) -> dict[str, Array]:
        flagged = np.flatnonzero(self._kind)
        reason = np.full(len(self._ids), None, object)
        reason[flagged] = list(self._reasons(flagged))
        return {
            "node": self.nodes,
            **({} if self.side is None else {"side": self.side.astype(object)}),
            "kind": self._public(np.array(self.kinds, object)[self._kind]),
            "score": self.score,
            "is_anomaly": self.is_anomaly,
            "community": self.community,
            **{name: getattr(self, name) for name in self._own_columns},
            "reason": self._public(reason),
        }

    @cached_property
    def _kind_counts(self) -> dict[str, int]:
        counts = np.bincount(self._kind, minlength=len(self.kinds)).tolist()
        return dict(zip(self.kinds, counts, strict=True))

    @property
    def _flagged(self) -> int:
        return len(self._kind) - self._kind_counts["normal"]

    @cached_property
    def _anomalies(self) -> Array:
        """How many each community has."""
        communities = self._community[(self._kind != 0) & (self._community >= 0)]
        return np.bincount(communities, minlength=len(self._sizes))

    def headline(self) -> str:
        return (
            f"Found {counted(len(self._sizes), 'community', 'communities')} and "
            f"{counted(self._flagged, 'anomaly', 'anomalies')} "
            f"({self._flagged / max(len(self._kind), 1):.1%} of the nodes)."
        )

    def _doubt(self) -> str | None:
        """Why the findings should not be trusted, if that is so."""
        return None

    def ranking(self, count: int) -> Ranking:
        numbers = self._oddest(count)
        scores, communities = self._score[numbers].tolist(), self._community[numbers].tolist()
        columns: Columns = {
            "Rank": range(1, len(numbers) + 1),
            "Node": map(node_name, self._ids.names(numbers)),
            "Kind": (KINDS[kind] for kind in self._kind[numbers]),
            "Score": (Cell(f"{score:,.2f}", score) for score in scores),
            "Community": (Cell(str(own) if own >= 0 else "none", own) for own in communities),
        }
        return Ranking.of(columns | {"Reason": self._reasons(numbers)})

    @abstractmethod
    def _group_lines(self, top: int) -> list[str]:
        """The summary's lines on the largest groups."""

    def summary(self, top: int = 10) -> str:
        lines = self._read_lines(self._graph._contents())
        for kind, names in sorted(self._attributes(str).items()):
            lines += wrapped(names, f"  {kind}: ")
        lines += ["", *wrapped(self.headline())]
        counts = {kind: f"{self._kind_counts[kind]:,}" for kind in self.kinds[1:]}
        digits, letters = max(map(len, counts.values())), max(map(len, counts))
        for kind, count in counts.items():
            lines += wrapped(KIND_NAMES[kind], f"  {count:>{digits}} {kind:<{letters}}  ")
        lines += wrapped(self._doubt() or "") + self._group_lines(check_count("top", top))
        if oddest := self._oddest(min(top, self._flagged)).tolist():
            lines += ["", *wrapped(self.scale), "", "Oddest nodes:"]
        for why in map(self._explain, oddest):
            lines += wrapped(f"{node_name(why.node)}  {why.kind}, score {why.score:.2f}", "  ")
            lines += wrapped(why.reason, " " * 6)
        return "\n".join(lines)

    def _attributes(self, name_of: Callable[[Hashable], str]) -> dict[str, str]:
        """Those of each type, listed."""
        names: dict[str, list[str]] = {}
        for name, kind in self._graph.types.items():
            names.setdefault(kind, []).append(name_of(name))
        return {kind: listed(own, 12) for kind, own in names.items()}

    def report_context(self, top: int) -> dict[str, Any]:
        order, edges = self._oddest(len(self._ids)), EdgeIndex(*self._graph._core.edges())
        shown = {place + 1: order.item(place) for place in _places_of_cards(self._kind[order], top)}
        cards = {
            rank: (self._explain(number), self._around(number, edges), self._values(number, edges))
            for rank, number in shown.items()
        }
        return {
            "read": self._graph._contents(),
            "attributes": self._attributes(attribute_name),
            "ignored": len(self._ids) - len(order),
            "flagged": self._flagged,
            "kinds": {kind: (self._kind_counts[kind], KIND_NAMES[kind]) for kind in self.kinds[1:]},
            "doubt": self._doubt(),
            "limits": self._limits,
            "overview": self._curve(order),
            "ranking": self.ranking(min(self._flagged + _RUNNERS_UP, MOST_ROWS)),
            "cards": cards,
            "communities": Ranking.of(self._community_columns(self._largest(MOST_GROUPS))),
        }

    def _community_columns(self, numbers: list[int]) -> Columns:
        return {
            "Community": (Cell(str(number), number) for number in numbers),
            "Nodes": self._sizes[numbers].tolist(),
            "Flagged": self._anomalies[numbers].tolist(),
            "Principal values": (listed_values(self.principal_values(own)) for own in numbers),
        }

    def _largest(self, count: int) -> list[int]:
        return list(np.argsort(-self._sizes, kind="stable")[:count].tolist())

    def scores_picture(self) -> ScoreCurve:
        return self._curve(self._oddest(len(self._ids)))

    def neighbourhood_picture(self, node: Hashable = None) -> Neighbourhood:
        return self._around(self._pictured(node), EdgeIndex(*self._graph._core.edges()))

    def values_picture(self, node: Hashable = None) -> ValueTables | ValueBars:
        return self._values(self._pictured(node), EdgeIndex(*self._graph._core.edges()))

    def _curve(self, order: Array) -> ScoreCurve:
        kinds = self._kind[order]
        marked = {kind: kinds == code for code, kind in enumerate(self.kinds) if code}
        return ScoreCurve(self._score[order], marked, self.threshold)

    def _judged_neighbours(self, number: int, edges: EdgeIndex) -> Array:
        neighbours = edges.neighbours(number)
        return neighbours[~np.isnan(self._score[neighbours])]

    def _around(self, number: int, edges: EdgeIndex) -> Neighbourhood:
        why, neighbours = self._explain(number), self._judged_neighbours(number, edges)
        ring = self._rings[why.ring] if why.ring >= 0 else None
        groups = neighbour_groups(why, neighbours, self._community, ring)
        shape = self._graph.directed, self._graph._has_weights
        return Neighbourhood(number, edges, self._ids.names, groups, self._kind != 0, *shape)

    def _values(self, number: int, edges: EdgeIndex) -> ValueTables | ValueBars:
        """A node without a community is set beside the one that it links to most."""
        why, [held] = self._explain(number), self._tokens.of(np.array([number]))
        if (community := why.community) < 0:
            around = self._community[self._judged_neighbours(number, edges)]
            counts = np.bincount(around[around >= 0])
            community = int(counts.argmax()) if len(counts) else -1
        return self._beside(why, community, held)

    def _beside(self, why: Explanation, community: int, held: list[int]) -> ValueTables | ValueBars:
        return value_tables(why, community, self._profile(community), self._tokens, held)

    def __repr__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self._kind_counts.items())
        found = counted(len(self._sizes), "community", "communities")
        return f"<{type(self).__name__}: {found}; {kinds}>"


def _places_of_cards(kinds: Array, top: int) -> list[int]:
    """The oddest, and the oddest of each kind. Without anomalies, the three nearest to it."""
    flagged = np.flatnonzero(kinds)
    if not (top and len(flagged)):
        return list(range(min(top, len(kinds), 3)))
    firsts = flagged[np.unique(kinds[flagged], return_index=True)[1]]
    return sorted({*flagged[:top].tolist(), *firsts.tolist()})
