//! What the bags of each community look like, and how well another bag fits them.
//!
//! In each field a token is drawn from the community's own counts or, with chance `background`,
//! from the whole graph. A member is always judged by the counts of the others.
//!
//! Why it is fast: nodes are judged a community at a time, with its profile laid out once by token.

use std::cmp::Reverse;

use super::bags::{Bags, Entry, Token, size_of};
use super::likelihood::{Damping, Fit, FitBuilder, Spread, snapped};
use super::mixing;
use super::mixing::{Samples, mixed};
use super::sums::Sums;
use crate::{CancelToken, Lists, Result, parallel};

pub struct Profiles<'a, E = u32> {
    bags: &'a Bags<E>,
    profiles: Vec<Profile>,
    damping: Damping,
    /// In the order of the counted members.
    of_members: Vec<(Fit, Spread)>,
}

impl<'a, E: Entry> Profiles<'a, E> {
    pub fn fit(
        bags: &'a Bags<E>,
        counted: &Lists,
        least_correlation: f64,
        ct: &CancelToken,
    ) -> Result<Self> {
        const COMMUNITIES: usize = 8;
        let mut profiles = Vec::from_iter(counted.iter().map(|_| Profile::default()));
        let mut of_members = vec![Default::default(); counted.items().len()];
        let scratch = || ProfileTable::new(bags);
        let jobs =
            counted.blocks_of(&mut of_members, COMMUNITIES).zip(profiles.chunks_mut(COMMUNITIES));
        parallel::for_each_with(jobs, scratch, |table, ((communities, of_members), profiles)| {
            let mut of_members = of_members.iter_mut();
            for (community, profile) in communities.zip(profiles) {
                let members = &counted[community as u32];
                table.fit(members, ct)?;
                *profile = table.profile();
                for (&node, of_member) in members.iter().zip(&mut of_members) {
                    ct.check()?;
                    *of_member = table.judge_member(node);
                }
            }
            Ok(())
        })?;
        let spreads = of_members.iter().map(|&(_, spread)| spread);
        let damping = Damping::estimate(spreads).at_least(least_correlation);
        Ok(Profiles { bags, profiles, damping, of_members })
    }

    fn damped(&self, fit: Fit, tokens: u32) -> Fit {
        let weight = self.damping.weight(tokens as usize);
        fit.map(|log| weight * log)
    }

    /// The damped fit to its own community of the member at a place among the counted ones.
    #[inline]
    pub fn of_member(&self, place: usize) -> Fit {
        let (fit, spread) = self.of_members[place];
        self.damped(fit, spread.tokens)
    }

    /// For each token, the `len` communities that it speaks for most, and how strongly.
    pub fn ballots(&self, len: usize, ct: &CancelToken) -> Result<Lists<(u32, u32)>> {
        let scratch = || ProfileTable::new(self.bags);
        let markers = parallel::map_with(self.profiles.len(), 32, scratch, |table, community| {
            table.load(&self.profiles[community]);
            let strength = |log: f64| snapped(log).max(0) as u32;
            let votes =
                table.markers().map(|(token, log)| (token, (community as u32, strength(log))));
            ct.check()?;
            Ok(Vec::from_iter(votes.filter(|&(_, (_, strength))| strength > 0)))
        })?;
        let mut all = Lists::group(self.bags.tokens.len(), markers.iter().flatten().copied(), ct)?;
        all.edit_each(ct, |votes| {
            if votes.len() > len {
                votes.select_nth_unstable_by_key(len, |&(community, strength)| {
                    (Reverse(strength), community)
                });
            }
        })?;
        let mut ballots = Lists::default();
        all.iter().for_each(|votes| ballots.push(votes.iter().copied().take(len)));
        Ok(ballots)
    }

