"""A monitor's state on disk. `docs/monitor.md` states the format.

Users keep these files. A change to what is written needs a new version, and the old ones must
still be read.
"""

import hashlib
import json
import math
import os
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

import numpy as np

from ... import _core
from ..._events.batches import BatchReader
from ..._events.events import BY_ROW, Events
from ..._events.windows import Grid
from ..._table.columns import as_column
from ..._table.durations import parse_length, spelled
from ..._table.repeated_hour import Passes
from ..._table.schema import Schema
from ..._table.tallies import Tally
from ..._table.times import LARGEST_STEP, SECOND, time_zone
from ..._util.arrays import Array
from ..._util.errors import InputError
from ..._util.files import FilePath, check_path, replacing
from .recovery import Checkpoint, Recovery
from .seen import Seen
from .settings import ScanSettings
from .stream import Stream

VERSION = 2
_MAGIC = b"oddgraph-monitor "
_OPTIONS = ("origin", "lateness", "directed", "bipartite")
_WATERMARK = ("now", "ahead", "latest", "lag", "lead")
_PLAIN = (*_OPTIONS, "closed", "late", "early", "far_ahead", "is_warming_up", "notes")


def write_state(stream: Stream, path: FilePath, last_step: Callable[[], None]) -> None:
    """`last_step` runs when the draft is safely written, just before it takes the file's place."""
    stream.require_whole()
    file = check_path(path)
    if file.is_file() and file.stat().st_size and not _start_of(file, path).startswith(_MAGIC):
        raise InputError(f"{path} exists and is not a monitor's state; choose another file")
    body = _encode(stream)
    with replacing(path, is_private=True) as draft:
        with draft.open("wb") as opened:
            opened.write(b"%s%d\n%s\n" % (_MAGIC, VERSION, _checksum(body)))
            opened.write(body)
            # Now, so that nothing is printed of a state that a full disk then refuses.
            opened.flush()
            os.fsync(opened.fileno())
        last_step()


def read_state(path: FilePath) -> Stream:
    file = check_path(path)
    start = _start_of(file, path)
    version = start.removeprefix(_MAGIC).partition(b"\n")[0]
    if not (start.startswith(_MAGIC) and version.isdigit()):
        raise InputError(f"{path} is not a monitor's state, or is damaged at its start")
    if int(version) > VERSION:
        raise InputError(
            f"{path} is in format {int(version)}, from a newer oddgraph than this one, "
            f"which reads up to format {VERSION}; upgrade oddgraph"
        )
    try:
        _, checksum, body = file.read_bytes().split(b"\n", 2)
        if checksum != _checksum(body) or not int(version):
            raise ValueError("its checksum does not match")
        line, rest = body.split(b"\n", 1)
        header = json.loads(line)
        return _decode(_from_format_1(header) if int(version) == 1 else header, rest)
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(
            f"{path} is damaged or cut short ({error}); restore a copy, or start afresh"
        ) from None


def _start_of(file: Path, path: FilePath) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(len(_MAGIC) + 10)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _zone_name(zone: tzinfo) -> str | float:
    """A name, or a fixed offset in seconds."""
    if name := "UTC" if zone is UTC else getattr(zone, "key", None):
        return str(name)
    if (offset := zone.utcoffset(None)) is None:
        raise InputError(f"cannot save the time zone {zone!r}; give tz as a name")
    return offset.total_seconds()


def _encode(stream: Stream) -> bytes:
    alerts, grid, reader = stream.alerts, stream.grid, stream.reader
    recovery, seen, watermark = stream.recovery, stream.seen, stream.watermark
    kept = recovery.checkpoint
    events = Events.joined([*stream.pending, *recovery.late, *reader.held]).compact()
    columns = {name: cells for name in BY_ROW if (cells := getattr(events, name)) is not None}
    columns = {name: cells.astype(cells.dtype.newbyteorder("<")) for name, cells in columns.items()}
    header = {
        "window": spelled(reader.width),
        "schema": vars(reader.schema) | {"tz": _zone_name(reader.schema.tz)},
        "alpha": alerts.alpha,
        "period": alerts.period,
        "ignore": alerts.ignored,
        "clean_until": alerts.clean_until,
        "held": reader.held_count,
        "doubtful": reader.doubtful,
        "passes": vars(reader.passes),
        "tallies": reader.tallies,
        "grid": grid and [grid.origin, grid.anchor],
        **{name: getattr(watermark, name) for name in _WATERMARK},
        "recovery": {
            "sizes": list(recovery.sizes.items()),
            "known_from": recovery.known_from,
            "late": sum(map(len, recovery.late)),
            "lead": recovery.lead,
            "checkpoint": kept and [kept.window, len(kept.engine)],
        },
        "seen": seen and vars(seen) | {"pieces": list(map(len, seen.pieces))},
        **{name: getattr(stream, name) for name in _PLAIN},
        "ids": events.ids.tolist(),
        "parts": None if events.parts is None else events.parts.tolist(),
        "waiting": len(events),
        "columns": {name: cells.dtype.str for name, cells in columns.items()},
    }
    arrays = [cells.tobytes() for cells in columns.values()]
    arrays += [] if seen is None else [seen.keys.astype("<u8").tobytes()]
    arrays += [] if kept is None else [kept.engine]
    return b"".join([json.dumps(header).encode(), b"\n", *arrays, stream.engine.to_bytes()])


