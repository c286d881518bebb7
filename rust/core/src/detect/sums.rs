//! Sums by key, over few of many keys. Starting afresh costs at most the keys that were used.

pub struct Sums {
    totals: Vec<u64>,
    /// The keys in use, and room for one more.
    keys: Vec<u32>,
    len: usize,
}

impl Sums {
    pub fn new(keys: usize) -> Self {
        Sums { totals: vec![0; keys], keys: vec![0; keys + 1], len: 0 }
    }

    pub fn clear(&mut self) {
        self.keys[..self.len].iter().for_each(|&key| self.totals[key as usize] = 0);
        self.len = 0;
    }

    /// Amounts must be positive.
    #[inline(always)]
    pub fn extend(&mut self, pairs: impl IntoIterator<Item = (u32, u64)>) {
        let (totals, keys) = (&mut self.totals[..], &mut self.keys[..]);
        self.len = pairs.into_iter().fold(self.len, |len, (key, amount)| {
            let total = &mut totals[key as usize];
            keys[len] = key;
            *total += amount;
            len + usize::from(*total == amount)
        });
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> u64 {
        self.totals[key as usize]
    }

    /// `(key, total)`, in the order in which the keys first came.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u64)> + Clone {
        self.keys[..self.len].iter().map(|&key| (key, self.totals[key as usize]))
    }
}

/// The keys of the `N` largest totals, largest first. Ties go to the lower key.
#[inline]
pub fn largest<const N: usize>(
    totals: impl Iterator<Item = (u32, u64)>,
) -> impl Iterator<Item = u32> {
    let mut best = [(0, 0); N];
    for (key, total) in totals {
        let mut entry = (total, !key);
        if entry > best[N - 1] {
            for slot in &mut best {
                if entry > *slot {
                    std::mem::swap(slot, &mut entry);
                }
            }
        }
    }
    best.into_iter().filter(|&(total, _)| total > 0).map(|(_, key)| !key)
}

/// The two communities that a node's values vote for most. Totals only rise, so the leaders are
/// followed as the votes come. Each count starts above the last one's best, so nothing is cleared.
pub struct Votes {
    totals: Vec<u64>,
    /// No total is above it. Votes are under 2^25 and fewer than 2^32, so it cannot overflow.
    floor: u64,
}

impl Votes {
    pub fn new(communities: usize) -> Self {
        Votes { totals: vec![0; communities], floor: 0 }
    }

    /// Each ballot lists `(community, strength)`, with strengths above 0. Ties go to the lower.
    pub fn leaders<'a>(
        &mut self,
        ballots: impl Iterator<Item = &'a [(u32, u32)]>,
    ) -> impl Iterator<Item = u32> {
        let (totals, floor) = (&mut self.totals[..], self.floor);
        let [mut first, mut second] = [(floor, 0); 2];
        for ballot in ballots {
            for &(community, strength) in ballot {
                let total = &mut totals[community as usize];
                *total = floor.max(*total) + u64::from(strength);
                if *total >= second.0 {
                    let entry = (*total, !community);
                    if entry.1 == first.1 {
                        first = entry;
                    } else if entry > second {
                        (first, second) = (first.max(entry), first.min(entry));
                    }
                }
            }
        }
        self.floor = first.0;
        [first, second].into_iter().filter(move |&(total, _)| total > floor).map(|(_, key)| !key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::testing::Random;

    #[test]
    fn leaders_have_the_largest_sums() {
        let (mut random, mut votes) = (Random(2), Votes::new(6));
        for len in (0..500).map(|trial| trial % 12) {
            let ballot = Vec::from_iter((0..len).map(|_| (random.below(6), 1 + random.below(3))));
            let mut sums = Sums::new(6);
            sums.extend(ballot.iter().map(|&(community, strength)| (community, strength.into())));
            assert!(votes.leaders(ballot.chunks(3)).eq(largest::<2>(sums.iter())));
        }
    }
}
