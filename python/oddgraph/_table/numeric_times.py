"""Times that are numbers: counts since an epoch, and dates written as digits."""

import numpy as np

from .. import _core
from .._util.arrays import Array
from .columns import Text
from .dates import parse_formatted
from .times import DAY, EARLIEST, LARGEST_STEP, LATEST, SECOND, Micros

# Counts in a second, and the seconds from the epoch to 1970.
UNITS = {
    **{unit: (1000**power, 0) for power, unit in enumerate(["s", "ms", "us", "ns"])},
    "filetime": (10**7, 11_644_473_600),
    "webkit": (10**6, 11_644_473_600),
    "ticks": (10**7, 62_135_596_800),
}
TIME_FORMATS = (*UNITS, "spreadsheet")
"""Those that are no pattern."""
# 2001 to 2096 in Unix seconds. No two units have a number in common there.
_MODERN = 10**9, 4 * 10**9
# The digits of a Unix time up to 2030 may look like a date, and never are one.
_RECENT = 10**9, 19 * 10**8
# Those that could be either are not guessed.
_DOUBTFUL_DIGITS = {
    6: ("%y%m%d", "%Y%m", "%d%m%y", "%m%d%y"),
    8: ("%d%m%Y", "%m%d%Y"),
    10: ("%Y%m%d%H", "%y%m%d%H%M"),
    12: ("%y%m%d%H%M%S", "%d%m%Y%H%M", "%m%d%Y%H%M"),
    14: ("%d%m%Y%H%M%S", "%m%d%Y%H%M%S"),
}
_LOOKALIKES = {
    # Spreadsheets count days from 1900. These are the years 1954 to 2119.
    (20_000, 80_000): "a spreadsheet's count of days; if it is, give time_format='spreadsheet' "
    "(--time-format), and if not, give the window as a number",
    (1000, 2200): "a year; give the window as a number of years, such as 1",
}
_FIRST_DATE, _LAST_DATE = np.array(["1950", "2100"], "M8[us]").view(np.int64)


def _is_within(numbers: Array, seconds: tuple[int, int], unit: str) -> Array:
    per_second, epoch = UNITS[unit]
    low, high = (float((bound + epoch) * per_second) for bound in seconds)
    return np.asarray((numbers >= low) & (numbers < high))


def unit_of(sample: Array) -> str:
    """It goes by a typical time, which no stray one sways."""
    size = np.sort(np.abs(sample))[len(sample) // 2]
    if size >= 1900_0101 and 2 * np.count_nonzero(digit_dates(sample)[1]) > len(sample):
        return "yyyymmdd"
    # Ticks are left out, because they are also nanoseconds of 1990.
    if _is_within(size, _MODERN, "filetime") or _is_within(size, _MODERN, "webkit"):
        return "filetime" if size > 1e17 else "webkit"
    # 1e11 seconds reach the year 5138, and 1e11 milliseconds only 1973.
    unit = next((unit for unit in ("s", "ms", "us") if size < 1e11 * UNITS[unit][0]), "ns")
    return unit if size > LARGEST_STEP else "steps"


def lookalike(sample: Array) -> str | None:
    """What small numbers may be instead of seconds, and what to do about it."""
    low, high = sample.min(), sample.max()
    return next((what for (a, b), what in _LOOKALIKES.items() if a <= low <= high < b), None)


def spreadsheet_dates(days: Array) -> tuple[Array, Array]:
    """As `digit_dates`. A fraction of a day is often saved with few digits, so it gives seconds."""
    is_date = (days > 60) & (days < 10**6)
    seconds = np.round((np.where(is_date, days, 0) - 25_569) * 86_400).astype(np.int64)
    return seconds * SECOND, is_date


def doubtful_format(sample: Array) -> str | None:
    """A `time_format` that fits every number, where `unit_of` would read them otherwise."""
    if _is_within(sample, (_RECENT[0], _RECENT[1] + 10**8), "ticks").all():
        return "ticks"
    if sample.min() < 10**4 or sample.max() >= 10**14 or (sample % 1).any():
        return None
    if any(_is_within(sample, _RECENT, unit).any() for unit in ("s", "ms")):
        return None
    width = len(str(int(sample.max())))
    # A leading zero is lost in a number.
    width += width == 7
    formats = _DOUBTFUL_DIGITS.get(width, ())
    if digit_dates(sample)[1].all():
        formats = formats[:1] if width == 12 else ()
    text = Text(_core.Cells([f"{int(number):0{width}}" for number in sample.tolist()]))
    for own in formats:
        dates = parse_formatted(text, own)
        if ((dates.micros >= _FIRST_DATE) & (dates.micros < _LAST_DATE) & ~dates.is_unread).all():
            return own
    return None


def from_counts(times: Array, unit: str, *, may_mix: bool) -> Micros:
    """If units `may_mix`, a number that is a modern time in another is read in that."""
    micros = _in_unit(times, unit)
    if may_mix and not _is_within(np.array([times.min(), times.max()]), _MODERN, unit).all():
        micros = micros.copy()
        for other in UNITS.keys() - {unit, "ticks"}:
            is_other = _is_within(times, _MODERN, other)
            micros[is_other] = _in_unit(times[is_other], other)
    return micros


def _in_unit(times: Array, unit: str) -> Micros:
    """Times past the years that a calendar shows become the first or the last of those."""
    per_second, epoch = UNITS[unit]
    if per_second > SECOND and times.dtype.kind != "f":
        micros: Micros = times // (per_second // SECOND)
        return (micros - epoch * SECOND).clip(EARLIEST, LATEST - DAY) if epoch else micros
    times = times - epoch * per_second if epoch else times
    times = times.clip(EARLIEST * per_second // SECOND, (LATEST - DAY) * per_second // SECOND)
    if times.dtype.kind == "f":
        return np.asarray(np.round(times * (SECOND / per_second)), np.int64)
    return np.asarray(times * (SECOND // per_second))


def digit_dates(numbers: Array) -> tuple[Array, Array]:
    """20241231, 202412312359, 20241231235900 and 20241231235900000 as microseconds since 1970,
    and which numbers are such dates."""
    whole = numbers.clip(0, 10**17).astype(np.int64)
    scale = np.array([10**9, 10**5, 10**3, 1])[np.searchsorted([10**8, 10**12, 10**14], whole)]
    stamps, millis = np.divmod(whole * scale, 1000)
    day, clock = np.divmod(stamps, 10**6)
    year, month, hour, minute = day // 10**4, day // 100 % 100, clock // 10**4, clock // 100 % 100
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day % 100 - 1)
    is_date = (year >= 1900) & (year < 2200) & (month >= 1) & (month <= 12) & (numbers % 1 == 0)
    is_date &= (days.astype("M8[M]") == months) & (hour < 24) & (minute < 60) & (clock % 100 < 60)
    seconds = days.view(np.int64) * 86_400 + hour * 3600 + minute * 60 + clock % 100
    return seconds * SECOND + millis * 1000, is_date
