"""Event logs of random traffic, with nothing odd in them or with one burst of chatter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._events.series import GraphSeries
from .._graph.edges import check_node_count
from .._util.errors import InputError, check_count, check_flag, check_number, check_share
from ._settings import Seed, change_point, check_seed, check_size, check_windows, numbers, rng_of
from ._truth import Plant, SeriesTruth, SimulatedSeries


@dataclass(frozen=True, eq=False)
class PlantedEvents(SeriesTruth):
    events: dict[str, NDArray[np.int64]]
    """The columns ``source``, ``target`` and ``time``, which is the window's number."""
    window: int
    """When the group was active."""
    group: NDArray[np.int64]

    @property
    def plants(self) -> list[Plant]:  # type: ignore[override]
        return [Plant(range(self.window, self.window + 1), "group", self.group.tolist())]

    @cached_property
    def series(self) -> GraphSeries:
        return GraphSeries(self.events, window=1, origin=0)


def event_log(
    nodes: int = 200,
    *,
    windows: int = 60,
    events_per_window: int = 400,
    group_size: int = 8,
    density: float = 0.8,
    at: int | None = None,
    seed: int = 0,
) -> PlantedEvents:
    """Events between uniformly random nodes, with a burst of chatter in one window.

    In window ``at``, by default five sixths of the way through, each member of a random group
    also contacts each other member with chance ``density``.

    Examples
    --------
    >>> import oddgraph as og
    >>> planted = event_log()
    >>> og.scan_statistic(planted.series).top(1) == [planted.window]
    True
    """
    check_node_count(nodes := check_count("nodes", nodes, least=2), all_are_built=False)
    windows, group_size = check_windows(windows), check_count("group_size", group_size)
    at = change_point(at, windows)
    if group_size > nodes:
        raise InputError(f"a group of {group_size:,} does not fit among {nodes:,} nodes")
    per_window = check_count("events_per_window", events_per_window, least=1)
    check_size(windows * per_window + group_size**2, "events", bytes_each=50)
    rng = np.random.default_rng(check_seed(seed))
    time = np.repeat(np.arange(windows), per_window)
    source = rng.integers(nodes, size=len(time))
    target = (source + rng.integers(1, nodes, len(time))) % nodes

    group = np.sort(rng.choice(nodes, group_size, replace=False))
    talks = rng.random((group_size, group_size)) < check_share("density", density)
    np.fill_diagonal(talks, False)
    senders, receivers = np.nonzero(talks)
    place = time.searchsorted(at)
    events = {
        "source": np.insert(source, place, group[senders]),
        "target": np.insert(target, place, group[receivers]),
        "time": np.insert(time, place, np.full(len(senders), at)),
    }
    return PlantedEvents(events, at, group)


def traffic(
    nodes: int = 200,
    *,
    windows: int = 200,
    events_per_window: float = 600,
    level: ArrayLike = 1.0,
    bursty: bool = False,
    repeats: float = 1.0,
    seed: Seed = 0,
) -> SimulatedSeries:
    """Directed events with hubs, and nothing odd in them: a null for `scan` and `plant_events`.

    Each node sends a Poisson number of events in each window. Senders and targets are weighted as
    in a Chung-Lu graph with exponent 2.5, and node 0 is the busiest.

    Parameters
    ----------
    level
        Scales the rate in each window, for a trend. A shorter sequence repeats, for a cycle.
    bursty
        Scale each sender's rate in each window by an exponential variable.
    repeats
        Each event occurs a geometric number of times, with this mean.

    Examples
    --------
    >>> weekly = traffic(windows=28, level=[1, 1, 1, 1, 1, 0, 0])
    >>> [graph.n_edges > 0 for graph in weekly.series][3:8]
    [True, True, False, False, True]
    """
    windows, nodes = check_windows(windows), check_count("nodes", nodes, least=2)
    check_size(windows * nodes, "nodes times windows", bytes_each=18)
    rng, shape = rng_of(seed), (windows, nodes)
    levels = numbers("level", level).ravel()
    if not len(levels) or (levels < 0).any():
        raise InputError(f"level must be one or more numbers, each 0 or more, not {level!r}")
    levels = np.resize(levels, (windows, 1))
    rate = check_number("events_per_window", events_per_window)
    expected = rate * float(levels.sum()) * check_number("repeats", repeats, least=1)
    check_size(expected, "events", bytes_each=33)
    if check_flag("bursty", bursty):
        levels = levels * rng.exponential(size=shape)
    weight = np.arange(1, nodes + 1) ** (-1 / 1.5)
    weight /= weight.sum()
    counts = rng.poisson(rate * weight * levels, shape)
    time, source = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), nodes)
    events = {"source": source, "target": rng.choice(nodes, len(source), p=weight), "time": time}
    if repeats > 1:
        copies = rng.geometric(1 / repeats, len(time))
        events = {name: np.repeat(column, copies) for name, column in events.items()}
    return SimulatedSeries(events, [], np.zeros(nodes, np.int64), windows, directed=True)
