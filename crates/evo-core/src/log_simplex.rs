use std::ops::Deref;

use crate::{Error, Mutation, Result, Simplex, simd};

/// A population held as the logs of its abundances, so that a type at 1e-400 can still come back.
///
/// An absent type is `-inf`.
#[derive(Clone, Debug, PartialEq)]
pub struct LogSimplex(pub(crate) Vec<f64>);

impl LogSimplex {
    /// Normalizes the logs of weights.
    pub fn from_log_weights(log_weights: &[f64]) -> Result<Self> {
        Error::check_size("types", log_weights.len(), usize::MAX)?;
        let mut population = Self(vec![0.0; log_weights.len()]);
        population.reweight(log_weights)?;
        Ok(population)
    }

    /// The abundances themselves. Those below the smallest float become 0.
    pub fn to_simplex(&self) -> Simplex {
        let mut abundances = self.0.clone();
        simd::exp_in_place(&mut abundances);
        Simplex(abundances)
    }

    /// Applies one round of mutation.
    ///
    /// Read as inference, this is the prediction step of a hidden Markov model.
    #[doc(alias("predict", "transition"))]
    pub fn mutate(&mut self, mutation: &(impl Mutation + ?Sized)) -> Result<()> {
        Error::check_shape("the number of types in the mutation", self.len(), mutation.types())?;
        mutation.offspring_in_logs(&mut self.0);
        Ok(())
    }
}

impl Deref for LogSimplex {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

/// ln(eᵃ + eᵇ), without overflow.
pub fn log_add_exp(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// ln Σ eˣ, without overflow. It is `-inf` for no values.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    crate::reweight::log_total(values, None).sum()
}
