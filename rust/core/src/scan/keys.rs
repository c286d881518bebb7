//! Keys that stand for the user's ids from one run to the next. State files hold them, so the
//! hash must never change.

use siphasher::sip::SipHasher13;

/// An integer is its own key, and so is its plain spelling: "7" is 7, and "007" is not.
pub fn of_text(text: &str) -> u64 {
    let digits = text.strip_prefix('-').unwrap_or(text);
    match text.parse::<i64>() {
        Ok(integer) if text == "0" || !digits.starts_with(['0', '+']) => integer as u64,
        _ => SipHasher13::new().hash(text.as_bytes()),
    }
}

/// The key of a node on one side of the graph, or under one value of a split.
pub fn within(part: u64, key: u64) -> u64 {
    SipHasher13::new_with_keys(part, 1).hash(&key.to_le_bytes())
}
