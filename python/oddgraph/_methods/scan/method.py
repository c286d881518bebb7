"""`scan`, for a whole log."""

from typing import Any

from ... import _core
from ..._events.series import as_series
from ..._util.jobs import Workers, running
from .blocks import judge_in_blocks
from .result import ScanResult
from .settings import Rules, series_scan_settings
from .suspects import WindowScores


def scan(
    series: Any,
    *,
    alpha: float = 0.01,
    period: Any = None,
    ignore: Any = None,
    clean_until: Any = None,
    executor: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> ScanResult:
    """Say when something odd happened, around whom, and why.

    Each node's activity is compared with its own past, and each window's oddest node with those of
    earlier windows. The first 30 windows with events only serve as that past.

    Parameters
    ----------
    series
        A `GraphSeries`, an `EventLog`, a table of events, or a list of graphs.
    alpha
        The share of normal windows that may alert. It changes no score or p-value.
    period
        The length of a cycle: a duration such as ``"1w"``, or a number of windows. Each node is
        then compared with its past at the same point of the cycle.
    ignore
        Ids whose events are left out, such as known scanners and mailing lists.
    clean_until
        A time before which nothing was wrong. Those windows are not judged, and they alone decide
        what is rare.
    executor
        A ``concurrent.futures.Executor`` or a Dask client, whose workers take blocks of windows.
        Never changes the result.
    n_jobs
        Threads; all cores by default, or one for each task of an executor.
    progress
        Whether to draw a progress bar. By default, only on a terminal and after a second.

    Examples
    --------
    >>> quiet = [("ann", "bo"), ("bo", "cy")]
    >>> burst = [("cy", name) for name in ("di", "ed", "flo", "gus", "hal")]
    >>> result = scan([quiet] * 50 + [quiet + burst])
    >>> result.alert.nonzero()[0].tolist(), result.suspects(50)[0]
    ([50], 'cy')
    """
    options = {"alpha": alpha, "period": period, "ignore": ignore, "clean_until": clean_until}
    with running(n_jobs, progress) as job:
        series, workers = as_series(series), Workers.of(executor, n_jobs)
        settings = series_scan_settings(series, options)
        windows, node_map = series._judged, series._node_map
        rules = Rules.of(settings, series._grid, node_map)
        if executor is None and isinstance(windows, _core.Series):
            run = rules.run(range(len(series)))
            scores = WindowScores(**_core.Engine().judge(windows, run, job))
        else:
            scores = judge_in_blocks(windows, rules, workers)
    return ScanResult.of_series(series, scores, settings)
