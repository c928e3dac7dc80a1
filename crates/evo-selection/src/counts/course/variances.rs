//! The variances of the course, by the evidence for them.
//!
//! The evidence is level where a variance is the squares of its effects over the number of them that the counts
//! determine, which is MacKay's and Schall's rule.

use nalgebra::DMatrix;

use super::Course;
use super::fit::Step;
use super::prior::{ByVariance, CHANGE, GROUP_LEVEL, GROUP_RATE, OF_CURVES, Prior, SPREAD};

/// Each standard deviation has a half-Cauchy prior with this scale, in log odds over the window.
///
/// It matters where types and groups are few. It then keeps a variance as large as the counts cannot rule out, and not
/// at 0. The lasting part of the rates has a small scale, so that it takes evidence to expect a fitness to last.
const USUAL_DEVIATIONS: [f64; 5] = [0.3, 2.0, 0.1, 0.5, 0.5];

/// So few types or knots cannot give that evidence. They are a sweep or an experiment, whose rates may well last.
const FEW_TYPES: usize = 3;
const FEW_KNOTS: usize = 4;
const OPEN_SPREAD: f64 = 3.0;

/// Nor can so few knots show a change of fitness, so little is expected.
const SMALL_CHANGE: f64 = 0.3;

/// The search starts from at least this variance of the lasting part, as near 0 the evidence for it would not be felt.
const FIRST_SPREAD: f64 = 0.5;

/// The squares of the priors' scales.
fn usual_variances(types: usize, knots: usize) -> ByVariance {
    let mut deviations = ByVariance::from(USUAL_DEVIATIONS);
    if types <= FEW_TYPES || knots <= FEW_KNOTS {
        deviations[SPREAD] = OPEN_SPREAD;
    }
    if knots <= FEW_KNOTS {
        deviations[CHANGE] = SMALL_CHANGE;
    }
    deviations.component_mul(&deviations)
}

pub(super) fn first_variances(types: usize, knots: usize) -> [f64; 5] {
    let mut variances = usual_variances(types, knots);
    variances[SPREAD] = variances[SPREAD].max(FIRST_SPREAD);
    variances.into()
}

/// A variance has settled when the evidence's slope in it is below this share of that slope's standard deviation.
const SETTLED_VARIANCE: f64 = 0.03;

/// No variance falls below this share of the largest, or rounding would leave the prior singular.
const LEAST_SHARE: f64 = 1e-8;

/// The two terms of the slope of the log posterior in the log of each standard deviation.
pub(super) struct Evidence {
    up: ByVariance,
    down: ByVariance,
}

impl Course {
    /// `steps` hold the covariances under the `prior`.
    pub(super) fn evidence(&self, prior: &Prior, steps: &[Step]) -> Evidence {
        let (old, types) = (ByVariance::from(self.variances), self.types.len() as f64);
        let (mut squares, mut determined) = (ByVariance::zeros(), ByVariance::zeros());
        let covariances: DMatrix<f64> = steps.iter().map(|step| &step.curve_covariances).sum();
        let products = self.curve_matrix() * self.curve_matrix().transpose();
        for variance in OF_CURVES {
            let share = &prior.precision * prior.part(variance);
            let form = &share * &prior.precision;
            squares[variance] = form.dot(&products);
            determined[variance] = types * share.trace() - form.dot(&covariances);
        }
        for (part, variance) in
            [GROUP_LEVEL, GROUP_RATE].into_iter().enumerate().filter(|_| self.has_groups())
        {
            let left: f64 = steps.iter().map(|step| step.departure_variances[part]).sum();
            squares[variance] = self.departure_squares()[part] / old[variance];
            determined[variance] = types * self.groups.len() as f64 - left / old[variance];
        }
        let usual = usual_variances(self.types.len(), self.knots.len());
        let of_prior = old.zip_map(&usual, |variance, usual| 2.0 * variance / (variance + usual));
        Evidence { up: squares.add_scalar(1.0), down: determined.map(|x| x.max(0.0)) + of_prior }
    }
}

impl Evidence {
    pub fn has_settled(&self) -> bool {
        let is_level =
            |(up, down): (&f64, &f64)| (up - down).abs() < SETTLED_VARIANCE * (2.0 * down).sqrt();
        self.up.iter().zip(&self.down).all(is_level)
    }

    /// Those of a band. The changes of fitness are about half of its variance, and the rest is better known.
    pub fn degrees_of_freedom(&self) -> f64 {
        2.0 * self.down[CHANGE].max(1.0)
    }
}

/// A variance that the counts say little about moves slowly, so its steps grow for as long as they keep their direction.
#[derive(Default)]
pub(super) struct Pace {
    /// For each variance, the multiple of the plain step that was last taken, signed by its direction.
    strides: ByVariance,
}

impl Pace {
    pub fn step(&mut self, variances: ByVariance, evidence: &Evidence) -> ByVariance {
        const GAIN: f64 = 1.5;
        const LONGEST_STRIDE: f64 = 16.0;
        let steps = evidence.up.component_div(&evidence.down).map(f64::ln);
        self.strides = self.strides.zip_map(&steps, |stride, step| match stride * step > 0.0 {
            true => (GAIN * stride).clamp(-LONGEST_STRIDE, LONGEST_STRIDE),
            false => step.signum(),
        });
        // Haste alone changes no variance by more than a factor of e.
        let factors = steps.zip_map(&self.strides, |step, stride| {
            (step.signum() * (step * stride).min(1.0).max(step.abs())).exp()
        });
        let next = variances.component_mul(&factors);
        next.map(|variance| variance.max(LEAST_SHARE * next.max()))
    }
}
