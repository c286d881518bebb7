//! Columns become their distinct values, ascending, and a code for each cell.

use numpy::{IntoPyArray, PyReadonlyArray1};
use oddgraph_core::text;
use oddgraph_core::util::factorize::{self, Numbered};
use pyo3::prelude::*;

use crate::doorway::Job;
use crate::graph::Array;
use crate::text::{Cells, ITEMS_PER_CELL};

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
        job.run_over(py, cells, |watch| factorize::factorize_integers(&columns, watch))?;
    Ok((labels.into_pyarray(py), to_arrays(py, codes)))
}

#[pyfunction]
pub fn factorize_text<'py>(
    py: Python<'py>,
    columns: Vec<PyRef<Cells>>,
    job: Job,
) -> PyResult<(Cells, Vec<Array<'py, u32>>)> {
    let columns = Vec::from_iter(columns.iter().map(|column| &column.0));
    let items = ITEMS_PER_CELL * columns.iter().map(|column| column.count()).sum::<usize>();
    let Numbered { labels, codes } =
        job.run_over(py, items, |watch| text::factorize_text(&columns, watch))?;
    Ok((Cells(labels), to_arrays(py, codes)))
}
