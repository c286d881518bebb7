//! Factorizes text. Each thread fills its own dictionary, and they are merged and sorted later.
//!
//! Why it is fast: a look-up waits for memory and little else. A short text is its own key, so it
//! needs one cache line, and the lines of a whole batch are asked for before any is read.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::cells::{Cells, Chunk};
use crate::util::error::require;
use crate::util::factorize::{Factorized, MISSING};
use crate::util::{inverse, prefetch, renumbered};
use crate::{CancelToken, MAX_NODES, Result, parallel};

const BATCH: usize = 64;
const LONGEST_SHORT: usize = 11;
/// In place of the length, for a key that is only a hash.
const LONG: u32 = 0xFF << 24;

/// The top byte of `tail` is the length, so only an empty text or a free slot has a tail of 0.
#[derive(Clone, Copy, Default)]
struct Slot {
    head: u64,
    tail: u32,
    code: u32,
}

pub struct Dictionary {
    slots: Vec<Slot>,
    labels: Chunk,
    hasher: RandomState,
}

impl Default for Dictionary {
    fn default() -> Self {
        let slots = vec![Slot::default(); 4 * BATCH];
        Dictionary { slots, labels: Chunk::default(), hasher: RandomState::default() }
    }
}

impl Dictionary {
    #[inline(always)]
    fn key(&self, text: &str) -> Slot {
        let (bytes, len) = (text.as_bytes(), text.len());
        let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[at..at + 4][i]));
        let pair = |low: usize, high: usize| u64::from(word(low)) | u64::from(word(high)) << 32;
        let (head, tail) = match len {
            0..4 => (bytes.iter().fold(0, |head, &byte| head << 8 | u64::from(byte)), 0),
            4..8 => (pair(0, len - 4), 0),
            8..=LONGEST_SHORT => (pair(0, 4), word(len - 4) >> 8),
            _ => (self.hasher.hash_one(bytes), LONG),
        };
        Slot { head, tail: tail | (len as u32) << 24, code: 0 }
    }

    #[inline(always)]
    fn home(&self, key: Slot) -> usize {
        self.hasher.hash_one((key.head, key.tail)) as usize & (self.slots.len() - 1)
    }

    /// The code of the first slot with this key that `is_it` accepts, or else a new one.
    #[inline(always)]
    fn code(
        &mut self,
        key: Slot,
        mut at: usize,
        text: &str,
        is_it: impl Fn(&Chunk, u32) -> bool,
    ) -> u32 {
        loop {
            let slot = self.slots[at];
            if (slot.head, slot.tail) == (key.head, key.tail) && is_it(&self.labels, slot.code) {
                return slot.code;
            }
            if slot.tail == 0 {
                self.slots[at] = Slot { code: self.labels.count() as u32, ..key };
                self.labels.push(text);
                return self.slots[at].code;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    fn grow(&mut self) {
        let more = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, more) {
            if slot.tail != 0 {
                let mut at = self.home(slot);
                while self.slots[at].tail != 0 {
                    at = (at + 1) & (self.slots.len() - 1);
                }
                self.slots[at] = slot;
            }
        }
    }

    /// Gives `codes[i]` for `cell(i)`.
    #[inline]
    pub fn encode<'a>(&mut self, codes: &mut [u32], cell: impl Fn(usize) -> &'a str) -> Result<()> {
        let mut batch = [("", Slot::default(), 0); BATCH];
        for (start, codes) in (0..).step_by(BATCH).zip(codes.chunks_mut(BATCH)) {
            if 2 * (self.labels.count() + BATCH) > self.slots.len() {
                require!(self.labels.count() <= MAX_NODES, "more than {MAX_NODES} distinct values");
                self.grow();
            }
            for (row, entry) in (start..).zip(&mut batch[..codes.len()]) {
                let text = cell(row);
                let key = self.key(text);
                *entry = (text, key, self.home(key));
                prefetch(&self.slots, entry.2);
            }
            for (code, &(text, key, at)) in codes.iter_mut().zip(&batch) {
                *code =
                    if text.is_empty() { MISSING } else { self.code(key, at, text, |_, _| true) };
            }
            // Long texts are compared afterwards, so that those loads overlap too.
            for (code, &(text, key, at)) in codes.iter_mut().zip(&batch) {
                let is_it = |labels: &Chunk, code: u32| labels.get(code as usize) == text;
                if text.len() > LONGEST_SHORT && !is_it(&self.labels, *code) {
                    *code = self.code(key, at, text, is_it);
                }
            }
        }
        Ok(())
    }
}

