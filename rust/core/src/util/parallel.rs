//! Parallel loops. In those that end in `_with`, each thread builds its scratch space once.
//!
//! rayon's own `for_each_init` builds it once per split, which is too often for arrays as long
//! as the graph. Outside a pool, all that is here runs on the calling thread alone.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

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
pub fn for_each_with<Job, Scratch: Send>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    new_scratch: impl Fn() -> Scratch + Sync,
    body: impl Fn(&mut Scratch, Job) -> Result<()> + Sync,
) -> Result<Vec<Scratch>> {
    let workers = threads().min(jobs.len());
    let queue = Mutex::new(jobs);
    let next = || lock(&queue).next();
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

pub fn for_each<Job>(
    jobs: impl ExactSizeIterator<Item = Job> + Send,
    body: impl Fn(Job) -> Result<()> + Sync,
) -> Result<()> {
    for_each_with(jobs, || (), |(), job| body(job)).map(drop)
}

/// The outcome of a job from `map_stream`, and the position of the scratch space that it used.
pub type Done<T> = (usize, T);

/// `body(scratch, job)` for jobs of an unknown number, in their order, on at most `most_threads`.
/// No job is started after an outcome that `is_last`. Also returns the scratch spaces.
pub fn map_stream<Job, T: Send, Scratch: Default + Send>(
    jobs: impl Iterator<Item = Job> + Send,
    most_threads: usize,
    body: impl Fn(&mut Scratch, Job) -> Result<T> + Sync,
    is_last: impl Fn(&T) -> bool + Sync,
) -> Result<(Vec<Done<T>>, Vec<Scratch>)> {
    let queue = Mutex::new(Some(jobs.enumerate()));
    let next = || lock(&queue).as_mut()?.next();
    let work = |worker: usize| {
        let (mut scratch, mut done) = (Scratch::default(), Vec::new());
        while let Some((position, job)) = next() {
            let outcome = body(&mut scratch, job)?;
            if is_last(&outcome) {
                *lock(&queue) = None;
            }
            done.push((position, (worker, outcome)));
        }
        Ok((scratch, done))
    };
    let (scratches, done): (Vec<_>, Vec<_>) =
        map(threads().min(most_threads), 1, work)?.into_iter().unzip();
    let mut done = Vec::from_iter(done.into_iter().flatten());
    done.sort_unstable_by_key(|&(position, _)| position);
    Ok((done.into_iter().map(|(_, done)| done).collect(), scratches))
}

/// `0..len` in consecutive pieces of `size`.
pub fn ranges(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// `values` in consecutive pieces of `size`, each with its range.
pub fn chunks<T: Send>(
    values: &mut [T],
    size: usize,
) -> impl ExactSizeIterator<Item = (Range<usize>, &mut [T])> + Send {
    ranges(values.len(), size).zip(values.chunks_mut(size))
}

/// `body(scratch, i)` for `i` in `0..len`, handed out `size` at a time.
pub fn map_with<T: Default + Send, Scratch: Send>(
    len: usize,
    size: usize,
    new_scratch: impl Fn() -> Scratch + Sync,
    body: impl Fn(&mut Scratch, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<T> = std::iter::repeat_with(T::default).take(len).collect();
    for_each_with(chunks(&mut results, size), new_scratch, |scratch, (range, slots)| {
        for (i, slot) in range.zip(slots) {
            *slot = body(scratch, i)?;
        }
        Ok(())
    })?;
    Ok(results)
}

pub fn map<T: Default + Send>(
    len: usize,
    size: usize,
    body: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    map_with(len, size, || (), |(), i| body(i))
}

/// Combines the threads' arrays, place by place, into the first.
#[inline]
pub fn combine<T: Copy>(
    parts: impl IntoIterator<Item = Vec<T>>,
    both: impl Fn(T, T) -> T,
) -> Vec<T> {
    let add = |mut all: Vec<T>, part: Vec<T>| {
        all.iter_mut().zip(part).for_each(|(total, own)| *total = both(*total, own));
        all
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

/// Ignores poison: the panic that caused it reaches the caller anyway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
