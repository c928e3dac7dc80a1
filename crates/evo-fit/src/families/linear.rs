//! Kernels for families whose log density is linear in a few features of the value.

use evo_core::Table;
use evo_core::simd::{load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

/// Features of a column: whether the cell is present, its value, and a third that starts as the value too.
/// All are 0 where the cell is missing.
pub fn features(column: &[f64]) -> Table {
    let mut features = Table::new(3, column.len());
    dispatch!(Level::new(), simd => for (index, cell) in column.as_chunks().0.iter().enumerate() {
        let (value, zero) = (load(simd, cell), splat(simd, 0.0));
        store(value.is_nan().select(zero, splat(simd, 1.0)), &mut features.cells_mut(0)[index]);
        store(value.is_nan().select(zero, value), &mut features.cells_mut(1)[index]);
        store(value.is_nan().select(zero, value), &mut features.cells_mut(2)[index]);
    });
    features
}

/// Adds the features, each times a type's coefficient for it, to that type's line.
pub fn add_combinations(
    features: &Table,
    types: impl Iterator<Item = [f64; 3]>,
    table: &mut Table,
) {
    let coefficients: Vec<_> = types.collect();
    dispatch!(Level::new(), simd => add_in_lanes(simd, features, &coefficients, table));
}

#[simd]
fn add_in_lanes<S: Simd>(simd: S, features: &Table, coefficients: &[[f64; 3]], table: &mut Table) {
    for (index, &[a, b, c]) in coefficients.iter().enumerate() {
        let inputs = features.cells(0).iter().zip(features.cells(1)).zip(features.cells(2));
        for (cell, ((first, second), third)) in table.cells_mut(index).iter_mut().zip(inputs) {
            let sum = load(simd, first).mul_add(a, load(simd, cell));
            store(load(simd, third).mul_add(c, load(simd, second).mul_add(b, sum)), cell);
        }
    }
}

/// Makes the rows with a count above 0 impossible.
pub fn rule_out(counts: &[f64], logs: &mut [f64]) {
    let rows = logs.iter_mut().zip(counts);
    rows.filter(|&(_, &count)| count > 0.0).for_each(|(log, _)| *log = f64::NEG_INFINITY);
}
