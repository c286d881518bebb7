//! The one way into the core: releases the GIL, watches for Ctrl-C, reports progress,
//! passes on requests for memory and converts errors.

use std::convert::Infallible;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use numpy::{Element, PyArray1};
use oddgraph_core::memory::{Need, can_allocate};
use oddgraph_core::util::parallel;
use oddgraph_core::{CancelToken, Error, Progress, Result};
use pyo3::exceptions::PyKeyboardInterrupt;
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
        let ct = &token();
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
        self.progress.py().detach(|| kernel(&token())).map_err(to_python)
    }
}

pub fn token() -> CancelToken {
    CancelToken::checking_memory(require_memory)
}

/// Python knows the platform, and has the words. Any of a pool's threads may ask.
fn require_memory(&Need { bytes, job, sizes, remedy }: &Need) -> Result<()> {
    let arguments = (bytes, job, sizes, remedy, parallel::threads());
    let answer = Python::try_attach(|py| {
        let module = py.import("oddgraph._util.memory");
        match module.and_then(|module| module.call_method1("require_memory", arguments)) {
            Ok(_) => Ok(()),
            Err(error) if error.is_instance_of::<PyKeyboardInterrupt>(py) => {
                Err(Error::Interrupted)
            }
            Err(error) if error.is_instance_of::<InputError>(py) => {
                Err(Error::Input(error.value(py).to_string()))
            }
            // With no memory left, even the look-up fails.
            Err(error) => {
                Err(Error::Input(format!("cannot tell how much memory is free ({error})")))
            }
        }
    });
    answer.unwrap_or(Ok(()))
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
fn pool(py: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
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
    let pool = Arc::new(start_pool(py, threads).map_err(|cause| {
        InputError::new_err(format!(
            "cannot start a thread ({cause}); allow more memory or processes, or lower n_jobs"
        ))
    })?);
    pools.push((key, Arc::clone(&pool)));
    Ok(pool)
}

fn start_pool(py: Python<'_>, threads: usize) -> std::result::Result<ThreadPool, String> {
    const FOR_A_STACK: usize = 3 << 20;
    // PyO3 panics if it cannot import this when a thread first needs it.
    py.get_type::<InputError>();
    // A thread that gets its stack but nothing more aborts the process, so try for the room first.
    if !can_allocate(threads * FOR_A_STACK) {
        return Err("out of memory".into());
    }
    let builder =
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("oddgraph-{i}"));
    let pool = builder.build().map_err(|error| error.to_string())?;
    // Each thread reserves its heap as it starts, which must be before the free memory is counted.
    pool.broadcast(|_| ());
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
