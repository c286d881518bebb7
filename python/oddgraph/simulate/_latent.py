"""Lee and Priebe's latent process model: a series of graphs whose edges have topics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._util.arrays import Floats, Integers
from .._util.errors import InputError, check_choice, check_number
from .._util.jobs import running
from ._blocks import BlockModel, block_edges
from ._settings import Seed, change_point, check_size, check_sizes, check_windows, numbers, rng_of
from ._truth import Plant, SimulatedSeries

# Each jump of a window's busiest chain is one pass of a Python loop.
_MOST_JUMPS = 1_000_000


class Chain:
    """A continuous-time Markov chain on K topics and, last, an idle state."""

    def __init__(self, generator: Floats) -> None:
        states = len(generator)
        leaving = generator - np.diag(generator.diagonal())
        if (leaving < 0).any() or not np.allclose(leaving.sum(axis=1), -generator.diagonal()):
            raise InputError(
                "each row of a generator must add up to 0, and be negative only on the diagonal"
            )
        if np.linalg.matrix_rank(generator) != states - 1:
            raise InputError("a generator needs a state that can be reached from all the others")
        self.generator, self.exit_rates = generator, leaving.sum(axis=1)
        self._thresholds = leaving.cumsum(axis=1)[:, :-1]
        ones = np.full(states, self.exit_rates.max())
        stationary = np.linalg.solve((generator + ones).T, ones).clip(0)
        self.stationary: Floats = stationary / stationary.sum()
        """The long-run share of time in each state."""

    @property
    def covariance(self) -> Floats:
        """That of the shares of one window, times the rate, as the rate grows."""
        deviation = np.linalg.inv(self.stationary - self.generator) - self.stationary
        weighted: Floats = self.stationary[:, None] * deviation
        return weighted + weighted.T

    def run(self, states: Integers, duration: float, rng: np.random.Generator) -> Floats:
        """Advance `states` in place. Returns each copy's share of the time in each state."""
        spent = np.zeros((len(states), len(self.generator)))
        active, left = np.arange(len(states)), np.full(len(states), duration)
        while len(active):
            now = states[active]
            with np.errstate(divide="ignore"):
                stay = rng.exponential(size=len(active)) / self.exit_rates[now]
            spent[active, now] += np.minimum(stay, left)
            jumps = stay < left
            active, left, now = active[jumps], (left - stay)[jumps], now[jumps]
            draws = rng.random(len(active)) * self.exit_rates[now]
            states[active] = (draws[:, None] >= self._thresholds[now]).sum(axis=1)
        return spent / duration

    def normal_shares(self, count: int, rate: float, rng: np.random.Generator) -> Floats:
        """A negative share becomes 0, and the rest are scaled to add up to 1."""
        spread = self.covariance / rate
        shares = rng.multivariate_normal(self.stationary, spread, count, "ignore").clip(0)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))


class LatentModel:
    """Blocks of nodes, each of which moves between topics and idleness by its block's chain.

    Parameters
    ----------
    sizes
        The number of nodes in each block.
    generators
        For each block, a square matrix of rates between K topics and, last, the idle state.
    changed
        The generator of the last block after the change. By default nothing changes.

    Examples
    --------
    >>> model = LatentModel([100], [[[-3, 1, 2], [1, -2, 1], [0.5, 0.5, -1]]])
    >>> model.first_approximation().null.round(4).tolist()
    [[0.0865]]
    >>> model.null[0].covariance.diagonal()[:2].round(4).tolist()
    [0.0806, 0.1433]
    """

    def __init__(
        self, sizes: Iterable[int], generators: ArrayLike, changed: ArrayLike | None = None
    ) -> None:
        self.sizes, matrices = check_sizes(sizes), numbers("generators", generators)
        states = max(matrices.shape[-1:], default=0)
        if states < 2 or matrices.shape != (len(self.sizes), states, states):
            raise InputError(
                f"generators must hold a square matrix, 2 by 2 or more, for each of the "
                f"{len(self.sizes)} blocks, but has shape {matrices.shape}"
            )
        last = matrices[-1] if changed is None else numbers("changed", changed)
        if last.shape != (states, states):
            raise InputError(f"changed must be {states} by {states}, as the generators are")
        self.null = [Chain(matrix) for matrix in matrices]
        self.alternative = [*self.null[:-1], Chain(last)]

    def first_approximation(self) -> BlockModel:
        """The block model that the graphs follow, topics aside, as the rate grows."""
        hypotheses = self.null, self.alternative
        positions = (np.array([chain.stationary[:-1] for chain in each]) for each in hypotheses)
        return BlockModel(self.sizes, *(np.minimum(x @ x.T, 1) for x in positions))


