//! Counts the common tokens that a query shares with 512 stored sets at once.
//!
//! Why it is fast: each common token has a bit for each set. The bits of the query's tokens are
//! added up with carry-save adders, starting from minus the count that each set needs.

use crate::util::bits::{LANES, LaneCounts, Mask, for_each_one};

const NOT_COMMON: u32 = u32::MAX;
/// Binary digits enough for any count of tokens, and a sign.
const DIGITS: usize = 33;

pub struct BitSlicedIndex {
    /// Each common token's place in `holders`.
    slots: Vec<u32>,
    /// For each common token, the sets that have it. One token that none has follows.
    holders: Vec<Vec<Mask>>,
    /// For each binary digit, the sets in which minus their need has it, in two's complement.
    start: [Vec<Mask>; DIGITS],
    numbers: Vec<u32>,
    most_needed: u32,
}

impl BitSlicedIndex {
    pub fn new(is_common: impl Iterator<Item = bool>) -> Self {
        let mut common_count = 0;
        let slot = |is_common| {
            common_count += usize::from(is_common);
            if is_common { common_count as u32 - 1 } else { NOT_COMMON }
        };
        let slots = is_common.map(slot).collect();
        BitSlicedIndex {
            slots,
            holders: vec![Vec::new(); common_count + 1],
            start: [const { Vec::new() }; DIGITS],
            numbers: Vec::new(),
            most_needed: 0,
        }
    }

    fn slots_of(&self, tokens: &[u32]) -> Vec<u32> {
        let slots = tokens.iter().map(|&token| self.slots[token as usize]);
        slots.filter(|&slot| slot != NOT_COMMON).collect()
    }

    pub fn insert(&mut self, number: u32, set: &[u32], needed: u32) {
        let (block, lane) = (self.numbers.len() / LANES, self.numbers.len() % LANES);
        if lane == 0 {
            let rows = self.holders.iter_mut().chain(&mut self.start);
            rows.for_each(|row| row.push(Mask::default()));
        }
        for slot in self.slots_of(set) {
            self.holders[slot as usize][block].set(lane);
        }
        for (place, digit) in self.start.iter_mut().enumerate() {
            if (-i64::from(needed) >> place) & 1 == 1 {
                digit[block].set(lane);
            }
        }
        self.numbers.push(number);
        self.most_needed = self.most_needed.max(needed);
    }

    /// Appends the sets that share `extra` more common tokens with the query than they need.
    pub fn search(&self, query: &[u32], extra: u32, found: &mut Vec<u32>) {
        if !self.numbers.is_empty() {
            let mut rows: Vec<_> =
                self.slots_of(query).iter().map(|&slot| &self.holders[slot as usize][..]).collect();
            let largest = self.most_needed.max(rows.len() as u32).max(extra).max(15);
            rows.resize(rows.len().next_multiple_of(16), &self.holders[self.holders.len() - 1]);
            search_blocks(self, rows.as_chunks().0, extra, largest.ilog2() as usize + 1, found);
        }
    }
}

vectorised! {
    /// Counts run from `-2^sign` to below `2^sign`, so digit `sign` says which are negative.
    fn search_blocks(index: &BitSlicedIndex, rows: &[[&[Mask]; 16]], extra: u32, sign: usize, found: &mut Vec<u32>) {
        let everyone = Mask([u64::MAX; LANES / 64]);
        let mut digits = [Mask::default(); DIGITS];
        for (block, numbers) in index.numbers.chunks(LANES).enumerate() {
            let mut units = LaneCounts(std::array::from_fn(|place| index.start[place][block]));
            for (digit, start) in digits[4..=sign].iter_mut().zip(&index.start[4..]) {
                *digit = start[block];
            }
            for group in rows {
                let mut carry = units.add_sixteen(|i| group[i][block]);
                for digit in &mut digits[4..=sign] {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
            }
            digits[..4].copy_from_slice(&units.0);
            let mut enough = everyone;
            for (place, &digit) in digits[..sign].iter().enumerate() {
                enough = if (extra >> place) & 1 == 1 { enough & digit } else { enough | digit };
            }
            enough = enough & (digits[sign] ^ everyone);
            if !enough.is_empty() {
                for_each_one(enough.0, 0, |lane| found.extend(numbers.get(lane)));
            }
        }
    }
}
