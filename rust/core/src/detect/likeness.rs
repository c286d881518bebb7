//! Whether a node resembles the nodes near it any more than it resembles strangers.
//!
//! Every arc is set against a stranger: the head of another arc, picked by a hash. A node with
//! few links is also compared with some neighbours of its neighbours.
//!
//! Why it is fast: cosines fall into eight bins, so a pair's likelihood ratio is one look-up.

use super::cosine::{Comparison, Cosine, SKIPPED};
use super::likelihood::{Damping, Fit, FitBuilder, Spread, corrupted, snapped};
use crate::graph::canonical::Canonical;
use crate::util::mix;
use crate::{CancelToken, Lists, Result, parallel};

/// Strangers are cut at their top half, quarter and so on, this many times.
const CUTS: usize = 7;
/// The bin of a pair that cannot be compared.
const NO_BIN: usize = CUTS + 1;
/// Second neighbours make up a node's comparisons to this many.
const ENOUGH: usize = 16;
/// Below the default threshold, so that likeness alone flags nobody.
pub const MOST_EVIDENCE: f64 = 2.0;

pub struct Likeness {
    pub of_arcs: Bins,
    /// For each arc.
    pub shared_tokens: Vec<u32>,
    /// For each node, the log Bayes factor that those near it are strangers to it.
    pub evidence: Vec<f64>,
}

impl Likeness {
    pub fn new(graph: &Canonical, ct: &CancelToken) -> Result<Self> {
        let neighbours = &graph.neighbours;
        ct.report_stage("comparing links", 3 * graph.node_count());
        let cosine = Cosine::new(&graph.attributes, ct)?;
        let usual = Strangers::new(cosine.compare(&strangers(neighbours, ct)?, ct)?, ct)?;

        let compared = cosine.compare(neighbours, ct)?;
        let of_arcs = usual.bins(&compared);
        let shared_tokens = compared.into_iter().map(|pair| pair.shared_tokens).collect();
        let near = of_arcs.fits(neighbours, ct)?;
        let second = second_neighbours(neighbours, ct)?;
        let further = usual.bins(&cosine.compare(&second, ct)?).fits(&second, ct)?;

        let evidence = parallel::map(near.len(), 4096, |node| {
            let fit: Fit = std::array::from_fn(|i| near[node][i] + further[node][i]);
            ct.check().map(|()| (corrupted(fit) - fit[0]).min(MOST_EVIDENCE))
        })?;
        Ok(Likeness { of_arcs, shared_tokens, evidence })
    }
}

fn strangers(neighbours: &Lists, ct: &CancelToken) -> Result<Lists> {
    let heads = neighbours.items();
    let mut strangers = vec![0; heads.len()];
    parallel::for_each(parallel::chunks(&mut strangers, 1 << 14), |(arcs, places)| {
        for (arc, place) in arcs.zip(&mut *places) {
            *place = (mix(arc as u64) % heads.len() as u64) as u32;
        }
        // In a loop of their own, the reads overlap.
        places.iter_mut().for_each(|place| *place = heads[*place as usize]);
        ct.check()
    })?;
    Ok(neighbours.with_items(strangers))
}

/// Takes the neighbours in turn, and from each its own neighbours in turn from a hashed start.
fn second_neighbours(neighbours: &Lists, ct: &CancelToken) -> Result<Lists> {
    let fill = |found: &mut Vec<u32>, node: u32, second: &mut Vec<u32>| {
        let (own, start) = (&neighbours[node], (mix(node.into()) >> 32) as usize);
        let turns = own.iter().cycle().take(ENOUGH.saturating_sub(own.len())).enumerate();
        found.extend(turns.map(|(turn, &via)| {
            let theirs = &neighbours[via];
            theirs[(start + turn / own.len()) % theirs.len()]
        }));
        found.sort_unstable();
        found.dedup();
        second.append(found);
    };
    Lists::build(neighbours.count(), Vec::new, fill, ct)
}

/// How alike strangers are.
struct Strangers {
    cuts: [u32; CUTS],
    counts: [usize; NO_BIN + 1],
}