@dataclass(frozen=True, eq=False)
class LatentSeries(SimulatedSeries):
    """Its `events` also have the column ``topic``."""

    positions: Floats = field(repr=False)
    """By window, node and topic: the share of the window that the node spent on the topic."""


def latent_series(
    model: LatentModel,
    *,
    windows: int = 60,
    at: int | None = None,
    rate: float = 1.0,
    approximation: Literal["first", "second"] | None = None,
    seed: Seed = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> LatentSeries:
    """Undirected graphs in which two nodes talk about a topic if both spend time on it.

    The chance of an edge of a topic is the product of the two nodes' shares of the window on that
    topic. A pair has at most one edge in a window. Chains start in their stationary state.

    Parameters
    ----------
    at
        The first window that the changed generator affects; by default five sixths of the way.
    rate
        Multiplies every generator.
    approximation
        ``"first"`` fixes the shares at their long-run values, and ``"second"`` draws them from a
        normal distribution around those. By default the chains are run.
    """
    if not isinstance(model, LatentModel):
        raise InputError(f"model must be a simulate.LatentModel, not {type(model).__name__}")
    if approximation is not None:
        check_choice("approximation", approximation, ("first", "second"))
    rng, windows = rng_of(seed), check_windows(windows)
    at, rate = change_point(at, windows), check_number("rate", rate, least=1e-9)
    blocks, topics = model.first_approximation(), len(model.null[0].generator) - 1
    check_size(blocks._edges_in(at, windows - at), "edges")
    check_size(windows * sum(model.sizes) * topics, "shares of time")
    fastest = max(chain.exit_rates.max() for chain in model.null + model.alternative)
    if approximation is None and rate * fastest > _MOST_JUMPS:
        raise InputError(
            f"a chain would jump over {_MOST_JUMPS:,} times a window; use approximation='second'"
        )

    def shares(chain: Chain, states: Integers) -> Floats:
        if approximation == "first":
            return np.tile(chain.stationary, (len(states), 1))
        if approximation == "second":
            return chain.normal_shares(len(states), rate, rng)
        return chain.run(states, rate, rng)

    starts = zip(model.null, model.sizes, strict=True)
    states = [rng.choice(topics + 1, size, p=chain.stationary) for chain, size in starts]
    positions, edges = np.empty((windows, sum(model.sizes), topics)), []
    with running(n_jobs, progress) as job, running(job.threads, False):
        for window in range(windows):
            chains = model.null if window < at else model.alternative
            positions[window] = np.vstack(list(map(shares, chains, states)))[:, :-1]
            edges.append(_topic_edges(positions[window], window, rng))
            if job.progress is not None:
                job.progress("drawing graphs", window + 1, windows)
    events = dict(zip(("source", "target", "time", "topic"), np.hstack(edges), strict=True))
    group = np.flatnonzero(blocks.block == len(model.sizes) - 1).tolist()
    is_steady = np.array_equal(model.null[-1].generator, model.alternative[-1].generator)
    plants = [] if is_steady else [Plant(range(at, windows), "group", group)]
    return LatentSeries(events, plants, blocks.block, windows, False, positions)


def _topic_edges(positions: Floats, window: int, rng: np.random.Generator) -> Integers:
    """Four rows: sources, targets, the window and topics.

    Nodes whose busy shares are within a factor of two form a block. That block model bounds every
    pair's chance, and its edges are thinned; about one in 4K, or more, is kept.
    """
    busy = positions.sum(axis=1).clip(0, 1)
    order = np.argsort(-busy, kind="stable")
    scales = -np.frexp(np.maximum(busy[order], 2.0**-32))[1]
    _, firsts, sizes = np.unique(scales, return_index=True, return_counts=True)
    tops = busy[order[firsts]]
    tails, heads, time = block_edges(sizes, np.outer(tops, tops), range(window, window + 1), rng)
    bound = np.repeat(tops, sizes)
    draws = rng.random(len(tails)) * bound[tails] * bound[heads]
    tails, heads = order[tails], order[heads]
    topic = (draws[:, None] >= (positions[tails] * positions[heads]).cumsum(axis=1)).sum(axis=1)
    ends = np.minimum(tails, heads), np.maximum(tails, heads)
    return np.array([*ends, time, topic])[:, topic < positions.shape[1]]
