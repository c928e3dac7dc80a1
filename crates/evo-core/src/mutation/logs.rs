//! Applying a linear map to numbers that are held as logs.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::simd::{exp_of_non_positive, fold_lanes, ln, map_in_place, splat};
use crate::{log_add_exp, parallel};

/// The range of logs that is mapped in one pass. It is placed just above 1, so no product with a float underflows.
const TIER: f64 = 600.0;

/// An exact power of two near e^TIER lifts a tier, so that taking it off again costs no digits.
const LIFT: f64 = f64::from_bits((1023 + 866) << 52);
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
    in_chunks(logs, |chunk| dispatch!(Level::new(), simd => lift(simd, chunk, top)));
    map(logs);
    in_chunks(logs, |chunk| dispatch!(Level::new(), simd => lower(simd, chunk, top)));
}

fn in_chunks(values: &mut [f64], job: impl Fn(&mut [f64]) + Sync) {
    if values.len() <= CHUNK {
        job(values)
    } else {
        parallel::for_each(values.chunks_mut(CHUNK), job)
    }
}

/// The lowest and the highest log of a type that is present, or `MAX` and `MIN` if none is.
fn finite_range(logs: &[f64]) -> (f64, f64) {
    let of = |chunk| dispatch!(Level::new(), simd => finite_range_in_lanes(simd, chunk));
    if logs.len() <= CHUNK {
        return of(logs);
    }
    let ranges = parallel::map(logs.chunks(CHUNK), of);
    ranges.iter().fold((f64::MAX, f64::MIN), |all, one| (all.0.min(one.0), all.1.max(one.1)))
}

#[simd]
fn finite_range_in_lanes<S: Simd>(simd: S, logs: &[f64]) -> (f64, f64) {
    let bottom = fold_lanes(
        simd,
        logs,
        None,
        splat(simd, f64::MAX),
        #[inline(always)]
        |bottom, logs| bottom.min(logs.simd_gt(f64::MIN).select(logs, splat(simd, f64::MAX))),
    );
    let top = fold_lanes(
        simd,
        logs,
        None,
        splat(simd, f64::MIN),
        #[inline(always)]
        |top, logs| top.max(logs),
    );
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
