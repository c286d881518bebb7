//! Counting sorts: items are counted by their list, and then put in their places.
//!
//! Why it is fast: nothing is compared, and each thread has its own counters, so none waits.

use std::cell::Cell;
use std::ops::{Add, Range};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::util::prefetch;
use crate::{CancelToken, Lists, Result, parallel};

/// About the bytes that stay in the processor's caches.
const CACHE: usize = 12 << 20;

impl<T: Copy + Default> Lists<T> {
    /// Sorts `(list, item)` pairs into `count` lists, keeping their order within each.
    /// There must be fewer than 2^32 pairs.
    #[inline]
    pub fn group(
        count: usize,
        pairs: impl Iterator<Item = (u32, T)> + Clone,
        ct: &CancelToken,
    ) -> Result<Self> {
        let mut next = [tally(count, pairs.clone().map(|(list, _)| list), ct)?];
        let offsets = lay_out(&mut next);
        let mut items = vec![T::default(); offsets[count] as usize];
        let cells = Cell::from_mut(&mut items[..]).as_slice_of_cells();
        place(pairs, &mut next[0], cells, Cell::set, ct)?;
        Ok(Lists { offsets, items })
    }
}

impl Lists {
    /// The same in parallel, for the pairs of the rows below `len`.
    #[inline]
    pub(crate) fn group_rows<Pairs: Iterator<Item = (u32, u32)> + Clone>(
        count: usize,
        len: usize,
        pairs_of: impl Fn(Range<usize>) -> Pairs + Sync,
        ct: &CancelToken,
    ) -> Result<Self> {
        let parts = parts(len, count);
        if parts.len() == 1 {
            return Self::group(count, pairs_of(0..len), ct);
        }
        let lists_of = |part: usize| pairs_of(parts[part].clone()).map(|(list, _)| list);
        let mut next = parallel::map(parts.len(), 1, |part| tally(count, lists_of(part), ct))?;
        let offsets = lay_out(&mut next);
        // No two threads write one place. Atomics only let them share the array.
        let items =
            Vec::from_iter(vec![0; offsets[count] as usize].into_iter().map(AtomicU32::new));
        parallel::for_each(parts.into_iter().zip(next), |(rows, mut next)| {
            place(pairs_of(rows), &mut next, &items, |cell, item| cell.store(item, Relaxed), ct)
        })?;
        Ok(Lists { offsets, items: items.into_iter().map(AtomicU32::into_inner).collect() })
    }
}

/// How often each of `count` nodes is among `nodes`.
pub fn occurrences(nodes: &[u32], count: usize, ct: &CancelToken) -> Result<Vec<u32>> {
    let parts = parts(nodes.len(), count);
    let tally = |part: usize| tally(count, nodes[parts[part].clone()].iter().copied(), ct);
    Ok(parallel::combine(parallel::map(parts.len(), 1, tally)?, u32::add))
}

/// One for each thread, if there are rows enough to pay for its own `count` counters.
fn parts(len: usize, count: usize) -> Vec<Range<usize>> {
    let parts = (len / (2 * count).max(1 << 15)).clamp(1, parallel::threads());
    (0..parts).map(|part| part * len / parts..(part + 1) * len / parts).collect()
}

#[inline(always)]
fn tally(count: usize, lists: impl Iterator<Item = u32>, ct: &CancelToken) -> Result<Vec<u32>> {
    let mut sizes = vec![0u32; count];
    in_batches(lists, ct, |batch| batch.iter().for_each(|&list| sizes[list as usize] += 1))?;
    Ok(sizes)
}

/// Turns each part's sizes into where its items start, and gives the offsets of the lists.
#[inline(always)]
fn lay_out(parts: &mut [Vec<u32>]) -> Vec<u32> {
    let (mut offsets, mut total) = (vec![0; parts[0].len() + 1], 0);
    for (list, end) in offsets[1..].iter_mut().enumerate() {
        parts.iter_mut().for_each(|part| total += std::mem::replace(&mut part[list], total));
        *end = total;
    }
    offsets
}

#[inline(always)]
fn place<T: Copy + Default, Slot>(
    pairs: impl Iterator<Item = (u32, T)>,
    next: &mut [u32],
    slots: &[Slot],
    put: impl Fn(&Slot, T),
    ct: &CancelToken,
) -> Result<()> {
    let is_cached = size_of_val(slots) < CACHE;
    in_batches(pairs, ct, |batch| {
        if !is_cached {
            batch.iter().for_each(|&(list, _)| prefetch(slots, next[list as usize] as usize));
        }
        for &(list, item) in batch {
            let next = &mut next[list as usize];
            put(&slots[std::mem::replace(next, *next + 1) as usize], item);
        }
    })
}

/// A store to an address that is still being worked out holds up the loads behind it. So items
/// are first made, a batch at a time, and only then scattered.
#[inline(always)]
fn in_batches<T: Copy + Default>(
    items: impl Iterator<Item = T>,
    ct: &CancelToken,
    mut visit: impl FnMut(&[T]),
) -> Result<()> {
    const BATCH: usize = 256;
    let mut batch = [T::default(); BATCH];
    // Once cancelled, it only reads what is left. A fold runs faster than one that can end early.
    let len = items.fold(0, |len, item| {
        batch[len % BATCH] = item;
        if len % BATCH == BATCH - 1 && ct.check().is_ok() {
            visit(&batch);
        }
        len + 1
    });
    ct.check().map(|()| visit(&batch[..len % BATCH]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::{Random, on_threads};

    #[test]
    fn grouping_keeps_order_and_empty_lists() {
        let pairs = [(2, 9), (0, 5), (2, 1)];
        let lists = Lists::group(4, pairs.into_iter(), &CancelToken::default()).unwrap();
        assert_eq!(lists.iter().collect::<Vec<_>>(), [&[5][..], &[], &[9, 1], &[]]);
    }

    #[test]
    fn threads_change_nothing() {
        let (mut random, ct) = (Random(4), CancelToken::default());
        let lists = Vec::from_iter((0..100_001).map(|_| random.below(700)));
        let pairs_of = |rows: Range<usize>| rows.map(|row| (lists[row], row as u32));
        let expected = Lists::group(700, pairs_of(0..lists.len()), &ct).unwrap();
        on_threads(3, || {
            assert_eq!(Lists::group_rows(700, lists.len(), pairs_of, &ct).unwrap(), expected);
            let sizes = expected.iter().map(|list| list.len() as u32);
            assert!(sizes.eq(occurrences(&lists, 700, &ct).unwrap()));
        });
    }
}
