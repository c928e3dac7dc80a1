//! Searches along one number: roots, maxima, and the ends of a profile interval.

use crate::sorting::SortByNumber;
use crate::{Reason, Result};

/// A place, and the function's value there.
pub type Point = (f64, f64);

/// Where `function` crosses 0 between two points, each given with its value. The second is the first guess.
///
/// It ends when the two sides are within `width` of each other, or the value is within `height` of 0. The method is
/// false position in the Illinois form, which keeps either side from sticking.
#[doc(alias("false position", "regula falsi"))]
pub fn root(
    mut function: impl FnMut(f64) -> Result<f64>,
    [mut old, mut new]: [Point; 2],
    width: f64,
    height: f64,
) -> Result<f64> {
    const MAX_STEPS: usize = 100;
    for _ in 0..MAX_STEPS {
        if old.1.is_nan() || new.1.is_nan() {
            break;
        }
        if new.1.abs() <= height || (new.0 - old.0).abs() <= width {
            return Ok(new.0);
        }
        let share = new.1 / (new.1 - old.1);
        let point = new.0 + (old.0 - new.0) * if share > 0.0 && share < 1.0 { share } else { 0.5 };
        let value = function(point)?;
        old = if (value > 0.0) == (new.1 > 0.0) { (old.0, old.1 / 2.0) } else { new };
        new = (point, value);
    }
    Err(Reason::NoConvergence.error("the search along the likelihood did not settle"))
}

/// Walks from `start` in doubling steps, at most to `limit`, and finds where `function` first changes sign.
///
/// `start` is a point with the function's value there, and `tolerance` is in units of the first step and of the function.
pub fn crossing(
    mut function: impl FnMut(f64) -> Result<f64>,
    start: Point,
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
    root(function, [near, far], tolerance * step, tolerance).map(Some)
}

/// The peak that lies uphill of `start`, or the end of `range` if the function rises all the way.
pub fn peak(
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

/// The best local maxima of a scan, each between its neighbours. An end of the range is its own neighbour.
pub fn highest_peaks(scan: &[Point], most: usize) -> Vec<[Point; 3]> {
    let around = |index: usize| [index.saturating_sub(1), index, (index + 1).min(scan.len() - 1)];
    let mut peaks: Vec<[Point; 3]> = (0..scan.len())
        .map(|index| around(index).map(|index| scan[index]))
        .filter(|[left, top, right]| top.1 >= left.1.max(right.1) && top.1 > left.1.min(right.1))
        .collect();
    peaks.sort_by_number(|[_, (_, height), _]| -height);
    peaks.truncate(most);
    peaks
}

/// Narrows a bracket by parabolas through the three best points, and by golden sections where those stall (Brent).
pub fn narrow_bracket(
    [left, mut top, right]: [Point; 3],
    measure: &impl Fn(f64) -> Result<Point>,
    precision: f64,
    tried: &mut Vec<Point>,
) -> Result<()> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let (mut low, mut high, mut rivals) = (left.0, right.0, [left, right]);
    let mut steps = [f64::INFINITY; 2];
    while high - low > 3.0 * precision {
        let [(a, slope_a), (b, slope_b)] =
            rivals.map(|(x, y)| (x - top.0, (y - top.1) / (x - top.0)));
        let vertex = (slope_a * b - slope_b * a) / (slope_a - slope_b) / 2.0;
        let room = if top.0 - low > high - top.0 { low - top.0 } else { high - top.0 };
        let trusted =
            vertex.abs() < steps[0] / 2.0 && low < top.0 + vertex && top.0 + vertex < high;
        let step = if trusted { vertex } else { GOLDEN * room };
        steps = [steps[1], if trusted { step.abs() } else { room.abs() }];
        let mut point =
            measure(top.0 + if step.abs() < precision { precision.copysign(room) } else { step })?;
        tried.push(point);
        if point.1 > top.1 {
            std::mem::swap(&mut point, &mut top);
        }
        *(if point.0 < top.0 { &mut low } else { &mut high }) = point.0;
        rivals[usize::from(rivals[1].1 < rivals[0].1)] = point;
    }
    Ok(())
}
