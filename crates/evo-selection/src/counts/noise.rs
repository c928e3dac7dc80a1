//! How much more the counts vary than multinomial sampling allows, and how wide that makes an interval.

use evo_core::student_quantile;
use nalgebra::DVector;

use super::growth::Growth;

/// The chance that an interval misses.
pub(super) const MISS: f64 = 0.05;

/// The factor on the multinomial variance, and how well it is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    /// Pearson's factor, which chance can put below 1.
    pub pearson: f64,
    /// 0 for a factor that is taken as known.
    pub degrees_of_freedom: f64,
    /// Takes the place of the one factor.
    pub growth: Option<Growth>,
}

impl Noise {
    pub const MULTINOMIAL: Self = Self { pearson: 1.0, degrees_of_freedom: 0.0, growth: None };

    /// The factor over all counts.
    pub fn dispersion(&self) -> f64 {
        self.pearson.max(1.0)
    }

    /// The factor that even the smallest counts have.
    pub fn base(&self) -> f64 {
        self.growth.map_or(self.dispersion(), |growth| growth.base)
    }

    /// The factor of each count in a sample. The total is fixed, so a type's count also feels its rivals' noise.
    pub fn factors(&self, total: f64, frequencies: &[f64]) -> Vec<f64> {
        let Some(growth) = self.growth else { return vec![self.base(); frequencies.len()] };
        let own: Vec<f64> = frequencies.iter().map(|share| growth.excess(total * share)).collect();
        let mean = evo_core::simd::dot(frequencies, &own);
        let factor = |(share, own): (&f64, f64)| {
            let rivals = (mean - share * own).max(0.0) / (1.0 - share).max(1e-9);
            growth.base + (1.0 - share) * own + share * rivals
        };
        frequencies.iter().zip(own).map(factor).collect()
    }

    /// The weights that give a variance.
    pub fn variance(&self) -> Weights {
        Weights { multinomial: self.base(), excess: 1.0 }
    }

    /// The weights that give the squared half-width of an interval.
    pub fn margin(&self, miss: f64) -> Weights {
        let factor = self.growth.map_or(self.pearson, |growth| growth.base);
        Weights {
            multinomial: threshold(factor, self.degrees_of_freedom, miss),
            excess: self
                .growth
                .map_or(0.0, |growth| squared_quantile(miss, growth.degrees_of_freedom)),
        }
    }

    /// The deviance at a one-sided bound. That rests on samples that lack the type, where it expects a few counts.
    pub fn bound_threshold(&self) -> f64 {
        const FEW_COUNTS: f64 = 3.0;
        let Weights { multinomial, excess } = self.margin(MISS);
        multinomial + excess * self.growth.map_or(0.0, |growth| growth.excess(FEW_COUNTS))
    }
}

/// The sampling variances of some estimates, in two parts.
pub(super) struct Variances {
    pub multinomial: DVector<f64>,
    /// What a dispersion that grows with the count adds.
    pub excess: Option<DVector<f64>>,
}

/// A weight for each part of [`Variances`].
#[derive(Clone, Copy)]
pub(super) struct Weights {
    multinomial: f64,
    excess: f64,
}

impl Variances {
    pub fn times(&self, weights: Weights) -> DVector<f64> {
        let mut sums = &self.multinomial * weights.multinomial;
        if let Some(excess) = &self.excess {
            sums.axpy(weights.excess, excess, 1.0);
        }
        sums
    }
}

/// The squared half-width of an interval, in multinomial standard errors.
///
/// A small factor is read as multinomial noise, a known variance, and takes the normal quantile. A large one is an
/// estimate and takes Student's. Passing between them by the fourth power keeps the coverage from 93 to 97% at every
/// true dispersion, given three degrees of freedom. Student's quantile alone would cover 98% or more of multinomial
/// counts. With fewer, overdispersed counts often show a factor below 1, so the passage starts as much earlier as
/// keeps 93%.
fn threshold(factor: f64, degrees_of_freedom: f64, miss: f64) -> f64 {
    let normal = squared_quantile(miss, f64::INFINITY);
    if degrees_of_freedom == 0.0 {
        return normal * factor.max(1.0);
    }
    let start = 1.0 - 0.2 * (3.0 - degrees_of_freedom).clamp(0.0, 2.0).powi(2);
    if factor <= start {
        return normal;
    }
    let student = squared_quantile(miss, degrees_of_freedom);
    student * factor - (student * start - normal) * (start / factor).powi(4)
}

/// The square of the two-sided quantile of Student's distribution.
pub(super) fn squared_quantile(miss: f64, degrees_of_freedom: f64) -> f64 {
    student_quantile(miss, degrees_of_freedom.max(1.0)).powi(2)
}
