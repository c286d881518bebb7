"""Where `watch` sends its findings: alerts to standard output, and every window to a file."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from .._io.writing import check_output
from .._methods.scan.result import ScanResult
from .._util.errors import InputError


def show(text: str) -> None:
    if text:
        click.echo(text, nl=False)


class WindowLog:
    """Appends a row for each window. `mark` goes into the state, so that none is there twice."""

    def __init__(self, path: str, mark: list[Any] | None, inputs: list[str]) -> None:
        self._extension = check_output(path, inputs)
        if self._extension not in (".csv", ".jsonl", ".ndjson"):
            raise InputError(f"watch appends to {path}, so end it in .csv or .jsonl")
        self._file = None if path == "-" else Path(path).expanduser().resolve()
        self._size = self._file.stat().st_size if self._file and self._file.exists() else 0
        if self._file and self._size and _is_standard_input(self._file):
            raise InputError(f"{path} is the input; write the windows to another file")
        if self._file and mark and mark[0] == str(self._file) and mark[1] < self._size:
            # The state knows nothing of these rows, so their windows will close again.
            self._size = mark[1]
            os.truncate(self._file, self._size)

    @property
    def mark(self) -> list[Any] | None:
        return None if self._file is None else [str(self._file), self._size]

    def append(self, result: ScanResult) -> str:
        """Returns the rows instead if they are for standard output."""
        with TemporaryDirectory(prefix="oddgraph-") as folder:
            result.write(draft := Path(folder, f"rows{self._extension}"))
            rows = draft.read_bytes()
        if self._size and self._extension == ".csv":
            rows = rows.partition(b"\n")[2]
        self._size += len(rows)
        if self._file is None:
            return rows.decode()
        try:
            with self._file.open("ab") as stream:
                stream.write(rows)
                stream.flush()
                os.fsync(stream.fileno())
                self._size = stream.tell()
        except OSError as error:
            raise InputError(f"cannot write {self._file}: {error.strerror}") from None
        return ""


def _is_standard_input(file: Path) -> bool:
    try:
        return os.path.samestat(file.stat(), os.fstat(sys.stdin.fileno()))
    except OSError:
        return False
