//! Measures windows. That depends on no alert, so it can run ahead of the judge, or elsewhere.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::measures::Activity;
use super::pairs::RecentPairs;
use super::warm_up::{Stage, WarmUp};
use super::{Run, measures};
use crate::events::{Series, Window};
use crate::{Result, Watch, parallel};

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
        watch: &Watch,
    ) -> Result<Option<Measured<'a>>> {
        let Some(window) = series.window(position) else { return Ok(None) };
        let window = match run.is_ignored {
            Some(is_ignored) => Cow::Owned(window.without(is_ignored)),
            None => Cow::Borrowed(window),
        };
        if window.nodes.is_empty() {
            return Ok(None);
        }
        let stage = self.warm_up.admit(run.numbers[position], run.settings.period);
        if stage == Stage::Start {
            self.pairs = RecentPairs::default();
        }
        let is_new = self.pairs.meet(&window, |node| run.keys[node as usize], watch)?;
        Ok(Some(Measured { position, stage, window, is_new, activity: Vec::new() }))
    }

    /// The next block of windows that have edges. It is empty only at the end of the run.
    pub fn measure<'a>(
        &mut self,
        series: &'a Series,
        positions: &mut impl Iterator<Item = usize>,
        run: &Run,
        watch: &Watch,
    ) -> Result<Vec<Measured<'a>>> {
        let (mut block, mut edges) = (Vec::new(), 0);
        while edges < BLOCK
            && let Some(position) = positions.next()
        {
            watch.advance(1);
            if let Some(measured) = self.meet(series, position, run, watch)? {
                edges += measured.is_new.len();
                block.push(measured);
            }
        }
        let muted = watch.muted();
        parallel::for_each(
            block.iter_mut(),
            || (),
            |(), measured| {
                let activity = measures::measure(&measured.window.graph, &measured.is_new, &muted);
                activity.map(|activity| measured.activity = activity)
            },
        )?;
        Ok(block)
    }
}
