//! Delimited text and JSON, from the blocks of bytes that Python reads.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use oddgraph_core::text::{self, Fault, ReadOptions, Syntax};
use oddgraph_core::util::parallel::lock;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;

use crate::doorway::{Array, InputError, Job, to_python};
use crate::text::Cells;

pyo3::create_exception!(oddgraph._core, BadLine, pyo3::exceptions::PyValueError);

/// Calls into Python from the core's threads, and keeps the first error for the caller.
#[derive(Default)]
struct Callbacks(OnceLock<PyErr>);

impl Callbacks {
    fn call<T>(&self, body: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        Python::try_attach(body)?.map_err(|error| self.0.set(error)).ok()
    }

    fn blocks(&self, blocks: &Py<PyIterator>) -> impl Iterator<Item = PyBackedBytes> {
        let next = |py: Python| {
            let block = blocks.bind(py).clone().next().transpose()?;
            block.map(|block| Ok(block.extract::<PyBackedBytes>()?)).transpose()
        };
        std::iter::from_fn(move || self.call(next)?)
    }

    fn first_error_or<T>(self, outcome: PyResult<T>) -> PyResult<T> {
        self.0.into_inner().map_or(outcome, Err)
    }
}

#[derive(IntoPyObject)]
pub struct Table {
    rows: usize,
    labels: Cells,
    codes: Vec<Array<u32>>,
    texts: Vec<Cells>,
    lines: Vec<(usize, usize)>,
    repeated_headers: usize,
    ragged_rows: Vec<usize>,
}

#[derive(FromPyObject)]
pub struct ReadArguments {
    delimiter: char,
    comment: Option<char>,
    has_directives: bool,
    quotes: Option<bool>,
    skips_ragged: bool,
    width: usize,
    header: Vec<String>,
    ids: Vec<usize>,
    texts: Vec<usize>,
}

impl ReadArguments {
    fn checked(self) -> PyResult<ReadOptions> {
        let Self { has_directives, quotes, skips_ragged, width, header, ids, texts, .. } = self;
        let (delimiter, comment) = (ascii(self.delimiter)?, self.comment.map(ascii).transpose()?);
        let syntax =
            Syntax { delimiter, comment, has_directives, has_quotes: quotes != Some(false) };
        let doubts_quotes = quotes.is_none();
        Ok(ReadOptions { syntax, doubts_quotes, skips_ragged, width, header, ids, texts })
    }
}

/// Raises `BadLine(line, cause, cells)`, or what `blocks` does.
#[pyfunction]
pub fn read_delimited(
    blocks: Py<PyIterator>,
    settings: ReadArguments,
    job: Job,
) -> PyResult<Table> {
    let options = settings.checked()?;
    let python = Callbacks::default();
    let outcome = job.run(|ct| text::read_delimited(python.blocks(&blocks), &options, ct));
    let outcome = python.first_error_or(outcome);
    let text::Table { rows, ids, texts, lines, repeated_headers, ragged_rows } =
        outcome?.map_err(bad_line)?;
    let (labels, codes) = (Cells(ids.labels), ids.codes.into_iter().map(Array).collect());
    let texts = texts.into_iter().map(Cells).collect();
    Ok(Table { rows, labels, codes, texts, lines, repeated_headers, ragged_rows })
}

fn bad_line((line, fault): (usize, Fault)) -> PyErr {
    BadLine::new_err(match fault {
        Fault::NotUtf8 => (line, "encoding", Vec::new()),
        Fault::OpenQuote => (line, "quote", Vec::new()),
        Fault::RowsInQuotes => (line, "rows in quotes", Vec::new()),
        Fault::OtherHeader => (line, "header", Vec::new()),
        Fault::Ragged(cells) => (line, "width", cells),
    })
}

#[pyfunction]
pub fn first_rows(
    text: &str,
    delimiter: char,
    quotes: bool,
    most: usize,
) -> PyResult<Vec<text::Row>> {
    Ok(text::first_rows(text, ascii(delimiter)?, quotes, most))
}

#[pyfunction]
pub fn record_ends(text: &str, delimiter: char) -> PyResult<Vec<usize>> {
    let delimiter = ascii(delimiter)?;
    let syntax = Syntax { delimiter, comment: None, has_directives: false, has_quotes: true };
    Ok(text::record_ends(text, syntax))
}

fn ascii(mark: char) -> PyResult<u8> {
    let refusal = || InputError::new_err(format!("{mark:?} is not an ASCII character"));
    mark.is_ascii().then_some(mark as u8).ok_or_else(refusal)
}

#[derive(IntoPyObject)]
pub struct JsonColumn {
    name: String,
    rows: Array<u32>,
    cells: Cells,
    kinds: Array<u8>,
}

#[derive(IntoPyObject)]
pub struct JsonTable {
    rows: usize,
    columns: Vec<JsonColumn>,
    blank_lines: Array<u32>,
    bad_rows: Array<u32>,
    is_undecodable: bool,
}

/// `is_wanted` is asked once about each dotted path.
#[pyfunction]
pub fn read_json_lines(
    blocks: Py<PyIterator>,
    is_wanted: Py<PyAny>,
    skips_bad: bool,
    job: Job,
) -> PyResult<JsonTable> {
    let (python, answers) = (Callbacks::default(), Mutex::new(HashMap::new()));
    let ask = |path: &str| python.call(|py| is_wanted.bind(py).call1((path,))?.is_truthy());
    let is_wanted = |path: &str| {
        *lock(&answers).entry(path.to_owned()).or_insert_with(|| ask(path)) == Some(true)
    };
    let read =
        job.run(|ct| text::read_json_lines(python.blocks(&blocks), is_wanted, skips_bad, ct));
    let table = python.first_error_or(read)?;
    let columns = table.columns.into_iter().map(|(name, own)| JsonColumn {
        name,
        rows: Array(own.rows),
        cells: Cells(own.cells),
        kinds: Array(own.kinds),
    });
    Ok(JsonTable {
        rows: table.rows,
        columns: columns.collect(),
        blank_lines: Array(table.blank_lines),
        bad_rows: Array(table.bad_rows),
        is_undecodable: table.is_undecodable,
    })
}

#[pyclass(module = "oddgraph._core")]
pub struct Framer(text::Framer);

#[pymethods]
impl Framer {
    #[new]
    fn new(wanted: Option<Vec<String>>) -> Self {
        Framer(text::Framer::new(wanted))
    }

    fn feed(&mut self, py: Python<'_>, block: &[u8]) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.feed(block)).map_err(to_python)
    }

    #[getter]
    fn samples(&self) -> Vec<(Vec<String>, String)> {
        self.0.samples.clone()
    }

    #[getter]
    fn is_complete(&self) -> bool {
        self.0.is_complete()
    }
}
