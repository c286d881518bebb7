//! Turns any JSON into JSON Lines as it streams past, so that no document is held whole.
//!
//! It follows only brackets, keys and quotes. Whoever reads the lines checks the rest.

use crate::Result;
use crate::util::error::require;

const LONGEST_RECORD: usize = 2_000_000;
const DEEPEST: usize = 128;
const MOST_SAMPLES: usize = 64;

/// The keys that lead to a value. Arrays on the way do not count.
pub type Path = Vec<String>;

#[derive(Default)]
pub struct Framer {
    /// Where the records are: each value there, or each item of an array there. None for nowhere.
    wanted: Option<Path>,
    /// The first object of each array elsewhere.
    pub samples: Vec<(Path, String)>,
    /// The brackets that are open round the place in hand.
    open: Vec<u8>,
    path: Path,
    awaits_key: bool,
    /// The key, record or sample in hand.
    token: Option<Token>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Key,
    Record,
    Sample,
    Other,
}

struct Token {
    role: Role,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Token {
    /// How many of the bytes are its own, if it ends among them.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            match (self.is_in_string, byte) {
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.is_in_string ^= true,
                (false, b',' | b'}' | b']' | b'\n') if self.depth == 0 => return Some(at),
                (false, b'{' | b'[') => self.depth += 1,
                (false, b'}' | b']') => self.depth -= 1,
                _ => continue,
            }
            if self.depth == 0 && !self.is_in_string {
                return Some(at + 1);
            }
        }
        None
    }
}

impl Framer {
    pub fn new(wanted: Option<Path>) -> Self {
        Framer { wanted, ..Framer::default() }
    }

    /// Whether the input could end here.
    pub fn is_complete(&self) -> bool {
        self.open.is_empty() && self.token.is_none()
    }

    /// The records that these bytes complete, a line each.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        while let Some(&byte) = bytes.first() {
            let Some(token) = &mut self.token else {
                bytes = &bytes[usize::from(self.punctuation(byte)?)..];
                continue;
            };
            let (role, end) = (token.role, token.end_in(bytes));
            let own = bytes.split_off(..end.unwrap_or(bytes.len())).unwrap_or_default();
            self.bytes.extend(own.iter().map(|&byte| if byte == b'\n' { b'\r' } else { byte }));
            require!(
                self.bytes.len() <= LONGEST_RECORD,
                "a record is longer than 2,000,000 bytes, or is not closed"
            );
            if end.is_some() {
                self.finish_token(role, &mut lines);
            }
        }
        Ok(lines)
    }

    fn finish_token(&mut self, role: Role, lines: &mut Vec<u8>) {
        let text = || String::from_utf8_lossy(&self.bytes).into_owned();
        match role {
            Role::Key => self.path.push(text().trim_matches('"').to_owned()),
            Role::Record => lines.extend(self.bytes.iter().chain(b"\n")),
            Role::Sample => self.samples.push((self.path.clone(), text())),
            Role::Other => {}
        }
        self.token = None;
        self.bytes.clear();
    }

    /// Takes the byte, or else starts a token with it.
    fn punctuation(&mut self, byte: u8) -> Result<bool> {
        let is_in = |bracket: u8| self.open.last() == Some(&bracket);
        let is_wanted = self.wanted.as_ref() == Some(&self.path);
        let role = match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b':' => return Ok(true),
            b',' | b'}' | b']' => {
                require!(
                    byte == b',' || is_in(byte - 2),
                    "this is not JSON: a bracket has no mate"
                );
                if is_in(b'{') && !self.awaits_key {
                    self.path.pop();
                }
                self.awaits_key = byte == b',' && is_in(b'{');
                self.open.truncate(self.open.len() - usize::from(byte != b','));
                return Ok(true);
            }
            _ if self.awaits_key => Role::Key,
            b'{' if is_wanted => Role::Record,
            b'{' if is_in(b'[') && !self.path.is_empty() => {
                let is_new = self.samples.iter().all(|(path, _)| *path != self.path);
                if is_new && self.samples.len() < MOST_SAMPLES { Role::Sample } else { Role::Other }
            }
            b'{' | b'[' => {
                require!(self.open.len() < DEEPEST, "this JSON is nested too deeply");
                self.open.push(byte);
                self.awaits_key = byte == b'{';
                return Ok(true);
            }
            _ if is_wanted || self.open.is_empty() => Role::Record,
            _ => Role::Other,
        };
        self.awaits_key = false;
        self.token = Some(Token { role, depth: 0, is_in_string: false, is_escaped: false });
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_found_wherever_the_bytes_are_cut() {
        let text =
            br#"{"n": 2, "a": {"other": [{"x": "]"}, {}], "b": [{"s": "\"}"}, {"s": [1]}]}}"#;
        for size in 1..text.len() {
            let mut framer = Framer::new(Some(vec!["a".into(), "b".into()]));
            let lines = Vec::from_iter(text.chunks(size).flat_map(|own| framer.feed(own).unwrap()));
            assert_eq!(lines, b"{\"s\": \"\\\"}\"}\n{\"s\": [1]}\n");
            assert_eq!(
                framer.samples,
                [(vec!["a".into(), "other".into()], r#"{"x": "]"}"#.into())]
            );
            assert!(framer.is_complete());
        }
    }
}
