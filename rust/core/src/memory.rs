//! What each kernel is about to allocate. A failed allocation aborts the process, so a kernel
//! first tells its token, whose owner may refuse.
//!
//! The figures are bytes beyond the input, fitted to the peaks of sparse, dense, skewed and wide
//! inputs. `docs/limits.md` lists them, and says how they were measured.

use std::collections::VecDeque;
use std::hint::black_box;

use foldhash::HashMap;

use crate::events::{Series, Window};
use crate::graph::attributes::{Attributes, Codes, Field};
use crate::locality::{Locality, Mode, ScanSettings};
use crate::scan::Run;
use crate::util::mix;
use crate::{CancelToken, Graph, Result, Rows, parallel};

/// A smaller need is granted without a look, so that small calls and live batches pay nothing.
pub const LEAST_CHECKED_BYTES: usize = 32_000_000;

/// Reads as "`job` `sizes` needs `bytes`; give it more memory, or `remedy`".
pub struct Need<'a> {
    pub bytes: usize,
    pub job: &'a str,
    pub sizes: &'a [(usize, &'a str)],
    pub remedy: &'a str,
}

pub type Check = fn(&Need) -> Result<()>;

/// Whether the process is clear of its hard limits by `bytes`, and by any job that goes unchecked.
/// It touches no page, so it takes microseconds, and says nothing of physical memory.
pub fn can_allocate(bytes: usize) -> bool {
    // Freeing 32 MiB or less would change how glibc serves later requests.
    let bytes = bytes + LEAST_CHECKED_BYTES.max(33 << 20);
    black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

impl Need<'_> {
    pub(crate) fn put_to(self, check: Check) -> Result<()> {
        const TINY: usize = 1 << 20;
        if self.bytes < TINY || (self.bytes < LEAST_CHECKED_BYTES && can_allocate(0)) {
            return Ok(());
        }
        check(&Need { bytes: self.bytes.max(LEAST_CHECKED_BYTES), ..self })
    }
}

const PART_OF_GRAPH: &str = "take a part of the graph";
const PART_OF_LOG: &str = "take a part of the log, or shorter windows";

fn on_graph(job: &str, graph: &Graph, bytes: usize, ct: &CancelToken) -> Result<()> {
    let sizes = &[(graph.node_count(), "node"), (graph.edges().len(), "edge")];
    ct.reserve(Need { bytes, job, sizes, remedy: PART_OF_GRAPH })
}

pub(crate) fn for_codes(cells: usize, bytes: usize, ct: &CancelToken) -> Result<()> {
    let (job, remedy) = ("numbering the values of", "take fewer rows");
    ct.reserve(Need { bytes, job, sizes: &[(cells, "cell")], remedy })
}

fn sorting_bytes(rows: Rows) -> usize {
    if rows.weights.is_some() { 40 } else { 16 }
}

pub(crate) fn for_graph(nodes: usize, rows: Rows, ct: &CancelToken) -> Result<()> {
    let bytes = 8 * nodes + sorting_bytes(rows) * rows.tails.len();
    let sizes = &[(nodes, "node"), (rows.tails.len(), "edge")];
    ct.reserve(Need { bytes, job: "a graph of", sizes, remedy: PART_OF_GRAPH })
}

pub fn for_edge_arrays(graph: &Graph, ct: &CancelToken) -> Result<()> {
    on_graph("listing the edges of a graph of", graph, 16 * graph.edges().len(), ct)
}

pub(crate) fn for_attributes(nodes: usize, fields: &[Field], ct: &CancelToken) -> Result<()> {
    let of_field = |field: &Field| match &field.codes {
        Codes::Single(_) if field.values <= 0xff => nodes,
        Codes::Single(_) if field.values <= 0xffff => 2 * nodes,
        Codes::Single(_) => 4 * nodes,
        Codes::Bag(lists) => 8 * lists.items().len(),
    };
    let bytes = 8 * nodes + fields.iter().map(of_field).sum::<usize>();
    let sizes = &[(nodes, "node"), (fields.len(), "attribute")];
    ct.reserve(Need { bytes, job: "a graph of", sizes, remedy: PART_OF_GRAPH })
}

pub(crate) fn for_detect(
    graph: &Graph,
    attributes: &Attributes,
    amounts: usize,
    ct: &CancelToken,
) -> Result<()> {
    let (nodes, edges) = (graph.node_count(), graph.edges().len());
    let per_edge = if graph.is_directed() { 70 } else { 45 };
    // A node with links has more communities to choose from.
    let of_links = 280 * nodes.min(edges) + per_edge * edges;
    let [cells, bagged] = attributes.sizes();
    let of_values = 10 * cells + 16 * bagged + 16 * amounts * nodes + 50 * attributes.token_count();
    on_graph("detect on", graph, 320 * nodes + of_links + of_values, ct)
}

