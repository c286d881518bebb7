//! The nodes within a number of steps of a source.
//!
//! Why it is fast: a step reads the frontier's lists end to end, with no branch on what is new.

use super::Mode;
use crate::util::lists::GatherBuffer;
use crate::{CancelToken, Graph, Lists, Result};

pub struct Balls {
    /// Where one step leads from each node. Mutual edges may list a node twice.
    pub steps: Lists,
    pub radius: u32,
}

impl Balls {
    pub fn new(graph: &Graph, mode: Mode, radius: u32, ct: &CancelToken) -> Result<Self> {
        let steps = match mode {
            Mode::Out => graph.lists(|[u, v]| [(u, v)], ct),
            Mode::In => graph.lists(|[u, v]| [(v, u)], ct),
            Mode::All => graph.lists(|[u, v]| [(u, v), (v, u)], ct),
        }?;
        Ok(Balls { steps, radius })
    }

    pub fn node_count(&self) -> usize {
        self.steps.count()
    }
}

/// One ball at a time, found by breadth-first search.
pub struct Ball {
    pub is_member: Vec<bool>,
    /// The members, and room for one more.
    queue: Vec<u32>,
    len: usize,
    steps: GatherBuffer<u32>,
}

impl Ball {
    pub fn new(nodes: usize) -> Self {
        let (is_member, queue) = (vec![false; nodes], vec![0; nodes + 1]);
        Ball { is_member, queue, len: 0, steps: GatherBuffer::default() }
    }

    #[inline(always)]
    pub fn members(&self) -> &[u32] {
        &self.queue[..self.len]
    }

    /// Becomes the ball of `source`. Returns how many steps it looked at.
    #[inline(always)]
    pub fn centre_on(&mut self, source: u32, balls: &Balls, ct: &CancelToken) -> Result<usize> {
        let (is_member, queue) = (&mut self.is_member[..], &mut self.queue[..]);
        queue[..self.len].iter().for_each(|&node| is_member[node as usize] = false);
        (queue[0], is_member[source as usize], self.len) = (source, true, 1);
        let (mut start, mut looked_at) = (0, 0);
        for _ in 0..balls.radius {
            let (known, new) = queue.split_at_mut(self.len);
            let mut found = 0;
            balls.steps.gather(&known[start..], &mut self.steps, |steps| {
                looked_at += steps.len();
                found += keep_new(steps, is_member, &mut new[found..]);
                ct.check()
            })?;
            if found == 0 {
                break;
            }
            (start, self.len) = (self.len, self.len + found);
        }
        Ok(looked_at)
    }
}

/// Always writes, and keeps only what is new: that branch could not be predicted.
#[inline(always)]
fn keep_new(nodes: &[u32], is_member: &mut [bool], new: &mut [u32]) -> usize {
    nodes.iter().fold(0, |len, &node| {
        new[len] = node;
        len + usize::from(!std::mem::replace(&mut is_member[node as usize], true))
    })
}

/// Sources with different balls, and the place among them of each given source. From radius 2 on,
/// the leaves of a node have one ball. Without this, a star would cost the square of its size.
pub fn distinct_sources(
    balls: &Balls,
    sources: &[u32],
    ct: &CancelToken,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut twin = Vec::from_iter(0..balls.node_count() as u32);
    for (parent, children) in (0..).zip(balls.steps.iter()) {
        ct.check()?;
        let is_leaf = |&&child: &&u32| {
            let steps = &balls.steps[child];
            matches!(steps.len(), 1 | 2) && steps.iter().all(|&step| step == parent)
        };
        let mut leaves = children.iter().filter(is_leaf);
        if let Some(&first) = leaves.next() {
            leaves.for_each(|&leaf| twin[leaf as usize] = first);
        }
    }

    let (mut distinct, mut place_of) = (Vec::new(), vec![u32::MAX; twin.len()]);
    let place = |&source: &u32| {
        let twin = twin[source as usize];
        if place_of[twin as usize] == u32::MAX {
            place_of[twin as usize] = distinct.len() as u32;
            distinct.push(twin);
        }
        place_of[twin as usize]
    };
    let places = sources.iter().map(place).collect();
    Ok((distinct, places))
}
