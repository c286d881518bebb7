"""The one interface of results. It serves writers, plots, reports and commands."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import UTC, tzinfo
from html import escape
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

from .._io.writing import as_strings, write_table
from .._table.reading import Provenance
from .._util.arrays import Array
from .._util.errors import optional
from .._util.files import FilePath
from .._util.words import visible, wrapped

_NOTEBOOK_ROWS = 10
MOST_ROWS = 1000
"""Of a table in a report."""


class Cell(NamedTuple):
    text: str
    order: float | None = None
    """What it sorts by, if not its text."""


Columns: TypeAlias = dict[str, Iterable[Cell | str | int]]


class Ranking(NamedTuple):
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]

    @classmethod
    def of(cls, columns: Columns) -> "Ranking":
        def cell(own: Cell | str | int) -> Cell:
            own = Cell(f"{own:,}", own) if isinstance(own, int) else own
            return Cell(own) if isinstance(own, str) else own

        rows = zip(*(map(cell, cells) for cells in columns.values()), strict=True)
        return cls(tuple(columns), list(rows))


class Result(ABC):
    """A method fills in the abstract members, in its own words. It gets the rest."""

    method: ClassVar[str]
    """The name of its command."""
    scale: ClassVar[str]
    """How to read a score."""
    report_template: ClassVar[Path]
    """Extends the report's `page.html`."""
    provenance: Provenance
    zone: tzinfo = UTC

    @abstractmethod
    def top(self, count: int = 10) -> list[Any]: ...

    @abstractmethod
    def columns(self) -> dict[str, Array]:
        """Every row, as `write` gives them."""

    @abstractmethod
    def headline(self) -> str:
        """What was found, in a sentence or two."""

    @abstractmethod
    def ranking(self, count: int) -> Ranking:
        """The strongest findings as a table for people, strongest first."""

    @abstractmethod
    def summary(self, top: int = 10) -> str:
        """What the command prints: what was read and found, and the `top` findings."""

    @abstractmethod
    def report_context(self, top: int) -> dict[str, Any]:
        """What the template shows, with pictures of the `top` findings."""

    def _read_lines(self, contents: str) -> list[str]:
        files = (line for note in self.provenance.notes for line in wrapped(note, "  from "))
        return [*wrapped(f"Read {contents}."), *files]

    def to_pandas(self) -> Any:
        """Every row, as a pandas data frame. Times carry the time zone of the series."""
        frame = optional("pandas").DataFrame(self.columns())
        for name in frame.select_dtypes("datetime"):
            frame[name] = frame[name].dt.tz_localize("UTC").dt.tz_convert(self.zone)
        return frame

    def to_polars(self) -> Any:
        """Every row, as a Polars data frame. Times carry the time zone of the series."""
        polars = optional("polars")
        frame = polars.DataFrame(
            polars.Series(name, _one_type(cells) if cells.dtype == object else cells)
            for name, cells in self.columns().items()
        )
        times = polars.col(polars.Datetime).dt.replace_time_zone("UTC")
        return frame.with_columns(times.dt.convert_time_zone(getattr(self.zone, "key", "UTC")))

    def write(self, path: FilePath) -> None:
        """Write every row as CSV, Parquet or JSON Lines, going by the file's extension.

        ``"-"`` writes CSV to standard output.
        """
        write_table(self.columns(), path, zone=self.zone, inputs=self.provenance.files)

    def report(self, path: FilePath, *, top: int = 10, title: str | None = None) -> None:
        """Write the findings and their evidence as one HTML file that works offline.

        Parameters
        ----------
        path
            A file whose name ends in ``.html``. It is replaced whole or not at all.
        top
            How many of the strongest findings get pictures; at most 30 do.
        title
            The heading. By default, the question that the method answers.
        """
        from .._report import write_report

        write_report(self, path, top=top, title=title)

    def _repr_html_(self) -> str:
        return _as_html(self.headline(), self.ranking(_NOTEBOOK_ROWS))


def _one_type(cells: Array) -> list[Any]:
    kinds = set(map(type, cells)) - {type(None)}
    is_uniform = len(kinds) <= 1 and tuple not in kinds
    return list(cells if is_uniform else as_strings(cells))


def _as_html(caption: str, ranking: Ranking) -> str:
    """For notebooks, which style it themselves and may lack the report's libraries."""

    def row(tag: str, texts: tuple[str, ...]) -> str:
        cells = (f'<{tag} style="text-align:left">{escape(visible(t))}</{tag}>' for t in texts)
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(row("td", tuple(cell.text for cell in cells)) for cells in ranking.rows)
    table = f"<table><thead>{row('th', ranking.columns)}</thead><tbody>{body}</tbody></table>"
    # These classes keep a notebook from reading $x$ as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(visible(caption))}</p>'
        f"{table if body else ''}</div>"
    )
