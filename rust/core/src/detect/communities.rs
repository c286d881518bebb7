//! Finds communities, and how badly each node fits them, by merges and passes in turn. Links
//! propose a merge and attributes must approve it, so that a large graph swallows no small
//! community.
//!
//! Why it is fast: a refused merge is not tried again in later rounds until either side changes.

use std::cmp::Reverse;

use super::bags::Bags;
use super::likelihood::{snap, snapped};
use super::partition::{Layout, Partition};
use super::pass::{Misfit, Pass};
use super::profile::ProfileTable;
use super::sums::Sums;
use crate::mixedad::UNLABELLED;
use crate::{CancelToken, Lists, Result, parallel};

/// Smaller communities have no profile.
const MIN_SIZE: u32 = 5;
/// A fixed number of steps: iterating until nothing changes lets flags feed on themselves.
const CYCLES: usize = 2;
const PASSES: usize = 2;

/// The last pass's verdicts, with the mean scores of all passes: each has its own luck in where
/// it draws the communities' borders. All is given and returned in canonical order.
pub fn misfits(
    layout: &Layout,
    seeds: &[u32],
    evidence: &[f64],
    threshold: f64,
    ct: &CancelToken,
) -> Result<Vec<Misfit>> {
    let (mut labels, evidence) = (layout.arrange(seeds), &layout.arrange(evidence));
    let Layout { neighbours, attributes, .. } = layout;
    let pass = Pass { neighbours, attributes, evidence, threshold };
    let mut scores: Vec<f64> = evidence.iter().copied().map(snap).collect();
    let mut totals = vec![(0.0, [0.0; 3]); labels.len()];
    let mut misfits = Vec::new();
    ct.report_stage("fitting communities", CYCLES * (1 + PASSES));
    for _ in 0..CYCLES {
        labels = merge(layout, layout.partition(labels, 1), ct)?.labels;
        ct.report_steps(1);
        for _ in 0..PASSES {
            misfits = pass.run(&layout.partition(labels, MIN_SIZE), &scores, ct)?;
            scores = misfits.iter().map(|misfit| misfit.score).collect();
            labels = labels_of(&misfits, threshold);
            for ((score, by_kind), misfit) in totals.iter_mut().zip(&misfits) {
                *score += misfit.score;
                *by_kind = std::array::from_fn(|i| by_kind[i] + misfit.by_kind[i]);
            }
            ct.report_steps(1);
        }
    }
    let mean = |total: f64| total / (CYCLES * PASSES) as f64;
    for (misfit, (score, by_kind)) in misfits.iter_mut().zip(totals) {
        (misfit.score, misfit.by_kind) = (snap(mean(score)), by_kind.map(mean));
    }
    Ok(layout.restore(&misfits))
}

pub fn labels_of(misfits: &[Misfit], threshold: f64) -> Vec<u32> {
    misfits.iter().map(|misfit| misfit.community(misfit.score > threshold)).collect()
}

const ROUNDS: usize = 8;
/// The share of what a community's own profile explains that its target must explain too.
const APPROVAL: f64 = 0.25;

fn merge(layout: &Layout, mut partition: Partition, ct: &CancelToken) -> Result<Partition> {
    // The target that refused each community, while neither has changed.
    let mut refusals = vec![UNLABELLED; partition.count()];
    for _ in 0..ROUNDS {
        let members = partition.members(|_| true, ct)?;
        let targets = propose(&layout.neighbours, &partition, &members, ct)?;
        let unless_refused =
            |(&target, &refusal)| if target == refusal { UNLABELLED } else { target };
        let untried = Vec::from_iter(targets.iter().zip(&refusals).map(unless_refused));
        let is_approved = approve(&layout.attributes, &members, &untried, ct)?;

        let mut merged = Vec::from_iter(0..partition.count() as u32);
        let mut is_changed = vec![false; partition.count()];
        for community in partition.by_size().into_iter().map(|community| community as usize) {
            let target = targets[community];
            if is_approved[community] && merged[target as usize] == target {
                merged[community] = target;
                (is_changed[community], is_changed[target as usize]) = (true, true);
            }
        }
        if !is_changed.contains(&true) {
            break;
        }
        partition = layout.partition(partition.relabelled(&merged), 1);

        let renumbered = |old: usize| partition.labels[members[old as u32][0] as usize];
        refusals = vec![UNLABELLED; partition.count()];
        for (old, target) in targets.into_iter().map(|target| target as usize).enumerate() {
            if !is_approved[old] && !is_changed[old] && is_changed.get(target) == Some(&false) {
                refusals[renumbered(old) as usize] = renumbered(target);
            }
        }
    }
    Ok(partition)
}

/// For each community, the larger one with which a merge would raise modularity most.
fn propose(
    neighbours: &Lists,
    partition: &Partition,
    members: &Lists,
    ct: &CancelToken,
) -> Result<Vec<u32>> {
    let volume_of =
        |members: &[u32]| members.iter().map(|&node| i128::from(neighbours.len_of(node))).sum();
    let volumes: Vec<i128> = members.iter().map(volume_of).collect();
    let arcs = neighbours.items().len() as i128;
    let rank = |community: u32| (Reverse(partition.sizes[community as usize]), community);
    let scratch = || Sums::new(partition.count());
    parallel::map_with(partition.count(), 64, scratch, |links, community| {
        links.clear();
        members[community as u32].iter().take(64).for_each(|&node| neighbours.prefetch(node));
        for &node in &members[community as u32] {
            ct.check()?;
            let labels = neighbours[node].iter().map(|&other| partition.labels[other as usize]);
            links.extend(labels.filter(|&label| label != UNLABELLED).map(|label| (label, 1)));
        }
        let earlier = links.iter().filter(|&(other, _)| rank(other) < rank(community as u32));
        let gains = earlier.map(|(other, edges)| {
            (i128::from(edges) * arcs - volumes[community] * volumes[other as usize], !other)
        });
        Ok(gains.max().filter(|&(gain, _)| gain > 0).map_or(UNLABELLED, |(_, other)| !other))
    })
}

/// Whether each target explains enough. A community too small for a profile always merges.
fn approve(
    attributes: &Bags,
    members: &Lists,
    targets: &[u32],
    ct: &CancelToken,
) -> Result<Vec<bool>> {
    let is_small = |community: u32| members.len_of(community) < MIN_SIZE;
    let proposals = targets.iter().copied().zip(0..).filter(|&(target, _)| target != UNLABELLED);
    let to_measure = proposals.filter(|&(_, community)| !is_small(community));
    let suitors = Lists::group(targets.len(), to_measure, ct)?;
    let scratch = || ProfileTable::new(attributes);
    let measured = parallel::map_with(targets.len(), 16, scratch, |table, community| {
        let (is_suitor, community) = (targets[community] != UNLABELLED, community as u32);
        if is_small(community) || (!is_suitor && suitors[community].is_empty()) {
            return Ok((0.0, Vec::new()));
        }
        let gain = table.fit(&members[community], ct)?;
        let explained =
            |&suitor: &u32| members[suitor].iter().map(|&node| table.judge(node)[0]).sum();
        Ok((gain, suitors[community].iter().map(explained).collect::<Vec<f64>>()))
    })?;

    let mut is_approved: Vec<bool> = targets.iter().map(|&target| target != UNLABELLED).collect();
    let explained = measured.iter().flat_map(|(_, explained)| explained);
    for (&suitor, explained) in suitors.items().iter().zip(explained) {
        is_approved[suitor as usize] =
            snapped(explained - measured[suitor as usize].0 * APPROVAL) >= 0;
    }
    Ok(is_approved)
}
