//! Telling a small real cluster from a few rows that happen to lie almost in a plane.

use evo_core::Likelihood;
use statrs::function::gamma::ln_gamma;

use super::Gaussian;
use super::spread::{Spread, Spreads};

/// A type is thin when its narrowest width is under this share of the other types' width in that direction.
const THIN: f64 = 0.05;

/// The same for a type far from all others, against its own greatest width: it may be as small as it likes.
const FLAT: f64 = 0.01;

/// The distance from every other type, in that type's standard deviations, at which a type counts as far.
const FAR: f64 = 10.0;

/// A thin type is real if the data would hold fewer than this many such sets of rows by chance.
const CHANCE: f64 = 0.01;

/// Under a tied shape no type can be thin, but one with fewer rows than this has its mean on a single row.
const LONE_ROW: f64 = 1.5;

impl Gaussian {
    /// The spikes of another family, whose types have about these means and variances on some scale.
    pub(in crate::families) fn spikes_among(
        types: impl Iterator<Item = [f64; 2]>,
        sizes: &[f64],
    ) -> Vec<usize> {
        let (means, variances): (Vec<f64>, Vec<f64>) = types.map(<(f64, f64)>::from).unzip();
        Self::univariate(&means, &variances)
            .map_or_else(|_| Vec::new(), |alike| crate::Family::spikes(&alike, sizes))
    }

    pub(super) fn is_spike(&self, index: usize, sizes: &[f64]) -> bool {
        let (size, total) = (sizes[index], sizes.iter().sum::<f64>());
        if self.shape.is_tied() {
            return size < LONE_ROW && size < total;
        }
        // Any this many rows lie exactly in a plane that the covariance can follow.
        let planar =
            if self.is_dense() && !self.is_stretched() { self.columns() as f64 } else { 1.0 };
        if size >= 4.0 * (planar + 2.0) || size >= total {
            return false;
        }
        let Some(others) = self.pooled_without(index, sizes) else { return false };
        let (own, others) = (self.spread(index), others.get(0));
        if own.relative_size(others).max(1.0) * others.relative_size(own) * THIN.powi(2) < 1.0 {
            // The sums of the ratios and of their inverses bound the extremes, and spare most types the eigenvalues.
            return false;
        }
        let covariance = own.matrix(Spread::covariance);
        let ratios = match self.is_dense() {
            true => {
                let whitening = others.matrix(Spread::whitening);
                (&whitening * covariance * whitening.transpose()).symmetric_eigenvalues()
            }
            false => covariance.component_div(&others.matrix(Spread::covariance)).column(0).into(),
        };
        let is_far =
            (0..self.types()).all(|other| other == index || self.distance(index, other) > FAR);
        let (reference, limit) =
            if is_far { (ratios.max(), FLAT) } else { (ratios.max().max(1.0), THIN) };
        let thinness = (ratios.min().max(0.0) / reference).sqrt();
        let log_sets = ln_gamma(total + 1.0) - ln_gamma(size + 1.0) - ln_gamma(total - size + 1.0);
        thinness < limit && log_sets + (size - planar) * thinness.ln() > CHANCE.ln()
    }

    fn pooled_without(&self, index: usize, sizes: &[f64]) -> Option<Spreads> {
        let others =
            self.spreads.iter().zip(sizes).enumerate().filter(|&(other, _)| other != index);
        let total: f64 = others.clone().map(|(_, (_, size))| size).sum();
        let mut sums = vec![0.0; self.spread(index).covariance().len()];
        for (_, (spread, size)) in others {
            let entries = sums.iter_mut().zip(spread.covariance());
            entries.for_each(|(sum, entry)| *sum += entry * (size / total));
        }
        let mut pooled = self.spreads.alike(1);
        pooled.push(&sums).ok().map(|()| pooled)
    }

    /// The Mahalanobis distance of one type's mean from another type.
    fn distance(&self, index: usize, other: usize) -> f64 {
        let gap = |column: usize| self.means[index][column] - self.means[other][column];
        self.spread(other).squared_length(gap).sqrt()
    }
}
