//! How counts vary about a constant fitness, and how wide that makes an interval.
//!
//! Two kinds of noise are gone by the next sample: that of sampling, times a factor, and that which multiplies a type's
//! abundance, as amplification does. Two kinds last: drift, which is largest for rare types, and scatter of a type's
//! rate between groups. What lasts tilts a line, so it must be told from what passes.

mod attribution;
mod cells;
mod reml;
mod residuals;
mod sandwich;

use evo_core::{Error, Result, student_quantile};
use nalgebra::Vector4;

pub use attribution::BlindSpot;
pub(super) use attribution::{MANY_TYPES, MEDIAN_SQUARE, measure};
pub(super) use sandwich::Sandwich;

/// The chance that an interval misses.
pub(super) const MISS: f64 = 0.05;

/// A number for each source of noise, in this order.
type BySource = Vector4<f64>;
const SAMPLING: usize = 0;
const GROWTH: usize = 1;
const DRIFT: usize = 2;
const SCATTER: usize = 3;

/// A dispersion that grows with the count: one that expects μ has the variance μ (base + coefficient × μ^exponent).
#[doc(alias("negative binomial", "mean-variance trend", "variance function"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Growth {
    /// The dispersion of the smallest counts. It is at least 1.
    pub base: f64,
    /// What is added at one expected count.
    pub coefficient: f64,
    /// The power of the expected count. A fit gives 1, and a saved model may hold less.
    pub exponent: f64,
    /// How much the coefficient rests on.
    pub degrees_of_freedom: f64,
}

impl Growth {
    /// How many times more than by sampling a count varies, if it expects this much.
    pub fn dispersion(&self, mean: f64) -> f64 {
        self.base + self.excess(mean)
    }

    /// The dispersion beyond the base, at an expected count.
    pub(super) fn excess(&self, mean: f64) -> f64 {
        self.coefficient * if self.exponent == 1.0 { mean } else { mean.powf(self.exponent) }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_dispersion(self.base)?;
        Error::check_positive("the coefficient of growth", &[self.coefficient])?;
        Error::check_each("the exponent", &[self.exponent], "above 0 and at most 1", |x| {
            0.0 < x && x <= 1.0
        })?;
        Error::check_non_negative("the degrees of freedom", &[self.degrees_of_freedom])
    }
}

pub(super) fn check_dispersion(dispersion: f64) -> Result<()> {
    Error::check_each("the dispersion", &[dispersion], "at least 1", |x| x.is_finite() && x >= 1.0)
}

/// Drift, as the bottleneck that would cause it.
#[doc(alias("effective population size", "Ne"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Bottleneck {
    /// The number of individuals that pass, of all types together.
    pub size: f64,
    /// The time from one bottleneck to the next, which is taken to be the usual time between samples.
    pub every: f64,
}

/// The size of each source of noise, and how well their sum is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    /// The one factor on the multinomial variance, which chance can put below 1.
    pub pearson: f64,
    /// 0 for noise that is taken as known.
    pub degrees_of_freedom: f64,
    /// Takes the place of the one factor.
    pub growth: Option<Growth>,
    pub bottleneck: Option<Bottleneck>,
    /// The standard deviation of a type's rate between groups.
    pub scatter: Option<f64>,
}

impl Noise {
    pub const MULTINOMIAL: Self = Self {
        pearson: 1.0,
        degrees_of_freedom: 0.0,
        growth: None,
        bottleneck: None,
        scatter: None,
    };

    /// The factor over all counts.
    pub fn dispersion(&self) -> f64 {
        self.pearson.max(1.0)
    }

    /// The factor that even the smallest counts have.
    pub fn base(&self) -> f64 {
        self.growth.map_or(self.dispersion(), |growth| growth.base)
    }

    /// Whether one factor serves all types.
    pub fn is_uniform(&self) -> bool {
        self.growth.is_none() && self.bottleneck.is_none() && self.scatter.is_none()
    }

    fn variances(&self) -> BySource {
        BySource::new(
            self.growth.map_or(self.pearson, |growth| growth.base),
            self.growth.map_or(0.0, |growth| growth.coefficient),
            self.bottleneck.map_or(0.0, |Bottleneck { size, every }| (size * every).recip()),
            self.scatter.map_or(0.0, |deviation| deviation * deviation),
        )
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

    /// The widths of intervals that miss with this probability.
    pub fn margin(&self, miss: f64) -> Margin {
        let normal = squared_quantile(miss, f64::INFINITY);
        let is_known = self.degrees_of_freedom == 0.0;
        Margin {
            normal,
            student: if is_known {
                normal
            } else {
                squared_quantile(miss, self.degrees_of_freedom)
            },
            start: if is_known {
                1.0
            } else {
                1.0 - 0.2 * (3.0 - self.degrees_of_freedom).clamp(0.0, 2.0).powi(2)
            },
        }
    }
}

/// Turns an estimate's design effect, its variance over the multinomial one, into the width of its interval.
///
/// A small effect is read as multinomial noise, a known variance, and takes the normal quantile. A large one is an
/// estimate and takes Student's. Passing between them by the fourth power keeps the coverage from 93 to 97% at every
/// true dispersion, given three degrees of freedom. Student's quantile alone would cover 98% or more of multinomial
/// counts. With fewer, overdispersed counts often show an effect below 1, so the passage starts as much earlier as
/// keeps 93%.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    normal: f64,
    student: f64,
    start: f64,
}

impl Margin {
    /// The squared half-width, in multinomial standard errors.
    pub fn at(&self, effect: f64) -> f64 {
        let Self { normal, student, start } = *self;
        if effect <= start {
            return normal;
        }
        student * effect - (student * start - normal) * (start / effect).powi(4)
    }
}

/// The square of the two-sided quantile of Student's distribution.
pub(super) fn squared_quantile(miss: f64, degrees_of_freedom: f64) -> f64 {
    student_quantile(miss, degrees_of_freedom.max(1.0)).powi(2)
}
