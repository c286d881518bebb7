//! Each node's past: the decaying mean and variance of the roots of its values.
//!
//! The root gives counts a variance near 1, whatever their mean. A silent node counts as 0.

use std::array::from_fn;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::measures::Values;
use crate::util::prefetch;
use crate::{CancelToken, Result, memory};

/// Added to a count before its root is taken, so that a step from 0 to 1 is a small one.
const SHIFT: f64 = 3.0;
/// The windows over which the past fades by a factor of e. A cycle shares them among its phases,
const MEMORY: u32 = 200;
/// but leaves each this many.
const LEAST_MEMORY: u32 = 20;

/// `decay[k]` is what is left after k windows. A node that is silent past its end is forgotten.
pub fn decay_table(period: u32) -> Vec<f64> {
    let memory = (MEMORY / period.max(1)).max(LEAST_MEMORY);
    let step = 1.0 - 1.0 / f64::from(memory);
    std::iter::successors(Some(1.0), |left| Some(left * step)).take(2 * memory as usize).collect()
}

#[inline(always)]
pub fn roots(values: Values) -> Values {
    values.map(|value| 2.0 * ((value + SHIFT).sqrt() - SHIFT.sqrt()))
}

/// The tick of its last update, and the weighted sums of its roots and of their squares then.
#[derive(Default, Serialize, Deserialize)]
pub struct Sums(u64, Values, Values);

/// The nodes' past in one phase of the cycle.
#[derive(Default, Serialize, Deserialize)]
pub struct Baselines {
    tick: u64,
    /// The sum of the weights of the past windows.
    weight: f64,
    nodes: IndexMap<u64, Sums, RandomState>,
}

/// One node's past as the present window sees it.
pub struct Past<'a> {
    mean: Values,
    mean_square: Values,
    sums: &'a mut Sums,
    tick: u64,
    /// The weight that the past will have beside the present.
    weight: f64,
}

impl Baselines {
    /// Fails if so many more nodes might not fit in memory.
    #[inline(always)]
    pub fn require_room(&self, more: usize, ct: &CancelToken) -> Result<()> {
        let may_grow = self.nodes.len() + more > self.nodes.capacity();
        if may_grow { memory::for_doubling(self.nodes.len(), 80, "node", ct) } else { Ok(()) }
    }

    /// Where the past of a node is kept until the window closes. Starts loading it.
    #[inline(always)]
    pub fn place_of(&mut self, key: u64) -> usize {
        let place = self.nodes.get_index_of(&key);
        let place = place.unwrap_or_else(|| self.nodes.insert_full(key, Sums::default()).0);
        let Sums(_, roots, squares) = &self.nodes[place];
        prefetch(roots, 0);
        prefetch(squares, 0);
        place
    }

    #[inline(always)]
    pub fn at(&mut self, place: usize, decay: &[f64]) -> Past<'_> {
        let sums = &mut self.nodes[place];
        let left = decay.get(self.tick.saturating_sub(sums.0) as usize).copied().unwrap_or(0.0);
        let share = left / self.weight.max(1.0);
        let (mean, mean_square) = (sums.1.map(|sum| sum * share), sums.2.map(|sum| sum * share));
        Past { mean, mean_square, sums, tick: self.tick + 1, weight: self.weight * decay[1] }
    }

    pub fn close_window(&mut self, decay: &[f64]) {
        (self.tick, self.weight) = (self.tick + 1, self.weight * decay[1] + 1.0);
        let (tick, look_back) = (self.tick, decay.len() as u64);
        if tick.is_multiple_of(look_back / 8) {
            self.nodes.retain(|_, sums| tick.saturating_sub(sums.0) < look_back);
        }
    }
}

impl Past<'_> {
    /// How far each root is above the mean, in standard deviations that are at least 1.
    #[inline(always)]
    pub fn excess(&self, roots: Values) -> Values {
        from_fn(|c| {
            let variance = self.mean_square[c] - self.mean[c] * self.mean[c];
            larger(roots[c] - self.mean[c], 0.0) / (1.0 + larger(variance, 0.0)).sqrt()
        })
    }

    /// The means of the values themselves.
    pub fn usual(&self) -> Values {
        from_fn(|c| self.mean_square[c] / 4.0 + self.mean[c] * SHIFT.sqrt())
    }

    #[inline(always)]
    pub fn learn(self, roots: Values) {
        self.add(roots, roots.map(|root| root * root));
    }

    /// Leaves the mean and the variance as they are.
    #[inline(always)]
    pub fn hold(self) {
        let (mean, mean_square) = (self.mean, self.mean_square);
        self.add(mean, mean_square);
    }

    #[inline(always)]
    fn add(self, roots: Values, squares: Values) {
        *self.sums = Sums(
            self.tick,
            from_fn(|c| self.mean[c] * self.weight + roots[c]),
            from_fn(|c| self.mean_square[c] * self.weight + squares[c]),
        );
    }
}

/// Unlike `f64::max`, this is one instruction, since it need not look for NaN.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A node is held at this p-value. It is not `alpha`, so that `alpha` changes no p-value.
pub const HELD_AT: f64 = 0.01;
/// A node that was held within this many windows is a repeat offender.
const HOLD_MEMORY: u64 = 100;
/// A change that lasts longer than this without a break is accepted.
const LONGEST_HOLD: u64 = 400;

/// The nodes whose odd values are kept out of the baselines, so that attacks do not become normal.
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
        let is_repeat = streak > 0 && since <= HOLD_MEMORY;
        let streak = if since == 1 { streak + 1 } else { 1 };
        self.nodes.insert(key, (self.tick, streak));
        Hold { from_own_past: streak <= LONGEST_HOLD, from_maxima: is_repeat }
    }

    pub fn close_window(&mut self) {
        self.tick += 1;
        if self.tick.is_multiple_of(HOLD_MEMORY) {
            self.nodes.retain(|_, (last, _)| self.tick.saturating_sub(*last) <= HOLD_MEMORY);
        }
    }
}
