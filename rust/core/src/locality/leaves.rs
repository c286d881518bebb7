//! From radius 2 on, the leaves of one node all have the same ball, so one serves for them all.
//! Without this, a star would cost the square of its size.

use super::balls::Balls;
use crate::{Result, Watch};

/// Sources with different balls, and the place among them of each given source.
pub fn distinct_sources(
    balls: &Balls,
    sources: &[u32],
    watch: &Watch,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut twin = Vec::from_iter(0..balls.node_count() as u32);
    for (parent, children) in (0..).zip(balls.steps.iter()) {
        watch.check()?;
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
