//! Repeated squaring: 2ᵏ generations in k products, so that even a tiny gap between eigenvalues is cheap.

use evo_core::Result;
use nalgebra::DMatrix;

use super::perron::{Growth, SHIFT, Side, TOLERANCE, Vectors, normalize};

pub(super) const MAX_SQUARINGS: usize = 64;

/// Nothing is subtracted, so rare types come out as accurately as common ones.
pub(super) fn leading_vectors(growth: &Growth, eigenvalue: f64) -> Result<Option<Vectors>> {
    let types = growth.fitness.len();
    let mut power = DMatrix::identity(types, types);
    for (index, column) in power.as_mut_slice().chunks_mut(types).enumerate() {
        growth.multiply(Side::Right, column);
        column[index] += SHIFT * eigenvalue;
    }
    let mut is_close = false;
    for _ in 0..MAX_SQUARINGS {
        power = square(power);
        let mut vectors: Vectors =
            [power.row_sum().as_slice().into(), power.column_sum().as_slice().into()];
        vectors.iter_mut().for_each(|vector| normalize(vector));
        // One more squaring after the tolerance is met squares what error remains.
        if is_close {
            return Ok(Some(vectors));
        }
        is_close = growth.residual(&vectors)? <= TOLERANCE;
    }
    Ok(None)
}

/// The square, up to a factor that lets its entries span 290 orders of magnitude without a subnormal product.
pub(super) fn square(mut matrix: DMatrix<f64>) -> DMatrix<f64> {
    let shrink = matrix.amax().recip();
    matrix.apply(|entry| {
        let relative = *entry * shrink;
        *entry = if relative.abs() < 1e-290 { 0.0 } else { relative * 1e140 };
    });
    &matrix * &matrix
}
