"""Which statistic to use: "us" against "them", and power against computing time."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._methods.scan_statistic.method import scan_statistic
from .._util.arrays import Floats
from .._util.errors import InputError
from .._util.jobs import report, running
from ..simulate._blocks import BlockModel, block_series
from ..simulate._settings import check_size, check_sizes, numbers
from ._limits import Locality, Method, limit
from ._monte_carlo import monte_carlo_power

_LOCALITIES: tuple[Locality, Locality] = ("us", "them")
_DEFAULT_STATISTIC = {"k": 0, "tau": 1, "ell": 0, "locality": "us"}
_TIMED_WINDOWS = 10


@dataclass(frozen=True, eq=False)
class PowerMap:
    """Matrices have a row for each ``h`` and a column for each ``q``."""

    h: Floats
    q: Floats
    us: Floats
    them: Floats

    @property
    def difference(self) -> Floats:
        """Negative where "them" is the more powerful."""
        return self.us - self.them


def power_map(
    *,
    p: float = 0.1,
    h: ArrayLike | None = None,
    q: ArrayLike | None = None,
    sizes: Iterable[int] = (870, 65, 65),
    alpha: float = 0.05,
    method: Method = "exact",
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PowerMap:
    """The `limit` power of both statistics over a grid of `BlockModel.heterogeneous` models.

    ``h`` and ``q`` are each 30 values from ``p`` to 1 by default. It runs on one thread.

    Examples
    --------
    >>> powers = power_map(h=[0.1, 0.5], q=[0.3])
    >>> powers.difference.round(2).tolist()
    [[-0.12], [0.04]]
    """
    sizes = BlockModel.heterogeneous(p=p, h=p, q=p, sizes=check_sizes(sizes)).sizes
    rows, columns = (
        np.linspace(p, 1, 30) if values is None else numbers(name, values).ravel()
        for name, values in (("h", h), ("q", q))
    )
    check_size(cells := len(rows) * len(columns), "models")
    powers = np.empty((2, cells))
    with running(n_jobs, progress):
        for cell, (busy, changed) in enumerate(product(rows.tolist(), columns.tolist())):
            model = BlockModel.heterogeneous(p=p, h=busy, q=changed, sizes=sizes)
            limits = (limit(model, locality=each, method=method) for each in _LOCALITIES)
            powers[:, cell] = [each.power(alpha) for each in limits]
            report("mapping power", cell + 1, cells)
    return PowerMap(rows, columns, *powers.reshape(2, len(rows), len(columns)))


@dataclass(frozen=True)
class PowerAndCost:
    k: int
    tau: int
    ell: int
    locality: str
    power: float
    interval: tuple[float, float]
    seconds: float
    """The processor time that `scan_statistic` takes for one window, on one thread."""


def power_and_cost(
    model: BlockModel,
    *,
    statistics: Iterable[Mapping[str, Any]] | None = None,
    replicates: int = 1000,
    **options: Any,
) -> list[PowerAndCost]:
    """The Monte Carlo power of several statistics on one model, and the time that each takes.

    Parameters
    ----------
    statistics
        Each a mapping of some of ``k``, ``tau``, ``ell`` and ``locality``, whose defaults are those
        of `monte_carlo_power`. By default "us" and "them" for k of 0, 1 and 2.
    options
        The other options of `monte_carlo_power`, such as ``seed``, ``n_jobs`` and ``progress``.
    """
    if statistics is None:
        statistics = [{"k": k, "locality": each} for k in range(3) for each in _LOCALITIES]
    rows = []
    for given in statistics if np.iterable(statistics) else [statistics]:
        if not (isinstance(given, Mapping) and given.keys() <= _DEFAULT_STATISTIC.keys()):
            raise InputError(
                f"statistics must list mappings of k, tau, ell and locality, but has {given!r}"
            )
        statistic = {**_DEFAULT_STATISTIC, **given}
        found = monte_carlo_power(model, replicates=replicates, **statistic, **options)
        seconds = _seconds_per_window(model, statistic)
        rows.append(
            PowerAndCost(**statistic, power=found.power, interval=found.interval, seconds=seconds)
        )
    return rows


def _seconds_per_window(model: BlockModel, statistic: dict[str, Any]) -> float:
    windows = statistic["tau"] + _TIMED_WINDOWS
    null = BlockModel(model.sizes, model.null)
    series, times = block_series(null, windows=windows, progress=False).series, []
    for _ in range(3):
        start = time.process_time()
        scan_statistic(series, **statistic, n_jobs=1, progress=False)
        times.append(time.process_time() - start)
    # "Us" also counts edges in the windows that only serve as the past.
    return float(min(times) / (windows if statistic["locality"] == "us" else _TIMED_WINDOWS))
