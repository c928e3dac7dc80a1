//! Small matrices held row after row. All is inlined, so that a size known to the caller unrolls the loops.

use evo_core::simd::{LANES, add_scaled, load, splat, store};
use fearless_simd::{f64x4, prelude::*};
use nalgebra::{DMatrixView, DMatrixViewMut};

/// `out` = `weights` × `matrix`, whose rows are as long as `out`.
#[inline(always)]
pub(super) fn combine_rows<S: Simd>(simd: S, out: &mut [f64], weights: &[f64], matrix: &[f64]) {
    let size = out.len();
    if size < LANES {
        out.fill(0.0);
        for (index, &weight) in weights.iter().enumerate() {
            add_short(out, weight, &matrix[index * size..][..size]);
        }
        return;
    }
    // The directions of selection form a triangle, as a rule.
    let zeros = weights.iter().rev().take_while(|&&weight| weight == 0.0).count();
    let weights = &weights[..weights.len() - zeros];
    match size / LANES {
        1 => combine_in_panels::<S, 1>(simd, out, weights, matrix),
        _ => combine_in_panels::<S, 2>(simd, out, weights, matrix),
    }
}

/// A panel of `N` cells of columns stays in registers while the rows pass. The last may overlap the one before.
#[inline(always)]
fn combine_in_panels<S: Simd, const N: usize>(
    simd: S,
    out: &mut [f64],
    weights: &[f64],
    matrix: &[f64],
) {
    for done in (0..out.len()).step_by(N * LANES) {
        let (first, mut sums) = (done.min(out.len() - N * LANES), [splat(simd, 0.0); N]);
        for (index, &weight) in weights.iter().enumerate() {
            let (cells, _) = matrix[index * out.len() + first..][..N * LANES].as_chunks();
            for (sum, cell) in sums.iter_mut().zip(cells) {
                *sum += load(simd, cell) * weight;
            }
        }
        for (sum, cell) in sums.into_iter().zip(out[first..].as_chunks_mut().0) {
            store(sum, cell);
        }
    }
}

/// `matrix` += `column` × `row`.
#[inline(always)]
pub(super) fn add_outer<S: Simd>(simd: S, matrix: &mut [f64], column: &[f64], row: &[f64]) {
    match row.len() / LANES {
        0 => {
            for (index, &weight) in column.iter().enumerate() {
                add_short(&mut matrix[index * row.len()..][..row.len()], weight, row);
            }
        }
        1 => add_in_panels::<S, 1>(simd, matrix, column, row),
        _ => add_in_panels::<S, 2>(simd, matrix, column, row),
    }
}

#[inline(always)]
fn add_in_panels<S: Simd, const N: usize>(
    simd: S,
    matrix: &mut [f64],
    column: &[f64],
    row: &[f64],
) {
    const ZEROS_THEN_ONES: &[f64] = [[0.0; 2 * LANES], [1.0; 2 * LANES]].as_flattened();
    for done in (0..row.len()).step_by(N * LANES) {
        let (first, mut panel) = (done.min(row.len() - N * LANES), [splat(simd, 0.0); N]);
        let (are_new, _) = ZEROS_THEN_ONES[2 * LANES - (done - first)..].as_chunks();
        for ((lanes, cell), are_new) in
            panel.iter_mut().zip(row[first..].as_chunks().0).zip(are_new)
        {
            *lanes = load(simd, cell) * load(simd, are_new);
        }
        for (index, &weight) in column.iter().enumerate() {
            let (cells, _) = matrix[index * row.len() + first..][..N * LANES].as_chunks_mut();
            for (lanes, cell) in panel.iter().zip(cells) {
                store(lanes.mul_add(weight, load(simd, cell)), cell);
            }
        }
    }
}

#[inline(always)]
fn add_short(sum: &mut [f64], weight: f64, values: &[f64]) {
    // Fours leave a shorter scalar tail than the compiler's own unrolling does.
    let (fours, rest) = values.as_chunks::<4>();
    let (sum_fours, sum_rest) = sum.as_chunks_mut::<4>();
    for (sums, values) in sum_fours.iter_mut().zip(fours) {
        *sums = std::array::from_fn(|lane| sums[lane] + weight * values[lane]);
    }
    add_scaled(sum_rest, weight, rest);
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let plain = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    if a.len() < LANES {
        return plain(a, b);
    }
    let ((fours, rest), (others, other_rest)) = (a.as_chunks(), b[..a.len()].as_chunks());
    let mut sums = f64x4::splat(simd, 0.0);
    for (four, other) in fours.iter().zip(others) {
        sums += f64x4::load_array_ref(simd, four) * f64x4::load_array_ref(simd, other);
    }
    sums.reduce_sum() + plain(rest, other_rest)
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
            add_outer(simd, out, &[inheritance[parent * size + index]], &spare[row(parent)]);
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
