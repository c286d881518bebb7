//! Numbers as people write them, with either decimal mark and perhaps a mark between thousands,
//! and amounts of money.

use super::cells::Cells;
use crate::{CancelToken, Result};

// How a cell was written. `python/oddgraph/_table/numbers.py` names the same flags.
const BAD: u8 = 1;
const BLANK: u8 = 2;
const FRACTION: u8 = 4;
/// A whole number that ends in ".0".
const POINT_ZERO: u8 = 8;
const GROUPED: u8 = 16;
const CURRENCY: u8 = 32;

/// NaN where a cell is bad, empty, or one of `blanks` in any letter case.
pub fn read_numbers(
    cells: &Cells,
    decimal_comma: bool,
    blanks: &[String],
    ct: &CancelToken,
) -> Result<(Vec<f64>, Vec<u8>)> {
    let is_blank =
        |cell: &str| cell.is_empty() || blanks.iter().any(|b| b.eq_ignore_ascii_case(cell));
    let (mark, other) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let amount = |cell: &str| {
        let Amount { is_negative, digits, currency } = Amount::of(cell)?;
        let (value, form) = number(digits, mark, other)?;
        let form = form | if currency.is_empty() { 0 } else { CURRENCY };
        Some((if is_negative { -value } else { value }, form))
    };
    cells.parse(ct, |cell| {
        let number = number(cell, mark, other).or_else(|| amount(cell));
        let number = number.filter(|(value, _)| !value.is_nan());
        number.unwrap_or_else(|| (f64::NAN, if is_blank(cell) { BLANK } else { BAD }))
    })
}

/// The symbol or the code beside an amount, or nothing.
pub fn currency(cell: &str) -> &str {
    Amount::of(cell.trim()).map_or("", |amount| amount.currency)
}

/// As in "-$5", "R$ 5", "5 EUR", and the accountants' "(5)" and "5-".
struct Amount<'a> {
    is_negative: bool,
    digits: &'a str,
    currency: &'a str,
}

impl<'a> Amount<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let (start, end) = (cell.find(is_digit)?, cell.rfind(is_digit)? + 1);
        // The mark belongs to the number in "$.50", and to the currency in "Rs.50".
        let before = cell[..start].strip_suffix(['.', ',']);
        let start =
            before.filter(|rest| !rest.ends_with(char::is_alphabetic)).map_or(start, str::len);
        let (before, after) = (&cell[..start], &cell[end..]);
        let is_sign = |c: char| matches!(c, '-' | '−' | '–' | '+' | '(' | ')');
        let signs = String::from_iter(before.chars().chain(after.chars()).filter(|&c| is_sign(c)));
        let word = |side: &'a str| side.trim_matches(|c: char| is_sign(c) || c.is_whitespace());
        let (("", currency) | (currency, "")) = (word(before), word(after)) else { return None };
        let is_negative = match signs.as_str() {
            "" | "+" => false,
            "-" | "−" | "–" => true,
            "()" if before.contains('(') && after.contains(')') => true,
            _ => return None,
        };
        let is_whole = currency.is_empty() || is_currency(currency);
        is_whole.then_some(Amount { is_negative, digits: &cell[start..end], currency })
    }
}

/// A code in capitals, or a symbol after up to three.
fn is_currency(word: &str) -> bool {
    const WORDS: [&str; 10] = ["kr", "Kr", "zł", "Kč", "Ft", "lei", "Fr", "Rs", "Rp", "円"];
    let symbol = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let capitals = word.len() - symbol.len();
    match symbol.parse() {
        Ok('$' | '£' | '¥' | '฿' | '₠'..='⃀') => capitals <= 3,
        _ => {
            (symbol.is_empty() && (3..=5).contains(&capitals))
                || WORDS.contains(&word.trim_end_matches('.'))
        }
    }
}

fn number(cell: &str, mark: char, other: char) -> Option<(f64, u8)> {
    if let Ok(integer) = cell.parse::<u64>() {
        return Some((integer as f64, 0));
    }
    let (whole, fraction) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
    let form = match fraction.get(1..) {
        None => 0,
        Some("0") => POINT_ZERO,
        Some(_) => FRACTION,
    };
    if (mark == '.' || !cell.contains(['.', ',']))
        && let Ok(value) = cell.parse()
    {
        return Some((value, form));
    }
    let digits = whole.trim_start_matches(['-', '+', '−']);
    let mut groups = digits.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups.next().filter(|first| is_digits(first))?;
    let is_grouped = first.len() < digits.len();
    let leads_groups = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if is_grouped && !(leads_groups && groups.all(|group| group.len() == 3 && is_digits(group))) {
        return None;
    }
    let mut plain = whole[..whole.len() - digits.len()].replace('−', "-");
    plain.extend(digits.chars().filter(char::is_ascii_digit).chain(['.']));
    plain.extend(fraction.chars().skip(1));
    Some((plain.parse().ok()?, form | if is_grouped { GROUPED } else { 0 }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_reads_its_own_numbers() {
        for (cell, with_point, with_comma) in [
            ("-12", Some(-12.0), Some(-12.0)),
            ("1.5e3", Some(1500.0), None),
            ("1,200", Some(1200.0), Some(1.2)),
            ("0,200", None, Some(0.2)),
            ("−1.234.567,5", None, Some(-1_234_567.5)),
            ("1\u{a0}300.25", Some(1300.25), None),
            ("1,2,3", None, None),
            ("-", None, None),
        ] {
            assert_eq!(number(cell, '.', ',').map(|n| n.0), with_point, "{cell}");
            assert_eq!(number(cell, ',', '.').map(|n| n.0), with_comma, "{cell}");
        }
    }
}
