//! The cosine of two nodes' token sets, with rare tokens weighing more.
//!
//! Why it is fast: a probe gives the shared tokens as bits, whose weights are added eight at a
//! time.

use std::ops::Range;

use super::likelihood::snapped;
use crate::graph::attributes::{Attributes, Probe};
use crate::util::prefetch;
use crate::{CancelToken, Lists, Result, parallel};

/// In place of the cosine of a node with itself, or with one that has no telling token.
pub const SKIPPED: u32 = u32::MAX;
const NODES: usize = 512;
/// Patterns are computed this many at a time, which bounds the memory of a hub.
const BATCH: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Comparison {
    /// Snapped.
    pub cosine: u32,
    pub shared_tokens: u32,
}

pub struct Cosine<'a> {
    attributes: &'a Attributes,
    squared_weights: Vec<f64>,
    norms: Vec<f64>,
}

impl<'a> Cosine<'a> {
    pub fn new(attributes: &'a Attributes, ct: &CancelToken) -> Result<Self> {
        let nodes = attributes.node_count();
        let mut holders = vec![0; attributes.token_count()];
        for node in 0..nodes as u32 {
            ct.check()?;
            attributes.for_each_token(node, |token| holders[token as usize] += 1);
        }
        let weight = |holders: u32| ((nodes + 1) as f64 / f64::from(holders + 1)).ln();
        let squared_weights: Vec<f64> =
            holders.iter().map(|&holders| weight(holders).powi(2)).collect();
        let norms = parallel::map(nodes, NODES, |node| {
            let mut sum = 0.0;
            attributes.for_each_token(node as u32, |token| sum += squared_weights[token as usize]);
            ct.check().map(|()| sum.sqrt())
        })?;
        Ok(Cosine { attributes, squared_weights, norms })
    }

    /// Compares each node with each of its partners, in the order of `partners.items()`.
    pub fn compare(&self, partners: &Lists, ct: &CancelToken) -> Result<Vec<Comparison>> {
        let mut results = vec![Comparison::default(); partners.items().len()];
        let scratch = || Probe::new(self.attributes);
        let jobs = partners.blocks_of(&mut results, NODES);
        parallel::for_each_with(jobs, scratch, |probe, (nodes, results)| {
            ct.report_steps(nodes.len());
            compare_block(self, probe, partners, nodes, results, ct)
        })?;
        Ok(results)
    }
}

vectorised! {
    fn compare_block(
        cosine: &Cosine,
        probe: &mut Probe,
        partners: &Lists,
        nodes: Range<usize>,
        results: &mut [Comparison],
        ct: &CancelToken,
    ) -> Result<()> {
        let mut upcoming = partners.items()[partners.span(nodes.start as u32).start..].iter().skip(32);
        let mut results = results.iter_mut();
        let mut weight_of_bit = Vec::new();
        for node in nodes.map(|node| node as u32).filter(|&node| !partners[node].is_empty()) {
            probe.load_node(node);
            weight_of_bit.resize(64 * probe.pattern_len(), 0.0);
            let mut bits = 0;
            probe.for_each_bit(|bit, token| {
                weight_of_bit[bit] = cosine.squared_weights[token as usize];
                bits = bit + 1;
            });
            let weights = &weight_of_bit.as_chunks::<8>().0[..bits.div_ceil(8)];
            for batch in partners[node].chunks(BATCH) {
                ct.check()?;
                for &later in upcoming.by_ref().take(batch.len()) {
                    cosine.attributes.prefetch(later);
                    prefetch(&cosine.norms, later as usize);
                }
                let patterns = probe.patterns(batch);
                for ((&other, pattern), result) in batch.iter().zip(patterns).zip(&mut results) {
                    result.shared_tokens = pattern.iter().map(|word| word.count_ones()).sum();
                    let dot = sum_where(pattern, weights);
                    let norms = cosine.norms[node as usize] * cosine.norms[other as usize];
                    let is_skipped = other == node || norms == 0.0;
                    result.cosine = if is_skipped { SKIPPED } else { snapped(dot / norms) as u32 };
                }
            }
        }
        Ok(())
    }
}

/// The sum of the weights whose bits are set, a byte of them at a time and without a branch.
#[inline(always)]
fn sum_where(pattern: &[u64], weights: &[[f64; 8]]) -> f64 {
    let mut sums = [0.0; 8];
    for (&word, weights) in pattern.iter().zip(weights.chunks(8)) {
        for (byte, weights) in word.to_le_bytes().into_iter().zip(weights) {
            let chosen = &BITS_OF_BYTE[usize::from(byte)];
            sums = std::array::from_fn(|i| sums[i] + chosen[i] * weights[i]);
        }
    }
    let [a, b, c, d]: [f64; 4] = std::array::from_fn(|i| sums[i] + sums[i + 4]);
    (a + c) + (b + d)
}

static BITS_OF_BYTE: [[f64; 8]; 256] = {
    let (mut table, mut i) = ([[0.0; 8]; 256], 0);
    while i < 8 * 256 {
        table[i / 8][i % 8] = (((i / 8) >> (i % 8)) & 1) as f64;
        i += 1;
    }
    table
};
