//! Small matrices held row after row. All is inlined, so that a size known to the caller unrolls the loops.

use nalgebra::{DMatrixView, DMatrixViewMut};

/// `out` = `weights` × `matrix`, whose rows are as long as `out`.
#[inline(always)]
pub(super) fn combine_rows(out: &mut [f64], weights: &[f64], matrix: &[f64]) {
    let size = out.len();
    out.fill(0.0);
    for (index, &weight) in weights.iter().enumerate() {
        if size <= 8 || weight != 0.0 {
            add_scaled(out, weight, &matrix[index * size..][..size]);
        }
    }
}

/// `matrix` += `column` × `row`.
#[inline(always)]
pub(super) fn add_outer(matrix: &mut [f64], column: &[f64], row: &[f64]) {
    for (index, &weight) in column.iter().enumerate() {
        add_scaled(&mut matrix[index * row.len()..][..row.len()], weight, row);
    }
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f64], weight: f64, values: &[f64]) {
    // Fours leave a shorter scalar tail than the compiler's own unrolling does.
    let (fours, rest) = values[..sum.len()].as_chunks::<4>();
    let (sum_fours, sum_rest) = sum.as_chunks_mut::<4>();
    for (sums, values) in sum_fours.iter_mut().zip(fours) {
        *sums = std::array::from_fn(|lane| sums[lane] + weight * values[lane]);
    }
    sum_rest.iter_mut().zip(rest).for_each(|(sum, value)| *sum += weight * value);
}

#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `covariance` ← Aᵀ × `covariance` × A.
#[inline(always)]
pub(super) fn transform(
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
        combine_rows(&mut spare[row(index)], &covariance[row(index)], inheritance);
    }
    for index in 0..size {
        let out = &mut covariance[row(index)];
        out.fill(0.0);
        for parent in 0..size {
            add_scaled(out, inheritance[parent * size + index], &spare[row(parent)]);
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
