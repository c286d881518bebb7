//! Turns a node's excesses into one score, and a score into a p-value, by way of past maxima.
//! Maxima already allow for the number of nodes.

use std::array::from_fn;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::baselines::larger;
use super::measures::{HANDICAPS, MEASURES, Values};

const LEAST_LEVEL: usize = 2;
const LEAST_REFERENCE: usize = 20;
/// The windows to record before there is a calibration.
pub const LEAST_RECORDED: u64 = (LEAST_LEVEL + LEAST_REFERENCE) as u64;
/// About the spread of the maximum of a few hundred normal scores.
const LEAST_SPREAD: f64 = 0.4;
/// The least rise in score that makes a window e times rarer. Sparse traffic has few distinct
/// scores, and a tail fitted to their ties would make one more contact seem impossible.
const LEAST_DECAY: f64 = 0.4;
/// Scores this close differ by rounding alone.
const TIE: f64 = 1e-9;

/// A short memory follows the level of the maxima as the network grows or shrinks, and a long one
/// learns how far they stray from it.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    maxima: Rolling<60>,
    strays: Rolling<400>,
}

impl History {
    pub fn record(&mut self, maxima: Values, joins_reference: bool) {
        let is_needed = self.strays.rows().len() < LEAST_REFERENCE;
        if (joins_reference || is_needed) && self.maxima.rows().len() >= LEAST_LEVEL {
            let level = self.maxima.quartile(2);
            self.strays.push(from_fn(|c| maxima[c] - level[c]));
        }
        self.maxima.push(maxima);
    }

    /// Puts strays on one scale, in quartile ranges from their median.
    fn fusion_of_strays(&self) -> Option<Fusion> {
        let [low, centre, high] = [1, 2, 3].map(|quarters| self.strays.quartile(quarters));
        let gain = from_fn(|c| 1.0 / larger(high[c] - low[c], LEAST_SPREAD));
        (self.strays.rows().len() >= LEAST_REFERENCE).then_some(Fusion { centre, gain })
    }

    /// The same for excesses, at the present level.
    pub fn fusion(&self) -> Option<Fusion> {
        let (Fusion { centre, gain }, level) = (self.fusion_of_strays()?, self.maxima.quartile(2));
        Some(Fusion { centre: from_fn(|c| level[c] + centre[c]), gain })
    }

    pub fn calibration(&self) -> Option<Calibration> {
        let of_strays = self.fusion_of_strays()?;
        let past = self.strays.rows().iter().map(|&row| of_strays.score(row));
        Some(Calibration { fusion: self.fusion()?, null: NullDistribution::fit(past.collect()) })
    }
}

pub struct Calibration {
    pub fusion: Fusion,
    pub null: NullDistribution,
}

pub struct Fusion {
    centre: Values,
    gain: Values,
}

impl Fusion {
    #[inline(always)]
    pub fn by_measure(&self, excess: Values) -> Values {
        from_fn(|c| (excess[c] - self.centre[c]) * self.gain[c] - HANDICAPS[c])
    }

    #[inline(always)]
    pub fn score(&self, excess: Values) -> f64 {
        highest(self.by_measure(excess))
    }

    /// The first measure that gives the score.
    pub fn leading_measure(&self, excess: Values) -> usize {
        let scores = self.by_measure(excess);
        scores.iter().position(|&score| score >= highest(scores) - TIE).unwrap_or(0)
    }
}

#[inline(always)]
fn highest([a, b, c, d, e, f, g]: Values) -> f64 {
    larger(larger(larger(a, b), larger(c, d)), larger(larger(e, f), g))
}

/// Ranks among past scores, extended by an exponential tail of uncertain scale. It is fitted from
/// the 75th to the 90th percentile, so that a few past incidents cannot mask the next.
pub struct NullDistribution {
    /// The top quarter and one more are first, descending.
    scores: Vec<f64>,
    /// The rank at which the tail starts.
    start: usize,
    gaps: f64,
    length: f64,
}

impl NullDistribution {
    fn fit(mut scores: Vec<f64>) -> Self {
        let descending = |a: &f64, b: &f64| b.total_cmp(a);
        let (top, start) = (scores.len() / 10 + 1, scores.len().div_ceil(4) + 1);
        let top = top.min(start - 4);
        scores.select_nth_unstable_by(start - 1, descending).0.sort_unstable_by(descending);
        let gap = |rank: usize| rank as f64 * (scores[rank - 1] - scores[rank]);
        let gaps = (start - top) as f64;
        let length = larger((top..start).map(gap).sum(), gaps * LEAST_DECAY);
        NullDistribution { scores, start, gaps, length }
    }

    fn share(&self, rank: usize) -> f64 {
        rank as f64 / (self.scores.len() + 1) as f64
    }

    pub fn p_value(&self, score: f64) -> f64 {
        let above = score - self.scores[self.start - 1];
        if above > TIE {
            self.share(self.start) * (1.0 + above / self.length).powf(-self.gaps)
        } else {
            self.share(1 + self.scores.iter().filter(|&&past| past >= score - TIE).count())
        }
    }

    /// No score below this has a p-value as low as `p`.
    pub fn floor(&self, p: f64) -> f64 {
        if p >= self.share(self.start) {
            return f64::NEG_INFINITY;
        }
        let above = self.length * ((self.share(self.start) / p).powf(1.0 / self.gaps) - 1.0);
        self.scores[self.start - 1] + above * (1.0 - TIE) - TIE
    }
}

/// Order statistics of each measure over the latest windows.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Values>", into = "Vec<Values>")]
struct Rolling<const MOST: usize> {
    rows: VecDeque<Values>,
    sorted: [Vec<f64>; MEASURES],
}

impl<const MOST: usize> Rolling<MOST> {
    pub fn push(&mut self, row: Values) {
        let place = |sorted: &[f64], value| sorted.partition_point(|x| x.total_cmp(&value).is_lt());
        self.rows.push_back(row);
        for (sorted, value) in self.sorted.iter_mut().zip(row) {
            sorted.insert(place(sorted, value), value);
        }
        if self.rows.len() > MOST
            && let Some(oldest) = self.rows.pop_front()
        {
            for (sorted, value) in self.sorted.iter_mut().zip(oldest) {
                sorted.remove(place(sorted, value));
            }
        }
    }

    pub fn rows(&self) -> &VecDeque<Values> {
        &self.rows
    }

    /// The value that is so many quarters of the way up, rounding down. Zero if there are none.
    pub fn quartile(&self, quarters: usize) -> Values {
        let place = self.rows.len().saturating_sub(1) * quarters / 4;
        from_fn(|c| self.sorted[c].get(place).copied().unwrap_or(0.0))
    }
}

impl<const MOST: usize> From<Vec<Values>> for Rolling<MOST> {
    fn from(rows: Vec<Values>) -> Self {
        let mut rolling = Self::default();
        rows.into_iter().for_each(|row| rolling.push(row));
        rolling
    }
}

impl<const MOST: usize> From<Rolling<MOST>> for Vec<Values> {
    fn from(rolling: Rolling<MOST>) -> Self {
        rolling.rows.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exponential_tail_is_extended() {
        let null =
            NullDistribution::fit((1..=400).map(|rank| -(f64::from(rank) / 401.0).ln()).collect());
        for p in [0.5, 0.05, 0.01, 0.001] {
            let estimate = null.p_value(-f64::ln(p));
            assert!((0.99 * p..1.3 * p).contains(&estimate), "{estimate} for {p}");
        }
        assert!((null.p_value(null.floor(0.01)) - 0.01).abs() < 1e-9);
    }
}
