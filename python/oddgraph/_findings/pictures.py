"""What a result gives `oddgraph.plot` to draw. Nodes are the core's numbers."""

from collections.abc import Callable, Mapping, Sequence
from datetime import tzinfo
from typing import Any, NamedTuple, TypeAlias

from .._graph.edge_index import EdgeIndex
from .._util.arrays import Array, Floats

Names: TypeAlias = Callable[[Array], list[Any]]
"""Gives the ids of nodes."""
COLOURS = 5
"""Groups with a lower `style` each have their own colour, and the next two are grey."""


class ScoreCurve(NamedTuple):
    scores: Floats
    """Descending."""
    marked: dict[str, Array]
    """Which of the scores each label marks."""
    threshold: float | None


class Group(NamedTuple):
    name: str
    members: Array
    style: int


class Neighbourhood(NamedTuple):
    node: int
    edges: EdgeIndex
    names: Names
    groups: list[Group]
    is_flagged: Array
    directed: bool
    has_weights: bool


class Share(NamedTuple):
    """How many of its peers have something, and what a node has."""

    name: str
    share: float
    own: str
    is_same: bool | None


class ValueTables(NamedTuple):
    title: str
    note: str
    tables: list[tuple[tuple[str, str, str], list[Share]]]
    """Each has the heads of its three columns."""
    others_head: str
    others: list[tuple[str, Any]]


class ValueBars(NamedTuple):
    title: str
    labels: Sequence[str]
    """Of the bars of each chart. The last is the node's."""
    charts: Mapping[str, Sequence[float]]


class Timeline(NamedTuple):
    start: Array
    zone: tzinfo
    values: Floats
    label: str
    alpha: float | None
    """The threshold, if the values are p-values."""
    marked: Array
    marked_as: str
    numbers: dict[int, int]
    """To write beside some windows, the most important first."""


class History(NamedTuple):
    start: Array
    zone: tzinfo
    title: str
    windows: range
    values: Floats
    new: Floats | None
    """The part of each value that is new."""
    marked: list[int]
    marked_as: str


class BesideUsual(NamedTuple):
    title: str
    labels: list[str]
    usual: list[float]
    values: list[float]


class Snapshot(NamedTuple):
    when: str
    edges: EdgeIndex
    is_new: Array


class Change(NamedTuple):
    node: int
    name: str
    names: Names
    directed: bool
    mode: str
    """Which way the odd measure follows edges; then how far, and whether it weighs them."""
    steps: int
    weighs: bool
    during: Snapshot
    before: Snapshot | str
    """Or why there is none."""
    new_means: str
    suspects: list[int]
