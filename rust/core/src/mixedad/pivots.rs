//! Orders the pivots by the uniformity of their edge patterns (Definition 11), and picks the core
//! of each (Algorithm 2). An edge's pattern is the tokens that its ends share.
//!
//! Why it is fast: patterns are bit masks; a pattern seen before at the node is recognised by
//! its hash and skips the Jaccard comparisons; and the cap on leaders keeps a hub linear.
//!
//! Cost: O(mD) time.

use std::cmp::Reverse;
use std::ops::Range;

use crate::graph::attributes::Probe;
use crate::graph::canonical::Canonical;
use crate::{CancelToken, Result, parallel};

/// A pattern that matches none of this many leaders is a class of its own.
const LEADERS: usize = 16;
/// Patterns are computed this many at a time, which bounds the memory of a hub.
const BATCH: usize = 256;
/// Slots in the table of patterns seen in a batch.
const MEMO_SLOTS: usize = 64;
/// The class of patterns that are counted alone.
const ALONE: u8 = LEADERS as u8;

/// The nodes with two or more neighbours, most uniform first.
pub fn by_uniformity(graph: &Canonical, ct: &CancelToken) -> Result<Vec<u32>> {
    const NODES: usize = 256;
    ct.report_stage("comparing neighbours", graph.node_count());
    let mut entropies = vec![0; graph.node_count()];
    let jobs = parallel::chunks(&mut entropies, NODES);
    let scratch = || (Probe::new(&graph.attributes), Classes::new());
    parallel::for_each_with(jobs, scratch, |(probe, classes), (nodes, entropies)| {
        ct.report_steps(nodes.len());
        write_entropies(graph, nodes, probe, classes, entropies, ct)
    })?;

    let pivots = (0..).zip(entropies).filter(|&(node, _)| graph.neighbours.len_of(node) >= 2);
    let key = |(node, entropy): (u32, u32)| {
        (u64::from(entropy) << 32 | u64::from(!graph.neighbours.len_of(node)), node)
    };
    let mut keys: Vec<_> = pivots.map(key).collect();
    parallel::sort_by(&mut keys, Ord::cmp);
    Ok(keys.into_iter().map(|(_, node)| node).collect())
}

vectorised! {
    fn write_entropies(
        graph: &Canonical,
        nodes: Range<usize>,
        probe: &mut Probe,
        classes: &mut Classes,
        entropies: &mut [u32],
        ct: &CancelToken,
    ) -> Result<()> {
        for (node, entropy) in nodes.zip(entropies) {
            let neighbours = &graph.neighbours[node as u32];
            let upcoming = &graph.neighbours.items()[graph.neighbours.span(node as u32).end..];
            for &later in upcoming.iter().take(neighbours.len().min(BATCH)) {
                graph.attributes.prefetch(later);
            }
            if neighbours.len() >= 2 {
                probe.load_node(node as u32);
                classes.clear();
                for batch in neighbours.chunks(BATCH) {
                    ct.check()?;
                    classes.count(probe.patterns(batch));
                }
                *entropy = classes.entropy(neighbours.len() as u32);
            }
        }
        Ok(())
    }
}

/// Classes of similar patterns at one node.
struct Classes {
    /// The first pattern of each class, end to end.
    leaders: Vec<u64>,
    sizes: [u32; LEADERS + 1],
    small_x_ln_x: Vec<u64>,
}

impl Classes {
    fn new() -> Self {
        let small_x_ln_x = (0..128).map(x_ln_x).collect();
        Classes { leaders: Vec::new(), sizes: [0; LEADERS + 1], small_x_ln_x }
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.leaders.clear();
        self.sizes.fill(0);
    }

    #[inline(always)]
    fn count<'p>(&mut self, patterns: impl Iterator<Item = &'p [u64]>) {
        // Leaders are only ever appended, so equal patterns always fall in the same class.
        let mut memo: [(&[u64], u8); MEMO_SLOTS] = [(&[], ALONE); MEMO_SLOTS];
        for pattern in patterns {
            let hash = pattern.iter().fold(0u64, |hash, word| {
                (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            let (seen, class) = &mut memo[(hash >> (64 - MEMO_SLOTS.ilog2())) as usize];
            if !seen.iter().eq(pattern) {
                (*seen, *class) = (pattern, self.classify(pattern));
            }
            self.sizes[*class as usize] += 1;
        }
    }

    #[inline(always)]
    fn classify(&mut self, pattern: &[u64]) -> u8 {
        // Otherwise a node that shares nothing with anyone would be the best pivot.
        if pattern.iter().all(|&word| word == 0) {
            return ALONE;
        }
        let mut class = 0;
        for leader in self.leaders.chunks_exact(pattern.len()) {
            let (both, either) = jaccard_parts(leader, pattern);
            if 2 * both >= either {
                return class;
            }
            class += 1;
        }
        if class < ALONE {
            self.leaders.extend_from_slice(pattern);
        }
        class
    }

    /// In units of 2^-20, and in integers so that equal entropies tie exactly.
    #[inline(always)]
    fn entropy(&self, degree: u32) -> u32 {
        let f = |x: u32| self.small_x_ln_x.get(x as usize).copied().unwrap_or_else(|| x_ln_x(x));
        let within: u64 = self.sizes[..LEADERS].iter().map(|&size| f(size)).sum();
        ((f(degree) - within) / u64::from(degree)) as u32
    }
}

fn x_ln_x(x: u32) -> u64 {
    let x = f64::from(x.max(1));
    (x * x.ln() * f64::from(1 << 20) + 0.5) as u64
}

/// Only this many neighbours, those with the largest patterns, are paired up.
const WIDTH: usize = 16;

pub struct CoreFinder<'a> {
    graph: &'a Canonical,
    probe: Probe<'a>,
    ranked: Vec<(Reverse<u32>, u32)>,
}

impl<'a> CoreFinder<'a> {
    pub fn new(graph: &'a Canonical) -> Self {
        CoreFinder { graph, probe: Probe::new(&graph.attributes), ranked: Vec::new() }
    }

    /// The pivot and the two free neighbours with the most similar patterns, if any intersect.
    #[inline(always)]
    pub fn find(&mut self, pivot: u32, is_free: impl Fn(u32) -> bool) -> Option<[u32; 3]> {
        self.probe.load_node(pivot);
        self.ranked.clear();
        for &node in &self.graph.neighbours[pivot] {
            if is_free(node) {
                self.ranked.push((Reverse(self.probe.overlap(node)), node));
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
        let mut rest = shortlist.iter().zip(self.probe.patterns(shortlist));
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

/// The sizes of the intersection and the union.
#[inline(always)]
fn jaccard_parts(a: &[u64], b: &[u64]) -> (u64, u64) {
    a.iter().zip(b).fold((0, 0), |(both, either), (a, b)| {
        (both + u64::from((a & b).count_ones()), either + u64::from((a | b).count_ones()))
    })
}
