//! Applying a linear map to numbers that are held as logs.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::simd::{LANES, exp_of_non_positive, ln, load, map_in_place, splat};
use crate::{log_add_exp, parallel};

/// The range of logs that is mapped in one pass. It is placed just above 1, so no product with a float underflows.
pub(super) const TIER: f64 = 600.0;

/// An exact power of two near e^TIER lifts a tier, so that taking it off again costs no digits.
pub(super) const LIFT: f64 = f64::from_bits((1023 + 866) << 52);
const LOG_LIFT: f64 = 866.0 * std::f64::consts::LN_2;

/// A term this far below a sum does not change it, even if a million types each add one.
const NEGLIGIBLE: f64 = 52.0;

/// The number of types that one thread takes at a time.
const CHUNK: usize = 1 << 15;

/// Applies a linear map to one tier of magnitudes at a time. The first tier usually decides every result.
pub(super) fn apply_in_logs(logs: &mut [f64], map: &dyn Fn(&mut [f64])) {
    let (bottom, mut top) = finite_range(logs);
    if bottom - top >= -TIER {
        return map_tier(logs, top, map);
    }
    let mut waiting = logs.to_vec();
    map_tier(logs, top, map);
    loop {
        waiting.iter_mut().filter(|log| **log - top >= -TIER).for_each(|log| *log = -f64::INFINITY);
        top = finite_range(&waiting).1;
        if top == f64::MIN || !top.is_finite() || logs.iter().all(|&log| log > top + NEGLIGIBLE) {
            return;
        }
        let mut tier = waiting.clone();
        map_tier(&mut tier, top, map);
        logs.iter_mut().zip(tier).for_each(|(log, addition)| *log = log_add_exp(*log, addition));
    }
}

/// Maps the logs that are within [`TIER`] of `top`, and takes the others as absent.
fn map_tier(logs: &mut [f64], top: f64, map: &dyn Fn(&mut [f64])) {
    lift_all(logs, top);
    map(logs);
    lower_all(logs, top);
}

/// Turns logs into plain numbers, among which `top` becomes [`LIFT`].
pub(super) fn lift_all(logs: &mut [f64], top: f64) {
    map_chunks(
        logs,
        |_, chunk| dispatch!(Level::new(), simd => lift(simd, chunk, top)),
        |(), ()| (),
    );
}

/// Undoes [`lift_all`].
pub(super) fn lower_all(values: &mut [f64], top: f64) {
    map_chunks(
        values,
        |_, chunk| dispatch!(Level::new(), simd => lower(simd, chunk, top)),
        |(), ()| (),
    );
}

/// Gives `job` each chunk with its first index, and merges the results in order.
#[inline]
pub(super) fn map_chunks<T: Send + Default>(
    values: &mut [f64],
    job: impl Fn(usize, &mut [f64]) -> T + Sync,
    merge: impl Fn(T, T) -> T,
) -> T {
    if values.len() <= CHUNK {
        return job(0, values);
    }
    let results = parallel::map(values.chunks_mut(CHUNK).enumerate(), |(index, chunk)| {
        job(index * CHUNK, chunk)
    });
    results.into_iter().fold(T::default(), merge)
}

/// The lowest and the highest log of a type that is present.
#[inline]
pub(super) fn finite_range(logs: &[f64]) -> (f64, f64) {
    range_above(logs, f64::MIN)
}

/// The lowest and the highest value above `floor`: `MAX` and `floor` if there is none. A NaN makes the highest `inf`.
#[inline]
pub(super) fn range_above(values: &[f64], floor: f64) -> (f64, f64) {
    let (cells, rest) = values.as_chunks::<LANES>();
    let widen = |all: (f64, f64), one: (f64, f64)| {
        (if one.0 < all.0 { one.0 } else { all.0 }, if one.1 > all.1 { one.1 } else { all.1 })
    };
    let of_one = |&value: &f64| {
        (
            if value > floor { value } else { f64::MAX },
            if value.is_nan() { f64::INFINITY } else { value },
        )
    };
    let of_rest = rest.iter().map(of_one).fold((f64::MAX, floor), widen);
    let of_cells = |cells| dispatch!(Level::new(), simd => range_in_lanes(simd, cells, floor));
    match values.len() {
        ..LANES => of_rest,
        LANES..=CHUNK => widen(of_rest, of_cells(cells)),
        _ => parallel::map(cells.chunks(CHUNK / LANES), of_cells).into_iter().fold(of_rest, widen),
    }
}

#[simd]
fn range_in_lanes<S: Simd>(simd: S, cells: &[[f64; LANES]], floor: f64) -> (f64, f64) {
    let (none, infinite) = (splat(simd, f64::MAX), splat(simd, f64::INFINITY));
    let (mut bottom, mut top) = (none, splat(simd, floor));
    for cell in cells {
        let values = load(simd, cell);
        bottom = bottom.min(values.simd_gt(floor).select(values, none));
        top = top.max(values.is_nan().select(infinite, values));
    }
    (bottom.reduce_min(), top.reduce_max())
}

#[simd]
fn lift<S: Simd>(simd: S, logs: &mut [f64], top: f64) {
    map_in_place(
        simd,
        logs,
        #[inline(always)]
        |logs| exp_of_non_positive(logs - top, -TIER) * LIFT,
    );
}

#[simd]
fn lower<S: Simd>(simd: S, values: &mut [f64], top: f64) {
    map_in_place(
        simd,
        values,
        #[inline(always)]
        |values| {
            let would_underflow = values.simd_lt(LIFT * f64::MIN_POSITIVE);
            ln(would_underflow.select(values, values * LIFT.recip()))
                + would_underflow.select(splat(simd, top - LOG_LIFT), splat(simd, top))
        },
    );
}
