"""Turns the lines of a stream, CSV or JSON Lines, into a monitor's batches as they arrive."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from queue import Empty, Queue
from threading import Thread
from typing import BinaryIO, Literal

import click

from .._events.batches import Batch, BatchReader
from .._io.data_file import LONGEST_LINE, DataFile, with_line_feeds
from .._io.delimited import load_rows
from .._io.json_files import load_objects
from .._io.layout import Layout, find_layout
from .._io.request import Request
from .._table.reading import SKIP_OFFER
from .._util.errors import InputError
from .._util.words import printable

_ORIGIN = "standard input"
_MOST_LINES_ABOVE = 50
_CHUNK = 1 << 16
_MOST_CHUNKS = 128
_PATIENCE_SECONDS = 0.2
_INVALID = "oddgraph-invalid"
codecs.register_error(_INVALID, lambda error: ("\ud800", getattr(error, "end", 0)))


class LineReader:
    """It finds the layout once, as in a file, and then reads every batch by it."""

    def __init__(self, reader: BatchReader, quotes: bool | None, skips_bad: bool) -> None:
        self._reader, self._quotes, self._skips_bad = reader, quotes, skips_bad
        self.description = ""
        self._layout: Layout | Literal["json"] | None = None
        self._head, self._lines, self.bad_lines, self._has_complained = b"", 0, 0, False

    def read(self, lines: bytes) -> Iterator[Batch]:
        """Each batch must be taken before the next is asked for, since it may narrow the schema."""
        if self._layout is None and lines:
            self._head = (self._head + lines).removeprefix(codecs.BOM_UTF8)
            lines = self._below_header(is_last=self._head.count(b"\n") > _MOST_LINES_ABOVE)
        yield from self._read_or_split(lines)

    def finish(self) -> None:
        if self._layout is None:
            self._below_header(is_last=True)

    def _below_header(self, *, is_last: bool) -> bytes:
        """Nothing, while what has come may be only titles and comments."""
        if self._head.lstrip().startswith(b"{"):
            self._layout = "json"
            return self._head
        lines, request = self._head.splitlines(keepends=True), self._request()
        head = [line.decode(errors="replace") for line in lines[:5000]]
        if (layout := find_layout(head, request, None)) is None:
            return b""
        try:
            load_rows(iter([]), layout, DataFile(_ORIGIN, None), request)
        except InputError as error:
            if is_last or request.is_header(layout.names) or layout.has_directives:
                raise
            if len(layout.names) > 2 and not self._has_complained:
                self._has_complained = True
                click.echo(f"Waiting for a header; {printable(error)}", err=True)
            return b""
        # The rows show whether a last column without a name is in use.
        if not b"".join(lines[layout.first_line :]).strip():
            return b""
        self._layout, self._lines = layout, layout.first_line
        return b"".join(lines[layout.first_line :])

    def _read_or_split(self, lines: bytes) -> Iterator[Batch]:
        """Halves a batch that fails, so that no good line is lost with a bad one."""
        count, batch = lines.count(b"\n"), None
        try:
            batch = self._parse(lines) if lines.strip() else None
        except InputError as error:
            if count > 1:
                middle = lines.rfind(b"\n", 0, len(lines) // 2) + 1 or lines.index(b"\n") + 1
                yield from self._read_or_split(lines[:middle])
                yield from self._read_or_split(lines[middle:])
                return
            self._refuse(
                re.sub(
                    rf"^{_ORIGIN}(, (row|line) \d+)?:? ", "", str(error).removesuffix(SKIP_OFFER)
                )
            )
        self._lines += count
        if batch is not None:
            self.description = self.description or batch.reading.schema.describe(
                batch.reading.given
            )
            yield batch

    def _refuse(self, cause: str) -> None:
        message = f"{_ORIGIN}, line {self._lines + 1}: {cause}"
        if not self._skips_bad:
            raise InputError(f"{message} (--skip-bad-lines goes on past such lines)")
        self.bad_lines += 1
        click.echo(f"Skipped {printable(message)}", err=True)

    def _request(self) -> Request:
        return Request("events", self._reader.schema, header=True, quotes=self._quotes)

    def _parse(self, lines: bytes) -> Batch | None:
        file, request = DataFile(_ORIGIN, None), self._request()
        try:
            if not isinstance(self._layout, Layout):
                return self._reader.read(
                    load_objects(iter([lines]), file, request, self._lines + 1)
                )
            layout = replace(self._layout, first_line=self._lines)
            return self._reader.read(load_rows(iter([lines]), layout, file, request))
        except UnicodeError:
            file.fail("this is not text in UTF-8; name its encoding with --encoding")


def arriving_lines(stream: BinaryIO, encoding: str | None) -> Iterator[bytes]:
    """Whole lines in UTF-8. A silent stream yields nothing, several times a second."""
    # What the encoding cannot decode stays invalid, and so makes a bad line.
    decode = encoding and codecs.getincrementaldecoder(encoding)(_INVALID).decode
    chunks: Queue[bytes | OSError] = Queue(_MOST_CHUNKS)
    Thread(target=_pump, args=(stream, chunks), daemon=True).start()
    rest, has_ended, follows_return = b"", False, False
    while not has_ended:
        arrived = [rest]
        with suppress(Empty):
            while len(arrived) <= _MOST_CHUNKS and not has_ended:
                chunk = chunks.get(len(arrived) == 1, _PATIENCE_SECONDS)
                if isinstance(chunk, OSError):
                    raise InputError(f"cannot read standard input: {chunk.strerror}")
                arrived.append(decode(chunk).encode(errors="surrogatepass") if decode else chunk)
                has_ended = not chunk
        # A carriage return has ended its line already, so a line feed after it is not another.
        text = b"".join(arrived).removeprefix(b"\n" * follows_return)
        follows_return = text.endswith(b"\r") or (follows_return and len(arrived) == 1)
        lines, newline, rest = with_line_feeds(text).rpartition(b"\n")
        yield lines + newline
        if len(rest) > LONGEST_LINE:
            raise InputError(f"standard input has a line of over {LONGEST_LINE:,} bytes")
    if rest:
        yield rest + b"\n"


def _pump(stream: BinaryIO, chunks: "Queue[bytes | OSError]") -> None:
    # A buffered read would wait for a full chunk, and hold a lock that Python needs to exit.
    raw = getattr(stream, "raw", stream)
    try:
        while chunk := raw.read(_CHUNK):
            chunks.put(chunk)
        chunks.put(b"")
    except OSError as error:
        chunks.put(error)
