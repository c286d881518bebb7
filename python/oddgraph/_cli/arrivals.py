"""The whole lines of a stream, as they arrive."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import BinaryIO

from .._io.data_file import LONGEST_LINE, with_line_feeds
from .._util.errors import InputError

TOO_LONG = b"\xff too long"
"""Stands for a line that is. No reader takes it, since it is not UTF-8."""
_CHUNK = 1 << 16
_MOST_CHUNKS = 128
_PATIENCE_SECONDS = 0.2
_INVALID = "oddgraph-invalid"
codecs.register_error(_INVALID, lambda error: ("\ud800", getattr(error, "end", 0)))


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
        lines, newline, rest = _without_long_lines(with_line_feeds(text)).rpartition(b"\n")
        yield lines + newline
    if rest:
        yield rest + b"\n"


def _without_long_lines(text: bytes) -> bytes:
    """An unfinished one keeps swallowing what follows, since it starts with the mark."""
    start = 0
    while start < len(text):
        end = text.rfind(b"\n", start, start + LONGEST_LINE)
        if text.startswith(TOO_LONG, start) or (end < 0 and len(text) - start > LONGEST_LINE):
            _, newline, rest = text[start:].partition(b"\n")
            text, end = text[:start] + TOO_LONG + newline + rest, start + len(TOO_LONG)
        start = len(text) if end < 0 else end + 1
    return text


def _pump(stream: BinaryIO, chunks: "Queue[bytes | OSError]") -> None:
    # A buffered read would wait for a full chunk, and hold a lock that Python needs to exit.
    raw = getattr(stream, "raw", stream)
    try:
        while chunk := raw.read(_CHUNK):
            chunks.put(chunk)
        chunks.put(b"")
    except OSError as error:
        chunks.put(error)
