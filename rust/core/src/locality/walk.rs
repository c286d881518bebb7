//! Counts the edges in one ball at a time. Best where balls are small.
//!
//! Why it is fast: each counted edge is listed once, at the end that lies in fewer balls, so the
//! list of a hub is short. All layers share those lists, and each ball is found once for them all.
//!
//! Cost: the lists of each ball's members, which is O(m^1.5) in all for radius 1.

use super::balls::{Ball, Balls};
use super::{Layer, Query};
use crate::graph::lesser_first;
use crate::util::lists::{GatherBuffer, occurrences};
use crate::{CancelToken, Lists, Result, parallel};

const SOURCES: usize = 128;

/// An edge as its owner lists it, with no more than the job needs.
trait Entry: Copy + Default + Send + Sync {
    fn new(other_end: u32, layer: u32, weight: f64) -> Self;
    /// Adds to `row` the entries whose other end is a member too.
    fn add_members(entries: &[Self], is_member: &[bool], row: &mut [f64]);
}

/// For one unweighted layer.
impl Entry for u32 {
    #[inline(always)]
    fn new(other_end: u32, _: u32, _: f64) -> Self {
        other_end
    }

    #[inline(always)]
    fn add_members(entries: &[Self], is_member: &[bool], row: &mut [f64]) {
        row[0] +=
            f64::from(entries.iter().map(|&end| u32::from(is_member[end as usize])).sum::<u32>());
    }
}

/// For several unweighted layers.
impl Entry for (u32, u32) {
    #[inline(always)]
    fn new(other_end: u32, layer: u32, _: f64) -> Self {
        (other_end, layer)
    }

    #[inline(always)]
    fn add_members(entries: &[Self], is_member: &[bool], row: &mut [f64]) {
        for &(_, layer) in entries.iter().filter(|(end, _)| is_member[*end as usize]) {
            row[layer as usize] += 1.0;
        }
    }
}

impl Entry for (u32, u32, f64) {
    #[inline(always)]
    fn new(other_end: u32, layer: u32, weight: f64) -> Self {
        (other_end, layer, weight)
    }

    #[inline(always)]
    fn add_members(entries: &[Self], is_member: &[bool], row: &mut [f64]) {
        for &(_, layer, weight) in entries.iter().filter(|(end, ..)| is_member[*end as usize]) {
            row[layer as usize] += weight;
        }
    }
}

pub fn count(query: Query, ct: &CancelToken) -> Result<Vec<f64>> {
    if query.layers.iter().any(|layer| layer.weights.is_some()) {
        count_as::<(u32, u32, f64)>(query, ct)
    } else if query.layers.len() > 1 {
        count_as::<(u32, u32)>(query, ct)
    } else {
        count_as::<u32>(query, ct)
    }
}

fn count_as<E: Entry>(query: Query, ct: &CancelToken) -> Result<Vec<f64>> {
    let Query { balls, layers, sources, width } = query;
    let lists = list_edges::<E>(balls, layers, ct)?;
    let mut values = vec![0.0; sources.len() * width];
    let jobs = sources.chunks(SOURCES).zip(values.chunks_mut(SOURCES * width));
    let scratch = || (Ball::new(balls.node_count()), GatherBuffer::default());
    parallel::for_each_with(jobs, scratch, |(ball, buffer), (sources, rows)| {
        for (&source, row) in sources.iter().zip(rows.chunks_exact_mut(width)) {
            let row = &mut row[width - layers.len()..];
            ball.centre_on(source, balls, ct)?;
            lists.gather(ball.members(), buffer, |entries| {
                E::add_members(entries, &ball.is_member, row);
                ct.check()
            })?;
        }
        ct.report_steps(sources.len());
        Ok(())
    })?;
    Ok(values)
}

fn list_edges<E: Entry>(balls: &Balls, layers: &[Layer], ct: &CancelToken) -> Result<Lists<E>> {
    let popularity = &occurrences(balls.steps.items(), balls.node_count(), ct)?[..];
    let entries = (0..).zip(layers).flat_map(|(layer, &Layer { edges, weights })| {
        edges.iter().enumerate().map(move |(i, &edge)| {
            let (owner, other_end) = lesser_first(edge, popularity);
            (owner, E::new(other_end, layer, weights.map_or(1.0, |weights| weights[i])))
        })
    });
    Lists::group(balls.node_count(), entries, ct)
}
