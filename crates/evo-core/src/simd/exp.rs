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

/// The Chebyshev interpolant of eʳ of degree 10, on the same range. It is good to 6e-16.
const SHORT: [f64; 11] = [
    1.0,
    1.0000000000000013,
    0.5000000000000001,
    0.16666666666615607,
    0.04166666666662413,
    0.008333333367332009,
    0.0013888888917213717,
    0.0001984119061583585,
    2.4801521295954376e-5,
    2.763265575933203e-6,
    2.7620088445409746e-7,
];

/// eˣ for x ≤ 0, with 0 wherever x is below `floor`, which is at least −708.
///
/// It is faster than [`exp`], and within 8 + 2|x| units in the last place, which is about what rounding x costs.
#[inline(always)]
pub fn exp_of_non_positive<S: Simd>(x: Lanes<S>, floor: f64) -> Lanes<S> {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-LN_2, x);
    // Estrin's scheme, whose short chains of dependence keep the processor busy.
    let (square, c) = (r * r, SHORT);
    let low = r.mul_add(c[3], c[2]).mul_add(square, r.mul_add(c[1], c[0]));
    let middle = r.mul_add(c[7], c[6]).mul_add(square, r.mul_add(c[5], c[4]));
    let high = square.mul_add(c[10], r.mul_add(c[9], c[8]));
    let fourth = square * square;
    let value = high.mul_add(fourth, middle).mul_add(fourth, low)
        * Lanes::from_bits(rounded.to_bits() << 52);
    x.simd_lt(floor).select(splat(x.simd, 0.0), value)
}

/// eˣ as a mantissa near 1 and a whole power of two, so that it can neither overflow nor underflow.
#[inline(always)]
pub fn exp_parts<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let exponent = (x * LOG2_E).round_ties_even();
    let r = exponent.mul_add(-LN_2_LOW, exponent.mul_add(-LN_2_HIGH, x));
    let square = r * r;
    (
        polynomial(square, ODD).mul_add(r, polynomial(square, EVEN)).mul_add(square, r) + 1.0,
        exponent,
    )
}

/// 2ⁿ for whole n from −1022 to 1023, and 0 for n = −1023.
#[inline(always)]
pub fn power_of_two<S: Simd>(n: Lanes<S>) -> Lanes<S> {
    Lanes::from_bits((n + ROUNDER).to_bits() << 52)
}