impl Strangers {
    fn new(strangers: Vec<Comparison>, ct: &CancelToken) -> Result<Self> {
        let cosines = strangers.into_iter().map(|pair| pair.cosine);
        let mut cosines = Vec::from_iter(cosines.filter(|&cosine| cosine != SKIPPED));
        let mut usual = Strangers { cuts: [0; CUTS], counts: [0; NO_BIN + 1] };
        let total = cosines.len();
        let mut top = &mut cosines[..];
        for (i, cut) in usual.cuts.iter_mut().enumerate().filter(|_| total > 0) {
            ct.check()?;
            let place = total >> (i + 1);
            *cut = *top.select_nth_unstable_by(place, |a, b| b.cmp(a)).1;
            top = &mut top[..=place];
        }
        for cosine in cosines {
            usual.counts[usual.bin(cosine) as usize] += 1;
        }
        Ok(usual)
    }

    #[inline]
    fn bin(&self, cosine: u32) -> u8 {
        self.cuts.iter().map(|&cut| u8::from(cut < cosine)).sum::<u8>()
            + u8::from(cosine == SKIPPED)
    }

    fn bins(&self, pairs: &[Comparison]) -> Bins {
        let bins: Vec<u8> = pairs.iter().map(|pair| self.bin(pair.cosine)).collect();
        let mut counts = [0; NO_BIN + 1];
        bins.iter().for_each(|&bin| counts[bin as usize] += 1);
        let [total, strangers] =
            [counts, self.counts].map(|counts| counts[..NO_BIN].iter().sum::<usize>());
        let share = |count: usize, total: usize| (count + 1) as f64 / total as f64;
        let ratios = std::array::from_fn(|bin| match bin == NO_BIN || total.min(strangers) == 0 {
            true => 1.0,
            false => share(counts[bin], total) / share(self.counts[bin], strangers),
        });
        let logs = ratios.map(f64::ln);
        Bins { bins, counts, ratios, logs, snapped_logs: logs.map(snapped) }
    }
}

/// Pairs of nodes, each placed by how many of the strangers' cuts its cosine exceeds.
pub struct Bins {
    bins: Vec<u8>,
    counts: [usize; NO_BIN + 1],
    ratios: [f64; NO_BIN + 1],
    logs: [f64; NO_BIN + 1],
    snapped_logs: [i64; NO_BIN + 1],
}

impl Bins {
    /// How much more usual a pair's likeness is among these pairs than among strangers.
    #[inline]
    pub fn ratio(&self, pair: usize) -> f64 {
        self.ratios[self.bins[pair] as usize]
    }

    #[inline]
    pub fn log_ratio(&self, pair: usize) -> f64 {
        self.logs[self.bins[pair] as usize]
    }

    #[inline]
    pub fn snapped_log_ratio(&self, pair: usize) -> i64 {
        self.snapped_logs[self.bins[pair] as usize]
    }

    /// The damped fit of each node's pairs to all these pairs.
    fn fits(&self, partners: &Lists, ct: &CancelToken) -> Result<Vec<Fit>> {
        let bins_of = |node: usize| {
            let bins = self.bins[partners.span(node as u32)].iter();
            bins.map(|&bin| bin as usize).filter(|&bin| bin != NO_BIN)
        };
        let logs = self.logs;
        let total = self.counts[..NO_BIN].iter().sum::<usize>().max(1) as f64;
        let weighted = (0..NO_BIN).map(|bin| (self.counts[bin] as f64 / total, logs[bin]));
        let mean: f64 = weighted.clone().map(|(share, log)| share * log).sum();
        let variance: f64 = weighted.map(|(share, log)| share * (log - mean).powi(2)).sum();
        let damping = Damping::estimate((0..partners.count()).map(|node| {
            let (tokens, deviation) =
                bins_of(node).fold((0, 0.0), |(n, sum), bin| (n + 1, sum + (logs[bin] - mean)));
            Spread { deviation, variance: f64::from(tokens) * variance, tokens }
        }));
        parallel::map(partners.count(), 1024, |node| {
            let mut fit = FitBuilder::EMPTY;
            bins_of(node).for_each(|bin| fit.add(self.ratios[bin]));
            let weight = damping.weight(bins_of(node).count());
            ct.check().map(|()| fit.finish().map(|log| weight * log))
        })
    }
}
