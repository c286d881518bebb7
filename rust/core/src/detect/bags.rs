//! A bag of tokens for each node, and how common each token is overall.
//!
//! A node has two bags: its attribute values, and the community labels of its neighbours.

use super::partition::Partition;
use super::sums::Sums;
use crate::graph::attributes::Attributes;
use crate::mixedad::UNLABELLED;
use crate::{CancelToken, Lists, Result};

#[derive(Clone, Copy, Default)]
pub struct Token {
    pub field: u32,
    /// Whether no node has more than one token of that field.
    pub is_single: bool,
    /// The inverse of its share among all tokens of its field.
    pub rarity: f64,
}

/// A token in a bag, and how often it is there.
pub trait Entry: Copy + Default + Send + Sync {
    fn token(self) -> u32;
    fn repeats(self) -> u32;
}

impl Entry for u32 {
    #[inline(always)]
    fn token(self) -> u32 {
        self
    }

    #[inline(always)]
    fn repeats(self) -> u32 {
        1
    }
}

impl Entry for (u32, u32) {
    #[inline(always)]
    fn token(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn repeats(self) -> u32 {
        self.1
    }
}

/// The number of tokens, with their repeats.
#[inline(always)]
pub fn size_of(bag: &[impl Entry]) -> u32 {
    bag.iter().map(|entry| entry.repeats()).sum()
}

pub struct Bags<E = u32> {
    /// The tokens of a field lie together.
    pub of_node: Lists<E>,
    pub tokens: Vec<Token>,
    pub occurrences: Vec<u32>,
    pub field_count: usize,
}

pub type LinkBags = Bags<(u32, u32)>;

impl Bags {
    pub fn of_attributes(attributes: &Attributes, order: &[u32], ct: &CancelToken) -> Result<Self> {
        let fields = attributes.fields().map(|(tokens, is_bag)| (tokens.len(), !is_bag));
        Self::new(attributes.tokens_of(order, ct)?, fields, ct)
    }
}

impl LinkBags {
    pub fn of_links(neighbours: &Lists, partition: &Partition, ct: &CancelToken) -> Result<Self> {
        let fill = |links: &mut Sums, node: u32, bag: &mut Vec<(u32, u32)>| {
            links.clear();
            let labels = neighbours[node].iter().map(|&other| partition.labels[other as usize]);
            links.extend(labels.filter(|&label| label != UNLABELLED).map(|label| (label, 1)));
            bag.extend(links.iter().map(|(label, count)| (label, count as u32)));
        };
        let scratch = || Sums::new(partition.count());
        let of_node = Lists::build(neighbours.count(), scratch, fill, ct)?;
        Self::new(of_node, std::iter::once((partition.count(), false)), ct)
    }
}

impl<E: Entry> Bags<E> {
    /// Each field is its number of tokens, and whether it is single.
    fn new(
        of_node: Lists<E>,
        fields: impl Iterator<Item = (usize, bool)>,
        ct: &CancelToken,
    ) -> Result<Self> {
        let fields = Vec::from_iter(fields);
        let mut occurrences = vec![0; fields.iter().map(|&(len, _)| len).sum()];
        for block in of_node.items().chunks(1 << 16) {
            ct.check()?;
            block.iter().for_each(|entry| occurrences[entry.token() as usize] += entry.repeats());
        }
        let mut tokens = Vec::with_capacity(occurrences.len());
        for (field, &(len, is_single)) in (0..).zip(&fields) {
            let counts = &occurrences[tokens.len()..][..len];
            let total: f64 = counts.iter().copied().map(f64::from).sum();
            let rarities = counts.iter().map(|&count| total / f64::from(count.max(1)));
            tokens.extend(rarities.map(|rarity| Token { field, is_single, rarity }));
        }
        Ok(Bags { of_node, tokens, occurrences, field_count: fields.len() })
    }
}
