//! Merges groups with similar principal values into communities.

use std::cmp::Reverse;

use super::UNLABELLED;
use super::expansion::Groups;
use super::set_index::{Criterion, Match, SetIndex};
use crate::graph::canonical::Canonical;
use crate::{Result, Watch};

/// Each node's community, and how many there are.
pub fn merge(
    graph: &Canonical,
    groups: &Groups,
    overlap: f64,
    min_size: usize,
    watch: &Watch,
) -> Result<(Vec<u32>, usize)> {
    let mut largest_first: Vec<_> = groups.members.iter().zip(groups.principal.iter()).collect();
    largest_first.retain(|(_, principal)| !principal.is_empty());
    largest_first.sort_by_key(|(members, _)| Reverse(members.len()));
    watch.begin("merging groups", largest_first.len());

    let mut leaders = SetIndex::new(
        graph.attributes.token_count(),
        groups.principal.iter(),
        Criterion::Resembles(overlap),
    );
    let mut searcher = leaders.searcher();
    let mut sizes = Vec::new();
    let mut labels = vec![UNLABELLED; graph.node_count()];
    for (members, principal) in largest_first {
        watch.check()?;
        watch.advance(1);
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
    for label in labels.iter_mut().filter(|label| **label != UNLABELLED) {
        *label = numbers[*label as usize];
    }
    Ok((labels, count as usize))
}
