"""An input file: what kind it is, and its bytes."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NoReturn, Self

from .._util.errors import InputError
from .._util.files import FilePath, check_path

_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}
_BY_START = {
    b"PAR1\x15": "parquet",
    b"%%MatrixMarket": "mtx",
    b"MATLAB 5.0 MAT": "mat",
    b"MATLAB 7.3 MAT": "mat",
    b"\x93NUMPY": "npy",
    **{bytes([0x80, protocol]): "pickle" for protocol in range(2, 6)},
}
_BY_EXTENSION = {
    **{kind: kind for kind in ("parquet", "graphml", "gml", "mtx", "mat", "npz")},
    **dict.fromkeys(("jsonl", "ndjson", "json"), "json"),
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "spreadsheet"),
    **dict.fromkeys(("pickle", "pkl", "gpickle", "joblib", "pt", "pth"), "pickle"),
    "pq": "parquet",
}


@dataclass(frozen=True)
class DataFile:
    origin: str
    """Its name in messages."""
    path: Path | None
    content: bytes | None = None
    """Its bytes, if they are not read from `path`."""
    kind: str = "text"
    compression: Any = None
    notes: tuple[str, ...] = ()

    @classmethod
    def at(cls, path: FilePath) -> Self:
        place = check_path(path)
        file = cls(os.fspath(path), place.resolve())
        if place.is_dir():
            return replace(file, kind="parquet")
        if not place.is_file():
            # A pipe can be read only once.
            with file._explaining():
                file = replace(file, content=place.read_bytes())
        return file._identified(place.name)

    def _identified(self, name: str) -> Self:
        start = self.start()
        compression = next((c for sign, c in _COMPRESSIONS.items() if start.startswith(sign)), None)
        file = replace(self, compression=compression)
        extensions = [
            part for part in name.lower().split(".")[1:] if part not in ("gz", "bz2", "xz")
        ]
        if not (start := file.start()):
            raise InputError(f"{self.origin} is empty; export it again")
        kind = next((kind for sign, kind in _BY_START.items() if start.startswith(sign)), None)
        kind = kind or _BY_EXTENSION.get("".join(extensions[-1:]), "text")
        if kind == "pickle":
            file.fail(
                "this is a pickle, which could run any code and is never opened; load it yourself "
                "and pass the object to oddgraph.as_graph, or save it as CSV, Parquet or .npz"
            )
        if kind == "text" and start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            file.fail(
                "this is an archive or a workbook; unpack it, or end its name in .xlsx or .xls"
            )
        return replace(file, kind="json" if kind == "text" and start.startswith(b'{"') else kind)

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.origin}: {problem}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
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
        except (InputError, ModuleNotFoundError):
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
        with (
            self._explaining(),
            path.open("rb") if path else io.BytesIO(self.content or b"") as raw,
        ):
            yield raw if self.compression is None else self.compression.open(raw)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For a library that wants the path of a plain file."""
        if self.path is not None and self.content is None and self.compression is None:
            yield self.path
            return
        with TemporaryDirectory(prefix="oddgraph-") as folder, self.open() as stream:
            with (copy := Path(folder, "copy")).open("wb") as target:
                shutil.copyfileobj(stream, target)
            yield copy

    def members(self) -> list[Path]:
        """Itself, or the Parquet files of a folder, less those that Spark and Arrow hide."""
        if self.path is None or not self.path.is_dir():
            return [self.path] if self.path else []
        found = (member.relative_to(self.path) for member in self.path.rglob("*.parquet"))
        shown = (own for own in found if not any(part[0] in "._" for part in own.parts))
        return sorted(path for own in shown if (path := self.path / own).is_file())

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(16)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def in_utf8(self) -> Self:
        """The same text, held in memory."""
        from bs4 import UnicodeDammit

        text = UnicodeDammit(self.read(), user_encodings=["utf-8", "cp1252"])
        if text.unicode_markup is None or text.contains_replacement_characters:
            self.fail("this is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
        encoding = str(text.original_encoding).upper().replace("CP1252", "Windows-1252")
        content = text.unicode_markup.encode()
        return replace(self, content=content, compression=None, notes=(*self.notes, encoding))
