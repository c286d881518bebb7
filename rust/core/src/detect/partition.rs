//! A community label for each node, and the graph renumbered so that each seed community lies
//! together. Ties are still broken in canonical order.
//!
//! Why it is fast: the many passes over a community's members and their neighbours stay in the
//! cache.

use super::bags::Bags;
use crate::graph::canonical::Canonical;
use crate::mixedad::UNLABELLED;
use crate::util::{AHEAD, inverse, picked, renumbered};
use crate::{CancelToken, Lists, Result};

pub struct Partition {
    pub labels: Vec<u32>,
    pub sizes: Vec<u32>,
}

impl Partition {
    /// Dissolves the communities below `min_size`, and numbers the rest by their lowest member.
    /// Labels must be below the number of nodes.
    pub fn compact(labels: Vec<u32>, min_size: u32) -> Self {
        Self::compact_in(0..labels.len() as u32, labels, min_size)
    }

    /// The same, by their first member in an order of all the nodes.
    pub fn compact_in(
        order: impl Iterator<Item = u32>,
        mut labels: Vec<u32>,
        min_size: u32,
    ) -> Self {
        let mut old_sizes = vec![0; labels.len()];
        for &label in labels.iter().filter(|&&label| label != UNLABELLED) {
            old_sizes[label as usize] += 1;
        }
        let (mut numbers, mut sizes) = (vec![UNLABELLED; labels.len()], Vec::new());
        for label in order.map(|node| labels[node as usize] as usize) {
            if numbers.get(label) == Some(&UNLABELLED) && old_sizes[label] >= min_size {
                numbers[label] = sizes.len() as u32;
                sizes.push(old_sizes[label]);
            }
        }
        labels.iter_mut().for_each(|label| *label = renumbered(*label, &numbers));
        Partition { labels, sizes }
    }

    pub fn largest_first(self) -> Self {
        let order = self.by_size();
        Partition { labels: self.relabelled(&inverse(&order)), sizes: picked(&self.sizes, &order) }
    }

    /// The communities from the largest down. Ties go to the lower number.
    pub fn by_size(&self) -> Vec<u32> {
        let mut order = Vec::from_iter(0..self.count() as u32);
        order.sort_by_key(|&community| std::cmp::Reverse(self.sizes[community as usize]));
        order
    }

    pub fn relabelled(&self, new_labels: &[u32]) -> Vec<u32> {
        self.labels.iter().map(|&label| renumbered(label, new_labels)).collect()
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The ascending members of each community that pass `is_kept`.
    pub fn members(&self, is_kept: impl Fn(u32) -> bool, ct: &CancelToken) -> Result<Lists> {
        let pairs = self.labels.iter().copied().zip(0..);
        let kept = pairs.filter(|&(label, node)| label != UNLABELLED && is_kept(node));
        Lists::group(self.count(), kept, ct)
    }
}

pub struct Layout {
    /// The canonical node at each place.
    pub order: Vec<u32>,
    /// The place of each canonical node.
    places: Vec<u32>,
    /// In no particular order.
    pub neighbours: Lists,
    pub attributes: Bags,
}

impl Layout {
    pub fn new(graph: &Canonical, labels: &[u32], ct: &CancelToken) -> Result<Self> {
        let nodes = graph.node_count();
        let (_, order) = Lists::group(nodes, labels.iter().copied().zip(0..), ct)?.into_parts();
        let places = inverse(&order);
        let fill = |(): &mut (), place: u32, list: &mut Vec<u32>| {
            graph.neighbours.prefetch_among(&order, place as usize, AHEAD / 2);
            let own = &graph.neighbours[order[place as usize]];
            list.extend(own.iter().map(|&other| places[other as usize]));
        };
        let neighbours = Lists::build(nodes, || (), fill, ct)?;
        let attributes = Bags::of_attributes(&graph.attributes, &order, ct)?;
        Ok(Layout { order, places, neighbours, attributes })
    }

    /// From canonical order to this one.
    pub fn arrange<T: Copy>(&self, values: &[T]) -> Vec<T> {
        picked(values, &self.order)
    }

    pub fn restore<T: Copy>(&self, values: &[T]) -> Vec<T> {
        picked(values, &self.places)
    }

    /// As `Partition::compact` would number it in canonical order.
    pub fn partition(&self, labels: Vec<u32>, min_size: u32) -> Partition {
        Partition::compact_in(self.places.iter().copied(), labels, min_size)
    }
}
