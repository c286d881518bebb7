//! A cancellation token, through which a running kernel also reports its progress and asks for
//! memory. It is `ct` wherever it is passed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::parallel::lock;
use crate::memory::{Check, Need};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

/// On a cache line of its own, so that counting does not slow the checks.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    stage: Mutex<(&'static str, usize)>,
    done: Counter,
    check_memory: Option<Check>,
}

#[derive(Default)]
pub struct CancelToken {
    shared: Arc<Shared>,
    muted: bool,
}

impl CancelToken {
    pub fn checking_memory(check: Check) -> Self {
        let shared = Shared { check_memory: Some(check), ..Shared::default() };
        CancelToken { shared: Arc::new(shared), muted: false }
    }

    /// Fails if so much memory cannot be had. It sets none aside.
    pub(crate) fn reserve(&self, need: Need) -> Result<()> {
        self.shared.check_memory.map_or(Ok(()), |check| need.put_to(check))
    }

    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let (stage, total) = *lock(&self.shared.stage);
        let done = self.shared.done.0.load(Relaxed).min(total);
        Progress { stage, done, total }
    }

    /// Fails once it is cancelled. Cheap enough to call for every node.
    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        if self.shared.cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn report_stage(&self, stage: &'static str, total: usize) {
        if !self.muted {
            *lock(&self.shared.stage) = (stage, total);
            self.shared.done.0.store(0, Relaxed);
        }
    }

    pub(crate) fn report_steps(&self, steps: usize) {
        if !self.muted {
            self.shared.done.0.fetch_add(steps, Relaxed);
        }
    }

    /// For a kernel that is one step of a larger job: it can be cancelled, but reports nothing.
    pub(crate) fn muted(&self) -> CancelToken {
        CancelToken { shared: Arc::clone(&self.shared), muted: true }
    }
}