def _from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    """It had no schema: only the options that name columns, and the unit of Unix times."""
    options = header["notes"].pop("columns", {}) | {"by": header["by"], "weight": header["weights"]}
    units = {1: "s", 10**3: "ms", 10**6: "us", 10**9: "ns"}
    unit = units.get(header["per_second"])
    # It took 20240113 for seconds, so small numbers must be looked at again.
    unit = "steps" if unit == "s" and abs(header["now"] or 0) <= LARGEST_STEP * SECOND else unit
    # Its engine knows ids as they were spelled, "-" among them, and no zone or currency.
    as_read = Schema(verbatim=True, missing_ids=(), zone=False, currency=False)
    schema = replace(as_read.with_options(**options), time_unit=unit)
    later: dict[str, Any] = {"held": 0, "doubtful": {}, "passes": {}, "tallies": {}, "far_ahead": 0}
    later |= {
        "latest": (header["ahead"] or [None])[-1],
        "lag": None,
        "lead": None,
        "recovery": None,
        "seen": None,
    }
    return header | later | {"schema": vars(schema) | {"tz": header["tz"]}}


def _recovery_of_format_1(stream: Stream) -> Recovery:
    """It noted no window's size, but those after the engine's last were empty."""
    first, last, count = stream.engine.busy_windows
    # If it has been dropping events, that last may itself be one of wrong dates, after a gap.
    is_in_future = (stream.watermark.now or 0) > (stream.real_time() or math.inf)
    is_suspect = stream.late > max(stream.waiting, 20) and (
        last - first > 2 * count or is_in_future
    )
    return Recovery(known_from=first + count if is_suspect else last + 1 if count else None)


def _decode(header: dict[str, Any], rest: bytes) -> Stream:
    stored = header["schema"]
    stored |= {name: tuple(own) for name, own in stored.items() if isinstance(own, list)}
    stored["rates"] = stored["rates"] and tuple(map(tuple, stored["rates"]))
    width, tz = parse_length(header["window"], "window"), stored["tz"]
    zone = time_zone(tz) if isinstance(tz, str) else timezone(timedelta(seconds=tz))

    columns, offset = {}, 0
    for name, dtype in header["columns"].items():
        cells = np.frombuffer(rest, dtype, header["waiting"], offset)
        columns[name], offset = cells.astype(cells.dtype.newbyteorder("=")), offset + cells.nbytes
    parts = None if header["parts"] is None else _labels(header["parts"])
    events = Events(_labels(header["ids"]), parts=parts, **columns)
    sizes = [(header["recovery"] or {"late": 0})["late"], header["held"]]
    group = np.repeat([0, 1, 2], [len(events) - sum(sizes), *sizes])
    pending, late, held = ([events.take(group == own)] * (own in group) for own in range(3))
    if seen := header["seen"]:
        ends = np.cumsum(seen["pieces"], dtype=np.int64)
        keys = np.frombuffer(rest, "<u8", sum(seen["pieces"]), offset)
        pieces, offset = np.split(keys.astype(np.uint64), ends)[:-1], offset + keys.nbytes
        seen = Seen(**seen | {"pieces": pieces})
    if checkpoint := (header["recovery"] or {}).get("checkpoint"):
        start, offset = offset, offset + checkpoint[1]
        checkpoint = Checkpoint(checkpoint[0], rest[start:offset])
    schema, ignored = Schema(**stored | {"tz": zone}), tuple(header["ignore"])
    passes = Passes(**header["passes"])
    tallies = {kind: Tally(*own) for kind, own in header["tallies"].items()}
    stream = Stream(
        BatchReader(schema, width, held, header["held"], header["doubtful"], passes, tallies),
        ScanSettings(header["alpha"], header["period"], ignored, header["clean_until"]),
        engine=_core.Engine(rest[offset:]),
        pending=pending,
        seen=seen,
        **{name: header[name] for name in _PLAIN},
    )
    stream.watermark = replace(stream.watermark, **{name: header[name] for name in _WATERMARK})
    if (recovery := header["recovery"]) is None:
        stream.recovery = _recovery_of_format_1(stream)
    else:
        stream.recovery = Recovery(
            **recovery | {"sizes": dict(recovery["sizes"]), "late": late, "checkpoint": checkpoint}
        )
    stream.grid = header["grid"] and Grid(width, header["grid"][0], zone, header["grid"][1])
    return stream


def _labels(values: list[Any]) -> Array:
    return np.asarray(as_column(values, "ids"))
