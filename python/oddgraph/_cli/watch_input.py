"""Turns the lines of a stream, delimited text or JSON Lines, into a monitor's batches."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import click

from .. import _core
from .._events.batches import Batch, BatchReader
from .._io.data_file import LONGEST_LINE, DataFile
from .._io.delimited import BadQuotes, load_rows
from .._io.json_files import load_objects
from .._io.layout import Layout, find_layout
from .._io.request import Request
from .._table.reading import SKIP_OFFER
from .._table.roles import NoEnds
from .._table.tallies import Tally, added
from .._util.errors import InputError
from .._util.words import printable
from .arrivals import TOO_LONG

_ORIGIN = "standard input"
_MOST_LINES_ABOVE = 50
# So many lines that look like rows show that the quote before them will never close.
_ROWS_AFTER_STRAY_QUOTE = 3
_MOST_LINES_IN_QUOTES = 10_000


class LineReader:
    """It finds the layout as in a file, and then reads every batch by it."""

    def __init__(
        self,
        reader: BatchReader,
        last_header: str | None,
        *,
        header: bool | None,
        quotes: bool | None,
        skips_bad: bool,
    ) -> None:
        """`last_header` is that of an earlier run, for input that starts without one."""
        self._reader, self.header, self._skips_bad = reader, last_header, skips_bad
        self._has_header, self._quotes = header is not False, quotes
        self._layout: Layout | Literal["json"] | None = None
        # What cannot be read yet: the lines above the first row, or a record that is not complete.
        self._unread, self._lines, self.bad_lines = b"", 0, 0
        self.events = 0
        self.description, self._complaint = "", ""

    def read(self, lines: bytes, *, is_last: bool = False) -> Iterator[Batch]:
        """Each batch must be taken before the next is asked for, since it may narrow the schema."""
        if not (lines or is_last):
            return
        lines, self._unread = self._unread + lines, b""
        if self._layout is None:
            is_overdue = is_last or lines.count(b"\n") > _MOST_LINES_ABOVE
            lines = self._below_header(lines.removeprefix(codecs.BOM_UTF8), is_last=is_overdue)
        try:
            batches = self._taken(self._parse(lines), lines)
        except InputError:
            batches = self._read_records(lines, is_last=is_last)
        yield from batches
        if is_last and self._complaint and not self.description:
            raise InputError(self._complaint)

    def _below_header(self, head: bytes, *, is_last: bool) -> bytes:
        """Nothing, while what has come may be only titles and comments."""
        if re.match(rb"\s*\{", head) or re.search(rb'(?m)^\{"[^\n]*\}$', head[:10_000]):
            self._layout = "json"
            return head
        lines, self._unread = head.splitlines(keepends=True), head
        texts = [line.decode(errors="replace") for line in lines[:5000]]
        try:
            layout = self._layout_of(texts)
        except InputError as error:
            if self._takes_last_header(lines):
                return head
            named = find_layout(texts, self._request(), None)
            if (
                is_last
                or named is None
                or named.has_directives
                or self._request().is_header(named.names)
            ):
                raise
            if len(named.names) > 2:
                self._complain("a header", error)
            return b""
        # The rows show whether a last column without a name is in use.
        if layout is None or not (rows := b"".join(lines[layout.first_line :])).strip():
            return b""
        self._layout, self._lines, self._unread = layout, layout.first_line, b""
        self.header = "".join(texts[: layout.first_line]) if layout.has_header else None
        self._complaint = ""
        return rows

    def _layout_of(self, lines: list[str]) -> Layout | None:
        """Raises unless it has the columns."""
        if (layout := find_layout(lines, self._request(), None)) is not None:
            load_rows(iter([]), layout, DataFile(_ORIGIN, None), self._request())
        return layout

    def _takes_last_header(self, lines: list[bytes]) -> bool:
        """If one of the first lines or the last is a row below it."""
        above = (self.header or "").splitlines(keepends=True)
        for line in lines[:3] + lines[-1:] if above else []:
            with suppress(InputError, UnicodeError):
                self._layout = self._layout_of([*above, line.decode()])
                if self._parse(line) is not None:
                    self._unread = b""
                    return True
        self._layout = None
        return False

    def _complain(self, awaited: str, error: InputError) -> None:
        if not self._complaint:
            click.echo(f"Waiting for {awaited}; {printable(error)}", err=True)
        self._complaint = self._complaint or str(error)

    def _taken(self, batch: Batch | None, lines: bytes) -> Iterator[Batch]:
        self._lines += lines.count(b"\n")
        if batch is not None:
            if len(batch.events) and not self.description:
                self.description = batch.reading.schema.describe(batch.reading.given)
            self.events += len(batch.events)
            yield batch

    def _read_records(self, text: bytes, *, is_last: bool) -> Iterator[Batch]:
        """For text that has a bad line, or that ends inside a quoted cell."""
        while text:
            lines, layout = text.splitlines(keepends=True), self._layout
            ends: Sequence[int] = range(1, len(lines) + 1)
            if isinstance(layout, Layout) and layout.quotes is not False and b'"' in text:
                ends = _core.record_ends(text.decode(errors="replace"), layout.delimiter)
            yield from self._read_or_split([b"".join(lines[a:b]) for a, b in pairwise([0, *ends])])
            rest = lines[ends[-1] if ends else 0 :]
            if (
                rest
                and isinstance(layout, Layout)
                and not (is_last or self._never_closes(rest, layout))
            ):
                self._unread = b"".join(rest)
                return
            yield from self._read_or_split(rest[:1])
            text = b"".join(rest[1:])

    @staticmethod
    def _never_closes(lines: list[bytes], layout: Layout) -> bool:
        rows = sum(
            line.count(layout.delimiter.encode()) + 1 == len(layout.names) for line in lines[1:]
        )
        are_rows = rows >= max(_ROWS_AFTER_STRAY_QUOTE, len(lines) / 2) and layout.quotes is None
        return are_rows or len(lines) > _MOST_LINES_IN_QUOTES or sum(map(len, lines)) > LONGEST_LINE

    def _read_or_split(self, records: list[bytes]) -> Iterator[Batch]:
        """Halves what fails, so that no good line is lost with a bad one."""
        try:
            batch = self._parse(text := b"".join(records))
        except InputError as error:
            if len(records) > 1:
                yield from self._read_or_split(records[: len(records) // 2])
                yield from self._read_or_split(records[len(records) // 2 :])
                return
            first, *others = text.splitlines(keepends=True)
            if others and isinstance(error, BadQuotes):
                # Only its first line is bad, and has swallowed the others.
                self._refuse(first, error)
                yield from self._read_or_split(others)
            elif not self._takes_new_header(text):
                self._refuse(text, error)
            return
        yield from self._taken(batch, text)

    def _takes_new_header(self, line: bytes) -> bool:
        """A rotated log may come with other columns."""
        text, old = line.decode(errors="replace"), self._layout
        if not (isinstance(old, Layout) and old.has_header):
            return False
        try:
            layout = self._layout_of([text])
        except InputError:
            return False
        if layout is None or not (layout.has_directives or self._request().is_header(layout.names)):
            return False
        self._layout, self.header, self._lines = layout, text, self._lines + 1
        return True

    def _refuse(self, record: bytes, error: InputError) -> None:
        cause = re.sub(rf"^{_ORIGIN}(, row \d+)?:? ", "", str(error).removesuffix(SKIP_OFFER))
        if record.startswith(TOO_LONG):
            cause = f"it is longer than {LONGEST_LINE:,} bytes"
        message = f"{_ORIGIN}, line {self._lines + 1}: {cause}"
        if not self._skips_bad:
            raise InputError(f"{message} (--skip-bad-lines goes on past such lines)")
        self._lines, self.bad_lines = self._lines + record.count(b"\n"), self.bad_lines + 1
        click.echo(f"Skipped {printable(message)}", err=True)

    def _request(self) -> Request:
        return Request(
            "events", self._reader.schema, self._has_header, None, self._quotes, is_stream=True
        )

    def _parse(self, lines: bytes) -> Batch | None:
        if not lines.strip():
            return None
        file, request = DataFile(_ORIGIN, None), self._request()
        try:
            if isinstance(self._layout, Layout):
                layout = replace(self._layout, first_line=self._lines)
                return self._reader.read(load_rows(iter([lines]), layout, file, request))
            return self._reader.read(load_objects(iter([lines]), file, request, self._lines + 1))
        except UnicodeError:
            file.fail("this is not text in UTF-8; name its encoding with --encoding")
        except NoEnds as error:
            if self._layout != "json":
                raise
            # A feed may start with records that are no events, such as a sensor's statistics.
            self._complain("an event", error)
            tally = Tally(
                len(re.findall(rb"(?m)^\s*\S", lines)), f"{_ORIGIN}, row {self._lines + 1}"
            )
            self._reader.tallies = added(self._reader.tallies, {"no end": tally})
            return None
