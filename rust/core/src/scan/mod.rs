//! Alerts with a stated false-alarm rate. `docs/scan.md` states the rules.
//!
//! An engine takes windows in order, in runs of any length, and uses only their past. It knows
//! nodes by keys, so that each run may number them afresh.
//!
//! Why it is fast: a node's past is two decaying sums, brought up to date only when it is active,
//! so a window costs what is in it. One run of windows is measured while the last is judged.
//!
//! Checked against: `oddgraph.reference.scan`.

mod baselines;
mod calibration;
mod intake;
mod judge;
mod measures;

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;

use crate::events::{Series, Window};
use crate::util::error::require;
use crate::{CancelToken, Error, Result, memory, parallel};
use intake::{Intake, Measured, WarmUp};
pub use judge::{Alert, Findings, Suspect};
use judge::{Judge, Observed, median_weight};
use measures::Activity;
pub use measures::{MEASURE_NAMES, MEASURES, PAIR_MEMORY, Values, measure_history};

/// What the engine must know about the next windows.
pub struct Run<'a> {
    pub alpha: f64,
    /// The windows in a cycle; 1 if there is none.
    pub period: u32,
    /// The windows before this one are known to be clean.
    pub clean_until: Option<u64>,
    /// Each window's number in the whole stream. Empty windows may be left out.
    pub numbers: &'a [u64],
    /// For each node.
    pub keys: &'a [u64],
    /// For each node, if any is ignored.
    pub is_ignored: Option<&'a [bool]>,
    /// Each window's place in the cycle, if there is one.
    pub phases: Option<&'a [u32]>,
}

impl Run<'_> {
    fn validate(&self, nodes: usize, windows: usize) -> Result<()> {
        require!(
            (self.keys.len(), self.numbers.len()) == (nodes, windows)
                && self.is_ignored.is_none_or(|flags| flags.len() == nodes)
                && self.phases.is_none_or(|phases| phases.len() == windows),
            "the keys or phases do not match the series"
        );
        Ok(())
    }
}

/// A window as it was judged, without the ignored nodes.
#[derive(Serialize, Deserialize)]
pub struct Edges {
    pub window: Window,
    pub is_new: Vec<bool>,
}

impl From<Measured<'_>> for Edges {
    fn from(measured: Measured) -> Self {
        Edges { window: measured.window.into_owned(), is_new: measured.is_new }
    }
}

/// A run of windows that was measured in one process, to be judged in another.
#[derive(Serialize, Deserialize)]
pub struct Digest {
    nodes: usize,
    windows: usize,
    with_edges: Vec<DigestedWindow>,
}

#[derive(Serialize, Deserialize)]
struct DigestedWindow {
    position: usize,
    median_weight: Option<f64>,
    nodes: Vec<u32>,
    activity: Vec<Activity>,
}

/// Users store this. A change to any serialised field needs a new format version and a migration.
#[derive(Default, Serialize, Deserialize)]
pub struct Engine {
    intake: Intake,
    judge: Judge,
}

impl Engine {
    /// One that takes up a stream after its warm-up. It only remembers and digests.
    pub fn midstream() -> Self {
        let intake = Intake { warm_up: WarmUp::over(), ..Intake::default() };
        Engine { intake, ..Engine::default() }
    }

    /// Whether no silence can restart it any more.
    pub fn is_settled(&self) -> bool {
        self.intake.warm_up.is_over()
    }

    pub fn busy_windows(&self) -> (u64, u64, u64) {
        self.intake.warm_up.busy_windows()
    }

