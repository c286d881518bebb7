//! Node attributes as sets of tokens, numbered by field and then by value.
//!
//! Why it is fast: categorical columns lie in dense blocks of the narrowest type that holds their
//! codes, so that two rows compare a vector at a time. Bags are sparse and cost only their non-
//! zeros.

mod block;
mod probe;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::util::AHEAD;
use crate::util::error::require;
use crate::util::factorize::MISSING;
use crate::{CancelToken, Lists, MAX_EDGES, Result, memory};
use block::Block;
pub(crate) use probe::Probe;

/// One field of input, whose cells are codes below `values`.
pub struct Field<'a> {
    pub values: u32,
    pub codes: Codes<'a>,
}

pub enum Codes<'a> {
    /// One code for each node, or `MISSING`.
    Single(&'a [u32]),
    /// Strictly ascending codes for each node.
    Bag(Lists),
}

/// Where a field is stored, with its column in that block.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Place {
    Narrow(usize),
    Medium(usize),
    Wide(usize),
    Bag,
}

#[derive(Serialize, Deserialize)]
pub struct Attributes {
    narrow: Block<u8>,
    medium: Block<u16>,
    wide: Block<u32>,
    /// Each node's ascending tokens from all bag fields.
    bags: Lists,
    /// Each field's first token, and its place.
    fields: Vec<(u32, Place)>,
    tokens: usize,
}

impl Attributes {
    pub fn new(nodes: usize, fields: &[Field], ct: &CancelToken) -> Result<Self> {
        validate(nodes, fields)?;
        memory::for_attributes(nodes, fields, ct)?;
        let (mut narrow, mut medium, mut wide, mut bag_fields) = (vec![], vec![], vec![], vec![]);
        let mut places = Vec::new();
        let mut first = 0;
        for field in fields {
            let place = match &field.codes {
                Codes::Single(codes) => {
                    // A block spends code 0 on missing cells.
                    let (columns, place): (_, fn(usize) -> Place) = match field.values {
                        0..=0xff => (&mut narrow, Place::Narrow),
                        0x100..=0xffff => (&mut medium, Place::Medium),
                        _ => (&mut wide, Place::Wide),
                    };
                    columns.push((first, *codes));
                    place(columns.len() - 1)
                }
                Codes::Bag(lists) => {
                    bag_fields.push((first, lists));
                    Place::Bag
                }
            };
            places.push((first, place));
            first += field.values;
        }

        let mut bags = Lists::default();
        for node in 0..nodes as u32 {
            ct.check()?;
            let fields = bag_fields.iter();
            bags.push(fields.flat_map(|(first, lists)| lists[node].iter().map(move |c| first + c)));
        }
        Ok(Attributes {
            narrow: Block::new(nodes, &narrow, ct)?,
            medium: Block::new(nodes, &medium, ct)?,
            wide: Block::new(nodes, &wide, ct)?,
            bags,
            fields: places,
            tokens: first as usize,
        })
    }

    pub fn node_count(&self) -> usize {
        self.bags.count()
    }

    pub fn token_count(&self) -> usize {
        self.tokens
    }

    /// The fields that are not bags.
    fn column_count(&self) -> usize {
        self.fields().filter(|(_, is_bag)| !is_bag).count()
    }

    /// The cells of all columns, and the entries of all bags.
    pub(crate) fn sizes(&self) -> [usize; 2] {
        [self.column_count() * self.node_count(), self.bags.items().len()]
    }

