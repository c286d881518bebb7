//! Random graphs from a stochastic block model, and the scan statistic on many series of them.
//!
//! Each window or replicate has a generator of its own, seeded by its number, so a result does not
//! depend on how the work is shared out.
//!
//! Why it is fast: the gap to the next edge is geometric, so pairs without one are never visited.

mod bit_graph;
mod replicates;

use std::ops::Range;

use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::util::error::require;
use crate::{CancelToken, MAX_NODES, Result, parallel};
pub use replicates::replicate_statistics;

fn numbered_generator(seed: u64, number: usize) -> Random {
    Random::seed_from_u64(seed.wrapping_add(number as u64))
}

/// Undirected. Its blocks are runs of consecutive nodes.
pub struct BlockModel {
    blocks: Vec<Range<usize>>,
    /// The chance of an edge for each pair of blocks, row by row. The upper triangle is read.
    chances: Vec<f64>,
}

/// The edges of a series, in order of time.
#[derive(Clone, Default)]
pub struct Events {
    pub tails: Vec<u32>,
    pub heads: Vec<u32>,
    pub windows: Vec<u32>,
}

impl BlockModel {
    pub fn new(sizes: &[u32], chances: Vec<f64>) -> Result<Self> {
        require!(
            chances.len() == sizes.len().pow(2) && chances.iter().all(|p| (0.0..=1.0).contains(p)),
            "each pair of blocks needs a chance from 0 to 1"
        );
        let mut nodes = 0;
        let next_block = |&size: &u32| {
            nodes += size as usize;
            nodes - size as usize..nodes
        };
        let blocks = sizes.iter().map(next_block).collect();
        require!(nodes <= MAX_NODES, "{nodes} nodes exceed the limit of {MAX_NODES}");
        Ok(BlockModel { blocks, chances })
    }

    fn node_count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.end)
    }

    /// Each pair of blocks that can have an edge, the earlier one first, with that chance.
    fn pairs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>, f64)> {
        let count = self.blocks.len();
        let places = (0..count).flat_map(move |i| (i..count).map(move |j| (i, j)));
        places
            .map(move |(i, j)| {
                (self.blocks[i].clone(), self.blocks[j].clone(), self.chances[i * count + j])
            })
            .filter(|&(_, _, chance)| chance > 0.0)
    }

    fn expected_edges(&self) -> f64 {
        self.pairs()
            .map(|(rows, columns, chance)| pair_count(&rows, &columns) as f64 * chance)
            .sum()
    }

    /// Adds one graph to `events`.
    fn sample(
        &self,
        window: usize,
        events: &mut Events,
        random: &mut Random,
        ct: &CancelToken,
    ) -> Result<()> {
        for (rows, columns, chance) in self.pairs() {
            let (pairs, per_step) = (pair_count(&rows, &columns), (-chance).ln_1p());
            let mut gap = || {
                let uniform = ((random.next_u64() >> 11) + 1) as f64 / (1u64 << 53) as f64;
                (uniform.ln() / per_step) as usize
            };
            let mut pair = gap();
            while pair < pairs {
                ct.check()?;
                let (step, u) = (pair / rows.len(), rows.start + pair % rows.len());
                // Within a block, pairs are listed by how far apart they lie around a circle.
                let v = match rows == columns {
                    true if u + step + 1 < rows.end => u + step + 1,
                    true => u + step + 1 - rows.len(),
                    false => columns.start + step,
                };
                events.tails.push(u.min(v) as u32);
                events.heads.push(u.max(v) as u32);
                pair = (pair + 1).saturating_add(gap());
            }
        }
        events.windows.resize(events.tails.len(), window as u32);
        Ok(())
    }
}

fn pair_count(rows: &Range<usize>, columns: &Range<usize>) -> usize {
    if rows == columns {
        rows.len() * rows.len().saturating_sub(1) / 2
    } else {
        rows.len() * columns.len()
    }
}

/// An independent graph for each of the `windows`.
pub fn sample_series(
    model: &BlockModel,
    windows: Range<usize>,
    seed: u64,
    ct: &CancelToken,
) -> Result<Events> {
    ct.report_stage("drawing graphs", windows.len());
    let graphs = parallel::map(windows.len(), 1, |offset| {
        let (window, mut graph) = (windows.start + offset, Events::default());
        model.sample(window, &mut graph, &mut numbered_generator(seed, window), ct)?;
        ct.report_steps(1);
        ct.check().map(|()| graph)
    })?;
    let mut series = Events::default();
    for graph in graphs {
        series.tails.extend(graph.tails);
        series.heads.extend(graph.heads);
        series.windows.extend(graph.windows);
    }
    Ok(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn certain_edges_are_each_drawn_once() {
        let model = BlockModel::new(&[4, 0, 5, 1, 2], vec![1.0; 25]).unwrap();
        let Events { tails, heads, .. } =
            sample_series(&model, 0..1, 0, &CancelToken::default()).unwrap();
        let mut edges: Vec<_> = tails.into_iter().zip(heads).collect();
        edges.sort_unstable();
        assert_eq!(edges, Vec::from_iter((0..12).flat_map(|u| (u + 1..12).map(move |v| (u, v)))));
    }

    #[test]
    fn bad_chances_are_refused() {
        assert!(BlockModel::new(&[3], vec![f64::NAN]).is_err());
        assert!(BlockModel::new(&[3, 3], vec![0.5]).is_err());
    }
}
