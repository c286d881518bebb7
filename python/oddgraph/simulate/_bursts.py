"""Bursts of events planted in any series, the user's own included."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._events.nodes import NodeMap
from .._events.series import GraphSeries, as_series
from .._util.arrays import Array, Codes, Floats
from .._util.errors import InputError, check_choice, check_choices, check_count, check_window
from .._util.jobs import current_job, running
from ._settings import Seed, check_size, rng_of
from ._truth import Plant, SeriesTruth

_SHAPES = ("group", "star", "flood")
# Both `scan` and `scan_statistic` have a verdict from here on.
_FIRST_WINDOW = 40
_RECENT_WINDOWS = 20

Edges = tuple[Codes, Codes, Floats]


@dataclass(frozen=True, eq=False)
class PlantedSeries(SeriesTruth):
    """A copy of a series with bursts in it."""

    series: GraphSeries
    plants: list[Plant]


def burst(
    shape: str, nodes: ArrayLike, *, strength: int = 1, seed: Seed = 0
) -> tuple[Array, Array]:
    """The sources and targets of one burst of events among ``nodes``.

    In a ``"star"`` the first node contacts each other one ``strength`` times, and in a ``"flood"``
    they contact it. In a ``"group"`` each pair has a Poisson number of events with that mean, each
    going either way.

    Examples
    --------
    >>> [ends.tolist() for ends in burst("flood", ["ann", "bo", "cy"])]
    [['bo', 'cy'], ['ann', 'ann']]
    """
    check_choice("shape", shape, _SHAPES)
    members, strength = np.asarray(nodes), check_count("strength", strength, least=1)
    if members.ndim != 1 or (size := len(members)) < 2:
        raise InputError("a burst needs a list of two or more nodes")
    check_size(strength * size * (size if shape == "group" else 1), "events")
    if shape == "group":
        counts = rng_of(seed).poisson(strength / 2 * (1 - np.eye(size)))
        source, target = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), size)
        return members[source], members[target]
    leaves = np.repeat(members[1:], strength)
    centre = np.repeat(members[:1], len(leaves))
    return (centre, leaves) if shape == "star" else (leaves, centre)


def plant_events(
    series: Any,
    *,
    count: int = 6,
    at: Iterable[int] | None = None,
    shapes: str | Iterable[str] = _SHAPES,
    size: int = 10,
    strength: int = 1,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PlantedSeries:
    """Add bursts to a copy of a series, to measure what `scan` would catch in it.

    Each is a `burst` among nodes that were active in the last 20 windows, so that nobody stands
    out just for being new. If the series has weights, a planted event takes that of a recent edge.

    Parameters
    ----------
    series
        Anything that `scan` accepts. If it is split ``by`` a column, a burst lies in one part.
    count
        How many bursts, in random windows. The first 40 windows with events are left alone.
    at
        The positions of the windows to use instead.
    shapes
        Among ``"group"``, ``"star"`` and ``"flood"``, which take turns.
    size
        The nodes in a burst. With two sides, half of a group is on each.
    strength
        The events for each pair.
    seed
        The same seed gives the same plants.
    n_jobs, progress
        As in `scan`.

    Examples
    --------
    >>> import oddgraph as og
    >>> planted = plant_events(og.simulate.traffic().series, count=3, size=30)
    >>> planted.evaluate(og.scan(planted.series)).caught
    [True, True, True]
    """
    rng, shapes = rng_of(seed), check_choices("a shape", shapes, _SHAPES)
    size, count = check_count("size", size, least=2), check_count("count", count)
    with running(n_jobs, progress):
        series = as_series(series)
        core, node_map = series._judged, series._node_map
        edges = [core.edges(window) for window in range(len(series))]
        if at is None:
            busy = np.flatnonzero([len(tails) for tails, _, _ in edges])
            windows, wanted = rng.permutation(busy[_FIRST_WINDOW:]).tolist(), count
        elif np.iterable(at):
            windows = [check_window(window, len(series)) for window in at]
            wanted = len(windows)
        else:
            raise InputError(f"at must list the positions of windows, not {at!r}")

        plants: list[Plant] = []
        added: list[tuple[int, Edges]] = []
        for window in windows:
            if len(plants) == wanted:
                break
            shape = shapes[len(plants) % len(shapes)]
            recent = _joined(edges[max(window - _RECENT_WINDOWS + 1, 0) : window + 1])
            if (members := _members(node_map, recent, shape, size, rng)) is not None:
                tails, heads = burst(shape, members, strength=strength, seed=rng)
                if node_map.ids.second_side is not None:
                    tails, heads = _across(tails, heads, np.isin(members, recent[0]), members)
                weights = rng.choice(recent[2] if series._has_weights else [1.0], len(tails))
                added.append((window, (tails, heads, weights)))
                plants.append(Plant(range(window, window + 1), shape, node_map.names(members)))
        if len(plants) < wanted:
            raise InputError(
                f"only {len(plants)} of {wanted} bursts fit: each needs {size} recently active "
                f"nodes and, unless at= names it, its own window after the first {_FIRST_WINDOW} "
                "with events; lower count or size, or choose a shorter window"
            )
        planted = _rebuilt(series, [*enumerate(edges), *added])
    planted._events += sum(len(tails) for _, (tails, _, _) in added)
    return PlantedSeries(planted, sorted(plants, key=lambda plant: plant.windows.start))


def _joined(windows: Iterable[Edges]) -> Edges:
    tails, heads, weights = map(np.concatenate, zip(*windows, strict=True))
    return tails, heads, weights


def _members(
    node_map: NodeMap, recent: Edges, shape: str, size: int, rng: np.random.Generator
) -> Array | None:
    """The centre comes first. None if too few nodes were active."""
    tails, heads, _ = recent
    if node_map.part_of is not None and len(tails):
        in_part = node_map.part_of[tails] == node_map.part_of[rng.choice(tails)]
        tails, heads = tails[in_part], heads[in_part]
    draws = [(np.union1d(tails, heads), size)]
    if node_map.ids.second_side is not None:
        first = size // 2 if shape == "group" else 1
        sides = (heads, tails) if shape == "flood" else (tails, heads)
        draws = list(zip(map(np.unique, sides), (first, size - first), strict=True))
    if any(len(pool) < count for pool, count in draws):
        return None
    return np.concatenate([rng.choice(pool, count, replace=False) for pool, count in draws])


def _across(tails: Array, heads: Array, is_source: Array, members: Array) -> tuple[Array, Array]:
    """The events between the two sides, each turned to lead from its source."""
    from_source, to_source = (np.isin(ends, members[is_source]) for ends in (tails, heads))
    ends = np.where(from_source, [tails, heads], [heads, tails])[:, from_source != to_source]
    return ends[0], ends[1]


def _rebuilt(series: GraphSeries, batches: list[tuple[int, Edges]]) -> GraphSeries:
    """A copy with these edges, which are in the numbering that `scan` judges."""
    tails, heads, weights = _joined(edges for _, edges in batches)
    windows = np.array([window for window, _ in batches], np.uint32)
    window_of = np.repeat(windows, [len(edges[0]) for _, edges in batches])

    def built(nodes: int, tails: Array, heads: Array) -> _core.Series:
        rows = tails.astype(np.uint32), heads.astype(np.uint32), weights
        return _core.Series(nodes, series.directed, rows, window_of, len(series), current_job())

    planted, node_map = copy(series), series._node_map
    planted._core = built(len(node_map), tails, heads)
    planted._judged = planted._core
    if node_map.id_of is not None:
        planted._core = built(len(node_map.ids), node_map.id_of[tails], node_map.id_of[heads])
    return planted
