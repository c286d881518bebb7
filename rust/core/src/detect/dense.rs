//! Rings: near-cliques, or in a two-sided graph many-to-many blocks, of improbable edges.
//!
//! An edge is improbable if its ends have few links and little in common, and are not in one
//! community of look-alikes. So honest cliques weigh little. Those that remain set the scale.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hint::select_unpredictable;

use foldhash::HashMap;

use super::extreme::{TailTest, by_side, quantile};
use super::likelihood::SNAP;
use super::likeness::Bins;
use super::partition::Partition;
use super::peeling::{LocalGraph, SurpriseGraph, UNIT};
use crate::mixedad::UNLABELLED;
use crate::util::selected;
use crate::{CancelToken, Lists, Result, parallel};

const TAIL: TailTest = TailTest { floor: 1.0, shift: 5.0, is_crowded: false };
/// A few tight groups that make up a tenth of the nodes are communities. This many are a pattern.
const MANY_RINGS: u128 = 4;
/// Picking a member from `n` nodes explains this many times `ln n` of its surprise.
const SEARCH_COST: f64 = 1.5;
/// A ring raises its members' degrees, which makes its edges seem likelier. This makes up for it.
const OWN_DEGREES: f64 = 1.5;
/// Times `ln n`. Without this cap a triangle of loners would weigh as much as a ring.
const MOST_SURPRISE: f64 = 0.6;
/// A ring can pass for a community of its own, so one with fewer arcs than this explains them
/// only as far as its members are alike.
const LARGE_COMMUNITY: i64 = 1000;
/// The mean log likeness of its arcs at which it explains them in full.
const CLEARLY_ALIKE: f64 = 2.0;
/// The surprise of an edge shrinks once its ends are this much more alike than strangers.
const LOOK_ALIKE: f64 = 8.0;

/// The best ring that a node was found in.
#[derive(Clone, Copy, Default)]
struct BestRing {
    strength: i32,
    centre: u32,
}

impl BestRing {
    fn strongest(self, other: BestRing) -> BestRing {
        if (other.strength, !other.centre) > (self.strength, !self.centre) { other } else { self }
    }
}

pub struct Density<'a> {
    graph: SurpriseGraph<'a>,
    best: Vec<BestRing>,
    /// For each node, the log Bayes factor of being in a ring.
    pub evidence: Vec<f64>,
}

impl<'a> Density<'a> {
    /// Searches are made in the `order` given, which changes only their speed.
    pub fn new(
        neighbours: &'a Lists,
        likeness: &Bins,
        partition: &Partition,
        order: &[u32],
        sides: Option<&'a [bool]>,
        ct: &CancelToken,
    ) -> Result<Self> {
        let surprise = surprises(neighbours, likeness, partition, sides.is_some(), ct)?;
        let cost = SEARCH_COST * (order.len() as f64).ln();
        let graph = SurpriseGraph::new(neighbours, surprise, sides, (cost * UNIT) as u64, ct)?;
        let best = best_rings(&graph, order, ct)?;
        let root = |(ring, own): (&BestRing, &[u32])| match own {
            [] => f64::NAN,
            _ => (f64::from(ring.strength) / UNIT - cost).max(0.0).sqrt(),
        };
        let roots: Vec<f64> = best.iter().zip(neighbours.iter()).map(root).collect();
        let top_tenth = quantile(&mut by_side(&roots, None)[0], 9, 10);
        let mut density = Density { graph, best, evidence: Vec::new() };
        let in_top: Vec<bool> = roots.iter().map(|&root| root >= top_tenth && root > 0.0).collect();
        let sizes: Vec<u128> =
            density.rings(&in_top, ct)?.0.iter().map(|ring| ring.len() as u128).collect();
        // Counted by their sizes, so that a few small rings do not make a large one seem many.
        let is_crowded = sizes.iter().sum::<u128>().pow(2)
            >= MANY_RINGS * sizes.iter().map(|size| size * size).sum::<u128>();
        density.evidence = TailTest { is_crowded, ..TAIL }.evidence(roots.clone(), None);
        for (evidence, root) in density.evidence.iter_mut().zip(roots) {
            *evidence = if root > 0.0 { *evidence } else { f64::NEG_INFINITY };
        }
        Ok(density)
    }

