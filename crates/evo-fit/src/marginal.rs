use evo_core::{Error, Result, Simplex, univariate};

use crate::{Family, Support};

/// The distribution of one column in a population of types: what forecasts and residuals are read from.
#[derive(Clone, Copy, Debug)]
pub struct Marginal<'a> {
    family: &'a dyn Family,
    abundances: &'a Simplex,
    column: usize,
}

impl<'a> Marginal<'a> {
    /// The mixture of a family's types at these abundances.
    pub fn new(family: &'a dyn Family, abundances: &'a Simplex, column: usize) -> Result<Self> {
        Error::check_shape("the number of abundances", family.types(), abundances.len())?;
        Error::check_index("the column", column, family.columns())?;
        Ok(Self { family, abundances, column })
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.average(|index| self.family.mean(index, self.column))
    }

    /// The probability of at most `value`.
    pub fn cdf(&self, value: f64) -> f64 {
        match value {
            _ if value.is_finite() => {
                self.average(|index| self.family.cdf(index, self.column, value))
            }
            _ if value.is_nan() => value,
            _ => f64::from(value > 0.0),
        }
    }

    /// The smallest value whose [`Self::cdf`] reaches `probability`, to rounding if the column is continuous.
    pub fn quantile(&self, probability: f64) -> f64 {
        // Bisects the floats in their own order, which needs no bracket and no units.
        let flip = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
        let value = |rank: i64| f64::from_bits(flip(rank) as u64);
        let mut low = flip(f64::MIN.to_bits() as i64);
        let mut high = flip(f64::MAX.to_bits() as i64);
        let is_smooth = self.family.support(self.column) == Support::Continuous;
        let (mut below, mut above, mut has_tried) = (0.0, 1.0, !is_smooth);
        while low + 1 < high {
            // Once the ends share an exponent and lie inside the distribution, interpolation is faster.
            if !has_tried && high.abs_diff(low) <= 1 << 52 && below > 0.0 && above < 1.0 {
                let ends = [(value(low), below - probability), (value(high), above - probability)];
                let excess = |value| Ok(self.cdf(value) - probability);
                let [width, height] =
                    [value(high).abs(), probability].map(|size| 2.0 * f64::EPSILON * size);
                match univariate::root(excess, ends, width, height) {
                    Ok(quantile) => return quantile,
                    Err(_) => has_tried = true,
                }
            }
            let middle = low.midpoint(high);
            match self.cdf(value(middle)) {
                reached if reached >= probability => (high, above) = (middle, reached),
                reached => (low, below) = (middle, reached),
            }
        }
        value(high) + 0.0
    }

    /// The probability of each symbol, if the column holds symbols.
    pub fn symbol_probabilities(&self) -> Option<Vec<f64>> {
        let Support::Symbols(symbols) = self.family.support(self.column) else { return None };
        let step = |symbol: f64| (self.cdf(symbol) - self.cdf(symbol - 1.0)).max(0.0);
        Some((0..symbols).map(|symbol| step(symbol as f64)).collect())
    }

    /// Where a value lies, as a standard normal score. Under the right model these scores are standard normal.
    ///
    /// A count takes the middle of its step. It is NaN for a missing value or a symbol.
    pub fn residual(&self, value: f64) -> f64 {
        let probability = match self.family.support(self.column) {
            Support::Continuous => self.cdf(value),
            Support::Counts => self.cdf(value).midpoint(self.cdf(value - 1.0)),
            Support::Symbols(_) => f64::NAN,
        };
        if probability.is_nan() {
            return probability;
        }
        let tail = 2.0 * probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(tail)
    }

    fn average(&self, value: impl Fn(usize) -> f64) -> f64 {
        let present = self.abundances.iter().enumerate().filter(|&(_, &share)| share > 0.0);
        present.map(|(index, share)| share * value(index)).sum()
    }
}
