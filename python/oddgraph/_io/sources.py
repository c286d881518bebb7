"""What the user names as an input: a file, a folder, a glob, or a list of those."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias
from urllib.parse import unquote

from .._util.errors import InputError
from .._util.files import FilePath, check_path
from .._util.words import counted, listed
from . import compression
from .data_file import DataFile

Paths: TypeAlias = FilePath | Sequence[FilePath]

# What writers leave beside their data.
_MARKER = re.compile(r"_(SUCCESS|started|committed|(common_)?metadata).*|.*\.crc|\.DS_Store")
_ASIDE = re.compile(
    r"\..*|_[^=]*|~\$.*|(readme|licen[cs]e|manifest|(md5|sha\d+)sums)(\..*)?"
    r"|thumbs\.db|desktop\.ini|.*\.(md|pdf|html|png|md5|sha\d+|yaml|yml)",
    re.IGNORECASE,
)
# Such a table keeps files that no longer count.
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


@dataclass(frozen=True)
class Source:
    origin: str
    """Its name in messages."""
    files: tuple[DataFile, ...]
    left_out: tuple[str, ...] = ()
    """Files of a folder that hold no data, by their names."""

    @classmethod
    def at(cls, given: Paths, encoding: str | None = None) -> Self:
        names: Any = given if isinstance(given, list | tuple) and given else [given]
        found: dict[Path, tuple[str, dict[str, str]]] = {}
        left_out: list[str] = []
        for name in names:
            for member, keys in _members(name, left_out):
                # Zeek's `current`, for one, is a link to files that the folder holds anyway.
                found.setdefault(check_path(member).resolve(), (member, keys))
        origin = listed(map(os.fspath, names), 3)
        _refuse_packed_copies([member for member, _ in found.values()])
        files = [replace(DataFile.at(name, encoding), keys=keys) for name, keys in found.values()]
        if not (files := [file for file in files if file.kind != "empty"]):
            problem = "is empty; export it again" if found else "holds no file of data"
            raise InputError(f"{origin} {problem}")
        return cls(origin, tuple(files), tuple(left_out))

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(file.path for file in self.files if file.path)

    @property
    def notes(self) -> tuple[str, ...]:
        several = [counted(len(self.files), "file")] * (self.files[0].origin != self.origin)
        return (*several, *[f"left out {listed(self.left_out)}"] * bool(self.left_out))

    @property
    def is_parquet(self) -> bool:
        """And can be read where it lies."""
        return all(file.kind == "parquet" and file.is_plain for file in self.files)


def _members(name: FilePath, left_out: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each file, with the keys of the folders between it and the one that was named."""
    path = check_path(name)
    is_pattern = glob.escape(str(path)) != str(path) and not path.exists()
    if not (is_pattern or path.is_dir()):
        yield os.fspath(name), {}
        return
    # Unlike Path.glob, this takes an absolute pattern.
    matches = glob.glob(str(path), recursive=True) if is_pattern else [str(path)]  # noqa: PTH207
    if not (tops := sorted(map(Path, matches), key=_in_natural_order)):
        raise InputError(f"no file matches {name}")
    root = Path(os.path.commonpath([path.absolute(), tops[0].absolute()]))
    checked: set[Path] = set()
    for top in tops:
        for member in _walk(top, left_out, ()) if top.is_dir() else [top]:
            _refuse_table_logs(member, checked)
            folders = member.absolute().relative_to(root).parts[:-1]
            pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
            keys = {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in pairs}
            yield str(member), keys


def _walk(folder: Path, left_out: list[str], above: tuple[Path, ...]) -> Iterator[Path]:
    """Follows links, but not round in a circle."""
    if folder.resolve() in above:
        return
    try:
        members = sorted(folder.iterdir(), key=_in_natural_order)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    for member in members:
        if _MARKER.fullmatch(member.name):
            continue
        if _ASIDE.fullmatch(member.name) or member.is_fifo():
            left_out.append(member.name)
        elif member.is_dir():
            yield from _walk(member, left_out, (*above, folder.resolve()))
        else:
            yield member


def _in_natural_order(path: Path) -> str:
    """So that part-2 comes before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _refuse_table_logs(member: Path, checked: set[Path]) -> None:
    for folder in member.absolute().parents:
        if folder in checked:
            return
        checked.add(folder)
        for sign, name in _TABLE_LOGS.items():
            if next(folder.glob(sign), None):
                raise InputError(
                    f"{folder} is a {name} table, whose folder may hold rows that were replaced or "
                    "deleted; load it with its own library, or export it as plain Parquet"
                )


def _refuse_packed_copies(names: list[str]) -> None:
    known = set(names)
    for name in names:
        plain, _, ending = name.rpartition(".")
        if ending in compression.SUFFIXES and plain in known:
            raise InputError(
                f"{name} looks like a copy of {plain}, and its rows would count twice; "
                "remove one, or choose the files with a pattern such as *.csv"
            )