pub(crate) fn for_mixedad(graph: &Graph, attributes: &Attributes, ct: &CancelToken) -> Result<()> {
    let per_edge = if graph.is_directed() { 26 } else { 10 };
    let values: usize = attributes.sizes().iter().sum();
    let of_values = 4 * values + 50 * attributes.token_count();
    let bytes = 110 * graph.node_count() + per_edge * graph.edges().len() + of_values;
    on_graph("mixedad on", graph, bytes, ct)
}

fn locality_bytes(nodes: usize, edges: usize, settings: Locality) -> usize {
    match settings {
        Locality { radius: 0, .. } => 16 * nodes,
        Locality { radius: 1, weighted: false, .. } => 40 * nodes + 12 * edges,
        Locality { weighted: false, .. } => 40 * nodes + 16 * edges,
        Locality { weighted: true, .. } => 40 * nodes + 26 * edges,
    }
}

pub(crate) fn for_locality(
    graph: &Graph,
    counted_edges: usize,
    settings: Locality,
    ct: &CancelToken,
) -> Result<()> {
    let edges = graph.edges().len().max(counted_edges);
    on_graph("locality on", graph, locality_bytes(graph.node_count(), edges, settings), ct)
}

/// Only a sample of the balls shows whether they will be taken 512 at a time.
pub(crate) fn for_masks(nodes: usize, radius: u32, batches: usize, ct: &CancelToken) -> Result<()> {
    // Past one step, a frontier keeps copies of its masks.
    let bytes = parallel::threads().min(batches) * nodes * if radius > 1 { 250 } else { 70 };
    let (job, remedy) = ("counting in large neighbourhoods among", "lower k or n_jobs");
    ct.reserve(Need { bytes, job, sizes: &[(nodes, "node")], remedy })
}

pub(crate) fn for_series(
    nodes: usize,
    rows: Rows,
    window_of: &[u32],
    windows: usize,
    ct: &CancelToken,
) -> Result<()> {
    const STEP: usize = 1021;
    let (events, threads) = (window_of.len(), parallel::threads().min(windows));
    let mut sample = Vec::from_iter(window_of.iter().step_by(STEP));
    sample.sort_unstable();
    let largest = STEP * sample.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);

    let (per_event, per_window) = if rows.weights.is_some() { (20, 200) } else { (16, 160) };
    let of_windows = 16 * windows + per_window * windows.min(events);
    let kept = per_event * events + 4 * (2 * events).min(nodes * windows) + of_windows;
    let at_work = 4 * threads * nodes + sorting_bytes(rows) * events.min(threads * largest);
    let sizes = &[(events, "event"), (windows, "window")];
    let remedy = "read it from Parquet with in_memory=False, or take a part of the log";
    ct.reserve(Need { bytes: kept + at_work, job: "a series of", sizes, remedy })
}

/// Of windows: those with edges, and their active nodes and edges.
#[derive(Clone, Copy, Default)]
struct Size {
    windows: usize,
    nodes: usize,
    edges: usize,
}

fn with_edges(series: &Series) -> impl Iterator<Item = (usize, &Window)> {
    (0..series.window_count()).filter_map(|t| Some((t, series.window(t)?)))
}

/// The most that `span` successive windows with edges hold.
fn largest(series: &Series, span: usize) -> Size {
    let (mut held, mut most) = (Size::default(), Size::default());
    let mut leaving = with_edges(series);
    for (_, window) in with_edges(series) {
        held.windows += 1;
        held.nodes += window.nodes.len();
        held.edges += window.graph.edges().len();
        if held.windows > span
            && let Some((_, left)) = leaving.next()
        {
            held.windows -= 1;
            held.nodes -= left.nodes.len();
            held.edges -= left.graph.edges().len();
        }
        let (nodes, edges) = (most.nodes.max(held.nodes), most.edges.max(held.edges));
        most = Size { windows: held.windows, nodes, edges };
    }
    most
}

/// Follows one key in `rate`, to tell about how many distinct ones the last `span` windows held.
struct Recent {
    span: usize,
    rate: usize,
    sightings: VecDeque<(usize, u64)>,
    counts: HashMap<u64, u32>,
}

impl Recent {
    fn new(span: usize, rate: usize) -> Self {
        Recent { span, rate, sightings: VecDeque::new(), counts: HashMap::default() }
    }

    fn with(&mut self, t: usize, keys: impl Iterator<Item = u64>) -> usize {
        while let Some(&(seen, key)) = self.sightings.front()
            && t - seen >= self.span
        {
            self.sightings.pop_front();
            if *self.counts.entry(key).and_modify(|count| *count -= 1).or_default() == 0 {
                self.counts.remove(&key);
            }
        }
        let highest = u64::MAX / self.rate as u64;
        for key in keys.filter(|&key| mix(key) <= highest) {
            self.sightings.push_back((t, key));
            *self.counts.entry(key).or_default() += 1;
        }
        self.rate * self.counts.len()
    }
}

fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn on_series(
    job: &str,
    series: &Series,
    bytes: usize,
    remedy: &str,
    ct: &CancelToken,
) -> Result<()> {
    let edges = with_edges(series).map(|(_, window)| window.graph.edges().len()).sum();
    let sizes = &[(edges, "edge"), (series.window_count(), "window")];
    ct.reserve(Need { bytes, job, sizes, remedy })
}

