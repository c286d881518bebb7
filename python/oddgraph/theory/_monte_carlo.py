"""The power of any scan statistic, by simulation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from .. import _core
from .._methods.scan_statistic.settings import (
    StatisticSettings,
    statistic_settings,
)
from .._util.arrays import Floats
from .._util.errors import check_count, check_level
from .._util.jobs import Workers, current_job, report, running
from ..simulate._blocks import BlockModel, check_model
from ..simulate._settings import Seed, check_size, check_windows, core_seed, rng_of
from ._limits import Locality, randomised_power

# The replicates in one task for an executor.
_BLOCK = 200


@dataclass(frozen=True, eq=False)
class MonteCarloPower:
    power: float
    interval: tuple[float, float]
    """It allows for the error of the critical value too."""
    critical_value: float
    null: Floats = field(repr=False)
    """The statistic of each replicate, without the change."""
    alternative: Floats = field(repr=False)
    """The same with it."""


def monte_carlo_power(
    model: BlockModel,
    *,
    k: int = 0,
    tau: int = 1,
    ell: int = 0,
    locality: Locality = "us",
    alpha: float = 0.05,
    replicates: int = 10_000,
    confidence: float = 0.95,
    seed: Seed = 0,
    executor: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> MonteCarloPower:
    """Estimate the chance that `scan_statistic` detects a model's change in its first window.

    Each replicate draws ``tau + ell`` graphs from the null, and ends them twice: with a graph from
    the null, which sets the critical value, and with one from the alternative. The test is
    randomised at the critical value, so that its size is ``alpha``.

    Parameters
    ----------
    k, tau, ell, locality
        As in `scan_statistic`.
    confidence
        The level of the interval.
    seed
        It fixes the answer, whatever ``executor`` and ``n_jobs`` are.
    executor
        A `concurrent.futures.Executor` or a Dask client, to run blocks of replicates on.
    n_jobs
        Threads; all cores by default. Each task of an executor uses one.
    progress
        Whether to draw a progress bar. By default, only on a terminal and after a second.

    Examples
    --------
    >>> model = BlockModel.homogeneous(p=0.05, q=0.3, sizes=(180, 20))
    >>> low, high = monte_carlo_power(model, k=1, replicates=500).interval
    >>> 0.5 < low < high < 0.8
    True
    """
    settings = statistic_settings(k, "all", False, locality, tau, ell, False)
    alpha, confidence = check_level("alpha", alpha), check_level("confidence", confidence)
    check_size(check_count("replicates", replicates, least=1), "replicates")
    windows = check_windows(settings.tau + settings.ell + 1)
    check_size(check_model(model)._edges_in(windows, 1), "edges in a replicate")
    # The core seeds each replicate by its number, so any process can draw any of them.
    draw = partial(_replicates, model, settings, core_seed(rng_of(seed)))
    with running(n_jobs, progress):
        pairs = draw(0, replicates) if executor is None else _elsewhere(draw, replicates, executor)
    return _estimate(pairs[0::2], pairs[1::2], alpha, confidence)


def _replicates(
    model: BlockModel, of: StatisticSettings, seed: int, start: int, stop: int
) -> Floats:
    arrays = model.sizes, model.null.ravel().tolist(), model.alternative.ravel().tolist()
    return _core.replicate_statistics(*arrays, of, start, stop, seed, current_job())


def _elsewhere(draw: Callable[[int, int], Floats], count: int, executor: Any) -> Floats:
    tasks = [partial(draw, first, min(first + _BLOCK, count)) for first in range(0, count, _BLOCK)]
    answers = []
    for answer in Workers.of(executor, None).map(tasks):
        answers.append(answer)
        report("simulating", len(answers), len(tasks))
    return np.concatenate(answers)


def _estimate(
    null: Floats, alternative: Floats, alpha: float, confidence: float
) -> MonteCarloPower:
    count, values = len(null), np.union1d(null, alternative)
    null_tail, tail = (
        (count - np.sort(sample).searchsorted(values, "right")) / count
        for sample in (null, alternative)
    )
    power = randomised_power(null_tail, tail, alpha)
    # Two errors add in squares: that of the share rejected, and that of the size behind it.
    below, above = (
        math.hypot(bound - power, randomised_power(null_tail, tail, size) - power)
        for bound, size in zip(
            _wilson(power, count, confidence), _wilson(alpha, count, confidence), strict=True
        )
    )
    interval = max(power - below, 0.0), min(power + above, 1.0)
    critical = float(values[np.argmax(null_tail <= alpha)])
    return MonteCarloPower(power, interval, critical, null, alternative)


def _wilson(share: float, count: int, confidence: float) -> tuple[float, float]:
    added = NormalDist().inv_cdf((1 - confidence) / 2) ** 2 / count
    centre, reach = share + added / 2, math.sqrt(added * (share * (1 - share) + added / 4))
    return (centre - reach) / (1 + added), (centre + reach) / (1 + added)
