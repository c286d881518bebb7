//! Cuts a block of whole lines into records of cells.
//!
//! Why it is fast: csv-core parses only a block with quotes. Splitting is three times as fast.

use std::borrow::Cow;
use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

struct Record {
    /// Its cells are those from here to the next record's.
    first_cell: u32,
    /// In the block, from 0.
    line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BadQuote {
    /// The block ends inside a quoted cell.
    Open,
    /// A cell that starts on this line holds a line break, and goes on after its closing quote.
    Stray(u32),
}

/// All marks are ASCII.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// A space stands for any run of spaces and tabs.
    pub delimiter: u8,
    pub comment: Option<u8>,
    /// The mark of a comment need not stand alone, as in the #fields of Zeek and the W3C.
    pub has_directives: bool,
    pub has_quotes: bool,
}

impl Syntax {
    /// An id such as a hashtag may start with the mark.
    pub fn is_comment(&self, line: &[u8]) -> bool {
        self.comment.is_some()
            && line.first() == self.comment.as_ref()
            && (self.has_directives || line.get(1).is_none_or(u8::is_ascii_whitespace))
    }
}

#[derive(Default)]
pub struct Records<'a> {
    text: Cow<'a, str>,
    cells: Vec<[u32; 2]>,
    /// With one more, which marks the end.
    records: Vec<Record>,
    /// The bytes of the block that the records cover: all, or those before the bad quote's record.
    pub len: usize,
    pub bad_quote: Option<BadQuote>,
}

impl<'a> Records<'a> {
    /// The block ends with a line break.
    pub fn new(block: &'a str, syntax: Syntax) -> Self {
        let delimiter = syntax.delimiter;
        let has_tabs = delimiter == b' ' && block.contains('\t');
        let block: Cow<str> = if has_tabs { block.replace('\t', " ").into() } else { block.into() };
        let mut records = Records::default();
        records.end_record(0);
        if syntax.has_quotes && memchr::memchr(b'"', block.as_bytes()).is_some() {
            let mut text = vec![0; block.len()];
            records.bad_quote = records.parse(block.as_bytes(), &mut text, syntax).err();
            text.truncate(records.cells.last().map_or(0, |&[_, end]| end as usize));
            records.text = String::from_utf8(text).expect("whole characters were copied").into();
        } else {
            records.split(block.as_bytes(), delimiter);
            (records.len, records.text) = (block.len(), block);
        }
        records
    }

    #[inline(always)]
    fn end_record(&mut self, next_line: u32) {
        self.records.push(Record { first_cell: self.cells.len() as u32, line: next_line });
    }

    fn split(&mut self, bytes: &[u8], delimiter: u8) {
        let (mut start, mut line) = (0, 0);
        for end in memchr::memchr3_iter(delimiter, b'\n', b'\r', bytes) {
            if end < start {
                continue;
            }
            if end > start || delimiter != b' ' {
                self.cells.push([start as u32, end as u32]);
            }
            start = end + 1;
            if bytes[end] != delimiter {
                start += usize::from(bytes[end..].starts_with(b"\r\n"));
                line += 1;
                self.end_record(line);
            }
        }
    }

    /// Writes the cells to `text`, without their quotes.
    fn parse(&mut self, block: &[u8], text: &mut [u8], syntax: Syntax) -> Result<(), BadQuote> {
        let delimiter = syntax.delimiter;
        let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
        let (mut rest, mut written, mut line) = (block, 0, 0);
        while !rest.is_empty() {
            // csv-core would pass over empty lines uncounted, and look for quotes in comments.
            let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let mut is_complete = rest[..end].trim_ascii().is_empty() || syntax.is_comment(rest);
            let mut last = &rest[..rest.len().min(end + 1)];
            rest = if is_complete { &rest[last.len()..] } else { rest };
            while !is_complete {
                rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
                let (outcome, read, len) = reader.read_field(rest, &mut text[written..]);
                let ReadFieldResult::Field { record_end } = outcome else {
                    return Err(BadQuote::Open);
                };
                (last, rest) = rest.split_at(read);
                let breaks = line_breaks(&text[written..][..len]);
                // Two stray quotes would otherwise swallow the rows between them.
                if breaks > 0 && !is_well_quoted(last[..read - 1].trim_ascii_end()) {
                    return Err(BadQuote::Stray(line));
                }
                if read > 1 || delimiter != b' ' {
                    self.cells.push([written as u32, (written + len) as u32]);
                }
                (written, line, is_complete) = (written + len, line + breaks, record_end);
            }
            rest = rest.strip_prefix(b"\n").filter(|_| last.ends_with(b"\r")).unwrap_or(rest);
            line += 1;
            self.end_record(line);
            self.len = block.len() - rest.len();
        }
        Ok(())
    }

