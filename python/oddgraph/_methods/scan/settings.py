"""The checked arguments, and what the core's engine is told about each run of windows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..._events.nodes import Keys, NodeMap, id_keys, ignored_keys
from ..._events.series import GraphSeries
from ..._events.windows import Grid, windows_in
from ..._table.columns import as_array, as_column
from ..._table.durations import Length
from ..._table.reading import read_time
from ..._table.schema import Schema
from ..._table.times import Time
from ..._util.arrays import Array, Codes, plain
from ..._util.errors import InputError, check_level


class ScanSettings(NamedTuple):
    alpha: float
    period: int
    ignored: tuple[int, ...]
    """Keys."""
    clean_until: Time | None
    ignored_ids: tuple[Hashable, ...] = ()

    def is_ignored(self, node_map: NodeMap) -> Array | None:
        if not self.ignored:
            return None
        return node_map.for_nodes(np.isin(id_keys(node_map.ids), np.array(self.ignored, np.uint64)))

    def first_watched(self, grid: Grid) -> int | None:
        if self.clean_until is None:
            return None
        return min(max(grid.number_of(self.clean_until), 0), 2**63)


def scan_settings(
    options: Mapping[str, Any], schema: Schema, width: Length, *, bipartite: bool
) -> ScanSettings:
    """From the options of `scan`."""
    ignore = options["ignore"]
    ids = [] if ignore is None else as_array(as_column(ignore, "ignore")).tolist()
    return ScanSettings(
        check_level("alpha", options["alpha"]),
        windows_in(options["period"], width),
        tuple(sorted(ignored_keys(ids, bipartite=bipartite, verbatim=schema.verbatim).tolist())),
        read_time(options["clean_until"], "clean_until", schema, width),
        tuple(ids),
    )


def series_scan_settings(series: GraphSeries, options: Mapping[str, Any]) -> ScanSettings:
    if series._negative_weight is not None:
        raise InputError(series._negative_weight)
    settings = scan_settings(
        options, series._schema, series._grid.width, bipartite=series.bipartite
    )
    if settings.first_watched(series._grid) == 0:
        raise InputError(f"no whole window lies before clean_until, {options['clean_until']!r}")
    return settings


class Run(NamedTuple):
    alpha: float
    period: int
    clean_until: int | None
    numbers: Array
    """Of the windows, in the whole stream."""
    keys: Keys
    is_ignored: Array | None
    phases: Codes | None


@dataclass(frozen=True)
class Rules:
    settings: ScanSettings
    grid: Grid
    keys: Keys
    is_ignored: Array | None

    @classmethod
    def of(
        cls, settings: ScanSettings, grid: Grid, node_map: NodeMap, keys: Keys | None = None
    ) -> Self:
        """Where every run has the same nodes, their numbers serve as keys."""
        keys = np.arange(len(node_map), dtype=np.uint64) if keys is None else keys
        return cls(settings, grid, keys, settings.is_ignored(node_map))

    def run(self, windows: range | Array) -> Run:
        numbers = np.arange(windows.start, windows.stop) if isinstance(windows, range) else windows
        alpha, period = self.settings.alpha, self.settings.period
        phases = self.grid.phases(numbers, period) if period > 1 else None
        # Dask may hand over an array that is not aligned.
        keys, first = plain(self.keys, np.uint64), self.settings.first_watched(self.grid)
        return Run(alpha, period, first, numbers.view(np.uint64), keys, self.is_ignored, phases)
