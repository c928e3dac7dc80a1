//! Special functions in the forms that the families need.

use std::sync::LazyLock;

use evo_core::simd::{Lanes, ln, map_in_place, polynomial};
use fearless_simd::{Level, dispatch, prelude::*};
use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc;
use statrs::function::factorial::ln_factorial;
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

/// The distribution function of a beta variable.
pub fn beta_cdf(a: f64, b: f64, value: f64) -> f64 {
    /// Beyond this the library's continued fraction is cut short.
    const LARGE: f64 = 1e4;
    if a.min(b) <= LARGE || !(value > 0.0 && value < 1.0) {
        return checked_beta_reg(a, b, value.clamp(0.0, 1.0)).unwrap_or(f64::NAN);
    }
    // Paulson's cube roots, which are good to 1e-6 here.
    let (first, second) = ((b * value).cbrt(), (a * (1.0 - value)).cbrt());
    let gap = first * (1.0 - 1.0 / (9.0 * b)) - second * (1.0 - 1.0 / (9.0 * a));
    normal_cdf(3.0 * gap / (first * first / b + second * second / a).sqrt())
}

/// The second derivative of ln Γ, to about 1e-12 of itself.
pub fn trigamma(a: f64) -> f64 {
    const SHIFT: u32 = 16;
    let x = (a + f64::from(SHIFT)).recip();
    let tail = x + x * x * (0.5 + x * (1.0 / 6.0 - x * x * (1.0 / 30.0 - x * x / 42.0)));
    tail + (0..SHIFT).map(|step| (a + f64::from(step)).powi(-2)).sum::<f64>()
}

/// ln n! for each count up to `most`.
pub fn log_factorials(counts: &[f64], most: f64) -> Vec<f64> {
    static SMALL: LazyLock<[f64; STIRLING_FROM]> =
        LazyLock::new(|| std::array::from_fn(|n| ln_factorial(n as u64)));
    let (small, mut logs) = (&*SMALL, counts.to_vec());
    if most >= STIRLING_FROM as f64 {
        dispatch!(Level::new(), simd => map_in_place(simd, &mut logs, #[inline(always)] |n| large_log_factorial(n.max(1.0))));
    }
    for (log, &count) in logs.iter_mut().zip(counts) {
        *log = small.get(count as u32 as usize).copied().unwrap_or(*log);
    }
    logs
}

/// ln n! for n from [`STIRLING_FROM`], by Stirling's series.
#[inline(always)]
fn large_log_factorial<S: Simd>(n: Lanes<S>) -> Lanes<S> {
    const HALF_LN_TWO_PI: f64 = 0.9189385332046728;
    let inverse = n.recip();
    let tail = polynomial(inverse * inverse, [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0])
        .mul_add(inverse, HALF_LN_TWO_PI);
    (n + 0.5).mul_sub(ln(n), n) + tail
}

/// Where [`large_log_factorial`] becomes exact to rounding.
const STIRLING_FROM: usize = 256;
