"""The file to which `watch` appends a row for each window."""

import os
import sys
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from .._io.writing import check_output
from .._methods.scan.result import ScanResult
from .._util.errors import InputError


class WindowLog:
    """It only ever appends. `mark` goes into the state, so that no row is there twice."""

    def __init__(self, path: str, mark: list[Any] | None, inputs: list[str]) -> None:
        self._extension = check_output(path, inputs)
        if self._extension not in (".csv", ".jsonl", ".ndjson"):
            raise InputError(f"watch appends to {path}, so end it in .csv or .jsonl")
        self._file = None if path == "-" else Path(path).expanduser().resolve()
        self._size = self._file.stat().st_size if self._file and self._file.exists() else 0
        if self._file and self._size and _is_standard_input(self._file):
            raise InputError(f"{path} is the input; write the windows to another file")
        # What follows the mark may be rows of ours that the state never heard of.
        self._may_be_ahead = bool(mark and mark[0] == str(self._file) and mark[1] < self._size)
        self._size = mark[1] if mark and self._may_be_ahead else self._size

    @property
    def mark(self) -> list[Any] | None:
        return None if self._file is None else [str(self._file), self._size]

    def append(self, result: ScanResult) -> str:
        """Returns the rows instead if they are for standard output."""
        with TemporaryDirectory(prefix="oddgraph-") as folder:
            result.write(draft := Path(folder, f"rows{self._extension}"))
            rows = draft.read_bytes()
        header = rows[: rows.index(b"\n") + 1] if self._extension == ".csv" else b""
        if self._file is None:
            rows, self._size = rows[len(header) * bool(self._size) :], 1
            return rows.decode()
        try:
            self._append_to(self._file, header, rows[len(header) :])
        except OSError as error:
            raise InputError(f"cannot write {self._file}: {error.strerror}") from None
        return ""

    def _append_to(self, file: Path, header: bytes, rows: bytes) -> None:
        # It is opened afresh each time, since it may have been rotated.
        with file.open("a+b") as stream:
            end = stream.seek(0, os.SEEK_END)
            if self._may_be_ahead and self._size < end:
                wanted = rows if self._size else header + rows
                stream.seek(self._size)
                if (there := stream.read(len(wanted))) == wanted:
                    self._size += len(wanted)
                    return
                if wanted.startswith(there):
                    # This completes even a row that a kill cut short.
                    text = wanted[len(there) :]
                else:
                    pairs = zip(there.splitlines(True), wanted.splitlines(True), strict=False)
                    same = sum(len(own) for own, _ in takewhile(lambda p: p[0] == p[1], pairs))
                    text = _line_end(stream, end) + wanted[max(same, len(wanted) - len(rows)) :]
            else:
                text = (_line_end(stream, end) if end else header) + rows
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
            self._size, self._may_be_ahead = stream.tell(), False


def _line_end(stream: IO[bytes], end: int) -> bytes:
    """What the file lacks for a new row to start."""
    stream.seek(end - 1)
    return b"" if stream.read(1) == b"\n" else b"\n"


def _is_standard_input(file: Path) -> bool:
    try:
        return os.path.samestat(file.stat(), os.fstat(sys.stdin.fileno()))
    except OSError:
        return False
