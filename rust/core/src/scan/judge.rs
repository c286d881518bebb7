//! Scores a window against the past, decides, and then learns from it.
//!
//! Why it is fast: only a score that could reach `alpha` or a hold is given a p-value.

use std::array::from_fn;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::baselines::{Baselines, HELD_AT, Hold, Holds, decay_table, larger, roots};
use super::calibration::{Calibration, History};
use super::intake::Stage;
use super::measures::{Activity, Values};
use super::{Edges, Run};
use crate::{CancelToken, Graph, Result};

/// Keeps roots, and their squares, finite whatever the unit.
const MOST_UNITS: f64 = 1e200;
/// Nodes are looked up this many at a time, so that the waits for their pasts overlap.
const BATCH: usize = 64;

/// A window with edges.
#[derive(Clone, Copy)]
pub(super) struct Observed<'a> {
    /// In the run.
    pub position: usize,
    pub stage: Stage,
    pub nodes: &'a [u32],
    pub activity: &'a [Activity],
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Suspect {
    /// In the series.
    pub node: u32,
    pub score: f64,
    pub p_value: f64,
    /// The one that gave the score.
    pub measure: usize,
    pub values: Values,
    pub usual: Values,
}

#[derive(Serialize, Deserialize)]
pub struct Alert {
    pub position: usize,
    /// Counted from the start of the stream.
    pub incident: u64,
    /// Strongest first.
    pub suspects: Vec<Suspect>,
    pub edges: Option<Edges>,
}

/// Scores and p-values are NaN in the warm-up.
#[derive(Default)]
pub struct Findings {
    pub scores: Vec<f64>,
    pub p_values: Vec<f64>,
    pub alerts: Vec<Alert>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Judge {
    /// The median weight of an edge in each of the first windows that have any above 0.
    units: Vec<f64>,
    phases: HashMap<u32, Baselines>,
    history: History,
    holds: Holds,
    incidents: Incidents,
    #[serde(skip)]
    decay: Vec<f64>,
}

/// What a pass over the nodes of a window found.
struct Outcome {
    score: f64,
    /// Of the excesses that were not held out.
    maxima: Values,
    suspects: Vec<Suspect>,
}

impl Judge {
    pub(super) fn take(
        &mut self,
        window: Observed,
        median_weight: impl FnOnce() -> Option<f64>,
        run: &Run,
        findings: &mut Findings,
        ct: &CancelToken,
    ) -> Result<Option<Alert>> {
        let Observed { position, stage, .. } = window;
        self.pass_empty_windows(position, run, findings);
        if stage == Stage::Start {
            *self = Judge::default();
        }
        let only_sets_unit = matches!(stage, Stage::Start | Stage::Unit);
        if only_sets_unit || self.units.is_empty() {
            self.units.extend(median_weight());
        }
        if only_sets_unit {
            self.pass_empty_windows(position + 1, run, findings);
            return Ok(None);
        }
        if self.decay.is_empty() {
            self.decay = decay_table(run.period);
        }

        let number = run.numbers[position];
        let is_clean = run.clean_until.map(|end| number < end);
        let calibration = if is_clean == Some(true) { None } else { self.history.calibration() };
        let Outcome { score, maxima, mut suspects } =
            score_and_learn(self, window, run, calibration.as_ref(), ct)?;
        if stage == Stage::Score {
            // Where the user vouches for a period, that alone says how far maxima stray.
            self.history.record(maxima, is_clean != Some(false));
        }
        findings.scores.push(if calibration.is_some() { score } else { f64::NAN });
        findings.p_values.push(calibration.map_or(f64::NAN, |own| own.null.p_value(score)));
        if suspects.is_empty() {
            return Ok(None);
        }
        suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
        let keys = suspects.iter().map(|suspect| run.keys[suspect.node as usize]).collect();
        let incident = self.incidents.number(number, keys);
        Ok(Some(Alert { position, incident, suspects, edges: None }))
    }

