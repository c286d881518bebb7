//! Graphs and their attributes. Both are frozen and own their arrays.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use oddgraph_core::graph::attributes::{self, Cells, Field};
use oddgraph_core::{Lists, Rows};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::doorway::{Job, to_python};

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Tails, heads and weights.
pub type EdgeArrays<'py> = (Array<'py, u32>, Array<'py, u32>, Array<'py, f64>);

/// Tails, heads, and weights if there are any.
#[derive(FromPyObject)]
pub struct RowArrays<'py>(
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, u32>,
    Option<PyReadonlyArray1<'py, f64>>,
);

impl RowArrays<'_> {
    pub fn as_rows(&self) -> PyResult<Rows<'_>> {
        let weights = self.2.as_ref().map(|weights| weights.as_slice()).transpose()?;
        Ok(Rows { tails: self.0.as_slice()?, heads: self.1.as_slice()?, weights })
    }
}

pub fn edge_arrays<'py>(
    py: Python<'py>,
    graph: &oddgraph_core::Graph,
    id: impl Fn(u32) -> u32,
) -> EdgeArrays<'py> {
    let ends =
        |side: usize| PyArray1::from_iter(py, graph.edges().iter().map(|edge| id(edge[side])));
    let weights = (0..graph.edges().len()).map(|edge| graph.weight(edge));
    (ends(0), ends(1), PyArray1::from_iter(py, weights))
}

#[pyclass(frozen, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Graph {
    pub inner: oddgraph_core::Graph,
    #[pyo3(get)]
    loops: usize,
    #[pyo3(get)]
    repeats: usize,
}

#[pymethods]
impl Graph {
    #[new]
    fn new(
        py: Python<'_>,
        nodes: usize,
        directed: bool,
        rows: RowArrays,
        job: Job,
    ) -> PyResult<Self> {
        let rows = rows.as_rows()?;
        let (inner, cleaning) = job.run_over(py, nodes.max(rows.tails.len()), |watch| {
            oddgraph_core::Graph::new(nodes, directed, rows, watch)
        })?;
        Ok(Graph { inner, loops: cleaning.loops, repeats: cleaning.repeats })
    }

    #[getter]
    fn edge_count(&self) -> usize {
        self.inner.edges().len()
    }

    fn edges<'py>(&self, py: Python<'py>) -> EdgeArrays<'py> {
        edge_arrays(py, &self.inner, |node| node)
    }
}

/// The number of values, the codes, and for a bag the offsets of its rows.
type FieldArrays<'py> = (u32, PyReadonlyArray1<'py, u32>, Option<PyReadonlyArray1<'py, u32>>);

#[pyclass(frozen, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Attributes {
    pub inner: attributes::Attributes,
}

#[pymethods]
impl Attributes {
    #[new]
    fn new(py: Python<'_>, nodes: usize, fields: Vec<FieldArrays>, job: Job) -> PyResult<Self> {
        let fields = fields.iter().map(|(values, codes, offsets)| {
            let cells = match offsets {
                None => Cells::Single(codes.as_slice()?),
                Some(offsets) => Cells::Bag(
                    Lists::from_parts(offsets.to_vec()?, codes.to_vec()?).map_err(to_python)?,
                ),
            };
            Ok(Field { values: *values, cells })
        });
        let fields = fields.collect::<PyResult<Vec<_>>>()?;
        let inner = job.run(py, |watch| attributes::Attributes::new(nodes, &fields, watch))?;
        Ok(Attributes { inner })
    }

    fn select(&self, py: Python<'_>, nodes: PyReadonlyArray1<u32>, job: Job) -> PyResult<Self> {
        let nodes = nodes.as_slice()?;
        Ok(Attributes { inner: job.run(py, |watch| self.inner.reordered(nodes, watch))? })
    }

    fn tokens_of<'py>(
        &self,
        py: Python<'py>,
        nodes: PyReadonlyArray1<u32>,
        job: Job,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let nodes = nodes.as_slice()?;
        let (offsets, tokens) =
            job.run(py, |watch| self.inner.tokens_of(nodes, watch))?.into_parts();
        Ok((offsets.into_pyarray(py), tokens.into_pyarray(py)))
    }
}
