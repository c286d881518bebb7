use numpy::PyReadonlyArray1;
use oddgraph_core::events;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::doorway::{Array, Job, to_python};
use crate::graph::{EdgeArrays, RowArrays, edge_arrays};

#[pyclass(frozen, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub inner: events::Series,
    #[pyo3(get)]
    loops: usize,
    #[pyo3(get)]
    repeats: usize,
}

#[pymethods]
impl Series {
    #[new]
    fn new(
        nodes: usize,
        directed: bool,
        rows: RowArrays,
        window_of: PyReadonlyArray1<u32>,
        windows: usize,
        job: Job,
    ) -> PyResult<Self> {
        let (rows, window_of) = (rows.as_rows()?, window_of.as_slice()?);
        let (inner, cleaning) = job.run_over(windows.max(window_of.len()), |ct| {
            events::Series::new(nodes, directed, rows, window_of, windows, ct)
        })?;
        Ok(Series { inner, loops: cleaning.loops, repeats: cleaning.repeats })
    }

    /// Active nodes and edges, each summed over the windows.
    fn totals(&self) -> (usize, usize) {
        let windows = (0..self.inner.window_count()).filter_map(|t| self.inner.window(t));
        windows.fold((0, 0), |(nodes, edges), window| {
            (nodes + window.nodes.len(), edges + window.graph.edges().len())
        })
    }

    /// The edges of each window.
    fn sizes(&self) -> Array<i64> {
        let size = |t| self.inner.window(t).map_or(0, |window| window.graph.edges().len() as i64);
        Array((0..self.inner.window_count()).map(size).collect())
    }

    fn part(&self, first: usize, stop: usize) -> PyResult<Self> {
        let inner = self.inner.part(first..stop).map_err(to_python)?;
        Ok(Series { inner, loops: 0, repeats: 0 })
    }

    fn edges(&self, window: usize) -> EdgeArrays {
        match self.inner.window(window) {
            Some(window) => edge_arrays(&window.graph, |node| window.nodes[node as usize]),
            None => edge_arrays(&oddgraph_core::Graph::default(), |node| node),
        }
    }
}

impl Series {
    /// The size of a pass over it, for `Job::run_over`.
    pub fn items(&self) -> usize {
        self.totals().1.max(self.inner.window_count())
    }
}
