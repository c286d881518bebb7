//! Loops whose threads each build their scratch space once.
//!
//! rayon's own `for_each_init` builds it once per split, which is too often for arrays as long
//! as the graph. Outside a pool, all that is here runs on the calling thread alone.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;

pub fn threads() -> usize {
    rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads())
}

pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if threads() > 1 { rayon::join(a, b) } else { (a(), b()) }
}

#[inline]
pub fn sort_by<T: Send>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering + Sync) {
    if items.len() > 4096 && threads() > 1 {
        items.par_sort_unstable_by(order);
    } else {
        items.sort_unstable_by(order);
    }
}

/// Calls `body(scratch, job)` for every job, and returns the scratch spaces that were used.
pub fn for_each<Job, Scratch: Send>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    new_scratch: impl Fn() -> Scratch + Sync,
    body: impl Fn(&mut Scratch, Job) -> Result<()> + Sync,
) -> Result<Vec<Scratch>> {
    let workers = threads().min(jobs.len());
    let queue = Mutex::new(jobs);
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |_| {
        let mut scratch = None;
        while let Some(job) = next() {
            body(scratch.get_or_insert_with(&new_scratch), job)?;
        }
        Ok(scratch)
    };
    let used: Result<Vec<_>> = if workers > 1 {
        (0..workers).into_par_iter().map(work).collect()
    } else {
        (0..workers).map(work).collect()
    };
    Ok(used?.into_iter().flatten().collect())
}

/// Scratch spaces that serve several loops in turn.
pub struct Spares<Scratch, New> {
    idle: Mutex<Vec<Scratch>>,
    new: New,
}

impl<Scratch: Send, New: Fn() -> Scratch + Sync> Spares<Scratch, New> {
    pub fn new(new: New) -> Self {
        Spares { idle: Mutex::default(), new }
    }

    pub fn for_each<Job>(
        &self,
        jobs: impl ExactSizeIterator<Item = Job> + Send,
        body: impl Fn(&mut Scratch, Job) -> Result<()> + Sync,
    ) -> Result<()> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let take = || idle().pop();
        let used = for_each(jobs, || take().unwrap_or_else(&self.new), body)?;
        idle().extend(used);
        Ok(())
    }
}

/// `0..len` in consecutive pieces of `size`.
pub fn ranges(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// `body(scratch, i)` for `i` in `0..len`, handed out `size` at a time.
pub fn map<T: Default + Send, Scratch: Send>(
    len: usize,
    size: usize,
    new_scratch: impl Fn() -> Scratch + Sync,
    body: impl Fn(&mut Scratch, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<T> = std::iter::repeat_with(T::default).take(len).collect();
    let jobs = ranges(len, size).zip(results.chunks_mut(size));
    for_each(jobs, new_scratch, |scratch, (range, slots)| {
        for (i, slot) in range.zip(slots) {
            *slot = body(scratch, i)?;
        }
        Ok(())
    })?;
    Ok(results)
}
