use numpy::PyReadonlyArray1;
use oddgraph_core::detect::{self as kernel, Amount, Input, Role, Verdict};
use pyo3::prelude::*;

use crate::doorway::{Array, InputError, Job, columns};
use crate::graph::{Attributes, Graph};

#[derive(IntoPyObject)]
pub struct Findings {
    score: Array<f64>,
    verdicts: Verdicts,
    communities: Vec<Community>,
    rings: Vec<Vec<u32>>,
}

columns!(Verdicts of Verdict:
    kind, community, links, links_inside, links_alike, resembles, ring, amount, second_amount
);

#[derive(IntoPyObject)]
struct Community {
    size: u32,
    cohesion: f64,
    /// The token, its share in the community, and its share overall.
    markers: Vec<(u32, f64, f64)>,
}

#[pyfunction]
pub fn detect(
    graph: &Graph,
    attributes: &Attributes,
    amounts: Vec<(String, PyReadonlyArray1<f64>)>,
    second_side: Option<u32>,
    threshold: f64,
    job: Job,
) -> PyResult<Findings> {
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
        job.run(|ct| kernel::detect(&input, threshold, ct))?;

    let convert = |kernel::Community { size, cohesion, markers }| {
        let markers = markers.into_iter().map(|m| (m.token, m.share, m.overall)).collect();
        Community { size, cohesion, markers }
    };
    Ok(Findings {
        score: Array(verdicts.iter().map(|verdict| verdict.score).collect()),
        verdicts: Verdicts::of(&verdicts),
        communities: communities.into_iter().map(convert).collect(),
        rings,
    })
}
