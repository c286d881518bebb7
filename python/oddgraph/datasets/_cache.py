"""Downloads with pinned checksums, and the folder that keeps them."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from .._util.arrays import Array
from .._util.errors import InputError, check_flag, optional
from .._util.files import FilePath, check_path, replacing
from .._util.jobs import is_watched

_SCHEMES = ("http://", "https://")


@dataclass(frozen=True)
class Source:
    """Each file lies at the same path under the address, under a mirror and in the cache."""

    address: str
    sha256: dict[str, str]
    credit: str


class Cache:
    def __init__(self, folder: FilePath | None, mirror: str | None, progress: bool | None) -> None:
        if not (mirror is None or (isinstance(mirror, str) and mirror.startswith(_SCHEMES))):
            raise InputError(f"mirror must be an http or https address, not {mirror!r}")
        self._pooch, self._mirror = optional("pooch"), mirror
        self._draws_bar = is_watched() if progress is None else check_flag("progress", progress)
        default = os.environ.get("ODDGRAPH_CACHE") or self._pooch.os_cache("oddgraph")
        self._folder = check_path(default if folder is None else folder).absolute()

    def file(self, source: Source, name: str) -> Path:
        """Downloads it unless the cache holds it with the right checksum."""
        path, url = self._folder / name, f"{(self._mirror or source.address).rstrip('/')}/{name}"
        checksum = f"sha256:{source.sha256[name]}"
        try:
            self._pooch.retrieve(url, checksum, path.name, path.parent, progressbar=self._draws_bar)
        except OSError as error:
            problem = f"could not get {url} ({type(error).__name__})"
        except ValueError:
            problem = f"what came from {url} has the wrong checksum, and was discarded"
        else:
            return path
        damaged = ", in place of the damaged copy" if path.exists() else ""
        raise InputError(
            f"{problem}; download {source.address}/{name} some other way and put it at {path}"
            f"{damaged}, or name another cache with folder= or ODDGRAPH_CACHE"
        )

    def converted(
        self, source: Source, name: str, convert: Callable[[Path], dict[str, Array]]
    ) -> dict[str, Array]:
        """The arrays made from a file that is slow to read. They are kept beside it."""
        path = self._folder / f"{name}.{source.sha256[name][:8]}.npz"
        with (
            suppress(OSError, ValueError, EOFError, BadZipFile),
            path.open("rb") as file,
            np.load(file, allow_pickle=False) as stored,
        ):
            return dict(stored)
        arrays = convert(self.file(source, name))
        # A cache that cannot be written to is only slower.
        with suppress(InputError), replacing(path) as draft, draft.open("wb") as output:
            np.savez(output, **arrays)  # type: ignore[arg-type]
        return arrays
