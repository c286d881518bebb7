//! A simple graph, stored as its sorted edge list. Each kernel derives the layout it needs.

pub mod attributes;
pub(crate) mod canonical;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::util::error::require;
use crate::util::lists::occurrences;
use crate::util::selected;
use crate::{CancelToken, Lists, Result, memory, parallel};

pub const MAX_NODES: usize = 500_000_000;
/// Keeps arcs and degree sums within `u32`, and their products within `u64`.
pub const MAX_EDGES: usize = 2_000_000_000;
/// Keeps sums of weights, and their squares, finite.
pub const MAX_WEIGHT: f64 = 1e100;

/// Edges as the user gave them, loops and repeats included.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub tails: &'a [u32],
    pub heads: &'a [u32],
    pub weights: Option<&'a [f64]>,
}

impl Rows<'_> {
    pub(crate) fn validate(&self, nodes: usize) -> Result<()> {
        let rows = self.tails.len();
        require!(nodes <= MAX_NODES, "{nodes} nodes exceed the limit of {MAX_NODES}");
        require!(rows <= MAX_EDGES, "{rows} edges exceed the limit of {MAX_EDGES}");
        require!(
            self.heads.len() == rows && self.weights.is_none_or(|weights| weights.len() == rows),
            "sources, targets and weights differ in length"
        );
        if let Some(&last) = self.tails.iter().chain(self.heads).max() {
            require!((last as usize) < nodes, "node {last} is not among the {nodes} nodes");
        }
        require!(
            self.weights.unwrap_or_default().iter().all(|weight| weight.abs() <= MAX_WEIGHT),
            "weights must be numbers no larger than {MAX_WEIGHT:e}"
        );
        Ok(())
    }
}

/// What was done to make the rows a simple graph.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cleaning {
    pub loops: usize,
    pub repeats: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    nodes: usize,
    directed: bool,
    /// Ascending `[tail, head]`. Undirected edges have `tail < head`.
    edges: Vec<[u32; 2]>,
    /// `None` when every edge weighs 1.
    weights: Option<Vec<f64>>,
}

impl Graph {
    /// Drops loops and merges repeats, whose weights add.
    pub fn new(
        nodes: usize,
        directed: bool,
        rows: Rows,
        ct: &CancelToken,
    ) -> Result<(Self, Cleaning)> {
        rows.validate(nodes)?;
        memory::for_graph(nodes, rows, ct)?;
        let ends = rows.tails.iter().zip(rows.heads).map(|(&tail, &head)| {
            if directed { [tail, head] } else { [tail.min(head), tail.max(head)] }
        });
        let (mut edges, weights) = match rows.weights {
            None => {
                let by_tail = ends.filter(|[u, v]| u != v).map(|edge| (edge[0], edge));
                let mut lists = Lists::group(nodes, by_tail, ct)?;
                lists.edit_each(ct, |list| parallel::sort_by(list, |a, b| a[1].cmp(&b[1])))?;
                (lists.into_parts().1, None)
            }
            Some(weights) => {
                let entries = ends.zip(weights.iter().copied()).filter(|([u, v], _)| u != v);
                let mut lists = Lists::group(nodes, entries.map(|entry| (entry.0[0], entry)), ct)?;
                // Sorting by weight too makes each sum independent of the order of the rows.
                lists.edit_each(ct, |list| {
                    parallel::sort_by(list, |a, b| a.0[1].cmp(&b.0[1]).then(a.1.total_cmp(&b.1)));
                })?;
                let (edges, weights) = lists.items().iter().copied().unzip();
                (edges, Some(weights))
            }
        };
        let kept = edges.len();
        let weights = merge_repeats(&mut edges, weights, ct)?;
        let cleaning = Cleaning { loops: rows.tails.len() - kept, repeats: kept - edges.len() };
        Ok((Graph { nodes, directed, edges, weights }, cleaning))
    }

    pub fn node_count(&self) -> usize {
        self.nodes
    }

