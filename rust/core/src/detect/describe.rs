//! What each community looks like, for explanations. Nothing here decides anything.

use std::cmp::Reverse;

use super::likelihood::snapped;
use super::partition::{Layout, Partition};
use super::sums::Sums;
use crate::{CancelToken, Result, parallel};

/// Values held by under half of the members are listed only if they rank this high.
const MOST_MINOR: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    pub token: u32,
    /// Among the normal members that have the field.
    pub share: f64,
    /// Among all the nodes that have the field.
    pub overall: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Community {
    pub size: u32,
    /// The share of its normal members' links that stay inside it.
    pub cohesion: f64,
    /// The values that set it apart most come first.
    pub markers: Vec<Marker>,
}

pub fn describe(
    layout: &Layout,
    partition: &Partition,
    is_flagged: &[bool],
    ct: &CancelToken,
) -> Result<Vec<Community>> {
    let (neighbours, bags) = (&layout.neighbours, &layout.attributes);
    let partition =
        Partition { labels: layout.arrange(&partition.labels), sizes: partition.sizes.clone() };
    let is_flagged = layout.arrange(is_flagged);
    let field_of = |token: &u32| bags.tokens[*token as usize].field;
    let fields_of = |node: u32| {
        bags.of_node[node].chunk_by(|a, b| field_of(a) == field_of(b)).map(|run| field_of(&run[0]))
    };
    let mut have_field = vec![0u32; bags.field_count];
    // Only the holders of a bag need a pass over the nodes.
    let counted = bags.tokens.iter().zip(&bags.occurrences);
    if counted.clone().all(|(token, _)| token.is_single) {
        counted.for_each(|(token, count)| have_field[token.field as usize] += count);
    } else {
        for node in 0..neighbours.count() as u32 {
            ct.check()?;
            fields_of(node).for_each(|field| have_field[field as usize] += 1);
        }
    }

    let normal = partition.members(|node| !is_flagged[node as usize], ct)?;
    let scratch = || (Sums::new(bags.tokens.len()), Sums::new(have_field.len()));
    parallel::map_with(partition.count(), 16, scratch, |(holders, fields), community| {
        holders.clear();
        fields.clear();
        let is_member = |node: &&u32| partition.labels[**node as usize] == community as u32;
        let (mut links, mut inside) = (0, 0);
        for &node in &normal[community as u32] {
            ct.check()?;
            holders.extend(bags.of_node[node].iter().map(|&token| (token, 1)));
            fields.extend(fields_of(node).map(|field| (field, 1)));
            links += neighbours[node].len();
            inside += neighbours[node].iter().filter(is_member).count();
        }
        let ranked = holders.iter().filter(|&(_, count)| count >= 2).map(|(token, count)| {
            let share = count as f64 / fields.get(field_of(&token)) as f64;
            let overall = f64::from(bags.occurrences[token as usize])
                / f64::from(have_field[field_of(&token) as usize]);
            let weight = snapped(count as f64 * (share / overall).ln());
            (Reverse(weight), Marker { token, share, overall })
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable_by_key(|(weight, marker)| (*weight, marker.token));
        let markers = ranked.into_iter().map(|(_, marker)| marker).enumerate();
        let markers = markers.filter(|(rank, marker)| *rank < MOST_MINOR || marker.share > 0.5);
        Ok(Community {
            size: partition.sizes[community],
            cohesion: inside as f64 / links.max(1) as f64,
            markers: markers.map(|(_, marker)| marker).collect(),
        })
    })
}
