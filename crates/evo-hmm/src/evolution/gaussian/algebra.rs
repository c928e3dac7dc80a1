//! Small matrices held row after row. All is inlined, so that a size known to the caller unrolls the loops.

use fearless_simd::{f64x2, f64x4, f64x8, prelude::*};
use nalgebra::{DMatrixView, DMatrixViewMut};

/// Calls a kernel on panels of columns that fit in registers. They have this width, but for one column if it is odd.
macro_rules! in_panels {
    ($width:expr, $kernel:ident($($argument:expr),*)) => {{
        let width: usize = $width;
        for panel in 0..width / 16 {
            $kernel::<S, f64x8<S>, 2>(16 * panel, $($argument),*);
        }
        if width & 8 != 0 {
            $kernel::<S, f64x8<S>, 1>(width & !15, $($argument),*);
        }
        if width & 4 != 0 {
            $kernel::<S, f64x4<S>, 1>(width & !7, $($argument),*);
        }
        if width & 2 != 0 {
            $kernel::<S, f64x2<S>, 1>(width & !3, $($argument),*);
        }
    }};
}

/// `out` = `weights` × `matrix`, whose rows are as long as `out`.
#[inline(always)]
pub(super) fn combine_rows<S: Simd>(simd: S, out: &mut [f64], weights: &[f64], matrix: &[f64]) {
    // The directions of selection form a triangle, as a rule.
    let zeros = weights.iter().skip(8).rev().take_while(|&&weight| weight == 0.0).count();
    let (size, weights) = (out.len(), &weights[..weights.len() - zeros]);
    in_panels!(size, combine_panel(simd, out, weights, matrix));
    if size % 2 == 1 {
        let terms = (1..).zip(weights).map(|(rows, weight)| weight * matrix[rows * size - 1]);
        out[size - 1] = terms.sum();
    }
}

#[inline(always)]
fn combine_panel<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(
    first: usize,
    simd: S,
    out: &mut [f64],
    weights: &[f64],
    matrix: &[f64],
) {
    let mut sums = [V::splat(simd, 0.0); N];
    for (index, &weight) in weights.iter().enumerate() {
        let row = &matrix[index * out.len() + first..][..N * V::LEN];
        for (sum, values) in sums.iter_mut().zip(row.chunks_exact(V::LEN)) {
            *sum += V::from_slice(simd, values) * weight;
        }
    }
    for (sum, out) in sums.into_iter().zip(out[first..].chunks_exact_mut(V::LEN)) {
        sum.store_slice(out);
    }
}

/// `matrix` += `column` × `row`.
#[inline(always)]
pub(super) fn add_outer<S: Simd>(simd: S, matrix: &mut [f64], column: &[f64], row: &[f64]) {
    let size = row.len();
    in_panels!(size, add_to_panel(simd, matrix, column, row));
    if size % 2 == 1 {
        (1..)
            .zip(column)
            .for_each(|(rows, weight)| matrix[rows * size - 1] += weight * row[size - 1]);
    }
}

#[inline(always)]
fn add_to_panel<S: Simd, V: SimdFloat<S, Element = f64>, const N: usize>(
    first: usize,
    simd: S,
    matrix: &mut [f64],
    column: &[f64],
    row: &[f64],
) {
    let mut panel = [V::splat(simd, 0.0); N];
    for (lanes, values) in panel.iter_mut().zip(row[first..].chunks_exact(V::LEN)) {
        *lanes = V::from_slice(simd, values);
    }
    for (index, &weight) in column.iter().enumerate() {
        let sums = &mut matrix[index * row.len() + first..][..N * V::LEN];
        for (&lanes, sums) in panel.iter().zip(sums.chunks_exact_mut(V::LEN)) {
            (V::from_slice(simd, sums) + lanes * weight).store_slice(sums);
        }
    }
}

#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sum: &mut [f64], weight: f64, values: &[f64]) {
    add_outer(simd, sum, &[weight], &values[..sum.len()]);
}

#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `covariance` ← Aᵀ × `covariance` × A.
#[inline(always)]
pub(super) fn transform<S: Simd>(
    simd: S,
    covariance: &mut [f64],
    inheritance: &[f64],
    spare: &mut [f64],
    size: usize,
) {
    if size > 8 {
        // nalgebra reads columns, and so sees each matrix transposed.
        let transposed = DMatrixView::from_slice(inheritance, size, size);
        let mut half = DMatrixViewMut::from_slice(spare, size, size);
        let mut covariance = DMatrixViewMut::from_slice(covariance, size, size);
        transposed.mul_to(&covariance, &mut half);
        return half.mul_to(&transposed.transpose(), &mut covariance);
    }
    let row = |index: usize| index * size..(index + 1) * size;
    for index in 0..size {
        combine_rows(simd, &mut spare[row(index)], &covariance[row(index)], inheritance);
    }
    for index in 0..size {
        let out = &mut covariance[row(index)];
        out.fill(0.0);
        for parent in 0..size {
            add_scaled(simd, out, inheritance[parent * size + index], &spare[row(parent)]);
        }
    }
}

#[inline(always)]
pub(super) fn symmetrize(matrix: &mut [f64], size: usize) {
    for row in 0..size {
        for column in 0..row {
            matrix[column * size + row] = matrix[row * size + column];
        }
    }
}

/// Whether two covariances differ only by rounding, in the units of each trait.
#[inline(always)]
pub(super) fn same_covariance(a: &[f64], b: &[f64], size: usize) -> bool {
    let scale = |index: usize| (4.0 * f64::EPSILON * a[index * (size + 1)]).sqrt();
    let agree = |row: usize, column: usize| {
        (a[row * size + column] - b[row * size + column]).abs() <= scale(row) * scale(column)
    };
    (0..size).all(|row| (0..=row).all(|column| agree(row, column)))
}
