//! Numbers as people write them, with either decimal mark and perhaps a mark between thousands.

use super::cells::Cells;
use crate::{CancelToken, Result};

// How a cell was written. `python/oddgraph/_table/numbers.py` names the same flags.
const BAD: u8 = 1;
const BLANK: u8 = 2;
const FRACTION: u8 = 4;
/// A whole number that ends in ".0".
const POINT_ZERO: u8 = 8;
const GROUPED: u8 = 16;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₽', '₩', '₺'];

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
    // Amounts in a second currency are not comparable, so they stay bad.
    let currency = cells.iter().take(100).find_map(|cell| cell.matches(CURRENCIES).next());
    cells.parse(ct, |cell| {
        let amount = currency.and_then(|symbol| without_currency(cell, symbol));
        let number = number(amount.as_deref().unwrap_or(cell), mark, other);
        let number = number.filter(|(value, _)| !value.is_nan());
        number.unwrap_or_else(|| (f64::NAN, if is_blank(cell) { BLANK } else { BAD }))
    })
}

/// As in "$5", "-$5" and "5 €".
fn without_currency(cell: &str, symbol: &str) -> Option<String> {
    let (before, after) = cell.split_once(symbol)?;
    (after.is_empty() || matches!(before, "" | "-" | "−"))
        .then(|| [before.trim_end(), after.trim_start()].concat())
}

fn number(cell: &str, mark: char, other: char) -> Option<(f64, u8)> {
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
