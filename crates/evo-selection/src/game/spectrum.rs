//! The replicator's Jacobian within a face, and its eigenvalues.

use evo_core::sorting::SortByNumber;
use evo_core::{Reason, Result};
use nalgebra::{Complex, DMatrix, DVector};

use super::TIE;

/// How the frequencies `own` change with those that they meet, `others`, where `advantages` × `others` = 0.
///
/// The last type of each is left out, since the rest settle it.
pub(super) fn jacobian(advantages: &DMatrix<f64>, own: &[f64], others: &[f64]) -> DMatrix<f64> {
    let last = others.len() - 1;
    let met = advantages.tr_mul(&DVector::from_column_slice(own));
    let full = |i: usize, j: usize| own[i] * (advantages[(i, j)] - met[j]);
    DMatrix::from_fn(own.len() - 1, last, |i, j| full(i, j) - full(i, last))
}

/// A real or imaginary part that is 0 but for rounding is exactly 0.
pub(super) fn eigenvalues(jacobian: DMatrix<f64>) -> Result<Vec<Complex<f64>>> {
    let size = jacobian.nrows();
    if size == 0 {
        return Ok(Vec::new());
    }
    let scale = jacobian.amax().max(f64::MIN_POSITIVE);
    let scaled = jacobian / scale;
    // The QR algorithm stalls on cyclic matrices and on zero diagonals, and games have both. A slanted mirror
    // and a shift remove them.
    const SHIFT: f64 = 2.0;
    let normal = DVector::from_fn(size, |i, _| (i as f64 + 2.0).sqrt()).normalize();
    let identity = DMatrix::identity(size, size);
    let mirror = &identity - 2.0 * &normal * normal.transpose();
    let schur =
        (&mirror * &scaled * &mirror + identity * SHIFT).try_schur(1e-14, 10_000).ok_or_else(
            || Reason::NoConvergence.error("the eigenvalues at a rest point do not converge"),
        )?;
    let values: Vec<Complex<f64>> =
        schur.complex_eigenvalues().iter().map(|value| value - SHIFT).collect();
    let restore = |part: f64| if part.abs() <= TIE { 0.0 } else { part * scale };
    let rejoined = values.iter().map(|&value| rejoined(value, &values, &scaled));
    Ok(rejoined.map(|value| Complex::new(restore(value.re), restore(value.im))).collect())
}

/// Rounding of size ε splits an eigenvalue that is repeated m times by ε^(1/m), but moves the mean of the parts by only ε.
///
/// Such parts lie evenly around their mean, so the sums of the powers of their distances from it are about ε too.
/// Distinct eigenvalues that happen to be as close are told apart by their mean's not being one itself.
fn rejoined(value: Complex<f64>, all: &[Complex<f64>], matrix: &DMatrix<f64>) -> Complex<f64> {
    let mut nearest = all.to_vec();
    nearest.sort_by_number(|other| (other - value).norm_sqr());
    let joined = |parts: &[Complex<f64>]| {
        let mean = parts.iter().sum::<Complex<f64>>() / parts.len() as f64;
        let vanishes = |power: usize| {
            let sum: Complex<f64> = parts.iter().map(|part| (part - mean).powu(power as u32)).sum();
            sum.norm_sqr() <= TIE * TIE
        };
        ((2..=parts.len()).all(vanishes) && is_eigenvalue(mean, matrix)).then_some(mean)
    };
    (2..=all.len()).rev().find_map(|count| joined(&nearest[..count])).unwrap_or(value)
}

/// Whether a matrix within rounding of this one has the eigenvalue.
fn is_eigenvalue(value: Complex<f64>, matrix: &DMatrix<f64>) -> bool {
    let turn = DMatrix::from_row_slice(2, 2, &[value.re, -value.im, value.im, value.re]);
    let identity = DMatrix::<f64>::identity(matrix.nrows(), matrix.nrows());
    let shifted = DMatrix::<f64>::identity(2, 2).kronecker(matrix) - turn.kronecker(&identity);
    shifted.singular_values().min() <= TIE
}
