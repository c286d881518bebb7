//! Reads the chosen columns of a delimited file. The caller has found its layout.
//!
//! Why it is fast: threads take a block of lines each, and factorize its ids while it is in the
//! cache, so neither the file nor a column of ids is ever held as text. Each parses its block as
//! if it began with a record, and again only if the block before it ended inside a quoted cell.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::cells::{Cells, Chunk};
use super::factorize::{Dictionary, merge};
use super::records::{BadQuote, Records, Syntax};
use super::spelling::tidy;
use crate::util::error::require;
use crate::util::factorize::Factorized;
use crate::util::renumbered;
use crate::{CancelToken, MAX_EDGES, Result, parallel};

/// Each has a dictionary of most of the ids, so more would cost more than they gain.
const MOST_THREADS: usize = 8;
/// A quote that is still open after this many bytes of its record is taken never to close.
const LONGEST_RECORD: usize = 2_000_000;
/// In place of a row's first cell.
const RAGGED: usize = usize::MAX;

pub struct ReadOptions {
    pub syntax: Syntax,
    /// Whether to refuse a quoted cell whose lines look like rows.
    pub doubts_quotes: bool,
    /// Whether a row with too few or too many cells is read as empty, and listed.
    pub skips_ragged: bool,
    pub width: usize,
    /// Rows just like this are left out: files were joined, headers and all.
    pub header: Vec<String>,
    /// The columns to factorize together.
    pub ids: Vec<usize>,
    pub texts: Vec<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    NotUtf8,
    OpenQuote,
    RowsInQuotes,
    /// Files were joined whose columns differ.
    OtherHeader,
    /// The cells of a row that has too few or too many.
    Ragged(Vec<String>),
}

pub struct Table {
    pub rows: usize,
    pub ids: Factorized<Cells>,
    pub texts: Vec<Cells>,
    /// The row and line, from 0, of each row that is not on the line after the one before it.
    pub lines: Vec<(usize, usize)>,
    pub repeated_headers: usize,
    pub ragged_rows: Vec<usize>,
}

#[derive(Default)]
struct Block {
    rows: usize,
    codes: Vec<Vec<u32>>,
    texts: Vec<Chunk>,
    lines: Vec<(usize, usize)>,
    line_count: usize,
    repeated_headers: usize,
    ragged_rows: Vec<usize>,
    ends_in_quote: bool,
    fault: Option<(usize, Fault)>,
}

/// Brings a block the unfinished record of the one before, and takes its own to the next.
/// A sender that is dropped says that there is none.
type Relay = (Receiver<String>, Sender<String>);

/// `blocks` are whole lines, and may end inside a quoted cell. Gives the first fault and its line,
/// if there is one.
pub fn read_delimited<B: AsRef<[u8]>>(
    blocks: impl Iterator<Item = B> + Send,
    options: &ReadOptions,
    ct: &CancelToken,
) -> Result<std::result::Result<Table, (usize, Fault)>> {
    let mut columns = options.ids.iter().chain(&options.texts);
    require!(columns.all(|&column| column < options.width), "a chosen column is not in the file");
    let relays = std::iter::repeat_with(channel).scan(channel().1, |before, (sender, receiver)| {
        Some((std::mem::replace(before, receiver), sender))
    });
    let read = |dictionary: &mut Dictionary, (bytes, relay): (B, Relay)| {
        ct.check()?;
        read_block(bytes.as_ref(), relay, options, dictionary)
    };
    let (mut blocks, dictionaries) =
        parallel::map_stream(blocks.zip(relays), MOST_THREADS, read, |own| own.fault.is_some())?;

    let (mut rows, mut line, mut lines, mut repeated_headers) = (0, 0, Vec::new(), 0);
    let (mut texts, mut ragged_rows) = (vec![Cells::default(); options.texts.len()], Vec::new());
    for (_, block) in &mut blocks {
        if let Some((own_line, fault)) = block.fault.take() {
            return Ok(Err((line + own_line, fault)));
        }
        lines.extend(block.lines.iter().map(|(row, own_line)| (rows + row, line + own_line)));
        ragged_rows.extend(block.ragged_rows.iter().map(|row| rows + row));
        texts.iter_mut().zip(block.texts.drain(..)).for_each(|(cells, chunk)| cells.0.push(chunk));
        (rows, line) = (rows + block.rows, line + block.line_count);
        repeated_headers += block.repeated_headers;
    }
    if blocks.last().is_some_and(|(.., block)| block.ends_in_quote) {
        return Ok(Err((line, Fault::OpenQuote)));
    }
    require!(rows <= MAX_EDGES, "{rows} rows exceed the limit of {MAX_EDGES}");
    let (labels, places) = merge(dictionaries)?;
    let codes_of = |column: usize| {
        let mut codes = Vec::with_capacity(rows);
        for (worker, block) in &blocks {
            let places = &places[*worker];
            codes.extend(block.codes[column].iter().map(|&code| renumbered(code, places)));
        }
        Ok(codes)
    };
    let ids = Factorized { labels, codes: parallel::map(options.ids.len(), 1, codes_of)? };
    Ok(Ok(Table { rows, ids, texts, lines, repeated_headers, ragged_rows }))
}