    /// Reports the windows before `end` that are not reported yet. They teach nothing.
    pub fn pass_empty_windows(&self, end: usize, run: &Run, findings: &mut Findings) {
        if findings.scores.len() >= end {
            return;
        }
        let lowest = self.history.fusion().map(|fusion| fusion.score(Values::default()));
        for position in findings.scores.len()..end {
            let is_watched = run.numbers[position] >= run.clean_until.unwrap_or(0);
            let score = lowest.filter(|_| is_watched);
            findings.scores.push(score.unwrap_or(f64::NAN));
            findings.p_values.push(score.map_or(f64::NAN, |_| 1.0));
        }
    }
}

vectorised! {
    fn score_and_learn(
        judge: &mut Judge,
        window: Observed,
        run: &Run,
        calibration: Option<&Calibration>,
        ct: &CancelToken,
    ) -> Result<Outcome> {
        let Judge { units, phases, holds, decay, .. } = judge;
        let unit = lower_median(units).unwrap_or(1.0);
        let phase = run.phases.map_or(0, |phases| phases[window.position]);
        let baselines = phases.entry(phase).or_default();
        let floor = calibration.map_or(f64::INFINITY, |own| own.null.floor(run.alpha.max(HELD_AT)));
        let (mut highest, mut maxima) = (f64::NEG_INFINITY, Values::default());
        let mut suspects = Vec::new();
        let mut places = [0; BATCH];
        for (i, (&node, activity)) in window.nodes.iter().zip(window.activity).enumerate() {
            if i % BATCH == 0 {
                ct.check()?;
                baselines.require_room(BATCH, ct)?;
                for (place, &node) in places.iter_mut().zip(&window.nodes[i..]) {
                    *place = baselines.place_of(run.keys[node as usize]);
                }
            }
            let mut values = activity.values();
            values[0] = (values[0] / unit).min(MOST_UNITS);
            let (key, roots) = (run.keys[node as usize], roots(values));
            let past = baselines.at(places[i % BATCH], decay);
            let excess = past.excess(roots);
            let mut hold = Hold::default();
            if let Some(Calibration { fusion, null }) = calibration {
                let score = fusion.score(excess);
                highest = larger(score, highest);
                if score >= floor {
                    let p_value = null.p_value(score);
                    if p_value <= HELD_AT {
                        hold = holds.place(key);
                    }
                    if p_value <= run.alpha {
                        let (measure, mut usual) = (fusion.leading_measure(excess), past.usual());
                        usual[0] *= unit;
                        let values = activity.values();
                        suspects.push(Suspect { node, score, p_value, measure, values, usual });
                    }
                }
            }
            if !hold.from_maxima {
                maxima = from_fn(|c| larger(maxima[c], excess[c]));
            }
            if hold.from_own_past { past.hold() } else { past.learn(roots) }
        }
        baselines.close_window(decay);
        holds.close_window();
        Ok(Outcome { score: highest, maxima, suspects })
    }
}

fn lower_median(values: &mut [f64]) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub(super) fn median_weight(graph: &Graph) -> Option<f64> {
    let Some(weights) = graph.weights() else { return Some(1.0) };
    lower_median(&mut Vec::from_iter(weights.iter().copied().filter(|&weight| weight > 0.0)))
}

/// An alert continues an incident if it shares a suspect with the window just before it.
#[derive(Default, Serialize, Deserialize)]
struct Incidents {
    count: u64,
    last_window: u64,
    last_suspects: HashSet<u64>,
}

impl Incidents {
    fn number(&mut self, window: u64, suspects: HashSet<u64>) -> u64 {
        let continues =
            window == self.last_window + 1 && !suspects.is_disjoint(&self.last_suspects);
        let count = self.count + u64::from(!continues);
        *self = Incidents { count, last_window: window, last_suspects: suspects };
        count.saturating_sub(1)
    }
}
