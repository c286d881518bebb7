//! One pass over the nodes: which community is each in, and do both its bags fit it?
//!
//! Each bag is either drawn from the community's profile, or partly replaced by draws from the
//! whole graph. The four combinations are normal, LAA, LSA and GA.
//!
//! Why it is fast: a node is weighed against at most seven candidate communities.

use super::bags::{Bags, LinkBags};
use super::likelihood::{Fit, corrupted, first_largest, log_mean, log_sum, snap, snapped};
use super::likeness::MOST_EVIDENCE;
use super::partition::Partition;
use super::profile::Profiles;
use super::sums::{Votes, largest};
use crate::mixedad::{Kind, UNLABELLED};
use crate::{CancelToken, Lists, Result, parallel};

const BY_LINKS: usize = 4;
const BY_ATTRIBUTES: usize = 2;
/// Below this score a node is so plainly normal that it needs one candidate by links, and no votes.
const SETTLED: f64 = -4.0;
/// If every node votes, a token votes for at most this many communities.
const BALLOT: usize = 32;
const CANDIDATES: usize = 1 + BY_LINKS + BY_ATTRIBUTES;
/// How often wrong attributes are those of another community, rather than random ones.
const FOREIGN: f64 = 0.75;
/// The same, for naming the kind. More would make a GA of every node with random attributes.
const FOREIGN_FOR_KIND: f64 = 0.25;
const ODD_KINDS: [Kind; 3] = [Kind::Global, Kind::LocalStructure, Kind::LocalAttribute];
/// At least. Otherwise the thousands of links of a hub would turn any small excess into proof.
const LINK_CORRELATION: f64 = 0.01;
const SMALL: u32 = 64;
const NODES: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Misfit {
    /// The log Bayes factor of being an anomaly.
    pub score: f64,
    /// The same for each of `ODD_KINDS` alone.
    pub by_kind: [f64; 3],
    /// Its community if it is normal, and then if it is of each odd kind.
    homes: [u32; 4],
    /// The candidate that its attributes fit best, if they fit it better than the whole graph.
    pub resembles: u32,
}

impl Misfit {
    /// The kind that it is if it is odd.
    pub fn kind(&self) -> Kind {
        ODD_KINDS[first_largest(self.by_kind)]
    }

    pub fn community(&self, is_odd: bool) -> u32 {
        self.homes[if is_odd { 1 + first_largest(self.by_kind) } else { 0 }]
    }
}

pub struct Pass<'a> {
    pub neighbours: &'a Lists,
    pub attributes: &'a Bags,
    /// What each node's likeness to its neighbours says.
    pub evidence: &'a [f64],
    pub threshold: f64,
}

