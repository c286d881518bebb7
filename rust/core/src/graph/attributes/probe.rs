//! One set of tokens, laid out for comparison with many nodes. A node's pattern has a bit for each
//! token that it shares: columns give 16 bits to a comparison, and bags one to a look-up.

use super::block::BlockProbe;
use super::{Attributes, Place};

pub struct Probe<'a> {
    attributes: &'a Attributes,
    narrow: BlockProbe<'a, u8>,
    medium: BlockProbe<'a, u16>,
    wide: BlockProbe<'a, u32>,
    bag: Vec<u32>,
    /// For each token, its position in `bag` counted from 1, or 0.
    position: Vec<u32>,
    patterns: Vec<u64>,
}

impl<'a> Probe<'a> {
    pub fn new(attributes: &'a Attributes) -> Self {
        Probe {
            attributes,
            narrow: BlockProbe::new(&attributes.narrow),
            medium: BlockProbe::new(&attributes.medium),
            wide: BlockProbe::new(&attributes.wide),
            bag: Vec::new(),
            position: vec![0; attributes.token_count()],
            patterns: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn load_node(&mut self, node: u32) {
        self.narrow.load(node);
        self.medium.load(node);
        self.wide.load(node);
        self.clear_bag();
        for &token in &self.attributes.bags[node] {
            self.insert_in_bag(token);
        }
    }

    /// The tokens must be distinct, with at most one from each categorical column.
    pub fn load_tokens(&mut self, tokens: &[u32]) {
        self.narrow.clear();
        self.medium.clear();
        self.wide.clear();
        self.clear_bag();
        for &token in tokens {
            match self.attributes.place_of(token) {
                Place::Narrow(column) => self.narrow.insert(column, token),
                Place::Medium(column) => self.medium.insert(column, token),
                Place::Wide(column) => self.wide.insert(column, token),
                Place::Bag => self.insert_in_bag(token),
            }
        }
    }

    fn clear_bag(&mut self) {
        for token in self.bag.drain(..) {
            self.position[token as usize] = 0;
        }
    }

    #[inline(always)]
    fn insert_in_bag(&mut self, token: u32) {
        self.bag.push(token);
        self.position[token as usize] = self.bag.len() as u32;
    }

    #[inline(always)]
    fn dense_words(&self) -> usize {
        self.narrow.word_count() + self.medium.word_count() + self.wide.word_count()
    }

    /// The length of a pattern, in words. Even an empty probe has one.
    #[inline(always)]
    pub fn pattern_len(&self) -> usize {
        (self.dense_words() + if self.bag.is_empty() { 0 } else { self.bag.len() / 64 + 1 }).max(1)
    }

    #[inline(always)]
    fn compare_dense(&self, nodes: &[u32], mut emit: impl FnMut(usize, usize, u64)) {
        let medium = self.narrow.word_count();
        let wide = medium + self.medium.word_count();
        self.narrow.compare(nodes, &mut emit);
        self.medium.compare(nodes, |i, word, bits| emit(i, medium + word, bits));
        self.wide.compare(nodes, |i, word, bits| emit(i, wide + word, bits));
    }

    /// A pattern for each node, with one bit for each token of the probe that it holds.
    /// Doing many at once lets the loads of their rows overlap.
    #[inline(always)]
    pub fn patterns(&mut self, nodes: &[u32]) -> std::slice::ChunksExact<'_, u64> {
        let (len, mut buffer) = (self.pattern_len(), std::mem::take(&mut self.patterns));
        buffer.clear();
        buffer.resize(nodes.len() * len, 0);
        let patterns = &mut buffer[..];
        self.compare_dense(nodes, |i, word, bits| patterns[i * len + word] = bits);
        if !self.bag.is_empty() {
            for (&node, pattern) in nodes.iter().zip(patterns.chunks_exact_mut(len)) {
                let words = &mut pattern[self.dense_words()..];
                // Tokens that the probe lacks all land on bit 0, which spares a branch.
                for &token in &self.attributes.bags[node] {
                    let bit = self.position[token as usize] as usize;
                    words[bit / 64] |= 1 << (bit % 64);
                }
                words[0] &= !1;
            }
        }
        self.patterns = buffer;
        self.patterns.chunks_exact(len)
    }

    /// Passes on `(bit of a pattern, token)` for each token of the probe.
    #[inline(always)]
    pub fn for_each_bit(&self, mut visit: impl FnMut(usize, u32)) {
        let medium = 64 * self.narrow.word_count();
        let wide = medium + 64 * self.medium.word_count();
        self.narrow.for_each_bit(&mut visit);
        self.medium.for_each_bit(|column, token| visit(medium + column, token));
        self.wide.for_each_bit(|column, token| visit(wide + column, token));
        (64 * self.dense_words() + 1..).zip(&self.bag).for_each(|(bit, &token)| visit(bit, token));
    }

    /// How many of the probe's tokens `node` holds.
    #[inline(always)]
    pub fn overlap(&self, node: u32) -> u32 {
        let mut count = 0;
        self.compare_dense(&[node], |_, _, bits| count += bits.count_ones());
        if !self.bag.is_empty() {
            let tokens = self.attributes.bags[node].iter();
            count += tokens.filter(|&&token| self.position[token as usize] != 0).count() as u32;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CancelToken;
    use crate::graph::attributes::{Codes, Field};
    use crate::util::factorize::MISSING;
    use crate::util::testing::Random;

    #[test]
    fn overlaps_match_set_intersections_in_every_layout() {
        let (mut random, ct, nodes) = (Random(1), CancelToken::default(), 30);
        let sizes = [255, 256, 65_535, 65_536].repeat(70);
        let mut column = |&values: &u32| -> Vec<u32> {
            (0..nodes).map(|_| [0, values - 1, MISSING][random.below(3) as usize]).collect()
        };
        let columns: Vec<_> = sizes.iter().map(&mut column).collect();
        let single = |(&values, codes)| Field { values, codes: Codes::Single(codes) };
        let mut fields: Vec<_> =
            sizes.iter().zip(columns.iter().map(|c| &c[..])).map(single).collect();
        let mut bags = crate::Lists::default();
        (0..nodes).for_each(|_| bags.push((0..130).filter(|_| random.below(2) == 0)));
        fields.insert(5, Field { values: 130, codes: Codes::Bag(bags) });

        let attributes = Attributes::new(nodes as usize, &fields, &ct).unwrap();
        let tokens = attributes.tokens_of(&Vec::from_iter(0..nodes), &ct).unwrap();
        let (mut by_node, mut by_tokens) = (Probe::new(&attributes), Probe::new(&attributes));
        for u in 0..nodes {
            by_node.load_node(u);
            by_tokens.load_tokens(&tokens[u]);
            for v in 0..nodes {
                let shared = tokens[u].iter().filter(|t| tokens[v].contains(t)).count() as u32;
                let pattern = by_node.patterns(&[v]).next().unwrap();
                assert_eq!(pattern.iter().map(|word| word.count_ones()).sum::<u32>(), shared);
                assert_eq!((by_node.overlap(v), by_tokens.overlap(v)), (shared, shared));
            }
        }
    }
}
