//! Radius 0: each node's degree or strength, over the edges that a layer shares with the graph.
//!
//! Why it is fast: both edge lists ascend, so one pass finds their common edges.

use super::{Layer, Mode};
use crate::{CancelToken, Graph, Result};

/// A row for each node, with a value for each layer.
pub fn degrees(graph: &Graph, layers: &[Layer], mode: Mode, ct: &CancelToken) -> Result<Vec<f64>> {
    let ends = match mode {
        Mode::Out => 0..1,
        Mode::In => 1..2,
        Mode::All => 0..2,
    };
    let key = |&[tail, head]: &[u32; 2]| u64::from(tail) << 32 | u64::from(head);
    let mut values = vec![0.0; graph.node_count() * layers.len()];
    for (column, layer) in layers.iter().enumerate() {
        let (mut i, mut j) = (0, 0);
        while let (Some(edge), Some(other)) = (layer.edges.get(i), graph.edges().get(j)) {
            ct.check()?;
            if edge == other {
                let weight = layer.weights.map_or(1.0, |weights| weights[i]);
                for &node in &edge[ends.clone()] {
                    values[node as usize * layers.len() + column] += weight;
                }
            }
            i += usize::from(key(edge) <= key(other));
            j += usize::from(key(edge) >= key(other));
        }
    }
    Ok(values)
}
