//! Grows each core into a group (Algorithm 3).
//!
//! Why it is fast: a rejected node is tested again only when it gains a link, so the tests cost
//! O(mD) in all.

use super::frontier::Frontier;
use super::pivots::CoreFinder;
use super::{Settings, majority, need};
use crate::graph::attributes::{Attributes, Probe, Tally};
use crate::graph::canonical::Canonical;
use crate::{CancelToken, Lists, Result};

/// In the order of their creation.
#[derive(Default)]
pub struct Groups {
    pub members: Lists,
    pub principal: Lists,
}

vectorised! {
    pub fn grow_groups(
        graph: &Canonical,
        pivots: &[u32],
        settings: &Settings,
        ct: &CancelToken,
    ) -> Result<Groups> {
        let mut groups = Groups::default();
        let mut cores = CoreFinder::new(graph);
        let mut frontier = Frontier::new(graph);
        let mut group = Group::new(&graph.attributes, settings);
        ct.report_stage("growing groups", graph.node_count());
        for &pivot in pivots {
            ct.check()?;
            if !frontier.is_free(pivot) {
                continue;
            }
            let Some(core) = cores.find(pivot, |node| frontier.is_free(node)) else { continue };
            frontier.restart(core);
            group.restart();
            for node in core {
                group.add(node);
            }
            while !group.principal.is_empty()
                && let Some(node) = frontier.pop_best()
            {
                ct.check()?;
                if group.accepts(node) {
                    frontier.absorb(node);
                    group.add(node);
                }
            }
            ct.report_steps(group.members.len());
            groups.members.push(group.members.iter().copied());
            groups.principal.push(group.principal.iter().copied());
        }
        Ok(groups)
    }
}

/// A growing group and the values that may be principal in it.
struct Group<'a> {
    settings: &'a Settings,
    ln_inverse_gamma: f64,
    members: Vec<u32>,
    tally: Tally<'a>,
    principal: Vec<u32>,
    /// The holders that each principal value needed at the group's last size.
    bound: u32,
    probe: Probe<'a>,
    is_probe_stale: bool,
}

impl<'a> Group<'a> {
    fn new(attributes: &'a Attributes, settings: &'a Settings) -> Self {
        Group {
            settings,
            ln_inverse_gamma: -settings.gamma.ln(),
            members: Vec::new(),
            tally: Tally::new(attributes),
            principal: Vec::new(),
            bound: 0,
            probe: Probe::new(attributes),
            is_probe_stale: true,
        }
    }

    fn restart(&mut self) {
        self.members.clear();
        self.tally.clear();
        self.principal.clear();
        self.bound = 0;
    }

    /// Equation 5 as a count of holders, and never less than a majority.
    #[inline(always)]
    fn bound_at(&self, size: usize) -> u32 {
        let s = size as f64;
        let confident = self.settings.theta * s - (s * self.ln_inverse_gamma).sqrt();
        majority(size).max((confident - 1e-9).ceil() as u32)
    }

    #[inline(always)]
    fn add(&mut self, node: u32) {
        self.members.push(node);
        let bound = self.bound_at(self.members.len());
        let before = self.principal.len();
        // The bound never falls, and a count rises by one at most. So while the bound stands,
        // values can only join; and when it rises, they can only leave.
        if bound == self.bound || self.members.len() == 1 {
            self.tally.add(node, bound, |token| self.principal.push(token));
        } else {
            self.tally.add(node, 0, |_| ());
            self.principal.retain(|&token| self.tally.count(token) >= bound);
        }
        self.bound = bound;
        self.is_probe_stale |= self.principal.len() != before;
    }

    #[inline(always)]
    fn accepts(&mut self, node: u32) -> bool {
        if std::mem::take(&mut self.is_probe_stale) {
            self.probe.load_tokens(&self.principal);
        }
        self.probe.overlap(node) >= need(self.settings.alpha, self.principal.len())
    }
}
