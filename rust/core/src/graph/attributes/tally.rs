//! Counts the holders of each token in a set of nodes.

use super::Attributes;

pub struct Tally<'a> {
    attributes: &'a Attributes,
    /// Counts from `zero` up. Clearing raises `zero` past them all, and so touches nothing.
    counts: Vec<u32>,
    zero: u32,
    /// No node is added twice, so this cannot overflow.
    added: u32,
}

impl<'a> Tally<'a> {
    pub fn new(attributes: &'a Attributes) -> Self {
        Tally { attributes, counts: vec![0; attributes.token_count()], zero: 0, added: 0 }
    }

    pub fn clear(&mut self) {
        self.zero = self.added;
    }

    /// Counts a node's tokens, and reports those whose count now equals `level`.
    #[inline(always)]
    pub fn add(&mut self, node: u32, level: u32, mut reached: impl FnMut(u32)) {
        self.added += 1;
        let (counts, zero) = (&mut self.counts[..], self.zero);
        self.attributes.for_each_token(node, |token| {
            let count = &mut counts[token as usize];
            *count = zero.max(*count) + 1;
            if *count == zero + level {
                reached(token);
            }
        });
    }

    #[inline(always)]
    pub fn count(&self, token: u32) -> u32 {
        self.counts[token as usize].saturating_sub(self.zero)
    }
}
