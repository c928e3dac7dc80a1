//! Unconstrained coordinates: the means, then each Cholesky factor row by row, with the log of its diagonal.

use evo_core::{Likelihood, Reason, Result};
use nalgebra::DMatrix;

use super::spread::Spread;
use super::{Covariance, Gaussian};
use crate::{Parameters, Visitor};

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
        for (index, spread) in self.spreads.iter().enumerate() {
            let mut excess = DMatrix::zeros(self.columns(), spread.covariance.ncols());
            for moments in &moments[self.sharers(index)] {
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
            gradient.extend(
                entries
                    .iter()
                    .map(|&(at, is_log)| by_root[at] * if is_log { spread.root[at] } else { 1.0 }),
            );
        }
        gradient
    }
}

impl Parameters for Gaussian {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        let deviations = self.deviations();
        for (mean, &deviation) in self.means.iter_mut().flatten().zip(deviations.iter().flatten()) {
            visitor.real("means", mean, deviation)?;
        }
        let entries = self.root_entries();
        for spread in &mut self.spreads {
            let mut root = spread.root.clone();
            for &(at, is_diagonal) in &entries {
                match is_diagonal {
                    true => visitor.positive("covariances", &mut root[at])?,
                    false => {
                        visitor.real("covariances", &mut root[at], spread.variance(at.0).sqrt())?
                    }
                }
            }
            if visitor.changes("covariances") {
                let covariance = match self.shape {
                    Covariance::Spherical => root.map(|_| root[0] * root[0]),
                    _ if spread.is_dense() => &root * root.transpose(),
                    _ => root.component_mul(&root),
                };
                *spread = Spread::new(covariance).map_err(|_| {
                    Reason::InvalidCovariance.error("a covariance has become singular")
                })?;
            }
        }
        Ok(())
    }
}
