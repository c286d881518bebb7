use oddgraph_core::mixedad::{self as kernel, Verdict};
use pyo3::prelude::*;

use crate::doorway::{Array, Job};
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

#[derive(IntoPyObject)]
struct Verdicts {
    kind: Array<u32>,
    community: Array<u32>,
    values_held: Array<u32>,
    links: Array<u32>,
    links_inside: Array<u32>,
}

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
        job.run(|cancel| kernel::mixedad(&graph.inner, &attributes.inner, &settings, cancel))?;

    let column = |field: fn(&Verdict) -> u32| Array(verdicts.iter().map(field).collect());
    let convert =
        |kernel::Community { size, principal, holders }| Community { size, principal, holders };
    Ok(Findings {
        verdicts: Verdicts {
            kind: column(|v| v.kind as u32),
            community: column(|v| v.community),
            values_held: column(|v| v.values_held),
            links: column(|v| v.links),
            links_inside: column(|v| v.links_inside),
        },
        communities: communities.into_iter().map(convert).collect(),
    })
}
