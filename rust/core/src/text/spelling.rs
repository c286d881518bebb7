//! One spelling for text that is the same to its reader: without padding, with one form of each
//! accent, and in lower case where it is an address.

use std::borrow::Cow;
use std::net::Ipv6Addr;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::cells::Cells;
use crate::{CancelToken, Result, parallel};

/// Undoes what cannot be seen: padding, no-break spaces and the form of accents.
pub fn tidy(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'));
    if cell.is_ascii() || (is_nfc(cell) && !cell.contains('\u{a0}')) {
        return cell.into();
    }
    cell.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect::<String>().into()
}

/// Tidy, and in lower case if it is an address.
pub fn canonical(cell: &str) -> Cow<'_, str> {
    let id = tidy(cell);
    if id.chars().any(char::is_uppercase) && is_address(&id) {
        id.to_lowercase().into()
    } else {
        id
    }
}

/// The positions and the canonical spellings of the ids that need one, or that need a closer look
/// because they may be a list or an object.
pub fn respell(ids: &Cells, ct: &CancelToken) -> Result<(Vec<u32>, Vec<String>)> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
    let respelled = |id: &str| {
        // Of such ids, only a wallet's and a network card's can be addresses.
        if id.bytes().all(is_plain) && !id.starts_with('0') && !matches!(id.len(), 14 | 17) {
            return None;
        }
        let own = canonical(id);
        let is_compound = own.starts_with(['[', '{']) || (own.contains('@') && !is_mail(&own));
        (own != id || is_compound).then(|| own.into_owned())
    };
    let of_chunk = |chunk: usize| {
        ct.check()?;
        let found = ids.0[chunk].iter().zip(0..).filter_map(|(id, at)| Some((at, respelled(id)?)));
        Ok(Vec::<(u32, String)>::from_iter(found))
    };
    let (mut first, mut all) = (0, (Vec::new(), Vec::new()));
    for (chunk, found) in ids.0.iter().zip(parallel::map(ids.0.len(), 1, of_chunk)?) {
        all.extend(found.into_iter().map(|(at, id)| (first + at, id)));
        first += chunk.count() as u32;
    }
    Ok(all)
}

/// Of mail, a wallet, a network card or IPv6.
fn is_address(id: &str) -> bool {
    let is_hex = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_hexdigit());
    let has_groups = |mark: char, size: usize, count: usize| {
        id.len() == count * (size + 1) - 1 && id.split(mark).all(|g| g.len() == size && is_hex(g))
    };
    is_mail(id)
        || id.strip_prefix("0x").or(id.strip_prefix("0X")).is_some_and(is_hex)
        || has_groups(':', 2, 6)
        || has_groups('-', 2, 6)
        || has_groups('.', 4, 3)
        || id.split('%').next().is_some_and(|host| host.parse::<Ipv6Addr>().is_ok())
}

pub fn is_mail(text: &str) -> bool {
    let Some((local, domain)) = text.split_once('@') else { return false };
    let Some((_, last)) = domain.rsplit_once('.') else { return false };
    local.starts_with(|c| c != '\'')
        && local.chars().all(|c| c.is_alphanumeric() || ".'_+-=&#%$!*~".contains(c))
        && last.starts_with(char::is_alphabetic)
        && domain.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-' | '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_lose_their_case() {
        let addresses = ["Ann@X.org", "0XaB", "AA:BB:CC:00:11:22", "AABB.CC00.1122", "FE80::1%Eth"];
        for id in addresses {
            assert_eq!(canonical(id), id.to_lowercase());
        }
        for id in ["Ann", "Ann@CORP", "Pkg@1.2.3", "0xZ", "AA:BB", "https://X.org/@Ann.B"] {
            assert_eq!(canonical(id), id);
        }
    }
}
