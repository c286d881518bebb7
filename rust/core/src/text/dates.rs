//! Dates and times. chrono parses each part. The caller settles the order of day and month, and
//! looks up the zones that cells name.

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

use super::cells::Cells;
use crate::util::error::require;
use crate::{CancelToken, Result};

// How a cell was written. `python/oddgraph/_table/dates.py` names the same flags.
const BAD: u8 = 1;
const EMPTY: u8 = 2;
const ZONED: u8 = 4;
/// Another order might read it otherwise.
const ORDERED: u8 = 8;
/// It names a zone, such as EDT or Europe/Paris, which `zone_name` gives.
const NAMES_ZONE: u8 = 16;

#[derive(Clone, Copy)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// With a year of two digits.
    YearFirst,
}

/// Microseconds since 1970: in UTC for a cell that gives its offset, and otherwise on its own
/// clock. With the flags of the cell.
type Moment = (i64, u8);
type Format<'a> = Vec<Item<'a>>;

struct Formats {
    year_first: Vec<Format<'static>>,
    ordered: Vec<Format<'static>>,
    named_month: Vec<Format<'static>>,
    without_year: Vec<Format<'static>>,
    weekday: Vec<Format<'static>>,
    clock: Vec<Format<'static>>,
}

fn compile<'a>(formats: &[&'a str]) -> Vec<Format<'a>> {
    formats.iter().map(|format| StrftimeItems::new(format).collect()).collect()
}

fn or_unread(moment: Option<Moment>, cell: &str) -> Moment {
    moment.unwrap_or((0, if cell.is_empty() { EMPTY } else { BAD }))
}

/// By the common spellings.
pub fn read_dates(
    cells: &Cells,
    order: DateOrder,
    ct: &CancelToken,
) -> Result<(Vec<i64>, Vec<u8>)> {
    let formats = Formats {
        year_first: compile(&["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%B-%d", "%Y%m%d"]),
        ordered: compile(match order {
            DateOrder::DayFirst => {
                &["%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"]
            }
            DateOrder::MonthFirst => {
                &["%m/%d/%y", "%m.%d.%y", "%m-%d-%y", "%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"]
            }
            DateOrder::YearFirst => &["%y/%m/%d", "%y.%m.%d", "%y-%m-%d"],
        }),
        named_month: compile(&[
            "%d %B %Y",
            "%d-%B-%y",
            "%d-%B-%Y",
            "%d/%B/%Y",
            "%B %d, %Y",
            "%B %d %Y",
            "%B-%d-%Y",
        ]),
        without_year: compile(&["%B %d "]),
        weekday: compile(&["%A, ", "%A "]),
        clock: compile(&["%H:%M:%S", "%H:%M", "%H.%M.%S", "%H%M%S"]),
    };
    cells.parse(ct, |cell| or_unread(plain_iso(cell).or_else(|| formats.moment(cell)), cell))
}

/// The commonest spelling has its digits in fixed places, and is read several times as fast so.
fn plain_iso(cell: &str) -> Option<Moment> {
    let (head, rest) = cell.split_at_checked("2024-12-31 23:59:00".len())?;
    let bytes = head.as_bytes();
    let ([b'-', b'-', b':', b':'], b' ' | b'T') = ([4, 7, 13, 16].map(|at| bytes[at]), bytes[10])
    else {
        return None;
    };
    let digit = |at: usize| char::from(bytes[at]).to_digit(10);
    let pair = |at: usize| Some(10 * digit(at)? + digit(at + 1)?);
    let date = NaiveDate::from_ymd_opt((100 * pair(0)? + pair(2)?) as i32, pair(5)?, pair(8)?)?;
    let (time, rest) =
        with_fraction(NaiveTime::from_hms_opt(pair(11)?, pair(14)?, pair(17)?)?, rest);
    in_zone(date.and_time(time), rest)
}

