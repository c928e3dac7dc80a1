//! What the tasks, the checks and the benchmark share.

#[allow(missing_docs, reason = "it is not published")]
pub mod shell;

/// Infinite if the lengths differ, if there is nothing to compare, or at a NaN.
pub fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    if a.len() != b.len() || a.is_empty() || a.iter().chain(b).any(|value| value.is_nan()) {
        return f64::INFINITY;
    }
    a.iter().zip(b).filter(|(a, b)| a != b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The Rust code in the README and the manual, as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/extending.md")]
#[doc = include_str!("../../docs/predictors.md")]
struct Manual;
