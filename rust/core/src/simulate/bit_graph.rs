//! A small undirected graph as a matrix of bits, for drawing and scanning very many dense ones.
//!
//! Why it is fast: one random word serves 64 pairs, no edge list is built or sorted, and edges are
//! counted 512 pairs at a time.
//!
//! Checked against: `locality::scan_statistic`, in `replicates.rs`.

use rand_xoshiro::rand_core::Rng;

use super::{BlockModel, Random};
use crate::util::bits::{LANES, Mask, for_each_one};
use crate::{CancelToken, Result};

pub struct BitGraph {
    nodes: usize,
    /// The nodes, padded to a multiple of 64.
    height: usize,
    /// Strip after strip of 512 columns, each with a mask for every row.
    masks: Vec<Mask>,
}

impl BitGraph {
    pub fn bytes(nodes: usize) -> usize {
        nodes.next_multiple_of(64) * nodes.div_ceil(LANES) * size_of::<Mask>()
    }

    pub fn sample(model: &BlockModel, random: &mut Random) -> Self {
        let nodes = model.node_count();
        let masks = vec![Mask::default(); Self::bytes(nodes) / size_of::<Mask>()];
        let mut graph = BitGraph { nodes, height: nodes.next_multiple_of(64), masks };
        for (rows, columns, chance) in model.pairs() {
            let digits = (chance * 2f64.powi(64)) as u64;
            for u in rows {
                let (start, end) = (columns.start.max(u + 1), columns.end);
                for word in start / 64..end.div_ceil(64) {
                    let pairs = bits_below(end, word) & !bits_below(start, word);
                    *graph.word(u, word) |= coins(pairs, digits, random);
                }
            }
        }
        mirror(&mut graph);
        graph
    }

    #[inline(always)]
    fn word(&mut self, row: usize, word: usize) -> &mut u64 {
        &mut self.masks[word / 8 * self.height + row].0[word % 8]
    }

    #[inline(always)]
    fn strips(&self) -> impl Iterator<Item = &[Mask]> {
        self.masks.chunks_exact(self.height)
    }

    #[cfg(test)]
    pub fn neighbours(&self, node: usize) -> Vec<u32> {
        let (row, mut found) = (Vec::from_iter(self.strips().map(|strip| strip[node])), Vec::new());
        for_each_member(&row, |other| found.push(other as u32));
        found
    }
}

/// The bits of a word that stand for nodes below `node`.
fn bits_below(node: usize, word: usize) -> u64 {
    !u64::MAX.unbounded_shl(node.saturating_sub(word * 64) as u32)
}

/// Keeps each bit of `undecided` with the chance whose binary digits are given.
///
/// Each bit compares a uniform number with that chance, a digit at a time, until they differ.
#[inline(always)]
fn coins(mut undecided: u64, mut digits: u64, random: &mut Random) -> u64 {
    let (mut kept, mut rounds) = (0, 8);
    while undecided != 0 {
        // Eight digits decide most words, and cost less than a mispredicted branch for each.
        for _ in 0..rounds {
            let differs = undecided & random.next_u64();
            kept |= differs & ((digits as i64) >> 63) as u64;
            undecided ^= differs;
            digits <<= 1;
        }
        rounds = 3;
    }
    kept
}

vectorised! {
    /// Copies the upper triangle to the lower, in tiles of 64 by 64.
    fn mirror(graph: &mut BitGraph) {
        let tiles = graph.height / 64;
        for i in 0..tiles {
            for j in i..tiles {
                let mut tile: [u64; 64] = std::array::from_fn(|r| *graph.word(i * 64 + r, j));
                swap_quarters::<32>(&mut tile);
                swap_quarters::<16>(&mut tile);
                swap_quarters::<8>(&mut tile);
                swap_quarters::<4>(&mut tile);
                swap_quarters::<2>(&mut tile);
                swap_quarters::<1>(&mut tile);
                for (r, word) in tile.into_iter().enumerate() {
                    *graph.word(j * 64 + r, i) |= word;
                }
            }
        }
    }
}

/// One step of a transposition: in each square of side `2 * HALF`, two corners change places.
#[inline(always)]
fn swap_quarters<const HALF: usize>(tile: &mut [u64; 64]) {
    let low_columns = u64::MAX / ((1 << HALF) + 1);
    for square in tile.chunks_exact_mut(2 * HALF) {
        let (upper, lower) = square.split_at_mut(HALF);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let change = (*upper >> HALF ^ *lower) & low_columns;
            *upper ^= change << HALF;
            *lower ^= change;
        }
    }
}

#[inline(always)]
fn for_each_member(set: &[Mask], mut visit: impl FnMut(usize)) {
    for (strip, mask) in set.iter().enumerate() {
        for_each_one(mask.0, strip * LANES, &mut visit);
    }
}

/// Adds the neighbours of its members to a ball, and says whether any was new.
#[inline(always)]
fn grow(ball: &mut [Mask], graph: &BitGraph) -> bool {
    let inner = ball.to_vec();
    for (mask, strip) in ball.iter_mut().zip(graph.strips()) {
        let mut reached = *mask;
        for_each_member(&inner, |member| reached = reached | strip[member]);
        *mask = reached;
    }
    ball.iter().zip(inner).any(|(&after, before)| !(after ^ before).is_empty())
}

#[inline(always)]
fn edges_within(ball: &[Mask], graph: &BitGraph) -> u64 {
    let mut totals = [0; 8];
    for (&mask, strip) in ball.iter().zip(graph.strips()) {
        for_each_member(ball, |member| {
            let links = mask & strip[member];
            totals = std::array::from_fn(|i| totals[i] + u64::from(links.0[i].count_ones()));
        });
    }
    // Each edge was met from both of its ends.
    totals.iter().sum::<u64>() / 2
}

vectorised! {
    /// As `locality::locality` for every node: a row for each, with a value for each counted graph.
    pub fn locality(
        graph: &BitGraph,
        counted: &[&BitGraph],
        radius: u32,
        ct: &CancelToken,
    ) -> Result<Vec<f64>> {
        let (mut values, mut ball) = (Vec::with_capacity(graph.nodes * counted.len()), Vec::new());
        for node in 0..graph.nodes {
            ct.check()?;
            ball.clear();
            ball.extend(graph.strips().map(|strip| strip[node]));
            if radius > 0 {
                ball[node / LANES].set(node % LANES);
            }
            let mut reach = 1;
            while reach < radius && grow(&mut ball, graph) {
                reach += 1;
            }
            for other in counted {
                let mut edges = 0;
                if radius > 0 {
                    edges = edges_within(&ball, other);
                } else {
                    for (&mask, strip) in ball.iter().zip(other.strips()) {
                        let shared = (mask & strip[node]).0;
                        edges += shared.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                    }
                }
                values.push(edges as f64);
            }
        }
        Ok(values)
    }
}
