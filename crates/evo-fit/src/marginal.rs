use std::f64::consts::{PI, TAU};

use evo_core::sorting::{of_rank, rank};
use evo_core::{Error, Result, Simplex, univariate};

use crate::bounds::wrapped;
use crate::{Family, Support};

/// The floats from one power of 2 to the next.
const OCTAVE: i64 = 1 << 52;

/// The distribution of one column in a population of types: what forecasts and residuals are read from.
///
/// A circle of angles is cut open opposite their mean.
#[derive(Clone, Debug)]
pub struct Marginal<'a> {
    /// Equally likely populations.
    members: Vec<(&'a dyn Family, &'a Simplex)>,
    column: usize,
    support: Support,
    /// Where a circle is cut, and the families' running probability there.
    cut: Option<(f64, f64)>,
}

impl<'a> Marginal<'a> {
    /// The mixture of a family's types at these abundances.
    pub fn new(family: &'a dyn Family, abundances: &'a Simplex, column: usize) -> Result<Self> {
        Self::pooled(vec![(family, abundances)], column)
    }

    /// An even mixture of several such populations, which have the same kind of column.
    pub fn pooled(members: Vec<(&'a dyn Family, &'a Simplex)>, column: usize) -> Result<Self> {
        Error::check_size("populations", members.len(), usize::MAX)?;
        for (family, abundances) in &members {
            Error::check_shape("the number of abundances", family.types(), abundances.len())?;
            Error::check_index("the column", column, family.columns())?;
        }
        let mut marginal =
            Self { support: members[0].0.support(column), members, column, cut: None };
        if marginal.support == Support::Angles {
            let cut = marginal.mean() - PI;
            marginal.cut = Some((cut, marginal.running(cut)));
        }
        Ok(marginal)
    }

    /// The mean, which for angles is their mean direction.
    pub fn mean(&self) -> f64 {
        if self.support != Support::Angles {
            return self.average(|family, index| family.mean(index, self.column));
        }
        let [east, north] = [0, 1]
            .map(|axis| self.average(|family, index| family.resultant(index, self.column)[axis]));
        north.atan2(east)
    }

    /// The probability of at most `value`. Angles run from half a turn below their mean to half a turn above.
    pub fn cdf(&self, value: f64) -> f64 {
        match self.cut {
            _ if value.is_nan() => value,
            Some((cut, before)) => {
                (self.running(value.clamp(cut, cut + TAU)) - before).clamp(0.0, 1.0)
            }
            None if value.is_finite() => self.running(value),
            None => f64::from(value > 0.0),
        }
    }

    /// The smallest value whose [`Self::cdf`] reaches `probability`, to rounding if the column is continuous.
    pub fn quantile(&self, probability: f64) -> f64 {
        if let Support::Counts | Support::Symbols(_) = self.support {
            return self.whole_quantile(probability);
        }
        // Bisects the floats in their own order, which needs no bracket and no units.
        let (mut low, mut high) = (rank(f64::MIN), rank(f64::MAX));
        let (mut below, mut above, mut has_tried) = (0.0, 1.0, false);
        // The first cuts stay near the size of the types' means, and may lie twice as many powers of 2 from it each time.
        let usual = rank(self.average(|family, index| family.mean(index, self.column).abs()));
        let mut reach = 0i64;
        while low + 1 < high {
            // Once the ends share an exponent and lie inside the distribution, interpolation is faster.
            if !has_tried && high.abs_diff(low) <= OCTAVE as u64 && below > 0.0 && above < 1.0 {
                let ends =
                    [(of_rank(low), below - probability), (of_rank(high), above - probability)];
                let excess = |value| Ok(self.cdf(value) - probability);
                let [width, height] =
                    [of_rank(high).abs(), probability].map(|size| 2.0 * f64::EPSILON * size);
                // A mass at one value has no root, and is left to the bisection.
                match univariate::root(excess, ends, width, height) {
                    Ok(quantile) if (self.cdf(quantile) - probability).abs() < 1e-6 => {
                        return quantile;
                    }
                    _ => has_tried = true,
                }
            }
            let middle = low.midpoint(high);
            let size = rank(of_rank(middle).abs())
                .clamp(usual.saturating_sub(reach), usual.saturating_add(reach));
            let near = rank(of_rank(size).copysign(of_rank(middle)));
            let middle = if low < near && near < high { near } else { middle };
            reach = reach.saturating_mul(2).max(OCTAVE);
            match self.cdf(of_rank(middle)) {
                reached if reached >= probability => (high, above) = (middle, reached),
                reached => (low, below) = (middle, reached),
            }
        }
        of_rank(high) + 0.0
    }

    fn whole_quantile(&self, probability: f64) -> f64 {
        let (mut low, mut high) = (-1.0, self.mean().ceil());
        while self.cdf(high) < probability && high < f64::MAX / 4.0 {
            (low, high) = (high, 2.0 * high + 1.0);
        }
        loop {
            let middle = f64::midpoint(low, high).floor();
            if !(low < middle && middle < high) {
                return high;
            }
            *(if self.cdf(middle) >= probability { &mut high } else { &mut low }) = middle;
        }
    }

    /// The central interval with this share of the probability. One that passes π has its first end above its second.
    pub fn interval(&self, level: f64) -> [f64; 2] {
        let ends = [1.0 - level, 1.0 + level].map(|twice| self.quantile(twice / 2.0));
        if self.cut.is_some() { ends.map(wrapped) } else { ends }
    }

    /// The probability of each symbol, if the column holds symbols.
    pub fn symbol_probabilities(&self) -> Option<Vec<f64>> {
        let Support::Symbols(symbols) = self.support else { return None };
        Some((0..symbols).map(|symbol| self.probability(symbol as f64)).collect())
    }

    /// Where a value lies, as a standard normal score. Under the right model these scores are standard normal.
    ///
    /// A count takes the middle of its step. It is NaN for a missing value or a symbol.
    pub fn residual(&self, value: f64) -> f64 {
        if matches!(self.support, Support::Symbols(_)) {
            f64::NAN
        } else {
            self.randomized_residual(value, 0.5)
        }
    }

    /// The same, for a value that lies this `share` of the way down its own step.
    ///
    /// With a uniform share the scores of counts and symbols are exactly standard normal too (Dunn and Smyth 1996).
    #[doc(alias("pseudo-residual", "quantile residual"))]
    pub fn randomized_residual(&self, value: f64, share: f64) -> f64 {
        if value.is_nan() {
            return value;
        }
        let place = self.cut.map_or(value, |(cut, _)| cut + PI + wrapped(value - cut - PI));
        let probability = self.cdf(place) - share * self.probability(value);
        if probability.is_nan() {
            return probability;
        }
        let tail = 2.0 * probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
        -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(tail)
    }

    fn running(&self, value: f64) -> f64 {
        self.average(|family, index| family.cdf(index, self.column, value))
    }

    fn probability(&self, value: f64) -> f64 {
        self.average(|family, index| family.probability(index, self.column, value))
    }

    fn average(&self, value: impl Fn(&dyn Family, usize) -> f64) -> f64 {
        let of_member = |&(family, abundances): &(&dyn Family, &Simplex)| {
            let present = abundances.iter().enumerate().filter(|&(_, &share)| share > 0.0);
            present.map(|(index, share)| share * value(family, index)).sum::<f64>()
        };
        self.members.iter().map(of_member).sum::<f64>() / self.members.len() as f64
    }
}
