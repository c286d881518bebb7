//! Whether a node resembles the nodes near it any more than it resembles strangers.
//!
//! Every arc is set against a stranger: the head of another arc, picked by a hash. A node with
//! few links is also compared with some neighbours of its neighbours.

use super::cosine::{Comparison, Cosine, SKIPPED};
use super::likelihood::{Damping, Fit, FitBuilder, Spread, corrupted, snapped};
use crate::graph::canonical::Canonical;
use crate::util::mix;
use crate::{Lists, Result, Watch, parallel};

/// Strangers are cut at their top half, quarter and so on, this many times.
const CUTS: usize = 7;
/// The cell of a pair that cannot be compared.
const NO_CELL: usize = CUTS + 1;
/// Second neighbours make up a node's comparisons to this many.
const ENOUGH: usize = 16;
/// Below the default threshold, so that likeness alone flags nobody.
pub const MOST_EVIDENCE: f64 = 2.0;

pub struct Likeness {
    pub of_arcs: Cells,
    /// For each arc.
    pub shared_tokens: Vec<u32>,
    /// For each node, the log Bayes factor that those near it are strangers to it.
    pub evidence: Vec<f64>,
}

impl Likeness {
    pub fn new(graph: &Canonical, watch: &Watch) -> Result<Self> {
        let neighbours = &graph.neighbours;
        watch.begin("comparing links", 3 * graph.node_count());
        let cosine = Cosine::new(&graph.attributes, watch)?;
        let scale = Scale::new(cosine.compare(&strangers(neighbours, watch)?, watch)?, watch)?;

        let compared = cosine.compare(neighbours, watch)?;
        let of_arcs = scale.cells(&compared);
        let shared_tokens = compared.into_iter().map(|pair| pair.shared_tokens).collect();
        let near = of_arcs.fits(neighbours, watch)?;
        let second = second_neighbours(neighbours, watch)?;
        let further = scale.cells(&cosine.compare(&second, watch)?).fits(&second, watch)?;

        let evidence = parallel::map(near.len(), 4096, |node| {
            let fit: Fit = std::array::from_fn(|i| near[node][i] + further[node][i]);
            watch.check().map(|()| (corrupted(fit) - fit[0]).min(MOST_EVIDENCE))
        })?;
        Ok(Likeness { of_arcs, shared_tokens, evidence })
    }
}

fn strangers(neighbours: &Lists, watch: &Watch) -> Result<Lists> {
    let heads = neighbours.items();
    let mut strangers = vec![0; heads.len()];
    parallel::for_each(parallel::chunks(&mut strangers, 1 << 14), |(arcs, places)| {
        for (arc, place) in arcs.zip(&mut *places) {
            *place = (mix(arc as u64) % heads.len() as u64) as u32;
        }
        // In a loop of their own, the reads overlap.
        places.iter_mut().for_each(|place| *place = heads[*place as usize]);
        watch.check()
    })?;
    Ok(neighbours.with_items(strangers))
}

/// Takes the neighbours in turn, and from each its own neighbours in turn from a hashed start.
fn second_neighbours(neighbours: &Lists, watch: &Watch) -> Result<Lists> {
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
    Lists::build(neighbours.count(), Vec::new, fill, watch)
}

/// How alike strangers are.
struct Scale {
    cuts: [u32; CUTS],
    counts: [usize; NO_CELL + 1],
}

impl Scale {
    fn new(strangers: Vec<Comparison>, watch: &Watch) -> Result<Self> {
        let mut cosines: Vec<u32> = strangers
            .into_iter()
            .map(|pair| pair.cosine)
            .filter(|&cosine| cosine != SKIPPED)
            .collect();
        let mut scale = Scale { cuts: [0; CUTS], counts: [0; NO_CELL + 1] };
        let total = cosines.len();
        let mut top = &mut cosines[..];
        for (i, cut) in scale.cuts.iter_mut().enumerate().filter(|_| total > 0) {
            watch.check()?;
            let place = total >> (i + 1);
            *cut = *top.select_nth_unstable_by(place, |a, b| b.cmp(a)).1;
            top = &mut top[..=place];
        }
        for cosine in cosines {
            scale.counts[scale.cell(cosine) as usize] += 1;
        }
        Ok(scale)
    }

    #[inline]
    fn cell(&self, cosine: u32) -> u8 {
        self.cuts.iter().map(|&cut| u8::from(cut < cosine)).sum::<u8>()
            + u8::from(cosine == SKIPPED)
    }

    fn cells(&self, pairs: &[Comparison]) -> Cells {
        let cells: Vec<u8> = pairs.iter().map(|pair| self.cell(pair.cosine)).collect();
        let mut counts = [0; NO_CELL + 1];
        cells.iter().for_each(|&cell| counts[cell as usize] += 1);
        let [total, strangers] =
            [counts, self.counts].map(|counts| counts[..NO_CELL].iter().sum::<usize>());
        let share = |count: usize, total: usize| (count + 1) as f64 / total as f64;
        let ratios =
            std::array::from_fn(|cell| match cell == NO_CELL || total.min(strangers) == 0 {
                true => 1.0,
                false => share(counts[cell], total) / share(self.counts[cell], strangers),
            });
        let logs = ratios.map(f64::ln);
        Cells { cells, counts, ratios, logs, snapped_logs: logs.map(snapped) }
    }
}

/// Pairs of nodes, each placed by how many of the strangers' cuts its cosine exceeds.
pub struct Cells {
    cells: Vec<u8>,
    counts: [usize; NO_CELL + 1],
    ratios: [f64; NO_CELL + 1],
    logs: [f64; NO_CELL + 1],
    snapped_logs: [i64; NO_CELL + 1],
}

impl Cells {
    /// How much more usual a pair's likeness is among these pairs than among strangers.
    #[inline]
    pub fn ratio(&self, pair: usize) -> f64 {
        self.ratios[self.cells[pair] as usize]
    }

    #[inline]
    pub fn log_ratio(&self, pair: usize) -> f64 {
        self.logs[self.cells[pair] as usize]
    }

    #[inline]
    pub fn snapped_log_ratio(&self, pair: usize) -> i64 {
        self.snapped_logs[self.cells[pair] as usize]
    }

    /// The damped fit of each node's pairs to all these pairs.
    fn fits(&self, partners: &Lists, watch: &Watch) -> Result<Vec<Fit>> {
        let cells_of = |node: usize| {
            let cells = self.cells[partners.span(node as u32)].iter();
            cells.map(|&cell| cell as usize).filter(|&cell| cell != NO_CELL)
        };
        let logs = self.logs;
        let total = self.counts[..NO_CELL].iter().sum::<usize>().max(1) as f64;
        let weighted = (0..NO_CELL).map(|cell| (self.counts[cell] as f64 / total, logs[cell]));
        let mean: f64 = weighted.clone().map(|(share, log)| share * log).sum();
        let variance: f64 = weighted.map(|(share, log)| share * (log - mean).powi(2)).sum();
        let damping = Damping::estimate((0..partners.count()).map(|node| {
            let (tokens, deviation) =
                cells_of(node).fold((0, 0.0), |(n, sum), cell| (n + 1, sum + (logs[cell] - mean)));
            Spread { deviation, variance: f64::from(tokens) * variance, tokens }
        }));
        parallel::map(partners.count(), 1024, |node| {
            let mut fit = FitBuilder::EMPTY;
            cells_of(node).for_each(|cell| fit.add(self.ratios[cell]));
            let weight = damping.weight(cells_of(node).count());
            watch.check().map(|()| fit.finish().map(|log| weight * log))
        })
    }
}
