//! The neighbours of a growing group, and which of them lowers its conductance most.
//!
//! Why it is fast: with `e` edges inside the group and degrees summing to `W`, conductance falls as
//! `e / W` rises. A node of degree `d` with `k` links into the group makes that `(e + k) / (W +
//! d)`. Among nodes with equal `k` the least degree wins, whatever `e` and `W` are, and in
//! canonical order that is the least id. So one heap for each `k` gives the exact best node.
//! Distinct values of `k` sum to at most the cut, so there are fewer than `sqrt(2 cut)` heaps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Lists;
use crate::graph::attributes::Attributes;
use crate::graph::canonical::Canonical;
use crate::util::prefetch;

/// In place of a link count, for a node that is in a group.
const GROUPED: u32 = u32::MAX;

/// Side by side, because they are read together and at random.
#[derive(Clone, Copy)]
struct Node {
    /// Its links into the group, or `GROUPED`.
    links: u32,
    degree: u32,
}

pub struct Frontier<'a> {
    neighbours: &'a Lists,
    attributes: &'a Attributes,
    nodes: Vec<Node>,
    /// Room for the free neighbours of a node.
    linked: Vec<u32>,
    members: Vec<u32>,
    /// By link count. An entry is stale once its node's count has moved on.
    heaps: Vec<BinaryHeap<Reverse<u32>>>,
    /// The link counts whose heaps are not empty.
    in_use: Vec<u32>,
    inner_edges: u64,
    volume: u64,
}

impl<'a> Frontier<'a> {
    pub fn new(Canonical { neighbours, attributes, .. }: &'a Canonical) -> Self {
        let unlinked = |list: &[u32]| Node { links: 0, degree: list.len() as u32 };
        Frontier {
            neighbours,
            attributes,
            nodes: neighbours.iter().map(unlinked).collect(),
            linked: Vec::new(),
            members: Vec::new(),
            heaps: Vec::new(),
            in_use: Vec::new(),
            inner_edges: 0,
            volume: 0,
        }
    }

    #[inline(always)]
    pub fn is_free(&self, node: u32) -> bool {
        self.nodes[node as usize].links != GROUPED
    }

    /// Starts a group from a core. The members of earlier groups stay taken.
    #[inline(always)]
    pub fn restart(&mut self, core: [u32; 3]) {
        for member in self.members.drain(..) {
            for &node in &self.neighbours[member] {
                let links = &mut self.nodes[node as usize].links;
                *links = if *links == GROUPED { GROUPED } else { 0 };
            }
        }
        for links in self.in_use.drain(..) {
            self.heaps[links as usize].clear();
        }
        (self.inner_edges, self.volume) = (0, 0);
        // The ratio may fall while the core is forced in, so no candidate is ruled out yet.
        core.into_iter().for_each(|node| self.join(node, false));
    }

    /// Moves a node into the group. Its free neighbours become candidates, rejected ones too.
    #[inline(always)]
    pub fn absorb(&mut self, node: u32) {
        self.join(node, true);
    }

    #[inline(always)]
    fn join(&mut self, node: u32, can_rule_out: bool) {
        let Node { links, degree } = &mut self.nodes[node as usize];
        self.inner_edges += u64::from(std::mem::replace(links, GROUPED));
        self.volume += u64::from(*degree);
        self.members.push(node);

        // `e / W` only rises, so a node that cannot raise it now never will without a new link.
        let edges = if can_rule_out { self.inner_edges } else { 0 };
        let (neighbours, mut count) = (&self.neighbours[node], 0);
        self.linked.resize(neighbours.len().max(self.linked.len()), 0);
        neighbours.iter().take(64).for_each(|&node| prefetch(&self.nodes, node as usize));
        for &neighbour in neighbours {
            let Node { links, degree } = &mut self.nodes[neighbour as usize];
            *links = links.saturating_add(1);
            self.neighbours.prefetch_span(neighbour);
            let could_help = u64::from(*links) * self.volume > edges * u64::from(*degree);
            self.linked[count] = neighbour;
            count += usize::from(could_help & (*links != GROUPED));
        }

        for &candidate in &self.linked[..count] {
            let links = self.nodes[candidate as usize].links;
            if self.heaps.len() <= links as usize {
                self.heaps.resize_with(links as usize + 1, BinaryHeap::new);
            }
            let heap = &mut self.heaps[links as usize];
            if heap.is_empty() {
                self.in_use.push(links);
            }
            heap.push(Reverse(candidate));
            self.neighbours.prefetch(candidate);
            self.attributes.prefetch(candidate);
        }
    }

    /// Removes and returns the best candidate, if it lowers the conductance.
    #[inline(always)]
    pub fn pop_best(&mut self) -> Option<u32> {
        // The group as it stands is the ratio to beat, and wins a tie.
        let (mut best, mut best_edges, mut best_volume) = (None, self.inner_edges, self.volume);
        self.in_use.retain(|&links| {
            let heap = &mut self.heaps[links as usize];
            while let Some(&Reverse(node)) = heap.peek() {
                let Node { links: current, degree } = self.nodes[node as usize];
                // If the top cannot raise the ratio, nothing below it ever will.
                if u64::from(links) * self.volume <= self.inner_edges * u64::from(degree) {
                    heap.clear();
                    break;
                }
                if current != links {
                    heap.pop();
                    continue;
                }
                let edges = self.inner_edges + u64::from(links);
                let volume = self.volume + u64::from(degree);
                if (edges * best_volume, best) > (best_edges * volume, Some(node)) {
                    (best, best_edges, best_volume) = (Some(node), edges, volume);
                }
                return true;
            }
            false
        });
        let links = self.nodes[best? as usize].links;
        self.heaps[links as usize].pop();
        if self.heaps[links as usize].is_empty() {
            self.in_use.retain(|&other| other != links);
        }
        best
    }
}
