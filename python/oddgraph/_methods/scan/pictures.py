"""One suspect of one alert, and the windows around it."""

from collections.abc import Hashable
from itertools import islice

import numpy as np

from ... import _core
from ..._findings.pictures import BesideUsual, Change, History, Snapshot
from ..._findings.windows import last_with_events, window_title, windows_around
from ..._graph.edge_index import EdgeIndex
from ..._graph.ids import side_and_id
from ..._util.arrays import Floats, ascending
from ..._util.errors import InputError
from ..._util.jobs import current_job
from ..._util.words import node_name, shortened, some
from .suspects import Judgement, mode_of, suspects_of

_PLAIN_NAMES = {"group": "new links among contacts", "reach": "onward links"}
_NEW_PARTS = {"contacts": "new contacts", "senders": "new senders", "group": "group"}


class SuspectFocus:
    def __init__(self, judgement: Judgement, window: int, rank: int) -> None:
        """`rank` is the suspect's place among those of the alert."""
        self._of, self._window, self._alert = judgement, window, judgement.alerts[window]
        self.suspect = suspects_of(self._alert, judgement.nodes, rank + 1)[rank]
        self._node, self._kind = self.suspect._number, self.suspect.kind
        self._mode = mode_of(self._kind, directed=judgement.nodes.directed)
        self.name = node_name(self.suspect.node) + judgement.nodes.part(self._node)
        self.when = window_title(judgement.start, judgement.zone, window)

    def change(self) -> Change:
        """Beside the last window before its incident, at the same point of any cycle."""
        of, alert, period = self._of, self._alert, self._of.settings.period
        columns, is_new = alert.edges
        before: Snapshot | str = "Earlier windows were not kept"
        if of.series is not None:
            earlier = range(self._window - period, -1, -period)
            own = {w for w, other in of.alerts.items() if other.incident == alert.incident}
            calm = (window for window in earlier if window not in own)
            before = last_with_events(of.start, of.zone, calm, self._edges)
        who = self._node, self.name, of.nodes.names, of.nodes.directed
        measure = self._mode, 2 if self._kind == "reach" else 1, self._kind == "volume"
        during = Snapshot(self.when, EdgeIndex(*columns), is_new)
        suspects = [row["node"] for row in alert.suspects]
        return Change(*who, *measure, during, before, "a link not seen lately", suspects)

    def history(self) -> History | BesideUsual:
        of, name, suspect = self._of, shortened(self.name, 36), self.suspect
        if of.series is None:
            # All that an alert keeps of a suspect's past is the mean of each measure.
            labels = [_PLAIN_NAMES.get(kind, kind) for kind in _core.MEASURES]
            labels[_core.MEASURES.index(self._kind)] += "\n(oddest)"
            measures = list(suspect.usual.values()), list(suspect.values.values())
            return BesideUsual(f"{name}: this window beside its usual", labels, *measures)
        windows = windows_around(self._window, len(of.start))
        kind, (values, if_all_new) = self._kind.removeprefix("new "), self._measured(windows)
        totals = if_all_new[:, _core.MEASURES.index(kind)]
        new = values[:, _core.MEASURES.index(_NEW_PARTS[kind])] if kind in _NEW_PARTS else None
        marked = [
            window
            for window in filter(of.alerts.__contains__, windows)
            if any(row["node"] == self._node for row in of.alerts[window].suspects)
        ]
        title = f"{name}: {self._measure_name(kind)}"
        return History(of.start, of.zone, title, windows, totals, new, marked, "a suspect here")

    def _measure_name(self, kind: str) -> str:
        directed = self._of.nodes.directed
        return {
            "volume": ("weight" if self._of.nodes.has_weights else "events") + " sent" * directed,
            "contacts": "nodes that it contacted" if directed else "contacts",
            "senders": "nodes that contacted it" if directed else "contacts",
            "group": "links among its contacts",
            "reach": "onward links of its contacts",
        }[kind]

    def _edges(self, window: int) -> EdgeIndex:
        """As they were judged, without the ignored nodes."""
        assert self._of.series is not None
        edges, is_ignored = EdgeIndex(*self._of.series._judged.edges(window)), self._of.is_ignored
        if is_ignored is None:
            return edges
        return edges.take(~(is_ignored[edges.tails] | is_ignored[edges.heads]))

    def _measured(self, windows: range) -> tuple[Floats, Floats]:
        """The engine's measures, and those if every edge were new. It sees only edges nearby."""
        node, mode, near = self._node, self._mode, np.array([self._node])
        if self._kind == "group":
            # Whether an edge among its contacts is new depends on windows before they were such.
            near = np.concatenate([near, *(self._edges(w).neighbours(node) for w in windows)])

        def nearby(window: int) -> tuple[int, EdgeIndex] | None:
            if not (edges := self._edges(window)):
                return None
            if self._kind == "group":
                return window, edges.take(edges.among(near))
            further = edges.neighbours(node, mode) if self._kind == "reach" else near
            return window, edges.take(ascending(edges.touching(np.append(near, further), mode)))

        earlier = filter(None, map(nearby, reversed(range(windows.start))))
        past = reversed(list(islice(earlier, _core.PAIR_MEMORY)))
        numbers, parts = zip(*past, *filter(None, map(nearby, windows)), strict=True)
        tails, heads, weights = map(np.concatenate, zip(*(p.columns for p in parts), strict=True))
        window_of = np.arange(len(parts), dtype=np.uint32).repeat(list(map(len, parts)))
        rows, directed, job = (tails, heads, weights), self._of.nodes.directed, current_job()
        series = _core.Series(len(self._of.nodes), directed, rows, window_of, len(parts), job)
        found, places = _core.measure_history(series, node, job), np.array(numbers) - windows.start
        tables = np.zeros((2, len(windows), len(_core.MEASURES)))
        for table, name in zip(tables, ("values", "values_if_new"), strict=True):
            table[places[places >= 0]] = found[name][places >= 0]
        return tables[0], tables[1]


def focus_on(judgement: Judgement, window: int, node: Hashable) -> SuspectFocus:
    """By default on the strongest suspect."""
    if window not in judgement.alerts:
        raise InputError(f"window {window} has no alert, and so no suspect to draw")
    side, label = side_and_id(node)
    suspects = suspects_of(judgement.alerts[window], judgement.nodes, 1 if node is None else None)
    for rank, suspect in enumerate(suspects):
        if node is None or (str(suspect.node) == str(label) and side in (None, suspect.side)):
            return SuspectFocus(judgement, window, rank)
    others = dict.fromkeys(suspect.node for suspect in suspects)
    raise InputError(f"{node!r} is no suspect in window {window}; try {some(others)}")
