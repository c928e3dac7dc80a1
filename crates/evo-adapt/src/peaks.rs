use evo_core::{Error, LogSimplex, Reason, Result, log_add_exp};
use nalgebra::{DMatrix, DVector};

use crate::landscape::check_traits;
use crate::{Landscape, Variation};

/// Stabilizing selection: fitness falls away from an optimum as a Gaussian does.
///
/// Read as inference, this is a normal likelihood or prior, up to a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    optimum: DVector<f64>,
    precision: DMatrix<f64>,
    log_height: f64,
}

impl Peak {
    /// A peak of height 1. The larger its `covariance`, the weaker selection is.
    pub fn new(optimum: &[f64], covariance: &Variation) -> Result<Self> {
        check_traits(optimum)?;
        let factor = covariance.matrix(optimum.len())?.cholesky().ok_or_else(|| {
            Reason::InvalidCovariance.error("the covariance of a peak must be positive definite")
        })?;
        let optimum = DVector::from_column_slice(optimum);
        Ok(Self { optimum, precision: factor.inverse(), log_height: 0.0 })
    }

    /// Sets the fitness at the optimum.
    pub fn with_height(self, height: f64) -> Result<Self> {
        Error::check_positive("the height of a peak", &[height])?;
        Ok(Self { log_height: height.ln(), ..self })
    }

    /// Moves the optimum, as a changing environment does.
    pub fn shift(&mut self, distances: &[f64]) -> Result<()> {
        Error::check_shape("the number of traits", self.optimum.len(), distances.len())?;
        let moved = &self.optimum + DVector::from_column_slice(distances);
        check_traits(moved.as_slice())?;
        self.optimum = moved;
        Ok(())
    }

    /// The fittest traits.
    pub fn optimum(&self) -> &[f64] {
        self.optimum.as_slice()
    }

    fn slope(&self, traits: &[f64]) -> Result<DVector<f64>> {
        Error::check_shape("the number of traits", self.optimum.len(), traits.len())?;
        Ok(&self.precision * (&self.optimum - DVector::from_column_slice(traits)))
    }
}

impl Landscape for Peak {
    fn log_fitness(&self, traits: &[f64]) -> Result<f64> {
        // A cloud asks for this once for each mutant, so it allocates nothing.
        Error::check_shape("the number of traits", self.optimum.len(), traits.len())?;
        let lags = || self.optimum().iter().zip(traits).map(|(best, own)| best - own);
        // The precision is symmetric, so its lower triangle holds half of the square.
        let half_square = |(index, (row, lag)): (usize, (&[f64], f64))| {
            let across: f64 = row[..index].iter().zip(lags()).map(|(entry, lag)| entry * lag).sum();
            lag * (across + 0.5 * row[index] * lag)
        };
        let rows = self.precision.as_slice().chunks_exact(traits.len());
        Ok(self.log_height - rows.zip(lags()).enumerate().map(half_square).sum::<f64>())
    }

    fn gradient(&self, traits: &[f64]) -> Result<Option<Vec<f64>>> {
        Ok(Some(self.slope(traits)?.data.into()))
    }
}

/// A rugged landscape: fitness is the sum over several peaks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Peaks(pub Vec<Peak>);

impl Landscape for Peaks {
    fn log_fitness(&self, traits: &[f64]) -> Result<f64> {
        let add = |total, peak: &Peak| Ok(log_add_exp(total, peak.log_fitness(traits)?));
        self.0.iter().try_fold(f64::NEG_INFINITY, add)
    }

    fn gradient(&self, traits: &[f64]) -> Result<Option<Vec<f64>>> {
        let each = self.0.iter().map(|peak| Ok((peak.log_fitness(traits)?, peak.slope(traits)?)));
        let (logs, gradients): (Vec<f64>, Vec<DVector<f64>>) = each.collect::<Result<_>>()?;
        let shares = LogSimplex::from_log_weights(&logs)?.to_simplex();
        let gradient = DMatrix::from_columns(&gradients) * DVector::from_column_slice(&shares);
        Ok(Some(gradient.data.into()))
    }
}
