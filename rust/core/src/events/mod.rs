//! A series of graphs on one set of nodes.
//!
//! Why it is fast: a window stores only its active nodes, renumbered, so it costs what is in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::util::error::require;
use crate::util::{picked, selected};
use crate::{CancelToken, Cleaning, Graph, Lists, Result, Rows, memory, parallel};

pub const MAX_WINDOWS: usize = 10_000_000;

/// A window with edges. Node `i` of its graph is `nodes[i]` in the series.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Window {
    /// Ascending.
    pub nodes: Vec<u32>,
    pub graph: Graph,
}

impl Window {
    /// The window without the edges at some nodes of the series. It may be left with none.
    pub(crate) fn without(&self, is_dropped: &[bool]) -> Window {
        let in_series = |node: u32| self.nodes[node as usize];
        let is_kept = |end: &u32| !is_dropped[in_series(*end) as usize];
        let (nodes, graph) = self.graph.spanned_by(|_, edge| edge.iter().all(is_kept));
        Window { nodes: nodes.into_iter().map(in_series).collect(), graph }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Series {
    nodes: usize,
    windows: Vec<Option<Box<Window>>>,
}

impl Series {
    /// Row `i` belongs to window `window_of[i]`. Each window is cleaned as a graph is.
    pub fn new(
        nodes: usize,
        directed: bool,
        rows: Rows,
        window_of: &[u32],
        windows: usize,
        ct: &CancelToken,
    ) -> Result<(Self, Cleaning)> {
        rows.validate(nodes)?;
        require!(windows <= MAX_WINDOWS, "{windows} windows exceed the limit of {MAX_WINDOWS}");
        require!(
            window_of.len() == rows.tails.len()
                && window_of.iter().all(|&t| (t as usize) < windows),
            "every event needs one of the {windows} windows"
        );
        memory::for_series(nodes, rows, window_of, windows, ct)?;
        let events_of = |range: Range<usize>| {
            let links = range.filter(|&row| rows.tails[row] != rows.heads[row]);
            links.map(|row| (window_of[row], row as u32))
        };
        let events = Lists::group_rows(windows, window_of.len(), events_of, ct)?;

        ct.report_stage("building windows", windows);
        let scratch = || vec![0; nodes];
        let built = parallel::map_with(windows, batch_size(windows), scratch, |local_ids, t| {
            ct.report_steps(1);
            build_window(rows, &events[t as u32], directed, local_ids, ct)
        })?;
        let edges: usize = built.iter().flatten().map(|window| window.graph.edges().len()).sum();
        let kept = events.items().len();
        let cleaning = Cleaning { loops: window_of.len() - kept, repeats: kept - edges };
        Ok((Series { nodes, windows: built }, cleaning))
    }

    pub fn node_count(&self) -> usize {
        self.nodes
    }

    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    /// A copy of some windows, on all the nodes.
    pub fn part(&self, windows: Range<usize>) -> Result<Series> {
        require!(self.windows.get(windows.clone()).is_some(), "there are no windows {windows:?}");
        Ok(Series { nodes: self.nodes, windows: self.windows[windows].to_vec() })
    }

    /// `None` for a window without edges.
    pub fn window(&self, t: usize) -> Option<&Window> {
        self.windows.get(t)?.as_deref()
    }
}

/// How many windows a thread takes at a time: one, unless there are very many.
pub(crate) fn batch_size(windows: usize) -> usize {
    windows / 4096 + 1
}

/// `local_ids` is all zeros, before and after.
fn build_window(
    rows: Rows,
    events: &[u32],
    directed: bool,
    local_ids: &mut [u32],
    ct: &CancelToken,
) -> Result<Option<Box<Window>>> {
    if events.is_empty() {
        return Ok(None);
    }
    let (mut tails, mut heads) = (picked(rows.tails, events), picked(rows.heads, events));
    let weights = rows.weights.map(|all| picked(all, events));

    let mut nodes = distinct([&tails, &heads], local_ids, ct)?;
    nodes.shrink_to_fit();
    (0..).zip(&nodes).for_each(|(id, &node)| local_ids[node as usize] = id);
    tails.iter_mut().chain(&mut heads).for_each(|node| *node = local_ids[*node as usize]);
    nodes.iter().for_each(|&node| local_ids[node as usize] = 0);

    let rows = Rows { tails: &tails, heads: &heads, weights: weights.as_deref() };
    let (graph, _) = Graph::new(nodes.len(), directed, rows, ct)?;
    Ok(Some(Box::new(Window { nodes, graph })))
}

/// Ascending. Leaves their `marks`, which were all 0, at 1.
fn distinct(columns: [&[u32]; 2], marks: &mut [u32], ct: &CancelToken) -> Result<Vec<u32>> {
    // Where a window has a fair share of all the nodes, a sweep costs less than a sort.
    let sweeps = marks.len() <= 16 * columns[0].len();
    let mut nodes = Vec::new();
    for block in columns.iter().flat_map(|column| column.chunks(1 << 16)) {
        ct.check()?;
        if sweeps {
            block.iter().for_each(|&node| marks[node as usize] = 1);
        } else {
            let is_first = |node: &&u32| std::mem::replace(&mut marks[**node as usize], 1) == 0;
            nodes.extend(block.iter().filter(is_first));
        }
    }
    nodes.sort_unstable();
    Ok(if sweeps { selected(marks.len(), |node| marks[node] == 1) } else { nodes })
}
