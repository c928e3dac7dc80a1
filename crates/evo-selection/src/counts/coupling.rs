//! The information about the common rates, which is the sum of what the groups say, and its inverse.
//!
//! Scaled to a unit diagonal it is I − A, where A has an outer product for each sample of each group. Where types or
//! samples are few, A is factorized exactly. Where both are many, a few directions hold its large eigenvalues, such as
//! a shift of all rates together, or of those in one region. These are inverted exactly, and the rest to first order.

use std::ops::AddAssign;

use evo_core::random::stream;
use evo_core::{Error, Result, parallel};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use super::low_rank::{
    Covariance, add_product, compress, inner_products, inverse_roots, row_products, scale_rows,
};
use super::table::MAX_CELLS;

/// The most independent ways in which the types' rates may be coupled, where a few of them cannot stand for the rest.
///
/// There are never more than there are types, nor more than there are samples in all groups. With more types than this,
/// types × couplings² may not pass its cube, nor types × couplings twice [`MAX_CELLS`].
pub const MAX_COUPLINGS: usize = 4000;

/// The numbers of directions that are tried in turn, each if there are so many times more couplings.
const DIRECTIONS: [usize; 3] = [12, 48, 144];
const WORTH_TRYING: usize = 10;

/// Before this many, the eigenvalues of a sketch say little about those of A.
const FEWEST_PASSES: usize = 3;

/// The largest eigenvalue, and the largest entry, that the directions may leave out of A.
///
/// They keep the standard error of a rate within 2% at worst, and Newton's method quick.
const EIGENVALUE_LEFT: f64 = 0.2;
const ENTRY_LEFT: f64 = 0.02;

/// One group's diag(spreads) − Z Zᵀ, as the spreads and Z.
pub(super) type Part<'a> = (&'a DVector<f64>, &'a DMatrix<f64>);

/// The inverse of a ridge plus the groups' parts, with the rate in the slot `pinned` held fixed, and the sum's log determinant.
pub(super) fn invert(
    parts: &[Part],
    slots: &[Vec<usize>],
    spreads: &DVector<f64>,
    pinned: usize,
) -> Result<(Covariance, f64)> {
    let mut diagonal = DVector::zeros(spreads.len());
    for ((_, coupling), slots) in parts.iter().zip(slots) {
        add_at(&mut diagonal, slots, &row_products(coupling, coupling));
    }
    let mut scales = inverse_roots(spreads);
    scales[pinned] = 0.0;
    diagonal.zip_apply(&scales, |entry, scale| *entry = *entry * scale * scale);
    let coupling = Coupling { parts, slots, scales: &scales, diagonal };
    let (factor, left) = match coupling.search() {
        Some(Sketch { factor, left, .. }) => (factor, Some(left)),
        None => (coupling.factorize()?, None),
    };
    let (mut covariance, mut log_inverse) = Covariance::invert(&scales, factor)?;
    if let Some(left) = left {
        covariance.independent.component_mul_assign(&left.add_scalar(1.0));
        log_inverse += left.sum();
    }
    let log_scales: f64 = scales.iter().filter(|&&scale| scale > 0.0).map(|scale| scale.ln()).sum();
    Ok((covariance, -2.0 * log_scales - log_inverse))
}

/// A, which is never formed.
struct Coupling<'a> {
    parts: &'a [Part<'a>],
    slots: &'a [Vec<usize>],
    scales: &'a DVector<f64>,
    diagonal: DVector<f64>,
}

/// Nyström's approximation F Fᵀ of A, which never exceeds it.
struct Sketch {
    passes: usize,
    factor: DMatrix<f64>,
    /// The diagonal of A − F Fᵀ.
    left: DVector<f64>,
    /// Of A, within the directions.
    eigenvalues: DVector<f64>,
}

