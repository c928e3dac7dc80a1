//! Special functions in the forms that the families need.

use evo_core::simd::{Lanes, ln, polynomial};
use fearless_simd::prelude::*;
use statrs::function::erf::erfc;
use statrs::function::gamma::{digamma, gamma_lr};

/// ln a − ψ(a), which falls from infinity to 0 like 1 / 2a.
pub fn log_minus_digamma(a: f64) -> f64 {
    if a < 100.0 {
        a.ln() - digamma(a)
    } else {
        (0.5 + (1.0 / 12.0 - 1.0 / (120.0 * a * a)) / a) / a
    }
}

/// The gamma shape a whose ln a − ψ(a) is `gap`, the log of the mean less the mean of the logs.
pub fn shape_for_gap(gap: f64) -> f64 {
    // The function is nearly linear in 1 / a, so the secant method needs few steps there.
    let residual = |inverse: f64| log_minus_digamma(inverse.recip()) - gap;
    let (mut previous, mut current) = ((gap, residual(gap)), (2.0 * gap, residual(2.0 * gap)));
    for _ in 0..20 {
        if current.1.abs() <= 1e-14 * gap || current.1 == previous.1 {
            break;
        }
        let next = current.0 - current.1 * (current.0 - previous.0) / (current.1 - previous.1);
        let next = next.clamp(gap, 2.0 * gap);
        (previous, current) = (current, (next, residual(next)));
    }
    current.0.recip()
}

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

/// The distribution function of a gamma variable with scale 1.
pub fn gamma_cdf(shape: f64, value: f64) -> f64 {
    match value {
        _ if value <= 0.0 || value.is_nan() => 0.0,
        f64::INFINITY => 1.0,
        // The series is slow here, and Wilson and Hilferty's cube root is good to 1e-8.
        _ if shape > 1e6 => {
            normal_cdf(3.0 * shape.sqrt() * ((value / shape).cbrt() - 1.0 + 1.0 / (9.0 * shape)))
        }
        _ => gamma_lr(shape, value),
    }
}

/// ln n! for n from [`STIRLING_FROM`], by Stirling's series.
#[inline(always)]
pub fn large_log_factorial<S: Simd>(n: Lanes<S>) -> Lanes<S> {
    const HALF_LN_TWO_PI: f64 = 0.9189385332046728;
    let inverse = n.recip();
    let tail = polynomial(inverse * inverse, [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0])
        .mul_add(inverse, HALF_LN_TWO_PI);
    (n + 0.5).mul_sub(ln(n), n) + tail
}

/// Where [`large_log_factorial`] becomes exact to rounding.
pub const STIRLING_FROM: usize = 256;
