"""One column of input, from whichever library or file it came."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from .. import _core
from .._util.arrays import Array, Codes, objects, plain
from .._util.errors import InputError
from .._util.jobs import current_job

if TYPE_CHECKING:
    import narwhals as nw

# Telling these apart first spares the time that it takes to import narwhals.
NEVER_FRAMES = (list, tuple, range, set, int, np.ndarray, type(None))


@dataclass(frozen=True)
class Dialect:
    """How the source of some text writes numbers and dates, as far as is known."""

    may_spell_values: bool = False
    """A text file has no other way to hold a number. A frame does."""
    decimal: str | None = None
    prefers_comma: bool = False
    date_order: str | None = None


@dataclass(frozen=True)
class Text:
    """Text that the core holds, which spares a Python string for each cell."""

    cells: _core.Cells
    dialect: Dialect = Dialect()
    codes: Codes | None = None
    """If the column is factorized already, each row's place among `cells`, which then ascend."""
    is_number: Array | None = None
    """The rows that a workbook or JSON held as numbers. Their decimal mark is a point."""

    @classmethod
    def from_arrow(cls, table: Any, dialect: Dialect | None = None) -> Self:
        return cls(_core.Cells.from_arrow(table, current_job()), dialect or Dialect())

    def __len__(self) -> int:
        return len(self.cells if self.codes is None else self.codes)

    def head(self, count: int) -> "Text":
        return as_text(take(self, np.arange(min(count, len(self)))))

    def cell(self, row: int) -> str:
        place = row if self.codes is None else int(self.codes[row])
        return self.cells[place] if place < len(self.cells) else ""


Column: TypeAlias = Array | Text


def is_sparse(value: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def as_column(values: Any, name: str) -> Column:
    if isinstance(values, Text | Instants):
        return values
    if not isinstance(values, NEVER_FRAMES):
        import narwhals as nw

        series = nw.from_native(values, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return _from_series(series)
    if hasattr(values, "__array__"):
        return _from_array(values if isinstance(values, np.ndarray) else np.asarray(values), name)
    is_whole = isinstance(values, str | bytes | Mapping) or is_sparse(values)
    if is_whole or not hasattr(values, "__iter__"):
        raise InputError(f"{name} must be a sequence of values, not {type(values).__name__}")
    return _from_list(list(values))


def take(column: Column, rows: Array) -> Column:
    if not isinstance(column, Text):
        return column[rows]
    places = rows if column.codes is None else column.codes[rows]
    is_number = None if column.is_number is None else column.is_number[rows]
    return Text(column.cells.take(plain(places, np.uint32)), column.dialect, None, is_number)


def concatenated(columns: Sequence[Column]) -> Column:
    """Columns of different types become text, unless they hold lists."""
    arrays = [column for column in columns if not isinstance(column, Text)]
    kinds = {(type(own), own.dtype.kind.replace("i", "f")) for own in arrays}
    if len(arrays) == len(columns) and len(kinds) == 1:
        return np.concatenate(arrays).view(type(arrays[0]))
    if any(own.dtype == object for own in arrays):
        return np.concatenate([as_array(column).astype(object) for column in columns])
    texts = list(map(as_text, columns))
    cells = _core.Cells.concatenated([text.cells for text in texts])
    masks = [np.zeros(len(t), np.bool_) if t.is_number is None else t.is_number for t in texts]
    return Text(cells, texts[0].dialect, None, np.concatenate(masks))


def in_core_if_text(values: Array) -> Column:
    """The core compares text several times as fast as Python does."""
    with suppress(TypeError, UnicodeError):
        if values.dtype == object:
            return Text(_core.Cells(values.tolist()))
    return values


def as_array(column: Column) -> Array:
    """Empty text becomes None."""
    if isinstance(column, Text):
        return objects([cell or None for cell in as_text(column).cells.to_list()])
    return np.asarray(column)


def as_text(column: Column) -> Text:
    """With a cell for each row."""
    if isinstance(column, Text):
        cells = column.cells if column.codes is None else column.cells.take(column.codes)
        return Text(cells, column.dialect, None, column.is_number)
    if column.dtype.kind == "M":
        zone: Any = "UTC" if isinstance(column, Instants) else "naive"
        return Text(_core.Cells(np.datetime_as_string(column, timezone=zone).tolist()))
    values = column.tolist()
    is_float = np.array([isinstance(cell, float) for cell in values], np.bool_)
    spelled = (
        "" if cell is None or (floats and cell != cell) else str(cell)
        for cell, floats in zip(values, is_float, strict=True)
    )
    cells = _core.Cells([text.encode(errors="replace").decode() for text in spelled])
    return Text(cells, is_number=is_float)


def _from_list(values: list[Any]) -> Array:
    """A numpy type only where it changes no value: numpy would turn [7, "a"] into text."""
    kinds = set(map(type, values))
    if kinds <= {int, np.int64, np.int32}:
        with suppress(OverflowError):
            return np.array(values, np.int64)
    if kinds <= {float, np.float64} or kinds == {np.datetime64}:
        return np.array(values)
    return objects(values)


def _from_array(array: Array, name: str) -> Array:
    if array.ndim != 1 or array.dtype.kind in "cV":
        raise InputError(
            f"{name} must be one column of plain values, not {array.dtype} of shape {array.shape}"
        )
    if np.ma.is_masked(array):
        return objects(array.tolist())
    return np.asarray(array)


def _from_series(series: "nw.Series[Any]") -> Column:
    import narwhals as nw

    dtype = series.dtype
    is_pandas = series.implementation.is_pandas_like()
    if isinstance(dtype, nw.Datetime) and dtype.time_zone is not None:
        instants = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return instants.view(Instants)
    if dtype in (nw.Categorical, nw.Enum) and series.implementation.is_polars():
        series, dtype = series.cast(nw.String), nw.String()
    # A pandas column of Python objects may hold anything, whatever its first cells suggest.
    if dtype == nw.String and not (
        is_pandas and (series.to_native().dtype == object or find_spec("pyarrow") is None)
    ):
        return Text.from_arrow(nw.maybe_reset_index(series.alias("cell")).to_frame())
    is_exact = (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)) or dtype == nw.Boolean
    if dtype.is_float() or dtype.is_temporal() or (is_exact and not series.null_count()):
        return series.to_numpy()
    cells = objects(series.to_list())
    cells[series.is_null().to_numpy()] = None
    return cells


class Instants(np.ndarray[Any, np.dtype[np.datetime64]]):
    """Times in UTC. Plain datetime64 arrays are read on the clock of the series' time zone."""
