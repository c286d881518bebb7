"""A log that keeps its single events, and the rows that they came from."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta, tzinfo
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._graph.edges import EdgeSource
from .._graph.graph import Graph
from .._table.columns import Text, as_array, take
from .._table.schema import Schema
from .._table.table import Table
from .._table.times import window_names
from .._util.arrays import Array, Floats, frozen
from .._util.errors import InputError, check_index
from .._util.words import counted
from .events import Events, event_table, read_log
from .series import GraphSeries


class EventLog(EdgeSource):
    """Who contacted or paid whom, event by event. Times and weights are optional.

    Every function that takes a graph or a series takes a log too.

    Parameters
    ----------
    events
        A data frame or a mapping of columns. The log keeps its own copy.
    directed, bipartite, weights, tz, by, **options
        As in `GraphSeries`. ``time=False`` leaves the times unread.

    Examples
    --------
    >>> paid = {"payer": ["ann", "bo"], "payee": ["bo", "cy"], "date": [20240113, 20240115]}
    >>> log = EventLog(paid | {"amount": [50, 48], "memo": ["rent", "loan"]})
    >>> log.graph().weights.tolist(), len(log.series(window="1d"))
    ([50.0, 48.0], 3)
    >>> log.rows([1])["memo"].tolist()
    ['loan']
    """

    def __init__(
        self,
        events: Any,
        *,
        directed: bool | None = None,
        bipartite: bool | None = None,
        weights: Any = None,
        tz: str | tzinfo | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(events, EdgeSource):
            events = _copied(event_table(events))
        self._take_shape(events, directed, bipartite, is_directed=True)
        self._reading = reading = read_log(events, deepcopy(weights), options | {"tz": tz})
        if reading.times is not None:
            reading = reading.on_axis(None).certain()
        # Without times, the order of the rows stands in for them.
        times = np.arange(reading.table.rows) if reading.times is None else reading.times
        self._schema, self._events = reading.schema, Events.read(reading, times)
        self._taken, self._provenance = reading.table.taken, reading.provenance

    def __len__(self) -> int:
        return len(self._events)

    @property
    def positions(self) -> Array:
        """The row of each event, for `rows`. A row may give several events, or none."""
        return np.arange(len(self)) if self._taken is None else frozen(self._taken.view())

    @property
    def schema(self) -> Schema:
        """Which column plays which role, and how its cells are read."""
        return self._schema

    @property
    def sources(self) -> Array:
        """The first id of each event, in the order of the rows."""
        return self._events.ids[self._events.tails]

    @property
    def targets(self) -> Array:
        return self._events.ids[self._events.heads]

    @property
    def times(self) -> Array | None:
        """Datetime64 in UTC, or plain numbers. None if the log has no times."""
        return None if self._reading.times is None else frozen(self._events.times.view())

    @property
    def weights(self) -> Floats | None:
        return None if self._events.weights is None else frozen(self._events.weights.view())

    def graph(self, attributes: Any = None, **options: Any) -> Graph:
        """All the events as one `Graph`, whose options these are."""
        return Graph(self, attributes, **options)

    def series(self, window: str | float | timedelta | None = None, **options: Any) -> GraphSeries:
        """The events in windows of time, as a `GraphSeries`, whose options these are."""
        return GraphSeries(self, window=window, **options)

    def rows(self, positions: ArrayLike) -> Any:
        """The input's own rows, with every column. Positions count from 0, below any header.

        A log that was made from a data frame gives a frame of that kind, and any other a dict of
        arrays. The cells of a text file come as text, with None for an empty one.
        """
        table, wanted = self._reading.given, np.atleast_1d(np.asarray(positions))
        if wanted.ndim != 1 or (len(wanted) and wanted.dtype.kind not in "iu"):
            raise InputError("positions must be whole numbers; for a mask, use np.flatnonzero")
        for position in wanted[(wanted < 0) | (wanted >= table.rows)][:1].tolist():
            check_index("row", position, table.rows)
        wanted = wanted.astype(np.int64)
        if isinstance(table.cells, Mapping):
            names = filter(table.cells.__contains__, table.names)
            return {name: as_array(take(table[name], wanted)) for name in names}
        import narwhals as nw

        return nw.from_native(table.cells)[wanted, :].to_native()

    def _contents(self) -> str:
        sizes = f"{self._counted(len(self), 'event')}, {counted(len(self._events.ids), 'id')}"
        if self.times is None:
            return self._with_remarks(f"{sizes}, without times")
        first, last = window_names(np.array([self.times.min(), self.times.max()]), self.schema.tz)
        return self._with_remarks(f"{sizes}, from {first} to {last}")


def _copied(table: Table) -> Table:
    """So that later changes to the caller's cells do not show in the log."""
    if table.is_file:
        return table
    if isinstance(table.cells, Mapping):
        own = {n: c if isinstance(c, Text) else c.copy() for n, c in table.cells.items()}
        return replace(table, cells=own)
    import narwhals as nw

    return replace(table, cells=nw.from_native(table.cells).clone().to_native())
