"""Alerts, the nodes behind them, and the reasons in words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ..._events.nodes import NodeMap
from ..._events.series import GraphSeries
from ..._graph.edge_index import EdgeIndex
from ..._util.arrays import Array, Codes, Floats, ascending
from ..._util.words import counted
from .settings import ScanSettings


class Alert(Protocol):
    """One alert, in the core's numbering."""

    @property
    def position(self) -> int: ...

    @property
    def incident(self) -> int: ...

    @property
    def suspects(self) -> list[dict[str, Any]]:
        """The `node`, `score`, `p_value`, `measure`, `values` and `usual` of each, oddest first."""

    @property
    def edges(self) -> tuple[tuple[Codes, Codes, Floats], NDArray[np.bool_]]:
        """The window's edges, and which are new."""


class WindowScores(NamedTuple):
    score: Floats
    p_value: Floats
    alerts: Sequence[Alert]


@dataclass(frozen=True)
class Judgement:
    """All that is known about a run of windows."""

    start: Array
    scores: WindowScores
    settings: ScanSettings
    nodes: NodeMap
    zone: tzinfo
    series: GraphSeries | None = None
    """A stream keeps none, so its pictures show only what each alert holds."""

    @cached_property
    def is_ignored(self) -> Array | None:
        return self.settings.is_ignored(self.nodes)

    @cached_property
    def alerts(self) -> dict[int, Alert]:
        return {alert.position: alert for alert in self.scores.alerts}


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    weight: float
    is_new: bool


@dataclass(frozen=True)
class Suspect:
    """A node whose activity in one window was enough for an alert."""

    node: Hashable
    side: str | None
    """``"source"`` or ``"target"``, if the series has two sides."""
    part: Any
    """Its value in the column that splits the series, or None."""
    score: float
    p_value: float
    kind: str
    """The measure that was oddest, which is a key of `values`."""
    reason: str
    values: dict[str, float] = field(repr=False)
    usual: dict[str, float] = field(repr=False)
    """The mean of each measure in the node's past."""
    _number: int = field(repr=False, compare=False)
    _window: "AlertEdges" = field(repr=False, compare=False)

    @cached_property
    def edges(self) -> list[Edge]:
        """The edges that the oddest measure counted."""
        return self._window.behind(self._number, self.kind)

    def __str__(self) -> str:
        return f"{self.node} {self.reason}"


def suspects_of(alert: Alert, nodes: NodeMap, most: int | None = None) -> list[Suspect]:
    rows, window, suspects = alert.suspects[:most], AlertEdges(alert, nodes), []
    for name, row in zip(nodes.names(np.array([row["node"] for row in rows])), rows, strict=True):
        number, kind = row["node"], _core.MEASURES[row["measure"]]
        values, usual = (
            dict(zip(_core.MEASURES, row[x], strict=True)) for x in ("values", "usual")
        )
        part = None if nodes.part_of is None else nodes.part_of[number]
        reason = _reason(kind, values, usual, nodes) + nodes.part(number)
        verdict = (row["score"], row["p_value"], kind, reason, values, usual)
        suspects.append(Suspect(name, nodes.side(number), part, *verdict, number, window))
    return suspects


def mode_of(kind: str, *, directed: bool) -> str:
    """Which way a measure follows a node's edges."""
    return "all" if kind == "group" or not directed else "in" if "senders" in kind else "out"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 10 <= value < 1e15 else f"{value:.2g}"


def _reason(kind: str, values: dict[str, float], usual: dict[str, float], of: NodeMap) -> str:
    def usually(measure: str) -> str:
        mean = usual[measure]
        is_count = measure != "volume" or not of.has_weights
        return "usually " + (_amount(round(mean, 1) if is_count else mean) if mean else "0")

    def count(measure: str, noun: str) -> str:
        return counted(int(values[measure]), noun)

    def how_many_new(side: str) -> str:
        new, total = int(values[f"new {side}"]), int(values[side])
        if total == 1:
            return "it is new" if new else "it is not new"
        return {0: "none is", 1: "1 is", total: "all are"}.get(new, f"{new:,} are") + " new"

    if kind == "group":
        links = count(kind, "new link")
        own = _reason("contacts" if values["contacts"] else "senders", values, usual, of)
        return f"is in a sudden group, whose others have {links}, {usually(kind)}; it {own}"
    if kind == "reach":
        contacts, links = count("contacts", "contact"), count(kind, "onward link")
        return f"reaches far: its {contacts} had {links}, {usually(kind)}"
    if kind == "volume":
        total = f"a weight of {_amount(values[kind])}" if of.has_weights else count(kind, "event")
        verb, towards = ("sent", "to") if of.directed else ("had", "with")
        others = f"{towards} {count('contacts', 'node')}; {how_many_new('contacts')}"
        return f"{verb} {total}, {usually(kind)}, {others}"
    side = kind.removeprefix("new ")
    verb = "contacted" if side == "contacts" else "was contacted by"
    verb = verb if of.directed else "was in contact with"
    reason = f"{verb} {count(side, 'node')}, {usually(side)}; {how_many_new(side)}"
    return reason if kind == side else f"{reason}, {usually(kind)}"


@dataclass
class AlertEdges:
    """One index for all the suspects of a window, which is built when one's edges are asked for."""

    alert: Alert
    nodes: NodeMap

    @cached_property
    def _indexed(self) -> tuple[EdgeIndex, Array]:
        columns, is_new = self.alert.edges
        return EdgeIndex(*columns), is_new

    def behind(self, node: int, kind: str) -> list[Edge]:
        (index, is_new), mode = self._indexed, mode_of(kind, directed=self.nodes.directed)
        edges = index.touching([node], mode)
        if kind == "group":
            edges = index.among(np.append(index.partners(node, edges[is_new[edges]]), node))
            edges = edges[is_new[edges]]
        elif kind == "reach":
            edges = index.touching(np.append(index.partners(node, edges), node), mode)
        found = index.take(edges := ascending(edges))
        sources, targets = self.nodes.names(found.tails), self.nodes.names(found.heads)
        return list(map(Edge, sources, targets, found.weights.tolist(), is_new[edges].tolist()))
