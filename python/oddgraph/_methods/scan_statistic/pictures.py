"""One node in one window, and the windows around it."""

from collections.abc import Hashable, Iterator

import numpy as np

from ... import _core
from ..._events.nodes import NodeMap
from ..._events.series import GraphSeries
from ..._findings.pictures import Change, History, Snapshot
from ..._findings.windows import last_with_events, window_title, windows_around
from ..._graph.edge_index import EdgeIndex
from ..._table.factorize import factorize
from ..._util.arrays import Array, plain
from ..._util.jobs import current_job
from ..._util.words import counted, node_name, shortened
from .settings import StatisticSettings


class Peak:
    def __init__(
        self, series: GraphSeries, settings: StatisticSettings, window: int, node: Hashable
    ) -> None:
        self._series, self._settings, self.window = series, settings, window
        self._node, self._axis = series._ids.find(node).item(), (series.start, series._grid.zone)
        self._mode = settings.locality.mode if series.directed else "all"
        self.name, self.when = node_name(node), window_title(*self._axis, window)

    def _edges(self, window: int) -> EdgeIndex:
        return EdgeIndex(*self._series._core.edges(window))

    def change(self) -> Change:
        (k, _, weighted), edges = self._settings.locality, self._edges(self.window)
        before = last_with_events(*self._axis, reversed(range(self.window)), self._edges)
        is_new = ~np.isin(edges.keys(), [] if isinstance(before, str) else before.edges.keys())
        names = NodeMap(self._series._ids, self._series.directed, weighted).names
        who = self._node, self.name, names, self._series.directed
        during = Snapshot(self.when, edges, is_new)
        return Change(*who, self._mode, k, weighted, during, before, "a link absent before", [])

    def history(self) -> History:
        k, _, weighted = self._settings.locality
        where = f"within {counted(k, 'step')}" if k else "of its own"
        if self._settings.them:
            where = "among its neighbours in the marked window"
        title = f"{shortened(self.name, 36)}: {'weight of links' if weighted else 'links'} {where}"
        windows = windows_around(self.window, len(self._series))
        values = np.array(list(self._localities(windows)))
        return History(*self._axis, title, windows, values, None, [self.window], "this window")

    def _localities(self, windows: range) -> Iterator[float]:
        """The core measures them. It gets only the node's ball, which spares a pass over all."""
        settings, job = self._settings.locality, current_job()

        def within(edges: EdgeIndex, ball: Array) -> _core.Graph:
            tails, heads, weights = edges.take(edges.among(ball)).columns
            _, [_, tails, heads] = factorize(ball, tails, heads)
            return _core.Graph(len(ball), self._series.directed, (tails, heads, weights), job)

        def around(edges: EdgeIndex) -> tuple[Array, _core.Graph]:
            ball = edges.ball(self._node, max(settings.k, 1), self._mode)
            return ball, within(edges, ball)

        present = around(self._edges(self.window)) if self._settings.them else None
        for edges in map(self._edges, windows):
            ball, graph = present or around(edges)
            own = plain(ball.searchsorted([self._node]), np.uint32)
            counted_in = within(edges, ball) if present else graph
            yield _core.locality(graph, counted_in, own, settings, job).item()
