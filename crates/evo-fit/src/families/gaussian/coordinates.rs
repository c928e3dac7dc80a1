//! Unconstrained coordinates: the means, then each Cholesky factor row by row, with the log of its diagonal.
//!
//! Where the types stretch one matrix, only the first has a factor, and the logs of the others' stretches follow it.
//! Where volumes are equal, each later factor lacks its last entry, which the first one's determinant settles.

use std::sync::Arc;

use evo_core::{Error, Likelihood, Reason, Result};
use nalgebra::{DMatrix, DVector};

use super::maximize::Moments;
use super::spread::{Flat, Spread, Spreads};
use super::{Covariance, Gaussian};
use crate::{Parameters, Visitor};

const COVARIANCES: &str = "covariances";

/// One coordinate of a root.
#[derive(Clone, Copy)]
struct Entry {
    place: usize,
    row: usize,
    is_diagonal: bool,
}

impl Gaussian {
    fn root_entries(&self) -> Vec<Entry> {
        let rows = if self.shape == Covariance::Spherical { 1 } else { self.columns() };
        let mut entries = Vec::with_capacity(self.spread(0).root().len());
        for row in 0..rows {
            let last = if self.is_dense() { row } else { 0 };
            let entry = |j: usize| Entry { place: j * rows + row, row, is_diagonal: j == last };
            entries.extend((0..last + 1).map(entry));
        }
        entries
    }

    pub(super) fn gradient_of_moments(&self, statistics: &[f64]) -> Vec<f64> {
        let (moments, entries) = (self.moments(statistics), self.root_entries());
        let mut gradient = Vec::new();
        for (index, moments) in moments.iter().enumerate() {
            let precision = self.precision(index);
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
            let stretches = self.stretches();
            for (index, by_root) in (1..).zip(by_roots.split_off(1)) {
                let root = self.spread(index).matrix(Spread::root);
                let by_row = by_root.component_mul(&root).column_sum();
                match self.stretch_len() {
                    1 => by_stretches.push(by_row.sum()),
                    _ => by_stretches.extend(&by_row),
                }
                let stretch = &stretches[index * self.columns()..];
                by_roots[0] += by_root.map_with_location(|i, _, slope| slope * stretch[i]);
            }
        }
        let slopes = |(by_root, spread): (&DMatrix<f64>, Spread)| {
            let slope = |&Entry { place, is_diagonal, .. }: &Entry| {
                by_root[place] * if is_diagonal { spread.root()[place] } else { 1.0 }
            };
            entries.iter().map(slope).collect()
        };
        let mut by_entries: Vec<Vec<f64>> =
            by_roots.iter().zip(self.spreads.iter()).map(slopes).collect();
        for later in (1..by_entries.len()).filter(|_| self.shape.has_equal_volumes()) {
            let by_last = by_entries[later].pop().unwrap_or_default();
            for (index, sign) in [(0, 1.0), (later, -1.0)] {
                let diagonal = by_entries[index]
                    .iter_mut()
                    .zip(&entries)
                    .filter(|(_, entry)| entry.is_diagonal);
                diagonal.for_each(|(slope, _)| *slope += sign * by_last);
            }
        }
        gradient.extend(by_entries.concat());
        gradient.extend(by_stretches);
        gradient
    }

    fn gradient_in_root(&self, index: usize, sharers: &[Moments]) -> DMatrix<f64> {
        let (spread, precision) = (self.spread(index), self.precision(index));
        let excess = spread.matrix(Spread::covariance).map_with_location(|i, j, entry| {
            sharers.iter().map(|own| own.second(i, j) - entry * own.count(i)).sum::<f64>()
        });
        let whitening = spread.matrix(Spread::whitening);
        let mut by_root = match self.is_dense() {
            true => precision * excess * whitening.transpose(),
            false => precision.component_mul(&excess).component_mul(&whitening),
        };
        if self.shape == Covariance::Spherical {
            by_root[0] = by_root.sum();
        }
        by_root
    }

    /// Visits the roots of the first spreads, and returns the new spreads if the visitor changes them.
    fn visit_roots(&self, count: usize, visitor: &mut Visitor) -> Result<Option<Spreads>> {
        let entries = self.root_entries();
        let mut renewal = visitor.changes(COVARIANCES).then(|| Renewal::new(self, count));
        for (index, spread) in self.spreads.iter().take(count).enumerate() {
            let is_settled = index > 0 && self.shape.has_equal_volumes();
            let (free, settled) = entries.split_at(entries.len() - usize::from(is_settled));
            for &Entry { place, row, is_diagonal } in free {
                let mut entry = spread.root()[place];
                match is_diagonal {
                    true => visitor.positive(COVARIANCES, &mut entry)?,
                    false => visitor.real(COVARIANCES, &mut entry, spread.variance(row).sqrt())?,
                }
                renewal.iter_mut().for_each(|renewal| renewal.root[place] = entry);
            }
            let Some(renewal) = &mut renewal else { continue };
            for last in settled {
                let (first, root) = (renewal.spreads.get(0).root(), &mut renewal.root);
                let diagonal = entries.iter().filter(|entry| entry.is_diagonal);
                let shortfall = diagonal.map(|entry| (first[entry.place] / root[entry.place]).ln());
                let factor = shortfall.sum::<f64>().exp();
                root[last.place] *= factor;
            }
            renewal.push(self.shape).map_err(singular)?;
        }
        Ok(renewal.map(|renewal| renewal.spreads))
    }

    fn visit_stretches(&mut self, visitor: &mut Visitor) -> Result<()> {
        let (common, mut stretches) = (self.visit_roots(1, visitor)?, self.stretches());
        for stretch in stretches.chunks_mut(self.columns()).skip(1) {
            for column in 0..self.columns() {
                match column < self.stretch_len() {
                    true => visitor.positive(COVARIANCES, &mut stretch[column])?,
                    false => stretch[column] = stretch[0],
                }
            }
        }
        let Some(common) = common else { return Ok(()) };
        self.set_stretches(common.get(0), &stretches).map_err(singular)
    }
}

/// New spreads, each made from its root.
struct Renewal {
    spreads: Spreads,
    root: DMatrix<f64>,
    transpose: DMatrix<f64>,
    covariance: DMatrix<f64>,
}

impl Renewal {
    fn new(gaussian: &Gaussian, count: usize) -> Self {
        let [root, transpose, covariance] =
            [(); 3].map(|()| gaussian.spread(0).matrix(Spread::root));
        Self { spreads: gaussian.spreads.alike(count), root, transpose, covariance }
    }

    fn push(&mut self, shape: Covariance) -> std::result::Result<(), Flat> {
        let Self { spreads, root, transpose, covariance } = self;
        if shape == Covariance::Spherical {
            covariance.fill(root[0] * root[0]);
        } else if root.is_square() {
            root.transpose_to(transpose);
            root.mul_to(transpose, covariance);
        } else {
            covariance.zip_apply(root, |variance, deviation| *variance = deviation * deviation);
        }
        spreads.push(covariance.as_slice())
    }
}

fn singular(_: Flat) -> Error {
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
        if self.is_stretched() {
            return self.visit_stretches(visitor);
        }
        if let Some(spreads) = self.visit_roots(self.spreads.len(), visitor)? {
            self.spreads = spreads.into();
        }
        Ok(())
    }
}
