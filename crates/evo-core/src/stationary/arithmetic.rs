//! Sums and products of non-negative numbers, held as they are or as logs.

use fearless_simd::prelude::*;

use crate::simd::{Lanes, exp_of_non_positive, ln, splat};

pub(super) trait Arithmetic {
    const ZERO: f64;
    const ONE: f64;

    /// `start` + Σ factor × value.
    fn add_products<S: Simd, const N: usize>(
        start: Lanes<S>,
        factors: &[f64; N],
        values: &[Lanes<S>; N],
    ) -> Lanes<S>;

    fn sum<S: Simd>(lanes: Lanes<S>) -> f64;

    fn divide<S: Simd>(lanes: Lanes<S>, divisor: f64) -> Lanes<S>;

    /// `start` + factor × value.
    #[inline(always)]
    fn add_product<S: Simd>(start: Lanes<S>, factor: f64, value: Lanes<S>) -> Lanes<S> {
        Self::add_products(start, &[factor], &[value])
    }
}

pub(super) struct Linear;

impl Arithmetic for Linear {
    const ZERO: f64 = 0.0;
    const ONE: f64 = 1.0;

    #[inline(always)]
    fn add_products<S: Simd, const N: usize>(
        mut start: Lanes<S>,
        factors: &[f64; N],
        values: &[Lanes<S>; N],
    ) -> Lanes<S> {
        for index in 0..N {
            start = values[index].mul_add(factors[index], start);
        }
        start
    }

    #[inline(always)]
    fn sum<S: Simd>(lanes: Lanes<S>) -> f64 {
        lanes.reduce_sum()
    }

    #[inline(always)]
    fn divide<S: Simd>(lanes: Lanes<S>, divisor: f64) -> Lanes<S> {
        lanes / divisor
    }
}

pub(super) struct Logs;

/// A term this far below a sum is lost in its rounding.
const NEGLIGIBLE: f64 = -40.0;

impl Arithmetic for Logs {
    const ZERO: f64 = f64::NEG_INFINITY;
    const ONE: f64 = 0.0;

    #[inline(always)]
    fn add_products<S: Simd, const N: usize>(
        start: Lanes<S>,
        factors: &[f64; N],
        values: &[Lanes<S>; N],
    ) -> Lanes<S> {
        let mut terms = *values;
        let mut peak = splat(start.simd, Self::ZERO);
        for index in 0..N {
            terms[index] += factors[index];
            peak = peak.max(terms[index]);
        }
        if peak.simd_le(start + NEGLIGIBLE).all_true() {
            return start;
        }
        let peak = peak.max(start).max(f64::MIN);
        let mut total = exp_of_non_positive(start - peak, NEGLIGIBLE);
        for term in terms {
            total += exp_of_non_positive(term - peak, NEGLIGIBLE);
        }
        peak + ln(total)
    }

    #[inline(always)]
    fn sum<S: Simd>(lanes: Lanes<S>) -> f64 {
        let peak = lanes.reduce_max().max(f64::MIN);
        peak + exp_of_non_positive(lanes - peak, NEGLIGIBLE).reduce_sum().ln()
    }

    #[inline(always)]
    fn divide<S: Simd>(lanes: Lanes<S>, divisor: f64) -> Lanes<S> {
        lanes - divisor
    }
}
