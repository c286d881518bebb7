//! Finds each community's principal values, and judges every node by them (Definitions 7 to 9).
//!
//! Why it is fast: a member meets only its own community's values, and the rest ask a `SetIndex`.

use foldhash::HashSet;

use super::set_index::{Criterion, Match, Searcher, SetIndex};
use super::{Settings, UNLABELLED, majority, need};
use crate::graph::attributes::{Probe, Tally};
use crate::graph::canonical::Canonical;
use crate::{CancelToken, Lists, Result, parallel};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Normal,
    Global,
    LocalStructure,
    LocalAttribute,
    /// This and the next come from `detect` alone.
    Dense,
    Extreme,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    pub kind: Kind,
    /// For a local structural anomaly, the community whose values it holds.
    pub community: u32,
    /// How many of that community's principal values it holds.
    pub values_held: u32,
    pub links: u32,
    /// Links into that community. For a global anomaly, the most into any one community.
    pub links_inside: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Community {
    pub size: u32,
    /// Ascending tokens.
    pub principal: Vec<u32>,
    /// How many members hold each.
    pub holders: Vec<u32>,
}

pub fn judge(
    graph: &Canonical,
    labels: &[u32],
    count: usize,
    settings: &Settings,
    ct: &CancelToken,
) -> Result<(Vec<Verdict>, Vec<Community>)> {
    ct.report_stage("judging nodes", graph.node_count());
    let labelled = labels.iter().copied().zip(0..).filter(|&(label, _)| label != UNLABELLED);
    let members = Lists::group(count, labelled, ct)?;
    let scratch = || (Tally::new(&graph.attributes), Probe::new(&graph.attributes));
    let profiles = parallel::map_with(count, 16, scratch, |(tally, probe), community| {
        let own = &members[community as u32];
        ct.report_steps(own.len());
        own.iter().take(256).for_each(|&node| graph.attributes.prefetch(node));
        profile(own, settings.theta, tally, probe, ct)
    })?;
    let (communities, held_by_member): (Vec<_>, Vec<_>) = profiles.into_iter().unzip();
    let mut held = vec![0; labels.len()];
    for (&node, count) in members.items().iter().zip(held_by_member.into_iter().flatten()) {
        held[node as usize] = count;
    }

    // Of communities with the same principal values only the first can win, so only it is stored.
    let principal_of = |&community: &u32| &communities[community as usize].principal[..];
    let mut seen = HashSet::default();
    let stored: Vec<u32> = (0..count as u32).filter(|c| seen.insert(principal_of(c))).collect();
    let (tokens, criterion) = (graph.attributes.token_count(), Criterion::Holds(settings.alpha));
    let mut index = SetIndex::new(tokens, stored.iter().map(principal_of), criterion);
    for community in &stored {
        ct.check()?;
        index.insert(principal_of(community));
    }
    let judge =
        Judge { graph, labels, communities: &communities, index, stored, alpha: settings.alpha };
    let scratch = || (judge.index.searcher(), Vec::new());
    let verdicts = parallel::map_with(labels.len(), 1024, scratch, |(searcher, buffer), node| {
        ct.check()?;
        Ok(if labels[node] == UNLABELLED {
            ct.report_steps(1);
            judge.outsider(node as u32, searcher, buffer)
        } else {
            judge.member(node as u32, held[node], buffer)
        })
    })?;
    Ok((verdicts, communities))
}

/// A community's principal values, and how many of them each member holds.
fn profile(
    members: &[u32],
    theta: f64,
    tally: &mut Tally,
    probe: &mut Probe,
    ct: &CancelToken,
) -> Result<(Community, Vec<u32>)> {
    let bound = need(theta, members.len()).max(majority(members.len()));
    let mut principal = Vec::new();
    tally.clear();
    for &node in members {
        ct.check()?;
        tally.add(node, bound, |token| principal.push(token));
    }
    principal.sort_unstable();
    probe.load_tokens(&principal);
    let held = members.iter().map(|&node| probe.overlap(node)).collect();
    let holders = principal.iter().map(|&token| tally.count(token)).collect();
    Ok((Community { size: members.len() as u32, principal, holders }, held))
}

struct Judge<'a> {
    graph: &'a Canonical,
    labels: &'a [u32],
    communities: &'a [Community],
    index: SetIndex<'a>,
    /// The community of each set in the index.
    stored: Vec<u32>,
    alpha: f64,
}

impl Judge<'_> {
    fn verdict(
        &self,
        node: u32,
        kind: Kind,
        community: u32,
        values_held: u32,
        buffer: &mut Vec<u32>,
    ) -> Verdict {
        let neighbours = &self.graph.neighbours[node];
        let links_inside = links_inside(neighbours, self.labels, community, buffer);
        Verdict { kind, community, values_held, links: neighbours.len() as u32, links_inside }
    }

    fn member(&self, node: u32, held: u32, buffer: &mut Vec<u32>) -> Verdict {
        let community = self.labels[node as usize];
        let needed = need(self.alpha, self.communities[community as usize].principal.len());
        let kind = if held >= needed { Kind::Normal } else { Kind::LocalAttribute };
        self.verdict(node, kind, community, held, buffer)
    }

    fn outsider(&self, node: u32, searcher: &mut Searcher, buffer: &mut Vec<u32>) -> Verdict {
        buffer.clear();
        self.graph.attributes.for_each_token(node, |token| buffer.push(token));
        let (mut best, mut best_held, mut best_len) = (None, 0, 1);
        self.index.search(searcher, buffer, |Match { number, shared, whole }| {
            if (shared * best_len, shared) > (best_held * whole, best_held) {
                (best, best_held, best_len) = (Some(self.stored[number as usize]), shared, whole);
            }
        });
        let kind = if best.is_some() { Kind::LocalStructure } else { Kind::Global };
        self.verdict(node, kind, best.unwrap_or(UNLABELLED), best_held as u32, buffer)
    }
}

/// How many of `neighbours` are in a community, or for `UNLABELLED` the most that are in any one.
pub(crate) fn links_inside(
    neighbours: &[u32],
    labels: &[u32],
    community: u32,
    buffer: &mut Vec<u32>,
) -> u32 {
    let labels = neighbours.iter().map(|&neighbour| labels[neighbour as usize]);
    if community != UNLABELLED {
        return labels.filter(|&label| label == community).count() as u32;
    }
    buffer.clear();
    buffer.extend(labels.filter(|&label| label != UNLABELLED));
    buffer.sort_unstable();
    buffer.chunk_by(u32::eq).map(<[u32]>::len).max().unwrap_or(0) as u32
}
