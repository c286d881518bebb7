"""Named columns of equal length, and where they came from."""

from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from .._util.arrays import Array
from .._util.errors import InputError
from .._util.words import listed, some
from .columns import NEVER_FRAMES, Column, as_column, is_sparse, take
from .factorize import MISSING, factorize
from .names import usual_names

_MOST_LISTED = 30


class Doubt(NamedTuple):
    """Cells that can be read in two ways."""

    convention: str
    """The field of the schema that would settle it."""
    message: str
    is_doubtful: Array
    has_default: bool = False
    """Whether one way is so usual that it is taken if nothing speaks against it."""

    def refuse(self) -> None:
        if not self.has_default:
            raise InputError(self.message)


class BadRows(InputError):
    """Rows that `skip_bad_rows` would leave out. The message is about the first."""

    is_bad: Array


class Unreadable(NamedTuple):
    """Rows that could not be cut into cells, and stand in the table as empty ones."""

    rows: Array
    cause: str


@dataclass(frozen=True)
class Table:
    origin: str
    """A file's name, or an argument's."""
    names: list[Hashable]
    cells: Any
    """Gives a column for each name. Columns are converted only when asked for."""
    rows: int
    first_row: int = 0
    """The number by which the user knows the first row."""
    skips: Sequence[tuple[int, int]] = ()
    """From each of these rows on, so many lines of the file above it hold no row."""
    roles: Mapping[str, Hashable] = field(default_factory=dict)
    """What the columns are, in a file that has no header to say."""
    notes: tuple[str, ...] = ()
    """How the file was read."""
    is_two_sided: bool = False
    files: tuple[Path, ...] = ()
    added: Mapping[Hashable, Column] = field(default_factory=dict)
    """Columns that are not among the user's cells."""
    by_position: Sequence[Hashable] = ()
    """The name of every column of a text file or a sheet, even those without one."""
    blanks: tuple[str, ...] = ()
    """What the file itself says stands for an empty cell."""
    unreadable: Unreadable | None = None
    parts: Sequence[tuple[int, "Table"]] = ()
    """If several files were joined, the first row of each, and its outline."""
    taken: Array | None = None
    """In a view of some rows, their positions among `cells`."""

    def __getitem__(self, name: Hashable) -> Column:
        if name in self.added:
            return self.added[name]
        column = as_column(self.cells[name], f"column {name!r} of {self.origin}")
        return column if self.taken is None else take(column, self.taken)

    def take(self, rows: Array) -> Self:
        """A view. Its messages still give the rows of the input."""
        added = {name: take(column, rows) for name, column in self.added.items()}
        taken = rows if self.taken is None else self.taken[rows]
        return replace(self, rows=len(rows), added=added, taken=taken)

    def find(self, role: str, chosen: Hashable | None = None) -> Hashable | None:
        """The column that the user chose for a role, or else the one with the likeliest name."""
        if chosen is None:
            usual = [self.roles.get(role)] if self.roles else usual_names(self.names, role)
            return next(iter(usual), None)
        if isinstance(chosen, str) and chosen not in self.names:
            by_number = {str(number): name for number, name in enumerate(self.by_position, 1)}
            chosen = by_number.get(chosen, chosen)
        if not (isinstance(chosen, str | int | tuple) and chosen in self.names):
            starts = f"{chosen}.", f"{chosen} (column"
            if near := [name for name in self.names if str(name).startswith(starts)]:
                self.fail(f"{chosen!r} is not one column; choose among {some(near, 12)}")
            self.fail(f"there is no column {chosen!r}; the columns are {some(self.names, 12)}")
        return chosen

    def require(self, role: str, chosen: Hashable | None = None) -> Hashable:
        name = self.find(role, chosen)
        option = f", or choose one with the {role} option" if self.is_file else ""
        if name is None:
            self.fail(
                f"found no {role} column among {some(self.names, 12)}; name one {role!r}{option}"
            )
        return name

    @property
    def is_file(self) -> bool:
        return self.first_row > 0

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.origin}: {problem}")

    def refuse(self, name: Hashable, is_bad: Array, remedy: str) -> None:
        """Raise for the first bad cell of a column, if there is one."""
        if is_bad.any():
            error = BadRows(self.complaint(name, is_bad, remedy))
            error.is_bad = is_bad
            raise error

    def complaint(self, name: Hashable, is_bad: Array, remedy: str) -> str:
        row = int(np.argmax(is_bad))
        labels, [codes] = factorize(take(self[name], np.array([row])))
        cell = "is empty" if codes[0] == MISSING else f"has {labels.item(0)!r}"
        return f"{self.place(row)}: column {name!r} {cell}; {remedy}"

    def describe(self, columns: Mapping[str, Hashable], unused: Sequence[Hashable] = ()) -> str:
        roles = ", ".join(f"{role} is {name!r}" for role, name in columns.items())
        rest = f"not used: {listed(map(repr, unused), _MOST_LISTED)}" if unused else ""
        return f"{self.origin}: " + "; ".join(filter(None, [", ".join(self.notes), roles, rest]))

    def place(self, row: int) -> str:
        row = row if self.taken is None else int(self.taken[row])
        if self.parts:
            first, part = self.parts[bisect_right(self.parts, row, key=itemgetter(0)) - 1]
            return part.place(row - first)
        return f"{self.origin}, row {self.row_numbers(np.array(row))}"

    def row_numbers(self, rows: Array) -> Array:
        """As an editor shows them."""
        firsts, skipped = np.array([(0, 0), *self.skips]).T
        return np.asarray(self.first_row + rows + skipped[firsts.searchsorted(rows, "right") - 1])


def as_table(value: Any, origin: str) -> Table | None:
    """A data frame or a mapping of columns as a table; None for anything else."""
    if isinstance(value, Table):
        return value
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {name: value[name] for name in value.dtype.names}
    if isinstance(value, Mapping) and not is_sparse(value):
        columns = {name: as_column(value[name], f"column {name!r} of {origin}") for name in value}
        lengths = {name: len(column) for name, column in columns.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(f"{origin}: the columns differ in length: {lengths}")
        return Table(origin, list(columns), columns, max(lengths.values(), default=0))
    return None if isinstance(value, NEVER_FRAMES) else _frame_table(value, origin)


def _frame_table(value: Any, origin: str) -> Table | None:
    import narwhals as nw

    # narwhals knows Dask's frames only with a plugin, or with a warning.
    if hasattr(value, "npartitions") and hasattr(type(value), "merge"):
        raise InputError(f"{origin} is a Dask frame; call its compute() first")
    try:
        frame = nw.from_native(value, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise InputError(f"{origin}: two columns have the same name; rename one") from None
    if isinstance(frame, nw.LazyFrame):
        raise InputError(f"{origin} is a lazy frame; collect it first")
    if frame is value and hasattr(type(value), "column_names"):
        # One of Arrow's record batches.
        frame = nw.from_arrow(value, backend="pyarrow")
    if isinstance(frame, nw.DataFrame):
        return Table(origin, [*frame.columns], frame.to_native(), len(frame))
    if hasattr(type(value), "columns") and getattr(value, "ndim", 2) == 2:
        # It would pass for an array, whose columns go by position.
        kind = type(value).__name__
        raise InputError(f"{origin}: cannot read a {kind} by name; convert it to pandas or Polars")
    return None
