//! Merges groups with similar principal values into communities, and then gives each unlabelled
//! node the label of a strict majority of its neighbours.
//!
//! Why it is fast: a `SetIndex` finds the groups to merge with. Labels never change and only one
//! can win a majority, so each arc casts at most one vote, in any order.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::expansion::Groups;
use super::set_index::{Criterion, Match, SetIndex};
use super::{UNLABELLED, majority};
use crate::graph::canonical::Canonical;
use crate::util::{renumbered, selected};
use crate::{CancelToken, Lists, Result};

/// Each node's community, and how many there are.
pub fn merge(
    graph: &Canonical,
    groups: &Groups,
    overlap: f64,
    min_size: usize,
    ct: &CancelToken,
) -> Result<(Vec<u32>, usize)> {
    let mut largest_first: Vec<_> = groups.members.iter().zip(groups.principal.iter()).collect();
    largest_first.retain(|(_, principal)| !principal.is_empty());
    largest_first.sort_by_key(|(members, _)| Reverse(members.len()));
    ct.report_stage("merging groups", largest_first.len());

    let mut leaders = SetIndex::new(
        graph.attributes.token_count(),
        groups.principal.iter(),
        Criterion::Resembles(overlap),
    );
    let mut searcher = leaders.searcher();
    let mut sizes = Vec::new();
    let mut labels = vec![UNLABELLED; graph.node_count()];
    for (members, principal) in largest_first {
        ct.check()?;
        ct.report_steps(1);
        let (mut best, mut best_shared, mut best_whole) = (None, 0, 1);
        leaders.search(&mut searcher, principal, |Match { number, shared, whole }| {
            if shared * best_whole > best_shared * whole {
                (best, best_shared, best_whole) = (Some(number), shared, whole);
            }
        });
        let leader = best.unwrap_or_else(|| {
            sizes.push(0);
            leaders.insert(principal)
        });
        sizes[leader as usize] += members.len();
        members.iter().for_each(|&node| labels[node as usize] = leader);
    }

    let mut numbers = vec![UNLABELLED; sizes.len()];
    let mut count = 0;
    for (number, _) in numbers.iter_mut().zip(sizes).filter(|&(_, size)| size >= min_size) {
        *number = count;
        count += 1;
    }
    labels.iter_mut().for_each(|label| *label = renumbered(*label, &numbers));
    Ok((labels, count as usize))
}

pub fn propagate(neighbours: &Lists, labels: &mut [u32], ct: &CancelToken) -> Result<()> {
    let waiting = selected(labels.len(), |node| labels[node] == UNLABELLED);
    let (mut gained, mut ballots) = (Vec::new(), Vec::new());
    // Votes are kept only for labels that can still win after the first count.
    let mut votes: HashMap<(u32, u32), u32> = HashMap::default();
    for node in waiting {
        ct.check()?;
        ballots.clear();
        ballots.extend(neighbours[node].iter().map(|&voter| labels[voter as usize]));
        ballots.retain(|&label| label != UNLABELLED);
        ballots.sort_unstable();
        let tallies = ballots.chunk_by(u32::eq).map(|same| (same[0], same.len() as u32));
        let needed = majority(neighbours[node].len());
        let outstanding = (neighbours[node].len() - ballots.len()) as u32;
        match tallies.clone().find(|&(_, count)| count >= needed) {
            Some((label, _)) => gained.push((node, label)),
            None => {
                let hopeful = tallies.filter(|&(_, count)| count + outstanding >= needed);
                votes.extend(hopeful.map(|(label, count)| ((node, label), count)));
            }
        }
    }

    gained.iter().for_each(|&(node, label)| labels[node as usize] = label);
    while let Some((voter, label)) = gained.pop() {
        ct.check()?;
        for &node in &neighbours[voter] {
            if labels[node as usize] == UNLABELLED {
                let count = votes.entry((node, label)).or_default();
                *count += 1;
                if *count >= majority(neighbours[node].len()) {
                    labels[node as usize] = label;
                    gained.push((node, label));
                }
            }
        }
    }
    Ok(())
}