    /// The damped fit of each node in `applicants[c]` to community `c`, in the same order.
    /// None of them is counted there.
    pub fn judge(&self, applicants: &Lists, ct: &CancelToken) -> Result<Vec<Fit>> {
        let mut fits = vec![Fit::default(); applicants.items().len()];
        let of_node = &self.bags.of_node;
        let scratch = || ProfileTable::new(self.bags);
        let jobs = applicants.blocks_of(&mut fits, 4);
        parallel::for_each_with(jobs, scratch, |table, (communities, fits)| {
            let mut fits = fits.iter_mut();
            for community in communities.filter(|&c| applicants.len_of(c as u32) > 0) {
                table.load(&self.profiles[community]);
                let nodes = &applicants[community as u32];
                for (i, (&node, fit)) in nodes.iter().zip(&mut fits).enumerate() {
                    ct.check()?;
                    of_node.prefetch_among(nodes, i, 2);
                    *fit = self.damped(table.judge(node), size_of(&of_node[node]));
                }
            }
            Ok(())
        })?;
        Ok(fits)
    }
}

#[derive(Clone, Copy)]
struct FieldModel {
    total: u32,
    /// The inverse of the total, and of the total less one token.
    inverses: [f64; 2],
    background: f64,
    /// The moments of a member token's log ratio.
    mean: f64,
    variance: f64,
}

/// Gives every token a likelihood ratio of 1.
const IRRELEVANT: FieldModel =
    FieldModel { total: 0, inverses: [0.0; 2], background: 1.0, mean: 0.0, variance: 0.0 };

/// A member that alone has a field is left with nothing to be judged by. Its ratios are then 0,
/// which makes the field irrelevant.
#[inline(always)]
fn inverse(total: u32) -> f64 {
    1.0 / f64::from(total.max(1))
}

/// A fitted profile, in a form that costs only what the community has.
#[derive(Default)]
struct Profile {
    /// The counts of the tokens in relevant fields.
    counts: Vec<(u32, u32)>,
    fields: Vec<(u32, FieldModel)>,
}

/// Holds one profile at a time, laid out by token.
pub struct ProfileTable<'a, E> {
    bags: &'a Bags<E>,
    counts: Sums,
    fields: Vec<FieldModel>,
    fields_in_use: Vec<u32>,
    /// For each field.
    samples: Vec<Samples>,
}

impl<'a, E: Entry> ProfileTable<'a, E> {
    pub fn new(bags: &'a Bags<E>) -> Self {
        ProfileTable {
            bags,
            counts: Sums::new(bags.tokens.len()),
            fields: vec![IRRELEVANT; bags.field_count],
            fields_in_use: Vec::new(),
            samples: vec![Samples::default(); bags.field_count],
        }
    }

    fn clear(&mut self) {
        self.counts.clear();
        self.fields_in_use.drain(..).for_each(|field| self.fields[field as usize] = IRRELEVANT);
    }

    fn load(&mut self, profile: &Profile) {
        self.clear();
        self.counts.extend(profile.counts.iter().map(|&(token, count)| (token, count.into())));
        for &(field, model) in &profile.fields {
            self.fields[field as usize] = model;
            self.fields_in_use.push(field);
        }
    }

    /// The profile that it holds.
    fn profile(&self) -> Profile {
        let counts = self.relevant_counts().map(|(token, count)| (token, count as u32));
        let fields = self.fields_in_use.iter().map(|&field| (field, self.fields[field as usize]));
        Profile {
            counts: counts.collect(),
            fields: fields.filter(|(_, model)| model.background < 1.0).collect(),
        }
    }

    /// Fits the profile of `members`, and holds it. Gives the log likelihood ratio of their bags
    /// against the background.
    pub fn fit(&mut self, members: &[u32], ct: &CancelToken) -> Result<f64> {
        self.clear();
        let Bags { of_node, tokens, .. } = self.bags;
        members.iter().take(64).for_each(|&node| of_node.prefetch(node));
        for &node in members {
            ct.check()?;
            self.counts.extend(of_node[node].iter().map(|e| (e.token(), e.repeats().into())));
        }
        let mut has_bags = false;
        for (token, count) in self.counts.iter() {
            let Token { field, is_single, .. } = tokens[token as usize];
            if self.fields[field as usize].total == 0 {
                self.fields_in_use.push(field);
            }
            self.fields[field as usize].total += count as u32;
            has_bags |= !is_single;
        }
        for &field in &self.fields_in_use {
            let model = &mut self.fields[field as usize];
            model.inverses = [model.total, model.total - 1].map(inverse);
        }

        // Where every bag has one token of a field, its ratio depends on the token alone.
        let mut samples = std::mem::take(&mut self.samples);
        for (token, count) in self.counts.iter() {
            let Token { field, is_single, .. } = tokens[token as usize];
            if is_single {
                let ratio = self.ratio(token, 1, self.fields[field as usize].inverses[1]);
                samples[field as usize].add(ratio, count as f64);
            }
        }
        for &node in if has_bags { members } else { &[] } {
            ct.check()?;
            self.for_each_ratio(node, true, |token, _, ratio, repeats| {
                if !token.is_single {
                    samples[token.field as usize].add(ratio, repeats.into());
                }
            });
        }

        let mut all_gain = 0.0;
        for (field, mixture) in mixing::fit(&mut samples, &self.fields_in_use) {
            let mixing::Mixture { background, gain, mean, variance } = mixture;
            let model = &mut self.fields[field as usize];
            *model = FieldModel { background, mean, variance, ..*model };
            all_gain += gain;
        }
        self.samples = samples;
        Ok(all_gain)
    }

