//! Finds the densest set of surprising edges around one node.
//!
//! The node's surroundings are peeled, the least connected first. The stage with the most surprise
//! for each member, after a charge for missing edges, is its ring.
//!
//! Why it is fast: no list is followed further than `WIDTH`, which makes O(WIDTH * m) for all
//! nodes, and surroundings that cannot hold a ring that counts are not peeled.

use std::cmp::Reverse;

use super::sums::Sums;
use crate::util::AHEAD;
use crate::{CancelToken, Lists, Result};

/// The most nodes that are peeled around a centre, and the longest list that is followed.
const WIDTH: usize = 128;
/// Surprise is a whole number of these to the nat, so that sums are exact.
pub const UNIT: f64 = 256.0;
/// The charge for a missing edge. Honest groups are often dense, but seldom complete.
const MISSING_EDGE: i32 = 8 * UNIT as i32;
const NOT_LOCAL: u32 = u32::MAX;

/// Two nodes and the surprise of their edge.
type Edge = (u32, u32, u16);

pub struct SurpriseGraph<'a> {
    pub neighbours: &'a Lists,
    /// For each arc.
    surprise: Vec<u16>,
    /// In a two-sided graph, each node's side.
    sides: Option<&'a [bool]>,
    /// The edges that a search follows from each node: all of them if it has few and the graph
    /// has two sides, and otherwise the first `WIDTH` to later nodes, which have no lower degree.
    onward: Lists<(u32, u16)>,
    /// A ring no stronger than this counts for nothing, and need not be found.
    negligible: u64,
}

impl<'a> SurpriseGraph<'a> {
    pub fn new(
        neighbours: &'a Lists,
        surprise: Vec<u16>,
        sides: Option<&'a [bool]>,
        negligible: u64,
        ct: &CancelToken,
    ) -> Result<Self> {
        let fill = |(): &mut (), node: u32, onward: &mut Vec<(u32, u16)>| {
            let (own, surprises) = (&neighbours[node], &surprise[neighbours.span(node)]);
            let skipped = match sides {
                None => own.partition_point(|&other| other < node),
                Some(_) if own.len() <= WIDTH => 0,
                Some(_) => own.len(),
            };
            let edges = own[skipped..].iter().copied().zip(surprises[skipped..].iter().copied());
            onward.extend(edges.take(WIDTH));
        };
        let onward = Lists::build(neighbours.count(), || (), fill, ct)?;
        Ok(SurpriseGraph { neighbours, surprise, sides, onward, negligible })
    }

    pub fn node_count(&self) -> usize {
        self.neighbours.count()
    }

    fn edges_at(&self, node: u32) -> impl Iterator<Item = Edge> {
        let surprises = &self.surprise[self.neighbours.span(node)];
        let arcs = self.neighbours[node].iter().zip(surprises);
        arcs.map(move |(&other, &surprise)| (node, other, surprise))
    }
}

/// The small weighted graph around one centre.
pub struct LocalGraph {
    /// For each node of the graph, its place in `members`.
    places: Vec<u32>,
    /// The first `len` are in use.
    edges: Vec<Edge>,
    len: usize,
    totals: Sums,
    members: Vec<u32>,
    /// By pair of places: the surprise of an edge, or minus the charge for a missing one.
    gains: Vec<i32>,
    ring: Vec<(u32, i32)>,
}

impl LocalGraph {
    pub fn new(nodes: usize) -> Self {
        let (places, totals) = (vec![NOT_LOCAL; nodes], Sums::new(nodes));
        let (edges, len, members, gains, ring) = Default::default();
        LocalGraph { places, edges, len, totals, members, gains, ring }
    }

    /// The members of the ring around `centre`, each with the sum of its gains, up to their mean.
    pub fn ring(
        &mut self,
        graph: &SurpriseGraph,
        centre: u32,
        ct: &CancelToken,
    ) -> Result<&[(u32, i32)]> {
        self.ring.clear();
        match graph.sides {
            None => self.close_triangles(graph, centre, ct)?,
            Some(_) => self.close_squares(graph, centre, ct)?,
        }
        if self.len > 0 && self.add_up(graph, centre) > graph.negligible {
            self.lay_out(graph, centre);
            peel(&self.gains, &self.members, &mut self.ring);
        }
        Ok(&self.ring)
    }

    /// Collects the onward edges of the centre's neighbours whose far end `is_kept`.
    #[inline(always)]
    fn follow(
        graph: &SurpriseGraph,
        centre: u32,
        edges: &mut Vec<Edge>,
        mut is_kept: impl FnMut(u32) -> bool,
        ct: &CancelToken,
    ) -> Result<usize> {
        let (neighbours, mut len) = (&graph.neighbours[centre], 0);
        neighbours.iter().take(AHEAD).for_each(|&node| graph.onward.prefetch(node));
        for (i, &node) in neighbours.iter().enumerate() {
            ct.check()?;
            graph.onward.prefetch_among(neighbours, i, AHEAD);
            if edges.len() <= len + WIDTH {
                edges.resize(2 * (len + WIDTH), Edge::default());
            }
            // Always writes: whether an edge is kept cannot be predicted.
            let edges = &mut edges[..];
            for &(other, surprise) in &graph.onward[node] {
                edges[len] = (node, other, surprise);
                len += usize::from(is_kept(other));
            }
        }
        Ok(len)
    }

    /// Collects the edges among the centre's neighbours.
    fn close_triangles(
        &mut self,
        graph: &SurpriseGraph,
        centre: u32,
        ct: &CancelToken,
    ) -> Result<()> {
        let (neighbours, places) = (&graph.neighbours[centre], &mut self.places[..]);
        neighbours.iter().for_each(|&node| places[node as usize] = 0);
        let is_neighbour = |node: u32| places[node as usize] != NOT_LOCAL;
        self.len = Self::follow(graph, centre, &mut self.edges, is_neighbour, ct)?;
        neighbours.iter().for_each(|&node| places[node as usize] = NOT_LOCAL);
        Ok(())
    }

