//! MixedAD (Zhu and Zhu, AAAI 2020), a file for each stage. `docs/mixedad.md` states the rules.
//!
//! Checked against: `oddgraph.reference.mixedad`.

mod bit_sliced;
mod communities;
mod expansion;
mod frontier;
mod kinds;
mod pivots;
mod set_index;

use crate::graph::attributes::Attributes;
use crate::graph::canonical::Canonical;
use crate::util::error::require;
use crate::{CancelToken, Graph, Lists, Result, memory};
pub(crate) use kinds::links_inside;
pub use kinds::{Community, Kind, Verdict};

/// The label of a node outside every community.
pub const UNLABELLED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Settings {
    /// The share of the principal values that a normal node holds.
    pub alpha: f64,
    /// The share of a community that holds each principal value.
    pub theta: f64,
    /// The confidence parameter of the bound on principal values during expansion.
    pub gamma: f64,
    /// The Jaccard index of principal values at which groups merge.
    pub merge_overlap: f64,
    /// Smaller communities are dissolved.
    pub min_size: usize,
}

const PUBLISHED: Settings =
    Settings { alpha: 0.9, theta: 0.8, gamma: 0.9, merge_overlap: 0.5, min_size: 7 };

#[derive(Debug, PartialEq)]
pub struct Findings {
    pub verdicts: Vec<Verdict>,
    pub communities: Vec<Community>,
}

pub fn mixedad(
    graph: &Graph,
    attributes: &Attributes,
    settings: &Settings,
    ct: &CancelToken,
) -> Result<Findings> {
    let is_share = |x: f64| 0.0 < x && x <= 1.0;
    let Settings { alpha, theta, gamma, merge_overlap, min_size } = *settings;
    require!(
        [alpha, theta, gamma, merge_overlap].into_iter().all(is_share) && theta > 0.5,
        "alpha, gamma and merge_overlap must lie in (0, 1], and theta in (0.5, 1]"
    );
    memory::for_mixedad(graph, attributes, ct)?;
    let graph = Canonical::new(graph, attributes, ct)?;
    let pivots = pivots::by_uniformity(&graph, ct)?;
    let groups = expansion::grow_groups(&graph, &pivots, settings, ct)?;
    let (mut labels, count) = communities::merge(&graph, &groups, merge_overlap, min_size, ct)?;
    communities::propagate(&graph.neighbours, &mut labels, ct)?;
    let (verdicts, communities) = kinds::judge(&graph, &labels, count, settings, ct)?;
    Ok(Findings { verdicts: graph.restore(verdicts.into_iter()), communities })
}

/// The members of the groups that the paper's settings give, before any merging.
pub(crate) fn groups(graph: &Canonical, ct: &CancelToken) -> Result<Lists> {
    let pivots = pivots::by_uniformity(graph, ct)?;
    Ok(expansion::grow_groups(graph, &pivots, &PUBLISHED, ct)?.members)
}

/// The least count that is at least `share` of `whole`, forgiving rounding.
fn need(share: f64, whole: usize) -> u32 {
    let count = (share * whole as f64 - 1e-9).ceil() as u32;
    count.max(u32::from(whole > 0))
}

/// The least count that is more than half of `whole`.
fn majority(whole: usize) -> u32 {
    whole as u32 / 2 + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::attributes::{Codes, Field};
    use crate::util::testing::{Random, on_threads};
    use crate::{Error, Rows};

    /// Communities of 30 consecutive nodes that agree on 3 columns. Node 0 agrees with nobody.
    fn run(ct: &CancelToken) -> Result<Findings> {
        let (mut random, nodes) = (Random(3), 9000);
        let tails: Vec<u32> = (0..nodes * 8).map(|row| row / 8).collect();
        let heads: Vec<u32> = tails.iter().map(|tail| tail / 30 * 30 + random.below(30)).collect();
        let rows = Rows { tails: &tails, heads: &heads, weights: None };
        let graph = Graph::new(nodes as usize, false, rows, &CancelToken::default())?.0;
        let codes: Vec<u32> = (0..nodes).map(|v| if v == 0 { 300 } else { v / 30 }).collect();
        let fields = [(); 3].map(|()| Field { values: 301, codes: Codes::Single(&codes) });
        let attributes = Attributes::new(nodes as usize, &fields, &CancelToken::default())?;
        mixedad(&graph, &attributes, &PUBLISHED, ct)
    }

    #[test]
    fn finds_the_odd_node_on_any_number_of_threads() {
        let findings = on_threads(1, || run(&CancelToken::default())).unwrap();
        assert_eq!(findings.communities.len(), 300);
        assert_eq!(findings.verdicts[0].kind, Kind::LocalAttribute);
        assert!(findings.verdicts[1..].iter().all(|verdict| verdict.kind == Kind::Normal));
        assert_eq!(on_threads(5, || run(&CancelToken::default())).unwrap(), findings);
    }

    #[test]
    fn stops_when_cancelled() {
        let ct = CancelToken::default();
        ct.cancel();
        assert_eq!(run(&ct), Err(Error::Interrupted));
    }

    #[test]
    fn shares_forgive_rounding_but_never_need_nothing() {
        assert_eq!([need(0.7, 10), need(0.9, 11), need(1e-12, 5), need(0.9, 0)], [7, 10, 1, 0]);
    }
}
