//! Locality and scan statistics (Priebe, Conroy, Marchette and Park, 2005). `locality` picks the
//! kernel for each job, and `docs/scan-statistics.md` states the rules.
//!
//! Checked against: `oddgraph.reference.locality` and `oddgraph.reference.scan_statistic`.

mod balls;
mod bit_parallel;
mod degree;
mod statistic;
mod triangles;
mod views;
mod walk;

use std::borrow::Cow;

use crate::util::error::require;
use crate::{CancelToken, Graph, Result, memory};
use balls::Balls;
pub(crate) use statistic::z_score;
pub use statistic::{Scan, ScanSettings, WindowScores, against_earlier, scan_statistic};

/// Which way a step follows a directed edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Out,
    In,
    All,
}

impl Mode {
    pub(crate) fn in_graph(self, graph: &Graph) -> Mode {
        if graph.is_directed() { self } else { Mode::All }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Locality {
    pub radius: u32,
    pub mode: Mode,
    pub weighted: bool,
}

/// A graph whose edges are counted, with its weights if they matter.
#[derive(Clone, Copy)]
struct Layer<'a> {
    edges: &'a [[u32; 2]],
    weights: Option<&'a [f64]>,
}

/// Asks a general kernel for the edges of each layer within the ball of each source.
#[derive(Clone, Copy)]
struct Query<'a> {
    balls: &'a Balls,
    layers: &'a [Layer<'a>],
    sources: &'a [u32],
    /// Of a row of the answer. The layers fill its last columns.
    width: usize,
}