    /// Collects the edges from the centre's neighbours to nodes that share two or more of them.
    fn close_squares(
        &mut self,
        graph: &SurpriseGraph,
        centre: u32,
        ct: &CancelToken,
    ) -> Result<()> {
        let all = Self::follow(graph, centre, &mut self.edges, |node| node != centre, ct)?;
        self.totals.clear();
        self.totals.extend(self.edges[..all].iter().map(|&(_, other, _)| (other, 1)));
        self.len = (0..all).fold(0, |len, i| {
            self.edges[len] = self.edges[i];
            len + usize::from(self.totals.get(self.edges[i].1) >= 2)
        });
        Ok(())
    }

    /// Sums the surprise at each end of the edges. Gives a bound on the strength of the ring: its
    /// mean counts an edge among these nodes at both ends, and one to the centre twice.
    fn add_up(&mut self, graph: &SurpriseGraph, centre: u32) -> u64 {
        self.totals.clear();
        let edges = self.edges[..self.len].iter();
        self.totals.extend(edges.clone().map(|&(u, _, surprise)| (u, u64::from(surprise) + 1)));
        self.totals.extend(edges.map(|&(_, v, surprise)| (v, u64::from(surprise) + 1)));
        let with_centre = graph.edges_at(centre).map(|(_, node, surprise)| {
            let total = self.totals.get(node);
            total + 2 * u64::from(surprise) * total.min(1)
        });
        with_centre.chain(self.totals.iter().map(|(_, total)| total)).max().unwrap_or(0)
    }

    /// Keeps the centre and the best connected others, and fills in `gains`.
    fn lay_out(&mut self, graph: &SurpriseGraph, centre: u32) {
        self.members.clear();
        self.members.extend(self.totals.iter().map(|(node, _)| node));
        if self.members.len() >= WIDTH {
            self.members.select_nth_unstable_by_key(WIDTH - 1, |&node| {
                (Reverse(self.totals.get(node)), node)
            });
            self.members.truncate(WIDTH - 1);
        }
        self.members.sort_unstable();
        self.members.push(centre);

        let size = self.members.len();
        self.gains.clear();
        self.gains.resize(size * size, -MISSING_EDGE);
        for (place, &node) in self.members.iter().enumerate() {
            self.places[node as usize] = place as u32;
            let row = &mut self.gains[place * size..][..size];
            row[place] = 0;
            if let Some(sides) = graph.sides {
                let is_same_side = |other: u32| sides[other as usize] == sides[node as usize];
                let gains = self.members.iter().zip(row);
                gains.filter(|(other, _)| is_same_side(**other)).for_each(|(_, gain)| *gain = 0);
            }
        }
        let edges = self.edges[..self.len].iter().copied().chain(graph.edges_at(centre));
        for (u, v, surprise) in edges {
            let [i, j] = [u, v].map(|node| self.places[node as usize] as usize);
            if i.max(j) < size {
                (self.gains[i * size + j], self.gains[j * size + i]) =
                    (surprise.into(), surprise.into());
            }
        }
        self.members.iter().for_each(|&node| self.places[node as usize] = NOT_LOCAL);
    }
}

vectorised! {
    /// The centre is the last of `members`, and is never peeled.
    fn peel(gains: &[i32], members: &[u32], ring: &mut Vec<(u32, i32)>) {
        // A hold's low bits are its place, so that the least hold says whose it is.
        const PLACE_BITS: u32 = WIDTH.ilog2();
        const NEVER: u32 = u32::MAX;
        let size = members.len();
        let row = |place: usize| &gains[place * size..][..size];
        let hold_of = |gain: i32| (gain.max(0) as u32) << PLACE_BITS;
        let (mut holds, mut stages) = ([0; WIDTH], [0; WIDTH]);
        // A node's stage is how many were left when it was peeled, or 0.
        let (holds, stages) = (&mut holds[..size], &mut stages[..size]);
        for (place, hold) in holds.iter_mut().enumerate() {
            *hold = row(place).iter().map(|&gain| hold_of(gain)).sum::<u32>() + place as u32;
        }
        holds[size - 1] = NEVER;

        let mut total = gains.iter().map(|&gain| i64::from(gain)).sum::<i64>();
        let (mut best_total, mut best_size) = (0, 1);
        for left in (3..=size as u32).rev() {
            if total * i64::from(best_size) > best_total * i64::from(left) {
                (best_total, best_size) = (total, left);
            }
            let loosest = holds.iter().copied().fold(NEVER, u32::min) as usize % WIDTH;
            (holds[loosest], stages[loosest]) = (NEVER, left);
            let mut lost = 0;
            for ((hold, &stage), &gain) in holds.iter_mut().zip(&*stages).zip(row(loosest)) {
                *hold = if *hold == NEVER { NEVER } else { *hold - hold_of(gain) };
                lost += if stage == 0 { gain } else { 0 };
            }
            total -= 2 * i64::from(lost);
        }
        if best_total > 0 {
            // One odd node among look-alikes has surprising edges, but that makes no ring.
            let mean = (best_total / i64::from(best_size)) as i32;
            let is_kept = |stage: u32| stage <= best_size;
            for place in (0..size).filter(|&place| is_kept(stages[place])) {
                let kept = row(place).iter().zip(&*stages).map(|(&gain, &stage)| if is_kept(stage) { gain } else { 0 });
                ring.push((members[place], kept.sum::<i32>().min(mean)));
            }
        }
    }
}
