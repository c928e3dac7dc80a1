mod abundances;
mod logs;
mod order;

pub use abundances::Abundances;
use logs::apply_in_logs;
pub use order::Order;
use rand::RngExt;

use crate::random::{Random, pick};

/// How the types of offspring follow from the types of their parents: a row-stochastic matrix K, stored or not.
///
/// Read as inference, this is the transition kernel of a hidden Markov model. Each method works in place, on a
/// slice of [`Self::types`] non-negative numbers with any sum.
#[doc(alias("transition", "kernel"))]
pub trait Mutation: Sync {
    /// The number of types.
    fn types(&self) -> usize;

    /// Turns the abundances of parents into those of their offspring: p ← p K.
    fn offspring(&self, abundances: &mut [f64]);

    /// Turns a value of each type of offspring into its expectation for each type of parent: v ← K v.
    fn expectation(&self, values: &mut [f64]);

    /// [`Self::offspring`] in logs, where no type is lost to underflow.
    fn offspring_in_logs(&self, log_abundances: &mut [f64]) {
        apply_in_logs(log_abundances, &|values| self.offspring(values));
    }

    /// [`Self::expectation`] in logs, where no type is lost to underflow.
    fn expectation_in_logs(&self, log_values: &mut [f64]) {
        apply_in_logs(log_values, &|values| self.expectation(values));
    }

    /// Draws the type of one offspring of this parent.
    fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
        let mut row: Vec<f64> = (0..self.types()).map(|index| f64::from(index == parent)).collect();
        self.offspring(&mut row);
        pick(&row, rng.random())
    }

    /// The largest ln(Kᵢₖ Kⱼₗ / (Kⱼₖ Kᵢₗ)), where a formula gives it. It sets how fast a population forgets its start.
    fn projective_diameter(&self) -> Option<f64> {
        None
    }
}

macro_rules! forward_mutation {
    ($($pointer:ty),*) => {$(
        impl<M: Mutation + ?Sized> Mutation for $pointer {
            fn types(&self) -> usize {
                (**self).types()
            }

            fn offspring(&self, abundances: &mut [f64]) {
                (**self).offspring(abundances);
            }

            fn expectation(&self, values: &mut [f64]) {
                (**self).expectation(values);
            }

            fn offspring_in_logs(&self, log_abundances: &mut [f64]) {
                (**self).offspring_in_logs(log_abundances);
            }

            fn expectation_in_logs(&self, log_values: &mut [f64]) {
                (**self).expectation_in_logs(log_values);
            }

            fn mutant(&self, parent: usize, rng: &mut Random) -> usize {
                (**self).mutant(parent, rng)
            }

            fn projective_diameter(&self) -> Option<f64> {
                (**self).projective_diameter()
            }
        }
    )*};
}

forward_mutation!(&M, Box<M>);
