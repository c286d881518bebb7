//! Graphs and their attributes. Both are frozen and own their arrays.

use numpy::{PyArrayMethods, PyReadonlyArray1};
use oddgraph_core::graph::attributes::{self, Codes, Field};
use oddgraph_core::{Lists, Rows, memory};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::doorway::{Array, Job, to_python, token};

/// Tails, heads and weights.
pub type EdgeArrays = (Array<u32>, Array<u32>, Array<f64>);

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

pub fn edge_arrays(graph: &oddgraph_core::Graph, id: impl Fn(u32) -> u32) -> EdgeArrays {
    let ends = |side: usize| Array(graph.edges().iter().map(|edge| id(edge[side])).collect());
    let weights = (0..graph.edges().len()).map(|edge| graph.weight(edge));
    (ends(0), ends(1), Array(weights.collect()))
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
    fn new(nodes: usize, directed: bool, rows: RowArrays, job: Job) -> PyResult<Self> {
        let rows = rows.as_rows()?;
        let (inner, cleaning) = job.run_over(nodes.max(rows.tails.len()), |ct| {
            oddgraph_core::Graph::new(nodes, directed, rows, ct)
        })?;
        Ok(Graph { inner, loops: cleaning.loops, repeats: cleaning.repeats })
    }

    #[getter]
    fn edge_count(&self) -> usize {
        self.inner.edges().len()
    }

    fn edges(&self) -> PyResult<EdgeArrays> {
        memory::for_edge_arrays(&self.inner, &token()).map_err(to_python)?;
        Ok(edge_arrays(&self.inner, |node| node))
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
    fn new(nodes: usize, fields: Vec<FieldArrays>, job: Job) -> PyResult<Self> {
        let fields = fields.iter().map(|(values, codes, offsets)| {
            let codes = match offsets {
                None => Codes::Single(codes.as_slice()?),
                Some(offsets) => Codes::Bag(
                    Lists::from_parts(offsets.to_vec()?, codes.to_vec()?).map_err(to_python)?,
                ),
            };
            Ok(Field { values: *values, codes })
        });
        let fields = fields.collect::<PyResult<Vec<_>>>()?;
        let inner = job.run(|ct| attributes::Attributes::new(nodes, &fields, ct))?;
        Ok(Attributes { inner })
    }

    fn select(&self, nodes: PyReadonlyArray1<u32>, job: Job) -> PyResult<Self> {
        let nodes = nodes.as_slice()?;
        Ok(Attributes { inner: job.run(|ct| self.inner.reordered(nodes, ct))? })
    }

    fn tokens_of(
        &self,
        nodes: PyReadonlyArray1<u32>,
        job: Job,
    ) -> PyResult<(Array<u32>, Array<u32>)> {
        let nodes = nodes.as_slice()?;
        let (offsets, tokens) = job.run(|ct| self.inner.tokens_of(nodes, ct))?.into_parts();
        Ok((Array(offsets), Array(tokens)))
    }
}
