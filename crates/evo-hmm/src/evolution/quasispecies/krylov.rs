//! One cycle of Arnoldi's method, for when plain iteration is slow, as it is near the error threshold.

use evo_core::simd::{add_rows, dot};
use nalgebra::DMatrix;

use super::perron::{normalize, total};
use super::squaring::{MAX_SQUARINGS, square};

const MAX_BASIS: usize = 16;
const MAX_BASIS_CELLS: usize = 1 << 26;

/// Several steps for each vector of the basis spread the cost of keeping it orthogonal.
const STEPS: usize = 4;

/// Replaces `vector` by the leading Ritz vector of `step`, whose second argument is scratch space.
pub(super) fn improve(vector: &mut [f64], step: impl Fn(&mut [f64], &mut Vec<f64>)) {
    let (basis, mut power) = arnoldi(vector, step);
    for _ in 0..MAX_SQUARINGS {
        power = square(power);
    }
    let mut ritz = vec![0.0; vector.len()];
    let largest = power.amax();
    let weights = power.iter().map(|weight| weight / largest);
    add_rows(&mut ritz, weights.zip(basis.iter().map(Vec::as_slice)));
    let scale = total(&ritz).recip();
    if scale.is_normal() {
        // A type that overshoots below zero is kept, since it might never come back by mutation.
        vector
            .iter_mut()
            .zip(ritz)
            .for_each(|(old, new)| *old = (new * scale).abs().max(*old * 1e-16));
        normalize(vector);
    }
}

/// An orthonormal basis of the first few iterates, and the step's matrix in that basis.
fn arnoldi(
    start: &[f64],
    step: impl Fn(&mut [f64], &mut Vec<f64>),
) -> (Vec<Vec<f64>>, DMatrix<f64>) {
    let size = (MAX_BASIS_CELLS / start.len()).clamp(2, MAX_BASIS);
    let mut projection = DMatrix::zeros(size + 1, size);
    let (mut basis, mut next, mut spare) = (Vec::new(), start.to_vec(), Vec::new());
    let mut length = dot(&next, &next).sqrt();
    for column in 0..size {
        basis.push(next.iter().map(|value| value / length).collect::<Vec<f64>>());
        next.copy_from_slice(&basis[column]);
        (0..STEPS).for_each(|_| step(&mut next, &mut spare));
        // The second pass removes what cancellation left of the first.
        for (row, direction) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
            let overlap = dot(&next, direction);
            add_rows(&mut next, [(-overlap, &direction[..])]);
            projection[(row, column)] += overlap;
        }
        length = dot(&next, &next).sqrt();
        projection[(column + 1, column)] = length;
        if length < 1e-15 {
            break;
        }
    }
    let size = basis.len();
    (basis, projection.resize(size, size, 0.0))
}
