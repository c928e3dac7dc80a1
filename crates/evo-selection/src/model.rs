use evo_core::{Error, Fitness, LogSimplex, Mutation, Order, Result};

/// What happens to a population in a generation: selection, and perhaps mutation.
///
/// Read as inference, this is a likelihood, and perhaps the transitions of a hidden Markov model.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// What selects.
    pub fitness: &'a (dyn Fitness + Sync),
    /// What mutates, if anything does.
    pub mutation: Option<&'a dyn Mutation>,
    /// Which of the two comes first.
    pub order: Order,
}

impl<'a> Model<'a> {
    /// Selection alone.
    pub fn new(fitness: &'a (dyn Fitness + Sync)) -> Self {
        Self { fitness, mutation: None, order: Order::default() }
    }

    /// Adds mutation.
    pub fn with_mutation(self, mutation: &'a dyn Mutation, order: Order) -> Self {
        Self { mutation: Some(mutation), order, ..self }
    }

    /// Runs one generation, counted from 0, and returns the log mean fitness.
    ///
    /// `selected` sees the population straight after selection, with the log fitness and its log mean.
    pub(crate) fn step(
        &self,
        generation: usize,
        population: &mut LogSimplex,
        selected: impl FnOnce(&LogSimplex, &[f64], f64),
    ) -> Result<f64> {
        let select = |population: &mut LogSimplex| {
            let log_fitness = self.fitness.log_fitness(generation, population)?;
            let log_mean = population
                .reweight(&log_fitness)
                .map_err(|error| error.in_generation(generation + 1))?;
            selected(population, &log_fitness, log_mean);
            Ok(log_mean)
        };
        match self.mutation {
            Some(mutation) => self.order.around(population, mutation, select),
            None => select(population),
        }
    }

    pub(crate) fn check_types(&self, types: usize) -> Result<()> {
        if let Some(game) = self.fitness.game() {
            Error::check_shape("the number of types in the game", types, game.rows().len())?;
        }
        self.mutation.map_or(Ok(()), |mutation| {
            Error::check_shape("the number of types in the mutation", types, mutation.types())
        })
    }
}

impl<'a, F: Fitness + Sync> From<&'a F> for Model<'a> {
    fn from(fitness: &'a F) -> Self {
        Self::new(fitness)
    }
}
