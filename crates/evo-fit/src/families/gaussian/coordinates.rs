//! Unconstrained coordinates: the means, then each Cholesky factor row by row, with the log of its diagonal.
//!
//! Where the types stretch one matrix, only the first has a factor, and the logs of the others' stretches follow it.
//! Where volumes are equal, each later factor lacks its last entry, which the first one's determinant settles.

use std::sync::Arc;

use evo_core::{Error, Likelihood, Reason, Result};
use nalgebra::{DMatrix, DVector};

use super::maximize::Moments;
use super::spread::Spread;
use super::{Covariance, Gaussian};
use crate::{Parameters, Visitor};

const COVARIANCES: &str = "covariances";

/// A place in a root, and whether it is on the diagonal.
type Entry = ((usize, usize), bool);

impl Gaussian {
    fn root_entries(&self) -> Vec<Entry> {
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
            let first = DVector::from_fn(self.columns(), |column, _| moments.first(column));
            match self.is_dense() {
                true => gradient.extend(&(precision * first)),
                false => gradient.extend(&precision.component_mul(&first)),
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
        let slopes = |(by_root, spread): (&DMatrix<f64>, &Arc<Spread>)| {
            let slope =
                |&(at, is_log): &Entry| by_root[at] * if is_log { spread.root[at] } else { 1.0 };
            entries.iter().map(slope).collect()
        };
        let mut by_entries: Vec<Vec<f64>> =
            by_roots.iter().zip(&self.spreads).map(slopes).collect();
        for later in (1..by_entries.len()).filter(|_| self.shape.has_equal_volumes()) {
            let by_last = by_entries[later].pop().unwrap_or_default();
            for (index, sign) in [(0, 1.0), (later, -1.0)] {
                let diagonal =
                    by_entries[index].iter_mut().zip(&entries).filter(|(_, entry)| entry.1);
                diagonal.for_each(|(slope, _)| *slope += sign * by_last);
            }
        }
        gradient.extend(by_entries.concat());
        gradient.extend(by_stretches);
        gradient
    }

    fn gradient_in_root(&self, index: usize, sharers: &[Moments]) -> DMatrix<f64> {
        let spread = &self.spreads[index];
        let excess = spread.covariance.map_with_location(|i, j, entry| {
            sharers.iter().map(|own| own.second(i, j) - entry * own.count(i)).sum::<f64>()
        });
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
        index: usize,
        entries: &[Entry],
        visitor: &mut Visitor,
    ) -> Result<Option<Spread>> {
        let (spread, changes) = (&self.spreads[index], visitor.changes(COVARIANCES));
        let mut root = changes.then(|| spread.root.clone());
        let is_settled = index > 0 && self.shape.has_equal_volumes();
        let (free, settled) = entries.split_at(entries.len() - usize::from(is_settled));
        for &(at, is_diagonal) in free {
            let mut entry = spread.root[at];
            match is_diagonal {
                true => visitor.positive(COVARIANCES, &mut entry)?,
                false => visitor.real(COVARIANCES, &mut entry, spread.variance(at.0).sqrt())?,
            }
            root.iter_mut().for_each(|root| root[at] = entry);
        }
        let Some(mut root) = root else { return Ok(None) };
        for &(last, _) in settled {
            let diagonal = entries.iter().filter(|entry| entry.1);
            let shortfall = diagonal.map(|&(at, _)| (self.spreads[0].root[at] / root[at]).ln());
            let factor = shortfall.sum::<f64>().exp();
            root[last] *= factor;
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
        for index in 0..self.types() {
            for column in 0..self.columns() {
                let mut mean = self.means[index][column];
                visitor.real("means", &mut mean, self.variance(index, column).sqrt())?;
                if mean != self.means[index][column] {
                    Arc::make_mut(&mut self.means)[index][column] = mean;
                }
            }
        }
        let entries = self.root_entries();
        if self.is_stretched() {
            let common = self.visit_root(0, &entries, visitor)?;
            return self.visit_stretches(common, visitor);
        }
        for index in 0..self.spreads.len() {
            if let Some(spread) = self.visit_root(index, &entries, visitor)? {
                self.spreads[index] = Arc::new(spread);
            }
        }
        Ok(())
    }
}