    /// The tokens of each field, and whether it is a bag.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (Range<u32>, bool)> {
        let ends = self.fields.iter().skip(1).map(|&(first, _)| first).chain([self.tokens as u32]);
        let fields = self.fields.iter().zip(ends);
        fields.map(|(&(first, place), end)| (first..end, matches!(place, Place::Bag)))
    }

    /// Starts loading a node's row.
    #[inline(always)]
    pub(crate) fn prefetch(&self, node: u32) {
        self.narrow.prefetch(node);
        self.medium.prefetch(node);
        self.wide.prefetch(node);
        if !self.bags.items().is_empty() {
            self.bags.prefetch(node);
        }
    }

    /// Visits a node's tokens, in no particular order.
    #[inline(always)]
    pub(crate) fn for_each_token(&self, node: u32, mut visit: impl FnMut(u32)) {
        self.narrow.for_each_token(node, &mut visit);
        self.medium.for_each_token(node, &mut visit);
        self.wide.for_each_token(node, &mut visit);
        if !self.bags.items().is_empty() {
            self.bags[node].iter().copied().for_each(visit);
        }
    }

    /// The ascending tokens of each of `nodes`.
    pub fn tokens_of(&self, nodes: &[u32], ct: &CancelToken) -> Result<Lists> {
        let columns = self.column_count();
        let mut most = 0;
        for &node in nodes {
            require!((node as usize) < self.node_count(), "there is no node {node}");
            most += columns + self.bags[node].len();
        }
        require!(most <= u32::MAX as usize, "too many values at once");
        let fill = |(): &mut (), i: u32, tokens: &mut Vec<u32>| {
            if let Some(&later) = nodes.get(i as usize + AHEAD) {
                self.prefetch(later);
            }
            let start = tokens.len();
            self.for_each_token(nodes[i as usize], |token| tokens.push(token));
            tokens[start..].sort_unstable();
        };
        Lists::build(nodes.len(), || (), fill, ct)
    }

    /// Attributes in which node `i` has the row of `order[i]`. No node may be listed twice.
    pub fn reordered(&self, order: &[u32], ct: &CancelToken) -> Result<Self> {
        let nodes = self.node_count();
        require!(
            order.len() <= nodes && order.iter().all(|&node| (node as usize) < nodes),
            "a chosen node is not in the graph"
        );
        let mut bags = Lists::default();
        for &node in order {
            ct.check()?;
            bags.push(self.bags[node].iter().copied());
        }
        Ok(Attributes {
            narrow: self.narrow.reordered(order, ct)?,
            medium: self.medium.reordered(order, ct)?,
            wide: self.wide.reordered(order, ct)?,
            bags,
            fields: self.fields.clone(),
            tokens: self.tokens,
        })
    }

    fn place_of(&self, token: u32) -> Place {
        self.fields[self.fields.partition_point(|&(first, _)| first <= token) - 1].1
    }
}

fn validate(nodes: usize, fields: &[Field]) -> Result<()> {
    let mut entries = 0;
    for Field { values, codes } in fields {
        let is_valid = match codes {
            Codes::Single(codes) => {
                codes.len() == nodes && codes.iter().all(|&code| code < *values || code == MISSING)
            }
            Codes::Bag(lists) => {
                entries += lists.items().len();
                lists.count() == nodes
                    && lists.items().iter().all(|code| code < values)
                    && lists.iter().all(|bag| bag.is_sorted_by(|a, b| a < b))
            }
        };
        require!(is_valid, "an attribute does not hold valid codes for each of {nodes} nodes");
    }
    let tokens: usize = fields.iter().map(|field| field.values as usize).sum();
    require!(tokens.max(entries) <= MAX_EDGES, "attributes exceed {MAX_EDGES} values");
    Ok(())
}

/// Counts the holders of each token in a set of nodes.
pub(crate) struct Tally<'a> {
    attributes: &'a Attributes,
    /// Counts from `zero` up. Clearing raises `zero` past them all, and so touches nothing.
    counts: Vec<u32>,
    zero: u32,
    /// No node is added twice, so this cannot overflow.
    added: u32,
}

impl<'a> Tally<'a> {
    pub fn new(attributes: &'a Attributes) -> Self {
        Tally { attributes, counts: vec![0; attributes.token_count()], zero: 0, added: 0 }
    }

    pub fn clear(&mut self) {
        self.zero = self.added;
    }

    /// Counts a node's tokens, and reports those whose count now equals `level`.
    #[inline(always)]
    pub fn add(&mut self, node: u32, level: u32, mut reached: impl FnMut(u32)) {
        self.added += 1;
        let (counts, zero) = (&mut self.counts[..], self.zero);
        self.attributes.for_each_token(node, |token| {
            let count = &mut counts[token as usize];
            *count = zero.max(*count) + 1;
            if *count == zero + level {
                reached(token);
            }
        });
    }

    #[inline(always)]
    pub fn count(&self, token: u32) -> u32 {
        self.counts[token as usize].saturating_sub(self.zero)
    }
}
