//! What is expected of a type's log abundance before any counts, in a time that runs from 0 to 1 over the window.
//!
//! Its rate is the sum of a part that lasts and a part that comes and goes, an Ornstein-Uhlenbeck process. Both are
//! normal about the other types'. Drift adds a random walk. The curve is held at some knots, and is straight between them.

use evo_core::{Reason, Result};
use nalgebra::{DMatrix, DVector, Vector5};

/// A number for each variance of the model, in this order.
pub(super) type ByVariance = Vector5<f64>;
/// Of the lasting part of the rates.
pub(super) const SPREAD: usize = 0;
/// Of the part that comes and goes.
pub(super) const CHANGE: usize = 1;
/// Of a random walk of the log abundance itself.
pub(super) const DRIFT: usize = 2;
/// Of a group's log abundance about the common one, in the middle of the window.
pub(super) const GROUP_LEVEL: usize = 3;
/// Of a group's rate about the common one.
pub(super) const GROUP_RATE: usize = 4;

/// The variances of the common curves.
pub(super) const OF_CURVES: [usize; 3] = [SPREAD, CHANGE, DRIFT];

/// The time in which the changing part of a rate forgets itself by a factor of e. Within one window it is nearly a random walk.
const MEMORY: f64 = 2.0;

/// The time in which a forecast's trend fades by a factor of e, if no part of the rates lasts.
///
/// Where fitness changes, a lead tends to be lost, as a type's rivals adapt and its hosts become immune. No window shows that
/// about its own end, but forecasts of real variants are better for it.
const TREND_LIFE: f64 = 0.25;

/// Nothing is expected of a type's level. This much precision keeps the levels of all types together from being free.
const LEVEL_PRECISION: f64 = 1e-4;

/// The log abundance or the rate at some time, as weights on the knots and a variance that they leave.
pub(super) struct Reading {
    pub weights: DVector<f64>,
    pub variance: f64,
}

pub(super) struct Prior<'a> {
    knots: &'a [f64],
    variances: ByVariance,
    /// The inverse covariance of the rises from the first knot, as a matrix on the values at the knots.
    pub precision: DMatrix<f64>,
}

impl<'a> Prior<'a> {
    pub fn new(knots: &'a [f64], variances: ByVariance) -> Result<Self> {
        let rises = knots.len() - 1;
        let covariance: DMatrix<f64> =
            OF_CURVES.iter().map(|&part| at_knots(knots, part) * variances[part]).sum();
        let root = covariance.view((1, 1), (rises, rises)).into_owned().cholesky();
        let root = root.ok_or_else(ill_conditioned)?;
        let differences = DMatrix::from_fn(rises, rises + 1, |rise, knot| {
            f64::from(knot == rise + 1) - f64::from(knot == 0)
        });
        let precision = differences.tr_mul(&root.solve(&differences));
        Ok(Self { knots, variances, precision })
    }

    /// The precision of the values at the knots, level included.
    pub fn proper_precision(&self) -> DMatrix<f64> {
        self.precision.add_scalar(LEVEL_PRECISION / self.knots.len().pow(2) as f64)
    }

    /// The covariance at the knots that is due to one of the two parts of the rate.
    pub fn part(&self, variance: usize) -> DMatrix<f64> {
        at_knots(self.knots, variance) * self.variances[variance]
    }

    /// The time by which the present rates would lead as far as they do by `time`, if they fade by the share that changes.
    pub fn damped(&self, time: f64) -> f64 {
        let fading =
            self.variances[CHANGE] / (self.variances[CHANGE] + self.variances[SPREAD]) / TREND_LIFE;
        if time > 1.0 { 1.0 - (fading * (1.0 - time)).exp_m1() / fading } else { time }
    }

    pub fn level_at(&self, time: f64) -> Reading {
        if (0.0..=1.0).contains(&time) {
            let (left, weight) = between(self.knots, time);
            let mut weights = DVector::zeros(self.knots.len());
            (weights[left], weights[left + 1]) = (1.0 - weight, weight);
            return Reading { weights, variance: 0.0 };
        }
        let covariance = |other: f64| {
            OF_CURVES.iter().map(|&part| self.variances[part] * kernel(part, time, other)).sum()
        };
        let mut reading = self.regress(covariance, covariance(time));
        reading.weights[0] += 1.0;
        reading
    }

    pub fn rate_at(&self, time: f64) -> Reading {
        let covariance = |other: f64| {
            self.variances[SPREAD] * other
                + self.variances[CHANGE] * (faded(time) - faded(time - other))
        };
        self.regress(covariance, self.variances[SPREAD] + self.variances[CHANGE])
    }

    /// What the knots say of something that has this covariance with the rise to each time, and this variance.
    fn regress(&self, covariance: impl Fn(f64) -> f64, variance: f64) -> Reading {
        let covariances = DVector::from_iterator(
            self.knots.len(),
            self.knots.iter().map(|&knot| covariance(knot)),
        );
        let weights = &self.precision * &covariances;
        Reading { variance: (variance - weights.dot(&covariances)).max(0.0), weights }
    }
}

pub(super) fn ill_conditioned() -> evo_core::Error {
    Reason::Overflow.error("the counts and times span too many orders of magnitude")
}

fn at_knots(knots: &[f64], variance: usize) -> DMatrix<f64> {
    DMatrix::from_fn(knots.len(), knots.len(), |a, b| kernel(variance, knots[a], knots[b]))
}

/// The covariance of the rises from time 0 to two other times, for a unit of one variance.
fn kernel(variance: usize, a: f64, b: f64) -> f64 {
    let half_square = |time: f64| match variance {
        SPREAD => time * time / 2.0,
        CHANGE => MEMORY * (time.abs() - faded(time.abs())),
        _ => time.abs() / 2.0,
    };
    half_square(a) + half_square(b) - half_square(a - b)
}

/// How far a rate of 1 leads in this time, as it fades.
fn faded(time: f64) -> f64 {
    -MEMORY * (-time.abs() / MEMORY).exp_m1() * time.signum()
}

/// What a group's own rate is multiplied by at a time. Beyond the window it fades.
pub(super) fn lag(time: f64) -> f64 {
    let within = time.clamp(0.0, 1.0);
    within - 0.5 + faded(time - within)
}

/// The knot to the left of a time in the window, and the weight of the one to its right.
pub(super) fn between(knots: &[f64], time: f64) -> (usize, f64) {
    let left = knots.partition_point(|&knot| knot <= time).clamp(1, knots.len() - 1) - 1;
    (left, (time - knots[left]) / (knots[left + 1] - knots[left]))
}

/// Knots among these times, which run from 0 to 1. They lie closest at the end, where a forecast starts.
pub(super) fn knots(times: &[f64]) -> Vec<f64> {
    /// Closer knots would add nothing but rounding.
    const LEAST_GAP: f64 = 1e-3;
    const FEWEST: f64 = 8.0;
    const MOST: f64 = 24.0;
    const CROWDING: f64 = 1.5;
    let last = times.len() - 1;
    let spans = (last as f64).sqrt().ceil().clamp(FEWEST, MOST) as usize;
    let mut knots = vec![1.0];
    for span in 1..spans.min(last) {
        let back = (last as f64 * (span as f64 / spans as f64).powf(CROWDING)) as usize;
        let time = times[last - back.max(span)];
        if time > LEAST_GAP && knots[knots.len() - 1] - time > LEAST_GAP {
            knots.push(time);
        }
    }
    knots.push(0.0);
    knots.reverse();
    knots
}
