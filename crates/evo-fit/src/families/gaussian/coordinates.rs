//! Unconstrained coordinates: the means, then each Cholesky factor row by row, with the log of its diagonal.
//!
//! Where the types stretch one matrix, only the first has a factor, and the logs of the others' stretches follow it.

use std::sync::Arc;

use evo_core::{Error, Likelihood, Reason, Result};
use nalgebra::DMatrix;

use super::maximize::Moments;
use super::spread::Spread;
use super::{Covariance, Gaussian};
use crate::{Parameters, Visitor};

const COVARIANCES: &str = "covariances";

impl Gaussian {
    /// The free entries of a root, and whether each is on the diagonal.
    fn root_entries(&self) -> Vec<((usize, usize), bool)> {
        match self.shape {
            Covariance::Spherical => vec![((0, 0), true)],
            _ if self.is_dense() => {
                (0..self.columns()).flat_map(|i| (0..=i).map(move |j| ((i, j), i == j))).collect()
            }
            _ => (0..self.columns()).map(|i| ((i, 0), true)).collect(),
        }
    }

    pub(super) fn gradient_of_moments(&self, statistics: &[f64]) -> Vec<f64> {
        let (moments, entries) = (self.moments(statistics), self.root_entries());
        let mut gradient = Vec::new();
        for (index, moments) in moments.iter().enumerate() {
            let precision = self.spread(index).precision();
            match self.is_dense() {
                true => gradient.extend(&(precision * &moments.first)),
                false => gradient.extend(&precision.component_mul(&moments.first)),
            }
        }
        let by_root = |index: usize| self.gradient_in_root(index, &moments[self.sharers(index)]);
        let mut by_roots: Vec<DMatrix<f64>> = (0..self.spreads.len()).map(by_root).collect();
        let mut by_stretches = Vec::new();
        if self.is_stretched() {
            // Each later root is the first with its rows stretched.
            for (index, by_root) in (1..).zip(by_roots.split_off(1)) {
                let by_row = by_root.component_mul(&self.spreads[index].root).column_sum();
                match self.stretch_len() {
                    1 => by_stretches.push(by_row.sum()),
                    _ => by_stretches.extend(&by_row),
                }
                let stretch = self.stretch(index);
                by_roots[0] += by_root.map_with_location(|i, _, slope| slope * stretch[i]);
            }
        }
        for (by_root, spread) in by_roots.iter().zip(&self.spreads) {
            let slope = |&(at, is_log): &((usize, usize), bool)| {
                by_root[at] * if is_log { spread.root[at] } else { 1.0 }
            };
            gradient.extend(entries.iter().map(slope));
        }
        gradient.extend(by_stretches);
        gradient
    }

    fn gradient_in_root(&self, index: usize, sharers: &[Moments]) -> DMatrix<f64> {
        let spread = &self.spreads[index];
        let mut excess = DMatrix::zeros(self.columns(), spread.covariance.ncols());
        for moments in sharers {
            excess += &moments.second
                - spread.covariance.map_with_location(|i, _, entry| entry * moments.counts[i]);
        }
        let mut by_root = match self.is_dense() {
            true => spread.precision() * excess * spread.whitening.transpose(),
            false => spread.precision().component_mul(&excess).component_mul(&spread.whitening),
        };
        if self.shape == Covariance::Spherical {
            by_root[0] = by_root.sum();
        }
        by_root
    }

    /// Returns the new spread, if the visitor changes it.
    fn visit_root(
        &self,
        spread: &Spread,
        entries: &[((usize, usize), bool)],
        visitor: &mut Visitor,
    ) -> Result<Option<Spread>> {
        let mut root = spread.root.clone();
        for &(at, is_diagonal) in entries {
            match is_diagonal {
                true => visitor.positive(COVARIANCES, &mut root[at])?,
                false => visitor.real(COVARIANCES, &mut root[at], spread.variance(at.0).sqrt())?,
            }
        }
        if !visitor.changes(COVARIANCES) {
            return Ok(None);
        }
        let covariance = match self.shape {
            Covariance::Spherical => root.map(|_| root[0] * root[0]),
            _ if spread.is_dense() => &root * root.transpose(),
            _ => root.component_mul(&root),
        };
        Spread::new(covariance).map(Some).map_err(singular)
    }

    fn visit_stretches(&mut self, common: Option<Spread>, visitor: &mut Visitor) -> Result<()> {
        let mut stretches: Vec<_> = (0..self.types()).map(|index| self.stretch(index)).collect();
        for stretch in &mut stretches[1..] {
            for column in 0..self.columns() {
                match column < self.stretch_len() {
                    true => visitor.positive(COVARIANCES, &mut stretch[column])?,
                    false => stretch[column] = stretch[0],
                }
            }
        }
        common.map_or(Ok(()), |common| self.set_stretches(&common, &stretches).map_err(singular))
    }
}

fn singular(_column: usize) -> Error {
    Reason::InvalidCovariance.error("a covariance has become singular")
}

impl Parameters for Gaussian {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        for (mean, spread) in self.means.iter_mut().zip(self.spreads.iter().cycle()) {
            for (column, mean) in mean.iter_mut().enumerate() {
                visitor.real("means", mean, spread.variance(column).sqrt())?;
            }
        }
        let entries = self.root_entries();
        if self.is_stretched() {
            let common = self.visit_root(&self.spreads[0], &entries, visitor)?;
            return self.visit_stretches(common, visitor);
        }
        for index in 0..self.spreads.len() {
            if let Some(spread) = self.visit_root(&self.spreads[index], &entries, visitor)? {
                self.spreads[index] = Arc::new(spread);
            }
        }
        Ok(())
    }
}