/// By a format of `strptime`. A zone may follow what it describes.
pub fn read_formatted(
    cells: &Cells,
    format: &str,
    ct: &CancelToken,
) -> Result<(Vec<i64>, Vec<u8>)> {
    let format = format.trim_end_matches("%Z").trim().replace(".%f", "%.f");
    // chrono would pass over a zone's name, and take the digits of %f for nanoseconds.
    require!(!format.contains("%Z"), "time_format can have %Z only at its end");
    let widths = ["%9f", "%6f", "%3f"].map(|width| format.replace("%f", width));
    let formats = compile(&widths.each_ref().map(String::as_str));
    require!(!formats[0].contains(&Item::Error), "time_format {format:?} has an unknown % code");
    let completed = |parsed: &Parsed| {
        let mut parsed = parsed.clone();
        if parsed.timestamp().is_none() {
            // Each is refused if the cell has given another value.
            let has_day = parsed.ordinal().or(parsed.isoweek()).is_some();
            let _ = (has_day || parsed.set_day(1).is_ok(), parsed.set_minute(0));
            let _ = parsed.hour_mod_12().is_some() || parsed.set_hour(0).is_ok();
        }
        let clock = parsed.to_naive_datetime_with_offset(parsed.offset().unwrap_or(0)).ok()?;
        (clock.year() >= 1000).then(|| (clock, parsed.offset().or(parsed.timestamp().map(|_| 0))))
    };
    let moment = |cell: &str| match take(&formats, cell, completed)? {
        ((clock, Some(offset)), rest) => is_remark(rest).then(|| at_offset(clock, offset)),
        ((clock, None), rest) => in_zone(clock, rest.trim_start()),
    };
    cells.parse(ct, |cell| or_unread(moment(cell), cell))
}

/// What the first format that fits the start of the text gives, and the rest of the text.
fn take<'a, T>(
    formats: &[Format],
    text: &'a str,
    value: impl Fn(&Parsed) -> Option<T>,
) -> Option<(T, &'a str)> {
    formats.iter().find_map(|format| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, format.iter()).ok()?;
        if digits(rest) > 0 { None } else { Some((value(&parsed)?, rest)) }
    })
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

impl Formats {
    fn moment(&self, cell: &str) -> Option<Moment> {
        let Some((date, rest, form)) = self.date(cell) else { return self.rare_moment(cell) };
        let follows_t = rest.starts_with(['T', 't']);
        let rest = rest.trim_start_matches([' ', 'T', 't', ',', ':', '@', '_']);
        // A hyphen may also start an offset, as in 2024-12-31-05:00, but ISO 8601 has a T.
        let is_iso = form == 0 && cell.as_bytes().get(4) == Some(&b'-') && rest.len() <= 6;
        let rest = rest.strip_prefix('-').filter(|_| !is_iso).map_or(rest, str::trim_start);
        let (time, rest) = match digits(rest) {
            0 if !rest.starts_with(['+', '-']) => (NaiveTime::MIN, rest),
            _ => self.time(rest, follows_t)?,
        };
        in_zone(date.and_time(time), rest).map(|(micros, zone)| (micros, form | zone))
    }

    /// A web server's brackets, .NET's /Date(1704067200000)/, and the year last as in `ctime`.
    #[cold]
    fn rare_moment(&self, cell: &str) -> Option<Moment> {
        if let Some(inner) = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return self.moment(inner.strip_prefix('[').map_or(inner, |_| ""));
        }
        if let Some(inner) = cell.strip_prefix("/Date(").and_then(|rest| rest.strip_suffix(")/")) {
            // An offset after the number only says where the writer was.
            let millis = inner.split(['+', '-']).next()?;
            return Some((millis.parse::<i64>().ok()?.checked_mul(1000)?, ZONED));
        }
        let (text, year) = after(&self.weekday, cell).unwrap_or(cell).rsplit_once(' ')?;
        let clock = after(&self.without_year, text).filter(|clock| clock.contains(':'))?;
        let day = &text[..text.len() - clock.len()];
        let usual = format!("{day}{year} {clock}");
        self.date(&usual).and_then(|_| self.moment(&usual))
    }

    fn date<'a>(&self, cell: &'a str) -> Option<(NaiveDate, &'a str, u8)> {
        let any = |parsed: &Parsed| parsed.to_naive_date().ok();
        // chrono would take "24" for the year 24.
        let recent = |parsed: &Parsed| any(parsed).filter(|date| date.year() >= 1000);
        if digits(cell) > 2 {
            let (date, rest) =
                take(&self.year_first, cell, any).filter(|_| matches!(digits(cell), 4 | 8))?;
            return Some((date, rest, 0));
        }
        if let Some((date, rest)) = take(&self.ordered, cell, recent) {
            return Some((date, rest, ORDERED));
        }
        let day = after(&self.weekday, cell).unwrap_or(cell);
        take(&self.named_month, day, recent).map(|(date, rest)| (date, rest, 0))
    }

    /// Only a T shows that two or four digits are a time.
    fn time<'a>(&self, text: &'a str, follows_t: bool) -> Option<(NaiveTime, &'a str)> {
        let short = || {
            let (number, rest) = text.split_at(digits(text));
            let value: u32 = number.parse().ok().filter(|_| follows_t)?;
            let hhmm =
                [None, Some(value * 100), None, Some(value)].get(number.len() - 1).copied()??;
            Some((NaiveTime::from_hms_opt(hhmm / 100, hhmm % 100, 0)?, rest))
        };
        let whole = |parsed: &Parsed| Some((parsed.to_naive_time().ok()?, parsed.second()));
        let (time, rest) = match take(&self.clock, text, whole) {
            Some(((time, Some(_)), rest)) if !matches!(digits(text), 3..=5) => {
                with_fraction(time, rest)
            }
            Some(((time, None), rest)) => (time, rest),
            _ => short()?,
        };
        let rest = rest.trim_start();
        let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let Some(half) = ["am", "pm"].iter().position(|half| word.eq_ignore_ascii_case(half))
        else {
            return Some((time, rest));
        };
        let hour = i64::from(time.hour());
        let shift = TimeDelta::hours(hour % 12 + 12 * half as i64 - hour);
        (hour <= 12).then(|| (time + shift, rest[2..].trim_start()))
    }
}

