use crate::simd::{LANES, dot};
use crate::{Error, Result, Simplex};

impl Simplex {
    /// The population's mean of a value that each type has.
    #[doc(alias = "expectation")]
    pub fn mean(&self, values: &[f64]) -> Result<f64> {
        Error::check_shape("the number of values", self.len(), values.len())?;
        // The second pass removes the rounding of the first, which matters when the origin is far away.
        let rough = dot(self, values);
        Ok(rough + self.weighted_sum(values, values, |value, _| value - rough))
    }

    /// The population's covariance of two values, centred before any product is taken.
    pub fn covariance(&self, a: &[f64], b: &[f64]) -> Result<f64> {
        let (mean_a, mean_b) = (self.mean(a)?, self.mean(b)?);
        Ok(self.weighted_sum(a, b, |a, b| (a - mean_a) * (b - mean_b)))
    }

    /// The population's variance of a value.
    pub fn variance(&self, values: &[f64]) -> Result<f64> {
        self.covariance(values, values)
    }

    fn weighted_sum(&self, a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
        let mut sums = [0.0; LANES];
        for ((shares, a), b) in self.chunks(LANES).zip(a.chunks(LANES)).zip(b.chunks(LANES)) {
            for (((sum, share), &a), &b) in sums.iter_mut().zip(shares).zip(a).zip(b) {
                *sum += share * term(a, b);
            }
        }
        sums.iter().sum()
    }
}
