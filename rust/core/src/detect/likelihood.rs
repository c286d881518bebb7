//! Log likelihood ratios: how they are built, added, compared and discounted.

use super::extreme::quantile;

pub const SNAP: f64 = (1 << 20) as f64;

/// In units of 2^-20. Floats are compared in this form, so that rounding breaks no tie.
#[inline]
pub fn snapped(x: f64) -> i64 {
    // `floor` is a call on x86-64, where a cast is one instruction.
    let shifted = x * SNAP + 0.5;
    let towards_zero = shifted as i64;
    towards_zero.saturating_sub(i64::from(towards_zero as f64 > shifted))
}

#[inline]
pub fn snap(x: f64) -> f64 {
    (x * SNAP + 0.5).floor() / SNAP
}

/// `ln(sum(exp(x)))`.
#[inline]
pub fn log_sum(terms: impl IntoIterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().into_iter().fold(f64::NEG_INFINITY, f64::max);
    if top.is_infinite() {
        return top;
    }
    // Most terms are too small to matter, and `exp` is slow.
    let share = |x: f64| {
        if x == top {
            1.0
        } else if x < top - 40.0 {
            0.0
        } else {
            (x - top).exp()
        }
    };
    let sum: f64 = terms.into_iter().map(share).sum();
    if sum == 1.0 { top } else { top + sum.ln() }
}

/// `ln(mean(exp(x)))`.
#[inline]
pub fn log_mean<const N: usize>(terms: [f64; N]) -> f64 {
    log_sum(terms) - (N as f64).ln()
}

/// The log likelihood ratios of a bag against the background, if none, a quarter or half of it
/// was replaced by draws from that background.
pub type Fit = [f64; 3];

/// The log likelihood ratio of a bag of which a quarter, half or, most likely, all was replaced.
#[inline]
pub fn corrupted([_, quarter, half]: Fit) -> f64 {
    log_sum([quarter + 0.125f64.ln(), half + 0.25f64.ln(), 0.625f64.ln()])
}

/// Builds a `Fit` from each token's ratio. It multiplies, and takes logarithms only now and then.
pub struct FitBuilder {
    products: [f64; 3],
    logs: Fit,
    factors: u32,
}

impl FitBuilder {
    pub const EMPTY: Self = FitBuilder { products: [1.0; 3], logs: [0.0; 3], factors: 0 };
    /// A ratio lies between 1e-10 and 1e10, so this many cannot take a modest product out of the
    /// range of a float.
    const MOST_FACTORS: u32 = 24;
    const MODEST: std::ops::Range<f64> = 1e-60..1e60;

    #[inline(always)]
    pub fn add(&mut self, q: f64) {
        let factors = [q, 0.75 * q + 0.25, 0.5 * q + 0.5];
        self.products = std::array::from_fn(|i| self.products[i] * factors[i]);
        self.factors += 1;
        if self.factors == Self::MOST_FACTORS {
            self.factors = 0;
            if !self.products.iter().all(|product| Self::MODEST.contains(product)) {
                *self = FitBuilder { logs: self.finish(), ..Self::EMPTY };
            }
        }
    }

    #[inline(always)]
    pub fn finish(&self) -> Fit {
        std::array::from_fn(|i| self.logs[i] + self.products[i].ln())
    }
}

/// The place of the largest value, or of the first among equals.
pub fn first_largest(values: impl IntoIterator<Item = f64>) -> usize {
    let places = values.into_iter().enumerate();
    places.max_by_key(|&(place, value)| (snapped(value), !place)).map_or(0, |(place, _)| place)
}

/// The median of a chi-squared variable with one degree of freedom.
const MEDIAN_CHI_SQUARED: f64 = 0.455;

/// How far the tokens of one node stray, together, from what is usual.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub deviation: f64,
    pub variance: f64,
    pub tokens: u32,
}

/// Discounts evidence, because the tokens of a real node are not independent. Their correlation is
/// estimated from how much more its summed log ratios vary than independent ones would.
#[derive(Clone, Copy)]
pub struct Damping {
    correlation: f64,
}

impl Damping {
    pub fn estimate(spreads: impl Iterator<Item = Spread>) -> Self {
        let (mut excess, mut pairs, mut each) = (0.0, 0.0, Vec::new());
        for spread in spreads.filter(|spread| spread.variance > 1e-9 && spread.tokens > 1) {
            let z_squared = spread.deviation.powi(2) / spread.variance;
            let others = f64::from(spread.tokens - 1);
            each.push((z_squared / MEDIAN_CHI_SQUARED - 1.0) / others);
            excess += z_squared - 1.0;
            pairs += others;
        }
        if each.is_empty() {
            return Damping { correlation: 0.0 };
        }
        let median = quantile(&mut each, 1, 2);
        Damping { correlation: median.min(excess / pairs).clamp(0.0, 1.0) }
    }

    pub fn at_least(self, correlation: f64) -> Self {
        Damping { correlation: self.correlation.max(correlation) }
    }

    /// The weight of each token in a bag of this many.
    #[inline]
    pub fn weight(self, tokens: usize) -> f64 {
        1.0 / (1.0 + tokens.saturating_sub(1) as f64 * self.correlation)
    }
}
