//! Measures windows. That depends on no alert, so it can run ahead of the judge, or elsewhere.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::calibration::LEAST_RECORDED;
use super::measures::{Activity, RecentPairs};
use super::{Run, measures};
use crate::events::{Series, Window};
use crate::{CancelToken, Result, parallel};

/// Edges that are measured before any is judged. They should stay in the cache meanwhile.
const BLOCK: usize = 1 << 15;

/// A window with edges, as it is judged: without the ignored nodes.
pub(super) struct Measured<'a> {
    /// In the run.
    pub position: usize,
    pub stage: Stage,
    pub window: Cow<'a, Window>,
    /// For each edge.
    pub is_new: Vec<bool>,
    /// For each node.
    pub activity: Vec<Activity>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Intake {
    pub warm_up: WarmUp,
    pub pairs: RecentPairs,
}

impl Intake {
    /// Takes note of a window and its pairs, but leaves out the activity. `None` if it has no edge.
    pub fn meet<'a>(
        &mut self,
        series: &'a Series,
        position: usize,
        run: &Run,
        ct: &CancelToken,
    ) -> Result<Option<Measured<'a>>> {
        let Some(window) = series.window(position) else { return Ok(None) };
        let window = match run.is_ignored {
            Some(is_ignored) => Cow::Owned(window.without(is_ignored)),
            None => Cow::Borrowed(window),
        };
        if window.nodes.is_empty() {
            return Ok(None);
        }
        let stage = self.warm_up.admit(run.numbers[position], run.period);
        if stage == Stage::Start {
            self.pairs = RecentPairs::default();
        }
        let is_new = self.pairs.meet(&window, |node| run.keys[node as usize], ct)?;
        Ok(Some(Measured { position, stage, window, is_new, activity: Vec::new() }))
    }

    /// The next block of windows that have edges. It is empty only at the end of the run.
    pub fn measure<'a>(
        &mut self,
        series: &'a Series,
        positions: &mut impl Iterator<Item = usize>,
        run: &Run,
        ct: &CancelToken,
    ) -> Result<Vec<Measured<'a>>> {
        let (mut block, mut edges) = (Vec::new(), 0);
        while edges < BLOCK
            && let Some(position) = positions.next()
        {
            ct.report_steps(1);
            if let Some(measured) = self.meet(series, position, run, ct)? {
                edges += measured.is_new.len();
                block.push(measured);
            }
        }
        let muted = ct.muted();
        parallel::for_each(block.iter_mut(), |measured| {
            let activity = measures::measure(&measured.window.graph, &measured.is_new, &muted);
            activity.map(|activity| measured.activity = activity)
        })?;
        Ok(block)
    }
}

/// Windows that only set the unit of the weights, and introduce the usual pairs.
const FOR_UNIT: u64 = 5;
/// Windows, and whole cycles, that nodes learn from before their scores mean anything.
const FOR_BASELINES: u64 = 3;
/// A silence restarts the warm-up if it is longer than this many windows, and than two cycles,
const LEAST_SILENCE: u64 = 30;
/// and than this many times the windows seen.
const SILENCE_RATIO: u64 = 10;

/// What a window is used for. Only windows with edges count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// As `Unit`, and all that came before is forgotten.
    Start,
    Unit,
    Learn,
    Score,
}

#[derive(Default, Serialize, Deserialize)]
pub struct WarmUp {
    first: u64,
    last: u64,
    seen: u64,
    scored: u64,
}

impl WarmUp {
    pub fn over() -> Self {
        WarmUp { seen: 1, scored: LEAST_RECORDED, ..WarmUp::default() }
    }

    /// The first and the last window with edges, and how many have had any.
    pub fn busy_windows(&self) -> (u64, u64, u64) {
        (self.first, self.last, self.seen)
    }

    pub fn is_over(&self) -> bool {
        self.scored >= LEAST_RECORDED
    }

    pub fn admit(&mut self, window: u64, period: u32) -> Stage {
        let period = u64::from(period);
        let silence = window.saturating_sub(self.last + 1);
        let is_long = silence > LEAST_SILENCE.max(2 * period).max(SILENCE_RATIO * self.seen);
        if self.seen == 0 || (is_long && !self.is_over()) {
            *self = WarmUp { first: window, last: window, seen: 1, scored: 0 };
            return Stage::Start;
        }
        (self.last, self.seen) = (window, self.seen + 1);
        let elapsed = window.saturating_sub(self.first);
        if self.seen <= FOR_UNIT {
            Stage::Unit
        } else if self.seen <= FOR_UNIT + FOR_BASELINES
            || elapsed < FOR_UNIT + FOR_BASELINES * period
        {
            Stage::Learn
        } else {
            self.scored += 1;
            Stage::Score
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silence_restarts_only_an_unfinished_warm_up() {
        for (seen, expected) in [(1, Stage::Start), (29, Stage::Start), (30, Stage::Score)] {
            let mut warm_up = WarmUp::default();
            for window in 0..seen {
                warm_up.admit(window, 1);
            }
            assert_eq!(warm_up.admit(1000, 1), expected);
        }
    }
}
