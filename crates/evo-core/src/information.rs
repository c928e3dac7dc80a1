use crate::{Error, LogSimplex, Result, Simplex};

impl Simplex {
    /// Shannon's entropy, in nats: the diversity of a population, or the uncertainty of a belief.
    pub fn entropy(&self) -> f64 {
        -self.iter().filter(|&&share| share > 0.0).map(|share| share * share.ln()).sum::<f64>()
    }

    /// KL(self ‖ other), in nats. It is infinite if `other` lacks a type that `self` has.
    #[doc(alias("relative entropy", "Kullback-Leibler"))]
    pub fn kl(&self, other: &Self) -> Result<f64> {
        self.to_log().kl(&other.to_log())
    }
}

impl LogSimplex {
    /// KL(self ‖ other), in nats. It stays finite where `other` has a type below the smallest float.
    pub fn kl(&self, other: &Self) -> Result<f64> {
        Error::check_shape("the number of types", self.len(), other.len())?;
        let shares = self.to_simplex();
        let term = |index: usize| match (self[index], other[index]) {
            (f64::NEG_INFINITY, _) => 0.0,
            (_, f64::NEG_INFINITY) => f64::INFINITY,
            (own, theirs) => shares[index] * (own - theirs),
        };
        Ok((0..self.len()).map(term).sum::<f64>().max(0.0))
    }
}
