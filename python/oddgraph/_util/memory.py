"""How much memory this process can still get, and the refusal of a job that needs more.

Rust aborts when an allocation fails, and Linux kills a process that touches too much. Neither can
be caught, so a large job asks here first. The core's estimates are in its `memory.rs`.
"""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .. import _core
from .errors import InputError, optional
from .words import counted

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# glibc reserves each thread's heap in pieces of this size, and twice that while it aligns one.
_ARENA = 64 << 20


class Room(NamedTuple):
    free: int
    where: str


def require_memory(
    need: float, job: str, sizes: Sequence[tuple[int, str]], remedy: str, threads: int = 1
) -> None:
    """`need` is in bytes, beyond those in use. `sizes` are counts with their nouns."""
    if need < _core.LEAST_CHECKED_BYTES or os.environ.get("ODDGRAPH_CHECK_MEMORY") == "0":
        return
    room = min([*_system_rooms(), *_process_rooms(int(need), threads)], default=None)
    if room is not None and need > room.free:
        job = f"{job} {' and '.join(counted(*size) for size in sizes)}".rstrip()
        raise InputError(
            f"{job} needs about {_amount(need)} of memory, but {_amount(room.free)} "
            f"is free {room.where}; give it more memory, or {remedy}"
        )


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e10 else f"{max(size, 0) / 1e6:,.0f} MB"


def _system_rooms() -> Iterator[Room]:
    """A figure that the system withholds, as a sandbox may, limits nothing."""
    psutil, swap = optional("psutil"), 0
    # psutil warns of the counters that it cannot find, which are not those used here.
    with warnings.catch_warnings(action="ignore"):
        with suppress(OSError, RuntimeError):
            swap = psutil.swap_memory().free
        try:
            rooms = [Room(psutil.virtual_memory().available + swap, "on this machine")]
        except OSError:
            rooms = []
    yield from rooms
    for folder in _control_groups():
        # A group without a limit says "max", or has no such files.
        with suppress(OSError, ValueError):
            yield Room(_free_in_group(folder, swap), "under the container's limit (cgroup)")


def _control_groups() -> Iterator[Path]:
    """Those above this process's own limit it too, and a container may see only the top one."""
    with suppress(OSError):
        for line in os.fsdecode(_OWN_GROUPS.read_bytes()).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                top, own = _GROUPS / controllers, Path(path.lstrip("/"))
                yield from (top / folder for folder in (own, *own.parents))


def _free_in_group(folder: Path, swap: int) -> int:
    def left(limit: str, use: str) -> int:
        most, used = (int((folder / f"memory.{name}").read_text()) for name in (limit, use))
        return most - used

    is_v2 = (folder / "memory.max").exists()
    free = left("max", "current") if is_v2 else left("limit_in_bytes", "usage_in_bytes")
    with suppress(OSError, ValueError):
        if is_v2:
            swap = min(swap, left("swap.max", "swap.current"))
        else:
            swap = min(swap, left("memsw.limit_in_bytes", "memsw.usage_in_bytes") - free)
    # Cached files count as use, but give way.
    counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
    prefix = "" if is_v2 else "total_"
    cached = sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
    return free + cached + swap


def _process_rooms(need: int, threads: int) -> Iterator[Room]:
    """Windows has no such limits, and macOS does not hold a process to them as Linux does."""
    if sys.platform == "linux":
        import resource

        # These limits also count what is reserved and never touched: the spare ends of lists,
        # and of each thread's heap, whose last piece is half empty on average.
        heaps = _ARENA + min(need, threads * _ARENA // 2)
        psutil = optional("psutil")
        with suppress(OSError, psutil.Error):
            used = psutil.Process().memory_info()
            for kind, taken, name in (
                (resource.RLIMIT_AS, used.vms + heaps, "address space (ulimit -v)"),
                (resource.RLIMIT_DATA, used.data, "data (ulimit -d)"),
            ):
                if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                    yield Room((limit - taken) * 10 // 11, f"under the limit on {name}")