/// The labels of all the dictionaries, ascending, and the place of each one's codes among them.
pub fn merge(mut dictionaries: Vec<Dictionary>) -> Result<(Cells, Vec<Vec<u32>>)> {
    let Some(mut all) = dictionaries.pop() else { return Ok(Default::default()) };
    let own = all.labels.count() as u32;
    let mut places = Vec::new();
    for Dictionary { labels, .. } in dictionaries {
        let mut codes = vec![0; labels.count()];
        all.encode(&mut codes, |code| labels.get(code))?;
        places.push(codes);
    }
    places.push((0..own).collect());
    let Dictionary { labels, .. } = all;
    let order = ascending(&labels)?;
    let place_of = inverse(&order);
    parallel::for_each(places.iter_mut(), |own| {
        own.iter_mut().for_each(|code| *code = place_of[*code as usize]);
        Ok(())
    })?;
    let parts = Vec::from_iter(order.chunks(Cells::CHUNK));
    let chunk = |i: usize| parts[i].iter().map(|&code| labels.get(code as usize)).collect();
    Ok((Cells(parallel::map(parts.len(), 1, |i| Ok(chunk(i)))?), places))
}

/// Sorts by the eight bytes after the start that all share, and reads on only at a tie.
fn ascending(labels: &Chunk) -> Result<Vec<u32>> {
    let first = labels.iter().next().unwrap_or_default().as_bytes();
    let shared = labels.iter().fold(first.len(), |shared, label| {
        first[..shared].iter().zip(label.as_bytes()).take_while(|(a, b)| a == b).count()
    });
    let head = |code: usize| {
        let (rest, mut bytes) = (&labels.get(code).as_bytes()[shared..], [0; 8]);
        bytes.iter_mut().zip(rest).for_each(|(byte, &own)| *byte = own);
        (u64::from_be_bytes(bytes), code as u32)
    };
    let mut heads = parallel::map(labels.count(), Cells::CHUNK, |code| Ok(head(code)))?;
    parallel::sort_by(&mut heads, |a, b| a.0.cmp(&b.0));
    let label = |&(_, code): &(u64, u32)| labels.get(code as usize);
    let ties = heads.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1);
    ties.for_each(|tied| parallel::sort_by(tied, |a, b| label(a).cmp(label(b))));
    Ok(heads.into_iter().map(|(_, code)| code).collect())
}

pub fn factorize_text(columns: &[&Cells], ct: &CancelToken) -> Result<Factorized<Cells>> {
    let mut codes: Vec<_> = columns.iter().map(|column| vec![0; column.count()]).collect();
    let jobs = columns.iter().zip(&mut codes).flat_map(|(column, codes)| column.beside(codes));
    let jobs = Vec::from_iter(jobs).into_iter();
    let scratch = <(Dictionary, Vec<&mut [u32]>)>::default;
    let workers = parallel::for_each_with(jobs, scratch, |(dictionary, done), (chunk, codes)| {
        dictionary.encode(codes, |row| chunk.get(row))?;
        done.push(codes);
        ct.check()
    })?;
    let (dictionaries, done): (Vec<_>, Vec<_>) = workers.into_iter().unzip();
    let (labels, places) = merge(dictionaries)?;
    parallel::for_each(done.into_iter().zip(&places), |(done, places)| {
        done.into_iter().flatten().for_each(|code| *code = renumbered(*code, places));
        Ok(())
    })?;
    Ok(Factorized { labels, codes })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::util::testing::{Random, on_threads};

    #[test]
    fn texts_of_every_length_get_codes_in_order() {
        let mut random = Random(3);
        let mut text = |_| -> String {
            let len = random.below(15);
            (0..len).map(|_| ['\0', 'a', 'é'][random.below(7) as usize / 3]).collect()
        };
        let texts: Vec<_> = (0..100_000).map(&mut text).collect();
        let cells = Cells::from_iter(&texts);
        let factorized =
            on_threads(3, || factorize_text(&[&cells], &CancelToken::default())).unwrap();
        let expected = BTreeSet::from_iter(cells.iter().filter(|text| !text.is_empty()));
        let labels = Vec::from_iter(factorized.labels.iter());
        assert_eq!(labels, Vec::from_iter(expected));
        for (text, &code) in texts.iter().zip(&factorized.codes[0]) {
            assert_eq!(labels.get(code as usize).unwrap_or(&""), text);
        }
    }
}
