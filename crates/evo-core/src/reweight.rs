//! Selection, which is Bayes' rule.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::simd::{Lanes, exp_of_non_positive, fold_lanes, load, load_partial, splat, store};
use crate::{Error, LogSimplex, Result};

impl LogSimplex {
    /// Applies one round of selection and returns the log mean fitness. An error leaves the population as it was.
    ///
    /// Read as inference, this is Bayes' rule, and the result is the log evidence of the observation.
    #[doc(alias(
        "select",
        "selection",
        "bayes",
        "update",
        "mean fitness",
        "evidence",
        "one-step evidence"
    ))]
    pub fn reweight(&mut self, log_fitness: &[f64]) -> Result<f64> {
        Error::check_shape("the number of fitness values", self.len(), log_fitness.len())?;
        self.normalize(log_fitness, &log_total(self, Some(log_fitness)))
    }

    /// [`Self::reweight`], which also writes the new abundances to `shares`, and so saves a second `exp`.
    ///
    /// An abundance below e⁻⁶⁰⁰ may be written as 0. After an error, `shares` is arbitrary.
    pub fn reweight_with_shares(&mut self, log_fitness: &[f64], shares: &mut [f64]) -> Result<f64> {
        Error::check_shape("the number of fitness values", self.len(), log_fitness.len())?;
        Error::check_shape("the number of shares", self.len(), shares.len())?;
        let total = dispatch!(Level::new(), simd => write_shares(simd, self, log_fitness, shares));
        self.normalize(log_fitness, &total)
    }

    fn normalize(&mut self, log_fitness: &[f64], total: &LogTotal) -> Result<f64> {
        if !total.sum().is_finite() {
            Error::check_each("the log fitness of type", log_fitness, "finite or -inf", |value| {
                value < f64::INFINITY
            })?;
            return Err(Error::Extinction { generation: None });
        }
        let (logs, &LogTotal { peak, rest }) = (&mut self.0[..], total);
        dispatch!(Level::new(), _ => subtract(logs, log_fitness, peak, rest));
        Ok(total.sum())
    }
}

#[inline(always)]
fn subtract(logs: &mut [f64], log_fitness: &[f64], peak: f64, rest: f64) {
    for (abundance, fitness) in logs.iter_mut().zip(log_fitness) {
        *abundance = (*abundance + fitness - peak) - rest;
    }
}

/// A log of a sum, in two parts, because adding them would round away the small one.
pub(crate) struct LogTotal {
    peak: f64,
    rest: f64,
}

impl LogTotal {
    pub(crate) fn sum(&self) -> f64 {
        self.peak + self.rest
    }
}

/// ln Σ exp(a + b), shifted by the largest sum: the fittest type may be absent.
pub(crate) fn log_total(a: &[f64], b: Option<&[f64]>) -> LogTotal {
    dispatch!(Level::new(), simd => log_total_in_lanes(simd, a, b))
}

#[inline(always)]
fn peak<S: Simd>(simd: S, a: &[f64], b: Option<&[f64]>) -> f64 {
    let lowest = splat(simd, f64::MIN);
    fold_lanes(
        simd,
        a,
        b,
        lowest,
        #[inline(always)]
        |peak, terms| peak.max(terms),
    )
    .reduce_max()
}

/// [`log_total`], which keeps each term's share of the sum.
#[simd]
fn write_shares<S: Simd>(simd: S, a: &[f64], b: &[f64], shares: &mut [f64]) -> LogTotal {
    let peak = peak(simd, a, Some(b));
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let (cells, rest) = shares.as_chunks_mut();
    let last = load_partial(simd, a_rest, f64::NEG_INFINITY) + load_partial(simd, b_rest, 0.0);
    let mut totals = share(last - peak);
    rest.copy_from_slice(&totals.as_slice()[..rest.len()]);
    for ((a, b), cell) in a.iter().zip(b).zip(cells) {
        let share = share(load(simd, a) + load(simd, b) - peak);
        totals += share;
        store(share, cell);
    }
    let total = totals.reduce_sum();
    let scale = total.recip();
    shares.iter_mut().for_each(|share| *share *= scale);
    LogTotal { peak, rest: total.ln() }
}

#[simd]
fn log_total_in_lanes<S: Simd>(simd: S, a: &[f64], b: Option<&[f64]>) -> LogTotal {
    let peak = peak(simd, a, b);
    let zero = splat(simd, 0.0);
    let total = fold_lanes(
        simd,
        a,
        b,
        zero,
        #[inline(always)]
        |total, terms| total + share(terms - peak),
    );
    LogTotal { peak, rest: total.reduce_sum().ln() }
}

/// Shares below this are dropped, which keeps subnormal numbers out of the sums that they enter.
const NEGLIGIBLE_LOG_SHARE: f64 = -600.0;

#[inline(always)]
pub(crate) fn share<S: Simd>(log_share: Lanes<S>) -> Lanes<S> {
    exp_of_non_positive(log_share, NEGLIGIBLE_LOG_SHARE)
}
