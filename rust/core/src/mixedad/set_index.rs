//! Finds the stored token sets that share enough with a query, without trying them one by one.
//!
//! Why it is fast: a query that holds a share of a set must hold one of any `len - need(share, len)
//! + 1` of its tokens. So each set is listed under that many, its rarest: its prefix. That fails
//! where even those are common, as with a few small categorical columns. Such sets go to a
//! `BitSlicedIndex`.

use foldhash::HashMap;

use super::bit_sliced::BitSlicedIndex;
use super::need;
use crate::util::bits::LANES;

/// When a stored set is of interest to a query.
#[derive(Clone, Copy)]
pub enum Criterion {
    /// The query holds this share of the set.
    Holds(f64),
    /// Their Jaccard index reaches this.
    Resembles(f64),
}

pub struct Match {
    pub number: u32,
    pub shared: u64,
    /// What `shared` is a share of: the set, or its union with the query.
    pub whole: u64,
}

pub struct SetIndex<'a> {
    criterion: Criterion,
    /// How many of all the sets that may be stored have each token.
    frequency: Vec<u32>,
    /// The least frequency of a common token.
    common: u32,
    sets: Vec<&'a [u32]>,
    sets_by_rare_token: HashMap<u32, Vec<u32>>,
    sliced: BitSlicedIndex,
}

/// Space for one search at a time.
pub struct Searcher {
    in_query: Vec<bool>,
    candidates: Vec<u32>,
}

impl<'a> SetIndex<'a> {
    pub fn new(
        tokens: usize,
        all_sets: impl ExactSizeIterator<Item = &'a [u32]>,
        criterion: Criterion,
    ) -> Self {
        // A longer list would cost more to check than the token's bit slice.
        let common = (all_sets.len() / LANES).max(8) as u32;
        let mut frequency = vec![0; tokens];
        all_sets.flatten().for_each(|&token| frequency[token as usize] += 1);
        let sliced = BitSlicedIndex::new(frequency.iter().map(|&frequency| frequency >= common));
        let (sets, sets_by_rare_token) = Default::default();
        SetIndex { criterion, frequency, common, sets, sets_by_rare_token, sliced }
    }

    pub fn searcher(&self) -> Searcher {
        Searcher { in_query: vec![false; self.frequency.len()], candidates: Vec::new() }
    }

    fn share(&self) -> f64 {
        let (Criterion::Holds(share) | Criterion::Resembles(share)) = self.criterion;
        share
    }

    /// The rare tokens of a set's prefix, and whether the prefix has common ones too.
    fn rare_prefix(&self, set: &[u32]) -> (Vec<u32>, bool) {
        let len = set.len().min(set.len() + 1 - need(self.share(), set.len()) as usize);
        let mut rare = set.to_vec();
        rare.retain(|&token| self.frequency[token as usize] < self.common);
        rare.sort_unstable_by_key(|&token| (self.frequency[token as usize], token));
        rare.truncate(len);
        let has_common = rare.len() < len;
        (rare, has_common)
    }

    /// A match shares at least `least(set).0 + least(query).1` tokens.
    fn least(&self, len: usize) -> (u32, u32) {
        match self.criterion {
            Criterion::Holds(share) => (need(share, len), 0),
            // A Jaccard index of j needs j / (1 + j) of the two lengths together.
            Criterion::Resembles(index) => {
                let part = index / (1.0 + index) * len as f64;
                (part as u32, (part - 1e-6).ceil() as u32)
            }
        }
    }

    /// Stores a set, and returns its number.
    pub fn insert(&mut self, set: &'a [u32]) -> u32 {
        let number = self.sets.len() as u32;
        let (rare, has_common) = self.rare_prefix(set);
        for token in rare {
            self.sets_by_rare_token.entry(token).or_default().push(number);
        }
        if has_common {
            self.sliced.insert(number, set, self.least(set.len()).0);
        }
        self.sets.push(set);
        number
    }

    /// Every match, by ascending number.
    pub fn search(&self, searcher: &mut Searcher, query: &[u32], mut visit: impl FnMut(Match)) {
        let Searcher { in_query, candidates } = searcher;
        // Sets that resemble each other share a token of both their prefixes.
        let prefix =
            matches!(self.criterion, Criterion::Resembles(_)).then(|| self.rare_prefix(query));
        let (keys, has_common) =
            prefix.as_ref().map_or((query, true), |(rare, has_common)| (rare, *has_common));
        candidates.clear();
        candidates.extend(keys.iter().filter_map(|key| self.sets_by_rare_token.get(key)).flatten());
        if has_common {
            self.sliced.search(query, self.least(query.len()).1, candidates);
        }
        candidates.sort_unstable();
        candidates.dedup();

        query.iter().for_each(|&token| in_query[token as usize] = true);
        for &number in candidates.iter() {
            let set = self.sets[number as usize];
            let shared = set.iter().filter(|&&token| in_query[token as usize]).count();
            let whole = set.len() + if prefix.is_some() { query.len() - shared } else { 0 };
            if shared >= need(self.share(), whole) as usize {
                visit(Match { number, shared: shared as u64, whole: whole as u64 });
            }
        }
        query.iter().for_each(|&token| in_query[token as usize] = false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::Random;

    #[test]
    fn no_match_is_missed_among_rare_and_common_tokens() {
        let mut random = Random(5);
        let mut draw = |_| {
            let (tokens, len) =
                ([12, 60, 3000][random.below(3) as usize], [3, 9, 70][random.below(3) as usize]);
            let mut set: Vec<_> =
                (0..len).map(|_| random.below(tokens).min(random.below(tokens))).collect();
            set.sort_unstable();
            set.dedup();
            set
        };
        let sets: Vec<_> = (0..1300).map(&mut draw).collect();
        for criterion in [0.1, 0.5, 0.9, 1.0]
            .into_iter()
            .flat_map(|x| [Criterion::Holds(x), Criterion::Resembles(x)])
        {
            let mut index = SetIndex::new(3000, sets.iter().map(Vec::as_slice), criterion);
            sets.iter().for_each(|set| _ = index.insert(set));
            let mut searcher = index.searcher();
            for query in sets.iter().step_by(29) {
                let is_match = |&number: &u32| {
                    let set = &sets[number as usize];
                    let shared =
                        set.iter().filter(|token| query.binary_search(token).is_ok()).count();
                    shared as u32
                        >= match criterion {
                            Criterion::Holds(share) => need(share, set.len()),
                            Criterion::Resembles(index) => {
                                need(index, set.len() + query.len() - shared)
                            }
                        }
                };
                let mut found = Vec::new();
                index.search(&mut searcher, query, |found_set| found.push(found_set.number));
                assert_eq!(found, Vec::from_iter((0..1300).filter(is_match)));
            }
        }
    }
}
