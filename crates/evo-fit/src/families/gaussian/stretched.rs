//! The shapes in which each type stretches one common matrix C along the axes: its covariance is D C D, with D diagonal.
//!
//! Under `proportional` and `proportional-diag` the entries of D are equal. The first type's covariance serves as C.

use std::sync::Arc;

use evo_core::{Error, Likelihood, Reason};
use nalgebra::{DMatrix, DVector};

use super::maximize::Scatter;
use super::spread::Spread;
use super::{Covariance, Gaussian};
use crate::Collapse;

/// The M step has no closed form, and takes turns between the stretches and C. Each turn raises the likelihood.
const TURNS: usize = 2;

/// How far a given covariance may be from the shape, as a share of its deviations.
pub const SLACK: f64 = 1e-6;

impl Gaussian {
    pub(super) fn is_stretched(&self) -> bool {
        (self.shape.is_proportional() || self.shape == Covariance::TiedCorrelation)
            && self.columns() > 1
    }

    /// The free entries of one type's D.
    pub(super) fn stretch_len(&self) -> usize {
        if self.shape.is_proportional() { 1 } else { self.columns() }
    }

    /// The diagonal of one type's D.
    pub(super) fn stretch(&self, index: usize) -> DVector<f64> {
        let (own, first) = (self.spread(index), self.spread(0));
        DVector::from_fn(self.columns(), |column, _| {
            let column = column % self.stretch_len();
            (own.variance(column) / first.variance(column)).sqrt()
        })
    }

    pub(super) fn check_stretches(&self) -> Result<(), Error> {
        let fits = |index: usize| {
            let own = self.spread(index);
            let gaps =
                stretched(&self.spread(0).covariance, &self.stretch(index)) - &own.covariance;
            let scales =
                DVector::from_fn(self.columns(), |column, _| own.variance(column).sqrt().recip());
            stretched(&gaps, &scales).amax() <= SLACK
        };
        self.check_each(|index| !self.is_stretched() || fits(index))
    }

    /// Refuses the first later type whose covariance does not fit the shape.
    pub(super) fn check_each(&self, fits: impl Fn(usize) -> bool) -> Result<(), Error> {
        match (1..self.types()).find(|&index| !fits(index)) {
            Some(index) => Err(Reason::InvalidCovariance.error(format!(
                "covariance {index} differs from covariance 0 by more than \"{}\" allows",
                self.shape
            ))),
            None => Ok(()),
        }
    }

    /// Fails with the first column that has no variance of its own.
    pub(super) fn set_stretches(
        &mut self,
        common: &Spread,
        stretches: &[DVector<f64>],
    ) -> Result<(), usize> {
        let mut spreads = Vec::with_capacity(stretches.len());
        for stretch in stretches {
            spreads.push(Arc::new(common.stretched(stretch)?));
        }
        self.spreads = spreads;
        Ok(())
    }

    /// The M step. A type without a scatter keeps its stretch, as does one that would collapse.
    pub(super) fn move_to_stretches(&mut self, scatters: &[Option<Scatter>]) -> Vec<Collapse> {
        let mut collapses = Vec::new();
        let mut stretches: Vec<_> = (0..self.types()).map(|index| self.stretch(index)).collect();
        let mut common = self.spreads[0].clone();
        let total: f64 = scatters.iter().flatten().map(|scatter| scatter.weight).sum();
        if total <= 0.0 {
            return collapses;
        }
        let mut climb = || {
            for _ in 0..TURNS {
                collapses.clear();
                let mut pooled = DMatrix::zeros(self.columns(), common.covariance.ncols());
                for (index, scatter) in scatters.iter().enumerate() {
                    let Some(Scatter { weight, covariance }) = scatter else { continue };
                    let (stretch, precision) = (&mut stretches[index], common.precision());
                    match self.flat_column(index, covariance) {
                        Some(column) => collapses.push(Collapse { index, column }),
                        None if self.stretch_len() == 1 => {
                            stretch
                                .fill((precision.dot(covariance) / self.columns() as f64).sqrt());
                        }
                        None => improve_each(stretch, precision, covariance),
                    }
                    add_unstretched(&mut pooled, weight / total, covariance, stretch);
                }
                common = Arc::new(Spread::new(pooled)?);
            }
            Ok(())
        };
        match climb().and_then(|()| self.set_stretches(&common, &stretches)) {
            Ok(()) => collapses,
            Err(column) => (0..self.types()).map(|index| Collapse { index, column }).collect(),
        }
    }

    /// The column in which a stretch that followed this covariance would vanish.
    fn flat_column(&self, index: usize, covariance: &DMatrix<f64>) -> Option<usize> {
        let is_flat = |column: usize| {
            self.is_flat(index, column, covariance[(column, column.min(covariance.ncols() - 1))])
        };
        match self.shape.is_proportional() {
            true => (0..self.columns()).all(is_flat).then_some(0),
            false => (0..self.columns()).position(is_flat),
        }
    }
}

/// D × matrix × D, where a matrix of one column stands for its diagonal.
pub fn stretched(matrix: &DMatrix<f64>, stretch: &DVector<f64>) -> DMatrix<f64> {
    let is_dense = matrix.ncols() > 1;
    matrix.map_with_location(|i, j, entry| {
        entry * (stretch[i] * stretch[if is_dense { j } else { i }])
    })
}

/// `sum` += `weight` × D⁻¹ × matrix × D⁻¹.
fn add_unstretched(
    sum: &mut DMatrix<f64>,
    weight: f64,
    matrix: &DMatrix<f64>,
    stretch: &DVector<f64>,
) {
    let is_dense = matrix.ncols() > 1;
    for j in 0..matrix.ncols() {
        for i in 0..matrix.nrows() {
            sum[(i, j)] +=
                weight * matrix[(i, j)] / (stretch[i] * stretch[if is_dense { j } else { i }]);
        }
    }
}

/// With u = 1 / stretch, the objective is Σ ln u − uᵀ (precision ∘ scatter) u / 2. Each u in turn solves a u² + b u = 1.
fn improve_each(stretch: &mut DVector<f64>, precision: &DMatrix<f64>, scatter: &DMatrix<f64>) {
    for column in 0..stretch.len() {
        let product = |row: usize| precision[(row, column)] * scatter[(row, column)];
        let others = (0..stretch.len()).filter(|&row| row != column);
        let (a, b) = (product(column), others.map(|row| product(row) / stretch[row]).sum::<f64>());
        let root = (b * b + 4.0 * a).sqrt();
        stretch[column] = if b > 0.0 { (root + b) / 2.0 } else { 2.0 * a / (root - b) };
    }
}
