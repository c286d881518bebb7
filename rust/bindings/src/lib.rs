//! `oddgraph._core`: translation only. `python/oddgraph/_core.pyi` states the types.

mod detect;
mod doorway;
mod events;
mod factorize;
mod files;
mod graph;
mod locality;
mod mixedad;
mod pickling;
mod scan;
mod simulate;
mod text;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        detect::detect,
        events::Series,
        factorize::{factorize_integers, factorize_text},
        files::{BadLine, Framer, first_rows, read_delimited, read_json_lines, record_ends},
        graph::{Attributes, Graph},
        locality::{against_earlier, locality, scan_statistic},
        mixedad::mixedad,
        scan::{Alert, Digest, Engine, keys_of, keys_within, measure_history},
        simulate::{block_edges, replicate_statistics},
        text::{Cells, canonical, is_mail},
    };

    #[pymodule_export]
    const VERSION: &str = crate::pickling::VERSION;
    #[pymodule_export]
    const FORMULA_STARTS: [char; 6] = oddgraph_core::text::FORMULA_STARTS;
    #[pymodule_export]
    const MEASURES: [&str; 7] = oddgraph_core::scan::MEASURE_NAMES;
    #[pymodule_export]
    const PAIR_MEMORY: u64 = oddgraph_core::scan::PAIR_MEMORY;
    #[pymodule_export]
    const LEAST_CHECKED_BYTES: usize = oddgraph_core::memory::LEAST_CHECKED_BYTES;
    #[pymodule_export]
    const MAX_EDGES: usize = oddgraph_core::MAX_EDGES;
    #[pymodule_export]
    const MAX_NODES: usize = oddgraph_core::MAX_NODES;
    #[pymodule_export]
    const MAX_WEIGHT: f64 = oddgraph_core::MAX_WEIGHT;
    #[pymodule_export]
    const MAX_WINDOWS: usize = oddgraph_core::events::MAX_WINDOWS;

    /// The module is private, and its stub would have to list every name a second time.
    #[pymodule_init]
    fn without_all(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        pyo3::types::PyAnyMethods::delattr(module.as_any(), "__all__")
    }
}
