//! Maynard Smith's second condition, for the mutants that tie with a Nash equilibrium.

use nalgebra::DMatrix;

use super::TIE;
use super::cone::members;

/// Whether every move y away from the equilibrium has y · A y < 0.
///
/// `advantages` holds the payoffs, less those of the first type, among the `present` types and then the absent
/// types that tie with them. The former can move either way, the latter only up.
pub(super) fn repels(advantages: &DMatrix<f64>, present: usize) -> bool {
    let (moves, free) = (advantages.nrows() - 1, present - 1);
    let gains =
        DMatrix::from_fn(moves, moves, |i, j| advantages[(i + 1, j + 1)] - advantages[(i + 1, 0)]);
    let mut losses = -(&gains + gains.transpose());
    let tie = TIE * gains.amax();
    // Each free move is set to its most dangerous value, which leaves a form in the tied types alone.
    for pivot in 0..free {
        let column = losses.column(pivot).into_owned();
        if column[pivot] <= tie {
            return false;
        }
        losses.ger(-1.0, &(&column / column[pivot]), &column, 1.0);
    }
    // Kaplan's test: a form fails on the orthant iff some principal block fails along a positive eigenvector.
    (1..1u32 << (moves - free)).all(|block| {
        let tied: Vec<usize> = members(block).map(|index| free + index).collect();
        let eigen = losses.select_rows(&tied).select_columns(&tied).symmetric_eigen();
        let (lowest, value) = eigen.eigenvalues.argmin();
        let direction = eigen.eigenvectors.column(lowest);
        value > tie || direction.min() * direction.max() < 0.0
    })
}
