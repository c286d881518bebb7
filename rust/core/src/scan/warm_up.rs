//! What the first windows are used for. Only windows with edges count.

use serde::{Deserialize, Serialize};

use super::calibration::LEAST_RECORDED;

/// Windows that only set the unit of the weights, and introduce the usual pairs.
const FOR_UNIT: u64 = 5;
/// Windows, and whole cycles, that nodes learn from before their scores mean anything.
const FOR_BASELINES: u64 = 3;
/// A silence restarts the warm-up if it is longer than this many windows, and than two cycles,
const LEAST_SILENCE: u64 = 30;
/// and than this many times the windows seen.
const SILENCE_RATIO: u64 = 10;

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