    #[inline(always)]
    fn field_of(&self, token: u32) -> &FieldModel {
        &self.fields[self.bags.tokens[token as usize].field as usize]
    }

    fn relevant_counts(&self) -> impl Iterator<Item = (u32, u64)> {
        self.counts.iter().filter(|&(token, _)| self.field_of(token).background < 1.0)
    }

    /// A token's share in the community, less `own`, over its share in the graph.
    #[inline(always)]
    fn ratio(&self, token: u32, own: u32, inverse_total: f64) -> f64 {
        let count = self.counts.get(token) as u32 - own;
        f64::from(count) * inverse_total * self.bags.tokens[token as usize].rarity
    }

    /// Passes on `(token, model, ratio, repeats)` for each entry of a node's bag.
    /// `is_member` says whether the node is among those that the profile was just fitted to.
    #[inline(always)]
    fn for_each_ratio(
        &self,
        node: u32,
        is_member: bool,
        mut visit: impl FnMut(&Token, &FieldModel, f64, u32),
    ) {
        let token_of = |entry: &E| &self.bags.tokens[entry.token() as usize];
        let own = |count: u32| if is_member { count } else { 0 };
        let mut rest = &self.bags.of_node[node];
        while let Some(first) = rest.first() {
            let token = token_of(first);
            let model = &self.fields[token.field as usize];
            if token.is_single {
                let inverse_total = model.inverses[usize::from(is_member)];
                visit(token, model, self.ratio(first.token(), own(1), inverse_total), 1);
                rest = &rest[1..];
                continue;
            }
            let run;
            (run, rest) = rest.split_at(match token.field as usize + 1 == self.fields.len() {
                true => rest.len(),
                false => rest.partition_point(|entry| token_of(entry).field == token.field),
            });
            let inverse_total = inverse(model.total - own(size_of(run)));
            for entry in run {
                let ratio = self.ratio(entry.token(), own(entry.repeats()), inverse_total);
                visit(token, model, ratio, entry.repeats());
            }
        }
    }

    /// For a node that the profile was not fitted to.
    pub fn judge(&self, node: u32) -> Fit {
        let mut fit = FitBuilder::EMPTY;
        self.for_each_ratio(node, false, |_, model, ratio, repeats| {
            (0..repeats).for_each(|_| fit.add(mixed(ratio, model.background)));
        });
        fit.finish()
    }

    /// For one that it was just fitted to.
    fn judge_member(&self, node: u32) -> (Fit, Spread) {
        let (mut fit, mut mean, mut variance) = (FitBuilder::EMPTY, 0.0, 0.0);
        self.for_each_ratio(node, true, |_, model, ratio, repeats| {
            (0..repeats).for_each(|_| fit.add(mixed(ratio, model.background)));
            mean += model.mean * f64::from(repeats);
            variance += model.variance * f64::from(repeats);
        });
        let (fit, tokens) = (fit.finish(), size_of(&self.bags.of_node[node]));
        (fit, Spread { deviation: fit[0] - mean, variance, tokens })
    }

    /// The tokens that several members hold, each with its log likelihood ratio.
    fn markers(&self) -> impl Iterator<Item = (u32, f64)> {
        self.relevant_counts().filter(|&(_, count)| count >= 2).map(|(token, _)| {
            let model = self.field_of(token);
            (token, mixed(self.ratio(token, 0, model.inverses[0]), model.background).ln())
        })
    }
}
