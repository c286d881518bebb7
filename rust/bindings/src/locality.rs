use numpy::PyReadonlyArray1;
use oddgraph_core::locality::{self as kernel, Locality, Mode, Scan, ScanSettings};
use pyo3::prelude::*;

use crate::doorway::{Array, InputError, Job};
use crate::events::Series;
use crate::graph::Graph;

#[derive(FromPyObject)]
pub struct LocalityArguments {
    k: u32,
    mode: String,
    weighted: bool,
}

impl LocalityArguments {
    fn parse(&self) -> PyResult<Locality> {
        let mode = match self.mode.as_str() {
            "out" => Mode::Out,
            "in" => Mode::In,
            "all" => Mode::All,
            other => return Err(InputError::new_err(format!("unknown mode {other:?}"))),
        };
        Ok(Locality { radius: self.k, mode, weighted: self.weighted })
    }
}

#[derive(FromPyObject)]
pub struct ScanArguments {
    locality: LocalityArguments,
    them: bool,
    tau: usize,
    ell: usize,
    keep_scores: bool,
}

impl ScanArguments {
    pub fn parse(&self) -> PyResult<ScanSettings> {
        let Self { them, tau, ell, keep_scores, .. } = *self;
        Ok(ScanSettings { locality: self.locality.parse()?, them, tau, ell, keep_scores })
    }
}

#[pyfunction]
pub fn locality(
    graph: &Graph,
    counted: &Graph,
    sources: Option<PyReadonlyArray1<u32>>,
    settings: LocalityArguments,
    job: Job,
) -> PyResult<Array<f64>> {
    let settings = settings.parse()?;
    let sources = sources.as_ref().map(|sources| sources.as_slice()).transpose()?;
    // Every ball may hold every edge, so an edge counts as many items.
    let edges = graph.inner.edges().len().max(counted.inner.edges().len());
    let items = 64 * edges + graph.inner.node_count() + sources.map_or(0, <[u32]>::len);
    let values = job.run_over(items, |ct| {
        kernel::locality(&graph.inner, &[&counted.inner], sources, settings, ct)
    })?;
    Ok(Array(values))
}

#[derive(IntoPyObject)]
pub struct Findings {
    timeline: Timeline,
    scores: NodeScores,
}

/// Without the warm-up.
#[derive(IntoPyObject)]
struct Timeline {
    stat: Array<f64>,
    maximum: Array<f64>,
    node: Array<u32>,
}

/// Each scored window lists the next of `counts` nodes.
#[derive(IntoPyObject)]
struct NodeScores {
    counts: Array<u32>,
    nodes: Array<u32>,
    scores: Array<f64>,
}

#[pyfunction]
pub fn scan_statistic(series: &Series, settings: ScanArguments, job: Job) -> PyResult<Findings> {
    let settings = settings.parse()?;
    let Scan { windows, statistics } =
        job.run(|ct| kernel::scan_statistic(&series.inner, &settings, ct))?;
    let timeline = Timeline {
        stat: Array(statistics),
        maximum: Array(windows.iter().map(|window| window.maximum).collect()),
        node: Array(windows.iter().map(|window| window.node).collect()),
    };
    // Arrays that grew by doubling could reserve twice what was checked.
    let len = windows.iter().map(|window| window.node_scores.len()).sum();
    let mut listed = (Vec::with_capacity(len), Vec::with_capacity(len));
    listed.extend(windows.iter().flat_map(|window| &window.node_scores).copied());
    let scores = NodeScores {
        counts: Array(windows.iter().map(|own| own.node_scores.len() as u32).collect()),
        nodes: Array(listed.0),
        scores: Array(listed.1),
    };
    Ok(Findings { timeline, scores })
}

#[pyfunction]
pub fn against_earlier(
    maxima: PyReadonlyArray1<f64>,
    ell: usize,
    job: Job,
) -> PyResult<Array<f64>> {
    let maxima = maxima.as_slice()?;
    job.run(|ct| kernel::against_earlier(maxima, ell, ct)).map(Array)
}
