"""Paths, and files that are replaced whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from .errors import InputError

FilePath: TypeAlias = str | PathLike[str]


def check_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(path).__name__}")
    # Unlike Path's, this leaves a name such as ./~draft.csv alone.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_writable(path: FilePath, inputs: Iterable[FilePath] = (), noun: str = "result") -> Path:
    file = check_path(path)
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise InputError(f"cannot write {path}; give a file in a folder that exists")
    if file.exists() and any(
        own.exists() and file.samefile(own) for own in map(check_path, inputs)
    ):
        raise InputError(f"{path} is an input; write the {noun} to another file")
    return file


@contextmanager
def replacing(path: FilePath, *, is_private: bool = False) -> Iterator[Path]:
    """A draft to write, which becomes the file if the block ends without an error.

    A file that exists keeps its permissions.
    """
    from tempfile import TemporaryDirectory

    target = check_writable(path).resolve()
    try:
        with TemporaryDirectory(prefix=".oddgraph-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600 if is_private else 0o666)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        _sync_folder(target.parent)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _sync_folder(folder: Path) -> None:
    """So that a new name survives a crash. Windows and some file systems cannot."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
