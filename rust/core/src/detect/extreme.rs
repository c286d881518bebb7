//! Single values that lie far beyond what the rest of the graph shows, by a test of the upper tail
//! that rings and combinations use too. Its quantiles are selected, so nothing is sorted.

use super::likelihood::{log_sum, snapped};
use crate::graph::canonical::Canonical;
use crate::{CancelToken, Result, parallel};

const TAIL: TailTest = TailTest { floor: 0.25, shift: 2.5, is_crowded: false };

/// In a two-sided graph, whether each node is on the second side.
pub type Sides<'a> = Option<&'a [bool]>;

/// What a column of numbers is, which decides how it is tested.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Odd when far from the median, or in combination with other measurements.
    Measurement,
    /// Odd when far from the median. It may be a code, so it joins no combination.
    Count,
    /// Odd when far above zero: the size of a bag, or what a node sends.
    Size,
}

/// A number for each node in the original order. What is not finite is missing.
pub struct Amount<'a> {
    pub role: Role,
    pub values: &'a [f64],
}

impl Amount<'_> {
    /// Its values in canonical order, with NaN for missing ones, less the median of their side
    /// unless it is a size.
    pub(super) fn centred(&self, graph: &Canonical, sides: Sides) -> Vec<f64> {
        let value = |&node: &u32| {
            Some(self.values[node as usize]).filter(|x| x.is_finite()).unwrap_or(f64::NAN)
        };
        let mut values: Vec<f64> = graph.order.iter().map(value).collect();
        if self.role != Role::Size {
            let medians = by_side(&values, sides).map(|mut sample| quantile(&mut sample, 1, 2));
            for (node, value) in values.iter_mut().enumerate() {
                *value = (*value - medians[side_of(node, sides)]).clamp(f64::MIN, f64::MAX);
            }
        }
        values
    }
}

#[derive(Clone, Copy)]
pub struct Extreme {
    /// The log Bayes factor, averaged over the amounts that the node has.
    pub evidence: f64,
    /// The amount with the most.
    pub amount: u32,
}

pub fn extremes(
    graph: &Canonical,
    amounts: &[Amount],
    sides: Sides,
    ct: &CancelToken,
) -> Result<Vec<Extreme>> {
    // Enough columns to keep the threads busy, and few enough to hold in memory.
    const AT_ONCE: usize = 16;
    ct.report_stage("looking for extreme values", amounts.len());
    let nothing = Extreme { evidence: f64::NEG_INFINITY, amount: 0 };
    let mut running = vec![(nothing, f64::NEG_INFINITY, 0u32); graph.node_count()];
    for batch in parallel::ranges(amounts.len(), AT_ONCE) {
        let columns = parallel::map(batch.len(), 1, |i| {
            ct.check()?;
            ct.report_steps(1);
            let distances = amounts[batch.start + i].centred(graph, sides);
            let logs =
                distances.iter().map(|&x| if x == 0.0 { f64::NAN } else { x.abs().ln() }).collect();
            let mut evidence = TAIL.evidence(logs, sides);
            let at_centre = evidence.iter_mut().zip(distances).filter(|&(_, x)| x == 0.0);
            at_centre.for_each(|(evidence, _)| *evidence = f64::NEG_INFINITY);
            Ok(evidence)
        })?;
        parallel::for_each(parallel::chunks(&mut running, 4096), |(nodes, running)| {
            for (node, (best, total, count)) in nodes.zip(running) {
                let terms = (batch.start as u32..)
                    .zip(&columns)
                    .map(|(amount, column)| (amount, column[node]))
                    .filter(|(_, x)| !x.is_nan());
                for (amount, evidence) in terms.clone() {
                    *count += 1;
                    if snapped(evidence) > snapped(best.evidence) {
                        *best = Extreme { evidence, amount };
                    }
                }
                *total = log_sum(terms.map(|(_, evidence)| evidence).chain([*total]));
            }
            ct.check()
        })?;
    }
    let average = |(best, total, count): (Extreme, f64, u32)| Extreme {
        evidence: total - f64::from(count.max(1)).ln(),
        ..best
    };
    Ok(running.into_iter().map(average).collect())
}

/// The 90% and 75% points of the normal distribution.
const NORMAL_90: f64 = 1.2816;
const NORMAL_75: f64 = 0.6745;

#[derive(Clone, Copy)]
pub struct TailTest {
    /// The least standard deviation that is believed.
    pub floor: f64,
    /// How many deviations up an anomaly is expected.
    pub shift: f64,
    /// Whether anomalies may make up the top tenth, which then cannot set the scale.
    pub is_crowded: bool,
}

impl TailTest {
    /// The log Bayes factor of each value, for a shifted normal against the usual one. Each side
    /// of a two-sided graph has its own scale. NaN is left out, and stays NaN.
    pub fn evidence(self, mut values: Vec<f64>, sides: Sides) -> Vec<f64> {
        let scales = by_side(&values, sides).map(|mut sample| self.scale(&mut sample));
        for (node, value) in values.iter_mut().enumerate() {
            let (middle, deviation) = scales[side_of(node, sides)];
            *value = self.shift * ((*value - middle) / deviation - self.shift / 2.0);
        }
        values
    }

    fn scale(self, sample: &mut [f64]) -> (f64, f64) {
        let middle = quantile(sample, 1, 2);
        let mut deviation = (quantile(sample, 9, 10) - middle) / NORMAL_90;
        if self.is_crowded {
            deviation = deviation.min(2.0 * (quantile(sample, 3, 4) - middle) / NORMAL_75);
        }
        (middle, deviation.max(self.floor))
    }
}

#[inline]
pub fn side_of(node: usize, sides: Sides) -> usize {
    usize::from(sides.is_some_and(|sides| sides[node]))
}

/// The values that are not NaN, for each side.
pub fn by_side(values: &[f64], sides: Sides) -> [Vec<f64>; 2] {
    let mut samples = [Vec::with_capacity(values.len()), Vec::new()];
    for (node, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
        samples[side_of(node, sides)].push(value);
    }
    samples
}

/// The value at place `len * part / whole` in sorted order, or NaN if there is none.
pub fn quantile(sample: &mut [f64], part: usize, whole: usize) -> f64 {
    if sample.is_empty() {
        return f64::NAN;
    }
    *sample.select_nth_unstable_by(sample.len() * part / whole, f64::total_cmp).1
}
