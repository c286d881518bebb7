//! Edge patterns: the tokens that a node shares with a neighbour, as bit masks.

use crate::graph::attributes::{Attributes, Probe};

/// The patterns of some edges at one node.
pub struct Patterns<'a> {
    probe: Probe<'a>,
    words: Vec<u64>,
}

impl<'a> Patterns<'a> {
    pub fn new(attributes: &'a Attributes) -> Self {
        Patterns { probe: Probe::new(attributes), words: Vec::new() }
    }

    #[inline(always)]
    pub fn centre_on(&mut self, node: u32) {
        self.probe.load_node(node);
    }

    /// The size of the pattern on the edge to `neighbour`.
    #[inline(always)]
    pub fn size(&self, neighbour: u32) -> u32 {
        self.probe.overlap(neighbour)
    }

    /// The patterns on the edges to `neighbours`.
    #[inline(always)]
    pub fn to(&mut self, neighbours: &[u32]) -> std::slice::ChunksExact<'_, u64> {
        self.probe.write_patterns(neighbours, &mut self.words);
        self.words.chunks_exact(self.probe.pattern_len())
    }
}

/// The sizes of the intersection and the union.
#[inline(always)]
pub fn jaccard_parts(a: &[u64], b: &[u64]) -> (u64, u64) {
    a.iter().zip(b).fold((0, 0), |(both, either), (a, b)| {
        (both + u64::from((a & b).count_ones()), either + u64::from((a | b).count_ones()))
    })
}
