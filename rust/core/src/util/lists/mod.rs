//! Many short lists in one allocation (compressed sparse rows).

mod grouping;

use std::ops::{Index, Range};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::error::require;
use super::{AHEAD, prefetch};
use crate::{CancelToken, Result, parallel};
pub(crate) use grouping::occurrences;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lists<T = u32> {
    offsets: Vec<u32>,
    items: Vec<T>,
}

const STRIDE: usize = 32;
const RUN: usize = 1024;

/// Room for `Lists::gather`.
pub(crate) struct GatherBuffer<T>(Box<[T; RUN + STRIDE]>);

impl<T: Copy + Default> Default for GatherBuffer<T> {
    fn default() -> Self {
        GatherBuffer(Box::new([T::default(); RUN + STRIDE]))
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Lists { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.span(list)]
    }
}

impl<T> Lists<T> {
    pub fn from_parts(offsets: Vec<u32>, items: Vec<T>) -> Result<Self> {
        require!(
            offsets.first() == Some(&0)
                && offsets.is_sorted()
                && offsets.last().map(|&end| end as usize) == Some(items.len()),
            "row offsets must rise from 0 to the number of entries"
        );
        Ok(Lists { offsets, items })
    }

    pub fn into_parts(self) -> (Vec<u32>, Vec<T>) {
        (self.offsets, self.items)
    }

    /// Lists of the same lengths, with other items.
    pub(crate) fn with_items(&self, items: Vec<T>) -> Self {
        assert_eq!(items.len(), self.items.len());
        Lists { offsets: self.offsets.clone(), items }
    }

    /// The number of lists.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in `items`.
    #[inline(always)]
    pub fn span(&self, list: u32) -> Range<usize> {
        let ends = &self.offsets[list as usize..list as usize + 2];
        ends[0] as usize..ends[1] as usize
    }

    #[inline(always)]
    pub fn len_of(&self, list: u32) -> u32 {
        self.span(list).len() as u32
    }

    /// Starts loading the first two cache lines of a list.
    #[inline(always)]
    pub(crate) fn prefetch(&self, list: u32) {
        let start = self.offsets[list as usize] as usize;
        prefetch(&self.items, start);
        prefetch(&self.items, start + 64 / size_of::<T>());
    }

    /// Starts loading where a list lies.
    #[inline(always)]
    pub(crate) fn prefetch_span(&self, list: u32) {
        prefetch(&self.offsets, list as usize);
    }

    /// For a loop that is at `chosen[at]`: starts loading the list that comes `ahead` steps later.
    #[inline(always)]
    pub(crate) fn prefetch_among(&self, chosen: &[u32], at: usize, ahead: usize) {
        if let Some(&later) = chosen.get(at + ahead) {
            self.prefetch(later);
        }
        if let Some(&later) = chosen.get(at + 2 * ahead) {
            self.prefetch_span(later);
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.offsets.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.offsets.push(self.items.len() as u32);
    }
}

impl<T: Copy + Default + Send> Lists<T> {
    /// `count` lists, of which `fill(scratch, list, items)` appends one to `items`, in parallel.
    /// There must be fewer than 2^32 items.
    #[inline]
    pub(crate) fn build<Scratch: Send>(
        count: usize,
        new_scratch: impl Fn() -> Scratch + Sync,
        fill: impl Fn(&mut Scratch, u32, &mut Vec<T>) + Sync,
        ct: &CancelToken,
    ) -> Result<Self> {
        const BLOCK: usize = 1024;
        // Blocks are joined a wave at a time, while they are in the cache.
        const WAVE: usize = 64;
        let mut all = Lists::default();
        let mut blocks = vec![Lists::default(); WAVE.min(count.div_ceil(BLOCK))];
        // Each wave takes up the scratch spaces of the last.
        let idle = Mutex::new(Vec::new());
        let spare = || parallel::lock(&idle).pop();
        let scratch = || spare().unwrap_or_else(&new_scratch);
        for wave in parallel::ranges(count, WAVE * BLOCK) {
            let jobs = parallel::ranges(wave.len(), BLOCK).zip(&mut blocks);
            let used = jobs.len();
            let spaces = parallel::for_each_with(jobs, scratch, |scratch, (lists, block)| {
                block.offsets.clear();
                block.items.clear();
                lists.into_iter().try_for_each(|list| {
                    fill(scratch, (wave.start + list) as u32, &mut block.items);
                    block.offsets.push(block.items.len() as u32);
                    ct.check()
                })
            })?;
            parallel::lock(&idle).extend(spaces);
            for block in &blocks[..used] {
                let start = all.items.len() as u32;
                all.offsets.extend(block.offsets.iter().map(|end| start + end));
                all.items.extend_from_slice(&block.items);
            }
        }
        Ok(all)
    }

    /// Passes on the items of the chosen lists, end to end, in runs of about `RUN`.
    ///
    /// A loop over each of many short lists mispredicts where it ends, and then waits for the
    /// next one to load. Copying a fixed `STRIDE` has no such branch, so the loads overlap.
    #[inline(always)]
    pub(crate) fn gather(
        &self,
        chosen: &[u32],
        buffer: &mut GatherBuffer<T>,
        mut visit: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        let (buffer, mut len) = (&mut *buffer.0, 0);
        chosen.iter().take(AHEAD).for_each(|&list| self.prefetch(list));
        for (i, &list) in chosen.iter().enumerate() {
            self.prefetch_among(chosen, i, AHEAD);
            let span = self.span(list);
            match self.items[span.start..].first_chunk::<STRIDE>() {
                Some(stride) if span.len() <= STRIDE => {
                    buffer[len..][..STRIDE].copy_from_slice(stride);
                    len += span.len();
                }
                _ => visit(&self.items[span])?,
            }
            if len >= RUN {
                visit(&buffer[..std::mem::take(&mut len)])?;
            }
        }
        visit(&buffer[..len])
    }

    /// Applies `edit` to every list, in parallel.
    pub fn edit_each(&mut self, ct: &CancelToken, edit: impl Fn(&mut [T]) + Sync) -> Result<()> {
        let offsets = &self.offsets;
        parallel::for_each(blocks(offsets, &mut self.items, 2048), |(lists, block)| {
            offsets[lists.start..=lists.end].windows(2).try_for_each(|ends| {
                let [start, end] =
                    [ends[0], ends[1]].map(|at| (at - offsets[lists.start]) as usize);
                edit(&mut block[start..end]);
                ct.check()
            })
        })?;
        Ok(())
    }

    /// Cuts `values`, which has one for each item, into the parts for `size` lists at a time.
    pub(crate) fn blocks_of<'a, V: Send>(
        &'a self,
        values: &'a mut [V],
        size: usize,
    ) -> impl ExactSizeIterator<Item = (Range<usize>, &'a mut [V])> + Send {
        blocks(&self.offsets, values, size)
    }
}

fn blocks<'a, V: Send>(
    offsets: &'a [u32],
    mut values: &'a mut [V],
    size: usize,
) -> impl ExactSizeIterator<Item = (Range<usize>, &'a mut [V])> + Send {
    parallel::ranges(offsets.len() - 1, size).map(move |lists| {
        let len = (offsets[lists.end] - offsets[lists.start]) as usize;
        (lists, values.split_off_mut(..len).expect("there is a value for each item"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_offsets_are_refused() {
        for offsets in [vec![], vec![1, 2], vec![0, 3, 2], vec![0, 1]] {
            assert!(Lists::from_parts(offsets, vec![7, 7]).is_err());
        }
    }
}
