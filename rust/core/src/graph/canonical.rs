//! Renumbers an attributed graph in an order that its content decides.
//!
//! Greedy methods break many ties by node number. Sorting nodes by degree, and then by a hash of
//! everything within three steps, leaves only look-alike nodes to be told apart by their ids.

use super::attributes::Attributes;
use crate::util::error::require;
use crate::util::{AHEAD, inverse, mix, prefetch};
use crate::{CancelToken, Graph, Lists, Result, parallel};

const ROUNDS: usize = 3;

/// An undirected simple graph in canonical order. A lower id never has a higher degree.
pub struct Canonical {
    /// The original id of each node.
    pub order: Vec<u32>,
    /// Ascending.
    pub neighbours: Lists,
    pub attributes: Attributes,
}

impl Canonical {
    pub fn new(graph: &Graph, attributes: &Attributes, ct: &CancelToken) -> Result<Self> {
        let nodes = graph.node_count();
        require!(attributes.node_count() == nodes, "the attributes belong to another graph");
        let undirected;
        let graph = if graph.is_directed() {
            undirected = without_direction(graph, ct)?;
            &undirected
        } else {
            graph
        };

        ct.report_stage("ordering nodes", ROUNDS + 2);
        let (hashes, degrees) = (hashes(graph, attributes, ct)?, graph.degrees(ct)?);
        let mut keys: Vec<_> = (0..nodes).map(|v| (degrees[v], hashes[v], v as u32)).collect();
        parallel::sort_by(&mut keys, Ord::cmp);
        let order: Vec<u32> = keys.into_iter().map(|(_, _, node)| node).collect();
        let rank = inverse(&order);
        ct.report_steps(1);

        let arcs = |edge: [u32; 2]| {
            let [u, v] = edge.map(|end| rank[end as usize]);
            [(u, v), (v, u)]
        };
        let mut neighbours = graph.lists(arcs, ct)?;
        neighbours.edit_each(ct, |list| list.sort_unstable())?;
        let attributes = attributes.reordered(&order, ct)?;
        Ok(Canonical { order, neighbours, attributes })
    }

    pub fn node_count(&self) -> usize {
        self.order.len()
    }

    /// Puts one value for each node back in the original order.
    pub fn restore<T: Copy + Default>(&self, values: impl Iterator<Item = T>) -> Vec<T> {
        let mut restored = vec![T::default(); self.order.len()];
        for (&node, value) in self.order.iter().zip(values) {
            restored[node as usize] = value;
        }
        restored
    }
}

fn without_direction(graph: &Graph, ct: &CancelToken) -> Result<Graph> {
    let (tails, heads): (Vec<_>, Vec<_>) = graph.edges().iter().map(|&[u, v]| (u, v)).unzip();
    let rows = crate::Rows { tails: &tails, heads: &heads, weights: None };
    Ok(Graph::new(graph.node_count(), false, rows, ct)?.0)
}

fn hashes(graph: &Graph, attributes: &Attributes, ct: &CancelToken) -> Result<Vec<u64>> {
    let of_token: Vec<u64> = (0..attributes.token_count() as u64).map(mix).collect();
    let of_tokens = |node| {
        let mut sum = 0u64;
        attributes.for_each_token(node as u32, |t| sum = sum.wrapping_add(of_token[t as usize]));
        ct.check().map(|()| sum)
    };
    let mut hashes = parallel::map(graph.node_count(), 2048, of_tokens)?;
    for _ in 0..ROUNDS {
        // Side by side, because they are read together and at random.
        let mut pairs: Vec<[u64; 2]> = hashes.iter().map(|&hash| [hash, mix(hash)]).collect();
        for block in graph.edges().chunks(1 << 16) {
            ct.check()?;
            for (i, edge) in block.iter().enumerate() {
                prefetch(&pairs, block.get(i + 2 * AHEAD).map_or(0, |later| later[1] as usize));
                let [u, v] = edge.map(|end| end as usize);
                pairs[u][0] = pairs[u][0].wrapping_add(pairs[v][1]);
                pairs[v][0] = pairs[v][0].wrapping_add(pairs[u][1]);
            }
        }
        hashes.iter_mut().zip(pairs).for_each(|(hash, [sum, _])| *hash = mix(sum));
        ct.report_steps(1);
    }
    Ok(hashes)
}
