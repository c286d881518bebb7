//! Pickles pass the core's objects to other processes.

use oddgraph_core::util::serialise;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::doorway::to_python;
use crate::events::Series;
use crate::graph::{Attributes, Graph};
use crate::scan::{Alert, Digest, Engine};
use crate::text::Cells;

type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

macro_rules! picklable {
    ($($class:ident),*) => {$(
        #[pymethods]
        impl $class {
            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
                let bytes = py.detach(|| serialise::pack(self)).map_err(to_python)?;
                Ok((py.get_type::<Self>().getattr("_unpack")?, (PyBytes::new(py, &bytes),)))
            }

            #[staticmethod]
            fn _unpack(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
                py.detach(|| serialise::unpack(bytes)).map_err(to_python)
            }
        }
    )*};
}

picklable!(Alert, Attributes, Cells, Digest, Engine, Graph, Series);
