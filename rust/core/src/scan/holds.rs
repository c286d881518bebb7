//! The nodes whose odd values are kept out of the baselines, so that attacks do not become normal.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// A node is held at this p-value. It is not `alpha`, so that `alpha` changes no p-value.
pub const HELD_AT: f64 = 0.01;
/// A node that was held within this many windows is a repeat offender.
const MEMORY: u64 = 100;
/// A change that lasts longer than this without a break is accepted.
const LONGEST: u64 = 400;

#[derive(Default, Serialize, Deserialize)]
pub struct Holds {
    tick: u64,
    /// When each was last held, and for how many windows in a row.
    nodes: HashMap<u64, (u64, u64)>,
}

#[derive(Default)]
pub struct Hold {
    pub from_own_past: bool,
    /// A first offence does count among the maxima. Without those, a heavy tail is never learned.
    pub from_maxima: bool,
}

impl Holds {
    pub fn place(&mut self, key: u64) -> Hold {
        let (last, streak) = self.nodes.get(&key).copied().unwrap_or_default();
        let since = self.tick.saturating_sub(last);
        let is_repeat = streak > 0 && since <= MEMORY;
        let streak = if since == 1 { streak + 1 } else { 1 };
        self.nodes.insert(key, (self.tick, streak));
        Hold { from_own_past: streak <= LONGEST, from_maxima: is_repeat }
    }

    pub fn close_window(&mut self) {
        self.tick += 1;
        if self.tick.is_multiple_of(MEMORY) {
            self.nodes.retain(|_, (last, _)| self.tick.saturating_sub(*last) <= MEMORY);
        }
    }
}
