//! Seeded inputs for the unit tests.

use super::mix;
use crate::{CancelToken, Graph, Rows};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 += 1;
        (mix(self.0) % u64::from(bound)) as u32
    }

    /// Low ids get more edges. Weights are multiples of a quarter, so their sums are exact.
    pub fn graph(&mut self, nodes: u32, rows: usize, directed: bool) -> Graph {
        let tails: Vec<_> = (0..rows).map(|_| self.below(nodes).min(self.below(nodes))).collect();
        let heads: Vec<_> = (0..rows).map(|_| self.below(nodes)).collect();
        let weights: Vec<_> = (0..rows).map(|_| f64::from(self.below(40)) / 4.0 - 2.0).collect();
        let rows = Rows { tails: &tails, heads: &heads, weights: Some(&weights) };
        Graph::new(nodes as usize, directed, rows, &CancelToken::default()).unwrap().0
    }
}

pub fn on_threads<T: Send>(threads: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