    /// The lines and the cells of each record.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (Range<u32>, Range<usize>)> {
        self.records.windows(2).map(|pair| {
            (pair[0].line..pair[1].line, pair[0].first_cell as usize..pair[1].first_cell as usize)
        })
    }

    pub fn line_count(&self) -> usize {
        self.records.last().map_or(0, |end| end.line as usize)
    }

    #[inline(always)]
    pub fn cell(&self, cell: usize) -> &str {
        let [start, end] = self.cells[cell];
        &self.text[start as usize..end as usize]
    }
}

/// A record's first line, the line after its last, and its trimmed cells.
pub type Row = (usize, usize, Vec<String>);

/// The first records that have a cell with text, for finding the layout of a file.
///
/// A record with a bad quote gives its first line, read without quotes. Leaving it out could
/// make the table seem to start below it, and so lose it silently.
pub fn first_rows(text: &str, delimiter: u8, has_quotes: bool, most: usize) -> Vec<Row> {
    let syntax = Syntax { delimiter, comment: None, has_directives: false, has_quotes };
    let text = [text, "\n"].concat();
    let (mut rest, mut size, mut line, mut rows) = (text.as_str(), 4096, 0, Vec::new());
    let mut take = |block: &str, rows: &mut Vec<Row>| {
        let records = Records::new(block, syntax);
        for (lines, cells) in records.iter() {
            let cells = Vec::from_iter(cells.map(|cell| records.cell(cell).trim().to_owned()));
            if rows.len() < most && cells.iter().any(|cell| !cell.is_empty()) {
                rows.push((line + lines.start as usize, line + lines.end as usize, cells));
            }
        }
        line += records.line_count();
        (records.len, records.bad_quote)
    };
    while rows.len() < most && !rest.is_empty() {
        let block = whole_lines(rest, size);
        let (is_last, (len, bad_quote)) = (block.len() == rest.len(), take(block, &mut rows));
        rest = &rest[len..];
        match bad_quote {
            None => {}
            Some(BadQuote::Open) if !is_last => size *= 2,
            Some(quote) => {
                let first = whole_lines(rest, 0);
                take(&first.replace('"', ""), &mut rows);
                rest = if quote == BadQuote::Open { "" } else { &rest[first.len()..] };
            }
        }
    }
    rows
}

/// The line after each record of some whole lines. One with a stray quote ends with its first line,
/// and one whose quote is still open is left out.
pub fn record_ends(mut text: &str, syntax: Syntax) -> Vec<usize> {
    let (mut ends, mut size) = (Vec::new(), 4096);
    while !text.is_empty() {
        let (block, before) = (whole_lines(text, size), ends.last().copied().unwrap_or(0));
        let (records, is_last) = (Records::new(block, syntax), block.len() == text.len());
        ends.extend(records.iter().map(|(lines, _)| before + lines.end as usize));
        text = &text[records.len..];
        match records.bad_quote {
            None => {}
            Some(BadQuote::Open) if is_last => break,
            Some(BadQuote::Open) => size *= 2,
            Some(BadQuote::Stray(_)) => {
                ends.push(before + records.line_count() + 1);
                text = &text[whole_lines(text, 0).len()..];
            }
        }
    }
    ends
}

/// The text up to the end of the line that holds byte `at`.
fn whole_lines(text: &str, at: usize) -> &str {
    let after = text.as_bytes().get(at..).unwrap_or_default();
    let Some(end) = memchr::memchr2(b'\n', b'\r', after) else { return text };
    &text[..=at + end + usize::from(after[end..].starts_with(b"\r\n"))]
}

/// It ends with its closing quote, and every quote inside is doubled.
fn is_well_quoted(cell: &[u8]) -> bool {
    let [b'"', inside @ .., b'"'] = cell else { return false };
    inside.chunk_by(|a, b| a == b).all(|run| run[0] != b'"' || run.len() % 2 == 0)
}

fn line_breaks(text: &[u8]) -> u32 {
    let ends_line = |&at: &usize| !text[at..].starts_with(b"\r\n");
    memchr::memchr2_iter(b'\n', b'\r', text).filter(ends_line).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::Random;

    #[test]
    fn splitting_agrees_with_the_parser() {
        let mut random = Random(5);
        for delimiter in [b',', b' '].repeat(500) {
            let mut letter = |_| ['a', 'é', ',', ' ', '\n', '\r'][random.below(6) as usize];
            let block: String = (0..30).map(&mut letter).collect();
            // The quotes send the block to the parser, and add no row.
            let parsed = first_rows(&format!("{block}\n\"\""), delimiter, true, 30);
            assert_eq!(first_rows(&block, delimiter, true, 30), parsed);
        }
    }
}
