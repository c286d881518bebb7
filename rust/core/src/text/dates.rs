//! Dates and times. chrono parses each part, and the caller settles the order of day and month.

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, Timelike};

use super::cells::Cells;
use crate::{CancelToken, Result};

// How a cell was written. `python/oddgraph/_table/dates.py` names the same flags.
const BAD: u8 = 1;
const EMPTY: u8 = 2;
const ZONED: u8 = 4;
/// Another order might read it otherwise.
const ORDERED: u8 = 8;

#[derive(Clone, Copy)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// With a year of two digits.
    YearFirst,
}

type Format = Vec<Item<'static>>;

struct Formats {
    year_first: Vec<Format>,
    ordered: Vec<Format>,
    named_month: Vec<Format>,
    weekday: Vec<Format>,
    clock: Vec<Format>,
    offset: Vec<Format>,
}

/// Microseconds since 1970: in UTC for a cell that names its zone, and otherwise on its own clock.
pub fn read_dates(
    cells: &Cells,
    order: DateOrder,
    ct: &CancelToken,
) -> Result<(Vec<i64>, Vec<u8>)> {
    let compile = |formats: &[&'static str]| -> Vec<Format> {
        formats.iter().map(|format| StrftimeItems::new(format).collect()).collect()
    };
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
        ]),
        weekday: compile(&["%A, ", "%A "]),
        clock: compile(&["%H:%M:%S%.f", "%H:%M", "%H%M%S"]),
        offset: compile(&["%#z"]),
    };
    cells.parse(ct, |cell| {
        formats.moment(cell).unwrap_or((0, if cell.is_empty() { EMPTY } else { BAD }))
    })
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
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            None
        } else {
            Some((value(&parsed)?, rest))
        }
    })
}

impl Formats {
    fn moment(&self, cell: &str) -> Option<(i64, u8)> {
        let (date, rest, form) = self.date(cell)?;
        let rest = rest.trim_start_matches([' ', 'T', ',', ':']);
        let (time, rest) = if rest.is_empty() { (NaiveTime::MIN, rest) } else { self.time(rest)? };
        let clock = date.and_time(time).and_utc().timestamp_micros();
        if rest.is_empty() {
            return Some((clock, form));
        }
        let offset = ["UTC", "GMT"].iter().find_map(|zone| rest.strip_prefix(zone)).unwrap_or(rest);
        let (seconds, rest) =
            if offset.is_empty() { (0, "") } else { take(&self.offset, offset, Parsed::offset)? };
        // Mail ends with the zone's name in brackets.
        let is_whole = rest.is_empty() || (rest.starts_with(" (") && rest.ends_with(')'));
        is_whole.then_some((clock - i64::from(seconds) * 1_000_000, form | ZONED))
    }

    fn date<'a>(&self, cell: &'a str) -> Option<(NaiveDate, &'a str, u8)> {
        let any = |parsed: &Parsed| parsed.to_naive_date().ok();
        // chrono would take "24" for the year 24.
        let recent = |parsed: &Parsed| any(parsed).filter(|date| date.year() >= 1000);
        let digits = cell.bytes().take_while(u8::is_ascii_digit).count();
        if digits > 2 {
            let (date, rest) =
                take(&self.year_first, cell, any).filter(|_| matches!(digits, 4 | 8))?;
            return Some((date, rest, 0));
        }
        if let Some((date, rest)) = take(&self.ordered, cell, recent) {
            return Some((date, rest, ORDERED));
        }
        let day = after_weekday(&self.weekday, cell);
        take(&self.named_month, day, recent).map(|(date, rest)| (date, rest, 0))
    }

    fn time<'a>(&self, text: &'a str) -> Option<(NaiveTime, &'a str)> {
        let (time, rest) = take(&self.clock, text, |parsed| parsed.to_naive_time().ok())?;
        let rest = rest.trim_start();
        let names = |half: &&str| rest.get(..2).is_some_and(|word| word.eq_ignore_ascii_case(half));
        let Some(half) = ["am", "pm"].iter().position(names) else { return Some((time, rest)) };
        let hour = i64::from(time.hour());
        let shift = TimeDelta::hours(hour % 12 + 12 * half as i64 - hour);
        (hour <= 12).then(|| (time + shift, rest[2..].trim_start()))
    }
}

/// The text after a leading day of the week, if it has one.
fn after_weekday<'a>(formats: &[Format], text: &'a str) -> &'a str {
    let after = |format: &Format| parse_and_remainder(&mut Parsed::new(), text, format.iter()).ok();
    formats.iter().find_map(after).unwrap_or(text)
}
