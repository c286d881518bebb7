//! Radius 1 in an undirected, unweighted graph: degree plus triangles.
//!
//! Why it is fast: edges point towards the higher degree, which finds each triangle once and
//! keeps the lists of hubs short; and the short lists that a node must search are laid end to end,
//! and searched a vector at a time.
//!
//! Cost: O(m^1.5) time; O(m) memory, plus O(n) for each thread.

use std::iter::once;
use std::ops::{Add, Range};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u16x32, u32x16};

use crate::graph::lesser_first;
use crate::util::{AHEAD, prefetch};
use crate::{CancelToken, Graph, Lists, Result, parallel};

const LANES: usize = 32;
/// A node with up to this many edges upwards compares them. One with more looks each top up.
const SHORT: usize = 64;
/// Tops are compared this many at a time, and there is room for this many.
const STEP: usize = 4 * LANES;
const ROOM: usize = SHORT * SHORT;
/// Wedges wait until there are this many, so that their ids load meanwhile.
const WEDGES: usize = 256;

pub fn closed_neighbourhoods(graph: &Graph, ct: &CancelToken) -> Result<Vec<f64>> {
    let nodes = graph.node_count();
    let degrees = graph.degrees(ct)?;
    let ranks = Vec::from_iter(degrees.iter().map(|&degree| rank(degree)));
    let mut above = graph.lists(|edge| [lesser_first(edge, &ranks)], ct)?;
    // Vectors read past the end of a list.
    above.push([0; SHORT]);
    // Comparing the low halves of ids takes half the work.
    let halves = Vec::from_iter(above.items().iter().map(|&node| node as u16));

    ct.report_stage("counting triangles", nodes);
    let scratch = || Counter::new(nodes);
    let parts =
        parallel::for_each_with(parallel::ranges(nodes, 512), scratch, |counter, range| {
            ct.report_steps(range.len());
            dispatch!(Level::new(), simd => counter.count_from(simd, range, &above, &halves, ct))
        })?;

    // A node's triangles are edges among its neighbours, so these sums stay below m.
    let counts = once(degrees).chain(parts.into_iter().map(|part| part.counts));
    Ok(parallel::combine(counts, u32::add).into_iter().map(f64::from).collect())
}

/// Four steps to each doubling of the degree. One byte for each node stays in the cache.
fn rank(degree: u32) -> u8 {
    (((degree.max(1) as f32).to_bits() - 1f32.to_bits()) >> 21) as u8
}

struct Counter {
    marked: Vec<bool>,
    counts: Vec<u32>,
    /// The low halves of the lists of a node's middle corners, end to end.
    tops: Box<[u16; ROOM + STEP]>,
    /// For each of those, which middle it belongs to.
    owners: Box<[u8; ROOM + LANES]>,
    /// For each middle, how far its list was moved to get there.
    shifts: [u32; SHORT],
    /// Where the lists of the middles of a run of nodes start and end.
    spans: Vec<[u32; 2]>,
    wedges: Vec<Wedge>,
}

/// Three corners that close a triangle, unless only the low halves of two ids agree.
#[derive(Clone, Copy)]
struct Wedge {
    lowest: u32,
    middle: u32,
    /// At first its place among the lists.
    top: u32,
}

impl Counter {
    fn new(nodes: usize) -> Self {
        Counter {
            marked: vec![false; nodes],
            counts: vec![0; nodes],
            tops: Box::new([0; _]),
            owners: Box::new([0; _]),
            shifts: [0; _],
            spans: Vec::new(),
            wedges: Vec::new(),
        }
    }

    /// Counts the triangles whose lowest corner is among `nodes`.
    #[inline(always)]
    fn count_from(
        &mut self,
        simd: impl Simd,
        nodes: Range<usize>,
        above: &Lists,
        halves: &[u16],
        ct: &CancelToken,
    ) -> Result<()> {
        let first = above.span(nodes.start as u32).start;
        let middles = &above.items()[first..above.span(nodes.end as u32 - 1).end];
        let ends = |span: Range<usize>| [span.start as u32, span.end as u32];
        self.spans.clear();
        self.spans.extend(middles.iter().map(|&middle| ends(above.span(middle))));
        self.spans.extend([[0; 2]; AHEAD]);
        for lowest in nodes.map(|node| node as u32) {
            ct.check()?;
            let own = above.span(lowest);
            match self.lay_out(own.start - first..own.end - first, halves) {
                Some(len) => self.compare(simd, len, lowest, above, halves),
                None => self.look_up(lowest, above),
            }
            if self.wedges.len() >= WEDGES {
                self.close_wedges(simd, above);
            }
        }
        self.close_wedges(simd, above);
        Ok(())
    }

