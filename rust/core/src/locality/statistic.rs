//! The scan statistic: score each node against its past, and each window's maximum against theirs.
//!
//! Why it is fast: silent nodes are not listed, so a window costs what is active in it and in the
//! `tau` before it. Threads take whole windows.

use super::views::Viewer;
use super::{Locality, locality};
use crate::events::{Series, batch_size};
use crate::{CancelToken, Graph, Result, memory, parallel};

/// Scores this close to the maximum, relatively, differ by rounding alone and count as tied.
const TIE: f64 = 1e-12;

#[derive(Clone, Copy)]
pub struct ScanSettings {
    pub locality: Locality,
    /// Count past edges in the present balls ("them"), not in the past balls ("us").
    pub them: bool,
    /// The windows that each node is compared with.
    pub tau: usize,
    /// The maxima that each window is compared with.
    pub ell: usize,
    pub keep_scores: bool,
}

#[derive(Default)]
pub struct WindowScores {
    pub maximum: f64,
    /// The lowest node that reaches the maximum.
    pub node: u32,
    /// The nodes that do not score 0, if they were asked for.
    pub node_scores: Vec<(u32, f64)>,
}

pub struct Scan {
    /// From window `tau` on. Empty if the series has no nodes.
    pub windows: Vec<WindowScores>,
    /// From window `tau + ell` on.
    pub statistics: Vec<f64>,
}

pub fn scan_statistic(series: &Series, settings: &ScanSettings, ct: &CancelToken) -> Result<Scan> {
    let ScanSettings { tau, ell, .. } = *settings;
    let scored =
        if series.node_count() == 0 { 0 } else { series.window_count().saturating_sub(tau) };
    memory::for_scan_statistic(series, settings, ct)?;
    // With no past the two are the same, and "them" stores nothing.
    let windows = if settings.them || tau == 0 || scored == 0 {
        score_them(series, scored, settings, ct)?
    } else {
        score_us(series, scored, settings, ct)?
    };
    let maxima: Vec<f64> = windows.iter().map(|window| window.maximum).collect();
    Ok(Scan { windows, statistics: against_earlier(&maxima, ell, ct)? })
}

/// Each maximum but the first `ell`, standardised against the `ell` before it.
pub fn against_earlier(maxima: &[f64], ell: usize, ct: &CancelToken) -> Result<Vec<f64>> {
    parallel::map(maxima.len().saturating_sub(ell), 1024, |start| {
        ct.check().map(|()| z_score(maxima[start + ell], &maxima[start..][..ell], ell))
    })
}

fn score_them(
    series: &Series,
    scored: usize,
    settings: &ScanSettings,
    ct: &CancelToken,
) -> Result<Vec<WindowScores>> {
    ct.report_stage("scanning windows", scored);
    let muted = ct.muted();
    let scratch = || (Viewer::new(series.node_count()), Vec::new());
    parallel::map_with(scored, batch_size(scored), scratch, |(viewer, scores), start| {
        let t = start + settings.tau;
        scores.clear();
        // The ball of a silent node holds no edge of any window, so it scores 0.
        if let Some(now) = series.window(t) {
            let past = Vec::from_iter((start..t).filter_map(|s| series.window(s)));
            let views = viewer.views(now, &past, settings.locality, ct)?;
            let counted: Vec<&Graph> = std::iter::once(&now.graph).chain(&views).collect();
            let values = locality(&now.graph, &counted, None, settings.locality, &muted)?;
            let score = |row: &[f64]| z_score(row[0], &row[1..], settings.tau);
            let rows = values.chunks_exact(counted.len());
            scores.extend(now.nodes.iter().copied().zip(rows.map(score)));
        }
        ct.report_steps(1);
        ct.check().map(|()| summarise(scores, series.node_count(), settings.keep_scores))
    })
}

fn score_us(
    series: &Series,
    scored: usize,
    settings: &ScanSettings,
    ct: &CancelToken,
) -> Result<Vec<WindowScores>> {
    let (count, tau) = (series.window_count(), settings.tau);
    ct.report_stage("scanning windows", count);
    let muted = ct.muted();
    let values = parallel::map(count, batch_size(count), |t| {
        ct.report_steps(1);
        let Some(window) = series.window(t) else { return Ok(Vec::new()) };
        let values = locality(&window.graph, &[&window.graph], None, settings.locality, &muted)?;
        Ok(without_zeros(window.nodes.iter().copied().zip(values)))
    })?;

    ct.report_stage("comparing with the past", scored);
    let scratch = || Histories::new(series.node_count());
    parallel::map_with(scored, batch_size(scored), scratch, |histories, start| {
        ct.report_steps(1);
        let scores = histories.score(&values[start + tau], &values[start..][..tau], ct)?;
        Ok(summarise(scores, series.node_count(), settings.keep_scores))
    })
}

/// Gathers the sparse values of a run of windows by node.
struct Histories {
    /// Each node's place in the two lists below, counted from 1, or 0.
    slots: Vec<u32>,
    scores: Vec<(u32, f64)>,
    baselines: Vec<Baseline>,
}

