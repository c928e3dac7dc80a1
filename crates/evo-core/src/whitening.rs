//! Cholesky's factor and its inverse. In both, a column is a weighted sum of others, which stays in registers.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use crate::simd::{LANES, load, splat, store};

/// The cells of rows that are summed at once. With fewer, each addition would wait for the one before.
const PANEL: usize = 4;

/// The lower Cholesky factor of a symmetric matrix, and its inverse.
///
/// It fails with the first column that has no more than `least_share` of its variance left, given those before it.
pub fn root_and_inverse(
    mut matrix: DMatrix<f64>,
    least_share: f64,
) -> Result<(DMatrix<f64>, DMatrix<f64>), usize> {
    let size = matrix.nrows();
    let mut inverse = DMatrix::zeros(size, size);
    write_root_and_inverse(matrix.as_mut_slice(), inverse.as_mut_slice(), size, least_share)?;
    Ok((matrix, inverse))
}

/// [`root_and_inverse`] in place. The root replaces the matrix, and `inverse` starts as zeros.
pub fn write_root_and_inverse(
    matrix: &mut [f64],
    inverse: &mut [f64],
    size: usize,
    least_share: f64,
) -> Result<(), usize> {
    inverse.iter_mut().step_by(size + 1).for_each(|entry| *entry = 1.0);
    dispatch!(Level::new(), simd => factor(simd, matrix, inverse, size, least_share))
}

#[simd]
fn factor<S: Simd>(
    simd: S,
    root: &mut [f64],
    inverse: &mut [f64],
    size: usize,
    least_share: f64,
) -> Result<(), usize> {
    for index in 0..size {
        let (earlier, rest) = root.split_at_mut(index * size);
        let column = &mut rest[..size];
        let least = least_share * column[index];
        subtract(simd, column, index, earlier, |other| earlier[other * size + index], |_| index);
        let left = column[index];
        if left.is_nan() || left <= least.max(0.0) {
            return Err(index);
        }
        finish(column, index, left.sqrt());
    }
    for index in (0..size).rev() {
        let (rest, later) = inverse.split_at_mut((index + 1) * size);
        let (column, weights) = (&mut rest[index * size..], &root[index * size..][index..size]);
        // A later column is 0 above its diagonal.
        subtract(simd, column, index, later, |other| weights[other + 1], |end| end - index - 1);
        finish(column, index, weights[0]);
    }
    Ok(())
}

#[inline(always)]
fn finish(column: &mut [f64], diagonal: usize, divisor: f64) {
    let (above, below) = column.split_at_mut(diagonal);
    above.fill(0.0);
    below.iter_mut().for_each(|entry| *entry /= divisor);
}

/// Takes the weighted `others` from the rows of `column` from `top` down, and perhaps from a few above.
///
/// `count` says how many of them matter to the rows before a given one.
#[inline(always)]
fn subtract<S: Simd>(
    simd: S,
    column: &mut [f64],
    top: usize,
    others: &[f64],
    weight: impl Fn(usize) -> f64,
    count: impl Fn(usize) -> usize,
) {
    let (size, mut end) = (column.len(), column.len());
    while end > top {
        let terms = others.chunks_exact(size).take(count(end)).enumerate();
        let terms = terms.map(|(index, other)| (weight(index), other));
        end = if end >= PANEL * LANES && end - top > LANES {
            subtract_cells::<S, PANEL>(simd, column, end, terms)
        } else if end >= LANES {
            subtract_cells::<S, 1>(simd, column, end, terms)
        } else {
            subtract_rows(column, top..end, terms)
        };
    }
}

/// Works on the `N` cells before `end`, and returns where they begin.
#[inline(always)]
fn subtract_cells<'a, S: Simd, const N: usize>(
    simd: S,
    column: &mut [f64],
    end: usize,
    terms: impl Iterator<Item = (f64, &'a [f64])>,
) -> usize {
    let (start, mut sums) = (end - N * LANES, [splat(simd, 0.0); N]);
    for (weight, other) in terms {
        for (sum, cell) in sums.iter_mut().zip(other[start..][..N * LANES].as_chunks().0) {
            *sum = load(simd, cell).mul_add(weight, *sum);
        }
    }
    for (sum, cell) in sums.into_iter().zip(column[start..].as_chunks_mut().0) {
        store(load(simd, cell) - sum, cell);
    }
    start
}

#[inline(always)]
fn subtract_rows<'a>(
    column: &mut [f64],
    rows: Range<usize>,
    terms: impl Iterator<Item = (f64, &'a [f64])>,
) -> usize {
    for (weight, other) in terms {
        rows.clone().for_each(|row| column[row] -= weight * other[row]);
    }
    rows.start
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;
    use rand::RngExt;

    use super::root_and_inverse;

    #[test]
    fn every_size_agrees_with_nalgebra_and_a_dependent_column_is_named() {
        let rng = &mut crate::random::stream(0, 0);
        for size in 1..80 {
            let mut data = DMatrix::from_fn(2 * size, size, |_, _| rng.random_range(-1.0..1.0));
            let (root, inverse) = root_and_inverse(data.tr_mul(&data), 1e-13).unwrap();
            assert!((data.tr_mul(&data).cholesky().unwrap().unpack() - &root).amax() < 1e-12);
            assert!((root * inverse - DMatrix::identity(size, size)).amax() < 1e-12);
            data.set_column(size / 2, &data.columns(0, size / 2).column_sum());
            assert_eq!(root_and_inverse(data.tr_mul(&data), 1e-13), Err(size / 2));
        }
    }
}
