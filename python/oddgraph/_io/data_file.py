"""An input file: what kind it is, and its bytes."""

import codecs
import io
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NoReturn, Self

from .._util.errors import InputError
from .._util.files import FilePath, check_path
from .._util.memory import require_memory
from .._util.words import some
from . import compression

LONGEST_LINE = 2_000_000
# Small enough to stay in the cache while it is cut up.
BLOCK = 1 << 18
_PIECE = 1 << 24
_BY_START = {
    rb"PAR1\x15": "parquet",
    rb"%%MatrixMarket": "mtx",
    rb"MATLAB (5\.0|7\.3) MAT": "mat",
    rb"\x93NUMPY": "npy",
    rb"\x80[\x02-\x05]": "pickle",
    rb".{257}ustar(\x0000|  \x00)": "archive",
    rb"7z\xbc\xaf|Rar!\x1a": "archive",
}
_BY_EXTENSION = {
    **{kind: kind for kind in ("parquet", "graphml", "gexf", "gml", "mtx", "mat", "npz")},
    **dict.fromkeys(("jsonl", "ndjson", "json"), "json"),
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "spreadsheet"),
    **dict.fromkeys(("pickle", "pkl", "gpickle", "joblib", "pt", "pth"), "pickle"),
    "pq": "parquet",
}
# For a file whose name says nothing.
_BY_TEXT = {
    rb'(\[\s*)?\{\s*"': "json",
    rb"(<[?!].*)?<graphml\b": "graphml",
    rb"(<[?!].*)?<gexf\b": "gexf",
    rb"(%[^\n]*\n\s*)*\*(?i:vertices|network)\s": "pajek",
}
_REFUSED = {
    "pickle": "this is a pickle, which could run any code and is never opened; load it yourself "
    "and pass the object to oddgraph.as_graph, or save it as CSV, Parquet or .npz",
    "archive": "this is an archive; unpack it, and give the file or the folder",
}


def _first_match(kinds: Mapping[bytes, str], start: bytes) -> str | None:
    return next((kind for sign, kind in kinds.items() if re.match(sign, start, re.DOTALL)), None)


