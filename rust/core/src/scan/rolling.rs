//! Order statistics of each channel over the latest windows.

use std::array::from_fn;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::measures::{CHANNELS, Values};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Values>", into = "Vec<Values>")]
pub struct Rolling<const MOST: usize> {
    rows: VecDeque<Values>,
    sorted: [Vec<f64>; CHANNELS],
}

impl<const MOST: usize> Rolling<MOST> {
    pub fn push(&mut self, row: Values) {
        let place = |sorted: &[f64], value| sorted.partition_point(|x| x.total_cmp(&value).is_lt());
        self.rows.push_back(row);
        for (sorted, value) in self.sorted.iter_mut().zip(row) {
            sorted.insert(place(sorted, value), value);
        }
        if self.rows.len() > MOST
            && let Some(oldest) = self.rows.pop_front()
        {
            for (sorted, value) in self.sorted.iter_mut().zip(oldest) {
                sorted.remove(place(sorted, value));
            }
        }
    }

    pub fn rows(&self) -> &VecDeque<Values> {
        &self.rows
    }

    /// The value that is so many quarters of the way up, rounding down. Zero if there are none.
    pub fn quartile(&self, quarters: usize) -> Values {
        let place = self.rows.len().saturating_sub(1) * quarters / 4;
        from_fn(|c| self.sorted[c].get(place).copied().unwrap_or(0.0))
    }
}

impl<const MOST: usize> From<Vec<Values>> for Rolling<MOST> {
    fn from(rows: Vec<Values>) -> Self {
        let mut rolling = Self::default();
        rows.into_iter().for_each(|row| rolling.push(row));
        rolling
    }
}

impl<const MOST: usize> From<Rolling<MOST>> for Vec<Values> {
    fn from(rolling: Rolling<MOST>) -> Self {
        rolling.rows.into()
    }
}
