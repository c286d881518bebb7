//! The graph renumbered so that each seed community lies together.
//!
//! Canonical order scatters communities. In this one, the many passes over a community's members
//! and their neighbours stay in the cache. Ties are still broken in canonical order.

use super::bags::Bags;
use super::partition::Partition;
use crate::graph::canonical::Canonical;
use crate::util::AHEAD;
use crate::{Lists, Result, Watch};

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
    pub fn new(graph: &Canonical, labels: &[u32], watch: &Watch) -> Result<Self> {
        let nodes = graph.node_count();
        let (_, order) = Lists::group(nodes, labels.iter().copied().zip(0..), watch)?.into_parts();
        let mut places = vec![0; nodes];
        (0..).zip(&order).for_each(|(place, &node)| places[node as usize] = place);
        let fill = |(): &mut (), place: u32, list: &mut Vec<u32>| {
            graph.neighbours.prefetch_among(&order, place as usize, AHEAD / 2);
            let own = &graph.neighbours[order[place as usize]];
            list.extend(own.iter().map(|&other| places[other as usize]));
        };
        let neighbours = Lists::build(nodes, || (), fill, watch)?;
        let attributes = Bags::of_attributes(&graph.attributes, &order, watch)?;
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

fn picked<T: Copy>(values: &[T], places: &[u32]) -> Vec<T> {
    places.iter().map(|&place| values[place as usize]).collect()
}