    pub fn is_directed(&self) -> bool {
        self.directed
    }

    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    #[inline]
    pub fn weight(&self, edge: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[edge])
    }

    /// The number of edges at each node, whichever way they point.
    pub(crate) fn degrees(&self, ct: &CancelToken) -> Result<Vec<u32>> {
        occurrences(self.edges.as_flattened(), self.nodes, ct)
    }

    /// A list for each node, of the `(node, item)` pairs that `pairs_of` makes of each edge.
    #[inline]
    pub(crate) fn lists<const N: usize>(
        &self,
        pairs_of: impl Fn([u32; 2]) -> [(u32, u32); N] + Sync,
        ct: &CancelToken,
    ) -> Result<Lists> {
        let of_rows = |rows: Range<usize>| self.edges[rows].iter().flat_map(|&edge| pairs_of(edge));
        Lists::group_rows(self.nodes, self.edges.len(), of_rows, ct)
    }

    /// The edges at some ascending places, renumbered among `nodes`. New ids must rise with the old.
    #[inline]
    pub(crate) fn part(&self, places: &[u32], nodes: usize, new_id: impl Fn(u32) -> u32) -> Graph {
        let places = places.iter().map(|&place| place as usize);
        let edges = places.clone().map(|place| self.edges[place].map(&new_id)).collect();
        let weights = self.weights().map(|all| Vec::from_iter(places.map(|place| all[place])));
        Graph {
            nodes,
            directed: self.directed,
            edges,
            weights: weights.filter(|all| differ_from_1(all)),
        }
    }

    /// The nodes at the edges that `keep(index, edge)` keeps, and those edges, renumbered.
    pub(crate) fn spanned_by(&self, keep: impl Fn(usize, [u32; 2]) -> bool) -> (Vec<u32>, Graph) {
        let kept = selected(self.edges.len(), |index| keep(index, self.edges[index]));
        let mut new_ids = vec![0; self.nodes];
        let ends = kept.iter().flat_map(|&index| self.edges[index as usize]);
        ends.for_each(|end| new_ids[end as usize] = 1);
        let nodes = selected(self.nodes, |node| new_ids[node] == 1);
        (0..).zip(&nodes).for_each(|(id, &node)| new_ids[node as usize] = id);
        let part = self.part(&kept, nodes.len(), |end| new_ids[end as usize]);
        (nodes, part)
    }
}

fn differ_from_1(weights: &[f64]) -> bool {
    weights.iter().any(|&weight| weight != 1.0)
}

/// Leaves each of the sorted edges once, and gives the sums of their weights unless all are 1.
fn merge_repeats(
    edges: &mut Vec<[u32; 2]>,
    weights: Option<Vec<f64>>,
    ct: &CancelToken,
) -> Result<Option<Vec<f64>>> {
    if weights.is_none() && edges.windows(2).all(|pair| pair[0] != pair[1]) {
        return Ok(None);
    }
    let mut sums = Vec::with_capacity(edges.len());
    let mut start = 0;
    for repeats in edges.chunk_by(|a, b| a == b) {
        ct.check()?;
        let own = weights.as_ref().map(|weights| &weights[start..][..repeats.len()]);
        sums.push(own.map_or(repeats.len() as f64, |own| own.iter().sum()));
        start += repeats.len();
    }
    edges.dedup();
    edges.shrink_to_fit();
    sums.shrink_to_fit();
    Ok(differ_from_1(&sums).then_some(sums))
}

/// The ends of an edge, that with the lower key first. Equal keys keep their order.
#[inline(always)]
pub(crate) fn lesser_first([u, v]: [u32; 2], keys: &[impl Ord]) -> (u32, u32) {
    std::hint::select_unpredictable(keys[u as usize] <= keys[v as usize], (u, v), (v, u))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(directed: bool, weights: Option<&[f64]>) -> Result<(Graph, Cleaning)> {
        let rows = Rows { tails: &[2, 1, 0, 1], heads: &[0, 1, 2, 0], weights };
        Graph::new(3, directed, rows, &CancelToken::default())
    }

    #[test]
    fn loops_go_and_repeats_add_up() {
        let (graph, cleaning) = build(false, None).unwrap();
        assert_eq!(graph.edges(), [[0, 1], [0, 2]]);
        assert_eq!(graph.weights(), Some(&[1.0, 2.0][..]));
        assert_eq!(cleaning, Cleaning { loops: 1, repeats: 1 });
    }

    #[test]
    fn opposite_edges_stay_apart_when_directed() {
        let (graph, _) = build(true, Some(&[5.0, 6.0, 7.0, 8.0])).unwrap();
        assert_eq!(graph.edges(), [[0, 2], [1, 0], [2, 0]]);
        assert_eq!(graph.weights(), Some(&[7.0, 8.0, 5.0][..]));
    }

    #[test]
    fn bad_rows_are_refused() {
        assert!(build(true, Some(&[1.0, f64::NAN, 1.0, 1.0])).is_err());
        assert!(build(true, Some(&[1.0])).is_err());
        let rows = Rows { tails: &[0], heads: &[3], weights: None };
        assert!(Graph::new(3, true, rows, &CancelToken::default()).is_err());
    }
}
