//! The default detector: MixedAD's groups, refined by likelihood, with tests for rings and for
//! extreme values. `docs/detect.md` states the rules.
//!
//! Checked against: `oddgraph.reference.detect`.

mod bags;
mod combination;
mod communities;
mod cosine;
mod dense;
mod describe;
mod extreme;
mod likelihood;
mod likeness;
mod mixing;
mod partition;
mod pass;
mod peeling;
mod profile;
mod seeds;
mod sums;

use crate::graph::attributes::Attributes;
use crate::graph::canonical::Canonical;
use crate::mixedad::{Kind, UNLABELLED, links_inside};
use crate::util::error::require;
use crate::util::renumbered;
use crate::{CancelToken, Graph, Result, memory, mixedad, parallel};
use combination::Combination;
use dense::Density;
pub use describe::{Community, Marker};
pub use extreme::{Amount, Role};
use likelihood::{first_largest, log_sum, snap};
use likeness::Likeness;
use partition::{Layout, Partition};

pub struct Input<'a> {
    pub graph: &'a Graph,
    pub attributes: &'a Attributes,
    pub amounts: &'a [Amount<'a>],
    /// In a two-sided graph, the first node of the second side.
    pub second_side: Option<u32>,
}

/// `UNLABELLED` stands for none throughout.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The log Bayes factor of being an anomaly.
    pub score: f64,
    pub kind: Kind,
    pub community: u32,
    /// The community whose values it fits best.
    pub resembles: u32,
    pub ring: u32,
    /// What is extreme: one amount, or the two that matter most in a combination.
    pub amount: u32,
    pub second_amount: u32,
    pub links: u32,
    /// Links into its ring if it has one, else into its community, else the most into any.
    pub links_inside: u32,
    /// Links to nodes more like it than strangers tend to be.
    pub links_alike: u32,
}

#[derive(Debug, PartialEq)]
pub struct Findings {
    pub verdicts: Vec<Verdict>,
    pub communities: Vec<Community>,
    /// The ascending members of each ring.
    pub rings: Vec<Vec<u32>>,
}

/// A node is flagged when its score passes `threshold`, the log odds against any one being odd.
pub fn detect(input: &Input, threshold: f64, ct: &CancelToken) -> Result<Findings> {
    let nodes = input.graph.node_count();
    require!(
        input.amounts.iter().all(|amount| amount.values.len() == nodes),
        "an amount lacks values"
    );
    memory::for_detect(input.graph, input.attributes, input.amounts.len(), ct)?;
    let graph = Canonical::new(input.graph, input.attributes, ct)?;
    let sides: Option<Vec<bool>> =
        input.second_side.map(|first| graph.order.iter().map(|&node| node >= first).collect());
    let (neighbours, sides) = (&graph.neighbours, sides.as_deref());

    let Likeness { of_arcs, shared_tokens, evidence } = Likeness::new(&graph, ct)?;
    let seeds = seeds::seed(neighbours, &mixedad::groups(&graph, ct)?, shared_tokens, ct)?;
    let layout = Layout::new(&graph, &seeds, ct)?;
    let misfits = communities::misfits(&layout, &seeds, &evidence, threshold, ct)?;
    let partition = Partition::compact(communities::labels_of(&misfits, threshold), 1);
    let density = Density::new(neighbours, &of_arcs, &partition, &layout.order, sides, ct)?;
    let extremes = extreme::extremes(&graph, input.amounts, sides, ct)?;
    let combination = Combination::new(&graph, input.amounts, sides, ct)?;

    let mut verdicts = parallel::map(nodes, 4096, |node| {
        let (misfit, extreme) = (misfits[node], extremes[node]);
        // A misfit's score averages three kinds, and each other test weighs as one of them.
        let others = [density.evidence[node], extreme.evidence, combination.evidence[node]];
        let [dense, single, combined] = others.map(|evidence| evidence - 3f64.ln());
        let terms = [misfit.score, dense, single, combined];
        let score = snap(log_sum(terms));
        // That a node is in a ring says more than that it therefore fits no community.
        let strongest = if snap(dense) > threshold { 1 } else { first_largest(terms) };
        let (kind, [amount, second_amount]) = match (score > threshold).then_some(strongest) {
            None => (Kind::Normal, [UNLABELLED; 2]),
            Some(0) => (misfit.kind(), [UNLABELLED; 2]),
            Some(1) => (Kind::Dense, [UNLABELLED; 2]),
            Some(2) => (Kind::Extreme, [extreme.amount, UNLABELLED]),
            Some(_) => (Kind::Extreme, combination.culprits(node)),
        };
        let arcs = neighbours.span(node as u32);
        ct.check().map(|()| Verdict {
            score,
            kind,
            community: misfit.community(kind == misfit.kind()),
            resembles: misfit.resembles,
            amount,
            second_amount,
            links: arcs.len() as u32,
            links_alike: arcs.filter(|&arc| of_arcs.snapped_log_ratio(arc) > 0).count() as u32,
            ..Verdict::default()
        })
    })?;

    let partition = number_communities(&mut verdicts);
    let flags =
        |test: fn(Kind) -> bool| Vec::from_iter(verdicts.iter().map(|verdict| test(verdict.kind)));
    let communities =
        describe::describe(&layout, &partition, &flags(|kind| kind != Kind::Normal), ct)?;
    let (mut rings, ring_of) = density.rings(&flags(|kind| kind == Kind::Dense), ct)?;
    let inside = parallel::map_with(nodes, 1024, Vec::new, |buffer, node| {
        let own = &neighbours[node as u32];
        ct.check().map(|()| match rings.get(ring_of[node] as usize) {
            Some(ring) => {
                own.iter().filter(|other| ring.binary_search(other).is_ok()).count() as u32
            }
            None => links_inside(own, &partition.labels, partition.labels[node], buffer),
        })
    })?;
    for ring in &mut rings {
        ring.iter_mut().for_each(|node| *node = graph.order[*node as usize]);
        ring.sort_unstable();
    }
    let completed = verdicts.into_iter().zip(ring_of).zip(inside);
    let verdicts = graph.restore(completed.map(|((verdict, ring), links_inside)| Verdict {
        ring,
        links_inside,
        ..verdict
    }));
    Ok(Findings { verdicts, communities, rings })
}

/// Numbers the communities that are left, largest first.
fn number_communities(verdicts: &mut [Verdict]) -> Partition {
    let old_labels: Vec<u32> = verdicts.iter().map(|verdict| verdict.community).collect();
    let partition = Partition::compact(old_labels.clone(), 1).largest_first();
    let mut numbers = vec![UNLABELLED; verdicts.len()];
    for (&old, &new) in old_labels.iter().zip(&partition.labels) {
        if old != UNLABELLED {
            numbers[old as usize] = new;
        }
    }
    for verdict in verdicts {
        verdict.community = renumbered(verdict.community, &numbers);
        verdict.resembles = renumbered(verdict.resembles, &numbers);
    }
    partition
}
