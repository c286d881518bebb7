"""Named columns of equal length, and where they came from."""

from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .._util.arrays import Array
from .._util.errors import InputError
from .._util.words import some
from .columns import NEVER_FRAMES, Column, Text, as_column, is_sparse, take
from .factorize import MISSING, factorize
from .names import usual_name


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

    def __getitem__(self, name: Hashable) -> Column:
        if name in self.added:
            return self.added[name]
        return as_column(self.cells[name], f"column {name!r} of {self.origin}")

    def find(self, role: str, chosen: Hashable | None = None) -> Hashable | None:
        """The column that the user chose for a role, or else the one with a usual name."""
        if chosen is None:
            return self.roles.get(role) if self.roles else usual_name(self.names, role)
        if self.roles and isinstance(chosen, str) and chosen.isdecimal():
            chosen = f"column {chosen}"
        if not (isinstance(chosen, str | int | tuple) and chosen in self.names):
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
            raise InputError(self.complaint(name, is_bad, remedy))

    def complaint(self, name: Hashable, is_bad: Array, remedy: str) -> str:
        row = int(np.argmax(is_bad))
        labels, [codes] = factorize(take(self[name], np.array([row])))
        cell = "is empty" if codes[0] == MISSING else f"has {labels.item(0)!r}"
        return f"{self.place(row)}: column {name!r} {cell}; {remedy}"

    def describe(self, columns: Mapping[str, Hashable]) -> str:
        roles = ", ".join(f"{role} is {name!r}" for role, name in columns.items() if name != role)
        return f"{self.origin}: " + "; ".join(filter(None, [", ".join(self.notes), roles]))

    def place(self, row: int) -> str:
        passed = bisect_right(self.skips, row, key=lambda skip: skip[0])
        skipped = self.skips[passed - 1][1] if passed else 0
        return f"{self.origin}, row {self.first_row + row + skipped}"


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

    try:
        frame = nw.from_native(value, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise InputError(f"{origin}: two columns have the same name; rename one") from None
    if isinstance(frame, nw.LazyFrame):
        raise InputError(f"{origin} is a lazy frame; collect it first")
    if frame is value and hasattr(type(value), "column_names"):
        # One of Arrow's record batches.
        frame = nw.from_arrow(value, backend="pyarrow")
    is_frame = isinstance(frame, nw.DataFrame)
    return Table(origin, frame.columns, frame.to_native(), len(frame)) if is_frame else None


def id_column(table: Table, name: Hashable) -> Column:
    column = table[name]
    if not isinstance(column, Text) and column.dtype.kind == "f":
        exact_below = 2.0 ** (np.finfo(column.dtype).nmant + 1)
        remedy = "a float this large has lost digits, so pass ids as integers or text"
        table.refuse(name, np.abs(column) >= exact_below, remedy)
    return column
