//! Which pairs are new.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::events::Window;
use crate::{Result, Watch};

/// A pair is new unless it was in one of this many windows with edges.
pub const MEMORY: u64 = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct RecentPairs {
    tick: u64,
    last_seen: HashMap<[u64; 2], u64>,
}

impl RecentPairs {
    /// Whether each edge of the next window is new.
    pub fn meet(
        &mut self,
        window: &Window,
        key_of: impl Fn(u32) -> u64,
        watch: &Watch,
    ) -> Result<Vec<bool>> {
        self.tick += 1;
        let (tick, graph) = (self.tick, &window.graph);
        let is_stale = |seen: u64| tick.saturating_sub(seen) > MEMORY;
        if tick.is_multiple_of(MEMORY / 2) {
            self.last_seen.retain(|_, seen| !is_stale(*seen));
        }
        let keys: Vec<u64> = window.nodes.iter().map(|&node| key_of(node)).collect();
        let mut is_new = Vec::with_capacity(graph.edges().len());
        for edges in graph.edges().chunks(1 << 16) {
            watch.check()?;
            is_new.extend(edges.iter().map(|edge| {
                let [u, v] = edge.map(|end| keys[end as usize]);
                let pair = if graph.is_directed() { [u, v] } else { [u.min(v), u.max(v)] };
                self.last_seen.insert(pair, tick).is_none_or(is_stale)
            }));
        }
        Ok(is_new)
    }
}
