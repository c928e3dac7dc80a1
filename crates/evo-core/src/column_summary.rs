use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::parallel;
use crate::simd::{load, load_partial, splat};

/// What holds for a whole column. It lets a model check the data without reading them again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnSummary {
    /// The smallest value, or `inf` if all are missing.
    pub min: f64,
    /// The largest value, or `-inf` if all are missing.
    pub max: f64,
    /// Whether every value is a whole number.
    pub whole: bool,
    /// How many cells are missing.
    pub missing: usize,
}

impl ColumnSummary {
    const EMPTY: Self =
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, whole: true, missing: 0 };

    /// The summary of each column, made on all threads.
    pub(crate) fn of_columns(values: &[f64], rows: usize) -> Vec<Self> {
        const RUN: usize = 1 << 17;
        let runs = values.chunks(rows).flat_map(|column| column.chunks(RUN));
        let parts = if values.len() > RUN {
            parallel::map(runs, Self::of)
        } else {
            runs.map(Self::of).collect()
        };
        parts
            .chunks(rows.div_ceil(RUN))
            .map(|parts| parts.iter().fold(Self::EMPTY, Self::merge))
            .collect()
    }

    fn of(values: &[f64]) -> Self {
        dispatch!(Level::new(), simd => summarize(simd, values))
    }

    fn merge(self, other: &Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Self { min, max, whole: self.whole && other.whole, missing: self.missing + other.missing }
    }
}

#[simd]
fn summarize<S: Simd>(simd: S, values: &[f64]) -> ColumnSummary {
    let (zero, (cells, rest)) = (splat(simd, 0.0), values.as_chunks());
    let (mut lows, mut highs) = (splat(simd, f64::INFINITY), splat(simd, f64::NEG_INFINITY));
    let (mut fractions, mut present) = (zero, zero);
    for index in 0..=cells.len() {
        let lanes = match cells.get(index) {
            Some(cell) => load(simd, cell),
            None => load_partial(simd, rest, f64::NAN),
        };
        let fraction = (lanes - lanes.floor()).abs();
        lows = lanes.simd_lt(lows).select(lanes, lows);
        highs = lanes.simd_gt(highs).select(lanes, highs);
        fractions = fraction.simd_gt(fractions).select(fraction, fractions);
        present += lanes.is_nan().select(zero, splat(simd, 1.0));
    }
    let (min, max) = (lows.reduce_min(), highs.reduce_max());
    let whole = fractions.reduce_max() == 0.0 && max.max(-min) <= i64::MAX as f64;
    ColumnSummary { min, max, whole, missing: values.len() - present.reduce_sum() as usize }
}
