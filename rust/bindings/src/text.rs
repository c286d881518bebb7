//! Columns of text, from Python lists and Arrow streams.

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use numpy::PyReadonlyArray1;
use oddgraph_core::Error;
use oddgraph_core::text::{self, Chunk, DateOrder};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyCapsule, PyList};
use serde::{Deserialize, Serialize};

use crate::doorway::{Array, InputError, Job, to_python};

/// A cell takes about as long as this many of the items of `Job::run_over`.
pub const ITEMS_PER_CELL: usize = 8;

#[pyclass(frozen, sequence, module = "oddgraph._core")]
#[derive(Serialize, Deserialize)]
pub struct Cells(pub text::Cells);

#[pymethods]
impl Cells {
    #[new]
    fn new(cells: Vec<PyBackedStr>) -> Self {
        Cells(cells.iter().collect())
    }

    /// The table has one column, of text.
    #[staticmethod]
    fn from_arrow(table: Bound<'_, PyAny>, job: Job) -> PyResult<Self> {
        let stream = open_stream(&table)?;
        job.run(|ct| {
            let mut chunks = Vec::new();
            for batch in stream {
                let batch = batch.map_err(unreadable)?;
                let cells = batch.columns().first().ok_or_else(|| unreadable("no column"))?;
                for start in (0..cells.len()).step_by(text::Cells::CHUNK) {
                    ct.check()?;
                    let cells = cells.slice(start, text::Cells::CHUNK.min(cells.len() - start));
                    let chunk = (cells.as_string_opt::<i32>().map(chunk_of))
                        .or_else(|| cells.as_string_opt::<i64>().map(chunk_of))
                        .or_else(|| cells.as_string_view_opt().map(chunk_of));
                    chunks.push(chunk.ok_or_else(|| unreadable(cells.data_type()))?);
                }
            }
            Ok(Cells(text::Cells(chunks)))
        })
    }

    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __getitem__(&self, row: usize) -> PyResult<&str> {
        self.0.get(row).ok_or_else(|| PyIndexError::new_err(row))
    }

    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, Vec::from_iter(self.0.iter()))
    }

    #[staticmethod]
    fn concatenated(columns: Vec<PyRef<Cells>>) -> Self {
        Cells(text::Cells(columns.iter().flat_map(|column| column.0.0.iter().cloned()).collect()))
    }

    fn take(&self, py: Python<'_>, rows: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let rows = rows.as_slice()?;
        Ok(Cells(py.detach(|| self.0.take(rows))))
    }

    /// Each cell, a space, and the other's cell. Empty if either is.
    fn joined(&self, other: &Cells) -> Self {
        let join = |(a, b): (&str, &str)| match a.is_empty() || b.is_empty() {
            true => String::new(),
            false => [a, b].join(" "),
        };
        Cells(self.0.iter().zip(other.0.iter()).map(join).collect())
    }

    fn currencies(&self) -> Self {
        Cells(self.0.iter().map(text::currency).collect())
    }

    fn zone_names(&self) -> Self {
        Cells(self.0.iter().map(text::zone_name).collect())
    }

    fn respelled(&self, job: Job) -> PyResult<(Vec<u32>, Vec<String>)> {
        job.run_over(ITEMS_PER_CELL * self.0.count(), |ct| text::respell(&self.0, ct))
    }

    fn formatted_dates(&self, format: &str, job: Job) -> PyResult<(Array<i64>, Array<u8>)> {
        let read = |ct: &_| text::read_formatted(&self.0, format, ct);
        let (values, forms) = job.run_over(ITEMS_PER_CELL * self.0.count(), read)?;
        Ok((Array(values), Array(forms)))
    }

    fn numbers(
        &self,
        decimal_comma: bool,
        blanks: Vec<String>,
        job: Job,
    ) -> PyResult<(Array<f64>, Array<u8>)> {
        let read = |ct: &_| text::read_numbers(&self.0, decimal_comma, &blanks, ct);
        let (values, forms) = job.run_over(ITEMS_PER_CELL * self.0.count(), read)?;
        Ok((Array(values), Array(forms)))
    }

    fn dates(&self, first: &str, job: Job) -> PyResult<(Array<i64>, Array<u8>)> {
        let order = match first {
            "day" => DateOrder::DayFirst,
            "month" => DateOrder::MonthFirst,
            "year" => DateOrder::YearFirst,
            other => return Err(InputError::new_err(format!("unknown order {other:?}"))),
        };
        let read = |ct: &_| text::read_dates(&self.0, order, ct);
        let (values, forms) = job.run_over(ITEMS_PER_CELL * self.0.count(), read)?;
        Ok((Array(values), Array(forms)))
    }
}

fn chunk_of<'a>(cells: impl IntoIterator<Item = Option<&'a str>>) -> Chunk {
    cells.into_iter().map(Option::unwrap_or_default).collect()
}

#[pyfunction]
pub fn canonical(id: &str) -> String {
    text::canonical(id).into_owned()
}

#[pyfunction]
pub fn is_mail(text: &str) -> bool {
    text::is_mail(text)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot read a column of text: {cause}"))
}

/// Reading Arrow's buffers in place spares a Python string for each cell.
#[allow(unsafe_code)]
fn open_stream(table: &Bound<'_, PyAny>) -> PyResult<RecordBatchStreamReader> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name holds a valid stream, which
    // its consumer may move out. `from_raw` does, and leaves a released stream for the capsule.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) };
    reader.map_err(|error| to_python(unreadable(error)))
}
