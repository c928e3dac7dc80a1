//! The balance of selection and mutation in a constant environment.

mod krylov;
mod perron;
mod squaring;

use evo_core::fitness::Constant;
use evo_core::{Error, Mutation, Result, Simplex, parallel, simd};
use perron::Growth;

/// The population that constant selection and mutation leave unchanged: the leading eigenvector of diag(f) K.
///
/// Read as inference, this is where the filter settles when every observation is the same. If the mechanism
/// keeps some types apart for ever, it is the equilibrium reached from equal abundances.
#[doc(alias("mutation-selection balance", "Perron", "equilibrium"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Quasispecies {
    /// The equilibrium before selection, which the replicator-mutator nears.
    pub frequencies: Simplex,
    /// The equilibrium after selection, which the mutator-replicator nears.
    pub selected: Simplex,
    /// The types of the distant ancestors of today's individuals. Read as inference, the smoothed distribution.
    pub ancestors: Simplex,
    /// Each type's share of the distant future for each individual: the right eigenvector.
    pub reproductive_values: Simplex,
    /// The log of the leading eigenvalue. Read as inference, the log evidence for each observation.
    pub log_mean_fitness: f64,
}

impl Quasispecies {
    /// Finds the equilibrium. Large mechanisms are only applied, never written out as a matrix.
    pub fn of(fitness: &Constant, mutation: &(impl Mutation + ?Sized)) -> Result<Self> {
        let logs = fitness.logs();
        Error::check_shape("the number of types in the mutation", logs.len(), mutation.types())?;
        let best = logs.iter().fold(f64::MIN, |best, log| log.max(best));
        let mut relative: Vec<f64> = logs.iter().map(|log| log - best).collect();
        simd::exp_in_place(&mut relative);
        let [left, right] = Growth { fitness: relative, mutation: &mutation }.leading_vectors()?;
        let frequencies = Simplex::from_weights(left)?;
        let reproductive_values = Simplex::from_weights(right)?;
        let (mut selected, mut ancestors) = (frequencies.to_log(), frequencies.to_log());
        let log_mean_fitness = selected.reweight(logs)?;
        ancestors.reweight(&reproductive_values.to_log())?;
        let (selected, ancestors) = (selected.to_simplex(), ancestors.to_simplex());
        Ok(Self { frequencies, selected, ancestors, reproductive_values, log_mean_fitness })
    }

    /// Finds the equilibrium at each mutation rate, and keeps what `summary` makes of it.
    #[doc(alias = "error threshold")]
    pub fn sweep<M: Mutation, T: Send>(
        fitness: &Constant,
        rates: &[f64],
        mechanism: impl Fn(f64) -> Result<M> + Sync,
        summary: impl Fn(Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        // A large problem uses the threads itself, and several at once would multiply its memory.
        let at_once = ((1 << 18) / fitness.logs().len()).clamp(1, 16);
        let solve = |&rate: &f64| summary(Self::of(fitness, &mechanism(rate)?)?);
        rates.chunks(at_once).flat_map(|rates| parallel::map(rates, solve)).collect()
    }

    /// The leading eigenvalue.
    pub fn mean_fitness(&self) -> f64 {
        self.log_mean_fitness.exp()
    }
}
