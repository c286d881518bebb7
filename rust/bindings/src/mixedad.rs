use oddgraph_core::mixedad::{self as kernel, Verdict};
use pyo3::prelude::*;

use crate::doorway::{Array, Job, columns};
use crate::graph::{Attributes, Graph};

#[derive(FromPyObject)]
pub struct Settings {
    alpha: f64,
    theta: f64,
    gamma: f64,
    merge_overlap: f64,
    min_size: usize,
}

#[derive(IntoPyObject)]
pub struct Findings {
    verdicts: Verdicts,
    communities: Vec<Community>,
}

columns!(Verdicts of Verdict: kind, community, values_held, links, links_inside);

#[derive(IntoPyObject)]
struct Community {
    size: u32,
    principal: Vec<u32>,
    holders: Vec<u32>,
}

#[pyfunction]
pub fn mixedad(
    graph: &Graph,
    attributes: &Attributes,
    settings: Settings,
    job: Job,
) -> PyResult<Findings> {
    let Settings { alpha, theta, gamma, merge_overlap, min_size } = settings;
    let settings = kernel::Settings { alpha, theta, gamma, merge_overlap, min_size };
    let kernel::Findings { verdicts, communities } =
        job.run(|ct| kernel::mixedad(&graph.inner, &attributes.inner, &settings, ct))?;

    let convert =
        |kernel::Community { size, principal, holders }| Community { size, principal, holders };
    Ok(Findings {
        verdicts: Verdicts::of(&verdicts),
        communities: communities.into_iter().map(convert).collect(),
    })
}
