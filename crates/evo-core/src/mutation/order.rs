use crate::{Fitness, LogSimplex, Mutation, Result};

/// Which of selection and mutation comes first in a generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Order {
    /// The replicator-mutator. Read as inference, the population is the prediction of the next state.
    #[default]
    SelectFirst,
    /// The mutator-replicator. Read as inference, the population is the filtered distribution of the state.
    MutateFirst,
}

impl Order {
    /// Takes a population through a generation, counted from 0, and returns its log mean fitness.
    ///
    /// Fitness sees the frequencies that selection acts on, which in [`Self::MutateFirst`] are those after mutation.
    pub fn step(
        self,
        population: &mut LogSimplex,
        mutation: &(impl Mutation + ?Sized),
        fitness: &(impl Fitness + ?Sized),
        generation: usize,
    ) -> Result<f64> {
        self.around(population, mutation, |population| {
            let selected = population.reweight(&fitness.log_fitness(generation, population)?);
            selected.map_err(|error| error.in_generation(generation + 1))
        })
    }

    /// Mutates a population before or after `select`, for those who measure something during selection.
    pub fn around<T>(
        self,
        population: &mut LogSimplex,
        mutation: &(impl Mutation + ?Sized),
        select: impl FnOnce(&mut LogSimplex) -> Result<T>,
    ) -> Result<T> {
        if self == Self::MutateFirst {
            population.mutate(mutation)?;
        }
        let measured = select(population)?;
        if self == Self::SelectFirst {
            population.mutate(mutation)?;
        }
        Ok(measured)
    }
}
