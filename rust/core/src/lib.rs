//! The kernels of oddgraph. Nodes are dense `u32` ids, and ties go to the lowest.
//!
//! Work runs on the current rayon pool, if there is one, and no result depends on its size.

/// Compiles a function once per instruction set, and picks one at run time.
/// What it calls in a hot loop must be `#[inline(always)]` to share the gain.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}

pub mod detect;
pub mod events;
pub mod graph;
pub mod locality;
pub mod memory;
pub mod mixedad;
pub mod scan;
pub mod simulate;
pub mod text;
pub mod util;

pub use graph::{Cleaning, Graph, MAX_EDGES, MAX_NODES, MAX_WEIGHT, Rows};
pub use util::cancel::{CancelToken, Progress};
pub use util::error::{Error, Result};
pub use util::lists::Lists;
use util::parallel;