impl Histories {
    fn new(nodes: usize) -> Self {
        Histories { slots: vec![0; nodes], scores: Vec::new(), baselines: Vec::new() }
    }

    #[inline]
    fn slot_of(&mut self, node: u32) -> usize {
        let slot = &mut self.slots[node as usize];
        if *slot == 0 {
            self.scores.push((node, 0.0));
            self.baselines.push(Baseline::default());
            *slot = self.scores.len() as u32;
        }
        *slot as usize - 1
    }

    /// The score of every node that has a value now or in the past.
    fn score(
        &mut self,
        now: &[(u32, f64)],
        past: &[Vec<(u32, f64)>],
        ct: &CancelToken,
    ) -> Result<&[(u32, f64)]> {
        self.scores.drain(..).for_each(|(node, _)| self.slots[node as usize] = 0);
        self.baselines.clear();
        for &(node, value) in now {
            let slot = self.slot_of(node);
            self.scores[slot].1 = value;
        }
        for window in past {
            ct.check()?;
            for &(node, value) in window {
                let slot = self.slot_of(node);
                self.baselines[slot].add(value);
            }
        }
        for window in past {
            ct.check()?;
            for &(node, value) in window {
                self.baselines[self.slots[node as usize] as usize - 1].deviate(value, past.len());
            }
        }
        for ((_, value), baseline) in self.scores.iter_mut().zip(&self.baselines) {
            *value = baseline.score(*value, past.len());
        }
        Ok(&self.scores)
    }
}

/// `scores` lists distinct nodes, in any order. The rest of the `nodes` score 0.
fn summarise(scores: &[(u32, f64)], nodes: usize, keep_scores: bool) -> WindowScores {
    let has_unlisted = scores.len() < nodes;
    let floor = if has_unlisted { 0.0 } else { f64::NEG_INFINITY };
    let maximum = scores.iter().fold(floor, |maximum, &(_, score)| maximum.max(score));
    let tied = maximum - TIE * maximum.abs().max(1.0);
    let leaders = scores.iter().filter(|&&(_, score)| score >= tied);
    let mut node = leaders.fold(u32::MAX, |low, &(node, _)| low.min(node));
    if has_unlisted && tied <= 0.0 {
        let mut is_listed = vec![false; scores.len() + 1];
        for &(node, _) in scores.iter().filter(|&&(node, _)| node as usize <= scores.len()) {
            is_listed[node as usize] = true;
        }
        node = node.min(is_listed.iter().take_while(|&&listed| listed).count() as u32);
    }
    let kept = if keep_scores { scores } else { &[] };
    WindowScores { maximum, node, node_scores: without_zeros(kept.iter().copied()) }
}

/// With no room to spare, since one is kept for every window.
fn without_zeros(values: impl Iterator<Item = (u32, f64)>) -> Vec<(u32, f64)> {
    let mut kept = Vec::from_iter(values.filter(|&(_, value)| value != 0.0));
    kept.shrink_to_fit();
    kept
}

/// `z = (x - mean) / max(sd, 1)`, in two passes: `add` each listed value, then `deviate` each.
/// Scaling by the length of the past keeps counts exact, so its order changes no score.
#[derive(Clone, Copy, Default)]
struct Baseline {
    listed: f64,
    sum: f64,
    scaled_squares: f64,
}

impl Baseline {
    #[inline]
    fn add(&mut self, value: f64) {
        self.listed += 1.0;
        self.sum += value;
    }

    #[inline]
    fn deviate(&mut self, value: f64, len: usize) {
        self.scaled_squares += (len as f64 * value - self.sum).powi(2);
    }

    #[inline]
    fn score(&self, value: f64, len: usize) -> f64 {
        let n = len as f64;
        if len < 2 {
            return value - self.sum;
        }
        let scaled_squares = self.scaled_squares + (n - self.listed) * self.sum * self.sum;
        (n * value - self.sum) / (scaled_squares / (n - 1.0)).sqrt().max(n)
    }
}

/// The score of `value` against a past of `len` values, of which those not listed are zero.
#[inline]
pub fn z_score(value: f64, listed: &[f64], len: usize) -> f64 {
    let sum = listed.iter().fold(0.0, |sum, past| sum + past);
    let mut baseline = Baseline { listed: listed.len() as f64, sum, scaled_squares: 0.0 };
    listed.iter().for_each(|&past| baseline.deviate(past, len));
    baseline.score(value, len)
}

#[cfg(test)]
mod tests {
    use super::z_score;

    #[test]
    fn scores_follow_the_definition() {
        assert_eq!(z_score(5.0, &[], 0), 5.0);
        assert_eq!(z_score(5.0, &[2.0], 1), 3.0);
        assert_eq!(z_score(5.0, &[2.0, 2.0], 2), 3.0);
        assert_eq!(z_score(9.0, &[3.0, 6.0], 3), 2.0);
    }
}
