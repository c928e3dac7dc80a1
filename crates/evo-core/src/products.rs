//! Sums over a block's rows of the products of two lines: the heart of covariances and transition counts.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::Table;

#[doc(hidden)]
impl Table {
    /// Adds the dot product of line i with `other`'s line j to `sums[i * other.lines() + j]`.
    pub fn add_products(&self, other: &Self, sums: &mut [f64]) {
        let rows = self.rows().min(other.rows());
        dispatch!(Level::new(), simd => add_tiles(simd, self, other, rows, false, sums));
    }

    /// Adds the dot product of lines i and j ≤ i, over their first `rows` entries, to `sums[i * self.lines() + j]`.
    pub fn add_lower_products(&self, rows: usize, sums: &mut [f64]) {
        dispatch!(Level::new(), simd => add_tiles(simd, self, self, rows, true, sums));
    }
}

/// The lines of each side in a tile: twelve sums, which with their inputs fill sixteen registers.
const M: usize = 4;
const N: usize = 3;

#[simd]
fn add_tiles<S: Simd>(
    simd: S,
    left: &Table,
    right: &Table,
    rows: usize,
    lower: bool,
    sums: &mut [f64],
) {
    let width = right.lines();
    // From the bottom up, so that the short run of lines falls where a triangle is narrowest.
    for bottom in (1..=left.lines()).rev().step_by(M) {
        let top = bottom.saturating_sub(M);
        let a = lines::<M>(left, top, rows);
        for first in (0..if lower { bottom } else { width }).step_by(N) {
            let tile = tile(simd, a, lines::<N>(right, first, rows));
            for (i, totals) in (top..bottom).zip(tile) {
                let line = &mut sums[i * width..][..if lower { i + 1 } else { width }];
                for (j, total) in (first..).zip(totals) {
                    if let Some(sum) = line.get_mut(j) {
                        *sum += total;
                    }
                }
            }
        }
    }
}

/// Lines past the table's end repeat its last, and their sums are thrown away.
#[inline(always)]
fn lines<const COUNT: usize>(table: &Table, first: usize, rows: usize) -> [&[f64]; COUNT] {
    let mut lines = [&[][..]; COUNT];
    for (offset, line) in lines.iter_mut().enumerate() {
        *line = &table.line((first + offset).min(table.lines() - 1))[..rows];
    }
    lines
}

/// Uses the processor's own vector width, so that the whole tile stays in registers.
#[inline(always)]
fn tile<S: Simd>(simd: S, a: [&[f64]; M], b: [&[f64]; N]) -> [[f64; N]; M] {
    let (width, zero) = (S::f64s::LEN, S::f64s::splat(simd, 0.0));
    let mut sums = [[zero; N]; M];
    let rows = a[0].len();
    let mut row = 0;
    while row + width <= rows {
        let mut others = [zero; N];
        for (other, line) in others.iter_mut().zip(b) {
            *other = S::f64s::from_slice(simd, &line[..rows][row..row + width]);
        }
        for (sums, line) in sums.iter_mut().zip(a) {
            let own = S::f64s::from_slice(simd, &line[..rows][row..row + width]);
            for (sum, other) in sums.iter_mut().zip(others) {
                *sum = own.mul_add(other, *sum);
            }
        }
        row += width;
    }
    let mut totals = [[0.0; N]; M];
    for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *total = sum.reduce_sum();
    }
    totals
}
