"""Logs and series from files."""

from dataclasses import replace
from datetime import timedelta, tzinfo
from typing import Any, Literal

import numpy as np

from .._graph.edges import EdgeSource, vary
from .._io import parquet
from .._io.data_file import DataFile
from .._io.reading import read_table
from .._io.request import Request
from .._table.durations import parse_length
from .._table.reading import Provenance, Reading, read_time
from .._table.schema import Schema
from .._util.errors import InputError, check_flag
from .._util.files import FilePath
from .._util.jobs import Workers
from .blocks import StoredWindows, Windows
from .log import EventLog
from .nodes import NodeMap, Shape
from .series import GraphSeries
from .survey import StoredLog, survey
from .windows import Grid, count_windows

_SAMPLE = 10_000
_MOST_ROWS_IN_MEMORY = 30_000_000


def read_events(
    events: FilePath,
    *,
    directed: bool = True,
    bipartite: bool | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    **options: Any,
) -> EventLog:
    """Read a log, and keep its single events with all their columns.

    The options are those of `read_series`, less ``window``, ``origin``, ``in_memory`` and
    ``executor``. The log needs no times, and ``time=False`` leaves them unread.
    """
    request = Request("events", Schema().with_options(**options), header, sheet, keeps_rows=True)
    reading = Reading.of(read_table(DataFile.at(events), request), request.schema)
    return EventLog(EdgeSource(reading, directed, bipartite))


def read_series(
    events: FilePath,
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
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    in_memory: bool | None = None,
    executor: Any = None,
) -> GraphSeries:
    """Read a log of who contacted whom and when: delimited text, Parquet, JSON Lines or a workbook.

    Parameters
    ----------
    time
        A column that lacks the usual name.
    in_memory
        False leaves a Parquet log on disk, to be read a block at a time; it needs a ``window``.
        That is the default beside an ``executor``, and past 30 million rows.
    executor
        A ``concurrent.futures.Executor`` or a Dask client, whose workers check a Parquet log.

    The other options are those of `read_graph` and `GraphSeries`.
    """
    file, workers = DataFile.at(events), Workers.of(executor, None)
    roles = {"source": source, "target": target, "time": time, "weight": weight, "by": by}
    schema = Schema().with_options(tz=tz, decimal=decimal, day_first=day_first, **roles)
    request = Request("events", schema, header, sheet)
    if fragments := _left_on_disk(file, window, in_memory, has_executor=executor is not None):
        log = StoredLog(request, parse_length(window, "window"))
        shape = check_flag("directed", directed), check_flag("bipartite", bipartite or False)
        return _opened(file, log, fragments, origin, shape, workers)
    reading = Reading.of(read_table(file, request), schema)
    return GraphSeries(EdgeSource(reading, directed, bipartite), window=window, origin=origin)


def _opened(
    file: DataFile,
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
    schema = found.log.request.schema
    first = min(own.earliest.min().item() for own in found.zone_maps)
    start = read_time(origin, "origin", schema, log.width)
    grid = Grid.from_either(start, first, log.width, schema.tz)
    count = count_windows(grid, max(own.latest.max().item() for own in found.zone_maps))

    def build(shape: Shape) -> tuple[Windows, NodeMap]:
        windows = StoredWindows(found, fragments, count, grid, shape)
        return windows, windows.node_map

    series = GraphSeries.__new__(GraphSeries)
    series._adopt(build, Shape(*shape, schema.by), count, grid)
    series._events, series._early = sum(map(len, fragments)) - found.early, found.early
    series._has_weights = vary(np.array(found.weight_range))
    series._schema, series._negative_weight = schema, found.negative_weight
    note = schema.describe(replace(sample.table, notes=(parquet.described(file),)))
    series._provenance = Provenance(tuple(file.members()), (note,))
    return series


def _left_on_disk(
    file: DataFile, window: Any, in_memory: bool | None, *, has_executor: bool
) -> list[parquet.Fragment]:
    """Nothing if the log is to be held in memory."""
    if in_memory is not None and check_flag("in_memory", in_memory):
        return []
    is_asked = in_memory is not None
    if file.kind != "parquet" or file.content is not None or file.compression is not None:
        if is_asked:
            file.fail("only a Parquet file or folder can stay on disk; save the log as Parquet")
        return []
    if window is None:
        if is_asked or has_executor:
            file.fail("a log that stays on disk needs a window, such as 1h")
        return []
    fragments = list(parquet.fragments_of(file))
    is_large = sum(map(len, fragments)) > _MOST_ROWS_IN_MEMORY
    return fragments if is_asked or has_executor or is_large else []
