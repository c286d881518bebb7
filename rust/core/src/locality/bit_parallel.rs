//! Counts the edges in 512 balls at once. Best where balls are large.
//!
//! Why it is fast: each node gets a mask of the sources whose ball holds it. An edge lies in the
//! balls that both its ends do, so the AND of two masks is added into one counter for each source.
//!
//! Cost: O(radius * m) vector operations for each batch; 64 bytes for each node and thread.

use super::Query;
use super::balls::{Ball, Balls};
use crate::util::bits::{LANES, LaneCounts, Mask};
use crate::{CancelToken, Result, memory, parallel};

pub fn count(query: Query, ct: &CancelToken) -> Result<Vec<f64>> {
    let Query { balls, layers, sources, width } = query;
    let mut values = vec![0.0; sources.len() * width];
    let jobs = sources.chunks(LANES).zip(values.chunks_mut(LANES * width));
    memory::for_masks(balls.node_count(), balls.radius, jobs.len(), ct)?;
    let scratch = || Membership::new(balls.node_count());
    parallel::for_each_with(jobs, scratch, |membership, (sources, rows)| {
        spread(membership, balls, sources, ct)?;
        for (column, layer) in (width - layers.len()..).zip(layers) {
            let totals = match layer.weights {
                None => count_edges(&membership.masks, layer.edges, ct)?,
                Some(weights) => sum_weights(&membership.masks, layer.edges, weights, ct)?,
            };
            rows.chunks_mut(width).zip(totals).for_each(|(row, total)| row[column] = total);
        }
        ct.report_steps(sources.len());
        Ok(())
    })?;
    Ok(values)
}

/// Whether this kernel beats the walk, judged by walking a sample of the sources.
///
/// The unit of cost is one edge of one batch. The constants were set by timing both kernels on
/// uniform and power-law graphs of 200 to a million nodes.
pub fn is_cheaper(query: Query, ct: &CancelToken) -> Result<bool> {
    const SAMPLES: usize = 48;
    const WEIGHTED_EDGE: f64 = 8.0;
    const READING_OUT_A_LAYER: f64 = 300.0;
    const WALKED_NODE: f64 = 5.0;
    const WALKED_EDGE: f64 = 0.5;
    // Past this many steps, masks have mostly stopped changing.
    const BUSY_STEPS: u32 = 6;

    let Query { balls, layers, sources, .. } = query;
    let nodes = balls.node_count() as f64;
    let mut batch =
        nodes + balls.steps.items().len() as f64 * f64::from(balls.radius.min(BUSY_STEPS) - 1);
    let mut member = WALKED_NODE;
    for layer in layers {
        let edges = layer.edges.len() as f64;
        batch +=
            READING_OUT_A_LAYER + edges * if layer.weights.is_some() { WEIGHTED_EDGE } else { 1.0 };
        member += WALKED_EDGE * edges / nodes;
    }
    let sample = sources.iter().step_by(sources.len().div_ceil(SAMPLES).max(1));
    let sampled_share = sample.len() as f64 / sources.len() as f64;
    // Walking stops once it has cost more, so that sampling large balls stays cheap.
    let mut budget = batch * sources.len().div_ceil(LANES) as f64 * sampled_share;
    let mut ball = Ball::new(balls.node_count());
    for &source in sample {
        budget -= ball.centre_on(source, balls, ct)? as f64 + member * ball.members().len() as f64;
        if budget < 0.0 {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Membership {
    masks: Vec<Mask>,
    /// The nodes whose masks grew in the last step, and those masks.
    frontier: Vec<u32>,
    frontier_masks: Vec<Mask>,
    /// The nodes reached in this step, and room for one more.
    reached: Vec<u32>,
    is_reached: Vec<bool>,
}

impl Membership {
    fn new(nodes: usize) -> Self {
        Membership {
            masks: Vec::with_capacity(nodes),
            frontier: Vec::new(),
            frontier_masks: Vec::new(),
            reached: vec![0; nodes + 1],
            is_reached: vec![false; nodes],
        }
    }
}

vectorised! {
    fn spread(membership: &mut Membership, balls: &Balls, sources: &[u32], ct: &CancelToken) -> Result<()> {
        let Membership { masks, frontier, frontier_masks, reached, is_reached } = membership;
        masks.clear();
        for block in parallel::ranges(balls.node_count(), 1 << 16) {
            ct.check()?;
            masks.resize(block.end, Mask::default());
        }
        let masks = &mut masks[..];
        // The first step sets single bits, and every node that it reaches is new.
        let mut len = 0;
        for (lane, &source) in sources.iter().enumerate() {
            ct.check()?;
            masks[source as usize].set(lane);
            for &next in &balls.steps[source] {
                masks[next as usize].set(lane);
                reached[len] = next;
                len += usize::from(!std::mem::replace(&mut is_reached[next as usize], true));
            }
        }
        for step in 1..=balls.radius {
            frontier.clear();
            frontier_masks.clear();
            for nodes in reached[..std::mem::take(&mut len)].chunks(1 << 12) {
                ct.check()?;
                nodes.iter().for_each(|&node| is_reached[node as usize] = false);
                if step < balls.radius {
                    frontier.extend(nodes);
                    frontier_masks.extend(nodes.iter().map(|&node| masks[node as usize]));
                }
            }
            if frontier.is_empty() {
                break;
            }
            for (i, (&node, &mask)) in frontier.iter().zip(&*frontier_masks).enumerate() {
                ct.check()?;
                balls.steps.prefetch_among(frontier, i, 4);
                // The last step is the widest, and needs no record of what changed.
                if step + 1 == balls.radius {
                    balls.steps[node].iter().for_each(|&next| masks[next as usize] = masks[next as usize] | mask);
                    continue;
                }
                for &next in &balls.steps[node] {
                    let before = masks[next as usize];
                    masks[next as usize] = before | mask;
                    let is_new = !((before | mask) ^ before).is_empty() & !is_reached[next as usize];
                    is_reached[next as usize] |= is_new;
                    reached[len] = next;
                    len += usize::from(is_new);
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn balls_holding(masks: &[Mask], [u, v]: [u32; 2]) -> Mask {
    masks[u as usize] & masks[v as usize]
}

vectorised! {
    fn count_edges(masks: &[Mask], edges: &[[u32; 2]], ct: &CancelToken) -> Result<[f64; LANES]> {
        let mut totals = [0.0; LANES];
        let (mut units, mut sixteens) = (LaneCounts::default(), LaneCounts::default());
        let (groups, rest) = edges.as_chunks::<16>();
        for block in groups.chunks(16) {
            ct.check()?;
            let mut carries = [Mask::default(); 16];
            for (carry, group) in carries.iter_mut().zip(block) {
                *carry = units.add_sixteen(|i| balls_holding(masks, group[i]));
            }
            sixteens.add_sixteen(|i| carries[i]).add_to(&mut totals, 256.0);
        }
        for &edge in rest {
            balls_holding(masks, edge).add_to(&mut totals, 1.0);
        }
        units.add_to(&mut totals, 1.0);
        sixteens.add_to(&mut totals, 16.0);
        Ok(totals)
    }
}

vectorised! {
    fn sum_weights(masks: &[Mask], edges: &[[u32; 2]], weights: &[f64], ct: &CancelToken) -> Result<[f64; LANES]> {
        let mut totals = [0.0; LANES];
        for (&edge, &weight) in edges.iter().zip(weights) {
            ct.check()?;
            balls_holding(masks, edge).add_to(&mut totals, weight);
        }
        Ok(totals)
    }
}
