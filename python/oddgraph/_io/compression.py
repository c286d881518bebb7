"""Compressed files and zip archives, as streams of their plain bytes."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, TypeAlias

Opener: TypeAlias = Callable[[IO[bytes]], IO[bytes]]

SUFFIXES = ("gz", "bz2", "xz", "zst", "zstd", "zip")
ZIP_START = b"PK\x03\x04"
_BLOCK = 1 << 16


class _Streams(io.RawIOBase):
    """One stream after another. Python's own readers end silently at one that is damaged."""

    def __init__(self, raw: IO[bytes], decompressor: Callable[[], Any]) -> None:
        self._pieces, self._rest = self._decompressed(raw, decompressor), memoryview(b"")

    @staticmethod
    def _decompressed(raw: IO[bytes], decompressor: Callable[[], Any]) -> Iterator[bytes]:
        data = b""
        while data or (data := raw.read(_BLOCK)):
            # Zeros may pad a stream.
            if not (data := data.lstrip(b"\0")):
                continue
            stream = decompressor()
            while not stream.eof:
                if stream.needs_input and not (data := data or raw.read(_BLOCK)):
                    raise EOFError
                piece, data = stream.decompress(data, 4 * _BLOCK), b""
                yield piece
            data = stream.unused_data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd_decompressor() -> Any:
    # Files from `zstd --long` look back further than a reader allows by default.
    return _zstd().ZstdDecompressor(options={_zstd().DecompressionParameter.window_log_max: 31})


def _open_streams(decompressor: Callable[[], Any], raw: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Streams(raw, decompressor))


_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY|\x17rE)": partial(_open_streams, bz2.BZ2Decompressor),
    rb"\xfd7zXZ": partial(_open_streams, lzma.LZMADecompressor),
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": partial(_open_streams, _zstd_decompressor),
}


def opener_for(start: bytes) -> Opener | None:
    return next((opener for sign, opener in _OPENERS.items() if re.match(sign, start)), None)


def zip_members(raw: IO[bytes]) -> list[str]:
    """Without folders, and what macOS and Windows add unasked."""
    from zipfile import ZipFile

    is_clutter = re.compile(r"__MACOSX/.*|(.*/)?(\.DS_Store|Thumbs\.db|)").fullmatch
    return [name for name in ZipFile(raw).namelist() if not is_clutter(name)]


def open_member(name: str, raw: IO[bytes]) -> IO[bytes]:
    from zipfile import ZipFile

    try:
        return ZipFile(raw).open(name)
    except RuntimeError as error:
        raise OSError(0, "it is encrypted, or packed in an unusual way; unpack it") from error


def is_damage(error: Exception) -> bool:
    """Whether a decompressor raised it. Two of their classes would be slow to import."""
    is_named = type(error).__name__ in ("BadZipFile", "ZstdError")
    return is_named or isinstance(error, EOFError | OSError | zlib.error | lzma.LZMAError)
