//! The scan statistic of the last window of many random series, with and without a change in it.
//!
//! Both endings of a replicate share its past. Sparse or large graphs go through
//! `scan_statistic`; small dense ones are matrices of bits.

use std::ops::Range;

use super::bit_graph::BitGraph;
use super::{BlockModel, Events, Random, bit_graph, numbered_generator};
use crate::events::Series;
use crate::locality::{ScanSettings, scan_statistic, z_score};
use crate::util::error::require;
use crate::{CancelToken, Result, Rows, parallel};

/// An edge in a list costs about as much as this many cells of a matrix of bits.
const CELLS_PER_EDGE: f64 = 500.0;
/// For the matrices of one replicate, of which each thread holds one.
const MOST_BYTES: usize = 1 << 28;

/// `models` are the null and the alternative, and so are the two statistics of each replicate.
pub fn replicate_statistics(
    models: &[BlockModel; 2],
    settings: &ScanSettings,
    replicates: Range<usize>,
    seed: u64,
    ct: &CancelToken,
) -> Result<Vec<[f64; 2]>> {
    let nodes = models[0].node_count();
    require!(nodes > 0 && nodes == models[1].node_count(), "the models need the same nodes");
    let is_dense = models[0].expected_edges() * CELLS_PER_EDGE >= (nodes as f64).powi(2)
        && BitGraph::bytes(nodes).saturating_mul(settings.tau + settings.ell + 2) <= MOST_BYTES;
    let replicate = if is_dense { dense_replicate } else { sparse_replicate };
    ct.report_stage("simulating", replicates.len());
    let muted = ct.muted();
    parallel::map(replicates.len(), 1, |offset| {
        ct.check()?;
        let mut random = numbered_generator(seed, replicates.start + offset);
        replicate(models, settings, &mut random, &muted).inspect(|_| ct.report_steps(1))
    })
}

fn sparse_replicate(
    models: &[BlockModel; 2],
    settings: &ScanSettings,
    random: &mut Random,
    ct: &CancelToken,
) -> Result<[f64; 2]> {
    let (last, mut past) = (settings.tau + settings.ell, Events::default());
    for window in 0..last {
        models[0].sample(window, &mut past, random, ct)?;
    }
    let mut ending = |model: &BlockModel| {
        let mut events = past.clone();
        model.sample(last, &mut events, random, ct)?;
        last_statistic(&events, model.node_count(), settings, ct)
    };
    Ok([ending(&models[0])?, ending(&models[1])?])
}

fn last_statistic(
    events: &Events,
    nodes: usize,
    settings: &ScanSettings,
    ct: &CancelToken,
) -> Result<f64> {
    let rows = Rows { tails: &events.tails, heads: &events.heads, weights: None };
    let windows = settings.tau + settings.ell + 1;
    let (series, _) = Series::new(nodes, false, rows, &events.windows, windows, ct)?;
    Ok(scan_statistic(&series, settings, ct)?.statistics[0])
}

fn dense_replicate(
    models: &[BlockModel; 2],
    settings: &ScanSettings,
    random: &mut Random,
    ct: &CancelToken,
) -> Result<[f64; 2]> {
    let past = std::iter::repeat_n(&models[0], settings.tau + settings.ell);
    let draw = |model| ct.check().map(|()| BitGraph::sample(model, random));
    dense_statistics(&past.chain(models).map(draw).collect::<Result<Vec<_>>>()?, settings, ct)
}

/// `graphs` are the past, and then the two endings.
fn dense_statistics(
    graphs: &[BitGraph],
    settings: &ScanSettings,
    ct: &CancelToken,
) -> Result<[f64; 2]> {
    let ScanSettings { tau, ell, them, .. } = *settings;
    let locality = |graph, counted: &[&BitGraph]| {
        bit_graph::locality(graph, counted, settings.locality.radius, ct)
    };
    let own = graphs.iter().filter(|_| !them).map(|graph| locality(graph, &[graph]));
    let own = own.collect::<Result<Vec<_>>>()?;
    let maximum = |now: usize| -> Result<f64> {
        let end = now.min(tau + ell);
        let windows = Vec::from_iter((end - tau..end).chain([now]));
        let rows = if them {
            locality(&graphs[now], &Vec::from_iter(windows.iter().map(|&t| &graphs[t])))?
        } else {
            let (own, windows) = (&own, &windows);
            (0..own[now].len()).flat_map(|v| windows.iter().map(move |&t| own[t][v])).collect()
        };
        let scores = rows.chunks(tau + 1).map(|row| z_score(row[tau], &row[..tau], tau));
        Ok(scores.fold(f64::MIN, f64::max))
    };
    let maxima = (tau..graphs.len()).map(maximum).collect::<Result<Vec<_>>>()?;
    Ok([ell, ell + 1].map(|ending| z_score(maxima[ending], &maxima[..ell], ell)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locality::{Locality, Mode};

    fn listed<'a>(graphs: impl Iterator<Item = &'a BitGraph>, nodes: u32) -> Events {
        let mut events = Events::default();
        for (window, graph) in (0..).zip(graphs) {
            for node in 0..nodes {
                events.heads.extend(graph.neighbours(node as usize));
                events.tails.resize(events.heads.len(), node);
            }
            events.windows.resize(events.heads.len(), window);
        }
        events
    }

    #[test]
    fn matrices_of_bits_agree_with_the_scan_kernels() {
        let (ct, mut random) = (CancelToken::default(), numbered_generator(1, 0));
        // The second needs two lines for a row.
        for (sizes, chance) in [([50, 20], 0.05), ([460, 70], 0.004)] {
            let model = BlockModel::new(&sizes, vec![chance, chance, chance, 0.1]).unwrap();
            let nodes = model.node_count();
            for (radius, tau, ell) in [(0, 1, 0), (0, 3, 2), (1, 0, 1), (1, 2, 0), (3, 2, 2)] {
                let draw = |_| BitGraph::sample(&model, &mut random);
                let graphs = Vec::from_iter((0..tau + ell + 2).map(draw));
                let (past, endings) = graphs.split_at(tau + ell);
                for them in [false, true] {
                    let locality = Locality { radius, mode: Mode::All, weighted: false };
                    let settings = ScanSettings { locality, them, tau, ell, keep_scores: false };
                    let found = dense_statistics(&graphs, &settings, &ct).unwrap();
                    for (found, ending) in found.into_iter().zip(endings) {
                        let events = listed(past.iter().chain([ending]), nodes as u32);
                        let expected = last_statistic(&events, nodes, &settings, &ct).unwrap();
                        assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_matrix_of_bits_has_the_edges_of_its_model() {
        let model = BlockModel::new(&[530, 70], vec![0.43, 0.0, 0.0, 1.0]).unwrap();
        let graph = BitGraph::sample(&model, &mut numbered_generator(2, 0));
        let ends: usize = (0..530).map(|node| graph.neighbours(node).len()).sum();
        assert!((ends as f64 / (530.0 * 529.0) - 0.43).abs() < 0.005);
        assert_eq!(graph.neighbours(599), Vec::from_iter(530..599));
    }
}