    /// Gives the number of tops, if they fit.
    #[inline(always)]
    fn lay_out(&mut self, middles: Range<usize>, halves: &[u16]) -> Option<usize> {
        let (tops, owners, mut len) = (&mut *self.tops, &mut *self.owners, 0);
        let shifts = self.shifts.get_mut(..middles.len())?;
        let spans = self.spans[middles.clone()].iter().zip(&self.spans[middles.start + AHEAD..]);
        for (i, ((span, later), shift)) in spans.zip(shifts).enumerate() {
            prefetch(halves, later[0] as usize);
            prefetch(halves, later[0] as usize + LANES - 1);
            let [start, end] = span.map(|at| at as usize);
            *shift = start.wrapping_sub(len) as u32;
            // Copying whole vectors spares a branch on the length of most lists.
            let mut copied = 0;
            loop {
                let place = len + copied;
                if place > ROOM {
                    return None;
                }
                tops[place..][..LANES].copy_from_slice(&halves[start + copied..][..LANES]);
                owners[place..][..LANES].fill(i as u8);
                copied += LANES;
                if start + copied >= end {
                    break;
                }
            }
            len += end - start;
        }
        Some(len)
    }

    #[inline(always)]
    fn compare(&mut self, simd: impl Simd, len: usize, lowest: u32, above: &Lists, halves: &[u16]) {
        let (middles, own) = (&above[lowest], &halves[above.span(lowest)]);
        for start in (0..len).step_by(STEP) {
            let load =
                |i: usize| u16x32::from_slice(simd, &self.tops[start + i * LANES..][..LANES]);
            let tops = [load(0), load(1), load(2), load(3)];
            let mut nearest = [u16x32::splat(simd, 1); 4];
            for &half in own {
                for (nearest, tops) in nearest.iter_mut().zip(tops) {
                    *nearest = nearest.min(tops ^ half);
                }
            }
            let mut lanes = 0u128;
            for (i, nearest) in nearest.into_iter().enumerate() {
                lanes |= u128::from(nearest.simd_eq(0).to_bitmask()) << (i * LANES);
            }
            lanes &= u128::MAX >> (start + STEP).saturating_sub(len);
            while lanes != 0 {
                let place = start + lanes.trailing_zeros() as usize;
                let i = usize::from(self.owners[place]);
                let top = (place as u32).wrapping_add(self.shifts[i]);
                prefetch(above.items(), top as usize);
                self.wedges.push(Wedge { lowest, middle: middles[i], top });
                lanes &= lanes - 1;
            }
        }
    }

    #[inline(always)]
    fn close_wedges(&mut self, simd: impl Simd, above: &Lists) {
        let (items, counts) = (above.items(), &mut self.counts[..]);
        self.wedges.iter_mut().for_each(|wedge| wedge.top = items[wedge.top as usize]);
        for Wedge { lowest, middle, top } in self.wedges.drain(..) {
            let own = above.span(lowest);
            let mut equal = 0;
            for (i, part) in items[own.start..][..SHORT].chunks_exact(16).enumerate() {
                equal |= u32x16::from_slice(simd, part).simd_eq(top).to_bitmask() << (16 * i);
            }
            if (equal.trailing_zeros() as usize) < own.len() {
                [lowest, middle, top].into_iter().for_each(|corner| counts[corner as usize] += 1);
            }
        }
    }

    fn look_up(&mut self, lowest: u32, above: &Lists) {
        let (marked, counts, mut all_hits) = (&mut self.marked[..], &mut self.counts[..], 0);
        let middles = &above[lowest];
        middles.iter().for_each(|&node| marked[node as usize] = true);
        for &middle in middles {
            // Without a branch: whether a wedge closes cannot be predicted.
            let mut hits = 0;
            for &top in &above[middle] {
                let hit = u32::from(marked[top as usize]);
                counts[top as usize] += hit;
                hits += hit;
            }
            counts[middle as usize] += hits;
            all_hits += hits;
        }
        middles.iter().for_each(|&node| marked[node as usize] = false);
        counts[lowest as usize] += all_hits;
    }
}
