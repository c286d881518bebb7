//! `z = (x - mean) / max(sd, 1)` against a past in which most values are zero and not listed.
//!
//! Deviations are scaled by the length of the past. For counts that keeps every step exact, so a
//! score does not depend on the order of the past.

/// Takes the past in two passes: `add` each listed value, then `deviate` each.
#[derive(Clone, Copy, Default)]
pub struct Baseline {
    listed: f64,
    sum: f64,
    scaled_squares: f64,
}

impl Baseline {
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.listed += 1.0;
        self.sum += value;
    }

    #[inline]
    pub fn deviate(&mut self, value: f64, len: usize) {
        self.scaled_squares += (len as f64 * value - self.sum).powi(2);
    }

    #[inline]
    pub fn score(&self, value: f64, len: usize) -> f64 {
        let n = len as f64;
        if len < 2 {
            return value - self.sum;
        }
        let scaled_squares = self.scaled_squares + (n - self.listed) * self.sum * self.sum;
        (n * value - self.sum) / (scaled_squares / (n - 1.0)).sqrt().max(n)
    }
}

/// The score of `value` against a past of `len` values, of which those not listed are zero.
#[inline]
pub fn z_score(value: f64, listed: &[f64], len: usize) -> f64 {
    let mut baseline = Baseline::default();
    listed.iter().for_each(|&past| baseline.add(past));
    listed.iter().for_each(|&past| baseline.deviate(past, len));
    baseline.score(value, len)
}

#[cfg(test)]
mod tests {
    use super::z_score;

    #[test]
    fn scores_follow_the_definition() {
        assert_eq!(z_score(5.0, &[], 0), 5.0);
        assert_eq!(z_score(5.0, &[2.0], 1), 3.0);
        assert_eq!(z_score(5.0, &[2.0, 2.0], 2), 3.0);
        assert_eq!(z_score(9.0, &[3.0, 6.0], 3), 2.0);
    }
}
