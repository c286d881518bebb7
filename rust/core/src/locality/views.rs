//! What "them" needs of a past window: its edges among the present nodes, in their numbering.
//!
//! Why it is fast: at radius 1 most of those lie in no ball. Each node gets signatures, with a
//! hashed bit for each ball that holds it, and an edge is dropped unless its ends share a bit in
//! every one.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::{Locality, Mode};
use crate::events::Window;
use crate::util::bits::{LANES, Mask};
use crate::util::mix;
use crate::{CancelToken, Graph, Result};

const SIGNATURES: u32 = 3;
/// A signature takes 64 bytes for each node, so larger windows go without.
const MOST_SIGNED: usize = 1 << 21;

pub struct Viewer {
    /// Each node's number in the present window, counted from 1, or 0.
    numbers: Vec<u32>,
    /// By those numbers. One at a time, so that it stays in the cache.
    signature: Vec<Mask>,
    views: Vec<View>,
}

#[derive(Default)]
struct View {
    /// For each node of a past window.
    numbers: Vec<u32>,
    /// The places of its edges that may still count.
    kept: Vec<u32>,
}

impl Viewer {
    pub fn new(nodes: usize) -> Self {
        Viewer { numbers: vec![0; nodes], signature: Vec::new(), views: Vec::new() }
    }

    /// Those of the past windows that have an edge to count.
    pub fn views(
        &mut self,
        now: &Window,
        past: &[&Window],
        settings: Locality,
        ct: &CancelToken,
    ) -> Result<Vec<Graph>> {
        let Viewer { numbers, views, .. } = self;
        views.resize_with(past.len(), View::default);
        (1..).zip(&now.nodes).for_each(|(number, &node)| numbers[node as usize] = number);
        for (view, window) in views.iter_mut().zip(past) {
            ct.check()?;
            view.numbers.clear();
            view.numbers.extend(window.nodes.iter().map(|&node| numbers[node as usize]));
            view.kept.clear();
            view.kept.extend(0..window.graph.edges().len() as u32);
        }
        now.nodes.iter().for_each(|&node| numbers[node as usize] = 0);

        // A sift drops the edges with an absent end too, since number 0 has no bits.
        if !(settings.radius == 1 && self.sift(&now.graph, past, settings.mode, ct)?) {
            self.drop_absent_ends(past, ct)?;
        }
        let views = self.views.iter().zip(past).filter(|(view, _)| !view.kept.is_empty());
        let part = |(view, window): (&View, &&Window)| {
            window.graph.part(&view.kept, now.nodes.len(), |end| view.numbers[end as usize] - 1)
        };
        Ok(views.map(part).collect())
    }

    fn drop_absent_ends(&mut self, past: &[&Window], ct: &CancelToken) -> Result<()> {
        for (view, window) in self.views.iter_mut().zip(past) {
            ct.check()?;
            if view.numbers.contains(&0) {
                view.retain(&window.graph, |u, v| u.min(v) > 0);
            }
        }
        Ok(())
    }

    /// Sifts by one signature after another while that pays. Says whether it used any.
    fn sift(
        &mut self,
        now: &Graph,
        past: &[&Window],
        mode: Mode,
        ct: &CancelToken,
    ) -> Result<bool> {
        for round in 0..SIGNATURES {
            let left: usize = self.views.iter().map(|view| view.kept.len()).sum();
            // Signing costs about as much as counting this many edges.
            if left <= now.edges().len() / 4 || now.node_count() > MOST_SIGNED {
                return Ok(round > 0);
            }
            sign(&mut self.signature, now, mode, round, ct)?;
            for (view, window) in self.views.iter_mut().zip(past) {
                ct.check()?;
                dispatch!(Level::new(), simd => view.sift(simd, &window.graph, &self.signature));
            }
        }
        Ok(true)
    }
}

impl View {
    /// Keeps the edges whose ends' numbers pass, without a branch on each.
    #[inline(always)]
    fn retain(&mut self, graph: &Graph, passes: impl Fn(usize, usize) -> bool) {
        let (kept, numbers, edges, mut len) =
            (&mut self.kept[..], &self.numbers[..], graph.edges(), 0);
        for i in 0..kept.len() {
            let place = kept[i];
            let [u, v] = edges[place as usize];
            kept[len] = place;
            len += usize::from(passes(numbers[u as usize] as usize, numbers[v as usize] as usize));
        }
        self.kept.truncate(len);
    }

    #[inline(always)]
    fn sift(&mut self, simd: impl Simd, graph: &Graph, signature: &[Mask]) {
        self.retain(
            graph,
            #[inline(always)]
            |u, v| {
                let of_u = u64x8::from_slice(simd, &signature[u].0);
                (of_u & u64x8::from_slice(simd, &signature[v].0)).simd_ne(0).any_true()
            },
        );
    }
}

fn sign(
    signature: &mut Vec<Mask>,
    graph: &Graph,
    mode: Mode,
    round: u32,
    ct: &CancelToken,
) -> Result<()> {
    let (mode, factor) = (mode.in_graph(graph), mix(round.into()) as u32 | 1);
    signature.clear();
    signature.resize(graph.node_count() + 1, Mask::default());
    let mut hold = |centre: u32, member: u32| {
        let lane = centre.wrapping_mul(factor) >> (32 - LANES.ilog2());
        signature[member as usize + 1].set(lane as usize);
    };
    (0..graph.node_count() as u32).for_each(|node| hold(node, node));
    for edges in graph.edges().chunks(1 << 16) {
        ct.check()?;
        if mode != Mode::In {
            edges.iter().for_each(|&[tail, head]| hold(tail, head));
        }
        if mode != Mode::Out {
            edges.iter().for_each(|&[tail, head]| hold(head, tail));
        }
    }
    Ok(())
}
