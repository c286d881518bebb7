//! Picks the two neighbours that form a core with a pivot (Algorithm 2).

use std::cmp::Reverse;

use super::patterns::{Patterns, jaccard_parts};
use crate::graph::canonical::Canonical;

/// Only this many neighbours, those with the largest patterns, are paired up.
const WIDTH: usize = 16;

pub struct CoreFinder<'a> {
    graph: &'a Canonical,
    patterns: Patterns<'a>,
    ranked: Vec<(Reverse<u32>, u32)>,
}

impl<'a> CoreFinder<'a> {
    pub fn new(graph: &'a Canonical) -> Self {
        CoreFinder { graph, patterns: Patterns::new(&graph.attributes), ranked: Vec::new() }
    }

    /// The pivot and the two free neighbours with the most similar patterns, if any intersect.
    #[inline(always)]
    pub fn find(&mut self, pivot: u32, is_free: impl Fn(u32) -> bool) -> Option<[u32; 3]> {
        self.patterns.centre_on(pivot);
        self.ranked.clear();
        for &node in &self.graph.neighbours[pivot] {
            if is_free(node) {
                self.ranked.push((Reverse(self.patterns.size(node)), node));
            }
        }
        if self.ranked.len() > WIDTH {
            self.ranked.select_nth_unstable(WIDTH);
            self.ranked.truncate(WIDTH);
        }
        self.ranked.sort_unstable();
        let mut shortlist = [0; WIDTH];
        shortlist.iter_mut().zip(&self.ranked).for_each(|(slot, &(_, node))| *slot = node);
        let shortlist = &shortlist[..self.ranked.len()];

        let (mut best, mut best_both, mut best_either) = (None, 0, 1);
        let mut rest = shortlist.iter().zip(self.patterns.to(shortlist));
        while let Some((&first, first_pattern)) = rest.next() {
            for (&second, second_pattern) in rest.clone() {
                let (both, either) = jaccard_parts(first_pattern, second_pattern);
                if (both * best_either, both) > (best_both * either, best_both) {
                    (best, best_both, best_either) = (Some([pivot, first, second]), both, either);
                }
            }
        }
        best
    }
}
