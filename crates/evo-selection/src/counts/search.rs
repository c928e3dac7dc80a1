//! Searches along one number.

use evo_core::{Result, numeric};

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
    numeric::root(function, [near, far], tolerance * step, tolerance).map(Some)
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
