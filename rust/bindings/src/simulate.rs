use numpy::IntoPyArray;
use oddgraph_core::simulate::{self, BlockModel};
use pyo3::prelude::*;

use crate::doorway::Job;
use crate::graph::Array;
use crate::locality::ScanArguments;

/// Tails, heads and windows.
type EventArrays<'py> = (Array<'py, u32>, Array<'py, u32>, Array<'py, u32>);

#[pyfunction]
pub fn block_edges<'py>(
    py: Python<'py>,
    sizes: Vec<u32>,
    chances: Vec<f64>,
    first: usize,
    stop: usize,
    seed: u64,
    job: Job,
) -> PyResult<EventArrays<'py>> {
    let events = job.run(py, |watch| {
        let model = BlockModel::new(&sizes, chances)?;
        simulate::sample_series(&model, first..stop, seed, watch)
    })?;
    Ok((
        events.tails.into_pyarray(py),
        events.heads.into_pyarray(py),
        events.windows.into_pyarray(py),
    ))
}

/// The statistic under the null and then the alternative, replicate after replicate.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn replicate_statistics<'py>(
    py: Python<'py>,
    sizes: Vec<u32>,
    null: Vec<f64>,
    alternative: Vec<f64>,
    settings: ScanArguments,
    first: usize,
    stop: usize,
    seed: u64,
    job: Job,
) -> PyResult<Array<'py, f64>> {
    let settings = settings.parse()?;
    let statistics = job.run(py, |watch| {
        let models = [BlockModel::new(&sizes, null)?, BlockModel::new(&sizes, alternative)?];
        simulate::replicate_statistics(&models, &settings, first..stop, seed, watch)
    })?;
    Ok(statistics.into_flattened().into_pyarray(py))
}
