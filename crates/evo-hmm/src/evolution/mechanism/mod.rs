//! Mechanisms of mutation, each at its natural cost. Read as inference, they are structured transition matrices.
//!
//! | Mechanism | Cost of a generation, for n types |
//! |---|---|
//! | [`StochasticMatrix`] | n² |
//! | [`Uniform`], [`HouseOfCards`] | n |
//! | [`Stepwise`] | n × the number of step sizes |
//! | [`Sparse`] | n + the number of mutations listed |
//! | [`Sites`] | L × 2ᴸ, for the 2ᴸ genotypes of L sites |
//! | [`HammingClasses`] | at most L², for the L + 1 classes |
//!
//! Any other type that implements [`Mutation`] works wherever these do.

mod classes;
mod global;
mod sites;
mod sparse;
mod stepwise;

pub use classes::HammingClasses;
use evo_core::simd::add;
use evo_core::{Error, Mutation, Result, Simplex, StochasticMatrix};
pub use global::{HouseOfCards, Uniform};
pub use sites::{Flip, Sites};
pub use sparse::Sparse;
pub use stepwise::Stepwise;

/// The most types that a mechanism takes.
pub const MAX_TYPES: usize = 1 << Sites::MAX_SITES;

/// The most types for which [`dense`] writes out the matrix.
pub const MAX_DENSE_TYPES: usize = 4096;

/// The matrix of any mechanism, with row = parent and column = offspring.
pub fn dense(mutation: &(impl Mutation + ?Sized)) -> Result<StochasticMatrix> {
    Error::check_size("types in a dense matrix", mutation.types(), MAX_DENSE_TYPES)?;
    let rows = (0..mutation.types()).map(|parent| {
        let mut row: Vec<f64> = Simplex::pure(mutation.types(), parent)?.into();
        mutation.offspring(&mut row);
        Ok(row)
    });
    StochasticMatrix::new(&rows.collect::<Result<Vec<_>>>()?)
}

#[inline]
fn check_probability(what: &str, value: f64) -> Result<()> {
    if (0.0..=1.0).contains(&value) {
        Ok(())
    } else {
        Err(Error::value(what, value, "from 0 to 1"))
    }
}

/// The chance of a faithful copy, given the total chance of `mutations` ways to mutate.
fn fidelity(total: f64, mutations: usize) -> Option<f64> {
    (total <= 1.0 + f64::EPSILON * mutations as f64).then(|| (1.0 - total).max(0.0))
}

/// Turns each type's largest log term, and its sum of terms relative to that one, into the log of its sum.
fn join_logs(logs: &mut [f64], peaks: &[f64]) {
    evo_core::simd::ln_in_place(logs);
    add(logs, peaks);
}
