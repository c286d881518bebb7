//! Numbers columns of integers.

use numpy::{IntoPyArray, PyReadonlyArray1};
use oddgraph_core::labels::{self, Numbered};
use pyo3::prelude::*;

use crate::doorway::Job;
use crate::graph::Array;

pub fn to_arrays(py: Python<'_>, codes: Vec<Vec<u32>>) -> Vec<Array<'_, u32>> {
    codes.into_iter().map(|column| column.into_pyarray(py)).collect()
}

#[pyfunction]
pub fn factorize_integers<'py>(
    py: Python<'py>,
    columns: Vec<PyReadonlyArray1<i64>>,
    job: Job,
) -> PyResult<(Array<'py, i64>, Vec<Array<'py, u32>>)> {
    let columns = columns.iter().map(|column| column.as_slice()).collect::<Result<Vec<_>, _>>()?;
    let cells = columns.iter().map(|column| column.len()).sum();
    let Numbered { labels, codes } =
        job.run_over(py, cells, |watch| labels::factorize_integers(&columns, watch))?;
    Ok((labels.into_pyarray(py), to_arrays(py, codes)))
}
