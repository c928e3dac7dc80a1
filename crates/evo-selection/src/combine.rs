//! A weighted sum of lines: a matrix times a vector, or one stage of an integrator.

use evo_core::Table;
use evo_core::simd::{Cell, LANES, load, splat, store};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

/// Sets `sum` to Σ weight × line. A line with weight 0 is not read.
#[inline(always)]
pub(crate) fn combine<S: Simd>(simd: S, lines: &Table, weights: &[f64], sum: &mut [Cell]) {
    if sum.len() == 1 {
        combine_cells::<S, 1>(simd, lines, weights, 0, sum);
    } else {
        combine_long(simd, lines, weights, sum);
    }
}

/// Several cells are summed side by side, so that no addition waits for the one before.
#[simd]
fn combine_long<S: Simd>(simd: S, lines: &Table, weights: &[f64], sum: &mut [Cell]) {
    let mut start = 0;
    for groups in (1..=sum.len().div_ceil(6)).rev() {
        let width = (sum.len() - start).div_ceil(groups);
        match width {
            1 => combine_cells::<S, 1>(simd, lines, weights, start, sum),
            2 => combine_cells::<S, 2>(simd, lines, weights, start, sum),
            3 => combine_cells::<S, 3>(simd, lines, weights, start, sum),
            4 => combine_cells::<S, 4>(simd, lines, weights, start, sum),
            5 => combine_cells::<S, 5>(simd, lines, weights, start, sum),
            _ => combine_cells::<S, 6>(simd, lines, weights, start, sum),
        }
        start += width;
    }
}

#[inline(always)]
fn combine_cells<S: Simd, const WIDTH: usize>(
    simd: S,
    lines: &Table,
    weights: &[f64],
    start: usize,
    sum: &mut [Cell],
) {
    let mut totals = [splat(simd, 0.0); WIDTH];
    let lines = lines.values().as_chunks().0.chunks_exact(lines.stride() / LANES);
    for (line, &weight) in lines.zip(weights) {
        if weight != 0.0 {
            for (total, cell) in totals.iter_mut().zip(&line[start..start + WIDTH]) {
                *total = load(simd, cell).mul_add(weight, *total);
            }
        }
    }
    for (total, cell) in totals.into_iter().zip(&mut sum[start..start + WIDTH]) {
        store(total, cell);
    }
}

/// A table whose line j holds `entry(i, j)` for each i, so that [`combine`] multiplies by the matrix.
pub(crate) fn columns_of(size: usize, entry: impl Fn(usize, usize) -> f64) -> Table {
    let mut table = Table::new(size, size);
    for column in 0..size {
        for (row, value) in table.line_mut(column)[..size].iter_mut().enumerate() {
            *value = entry(row, column);
        }
    }
    table
}
