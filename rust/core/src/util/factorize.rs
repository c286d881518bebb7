//! Factorizes integers: gives the distinct ones, ascending, and each cell's place among them.
//!
//! Why it is fast: labels that lie close together are marked in a bit set, with no hash or sort.

use std::ops::BitOr;

use foldhash::HashMap;

use super::bits::for_each_one;
use super::error::require;
use crate::{CancelToken, MAX_NODES, Result, memory, parallel};

/// The code of a missing cell.
pub const MISSING: u32 = u32::MAX;

const BLOCK: usize = 1 << 16;

/// The distinct labels of several columns, ascending, and each cell's place among them.
#[derive(Debug, PartialEq)]
pub struct Factorized<Labels> {
    pub labels: Labels,
    pub codes: Vec<Vec<u32>>,
}

pub fn factorize_integers(columns: &[&[i64]], ct: &CancelToken) -> Result<Factorized<Vec<i64>>> {
    let cells: usize = columns.iter().map(|column| column.len()).sum();
    let blocks = Vec::from_iter(columns.iter().flat_map(|column| column.chunks(BLOCK)));
    let bounds = parallel::map(blocks.len(), 1, |i| Ok(bounds_of(blocks[i])))?;
    let [low, high] = bounds_of(bounds.as_flattened());

    memory::for_codes(cells, 4 * cells, ct)?;
    // Each cell first gets a provisional code, and then that code's place.
    let mut codes = Vec::from_iter(columns.iter().map(|column| vec![0; column.len()]));
    let mut code_blocks = Vec::from_iter(codes.iter_mut().flat_map(|own| own.chunks_mut(BLOCK)));
    let jobs = blocks.into_iter().zip(code_blocks.iter_mut().map(|block| &mut **block));
    let span = high.abs_diff(low);
    let (labels, order) = match span < (8 * cells).min(MAX_NODES) as u64 {
        true => by_offsets(jobs, cells, low, span as usize + 1, ct)?,
        false => by_hashing(jobs, cells, ct)?,
    };
    let provisional = order.iter().max().map_or(0, |&code| code as usize + 1);
    memory::for_codes(cells, 4 * provisional, ct)?;
    let mut places = vec![0; provisional];
    (0..).zip(order).for_each(|(place, code)| places[code as usize] = place);
    parallel::for_each(code_blocks.into_iter(), |block| {
        block.iter_mut().for_each(|code| *code = places[*code as usize]);
        ct.check()
    })?;
    Ok(Factorized { labels, codes })
}

vectorised! {
    fn bounds_of(labels: &[i64]) -> [i64; 2] {
        labels.iter().fold([i64::MAX, i64::MIN], |[low, high], &x| [low.min(x), high.max(x)])
    }
}

/// The ascending labels, and their provisional codes.
type Sorted = (Vec<i64>, Vec<u32>);

/// Offsets from the lowest label serve as provisional codes.
fn by_offsets<'a>(
    blocks: impl ExactSizeIterator<Item = (&'a [i64], &'a mut [u32])> + Send,
    cells: usize,
    low: i64,
    len: usize,
    ct: &CancelToken,
) -> Result<Sorted> {
    let scratch = || vec![0u64; len.div_ceil(64)];
    let parts = parallel::for_each_with(blocks, scratch, |seen, (labels, codes)| {
        labels.iter().zip(&mut *codes).for_each(|(label, code)| *code = (label - low) as u32);
        codes.iter().for_each(|&code| seen[code as usize / 64] |= 1 << (code % 64));
        ct.check()
    })?;
    let seen = parallel::combine(parts, u64::bitor);
    let distinct = seen.iter().map(|word| word.count_ones() as usize).sum();
    memory::for_codes(cells, 12 * distinct, ct)?;
    let mut offsets = Vec::with_capacity(distinct);
    for_each_one(seen, 0, |offset| offsets.push(offset as u32));
    Ok((offsets.iter().map(|&offset| low + i64::from(offset)).collect(), offsets))
}

fn by_hashing<'a>(
    blocks: impl Iterator<Item = (&'a [i64], &'a mut [u32])>,
    cells: usize,
    ct: &CancelToken,
) -> Result<Sorted> {
    let mut code_of = HashMap::default();
    for (labels, codes) in blocks {
        ct.check()?;
        if code_of.len() + labels.len() > code_of.capacity() {
            // The table may have to double.
            memory::for_codes(cells, 40 * code_of.len(), ct)?;
        }
        for (&label, code) in labels.iter().zip(codes) {
            let next = code_of.len() as u32;
            *code = *code_of.entry(label).or_insert(next);
        }
        require!(code_of.len() <= MAX_NODES, "more than {MAX_NODES} distinct values");
    }
    memory::for_codes(cells, 16 * code_of.len(), ct)?;
    let mut sorted = Vec::from_iter(code_of);
    parallel::sort_by(&mut sorted, Ord::cmp);
    Ok(sorted.into_iter().unzip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_get_the_same_codes_near_and_far_apart() {
        for top in [4, i64::MAX] {
            let found =
                factorize_integers(&[&[top, -1], &[2, top]], &CancelToken::default()).unwrap();
            assert_eq!(found.labels, [-1, 2, top]);
            assert_eq!(found.codes, [[2, 0], [1, 2]]);
        }
        assert!(factorize_integers(&[&[]], &CancelToken::default()).unwrap().labels.is_empty());
    }
}