@dataclass(frozen=True)
class DataFile:
    origin: str
    """Its name in messages."""
    path: Path | None
    content: bytes | None = None
    """Its bytes, if they are not read from `path`."""
    kind: str = "text"
    layers: tuple[compression.Opener, ...] = ()
    """What unpacks it, from the outside in."""
    notes: tuple[str, ...] = ()
    encoding: str | None = None
    """The user's."""
    is_guessed: bool = False
    """Whether it was decoded as Windows-1252 only because it is not UTF-8."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """From the folders above it, such as date=2024-01-01."""

    @classmethod
    def at(cls, path: FilePath, encoding: str | None = None) -> Self:
        """Its kind is "empty" if it has no bytes."""
        place = check_path(path)
        file = cls(os.fspath(path), place.resolve(), encoding=encoding)
        if not place.is_file():
            # A pipe can be read only once.
            with file._explaining():
                file = replace(file, content=place.read_bytes())
        return file._identified(place.name)

    def _identified(self, name: str) -> Self:
        start = self.start()
        if len(self.layers) < 2 and (opener := compression.opener_for(start)):
            return replace(self, layers=(*self.layers, opener))._identified(name)
        endings = [own for own in name.lower().split(".")[1:] if own not in compression.SUFFIXES]
        kind = _first_match(_BY_START, start) or _BY_EXTENSION.get("".join(endings[-1:]))
        is_zip = kind is None or name.lower().endswith(".zip")
        if is_zip and start.startswith(compression.ZIP_START):
            return self._unzipped()
        if kind is None and start.startswith(b"\xd0\xcf\x11\xe0"):
            self.fail("this is a workbook or another Office file; end a workbook's name in .xls")
        if kind in _REFUSED:
            self.fail(_REFUSED[kind])
        text = start.removeprefix(b"\xef\xbb\xbf").lstrip()
        kind = kind or _first_match(_BY_TEXT, text) or "text"
        return replace(self, kind=kind if start else "empty")

    def _unzipped(self) -> Self:
        if self.layers:
            self.fail(_REFUSED["archive"])
        with self.open() as raw:
            names = compression.zip_members(raw)
        if "[Content_Types].xml" in names or "mimetype" in names:
            return replace(self, kind="spreadsheet")
        if len(names) != 1:
            self.fail(f"{_REFUSED['archive']}; it holds {some(names) or 'nothing'}")
        file = replace(self, layers=(partial(compression.open_member, names[0]),))
        return file._identified(names[0].rpartition("/")[2].removesuffix(".zip"))

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.origin}: {problem}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not compression.is_damage(error):
                raise
            if cause := getattr(error, "strerror", None):
                raise InputError(f"cannot read {self.origin}: {cause}") from None
            raise InputError(
                f"{self.origin}: the compressed file is damaged or cut short; copy it again"
            ) from None

    @contextmanager
    def parsing_as(self, name: str) -> Iterator[None]:
        """For a library's parser, which may raise anything at a damaged file."""
        try:
            yield
        except (InputError, MemoryError, ModuleNotFoundError):
            raise
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:150] or type(error).__name__
            raise InputError(
                f"{self.origin}: cannot read it as {name} ({cause}); "
                "if it is damaged or cut short, export it again"
            ) from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        path = self.path if self.content is None else None
        with self._explaining(), ExitStack() as opened:
            raw = opened.enter_context(path.open("rb") if path else io.BytesIO(self.content or b""))
            stream: Any = raw
            size = path and os.fstat(raw.fileno()).st_size
            for opener in self.layers:
                stream = opened.enter_context(opener(stream))
            yield stream
            # A log may grow meanwhile, but one that shrinks has been rotated or written anew.
            if size and os.fstat(raw.fileno()).st_size < size:
                self.fail("it was rewritten while it was being read; read it again")

    @property
    def is_plain(self) -> bool:
        return self.path is not None and self.content is None and not self.layers

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For a library that wants the path of a plain file."""
        if self.path is not None and self.is_plain:
            yield self.path
            return
        with TemporaryDirectory(prefix="oddgraph-") as folder, self.open() as stream:
            with (copy := Path(folder, "copy")).open("wb") as target:
                shutil.copyfileobj(stream, target)
            yield copy

    def start(self, size: int = 1024) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        """Its callers hold the bytes, their text, and what they parse of that."""
        pieces, size = list[bytes](), self.path.stat().st_size if self.path and self.is_plain else 0
        with self.open() as stream:
            while True:
                self._require_memory(3 * max(size, len(pieces) * _PIECE))
                pieces.append(stream.read(_PIECE))
                if not pieces[-1]:
                    return b"".join(pieces)

    def _require_memory(self, need: int) -> None:
        require_memory(need, f"reading {self.origin}", [], "split the file")

    def metered(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """How much of a table is kept shows only as it is read, so this stops before the end."""
        done = 0
        for block in blocks:
            if done // _PIECE < (done := done + len(block)) // _PIECE:
                self._require_memory(8 * _PIECE)
            yield block

    def lines(self, stream: IO[bytes]) -> Iterator[bytes]:
        """Blocks of whole lines."""
        block = stream.read(BLOCK)
        if b"\n" not in block and b"\r" in block:
            stream = io.BytesIO(with_line_feeds(block + stream.read()))
            block = stream.read(BLOCK)
        while block:
            if len(rest := stream.readline(LONGEST_LINE)) == LONGEST_LINE:
                self.fail(f"a line is longer than {LONGEST_LINE:,} bytes; is this a table?")
            yield b"".join([block, rest, b"" if (rest or block).endswith(b"\n") else b"\n"])
            block = stream.read(BLOCK)

    def in_utf8(self) -> Self:
        """The same text, held in memory."""
        from bs4 import UnicodeDammit

        usual = ["utf-8", "cp1252"]
        given = [self.encoding] if self.encoding else None
        text = UnicodeDammit(self.read(), known_definite_encodings=given, user_encodings=usual)
        found = codecs.lookup(text.original_encoding or "ascii").name
        is_known = found in (given or [*usual, "utf-16-le", "utf-16-be"])
        # "Ã©" is an accent in UTF-8, so some of the text is in that and some is not.
        is_guessed = found == "cp1252" and not given
        is_mixed = is_guessed and re.search(rb"\xc3[\x80-\xbf]", text.markup)
        if not is_known or text.contains_replacement_characters or is_mixed:
            self.fail(
                f"this is not all text in {self.encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
                "name its encoding (encoding=, --encoding), or save it as UTF-8"
            )
        content, name = (
            str(text.unicode_markup).encode(),
            found.upper().replace("CP125", "Windows-125"),
        )
        decoded = replace(self, content=content, layers=(), encoding=None, is_guessed=is_guessed)
        return replace(decoded, notes=(*self.notes, name))


def with_line_feeds(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
