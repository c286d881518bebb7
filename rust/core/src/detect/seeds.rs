//! First communities: MixedAD's groups, improved by the local moves of the Louvain method.
//!
//! Why it is fast: a node is looked at again only if one of its neighbours has moved.

use super::sums::Sums;
use crate::{CancelToken, Lists, Result};

const SWEEPS: usize = 10;

/// Labels are node ids. `shared` is the number of tokens that the ends of each arc share.
pub fn seed(
    neighbours: &Lists,
    groups: &Lists,
    shared: Vec<u32>,
    ct: &CancelToken,
) -> Result<Vec<u32>> {
    let nodes = neighbours.count();
    let mut labels = Vec::from_iter(0..nodes as u32);
    for members in groups.iter() {
        let lowest = members.iter().copied().min().unwrap_or_default();
        members.iter().for_each(|&node| labels[node as usize] = lowest);
    }

    // An edge of average likeness weighs 5, and one between strangers 1.
    let scale = 4.0 * shared.len() as f64;
    let all_shared = shared.iter().map(|&count| u64::from(count)).sum::<u64>().max(1) as f64;
    let weight = |count: u32| 1 + (f64::from(count) * scale / all_shared) as u32;
    let weights: Vec<u32> = shared.into_iter().map(weight).collect();
    let strength_of =
        |node| weights[neighbours.span(node)].iter().map(|&weight| u64::from(weight)).sum();
    let strengths: Vec<u64> = (0..nodes as u32).map(strength_of).collect();
    let total: u64 = strengths.iter().sum();
    let mut volumes = vec![0u64; nodes];
    for (&label, strength) in labels.iter().zip(&strengths) {
        volumes[label as usize] += strength;
    }

    ct.report_stage("finding communities", SWEEPS);
    let mut links = Sums::new(nodes);
    let mut is_unsettled = vec![true; nodes];
    for _ in 0..SWEEPS {
        for node in 0..nodes {
            if !std::mem::take(&mut is_unsettled[node]) {
                continue;
            }
            ct.check()?;
            let (own, strength) = (labels[node], strengths[node]);
            let (others, arcs) = (&neighbours[node as u32], neighbours.span(node as u32));
            links.clear();
            let their_labels = others.iter().map(|&other| labels[other as usize]);
            links.extend(their_labels.zip(weights[arcs].iter().map(|&weight| weight.into())));
            volumes[own as usize] -= strength;
            let gain = |label: u32, link: u64| {
                i128::from(link) * i128::from(total)
                    - i128::from(strength) * i128::from(volumes[label as usize])
            };
            let stay = (gain(own, links.get(own)), true, !own);
            let moves = links.iter().map(|(label, link)| (gain(label, link), false, !label));
            let best = !moves.fold(stay, Ord::max).2;
            volumes[best as usize] += strength;
            labels[node] = best;
            if best != own {
                others.iter().for_each(|&other| is_unsettled[other as usize] = true);
            }
        }
        ct.report_steps(1);
    }
    Ok(labels)
}
