//! Reads JSON Lines as columns of text, which nested fields name by their dotted paths.
//!
//! Why it is fast: threads take a block of lines each, and jiter passes over each line once without
//! building a tree. A field nearly always follows the one that it did in the line before, which
//! spares looking it up.

use indexmap::IndexMap;
use jiter::{Jiter, Peek};

use super::cells::{Cells, Chunk};
use crate::util::error::require;
use crate::{CancelToken, MAX_EDGES, Result, parallel};

// What a cell was. `python/oddgraph/_io/json_files.py` names the same kinds.
const TEXT: u8 = 0;
const NUMBER: u8 = 1;
const ARRAY: u8 = 2;
const OBJECT: u8 = 3;
/// Objects are opened this many levels deep.
const DEEPEST: usize = 16;

/// Only the rows that have a value.
#[derive(Default)]
pub struct JsonColumn<C> {
    pub rows: Vec<u32>,
    pub cells: C,
    pub kinds: Vec<u8>,
    is_wanted: bool,
    /// Whether any row has something other than an object there.
    is_leaf: bool,
}

#[derive(Default)]
pub struct JsonTable<C> {
    pub rows: usize,
    /// In order of appearance. Those that were not wanted are empty.
    pub columns: IndexMap<String, JsonColumn<C>, foldhash::fast::RandomState>,
    /// For each line without text, the row that follows it.
    pub blank_lines: Vec<u32>,
    /// Lines that are not one JSON object.
    pub bad_rows: Vec<u32>,
    /// Whether the first of those is not UTF-8.
    pub is_undecodable: bool,
}

/// `blocks` are whole lines. Unless it `skips_bad` lines, it stops soon after one.
pub fn read_json_lines<B: AsRef<[u8]>>(
    blocks: impl Iterator<Item = B> + Send,
    is_wanted: impl Fn(&str) -> bool + Sync,
    skips_bad: bool,
    ct: &CancelToken,
) -> Result<JsonTable<Cells>> {
    let read = |(): &mut (), bytes: B| ct.check().map(|()| read_block(bytes.as_ref(), &is_wanted));
    let is_last = |block: &JsonTable<Chunk>| !skips_bad && !block.bad_rows.is_empty();
    let mut all = JsonTable::<Cells>::default();
    for (_, block) in parallel::map_stream(blocks, usize::MAX, read, is_last)?.0 {
        require!(all.rows + block.rows <= MAX_EDGES, "the rows exceed the limit of {MAX_EDGES}");
        let first = all.rows as u32;
        let later = |rows: Vec<u32>| rows.into_iter().map(move |row| first + row);
        for (path, own) in block.columns {
            let column = all.columns.entry(path).or_default();
            column.rows.extend(later(own.rows));
            column.kinds.extend(own.kinds);
            column.cells.0.extend((own.cells.count() > 0).then_some(own.cells));
            column.is_leaf |= own.is_leaf;
        }
        all.is_undecodable |= all.bad_rows.is_empty() && block.is_undecodable;
        all.blank_lines.extend(later(block.blank_lines));
        all.bad_rows.extend(later(block.bad_rows));
        all.rows += block.rows;
    }
    all.columns.retain(|_, column| column.is_leaf);
    Ok(all)
}

struct BlockReader<'a, F> {
    table: JsonTable<Chunk>,
    is_wanted: &'a F,
    path: String,
    /// The position of the column that is likely to come next.
    next: usize,
}

fn read_block(bytes: &[u8], is_wanted: &impl Fn(&str) -> bool) -> JsonTable<Chunk> {
    let table = JsonTable::default();
    let (mut reader, mut start) =
        (BlockReader { table, is_wanted, path: String::new(), next: 0 }, 0);
    for end in memchr::memchr_iter(b'\n', bytes) {
        let (line, row) = (&bytes[start..end], reader.table.rows as u32);
        start = end + 1;
        if line.trim_ascii().is_empty() {
            reader.table.blank_lines.push(row);
            continue;
        }
        let mut json = Jiter::new(line).with_allow_inf_nan();
        reader.path.clear();
        reader.next = 0;
        if reader.object(&mut json, 0).and_then(|()| json.finish().ok()).is_none() {
            let table = &mut reader.table;
            table.is_undecodable |= table.bad_rows.is_empty() && str::from_utf8(line).is_err();
            table.bad_rows.push(row);
        }
        reader.table.rows += 1;
    }
    reader.table
}

impl<F: Fn(&str) -> bool> BlockReader<'_, F> {
    fn object(&mut self, json: &mut Jiter, depth: usize) -> Option<()> {
        let parent = self.path.len();
        let mut key = json.next_object().ok()?;
        while let Some(name) = key {
            self.path.truncate(parent);
            self.path.push_str(name.trim());
            self.value(json, depth)?;
            key = json.next_key().ok()?;
        }
        Some(())
    }

    fn value(&mut self, json: &mut Jiter, depth: usize) -> Option<()> {
        let (peek, row) = (json.peek().ok()?, self.table.rows as u32);
        let (start, column) = (json.current_index(), self.column());
        // Of a repeated key, the first counts.
        let is_kept = column.is_wanted && column.rows.last() != Some(&row);
        let is_opened = peek == Peek::Object && depth < DEEPEST;
        column.is_leaf |= !is_opened;
        let (cell, kind) = match peek {
            Peek::Object if is_opened => (r#"{"...": ...}"#, OBJECT),
            _ if !is_kept => return json.known_skip(peek).ok(),
            Peek::Null | Peek::NaN => return json.known_skip(peek).ok(),
            Peek::String => (json.known_str().ok()?, TEXT),
            _ => {
                json.known_skip(peek).ok()?;
                let kind = match peek {
                    Peek::Array => ARRAY,
                    Peek::Object | Peek::True | Peek::False => TEXT,
                    _ => NUMBER,
                };
                (str::from_utf8(json.slice_to_current(start)).ok()?, kind)
            }
        };
        if is_kept {
            column.rows.push(row);
            column.kinds.push(kind);
            column.cells.push(cell);
        }
        if is_opened {
            self.path.push('.');
            self.object(json, depth + 1)?;
        }
        Some(())
    }

    #[inline]
    fn column(&mut self) -> &mut JsonColumn<Chunk> {
        let columns = &mut self.table.columns;
        if columns.get_index(self.next).is_none_or(|(path, _)| *path != self.path) {
            self.next = columns.get_index_of(&self.path).unwrap_or_else(|| {
                let column =
                    JsonColumn { is_wanted: (self.is_wanted)(&self.path), ..<_>::default() };
                columns.insert_full(self.path.clone(), column).0
            });
        }
        self.next += 1;
        &mut columns[self.next - 1]
    }
}
