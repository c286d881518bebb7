use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1};
use oddgraph_core::scan::{self, Edges, Findings, Run, Values};
use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::{Deserialize, Serialize};

use crate::doorway::{Array, Job, to_python};
use crate::events::Series;
use crate::graph::{EdgeArrays, edge_arrays};

#[derive(FromPyObject)]
pub struct RunArguments<'py> {
    alpha: f64,
    period: u32,
    clean_until: Option<u64>,
    numbers: PyReadonlyArray1<'py, u64>,
    keys: PyReadonlyArray1<'py, u64>,
    is_ignored: Option<PyReadonlyArray1<'py, bool>>,
    phases: Option<PyReadonlyArray1<'py, u32>>,
}

impl RunArguments<'_> {
    fn as_run(&self) -> PyResult<Run<'_>> {
        Ok(Run {
            alpha: self.alpha,
            period: self.period,
            clean_until: self.clean_until,
            numbers: self.numbers.as_slice()?,
            keys: self.keys.as_slice()?,
            is_ignored: self.is_ignored.as_ref().map(|flags| flags.as_slice()).transpose()?,
            phases: self.phases.as_ref().map(|phases| phases.as_slice()).transpose()?,
        })
    }
}

/// A window's edges, and which are new.
type MarkedEdges = (EdgeArrays, Array<bool>);

fn marked(Edges { window, is_new }: &Edges) -> MarkedEdges {
    let edges = edge_arrays(&window.graph, |node| window.nodes[node as usize]);
    (edges, Array(is_new.clone()))
}

#[derive(IntoPyObject)]
struct Verdicts {
    score: Array<f64>,
    p_value: Array<f64>,
    alerts: Vec<Alert>,
}

fn verdicts(Findings { scores, p_values, alerts }: Findings) -> Verdicts {
    let alerts = alerts.into_iter().map(Alert).collect();
    Verdicts { score: Array(scores), p_value: Array(p_values), alerts }
}

#[pyclass(module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Engine(scan::Engine);

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (saved=None))]
    fn new(saved: Option<&[u8]>) -> PyResult<Self> {
        let restored = saved.map(scan::Engine::from_bytes).transpose().map_err(to_python)?;
        Ok(Engine(restored.unwrap_or_default()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| self.0.to_bytes()).map_err(to_python)?))
    }

    #[staticmethod]
    fn midstream() -> Self {
        Engine(scan::Engine::midstream())
    }

    #[getter]
    fn is_settled(&self) -> bool {
        self.0.is_settled()
    }

    /// The first, the last, and their number.
    #[getter]
    fn busy_windows(&self) -> (u64, u64, u64) {
        self.0.busy_windows()
    }

    fn judge(&mut self, series: &Series, run: RunArguments, job: Job) -> PyResult<Verdicts> {
        let run = run.as_run()?;
        let judge = |ct: &_| self.0.judge(&series.inner, &run, ct);
        Ok(verdicts(job.run_over(series.items(), judge)?))
    }

    fn remember(
        &mut self,
        series: &Series,
        run: RunArguments,
        job: Job,
    ) -> PyResult<(usize, Option<MarkedEdges>)> {
        let run = run.as_run()?;
        let (count, last) = job.run(|ct| self.0.remember(&series.inner, &run, ct))?;
        Ok((count, last.map(|edges| marked(&edges))))
    }

    fn digest(&mut self, series: &Series, run: RunArguments, job: Job) -> PyResult<Digest> {
        let run = run.as_run()?;
        job.run(|ct| self.0.digest(&series.inner, &run, ct)).map(Digest)
    }

    fn judge_digest(&mut self, digest: &Digest, run: RunArguments, job: Job) -> PyResult<Verdicts> {
        let run = run.as_run()?;
        Ok(verdicts(job.run(|ct| self.0.judge_digest(&digest.0, &run, ct))?))
    }
}

#[pyclass(frozen, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Digest(scan::Digest);

/// One alert. Its parts become Python objects only when they are asked for.
#[pyclass(frozen, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Alert(scan::Alert);

#[derive(IntoPyObject)]
struct Suspect {
    node: u32,
    score: f64,
    p_value: f64,
    measure: usize,
    values: Values,
    usual: Values,
}

#[pymethods]
impl Alert {
    #[getter]
    fn position(&self) -> usize {
        self.0.position
    }

    #[getter]
    fn incident(&self) -> u64 {
        self.0.incident
    }

    #[getter]
    fn suspects(&self) -> Vec<Suspect> {
        let convert = |&scan::Suspect { node, score, p_value, measure, values, usual }| Suspect {
            node,
            score,
            p_value,
            measure,
            values,
            usual,
        };
        self.0.suspects.iter().map(convert).collect()
    }

    #[getter]
    fn edges(&self) -> PyResult<MarkedEdges> {
        let absent = || PyAttributeError::new_err("an alert from a digest has no edges");
        Ok(marked(self.0.edges.as_ref().ok_or_else(absent)?))
    }
}

#[derive(IntoPyObject)]
pub struct History<'py> {
    values: Bound<'py, PyArray2<f64>>,
    values_if_new: Bound<'py, PyArray2<f64>>,
}

#[pyfunction]
pub fn measure_history<'py>(
    py: Python<'py>,
    series: &Series,
    node: u32,
    job: Job,
) -> PyResult<History<'py>> {
    let measure = |ct: &_| scan::measure_history(&series.inner, node, ct);
    let [values, values_if_new] = job.run_over(series.items(), measure)?.map(|rows| {
        let shape = [rows.len(), scan::MEASURES];
        rows.into_flattened().into_pyarray(py).reshape(shape)
    });
    Ok(History { values: values?, values_if_new: values_if_new? })
}

/// 7 and "7" have the same key.
#[pyfunction]
pub fn keys_of(ids: Vec<Bound<PyAny>>) -> PyResult<Array<u64>> {
    let key = |id: &Bound<PyAny>| Ok(scan::key_of_text(&id.str()?.to_cow()?));
    ids.iter().map(key).collect::<PyResult<_>>().map(Array)
}

#[pyfunction]
pub fn keys_within(
    parts: PyReadonlyArray1<u64>,
    keys: PyReadonlyArray1<u64>,
) -> PyResult<Array<u64>> {
    let pairs = parts.as_slice()?.iter().zip(keys.as_slice()?);
    Ok(Array(pairs.map(|(&part, &key)| scan::key_within(part, key)).collect()))
}