    /// After an error the engine is part of the way through the run, and of no more use.
    pub fn judge(&mut self, series: &Series, run: &Run, ct: &CancelToken) -> Result<Findings> {
        let windows = series.window_count();
        run.validate(series.node_count(), windows)?;
        memory::for_scan(series, run, ct)?;
        ct.report_stage("judging windows", windows);
        let Engine { intake, judge } = self;
        let (mut findings, mut positions) = (Findings::default(), 0..windows);
        let mut take = |measured: Measured| {
            let Measured { position, stage, ref window, ref activity, .. } = measured;
            let observed = Observed { position, stage, nodes: &window.nodes, activity };
            let median = || median_weight(&window.graph);
            if let Some(alert) = judge.take(observed, median, run, &mut findings, ct)? {
                findings.alerts.push(Alert { edges: Some(measured.into()), ..alert });
            }
            Ok(())
        };
        let mut block = intake.measure(series, &mut positions, run, ct)?;
        while !block.is_empty() {
            let (judged, next) = parallel::join(
                || block.into_iter().try_for_each(&mut take),
                || intake.measure(series, &mut positions, run, ct),
            );
            block = judged.and(next)?;
        }
        judge.pass_empty_windows(windows, run, &mut findings);
        Ok(findings)
    }

    /// Notes the pairs of a run. Gives how many of its windows have edges, and the last of those.
    pub fn remember(
        &mut self,
        series: &Series,
        run: &Run,
        ct: &CancelToken,
    ) -> Result<(usize, Option<Edges>)> {
        run.validate(series.node_count(), series.window_count())?;
        let (mut count, mut last) = (0, None);
        for position in 0..series.window_count() {
            if let Some(window) = self.intake.meet(series, position, run, ct)? {
                (count, last) = (count + 1, Some(window));
            }
        }
        Ok((count, last.map(Edges::from)))
    }

    /// The first half of `judge`.
    pub fn digest(&mut self, series: &Series, run: &Run, ct: &CancelToken) -> Result<Digest> {
        let (nodes, windows) = (series.node_count(), series.window_count());
        run.validate(nodes, windows)?;
        memory::for_digest(series, ct)?;
        let (mut with_edges, mut positions) = (Vec::new(), 0..windows);
        while !positions.is_empty() {
            let block = self.intake.measure(series, &mut positions, run, ct)?;
            with_edges.extend(block.into_iter().map(|measured| DigestedWindow {
                position: measured.position,
                median_weight: median_weight(&measured.window.graph),
                nodes: measured.window.nodes.clone(),
                activity: measured.activity,
            }));
        }
        Ok(Digest { nodes, windows, with_edges })
    }

    /// The second half. Its alerts have no edges.
    pub fn judge_digest(
        &mut self,
        digest: &Digest,
        run: &Run,
        ct: &CancelToken,
    ) -> Result<Findings> {
        run.validate(digest.nodes, digest.windows)?;
        let mut findings = Findings::default();
        for window in &digest.with_edges {
            let DigestedWindow { position, median_weight, ref nodes, ref activity } = *window;
            let stage = self.intake.warm_up.admit(run.numbers[position], run.period);
            let observed = Observed { position, stage, nodes, activity };
            let alert = self.judge.take(observed, || median_weight, run, &mut findings, ct)?;
            findings.alerts.extend(alert);
        }
        self.judge.pass_empty_windows(digest.windows, run, &mut findings);
        Ok(findings)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        rmp_serde::to_vec_named(self).map_err(|error| Error::Input(error.to_string()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        rmp_serde::from_slice(bytes).map_err(|error| Error::Input(error.to_string()))
    }
}

/// What stands for a user's id from one run to the next. State files hold keys, so the hash must
/// never change. An integer is its own key, as is its plain spelling: "7" is 7, and "007" is not.
pub fn key_of_text(text: &str) -> u64 {
    let digits = text.strip_prefix('-').unwrap_or(text);
    match text.parse::<i64>() {
        Ok(integer) if text == "0" || !digits.starts_with(['0', '+']) => integer as u64,
        _ => SipHasher13::new().hash(text.as_bytes()),
    }
}

/// The key of a node on one side of the graph, or under one value of a split.
pub fn key_within(part: u64, key: u64) -> u64 {
    SipHasher13::new_with_keys(part, 1).hash(&key.to_le_bytes())
}
