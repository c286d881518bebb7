"""Instants, as microseconds since 1970 in UTC, and what the clocks of a time zone show at them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Array
from .._util.errors import InputError
from .factorize import factorize

Micros: TypeAlias = NDArray[np.int64]
Time: TypeAlias = int | float
"""Microseconds since 1970 where windows are durations, and otherwise the user's own number."""

SECOND = 1_000_000
DAY = 86_400 * SECOND
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
# Well inside what `datetime` can hold, so that any zone's clock can show them.
EARLIEST, LATEST = ((datetime(year, 1, 1) - _EPOCH) // _MICROSECOND for year in (2, 9999))

# Larger plain numbers look like Unix times.
LARGEST_STEP = 1e8
# Hours from UTC. CST, IST, BST and the like mean different zones in different countries.
_ABBREVIATIONS = {"UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ABBREVIATIONS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ABBREVIATIONS |= {"JST": 9, "KST": 9, "HKT": 8, "SGT": 8, "AEST": 10, "AEDT": 11, "SAST": 2}


def time_zone(tz: str | tzinfo) -> tzinfo:
    # pytz's zones give wrong offsets unless they are asked in their own way, so go by name.
    tz = getattr(tz, "zone", tz)
    if isinstance(tz, tzinfo):
        return tz
    if not isinstance(tz, str):
        raise InputError(f"tz must be the name of a time zone, not {type(tz).__name__}")
    if tz == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(tz)
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {tz!r}; use a name such as 'Europe/Paris'") from None


def to_local(instant: int, zone: tzinfo) -> datetime:
    return (_EPOCH.replace(tzinfo=UTC) + instant * _MICROSECOND).astimezone(zone)


def to_clock(instant: int, zone: tzinfo) -> int:
    """What the zone's clocks show at an instant, in microseconds since they showed 1970."""
    return (to_local(instant, zone).replace(tzinfo=None) - _EPOCH) // _MICROSECOND


def to_clocks(instants: Micros, zone: tzinfo) -> Micros:
    return instants + _offsets(
        instants, zone, lambda time: time.replace(tzinfo=UTC).astimezone(zone)
    )


def from_clock(clock: Micros, zone: tzinfo) -> Micros:
    """The instants at which the zone's clocks first show these times."""
    return clock - _offsets(clock, zone, lambda time: time.replace(tzinfo=zone))


def repeated_after(clock: Micros, zone: tzinfo) -> Micros | None:
    """How long after that they show each again, or 0. None if they repeat none of them."""
    if zone is UTC:
        return None
    second = clock - _offsets(clock, zone, lambda time: time.replace(tzinfo=zone, fold=1))
    delays = np.maximum(second - from_clock(clock, zone), 0)
    return delays if delays.any() else None


def zone_names(zone: tzinfo) -> dict[str, timedelta]:
    """Its abbreviations in winter and in summer, with their offsets."""
    seasons = [datetime(2025, month, 15, tzinfo=zone) for month in (1, 7)]
    return {str(own.tzname()): own.utcoffset() or timedelta() for own in seasons}


def named_zone(name: str, home: tzinfo) -> tzinfo | None:
    """By its place or its abbreviation. One such as CST is known only as a name of `home`."""
    offsets = {own: timedelta(hours=hours) for own, hours in _ABBREVIATIONS.items()}
    offsets |= zone_names(home)
    if name in offsets:
        return timezone(offsets[name])
    with suppress(InputError):
        return time_zone(name) if "/" in name else None
    return None


def _offsets(times: Micros, zone: tzinfo, in_zone: Callable[[datetime], Any]) -> Micros | int:
    if zone is UTC:
        return 0

    def look_up(times: Micros) -> Micros:
        shown = times.clip(EARLIEST, LATEST).astype("datetime64[us]").tolist()
        return np.array([in_zone(time).utcoffset() // _MICROSECOND for time in shown], np.int64)

    # Look up each day's two ends, and single times only on the days when clocks change.
    days, [codes] = factorize(times // DAY)
    at_start, at_end = look_up(days * DAY), look_up((days + 1) * DAY - 1)
    offset, changes = at_start[codes], (at_start != at_end)[codes]
    seconds, [places] = factorize(times[changes] // SECOND)
    offset[changes] = look_up(seconds * SECOND)[places]
    return offset


def format_times(instants: Array, zone: tzinfo) -> list[str]:
    """ISO 8601 on the zone's clock, with its offset unless that is UTC."""
    if zone is not UTC:
        return [
            to_local(micros, zone).isoformat(" ") for micros in instants.view(np.int64).tolist()
        ]
    unit = "s" if (instants == instants.astype("M8[s]")).all() else "us"
    return [text.replace("T", " ") for text in instants.astype(f"M8[{unit}]").astype(str).tolist()]


def window_names(starts: Array, zone: tzinfo, *, drops_midnight: bool = True) -> list[str]:
    if starts.dtype.kind != "M":
        return [str(t) if isinstance(t, int) else f"{t:.12g}" for t in starts.tolist()]
    names = format_times(starts, zone)
    are_days = all(name[11:19] == "00:00:00" and "." not in name for name in names)
    return [name[:10] if are_days and drops_midnight else name for name in names]