/// The fraction of a second may follow a point or a comma.
fn with_fraction(time: NaiveTime, text: &str) -> (NaiveTime, &str) {
    let Some(rest) = text.strip_prefix(['.', ',']).filter(|rest| digits(rest) > 0) else {
        return (time, text);
    };
    let (fraction, rest) = rest.split_at(digits(rest));
    let padded = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    let nanos = padded.fold(0, |nanos, digit| 10 * nanos + u32::from(digit - b'0'));
    (time.with_nanosecond(time.nanosecond() + nanos).unwrap_or(time), rest)
}

/// The text after what the first fitting format describes.
fn after<'a>(formats: &[Format], text: &'a str) -> Option<&'a str> {
    let rest = |format: &Format| parse_and_remainder(&mut Parsed::new(), text, format.iter()).ok();
    formats.iter().find_map(rest)
}

/// `zone` is all that follows the time.
fn in_zone(clock: NaiveDateTime, zone: &str) -> Option<Moment> {
    let micros = clock.and_utc().timestamp_micros();
    if zone.is_empty() {
        return Some((micros, 0));
    }
    if let Some((seconds, _)) = offset_of(zone).filter(|(_, rest)| is_remark(rest)) {
        return Some(at_offset(clock, seconds));
    }
    (zone_name(zone) == zone).then_some((micros, NAMES_ZONE))
}

/// The last word that could name a zone, or nothing.
pub fn zone_name(cell: &str) -> &str {
    let is_name = |word: &&str| {
        let is_short =
            (3..=5).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_uppercase());
        is_short || (word.starts_with(char::is_uppercase) && word.contains('/'))
    };
    let name =
        cell.trim().rsplit(' ').map(|word| word.trim_start_matches(is_of_clock)).find(is_name);
    name.unwrap_or_default()
}

fn is_of_clock(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, ':' | '.' | ',')
}

fn at_offset(clock: NaiveDateTime, seconds: i32) -> Moment {
    (clock.and_utc().timestamp_micros() - i64::from(seconds) * 1_000_000, ZONED)
}

/// As in Z, +01:00, -0500, UTC and GMT+1. In seconds, with the rest of the text.
fn offset_of(text: &str) -> Option<(i32, &str)> {
    let named = ["Z", "z", "UTC", "GMT", "+UTC"].iter().find_map(|name| text.strip_prefix(name));
    let text = named.unwrap_or(text);
    let Some(rest) = text.strip_prefix(['+', '-', '−']) else {
        return named.map(|rest| (0, rest));
    };
    let (hours, rest) = rest.split_at(if digits(rest) == 4 { 2 } else { digits(rest) });
    let rest = rest.strip_prefix(':').unwrap_or(rest);
    let (minutes, rest) = rest.split_at(digits(rest));
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse().ok().filter(|m| *m < 60)? };
    let seconds = 3600 * hours.parse::<i32>().ok().filter(|hours| *hours < 24)? + 60 * minutes;
    Some((if text.starts_with('+') { seconds } else { -seconds }, rest))
}

/// After an offset, mail, Java and Go repeat the zone by its name.
fn is_remark(text: &str) -> bool {
    let is_word = |word: &str| !word.starts_with(['+', '-']) && !word.eq_ignore_ascii_case("pm");
    text.is_empty() || text.starts_with('[') || text.strip_prefix(' ').is_some_and(is_word)
}
