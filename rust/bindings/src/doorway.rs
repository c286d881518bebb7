//! The one way into the core: releases the GIL, watches for Ctrl-C, reports progress and
//! converts errors.

use std::convert::Infallible;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use numpy::{Element, PyArray1};
use oddgraph_core::{CancelToken, Error, Progress, Result};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pyo3::import_exception!(oddgraph, InputError);

const POLL: Duration = Duration::from_millis(50);
const FEW_ITEMS: usize = 1 << 15;

/// How to run a kernel: on how many threads, and whom to call with `(stage, done, total)`.
#[derive(FromPyObject)]
pub struct Job<'py> {
    threads: usize,
    progress: Bound<'py, PyAny>,
}

impl Job<'_> {
    pub fn run<T: Send>(
        &self,
        kernel: impl FnOnce(&CancelToken) -> Result<T> + Send,
    ) -> PyResult<T> {
        let (py, report) = (self.progress.py(), self.progress.as_unbound());
        let pool = pool(py, self.threads)?;
        let ct = &CancelToken::default();
        // Only the main thread sees signals, so it waits here while the pool works.
        let outcome = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                scope.spawn(move |_| drop(sender.send(kernel(ct))));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Ok(outcome) => return Ok(outcome),
                        // The kernel panicked, and the scope raises that as it ends.
                        Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::Interrupted)),
                        Err(RecvTimeoutError::Timeout) => {
                            poll(report, ct.progress()).inspect_err(|_| ct.cancel())?;
                        }
                    }
                }
            })
        });
        outcome.and_then(|result: Result<T>| result.map_err(to_python))
    }

    /// For a kernel whose time grows about as `items` does. A short one runs on the calling thread,
    /// since handing it over and waking up again would take as long.
    pub fn run_over<T: Send>(
        &self,
        items: usize,
        kernel: impl FnOnce(&CancelToken) -> Result<T> + Send,
    ) -> PyResult<T> {
        if items > FEW_ITEMS {
            return self.run(kernel);
        }
        self.progress.py().detach(|| kernel(&CancelToken::default())).map_err(to_python)
    }
}

fn poll(report: &Py<PyAny>, Progress { stage, done, total }: Progress) -> PyResult<()> {
    // A daemon thread may still be here when the interpreter shuts down.
    let polled = Python::try_attach(|py| {
        py.check_signals()?;
        if total > 0 && !report.is_none(py) {
            report.call1(py, (stage, done, total))?;
        }
        Ok(())
    });
    polled.unwrap_or(Ok(()))
}

/// Becomes a NumPy array on its way out, without a copy.
pub struct Array<T>(pub Vec<T>);

impl<'py, T: Element> IntoPyObject<'py> for Array<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, PyArray1<T>>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> std::result::Result<Self::Output, Infallible> {
        Ok(PyArray1::from_vec(py, self.0))
    }
}

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::Input(message) => InputError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}

/// Pools are kept by process id, because a forked child inherits none of their threads. It never
/// drops the pools of its parent, whose locks may have been held at the fork.
fn pool(_holding_the_gil: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    type Key = (u32, usize);
    // Python forks only while it holds the GIL, so no child inherits this lock closed.
    static POOLS: Mutex<Vec<(Key, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    // A pool serves one call at a time, so that calls from several threads do not queue.
    let idle = pools.iter().find(|(other, pool)| *other == key && Arc::strong_count(pool) == 1);
    if let Some((_, pool)) = idle {
        return Ok(Arc::clone(pool));
    }
    let builder =
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("oddgraph-{i}"));
    let pool = Arc::new(builder.build().map_err(|error| PyOSError::new_err(error.to_string()))?);
    pools.push((key, Arc::clone(&pool)));
    Ok(pool)
}

/// Declares a dict with an array for each of some fields of a row.
macro_rules! columns {
    ($name:ident of $row:ty: $($field:ident),*) => {
        #[derive(IntoPyObject)]
        struct $name { $($field: Array<u32>),* }

        impl $name {
            fn of(rows: &[$row]) -> Self {
                $name { $($field: Array(rows.iter().map(|row| row.$field as u32).collect())),* }
            }
        }
    };
}
pub(crate) use columns;