impl Coupling<'_> {
    fn couplings(&self) -> usize {
        let samples: usize = self.parts.iter().map(|(_, coupling)| coupling.ncols()).sum();
        samples.min(self.scales.len())
    }

    /// F, with F Fᵀ = A.
    fn factorize(self) -> Result<DMatrix<f64>> {
        let (types, couplings, scales) = (self.scales.len(), self.couplings(), self.scales);
        if let [(_, coupling)] = self.parts {
            let mut factor = (*coupling).clone();
            scale_rows(&mut factor, scales);
            return Ok(factor);
        }
        let most = ((MAX_COUPLINGS as f64).powi(3) / types as f64).sqrt() as usize;
        Error::check_size(
            "couplings between groups that have few of their types in common",
            couplings.max(1),
            most.min(2 * MAX_CELLS / types),
        )?;
        Ok(compress(self.diagonal, couplings, |pivot| {
            let mut column = DVector::zeros(types);
            for ((_, coupling), slots) in self.parts.iter().zip(self.slots) {
                let Ok(row) = slots.binary_search(&pivot) else { continue };
                let mut part = DVector::zeros(slots.len());
                add_product(&mut part, coupling, &coupling.row(row).transpose());
                add_at(&mut column, slots, &part);
            }
            column.component_mul(scales) * scales[pivot]
        }))
    }

    /// The first sketch that leaves little enough out.
    fn search(&self) -> Option<Sketch> {
        if self.parts.len() == 1 || !self.diagonal.sum().is_finite() {
            return None;
        }
        // The directions may take no more room than the parts do, so that a search which fails is soon over.
        let cells: usize = self.parts.iter().map(|(_, coupling)| coupling.len()).sum();
        let affordable = |&directions: &usize| {
            WORTH_TRYING * directions < self.couplings() && directions * self.scales.len() <= cells
        };
        DIRECTIONS.into_iter().take_while(affordable).find_map(|directions| {
            let is_poor = |sketch: &Sketch| sketch.eigenvalues.min() > EIGENVALUE_LEFT;
            let mut sketch = self.sketch(directions, FEWEST_PASSES);
            while !is_poor(&sketch) && !sketch.has_settled() {
                sketch = self.refine(sketch);
            }
            (!is_poor(&sketch) && sketch.left.max() <= ENTRY_LEFT).then_some(sketch)
        })
    }

    /// By subspace iteration, from a start that is always the same.
    fn sketch(&self, directions: usize, passes: usize) -> Sketch {
        let mut rng = stream(0, 0);
        let start =
            DMatrix::from_fn(self.scales.len(), directions, |_, _| rng.random_range(-1.0..1.0));
        (1..passes).fold(self.within(start, 1), |sketch, _| self.refine(sketch))
    }

    fn refine(&self, sketch: Sketch) -> Sketch {
        self.within(sketch.factor, sketch.passes + 1)
    }

    /// The sketch within the span of these columns.
    fn within(&self, span: DMatrix<f64>, passes: usize) -> Sketch {
        const ROUNDING: f64 = 1e-13;
        let basis = span.qr().q();
        let image = self.times(basis.clone());
        let mut eigen = inner_products(&basis, &image).symmetric_eigen();
        for (mut vector, &value) in eigen.eigenvectors.column_iter_mut().zip(&eigen.eigenvalues) {
            vector *= if value > ROUNDING { value.sqrt().recip() } else { 0.0 };
        }
        let factor = image * eigen.eigenvectors;
        let left = (&self.diagonal - row_products(&factor, &factor)).map(|entry| entry.max(0.0));
        Sketch { passes, factor, left, eigenvalues: eigen.eigenvalues }
    }

    /// A M.
    fn times(&self, mut matrix: DMatrix<f64>) -> DMatrix<f64> {
        const RUNS: usize = 4;
        scale_rows(&mut matrix, self.scales);
        // With a column for each type, a group's types are picked out in whole runs of memory.
        let by_type = matrix.transpose();
        let runs = parallel::chunks(0..self.parts.len(), self.parts.len().div_ceil(RUNS));
        let runs = parallel::map(runs, |groups| {
            let mut sums = DMatrix::zeros(by_type.nrows(), by_type.ncols());
            for ((_, coupling), slots) in self.parts[groups.clone()].iter().zip(&self.slots[groups])
            {
                if slots.len() == by_type.ncols() {
                    sums.gemm(1.0, &(&by_type * *coupling), &coupling.transpose(), 1.0);
                    continue;
                }
                let part = by_type.select_columns(slots) * *coupling * coupling.transpose();
                for (column, &slot) in part.column_iter().zip(slots) {
                    sums.column_mut(slot).add_assign(column);
                }
            }
            sums
        });
        let mut product = runs.into_iter().sum::<DMatrix<f64>>().transpose();
        scale_rows(&mut product, self.scales);
        product
    }
}

impl Sketch {
    /// Whether the largest eigenvalue is known far better than its distance from 1, which the inverse divides by.
    fn has_settled(&self) -> bool {
        let (least, largest) = (self.eigenvalues.min().max(0.0), self.eigenvalues.max());
        let error = self.left.len() as f64 * (1.5 * least).powi(2 * self.passes as i32 - 1);
        error <= 1e-3 * (1.0 - largest).max(1e-10)
    }
}

/// Adds one group's values to those of its class.
pub(super) fn add_at(sums: &mut DVector<f64>, slots: &[usize], values: &DVector<f64>) {
    slots.iter().zip(values.as_slice()).for_each(|(&slot, value)| sums[slot] += value);
}
