"""The evidence about a node or a community."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Mismatch:
    """A value that most of a community has, and that a node lacks."""

    attribute: Hashable
    expected: Any
    share: float
    """The share of the community that holds the expected value; `detect` counts normal members."""
    actual: Any
    """The node's own value; None if it is missing, or if the attribute is a bag."""


@dataclass(frozen=True)
class ExtremeValue:
    """A number that makes a node extreme, beside those of the other nodes on its side."""

    name: Hashable
    value: float
    median: float
    low: float
    """The first percentile."""
    high: float
    """The 99th."""


@dataclass(frozen=True)
class Explanation:
    """The evidence about one node. As text, it is its `reason`."""

    node: Any
    kind: str
    score: float
    community: int
    links: int
    links_inside: int
    """Its links into its ring, or else its community, or else the most into any community."""
    values_held: int
    """How many of the values that most of `community` has are its own too."""
    mismatches: tuple[Mismatch, ...]
    """Those that are not, the most telling first."""
    reason: str
    probability: float | None = None
    """This and the fields below come from `detect` alone."""
    links_alike: int | None = None
    """Its links to nodes that are more like it than strangers tend to be."""
    resembles: int = -1
    """The community that its attributes fit best."""
    ring: int = -1
    extremes: tuple[ExtremeValue, ...] = ()

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class TypicalValue:
    attribute: Hashable
    value: Any
    share: float
    """Among the community's normal members that have the attribute."""
    overall: float
    """Among all the nodes that have it."""


@dataclass(frozen=True)
class CommunitySummary:
    """What sets a community apart. As text, it is its `description`."""

    community: int
    size: int
    anomalies: int
    cohesion: float
    """The share of its normal members' links that stay inside it."""
    typical: tuple[TypicalValue, ...]
    """The values that are more common in it than elsewhere, the most telling first."""
    description: str

    def __str__(self) -> str:
        return self.description