    /// The rings of the dense nodes, joined where one holds a dense node of another.
    /// Gives their members, largest ring first, and the ring of each dense node.
    pub fn rings(&self, is_dense: &[bool], ct: &CancelToken) -> Result<(Vec<Vec<u32>>, Vec<u32>)> {
        let dense = selected(is_dense.len(), |node| is_dense[node]);
        let scratch = || LocalGraph::new(is_dense.len());
        let found: Vec<Vec<u32>> = parallel::map_with(dense.len(), 64, scratch, |local, i| {
            let ring = local.ring(&self.graph, self.best[dense[i] as usize].centre, ct)?;
            Ok(ring.iter().map(|&(node, _)| node).collect())
        })?;

        let mut parents = Vec::from_iter(0..is_dense.len() as u32);
        for (&node, members) in dense.iter().zip(&found) {
            for &other in members.iter().filter(|&&other| is_dense[other as usize]) {
                let [a, b] = [node, other].map(|node| root_of(node, &mut parents));
                parents[a.max(b) as usize] = a.min(b);
            }
        }
        let mut members_by_root: HashMap<u32, BTreeSet<u32>> = HashMap::default();
        for (&node, members) in dense.iter().zip(found) {
            ct.check()?;
            members_by_root.entry(root_of(node, &mut parents)).or_default().extend(members);
        }
        let mut rings = Vec::from_iter(members_by_root);
        rings.sort_unstable_by_key(|(root, members)| (Reverse(members.len()), *root));
        let mut ring_of = vec![UNLABELLED; is_dense.len()];
        (0..).zip(&rings).for_each(|(number, &(root, _))| ring_of[root as usize] = number);
        for &node in &dense {
            ring_of[node as usize] = ring_of[root_of(node, &mut parents) as usize];
        }
        Ok((rings.into_iter().map(|(_, members)| Vec::from_iter(members)).collect(), ring_of))
    }
}

fn root_of(mut node: u32, parents: &mut [u32]) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

/// For each arc, minus the logarithm of its chance, in `UNIT`s.
fn surprises(
    neighbours: &Lists,
    likeness: &Bins,
    partition: &Partition,
    is_two_sided: bool,
    ct: &CancelToken,
) -> Result<Vec<u16>> {
    let (heads, labels) = (neighbours.items(), &partition.labels);
    let is_inside = |node: usize, arc: usize| labels[heads[arc] as usize] == labels[node];
    let members = partition.members(|_| true, ct)?;
    // The log of how many times likelier than by degrees alone an edge is inside each community.
    let cohesion = parallel::map(partition.count(), 16, |community| {
        let (mut volume, mut inner, mut alike) = (0.0, 0, 0);
        let members = &members[community as u32];
        for (i, &node) in members.iter().enumerate() {
            ct.check()?;
            neighbours.prefetch_among(members, i, 4);
            volume += f64::from(neighbours.len_of(node));
            for arc in neighbours.span(node).filter(|&arc| is_inside(node as usize, arc)) {
                inner += 1;
                alike += likeness.snapped_log_ratio(arc);
            }
        }
        let mean_likeness = alike as f64 / SNAP / inner.max(1) as f64;
        let credit = if inner >= LARGE_COMMUNITY && alike > 0 {
            1.0
        } else {
            (mean_likeness / CLEARLY_ALIKE).clamp(0.0, 1.0)
        };
        Ok((inner as f64 * heads.len() as f64 / (volume * volume)).powf(credit).ln())
    })?;

    // An edge of a two-sided graph has half as many far ends to choose from.
    let ends = heads.len() as f64 / if is_two_sided { 2.0 } else { 1.0 };
    let log_ends = ends.ln();
    let log_degrees = neighbours.iter().map(|list| (list.len() as f64).ln());
    let facts: Vec<(u32, f64)> = labels.iter().copied().zip(log_degrees).collect();
    let most = MOST_SURPRISE * (labels.len() as f64).ln();
    let mut surprise = vec![0; heads.len()];
    parallel::for_each(neighbours.blocks_of(&mut surprise, 1024), |(nodes, surprise)| {
        let mut surprise = surprise.iter_mut();
        for node in nodes {
            let (label, log_degree) = facts[node];
            let inside = cohesion.get(label as usize).copied().unwrap_or(0.0);
            for (arc, surprise) in neighbours.span(node as u32).zip(&mut surprise) {
                let (other_label, other_log_degree) = facts[heads[arc] as usize];
                let by_community = select_unpredictable(other_label == label, inside, 0.0);
                let by_structure = log_ends - (log_degree + other_log_degree) - by_community;
                let nats = (OWN_DEGREES * by_structure).min(most) - likeness.log_ratio(arc);
                let weight = (LOOK_ALIKE / likeness.ratio(arc)).min(1.0);
                *surprise = (nats * weight * UNIT + 0.5) as u16;
            }
        }
        ct.check()
    })?;
    Ok(surprise)
}

fn best_rings(graph: &SurpriseGraph, order: &[u32], ct: &CancelToken) -> Result<Vec<BestRing>> {
    let nodes = graph.node_count();
    ct.report_stage("looking for rings", nodes);
    let scratch = || (LocalGraph::new(nodes), vec![BestRing::default(); nodes]);
    let parts = parallel::for_each_with(order.chunks(256), scratch, |(local, best), centres| {
        ct.report_steps(centres.len());
        for (i, &centre) in centres.iter().enumerate() {
            graph.neighbours.prefetch_among(centres, i, 2);
            for &(node, strength) in local.ring(graph, centre, ct)? {
                best[node as usize] = best[node as usize].strongest(BestRing { strength, centre });
            }
        }
        Ok(())
    })?;
    Ok(parallel::combine(parts.into_iter().map(|(_, best)| best), BestRing::strongest))
}
