//! Pickles pass the core's objects to other processes that run the same version.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::doorway::InputError;
use crate::events::Series;
use crate::graph::{Attributes, Graph};
use crate::scan::{Alert, Digest, Engine};
use crate::text::Cells;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

macro_rules! picklable {
    ($($class:ident),*) => {$(
        #[pymethods]
        impl $class {
            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
                let bytes = py.detach(|| postcard::to_stdvec(&(VERSION, self))).map_err(damaged)?;
                Ok((py.get_type::<Self>().getattr("_unpack")?, (PyBytes::new(py, &bytes),)))
            }

            #[staticmethod]
            fn _unpack(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
                let value = without_version(bytes)?;
                py.detach(|| postcard::from_bytes(value)).map_err(damaged)
            }
        }
    )*};
}

picklable!(Alert, Attributes, Cells, Digest, Engine, Graph, Series);

fn without_version(bytes: &[u8]) -> PyResult<&[u8]> {
    let (version, value): (&str, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
    let refusal = || format!("this is oddgraph {VERSION}; {version} made that object");
    if version == VERSION { Ok(value) } else { Err(InputError::new_err(refusal())) }
}

fn damaged(error: postcard::Error) -> PyErr {
    InputError::new_err(format!("cannot pass an object between processes: {error}"))
}
