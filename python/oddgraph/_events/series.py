"""A graph that changes over time, as one simple graph for each window."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import timedelta, tzinfo
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np

from .. import _core
from .._graph.edges import vary
from .._graph.graph import Aggregate, Graph, as_graph
from .._table.durations import Duration, parse_length, spelled
from .._table.reading import read_time
from .._table.schema import Schema
from .._util.arrays import Array, frozen
from .._util.errors import InputError
from .._util.jobs import current_job
from .._util.words import counted, describe_cleaning
from .blocks import Windows
from .events import Events, Selection, read_log
from .nodes import NodeMap, Shape, in_windows
from .strays import Axis, Strays, find_strays, may_have_strays, outermost
from .windows import BEFORE_ORIGIN, Grid, candidate_windows, choose_grid

Builder: TypeAlias = Callable[[Shape, Selection], tuple[Windows, NodeMap]]


class GraphSeries(Aggregate):
    """Events cut into windows of time. In each, loops are dropped and repeats merge.

    Parameters
    ----------
    events
        A data frame or a mapping of columns: ``source``, ``target``, ``time`` and, optionally,
        ``weight``. Or an `EventLog`, whose options are then the defaults.
    window
        A duration (``"15min"``, ``"1w"``, ``"1mo"``, a timedelta), or a number where times are
        plain numbers. Beside a duration, numbers are Unix times, or dates such as 20241231. By
        default small whole numbers are one step each, and otherwise a window is chosen.
    origin
        The start of the first window; earlier events are dropped. By default the first event,
        floored to the calendar or to a multiple of the window.
    tz
        The zone of times that name none, and of the calendar that days and longer windows follow.
        By default UTC.
    directed
        Whether an event leads from its source to its target, as it does by default.
    bipartite
        Whether sources and targets are two sides, as in `Graph`.
    weights
        A number for each event, or the name of a column. By default a column named ``weight``
        or ``amount``, or else 1. False counts events.
    by
        The name of a column, such as a topic. `scan` then judges each node's events under each of
        its values apart.
    **options
        How the table is read. ``source``, ``target``, ``time``, ``zone`` and ``currency`` name
        columns. ``decimal``, ``day_first`` and ``time_format`` settle doubtful text. ``rates``
        gives the value of each currency. ``missing_ids`` lists the cells that are no id,
        ``verbatim=True`` keeps ids as they are spelled, and ``skip_bad_rows=True`` leaves out
        and counts the rows that would be refused.

    Examples
    --------
    >>> events = {"source": ["ann", "bo"], "target": ["bo", "cy"], "time": [1, 3]}
    >>> series = GraphSeries(events)
    >>> series.start.tolist(), [graph.n_edges for graph in series]
    ([1, 2, 3], [1, 0, 1])
    """

    _early, _is_window_chosen, _schema = 0, False, Schema()
    _core: Windows
    # Only `scan` minds, and by then the table is gone.
    _negative_weight: str | None = None

    def __init__(
        self,
        events: Any,
        *,
        window: str | float | timedelta | None = None,
        origin: Any = None,
        tz: str | tzinfo | None = None,
        directed: bool | None = None,
        bipartite: bool | None = None,
        weights: Any = None,
        by: Hashable | None = None,
        **options: Any,
    ) -> None:
        self._take_shape(events, directed, bipartite, is_directed=True)
        reading = read_log(events, weights, options | {"tz": tz, "by": by})
        widths = candidate_windows(reading) if window is None else [parse_length(window, "window")]
        reading = reading.on_axis(widths[0]).certain()
        given, schema = Events.read(reading), reading.schema
        start, kept, rows = read_time(origin, "origin", schema, widths[0]), given, None
        if start is not None:
            is_kept = Grid.starting_at(start, widths[0], schema.tz).locate(given.times) >= 0
            if not is_kept.any():
                raise InputError(BEFORE_ORIGIN)
            if not is_kept.all():
                # An id that only dropped events name is no node: it would count as a silent one.
                kept, rows = given.take(is_kept).compact(), np.flatnonzero(is_kept)
        strays = None
        if isinstance(widths[0], Duration) and may_have_strays(kept.times):
            outer = outermost(kept.times)
            table = reading.table.take(outer if rows is None else rows[outer])
            strays = find_strays(kept.times[outer], len(kept), table.place)
        usual = Selection(strays and strays.span).of(kept)
        grid_of = partial(Grid.from_either, start, usual.times.min().item(), zone=schema.tz)
        grid = choose_grid(usual, widths, grid_of, directed=self.directed)
        grid = grid.reaching_back_to(kept.times.min().item()) if strays else grid
        self._schema, self._provenance = schema, reading.provenance
        axis = Axis.of(grid, kept.times.max().item(), strays)
        self._build(
            kept, axis, Shape(self.directed, self.bipartite, schema.by, schema.verbatim), strays
        )
        self._early, self._is_window_chosen = len(given) - len(kept), len(widths) > 1
        self._negative_weight = reading.negative_weight()

    @classmethod
    def from_graphs(cls, graphs: Iterable[Any]) -> Self:
        """A series with one window for each graph, numbered from 0. Nodes are matched by id."""
        if not isinstance(graphs, Iterable):
            raise InputError(f"graphs must be a sequence of graphs, not {type(graphs).__name__}")
        windows = [as_graph(graph) for graph in graphs]
        if not windows:
            raise InputError("a series needs at least one graph")
        if len({graph.directed for graph in windows}) > 1:
            raise InputError("the graphs must be all directed or all undirected")
        if any(graph.bipartite for graph in windows):
            raise InputError("a series cannot hold two-sided graphs; give each side its own ids")
        batches = []
        for step, graph in enumerate(windows):
            tails, heads, weights = graph._core.edges()
            times = np.full(len(tails), step)
            weighted = weights if graph._has_weights or (weights != 1).any() else None
            batches.append(Events(graph._ids.ascending, tails, heads, times, weighted))
        events = Events.joined(batches)
        series = cls._of_steps(events, len(windows), directed=windows[0].directed)
        if events.weights is not None and (is_negative := events.weights < 0).any():
            series._negative_weight = (
                f"graph {events.times[is_negative][0]} has a negative weight; scan needs weights "
                "of 0 or more, so build the graphs with weights=False"
            )
        return series

    @classmethod
    def _of_steps(cls, events: Events, count: int, *, directed: bool) -> Self:
        """The times are the numbers of the windows."""
        series = cls.__new__(cls)
        series._build(events, Axis(Grid(1, 0), count), Shape(directed), None)
        return series

    def _build(self, events: Events, axis: Axis, shape: Shape, strays: Strays | None) -> None:
        def build(shape: Shape, selection: Selection) -> tuple[Windows, NodeMap]:
            own = selection.of(events)
            return in_windows(own, axis.locate(own.times), axis.count, shape)

        self._events, self._has_weights = len(events), vary(events.weights)
        self._adopt(build, shape, axis, strays)

    def _adopt(self, build: Builder, shape: Shape, axis: Axis, strays: Strays | None) -> None:
        """`_judged` and its `_node_map` are split by the column `by`, and have no stray dates.

        `_core` is whole, so it counts the events if that column keeps currencies apart.
        """
        is_summable = len(self._schema.currencies) < 2
        self._core, nodes = whole = build(shape._replace(by=None), Selection(None, is_summable))
        is_same = shape.by is None and strays is None
        judged = whole if is_same else build(shape, Selection(strays and strays.span))
        self._judged, self._node_map = judged
        self._ids, (self._directed, self._bipartite, *_) = nodes.ids, shape
        self._grid, self._start = axis.by_position(), frozen(axis.starts())
        self._has_weights &= is_summable
        if strays is not None:
            gap = ["the empty windows beside them left out"] * (axis.numbers is not None)
            remarks = (*self._provenance.remarks, strays.remark, *gap)
            self._provenance = self._provenance._replace(remarks=remarks)

    @property
    def start(self) -> Array:
        """When each window starts: numbers, or datetime64 in UTC."""
        return self._start

    @property
    def in_memory(self) -> bool:
        """False if the events stay in their Parquet files, to be read when they are needed."""
        return isinstance(self._core, _core.Series)

    @property
    def window(self) -> str | float:
        """The length of a window, as given or as chosen."""
        return spelled(self._grid.width)

    @property
    def dropped_early(self) -> int:
        """The number of events before the origin."""
        return self._early

    def __len__(self) -> int:
        return len(self._start)

    def __getitem__(self, window: int) -> Graph:
        """The graph of one window, on all the nodes of the series."""
        edges = self._core.edges(range(len(self))[window])
        core = _core.Graph(len(self._ids), self.directed, edges, current_job())
        return Graph._from_core(
            core, self._ids, directed=self.directed, has_weights=self._has_weights
        )

    def __iter__(self) -> Iterator[Graph]:
        return map(self.__getitem__, range(len(self)))

    def _contents(self) -> str:
        events = self._counted(self._events + self._early, "event")
        sizes = f"{events}, {counted(len(self._ids), 'node')}, {counted(len(self), 'window')}"
        if self._is_window_chosen:
            sizes += f" of {self.window} (chosen automatically)"
        early = [f"{self._early:,} before the origin dropped"] if self._early else []
        repeats = self.merged_repeats if self.in_memory else 0
        cleaning = describe_cleaning(self.dropped_loops, repeats, "event")
        stored = [] if self.in_memory else ["left on disk, so repeats are merged uncounted"]
        return self._with_remarks(sizes, *early, *cleaning, *stored)


def as_series(series: Any) -> GraphSeries:
    if isinstance(series, list | tuple):
        return GraphSeries.from_graphs(series)
    return series if isinstance(series, GraphSeries) else GraphSeries(series)