fn read_block(
    bytes: &[u8],
    (before, next): Relay,
    options: &ReadOptions,
    dictionary: &mut Dictionary,
) -> Result<Block> {
    let longest = u32::MAX as usize - LONGEST_RECORD;
    require!(bytes.len() <= longest, "a line is longer than {longest} bytes");
    let faulty =
        |line: u32, fault| Block { fault: Some((line as usize, fault)), ..Block::default() };
    let Ok(mut text) = str::from_utf8(bytes) else { return Ok(faulty(0, Fault::NotUtf8)) };
    let joined;
    let mut records = Records::new(text, options.syntax);
    if let Ok(unfinished) = before.recv() {
        joined = unfinished + text;
        (text, records) = (&joined, Records::new(&joined, options.syntax));
    }
    let mut block = Block { line_count: records.line_count(), ..Block::default() };
    match (records.bad_quote, &text[records.len..]) {
        (None, _) => {}
        (Some(BadQuote::Stray(line)), _) => return Ok(faulty(line, Fault::OpenQuote)),
        (_, unfinished) if unfinished.len() > LONGEST_RECORD => {
            block.fault = Some((block.line_count, Fault::OpenQuote));
        }
        (_, unfinished) => {
            block.ends_in_quote = true;
            // Nobody listens once the reading has stopped.
            let _ = next.send(unfinished.to_owned());
        }
    }
    drop(next);

    let is_ascii = text.is_ascii();
    let cell = |cell: usize| cleaned(records.cell(cell), is_ascii);
    let (mut firsts, mut next_line) = (Vec::new(), None);
    for (Range { start: line, end }, cells) in records.iter() {
        let mut filled = cells.clone().map(cell).filter(|cell| !cell.is_empty());
        let Some(first) = filled.next() else { continue };
        if options.syntax.is_comment(records.cell(cells.start).as_bytes()) {
            if options.syntax.has_directives && lists_other_fields(cells.map(cell), options) {
                return Ok(faulty(line, Fault::OtherHeader));
            }
            continue;
        }
        if options.header.first().is_some_and(|name| *name == first)
            && filled.zip(&options.header[1..]).all(|(cell, name)| cell == *name)
            && cells.len() >= options.header.len()
        {
            block.repeated_headers += 1;
            continue;
        }
        let mut extra = cells.start + options.width..cells.end;
        let is_ragged = cells.len() < options.width || extra.any(|c| !cell(c).is_empty());
        if is_ragged && !options.skips_ragged {
            return Ok(faulty(line, Fault::Ragged(cells.map(|c| cell(c).into_owned()).collect())));
        }
        let own = cells.clone().map(|cell| records.cell(cell));
        if end > line + 1 && options.doubts_quotes && holds_rows(own, options) {
            return Ok(faulty(line, Fault::RowsInQuotes));
        }
        if next_line != Some(line) {
            block.lines.push((firsts.len(), line as usize));
        }
        next_line = Some(line + 1);
        if is_ragged {
            block.ragged_rows.push(firsts.len());
        }
        firsts.push(if is_ragged { RAGGED } else { cells.start });
    }
    block.rows = firsts.len();
    let cell_in =
        |first: usize, column| if first == RAGGED { "".into() } else { cell(first + column) };
    let column = |column: usize| firsts.iter().map(move |&first| cell_in(first, column));
    block.texts = options.texts.iter().map(|&text| column(text).collect()).collect();
    for &id in &options.ids {
        let (cells, mut codes) = (Vec::from_iter(column(id)), vec![0; block.rows]);
        dictionary.encode(&mut codes, |row| &cells[row])?;
        block.codes.push(codes);
    }
    Ok(block)
}

#[inline(always)]
fn cleaned(cell: &str, is_ascii: bool) -> Cow<'_, str> {
    let bytes = cell.as_bytes();
    let is_plain = bytes.first() > Some(&b'\'') && bytes.last() > Some(&b' ');
    if is_plain && (is_ascii || cell.is_ascii()) { cell.into() } else { clean(cell) }
}

/// Also takes off the ' that our writer puts before a formula.
fn clean(cell: &str) -> Cow<'_, str> {
    let is_formula = |rest: &&str| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS);
    tidy(cell.trim_start().strip_prefix('\'').filter(is_formula).unwrap_or(cell))
}

/// Whether a directive is a #fields that does not repeat the header.
#[cold]
fn lists_other_fields<'a>(
    cells: impl Iterator<Item = Cow<'a, str>>,
    options: &ReadOptions,
) -> bool {
    let line = Vec::from_iter(cells).join(" ").to_lowercase();
    let Some(names) = line.strip_prefix("#fields") else { return false };
    let header = options.header.join(" ").to_lowercase();
    !names.trim_start_matches(':').split_whitespace().eq(header.split_whitespace())
}

/// Whether each line of a record would be a whole row without the quotes, with digits in the same
/// columns of ids. Prose is told apart by the space after its commas.
#[cold]
fn holds_rows<'a>(cells: impl Iterator<Item = &'a str>, options: &ReadOptions) -> bool {
    let delimiter = char::from(options.syntax.delimiter);
    let record = Vec::from_iter(cells).join(&delimiter.to_string());
    let start = |(column, cell): (usize, &str)| {
        let is_id = column == 0 || options.ids.contains(&column);
        (cell.starts_with(' '), is_id.then(|| cell.chars().next().map(|c| c.is_ascii_digit())))
    };
    let mut rows =
        record.lines().map(|row| Vec::from_iter(row.split(delimiter).enumerate().map(start)));
    let is_whole = |row: &Vec<_>| row.len() == options.width.max(2);
    rows.next().is_some_and(|first| is_whole(&first) && rows.all(|row| row == first))
}

/// Spreadsheets run a cell that starts with one of these.
pub const FORMULA_STARTS: [char; 6] = ['-', '=', '+', '@', '\t', '\r'];
