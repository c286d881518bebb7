//! 512 bits that are handled as one, and a counter for each of them.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor};

pub const LANES: usize = 512;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Mask(pub [u64; LANES / 64]);

macro_rules! impl_operator {
    ($operator:ident, $method:ident) => {
        impl $operator for Mask {
            type Output = Mask;

            #[inline(always)]
            fn $method(self, other: Mask) -> Mask {
                Mask(from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    };
}
impl_operator!(BitAnd, bitand);
impl_operator!(BitOr, bitor);
impl_operator!(BitXor, bitxor);

impl Mask {
    #[inline(always)]
    pub fn set(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Adds `amount` to the total of every lane that is set.
    #[inline(always)]
    pub fn add_to(&self, totals: &mut [f64; LANES], amount: f64) {
        for (&word, totals) in self.0.iter().zip(totals.as_chunks_mut::<64>().0) {
            if word != 0 {
                for (bit, total) in totals.iter_mut().enumerate() {
                    *total += if word & (1 << bit) != 0 { amount } else { 0.0 };
                }
            }
        }
    }
}

/// Passes on the place of each bit that is set, counting from `first`.
#[inline(always)]
pub fn for_each_one(
    words: impl IntoIterator<Item = u64>,
    first: usize,
    mut visit: impl FnMut(usize),
) {
    for (index, mut word) in words.into_iter().enumerate() {
        while word != 0 {
            visit(first + 64 * index + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// Adds two masks to a binary digit of every lane, and returns the carry.
#[inline(always)]
fn carry_save(digit: &mut Mask, a: Mask, b: Mask) -> Mask {
    let partial = *digit ^ a;
    let carry = (*digit & a) | (partial & b);
    *digit = partial ^ b;
    carry
}

/// Four binary digits of every lane's count.
#[derive(Default)]
pub struct LaneCounts(pub [Mask; 4]);

impl LaneCounts {
    /// Counts sixteen masks in fifteen additions (Harley and Seal), and returns the overflow.
    #[inline(always)]
    pub fn add_sixteen(&mut self, mask: impl Fn(usize) -> Mask) -> Mask {
        let [ones, twos, fours, eights] = &mut self.0;
        let mut eight_carries = [Mask::default(); 2];
        for (half, eight_carry) in eight_carries.iter_mut().enumerate() {
            let mut four_carries = [Mask::default(); 2];
            for (quarter, four_carry) in four_carries.iter_mut().enumerate() {
                let i = 8 * half + 4 * quarter;
                let a = carry_save(ones, mask(i), mask(i + 1));
                let b = carry_save(ones, mask(i + 2), mask(i + 3));
                *four_carry = carry_save(twos, a, b);
            }
            *eight_carry = carry_save(fours, four_carries[0], four_carries[1]);
        }
        carry_save(eights, eight_carries[0], eight_carries[1])
    }

    /// Adds each lane's count, times `unit`, to its total.
    #[inline(always)]
    pub fn add_to(&self, totals: &mut [f64; LANES], unit: f64) {
        for (digit, value) in self.0.iter().zip([1.0, 2.0, 4.0, 8.0]) {
            digit.add_to(totals, value * unit);
        }
    }
}
