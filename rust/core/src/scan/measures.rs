//! The measures that every active node is judged on, and which pairs are new.
//!
//! Why it is fast: two passes over the edges give all but `group`, which needs only the new edges.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::events::{Series, Window};
use crate::locality::{Locality, Mode, locality};
use crate::{CancelToken, Graph, Result, memory};

/// In the order of the fields of `Activity`.
pub const MEASURE_NAMES: [&str; 7] =
    ["volume", "contacts", "senders", "new contacts", "new senders", "group", "reach"];
pub const MEASURES: usize = MEASURE_NAMES.len();
pub type Values = [f64; MEASURES];

/// Taken off a measure's score, where the spread of its maxima understates their tail.
pub const HANDICAPS: Values = [1.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5];

/// An undirected edge is sent and received by both its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// The weight sent.
    volume: f64,
    contacts: u32,
    senders: u32,
    new_contacts: u32,
    new_senders: u32,
    /// New edges among the nodes with which it has a new edge, either way.
    group: u32,
    /// The contacts of its contacts, summed.
    reach: u32,
}

impl Activity {
    #[inline(always)]
    pub fn values(&self) -> Values {
        let Activity { volume, contacts, senders, new_contacts, new_senders, group, reach } = *self;
        let [a, b, c, d, e, f] =
            [contacts, senders, new_contacts, new_senders, group, reach].map(f64::from);
        [volume, a, b, c, d, e, f]
    }
}

pub fn measure(graph: &Graph, is_new: &[bool], ct: &CancelToken) -> Result<Vec<Activity>> {
    let mut nodes = vec![Activity::default(); graph.node_count()];
    for_each_arc(
        graph,
        ct,
        #[inline(always)]
        |edge, tail, head| {
            let is_new = u32::from(is_new[edge]);
            nodes[tail].volume += graph.weight(edge);
            nodes[tail].contacts += 1;
            nodes[tail].new_contacts += is_new;
            nodes[head].senders += 1;
            nodes[head].new_senders += is_new;
        },
    )?;
    let way_back = u32::from(!graph.is_directed());
    for_each_arc(graph, ct, |_, tail, head| {
        nodes[tail].reach += nodes[head].contacts - way_back;
    })?;
    count_groups(graph, is_new, &mut nodes, ct)?;
    Ok(nodes)
}

/// A node's measures in each window, and what they would be if every edge were new.
///
/// A window without edges ages the memory of pairs too, since the caller has left out the edges
/// that are far from the node.
pub fn measure_history(series: &Series, node: u32, ct: &CancelToken) -> Result<[Vec<Values>; 2]> {
    let (mut pairs, mut history) = (RecentPairs::default(), [Vec::new(), Vec::new()]);
    let (empty, muted) = (Window::default(), ct.muted());
    for position in 0..series.window_count() {
        let window = series.window(position).unwrap_or(&empty);
        let is_new = pairs.meet(window, u64::from, ct)?;
        let all_new = vec![true; is_new.len()];
        for (rows, is_new) in history.iter_mut().zip([is_new, all_new]) {
            rows.push(match window.nodes.binary_search(&node) {
                Ok(place) => measure(&window.graph, &is_new, &muted)?[place].values(),
                Err(_) => Values::default(),
            });
        }
    }
    Ok(history)
}

#[inline(always)]
fn for_each_arc(
    graph: &Graph,
    ct: &CancelToken,
    mut visit: impl FnMut(usize, usize, usize),
) -> Result<()> {
    graph.edges().iter().enumerate().try_for_each(|(edge, &[u, v])| {
        visit(edge, u as usize, v as usize);
        if !graph.is_directed() {
            visit(edge, v as usize, u as usize);
        }
        ct.check()
    })
}

fn count_groups(
    graph: &Graph,
    is_new: &[bool],
    nodes: &mut [Activity],
    ct: &CancelToken,
) -> Result<()> {
    // A node with one new edge is in no triangle. In a sparse window that leaves almost nothing.
    let is_directed = u32::from(graph.is_directed());
    let has_two = |&node: &u32| {
        let node = &nodes[node as usize];
        node.new_contacts + is_directed * node.new_senders >= 2
    };
    let (members, core) = graph.spanned_by(|index, edge| is_new[index] & edge.iter().all(has_two));
    let ball = Locality { radius: 1, mode: Mode::All, weighted: false };
    let within = locality(&core, &[&core], None, ball, ct)?;
    for ((member, within), own) in members.into_iter().zip(within).zip(core.degrees(ct)?) {
        nodes[member as usize].group = within as u32 - own;
    }
    Ok(())
}

/// A pair is new unless it was in one of this many windows with edges.
pub const PAIR_MEMORY: u64 = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct RecentPairs {
    tick: u64,
    last_seen: HashMap<[u64; 2], u64>,
}

impl RecentPairs {
    /// Whether each edge of the next window is new.
    pub fn meet(
        &mut self,
        window: &Window,
        key_of: impl Fn(u32) -> u64,
        ct: &CancelToken,
    ) -> Result<Vec<bool>> {
        self.tick += 1;
        let (tick, graph) = (self.tick, &window.graph);
        let is_stale = |seen: u64| tick.saturating_sub(seen) > PAIR_MEMORY;
        if tick.is_multiple_of(PAIR_MEMORY / 2) {
            self.last_seen.retain(|_, seen| !is_stale(*seen));
        }
        let keys: Vec<u64> = window.nodes.iter().map(|&node| key_of(node)).collect();
        let mut is_new = Vec::with_capacity(graph.edges().len());
        for edges in graph.edges().chunks(1 << 16) {
            ct.check()?;
            if self.last_seen.len() + edges.len() > self.last_seen.capacity() {
                memory::for_doubling(self.last_seen.len(), 30, "pair", ct)?;
            }
            is_new.extend(edges.iter().map(|edge| {
                let [u, v] = edge.map(|end| keys[end as usize]);
                let pair = if graph.is_directed() { [u, v] } else { [u.min(v), u.max(v)] };
                self.last_seen.insert(pair, tick).is_none_or(is_stale)
            }));
        }
        Ok(is_new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rows;

    #[test]
    fn measures_follow_their_definitions() {
        let (tails, heads) = ([0, 0, 0, 1, 2, 2, 3], [1, 2, 3, 2, 1, 3, 0]);
        let rows = Rows { tails: &tails, heads: &heads, weights: Some(&[2.0; 7]) };
        let (graph, _) = Graph::new(4, true, rows, &CancelToken::default()).unwrap();
        let is_new = [true, true, false, true, true, true, false];
        let nodes = measure(&graph, &is_new, &CancelToken::default()).unwrap();
        assert_eq!(nodes[0].values(), [6.0, 3.0, 1.0, 2.0, 0.0, 2.0, 4.0]);
        assert_eq!(nodes[3].values(), [2.0, 1.0, 2.0, 0.0, 1.0, 0.0, 3.0]);
    }
}
