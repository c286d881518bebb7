use oddgraph_core::simulate::{self, BlockModel};
use pyo3::prelude::*;

use crate::doorway::{Array, Job};
use crate::locality::ScanArguments;

/// Tails, heads and windows.
type EventArrays = (Array<u32>, Array<u32>, Array<u32>);

#[pyfunction]
pub fn block_edges(
    sizes: Vec<u32>,
    chances: Vec<f64>,
    first: usize,
    stop: usize,
    seed: u64,
    job: Job,
) -> PyResult<EventArrays> {
    let events = job.run(|ct| {
        let model = BlockModel::new(&sizes, chances)?;
        simulate::sample_series(&model, first..stop, seed, ct)
    })?;
    Ok((Array(events.tails), Array(events.heads), Array(events.windows)))
}

/// The statistic under the null and then the alternative, replicate after replicate.
#[pyfunction]
#[allow(clippy::too_many_arguments)]
pub fn replicate_statistics(
    sizes: Vec<u32>,
    null: Vec<f64>,
    alternative: Vec<f64>,
    settings: ScanArguments,
    first: usize,
    stop: usize,
    seed: u64,
    job: Job,
) -> PyResult<Array<f64>> {
    let settings = settings.parse()?;
    let statistics = job.run(|ct| {
        let models = [BlockModel::new(&sizes, null)?, BlockModel::new(&sizes, alternative)?];
        simulate::replicate_statistics(&models, &settings, first..stop, seed, ct)
    })?;
    Ok(Array(statistics.into_flattened()))
}