impl Pass<'_> {
    /// Profiles are fitted to the members that the last pass did not find odd.
    pub fn run(
        &self,
        partition: &Partition,
        last_scores: &[f64],
        ct: &CancelToken,
    ) -> Result<Vec<Misfit>> {
        // One stranger blurs the profile of a small community enough to hide in it.
        let is_small =
            |label: u32| partition.sizes.get(label as usize).is_some_and(|&size| size < SMALL);
        let is_stranger =
            |node: usize| self.evidence[node] >= MOST_EVIDENCE && is_small(partition.labels[node]);
        let is_suspect = Vec::from_iter(
            (0..last_scores.len())
                .map(|node| last_scores[node] > self.threshold || is_stranger(node)),
        );
        let counted = partition.members(|node| !is_suspect[node as usize], ct)?;
        let links = LinkBags::of_links(self.neighbours, partition, ct)?;
        let by_attributes = Profiles::fit(self.attributes, &counted, 0.0, ct)?;
        let by_links = Profiles::fit(&links, &counted, LINK_CORRELATION, ct)?;
        let candidates = self.candidates(partition, last_scores, &links, &by_attributes, ct)?;

        // Members were judged as their profile was fitted. The others are judged a community at a
        // time, so that its profile is laid out once.
        let is_counted = |node: u32, community: u32| {
            partition.labels[node as usize] == community && !is_suspect[node as usize]
        };
        let pairs = (0..)
            .zip(candidates.iter())
            .flat_map(|(node, list)| list.iter().map(move |&community| (community, node)));
        let others = pairs.clone().filter(|&(community, node)| !is_counted(node, community));
        let applicants = Lists::group(partition.count(), others, ct)?;
        let starts = |c| [&applicants, &counted].map(|lists| lists.span(c).start as u32);
        let mut next = Vec::from_iter((0..partition.count() as u32).map(starts));
        let mut places = Vec::with_capacity(candidates.items().len());
        pairs.for_each(|(community, node)| {
            let next = &mut next[community as usize][usize::from(is_counted(node, community))];
            places.push(std::mem::replace(next, *next + 1));
        });
        let attribute_fits = by_attributes.judge(&applicants, ct)?;
        let link_fits = by_links.judge(&applicants, ct)?;

        let labelled: f64 = partition.sizes.iter().copied().map(f64::from).sum();
        let priors: Vec<f64> =
            partition.sizes.iter().map(|&size| (f64::from(size) / labelled).ln()).collect();
        parallel::map_with(partition.labels.len(), NODES, Vec::new, |options, node| {
            let pairs = candidates[node as u32].iter().zip(&places[candidates.span(node as u32)]);
            options.clear();
            options.extend(pairs.map(|(&community, &place)| {
                let (place, prior) = (place as usize, priors[community as usize]);
                let (attributes, links) = match is_counted(node as u32, community) {
                    true => (by_attributes.of_member(place), by_links.of_member(place)),
                    false => (attribute_fits[place], link_fits[place]),
                };
                Candidate { community, prior, attributes, links }
            }));
            ct.check().map(|()| weigh(options, self.evidence[node]))
        })
    }

    /// Each node's own community, those of most of its neighbours, and those its values vote for.
    fn candidates(
        &self,
        partition: &Partition,
        last_scores: &[f64],
        links: &LinkBags,
        profiles: &Profiles,
        ct: &CancelToken,
    ) -> Result<Lists> {
        // The fewer nodes vote, the longer the ballots can be for the same work.
        let voters = last_scores.iter().filter(|&&score| score >= SETTLED).count();
        let ballots = profiles.ballots(BALLOT * last_scores.len() / voters.max(1), ct)?;
        let scratch = || Votes::new(partition.count());
        let fill = |votes: &mut Votes, node: u32, found: &mut Vec<u32>| {
            let (start, own) = (found.len(), partition.labels[node as usize]);
            found.extend(Some(own).filter(|&own| own != UNLABELLED));
            let mut add = |community: u32| {
                if let Err(place) = found[start..].binary_search(&community) {
                    found.insert(start + place, community);
                }
            };
            let linked = links.of_node[node].iter().map(|&(label, count)| (label, count.into()));
            if last_scores[node as usize] < SETTLED {
                return largest::<1>(linked).for_each(add);
            }
            largest::<BY_LINKS>(linked).for_each(&mut add);
            let tokens = self.attributes.of_node[node].iter();
            tokens.clone().for_each(|&token| ballots.prefetch(token));
            votes.leaders(tokens.map(|&token| &ballots[token])).for_each(add);
        };
        Lists::build(partition.labels.len(), scratch, fill, ct)
    }
}

struct Candidate {
    community: u32,
    prior: f64,
    attributes: Fit,
    links: Fit,
}

fn weigh(candidates: &[Candidate], evidence: f64) -> Misfit {
    if candidates.is_empty() {
        return Misfit {
            score: snap(evidence),
            by_kind: [0.0; 3],
            homes: [UNLABELLED; 4],
            resembles: UNLABELLED,
        };
    }
    let foreign = log_sum(candidates.iter().map(|c| c.prior + c.attributes[0]));
    let mut table = [[f64::NEG_INFINITY; CANDIDATES]; 5];
    for (i, &Candidate { prior, attributes, links, .. }) in candidates.iter().enumerate() {
        let (odd_values, odd_links) = (corrupted(attributes), corrupted(links));
        let wrong_values =
            |share: f64| log_sum([odd_values + (1.0 - share).ln(), foreign + share.ln()]);
        let (values, links) = (attributes[0], links[0]);
        let row = [
            values + links,
            odd_values + odd_links,
            values + odd_links,
            wrong_values(FOREIGN_FOR_KIND) + links,
            wrong_values(FOREIGN) + links,
        ];
        table.iter_mut().zip(row).for_each(|(column, likelihood)| column[i] = prior + likelihood);
    }
    let table = table.each_ref().map(|column| column[..candidates.len()].iter().copied());
    let [normal, global, structural, named, attribute] = table.clone().map(log_sum);
    let best = |column: usize| candidates[first_largest(table[column].clone())].community;
    let alike = &candidates[first_largest(candidates.iter().map(|c| c.attributes[0]))];
    Misfit {
        score: snap(evidence + log_mean([global, structural, attribute]) - normal),
        by_kind: [global, structural, named].map(|likelihood| likelihood - normal),
        homes: [best(0), UNLABELLED, best(2), best(3)],
        resembles: if snapped(alike.attributes[0]) > 0 { alike.community } else { UNLABELLED },
    }
}
