use evo_core::{Error, Fitness, Mutation, Order, Result, Simplex};

use super::MutatorReplicator;

/// A whole run: where a population starts, what selects it, how it mutates, and for how long.
///
/// Read as inference, this is a hidden Markov model with its observations. Unlike one, it takes any mechanism
/// at its natural cost, and fitness that depends on the frequencies.
#[derive(Clone, Copy)]
pub struct Evolution<'a> {
    /// The population before the first generation.
    pub initial: &'a Simplex,
    /// The fitness of each type in each generation.
    pub fitness: &'a (dyn Fitness + Sync),
    /// The mechanism of mutation.
    pub mutation: &'a dyn Mutation,
    /// Which of the two acts first.
    pub order: Order,
    /// The length of the run.
    pub generations: usize,
}

impl Evolution<'_> {
    /// The most generations in a result that has an entry for each.
    pub const MAX_GENERATIONS: usize = 5_000_000;

    /// The most generations × types in a result that has a population for each generation.
    pub const MAX_CELLS: usize = 1 << 25;

    /// The log of the population's growth, in constant memory. It is `-inf` if the population dies out.
    ///
    /// Read as inference, this is the log likelihood of the observations.
    pub fn log_evidence(&self) -> Result<f64> {
        let mut population = MutatorReplicator::in_order(self.initial, self.mutation, self.order)?;
        match (0..self.generations).map(|_| population.step(self.fitness)).sum() {
            Err(Error::Extinction { .. }) => Ok(f64::NEG_INFINITY),
            total => total,
        }
    }

    pub(super) fn check_history(generations: usize, cells_in_each: usize) -> Result<()> {
        Error::check_size("generations", generations, Self::MAX_GENERATIONS)?;
        let cells = generations.saturating_mul(cells_in_each);
        Error::check_size("numbers in the history of the population", cells, Self::MAX_CELLS)
    }
}
