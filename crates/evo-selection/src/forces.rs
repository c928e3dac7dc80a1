use evo_core::{Error, Fitness, LogSimplex, Mutation, Order, Result};

/// What happens to a population in a generation: selection, and perhaps mutation.
///
/// Read as inference, this is a likelihood, and perhaps the transitions of a hidden Markov model.
#[derive(Clone, Copy)]
pub struct Forces<'a> {
    /// What selects.
    pub fitness: &'a (dyn Fitness + Sync),
    /// What mutates, if anything does.
    pub mutation: Option<&'a dyn Mutation>,
    /// Which of the two comes first.
    pub order: Order,
}

impl<'a> Forces<'a> {
    /// Selection alone.
    pub fn new(fitness: &'a (dyn Fitness + Sync)) -> Self {
        Self { fitness, mutation: None, order: Order::default() }
    }

    /// Adds mutation.
    pub fn with_mutation(self, mutation: &'a dyn Mutation, order: Order) -> Self {
        Self { mutation: Some(mutation), order, ..self }
    }

    /// Runs one generation, counted from 0, and returns the log mean fitness.
    pub(crate) fn step(&self, generation: usize, population: &mut LogSimplex) -> Result<f64> {
        self.around(population, |population| {
            population.reweight(&self.fitness.log_fitness(generation, population)?)
        })
    }

    /// Mutates a population before or after `select`.
    pub(crate) fn around<T>(
        &self,
        population: &mut LogSimplex,
        select: impl FnOnce(&mut LogSimplex) -> Result<T>,
    ) -> Result<T> {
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

impl<'a, F: Fitness + Sync> From<&'a F> for Forces<'a> {
    fn from(fitness: &'a F) -> Self {
        Self::new(fitness)
    }
}
