"""A graph that changes over time, as one simple graph for each window."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import timedelta, tzinfo
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np

from .. import _core
from .._graph.edges import vary
from .._graph.graph import Aggregate, Graph, as_graph
from .._table.durations import parse_length, spelled
from .._table.reading import read_time
from .._table.schema import Schema
from .._util.arrays import Array, frozen
from .._util.errors import InputError
from .._util.jobs import current_job
from .._util.words import counted, describe_cleaning
from .blocks import Windows
from .events import Events, read_log
from .nodes import NodeMap, Shape, in_windows
from .windows import Grid, candidate_windows, choose_grid, count_windows

Builder: TypeAlias = Callable[[Shape], tuple[Windows, NodeMap]]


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
    source, target, time
        Columns that lack the usual names.
    decimal, day_first
        For text that leaves it in doubt: its decimal mark, and whether 01/02/2024 is in February.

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
        reading, times = reading.on_axis(widths[0])
        given, schema = Events.read(reading.certain(), times), reading.schema
        start = read_time(origin, "origin", schema, widths[0])
        grid_of = partial(Grid.from_either, start, times.min().item(), zone=schema.tz)
        grid = choose_grid(given, widths, grid_of, directed=self.directed)
        count = count_windows(grid, times.max().item())
        kept, window_of = given, grid.locate(times)
        if not (is_kept := window_of >= 0).all():
            # An id that only dropped events name is no node: it would count as a silent one.
            kept, window_of = given.take(is_kept).compact(), window_of[is_kept]
        self._build(kept, window_of, count, grid, Shape(self.directed, self.bipartite, schema.by))
        self._early, self._is_window_chosen = len(given) - len(kept), len(widths) > 1
        self._schema, self._negative_weight = schema, reading.negative_weight()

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
        series._build(events, events.times, count, Grid(1, 0), Shape(directed))
        return series

    def _build(
        self, events: Events, window_of: Array, count: int, grid: Grid, shape: Shape
    ) -> None:
        self._adopt(partial(in_windows, events, window_of, count), shape, count, grid)
        self._events, self._has_weights = len(events), vary(events.weights)

    def _adopt(self, build: Builder, shape: Shape, count: int, grid: Grid) -> None:
        """`_judged` and its `_node_map` are split by the column `by`, and `_core` is not."""
        self._core, nodes = whole = build(shape._replace(by=None))
        self._judged, self._node_map = whole if shape.by is None else build(shape)
        self._ids, (self._directed, self._bipartite, _) = nodes.ids, shape
        self._grid, self._start = grid, frozen(grid.starts(np.arange(count)))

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
        return "; ".join([sizes, *early, *cleaning, *stored])


def as_series(series: Any) -> GraphSeries:
    if isinstance(series, list | tuple):
        return GraphSeries.from_graphs(series)
    return series if isinstance(series, GraphSeries) else GraphSeries(series)
