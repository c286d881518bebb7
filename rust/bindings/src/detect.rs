use numpy::{PyArray1, PyReadonlyArray1};
use oddgraph_core::detect::{self as kernel, Amount, Input, Role, Verdict};
use pyo3::prelude::*;

use crate::doorway::{InputError, Job};
use crate::graph::{Array, Attributes, Graph};

#[derive(IntoPyObject)]
pub struct Findings<'py> {
    score: Array<'py, f64>,
    verdicts: Verdicts<'py>,
    communities: Vec<Community>,
    rings: Vec<Vec<u32>>,
}

#[derive(IntoPyObject)]
struct Verdicts<'py> {
    kind: Array<'py, u32>,
    community: Array<'py, u32>,
    links: Array<'py, u32>,
    links_inside: Array<'py, u32>,
    links_alike: Array<'py, u32>,
    resembles: Array<'py, u32>,
    ring: Array<'py, u32>,
    amount: Array<'py, u32>,
    second_amount: Array<'py, u32>,
}

#[derive(IntoPyObject)]
struct Community {
    size: u32,
    cohesion: f64,
    /// The token, its share in the community, and its share overall.
    markers: Vec<(u32, f64, f64)>,
}

#[pyfunction]
pub fn detect<'py>(
    py: Python<'py>,
    graph: &Graph,
    attributes: &Attributes,
    amounts: Vec<(String, PyReadonlyArray1<f64>)>,
    second_side: Option<u32>,
    threshold: f64,
    job: Job,
) -> PyResult<Findings<'py>> {
    let amounts = amounts.iter().map(|(role, values)| {
        let role = match role.as_str() {
            "measurement" => Role::Measurement,
            "count" => Role::Count,
            "size" => Role::Size,
            other => return Err(InputError::new_err(format!("unknown role {other:?}"))),
        };
        Ok(Amount { role, values: values.as_slice()? })
    });
    let amounts = amounts.collect::<PyResult<Vec<_>>>()?;
    let input = Input {
        graph: &graph.inner,
        attributes: &attributes.inner,
        amounts: &amounts,
        second_side,
    };
    let kernel::Findings { verdicts, communities, rings } =
        job.run(py, |watch| kernel::detect(&input, threshold, watch))?;

    let column = |field: fn(&Verdict) -> u32| PyArray1::from_iter(py, verdicts.iter().map(field));
    let convert = |kernel::Community { size, cohesion, markers }| {
        let markers = markers.into_iter().map(|m| (m.token, m.share, m.overall)).collect();
        Community { size, cohesion, markers }
    };
    Ok(Findings {
        score: PyArray1::from_iter(py, verdicts.iter().map(|verdict| verdict.score)),
        verdicts: Verdicts {
            kind: column(|v| v.kind as u32),
            community: column(|v| v.community),
            links: column(|v| v.links),
            links_inside: column(|v| v.links_inside),
            links_alike: column(|v| v.links_alike),
            resembles: column(|v| v.resembles),
            ring: column(|v| v.ring),
            amount: column(|v| v.amounts[0]),
            second_amount: column(|v| v.amounts[1]),
        },
        communities: communities.into_iter().map(convert).collect(),
        rings,
    })
}
