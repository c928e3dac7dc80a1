//! Searches along one number.

use evo_core::{Error, Result};

/// Walks from `start` in doubling steps, at most to `limit`, and finds where `function` first changes sign.
///
/// `start` is a point with the function's value there, and `tolerance` is in units of the first step and of the function.
pub(super) fn crossing(
    mut function: impl FnMut(f64) -> Result<f64>,
    start: (f64, f64),
    step: f64,
    limit: f64,
    tolerance: f64,
) -> Result<Option<f64>> {
    let (mut near, mut far, mut stride) = (start, start, step);
    while (far.1 > 0.0) == (start.1 > 0.0) && !far.1.is_nan() {
        if far.0 == limit {
            return Ok(None);
        }
        let next = if stride < (limit - far.0).abs() {
            far.0 + stride.copysign(limit - far.0)
        } else {
            limit
        };
        (near, far, stride) = (far, (next, function(next)?), 2.0 * stride);
    }
    // False position, in the Illinois form, which keeps either end from sticking.
    for _ in 0..100 {
        if far.1.is_nan() || near.1.is_nan() {
            break;
        }
        if far.1.abs() < tolerance || (far.0 - near.0).abs() < tolerance * step {
            return Ok(Some(far.0));
        }
        let share = if (far.1 - near.1).is_finite() { far.1 / (far.1 - near.1) } else { 0.5 };
        let point = far.0 + share * (near.0 - far.0);
        let next = (point, function(point)?);
        near = if (next.1 > 0.0) == (far.1 > 0.0) { (near.0, near.1 / 2.0) } else { far };
        far = next;
    }
    Err(Error::unsolvable("the search along the likelihood did not settle"))
}

/// The peak that lies uphill of `start`, or the end of `range` if the function rises all the way.
pub(super) fn peak(
    mut function: impl FnMut(f64) -> Result<f64>,
    start: f64,
    step: f64,
    range: [f64; 2],
    tolerance: f64,
) -> Result<f64> {
    const NUDGE: f64 = 0.01;
    let mut slope =
        |x: f64| Ok((function(x + NUDGE * step)? - function(x - NUDGE * step)?) / (2.0 * NUDGE));
    let first = slope(start)?;
    let limit = range[usize::from(first > 0.0)];
    Ok(crossing(slope, (start, first), step, limit, tolerance)?.unwrap_or(limit))
}
