"""Logs and series from files."""

from dataclasses import replace
from datetime import timedelta, tzinfo
from typing import Any, Literal

import numpy as np

from .._graph.edges import EdgeSource, vary
from .._io import parquet
from .._io.reading import read_table
from .._io.request import Request
from .._io.sources import Paths, Source
from .._table.durations import Duration, parse_length
from .._table.reading import Provenance, Reading, read_time
from .._table.schema import Schema
from .._table.tallies import in_words
from .._util.arrays import Array
from .._util.errors import InputError, check_flag
from .._util.jobs import Workers
from .blocks import StoredWindows, Windows
from .events import Selection
from .log import EventLog
from .nodes import NodeMap, Shape
from .series import GraphSeries
from .strays import Axis, Strays, find_strays
from .survey import StoredLog, Survey, survey
from .windows import BEFORE_ORIGIN, Grid

_SAMPLE = 10_000
_MOST_ROWS_IN_MEMORY = 30_000_000


def read_events(
    events: Paths,
    *,
    directed: bool = True,
    bipartite: bool | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    quotes: bool | None = None,
    **options: Any,
) -> EventLog:
    """Read a log, and keep its single events with all their columns.

    The options are those of `read_series`, less ``window``, ``origin``, ``in_memory`` and
    ``executor``. The log needs no times, and ``time=False`` leaves them unread.
    """
    schema = Schema().with_options(**options)
    request = Request("events", schema, header, sheet, quotes, keeps_rows=True)
    if (table := read_table(Source.at(events, schema.encoding), request)).rows == 0:
        table.fail("there are no events below the header")
    return EventLog(EdgeSource(Reading.of(table, schema), directed, bipartite))


def read_series(
    events: Paths,
    *,
    window: str | float | timedelta | None = None,
    origin: Any = None,
    tz: str | tzinfo = "UTC",
    source: str | None = None,
    target: str | None = None,
    time: str | None = None,
    weight: str | Literal[False] | None = None,
    directed: bool = True,
    bipartite: bool | None = None,
    by: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    quotes: bool | None = None,
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    in_memory: bool | None = None,
    executor: Any = None,
    **options: Any,
) -> GraphSeries:
    """Read a log of who contacted whom and when: delimited text, Parquet, JSON Lines or a workbook.

    Parameters
    ----------
    events
        A file, a folder, a pattern such as ``logs/*.csv``, or a list of those.
    time
        A column that lacks the usual name.
    in_memory
        False leaves a Parquet log on disk, to be read a block at a time; it needs a ``window``.
        That is the default beside an ``executor``, and past 30 million rows.
    executor
        A ``concurrent.futures.Executor`` or a Dask client, whose workers check a Parquet log.

    The other options are those of `read_graph` and `GraphSeries`.
    """
    roles = {"source": source, "target": target, "time": time, "weight": weight, "by": by}
    schema = Schema().with_options(tz=tz, decimal=decimal, day_first=day_first, **roles | options)
    files, workers = Source.at(events, schema.encoding), Workers.of(executor, None)
    request = Request("events", schema, header, sheet, quotes)
    if fragments := _left_on_disk(files, window, in_memory, has_executor=executor is not None):
        log = StoredLog(request, parse_length(window, "window"))
        shape = check_flag("directed", directed), check_flag("bipartite", bipartite or False)
        return _opened(files, log, fragments, origin, shape, workers)
    reading = Reading.of(read_table(files, request), schema)
    return GraphSeries(EdgeSource(reading, directed, bipartite), window=window, origin=origin)


def _opened(
    source: Source,
    log: StoredLog,
    fragments: list[parquet.Fragment],
    origin: Any,
    shape: tuple[bool, bool],
    workers: Workers,
) -> GraphSeries:
    """A series whose events stay on disk."""
    # From the middle, since a sorted log starts with its stray times.
    middle = fragments[len(fragments) // 2]
    skipped = max(len(middle) - _SAMPLE, 0) // 2
    sample, _ = log.read(middle.narrowed(skipped, skipped + _SAMPLE))
    found = survey(log.with_schema(sample.schema), fragments, origin, workers)
    if found.doubt is not None:
        raise InputError(found.doubt)
    schema, remarks = found.log.request.schema, tuple(in_words(found.tallies))
    if not found.events:
        nothing = "; ".join([f"{source.origin}: no event remains", *remarks])
        raise InputError(BEFORE_ORIGIN if found.early else nothing)
    times = np.concatenate([own for own, _ in found.outermost])
    strays = _strays(found, times) if isinstance(log.width, Duration) else None
    start, first = read_time(origin, "origin", schema, log.width), times.min().item()
    grid = Grid.from_either(start, strays.span[0] if strays else first, log.width, schema.tz)
    axis = Axis.of(grid.reaching_back_to(first), times.max().item(), strays)

    def build(shape: Shape, selection: Selection) -> tuple[Windows, NodeMap]:
        windows = StoredWindows(found, fragments, axis, shape, selection)
        return windows, windows.node_map

    series = GraphSeries.__new__(GraphSeries)
    series._events, series._early = found.events, found.early
    series._has_weights = vary(np.array(found.weight_range))
    series._schema, series._negative_weight = schema, found.negative_weight
    note = schema.describe(replace(sample.given, notes=(*sample.given.notes, *source.notes)))
    series._provenance = Provenance(source.paths, (note,), remarks)
    series._adopt(build, Shape(*shape, schema.by, schema.verbatim), axis, strays)
    return series


def _strays(found: Survey, times: Array) -> Strays | None:
    ends = np.cumsum([len(own) for own, _ in found.outermost])

    def place(position: int) -> str:
        part = int(ends.searchsorted(position, "right"))
        return found.outermost[part][1].place(position - int(ends[part]))

    return find_strays(times, found.events, place)


def _left_on_disk(
    source: Source, window: Any, in_memory: bool | None, *, has_executor: bool
) -> list[parquet.Fragment]:
    """Nothing if the log is to be held in memory."""
    if in_memory is not None and check_flag("in_memory", in_memory):
        return []
    is_asked, problem = in_memory is not None, None
    if not source.is_parquet:
        problem = is_asked and "only Parquet files can stay on disk; save the log as Parquet"
    elif window is None:
        problem = (
            is_asked or has_executor
        ) and "a log that stays on disk needs a window, such as 1h"
    if problem:
        raise InputError(f"{source.origin}: {problem}")
    fragments = list(parquet.fragments_of(source)) if problem is None else []
    is_large = sum(map(len, fragments)) > _MOST_ROWS_IN_MEMORY
    return fragments if is_asked or has_executor or is_large else []
