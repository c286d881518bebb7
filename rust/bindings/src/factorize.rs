//! Columns become their distinct values, ascending, and a code for each cell.

use numpy::PyReadonlyArray1;
use oddgraph_core::text;
use oddgraph_core::util::factorize::{self, Factorized};
use pyo3::prelude::*;

use crate::doorway::{Array, Job};
use crate::text::{Cells, ITEMS_PER_CELL};

#[pyfunction]
pub fn factorize_integers(
    columns: Vec<PyReadonlyArray1<i64>>,
    job: Job,
) -> PyResult<(Array<i64>, Vec<Array<u32>>)> {
    let columns = columns.iter().map(|column| column.as_slice()).collect::<Result<Vec<_>, _>>()?;
    let cells = columns.iter().map(|column| column.len()).sum();
    let Factorized { labels, codes } =
        job.run_over(cells, |ct| factorize::factorize_integers(&columns, ct))?;
    Ok((Array(labels), codes.into_iter().map(Array).collect()))
}

#[pyfunction]
pub fn factorize_text(columns: Vec<PyRef<Cells>>, job: Job) -> PyResult<(Cells, Vec<Array<u32>>)> {
    let columns = Vec::from_iter(columns.iter().map(|column| &column.0));
    let items = ITEMS_PER_CELL * columns.iter().map(|column| column.count()).sum::<usize>();
    let Factorized { labels, codes } =
        job.run_over(items, |ct| text::factorize_text(&columns, ct))?;
    Ok((Cells(labels), codes.into_iter().map(Array).collect()))
}
