//! The shapes in which each type stretches one common matrix C along the axes: its covariance is D C D, with D diagonal.
//!
//! Under `proportional` and `proportional-diag` the entries of D are equal. The first type's covariance serves as C.

use evo_core::simd::dot;
use evo_core::{Error, Likelihood, Reason};

use super::maximize::Scatter;
use super::spread::{Flat, Spread};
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

    /// The diagonal of each type's D in turn.
    pub(super) fn stretches(&self) -> Vec<f64> {
        let (first, len) = (self.spread(0), self.stretch_len());
        let mut stretches = Vec::with_capacity(self.types() * self.columns());
        for own in self.spreads.iter() {
            let columns = (0..self.columns()).map(|column| column.min(len - 1));
            stretches.extend(columns.map(|at| (own.variance(at) / first.variance(at)).sqrt()));
        }
        stretches
    }

    pub(super) fn check_stretches(&self) -> Result<(), Error> {
        if !self.is_stretched() {
            return Ok(());
        }
        let (first, stretches) = (self.spread(0), self.stretches());
        let fits = |index: usize| {
            let (own, stretch) = (self.spread(index), &stretches[index * self.columns()..]);
            let mut fits = true;
            own.for_each_entry(|entry, i, j| {
                let gap =
                    first.covariance()[entry] * (stretch[i] * stretch[j]) - own.covariance()[entry];
                fits &= gap.abs() <= SLACK * own.variance(i).sqrt() * own.variance(j).sqrt();
            });
            fits
        };
        self.check_each(fits)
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

    pub(super) fn set_stretches(&mut self, common: Spread, stretches: &[f64]) -> Result<(), Flat> {
        let mut next = self.spreads.alike(self.types());
        for stretch in stretches.chunks(self.columns()) {
            next.push_stretched(common, |column| stretch[column])?;
        }
        self.spreads = next.into();
        Ok(())
    }

    /// The M step. A type without a scatter keeps its stretch, as does one that would collapse.
    pub(super) fn move_to_stretches(&mut self, scatters: &[Option<Scatter>]) -> Vec<Collapse> {
        self.climb_stretches(scatters).unwrap_or_else(|column| {
            (0..self.types()).map(|index| Collapse { index, column }).collect()
        })
    }

    fn climb_stretches(&mut self, scatters: &[Option<Scatter>]) -> Result<Vec<Collapse>, Flat> {
        let mut collapses = Vec::new();
        let total: f64 = scatters.iter().flatten().map(|scatter| scatter.weight).sum();
        if total <= 0.0 {
            return Ok(collapses);
        }
        let (columns, first, mut stretches) = (self.columns(), self.spread(0), self.stretches());
        let (mut commons, mut pooled) =
            (self.spreads.alike(1 + TURNS), first.covariance().to_vec());
        commons.push_copy(first);
        for turn in 0..TURNS {
            collapses.clear();
            pooled.fill(0.0);
            let precision = commons.get(turn).precision();
            for (index, stretch) in stretches.chunks_mut(columns).enumerate() {
                let Some(Scatter { weight, covariance }) = scatters[index] else { continue };
                match self.flat_column(index, covariance) {
                    Some(column) => collapses.push(Collapse { index, column }),
                    None if self.stretch_len() == 1 => {
                        stretch
                            .fill((dot(precision.as_slice(), covariance) / columns as f64).sqrt());
                    }
                    None => improve_each(stretch, precision.as_slice(), covariance),
                }
                let share = weight / total;
                first.for_each_entry(|entry, i, j| {
                    pooled[entry] += share * covariance[entry] / (stretch[i] * stretch[j]);
                });
            }
            commons.push(&pooled)?;
        }
        self.set_stretches(commons.get(TURNS), &stretches).map(|()| collapses)
    }

    /// The column in which a stretch that followed this covariance would vanish.
    fn flat_column(&self, index: usize, covariance: &[f64]) -> Option<Flat> {
        let own = self.spread(index);
        let is_flat = |column: usize| self.is_flat(index, column, covariance[own.diagonal(column)]);
        match self.shape.is_proportional() {
            true => (0..self.columns()).all(is_flat).then_some(0),
            false => (0..self.columns()).position(is_flat),
        }
    }
}

/// With u = 1 / stretch, the objective is Σ ln u − uᵀ (precision ∘ scatter) u / 2. Each u in turn solves a u² + b u = 1.
fn improve_each(stretch: &mut [f64], precision: &[f64], scatter: &[f64]) {
    for column in 0..stretch.len() {
        let top = column * stretch.len();
        let product = |row: usize| precision[top + row] * scatter[top + row];
        let others = (0..stretch.len()).filter(|&row| row != column);
        let (a, b) = (product(column), others.map(|row| product(row) / stretch[row]).sum::<f64>());
        let root = (b * b + 4.0 * a).sqrt();
        stretch[column] = if b > 0.0 { (root + b) / 2.0 } else { 2.0 * a / (root - b) };
    }
}