pub(crate) fn for_scan(series: &Series, run: &Run, ct: &CancelToken) -> Result<()> {
    const RATE: usize = 256;
    // The windows for which each is kept, with the wait for the next clearing out.
    let mut pairs = Recent::new(30, RATE);
    let mut pasts = Recent::new(45 * (run.period as usize).max(10), RATE);
    let mut remembered = 0;
    for (tick, (t, Window { nodes, graph })) in with_edges(series).enumerate() {
        ct.check()?;
        let pair = |&[u, v]: &[u32; 2]| joined(nodes[u as usize], nodes[v as usize]);
        let phase = run.phases.map_or(0, |phases| phases[t]);
        let of_pairs = 70 * pairs.with(tick, graph.edges().iter().map(pair));
        let of_pasts = 200 * pasts.with(tick, nodes.iter().map(|&node| joined(phase, node)));
        remembered = remembered.max(of_pairs + of_pasts);
    }
    // One window is measured while the last is judged.
    let Size { nodes, edges, .. } = largest(series, 2);
    let bytes = remembered + 60 * nodes + 20 * edges + 60 * series.window_count();
    on_series("scan of", series, bytes, PART_OF_LOG, ct)
}

pub(crate) fn for_digest(series: &Series, ct: &CancelToken) -> Result<()> {
    let (all, one) = (largest(series, usize::MAX), largest(series, 1));
    let bytes = 36 * all.nodes + 150 * all.windows + 24 * one.nodes + 20 * one.edges;
    on_series("scan of", series, bytes, PART_OF_LOG, ct)
}

/// An engine outlives its runs, so its tables are also checked whenever they may have to double.
pub(crate) fn for_doubling(
    len: usize,
    bytes_each: usize,
    noun: &str,
    ct: &CancelToken,
) -> Result<()> {
    let (bytes, job) = (2 * len * bytes_each, "remembering more than");
    ct.reserve(Need { bytes, job, sizes: &[(len, noun)], remedy: PART_OF_LOG })
}

pub(crate) fn for_scan_statistic(
    series: &Series,
    settings: &ScanSettings,
    ct: &CancelToken,
) -> Result<()> {
    let ScanSettings { locality, them, tau, keep_scores, .. } = *settings;
    let (nodes, count) = (series.node_count(), series.window_count());
    let [one, span, all] = [1, tau + 1, usize::MAX].map(|span| largest(series, span));
    let threads_for = |windows: usize| parallel::threads().min(windows);
    let (counting, scoring) = (threads_for(all.windows), threads_for(count.saturating_sub(tau)));
    let of_one = locality_bytes(one.nodes, one.edges, locality);
    let work = if them || tau == 0 {
        // At radius 1, most past edges are dropped before they are copied.
        let per_edge = if locality.radius == 1 { 24 } else { 32 };
        let of_past = 4 * span.nodes + per_edge * span.edges;
        scoring * (4 * nodes + of_one + of_past + (80 + 8 * span.windows) * one.nodes)
    } else {
        let of_histories = scoring * (4 * nodes + 60 * nodes.min(span.nodes));
        16 * all.nodes + of_histories.max(counting * of_one)
    };
    let (kept, remedy) = match keep_scores {
        true => (28 * scores_kept(series, settings, ct)?, "leave out keep_scores"),
        false => (0, PART_OF_LOG),
    };
    on_series("scan_statistic of", series, work + kept + 110 * count, remedy, ct)
}

/// A node scores in a window if its ball holds an edge there or, for "us", in the `tau` before.
fn scores_kept(series: &Series, settings: &ScanSettings, ct: &CancelToken) -> Result<usize> {
    let span = if settings.them { 1 } else { settings.tau + 1 };
    let mut scorers = Recent::new(span, series.node_count() / 256 + 1);
    let (empty, mut kept) = (Window::default(), 0);
    for t in 0..series.window_count() {
        ct.check()?;
        let Window { nodes, graph } = series.window(t).unwrap_or(&empty);
        let key = |node: &u32| u64::from(*node);
        let ends = |side: usize| graph.edges().iter().map(move |edge| &nodes[edge[side] as usize]);
        let count = match settings.locality.mode.in_graph(graph) {
            Mode::Out => scorers.with(t, ends(0).map(key)),
            Mode::In => scorers.with(t, ends(1).map(key)),
            Mode::All => scorers.with(t, nodes.iter().map(key)),
        };
        kept += if t < settings.tau { 0 } else { count.min(series.node_count()) };
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn recent_keys_count_once_and_expire() {
        let mut recent = Recent::new(2, 1);
        let windows = [&[1, 2, 2][..], &[2, 3], &[], &[]];
        let counts = (0..).zip(windows).map(|(t, keys)| recent.with(t, keys.iter().copied()));
        assert_eq!(Vec::from_iter(counts), [2, 3, 2, 0]);
    }
}