/// Takes the ball of each source in `graph`, and counts the edges within it in each of `counted`.
///
/// Returns a row for each source (by default every node) with a value for each counted graph.
/// Counts stay below 2^53, so they are exact.
pub fn locality(
    graph: &Graph,
    counted: &[&Graph],
    sources: Option<&[u32]>,
    settings: Locality,
    ct: &CancelToken,
) -> Result<Vec<f64>> {
    let nodes = graph.node_count();
    let matches =
        |other: &&Graph| (other.node_count(), other.is_directed()) == (nodes, graph.is_directed());
    require!(!counted.is_empty() && counted.iter().all(matches), "the graphs do not match");
    let counted_edges: usize = counted.iter().map(|other| other.edges().len()).sum();
    require!(
        counted_edges <= u32::MAX as usize,
        "the windows compared at once hold over {} edges; use a smaller tau",
        u32::MAX
    );
    require!(
        sources.unwrap_or_default().iter().all(|&source| (source as usize) < nodes),
        "a chosen node is not in the graph"
    );
    memory::for_locality(graph, counted_edges, settings, ct)?;
    let layers = Vec::from_iter(counted.iter().map(|other| Layer {
        edges: other.edges(),
        weights: other.weights().filter(|_| settings.weighted),
    }));
    let mode = settings.mode.in_graph(graph);

    let select_rows = |values: Vec<f64>, rows: &[u32]| -> Vec<f64> {
        let row = |&row: &u32| &values[row as usize * layers.len()..][..layers.len()];
        rows.iter().flat_map(row).copied().collect()
    };

    if settings.radius == 0 {
        let values = degree::degrees(graph, &layers, mode, ct)?;
        return Ok(if let Some(sources) = sources { select_rows(values, sources) } else { values });
    }
    if let [layer] = layers[..]
        && std::ptr::eq(layer.edges, graph.edges())
        && (settings.radius, sources, layer.weights, graph.is_directed()) == (1, None, None, false)
    {
        return triangles::closed_neighbourhoods(graph, ct);
    }

    // Balls of radius 1 cost little to find twice, and the graph's own edges have a faster kernel.
    // It runs first, so that it does not push the balls out of the cache.
    let is_split = settings.radius == 1 && layers.len() > 1 && std::ptr::eq(counted[0], graph);
    let own = is_split.then(|| locality(graph, &[graph], sources, settings, ct)).transpose()?;
    let centres = sources.map_or_else(|| Cow::from_iter(0..nodes as u32), Cow::from);
    let balls = Balls::new(graph, mode, settings.radius, ct)?;
    let count = |chosen: &[Layer], sources: &[u32]| {
        let query = Query { balls: &balls, layers: chosen, sources, width: layers.len() };
        ct.report_stage("counting edges", sources.len());
        match bit_parallel::is_cheaper(query, ct)? {
            true => bit_parallel::count(query, ct),
            false => walk::count(query, ct),
        }
    };
    if let Some(own) = own {
        let mut values = count(&layers[1..], &centres)?;
        values.chunks_exact_mut(layers.len()).zip(own).for_each(|(row, own)| row[0] = own);
        return Ok(values);
    }
    if settings.radius == 1 {
        return count(&layers, &centres);
    }
    let (distinct, places) = balls::distinct_sources(&balls, &centres, ct)?;
    Ok(select_rows(count(&layers, &distinct)?, &places))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::{Random, on_threads};

    fn by_definition(
        graph: &Graph,
        layers: &[Layer],
        source: u32,
        radius: u32,
        mode: Mode,
    ) -> Vec<f64> {
        let mut inside = vec![false; graph.node_count()];
        inside[source as usize] = true;
        for _ in 0..radius {
            let before = inside.clone();
            for &[u, v] in graph.edges() {
                inside[v as usize] |= before[u as usize] && mode != Mode::In;
                inside[u as usize] |= before[v as usize] && mode != Mode::Out;
            }
        }
        let total = |layer: &Layer| -> f64 {
            let edges = layer.edges.iter().enumerate();
            let within = edges.filter(|(_, edge)| edge.iter().all(|&end| inside[end as usize]));
            within.map(|(i, _)| layer.weights.map_or(1.0, |weights| weights[i])).sum()
        };
        layers.iter().map(total).collect()
    }

    #[test]
    fn both_general_kernels_follow_the_definition() {
        let (mut random, ct) = (Random(7), CancelToken::default());
        // More sources than one batch holds, some of them twice.
        let sources: Vec<u32> = (0..600).map(|_| random.below(150)).collect();
        for (directed, mode, radius, rows) in [
            (false, Mode::All, 1, 900),
            (false, Mode::All, 2, 300),
            (true, Mode::Out, 3, 500),
            (true, Mode::In, 2, 900),
            (true, Mode::All, 9, 130),
        ] {
            let [now, past] = [rows, 700].map(|rows| random.graph(150, rows, directed));
            let plain = Layer { edges: now.edges(), weights: None };
            let weighted = Layer { edges: past.edges(), weights: past.weights() };
            let balls = Balls::new(&now, mode, radius, &ct).unwrap();
            for layers in [&[plain][..], &[weighted], &[plain, weighted, plain]] {
                let row = |&source: &u32| by_definition(&now, layers, source, radius, mode);
                let expected: Vec<f64> = sources.iter().flat_map(row).collect();
                let query = Query { balls: &balls, layers, sources: &sources, width: layers.len() };
                for kernel in [walk::count, bit_parallel::count] {
                    let values = on_threads(3, || kernel(query, &ct));
                    assert_eq!(values.unwrap(), expected);
                }
            }
        }
    }

    #[test]
    fn triangles_agree_with_the_walk() {
        // With long lists; and with ids past 16 bits, whose low halves collide.
        for (nodes, rows) in [(3000, 60_000), (200, 15_000), (140_000, 700_000)] {
            agree(&Random(9).graph(nodes, rows, false));
        }
    }

    fn agree(graph: &Graph) {
        let ct = CancelToken::default();
        let balls = Balls::new(graph, Mode::All, 1, &ct).unwrap();
        let layers = [Layer { edges: graph.edges(), weights: None }];
        let sources = &Vec::from_iter(0..graph.node_count() as u32);
        let expected =
            walk::count(Query { balls: &balls, layers: &layers, sources, width: 1 }, &ct);
        assert_eq!(on_threads(4, || triangles::closed_neighbourhoods(graph, &ct)), expected);
    }
}
