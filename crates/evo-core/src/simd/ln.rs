use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::prelude::*;

use super::exp::{LN_2_HIGH, LN_2_LOW};
use super::{Lanes, polynomial, splat};

const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// The Chebyshev interpolant of (2 atanh(s) / s − 2) / s², in s², on the range that a mantissa gives.
const ATANH_TAIL: [f64; 7] = [
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
];

/// ln x, within 2 units in the last place.
#[inline(always)]
pub fn ln<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    if (x.simd_ge(f64::MIN_POSITIVE) & x.simd_le(f64::MAX)).all_true() {
        let (mantissa, exponent) = binary_parts(x);
        return ln_of_parts(mantissa, exponent);
    }
    let subnormal = x.simd_lt(f64::MIN_POSITIVE);
    let (mantissa, exponent) = binary_parts(subnormal.select(x * TWO_TO_52, x));
    let value = ln_of_parts(mantissa, subnormal.select(exponent - 52.0, exponent));
    let at_or_below_zero =
        x.simd_eq(0.0).select(splat(x.simd, f64::NEG_INFINITY), splat(x.simd, f64::NAN));
    x.simd_gt(0.0).select(x.simd_le(f64::MAX).select(value, x), at_or_below_zero)
}

/// ln(1 + x) for x above −1, which keeps its digits where x is small.
#[inline(always)]
pub fn ln_1p<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let sum = x + 1.0;
    // What the sum lost to rounding.
    ln(sum) + x.simd_lt(1.0).select((x - (sum - 1.0)) / sum, splat(x.simd, 0.0))
}

/// A positive normal x as a mantissa from √½ to √2 and a whole power of two.
#[inline(always)]
pub fn binary_parts<S: Simd>(x: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let shifted = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let mantissa = Lanes::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let exponent = Lanes::from_bits((shifted >> 52) | TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    (mantissa, exponent)
}

#[inline(always)]
fn ln_of_parts<S: Simd>(mantissa: Lanes<S>, exponent: Lanes<S>) -> Lanes<S> {
    let f = mantissa - 1.0;
    let s = f / (mantissa + 1.0);
    let square = s * s;
    // 2s = f − s f, which leaves the exact f as the leading term.
    let correction = s * polynomial(square, ATANH_TAIL).mul_sub(square, f);
    exponent.mul_add(LN_2_HIGH, exponent.mul_add(LN_2_LOW, correction) + f)
}
