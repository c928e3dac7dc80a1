use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use super::{Lanes, polynomial, splat};

/// ln 2 in two parts. The first has 26 bits, so its product with a moderate integer is exact.
pub(super) const LN_2_HIGH: f64 = 0.6931471675634384;
pub(super) const LN_2_LOW: f64 = 1.2996506893889889e-8;

/// Adding this to a small number rounds it to an integer, and leaves that integer's biased exponent in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;

/// The even and the odd terms of the Chebyshev interpolant of (eʳ − 1 − r) / r² on |r| ≤ ½ ln 2.
const EVEN: [f64; 5] = [
    0.5000000000000001,
    0.04166666666662413,
    0.0013888888917213717,
    2.4801521295954376e-5,
    2.7620088445409746e-7,
];
const ODD: [f64; 5] = [
    0.16666666666666669,
    0.008333333333330062,
    0.00019841269863053618,
    2.7557268459997064e-6,
    2.510038549551032e-8,
];

/// eˣ, within 2 units in the last place.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (mantissa, exponent) = exp_parts(x.max(-746.0).min(710.0));
    // In two halves, so that subnormal and infinite results come out right.
    let half = (exponent * 0.5).floor();
    x.is_nan().select(x, mantissa * power_of_two(half) * power_of_two(exponent - half))
}

/// eˣ − 1, which keeps its digits where x is small, for x up to 709.
#[inline(always)]
pub fn exp_m1<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let (r, exponent) = reduce(x.max(-700.0));
    let scale = power_of_two(exponent);
    x.is_nan().select(x, small_exp_m1(r).mul_add(scale, scale - 1.0))
}

/// On the same range, eʳ is (even + r × odd) / (even − r × odd) to 2e-18, with these polynomials in r².
const RATIO_EVEN: [f64; 3] = [30263.846622489375, 3362.5549208445527, 30.014188220955194];
const RATIO_ODD: [f64; 3] = [15131.923311244687, 420.2838511519206, 1.0];

/// eˣ for x ≤ 0, with 0 wherever x is below `floor`, which is at least −708.
///
/// It is faster than [`exp`], and within 8 + 2|x| units in the last place, which is about what rounding x costs.
#[inline(always)]
pub fn exp_of_non_positive<S: Simd>(x: Lanes<S>, floor: f64) -> Lanes<S> {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-LN_2, x);
    // A division runs beside the products and saves half of them, but 512-bit dividers are no wider than others.
    let mantissa = if S::f64s::LEN < 8 {
        let (even, odd) = (polynomial(r * r, RATIO_EVEN), polynomial(r * r, RATIO_ODD));
        r.mul_add(odd, even) / (-r).mul_add(odd, even)
    } else {
        small_exp_m1(r) + 1.0
    };
    let value = mantissa * Lanes::from_bits(rounded.to_bits() << 52);
    x.simd_lt(floor).select(splat(x.simd, 0.0), value)
}

/// eˣ as a mantissa near 1 and a whole power of two, so that it can neither overflow nor underflow.
#[inline(always)]
pub fn exp_parts<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let (r, exponent) = reduce(x);
    (small_exp_m1(r) + 1.0, exponent)
}

/// The r and the whole n for which x = r + n ln 2.
#[inline(always)]
fn reduce<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let exponent = (x * LOG2_E).round_ties_even();
    (exponent.mul_add(-LN_2_LOW, exponent.mul_add(-LN_2_HIGH, x)), exponent)
}

#[inline(always)]
fn small_exp_m1<S: Simd>(r: Lanes<S>) -> Lanes<S> {
    let square = r * r;
    polynomial(square, ODD).mul_add(r, polynomial(square, EVEN)).mul_add(square, r)
}

/// 2ⁿ for whole n from −1022 to 1023, and 0 for n = −1023.
#[inline(always)]
pub fn power_of_two<S: Simd>(n: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits((n + ROUNDER).to_bits() << 52)
}
