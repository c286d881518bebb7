//! Categorical columns of one code width, stored by row. Code 0 is a missing cell.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x16, u32x16};
use serde::{Deserialize, Serialize};

use crate::util::prefetch;
use crate::{CancelToken, Result, parallel};

/// Codes are compared this many at a time, and their bits packed four groups to a word.
const GROUP: usize = 16;

pub trait Code: Copy + Default + Into<u32> + Send + Sync {
    fn truncate(code: u32) -> Self;
    /// Bit `i` is set where `a[i] == b[i]`.
    fn equal_bits(a: &[Self; GROUP], b: &[Self; GROUP]) -> u64;
}

macro_rules! impl_code {
    ($code:ty, $vector:ident) => {
        impl Code for $code {
            #[inline(always)]
            fn truncate(code: u32) -> Self {
                code as Self
            }

            #[inline(always)]
            fn equal_bits(a: &[Self; GROUP], b: &[Self; GROUP]) -> u64 {
                // The baseline needs no dispatch, and so is inlined into each `vectorised!` caller.
                dispatch!(Level::baseline(), simd => {
                    $vector::from_slice(simd, a).simd_eq($vector::from_slice(simd, b)).to_bitmask()
                })
            }
        }
    };
}
impl_code!(u8, u8x16);
impl_code!(u16, u16x16);
impl_code!(u32, u32x16);

#[derive(Serialize, Deserialize)]
pub struct Block<C> {
    /// The first token of each column.
    firsts: Vec<u32>,
    /// Rows are not padded. A comparison reads on into the next rows and masks them off, so
    /// the array ends with a word's worth of spare codes.
    codes: Vec<C>,
}

impl<C: Code> Block<C> {
    /// Each column is its first token, and a code or `MISSING` for every node.
    pub fn new(nodes: usize, columns: &[(u32, &[u32])], ct: &CancelToken) -> Result<Self> {
        let firsts = columns.iter().map(|&(first, _)| first).collect();
        Self::fill(firsts, nodes, ct, |node, row| {
            for (cell, (_, codes)) in row.iter_mut().zip(columns) {
                *cell = C::truncate(codes[node].wrapping_add(1));
            }
        })
    }

    pub fn reordered(&self, order: &[u32], ct: &CancelToken) -> Result<Self> {
        Self::fill(self.firsts.clone(), order.len(), ct, |node, row| {
            row.copy_from_slice(self.row(order[node]));
        })
    }

    fn fill(
        firsts: Vec<u32>,
        nodes: usize,
        ct: &CancelToken,
        write_row: impl Fn(usize, &mut [C]) + Sync,
    ) -> Result<Self> {
        const ROWS: usize = 2048;
        let width = firsts.len();
        let mut codes = vec![C::default(); nodes * width + 64];
        if width > 0 {
            let jobs = parallel::ranges(nodes, ROWS).zip(codes.chunks_mut(ROWS * width));
            parallel::for_each(jobs, |(nodes, rows)| {
                nodes.zip(rows.chunks_mut(width)).for_each(|(node, row)| write_row(node, row));
                ct.check()
            })?;
        }
        Ok(Block { firsts, codes })
    }

    #[inline(always)]
    fn row(&self, node: u32) -> &[C] {
        &self.codes[node as usize * self.firsts.len()..][..self.firsts.len()]
    }

    #[inline(always)]
    pub fn prefetch(&self, node: u32) {
        let width = self.firsts.len();
        if width > 0 {
            let start = node as usize * width;
            for column in [0, width / 2, width.max(31)] {
                prefetch(&self.codes, start + column);
            }
        }
    }

    #[inline(always)]
    pub fn for_each_token(&self, node: u32, visit: &mut impl FnMut(u32)) {
        for (&first, &code) in self.firsts.iter().zip(self.row(node)) {
            if code.into() != 0 {
                visit(first + code.into() - 1);
            }
        }
    }
}

/// 64 columns of a row that others are compared with.
#[derive(Clone)]
struct Word<C> {
    codes: [C; 64],
    /// The columns that have a value.
    present: u64,
}

#[inline(always)]
fn equal_bits<C: Code>(a: &[C], b: &[C]) -> u64 {
    let groups = a.as_chunks::<GROUP>().0.iter().zip(b.as_chunks::<GROUP>().0);
    groups.enumerate().fold(0, |bits, (i, (a, b))| bits | C::equal_bits(a, b) << (i * GROUP))
}

/// The part of a `Probe` that lies in one block.
pub struct BlockProbe<'a, C> {
    block: &'a Block<C>,
    words: Vec<Word<C>>,
}

impl<'a, C: Code> BlockProbe<'a, C> {
    pub fn new(block: &'a Block<C>) -> Self {
        let empty = Word { codes: [C::default(); 64], present: 0 };
        BlockProbe { block, words: vec![empty; block.firsts.len().div_ceil(64)] }
    }

    #[inline(always)]
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn clear(&mut self) {
        self.words.iter_mut().for_each(|word| word.present = 0);
    }

    pub fn insert(&mut self, column: usize, token: u32) {
        let word = &mut self.words[column / 64];
        word.codes[column % 64] = C::truncate(token - self.block.firsts[column] + 1);
        word.present |= 1 << (column % 64);
    }

    #[inline(always)]
    pub fn load(&mut self, node: u32) {
        for (word, codes) in self.words.iter_mut().zip(self.block.row(node).chunks(64)) {
            word.codes[..codes.len()].copy_from_slice(codes);
            let in_row = u64::MAX >> (64 - codes.len());
            word.present = !equal_bits(&word.codes, &[C::default(); 64]) & in_row;
        }
    }

    /// Passes on `(column, token)` for each token of the probe.
    #[inline(always)]
    pub fn for_each_bit(&self, mut visit: impl FnMut(usize, u32)) {
        for (column, &first) in self.block.firsts.iter().enumerate() {
            let word = &self.words[column / 64];
            if (word.present >> (column % 64)) & 1 == 1 {
                visit(column, first + word.codes[column % 64].into() - 1);
            }
        }
    }

    /// Passes on `(i, word, bits)`: the columns in which `nodes[i]` agrees with the probe.
    #[inline(always)]
    pub fn compare(&self, nodes: &[u32], mut emit: impl FnMut(usize, usize, u64)) {
        let width = self.block.firsts.len();
        for (number, word) in self.words.iter().enumerate() {
            let codes = &self.block.codes[64 * number..];
            let start = |node: u32| &codes[node as usize * width..];
            // Short rows are common, and reading less touches fewer cache lines.
            if width - 64 * number <= 32 {
                for (i, &node) in nodes.iter().enumerate() {
                    let equal = equal_bits(&word.codes[..32], &start(node)[..32]);
                    emit(i, number, equal & word.present);
                }
            } else {
                for (i, &node) in nodes.iter().enumerate() {
                    emit(i, number, equal_bits(&word.codes, &start(node)[..64]) & word.present);
                }
            }
        }
    }
}
