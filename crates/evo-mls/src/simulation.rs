//! Generation after generation of selection and mutation, on factors for as long as they hold.

use std::borrow::Cow;

use evo_core::{Mutation, Order, Reason, Result, Simplex};

use crate::{Factored, FitnessFactors, JointPopulation, Levels};

/// A hierarchical population, in either of its forms.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// The joint table.
    Table(JointPopulation),
    /// One composition for each level.
    Factored(Factored),
}

impl From<JointPopulation> for State {
    fn from(population: JointPopulation) -> Self {
        Self::Table(population)
    }
}

impl From<Factored> for State {
    fn from(population: Factored) -> Self {
        Self::Factored(population)
    }
}

impl State {
    /// The levels.
    pub fn levels(&self) -> &Levels {
        match self {
            Self::Table(table) => table.levels(),
            Self::Factored(factored) => factored.levels(),
        }
    }

    /// The abundances of the types at each level.
    pub fn abundances(&self) -> Result<Vec<Simplex>> {
        match self {
            Self::Table(table) => table.abundances(),
            Self::Factored(factored) => factored.abundances(),
        }
    }

    /// The joint table, which a factored population has to build.
    pub fn table(&self) -> Result<Cow<'_, JointPopulation>> {
        match self {
            Self::Table(table) => Ok(Cow::Borrowed(table)),
            Self::Factored(factored) => factored.to_population().map(Cow::Owned),
        }
    }

    /// Applies a step to the factors. If they cannot take it, and the table can be built, the table takes over.
    fn apply<T>(
        &mut self,
        on_factors: impl FnOnce(&mut Factored) -> Result<T>,
        on_table: impl FnOnce(&mut JointPopulation) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Table(table) => on_table(table),
            Self::Factored(factored) => match on_factors(factored) {
                Err(broken) if broken.reason() == Some(Reason::NotFactorable) => {
                    let mut table = factored.to_population().map_err(|_| broken)?;
                    let result = on_table(&mut table)?;
                    *self = Self::Table(table);
                    Ok(result)
                }
                other => other,
            },
        }
    }
}

/// A hierarchical population with the fitness and the mutation that act on it.
///
/// A factored population stays factored until a step breaks its graph, and then goes on as a table, so the result
/// is always exact. Read as inference, this is filtering in a hierarchical model.
#[doc(alias("replicator", "filter"))]
pub struct Simulation {
    state: State,
    fitness: FitnessFactors,
    mutations: Vec<(usize, Box<dyn Mutation>)>,
    order: Order,
    generation: usize,
    log_evidence: f64,
}

/// What one generation did to the mean of a trait.
#[derive(Clone, Debug, PartialEq)]
pub struct MeanChange {
    /// The selection between the units of each level, within those outside it.
    pub selection: Vec<f64>,
    /// The part that mutation made.
    pub transmission: f64,
}

impl MeanChange {
    /// The whole change of the mean.
    pub fn total(&self) -> f64 {
        self.selection.iter().sum::<f64>() + self.transmission
    }
}

impl Simulation {
    /// Starts a [`JointPopulation`] or a [`Factored`] one under selection alone.
    pub fn new(initial: impl Into<State>, fitness: FitnessFactors) -> Result<Self> {
        let (state, mutations, order) = (initial.into(), Vec::new(), Order::default());
        fitness.check_levels(state.levels())?;
        Ok(Self { state, fitness, mutations, order, generation: 0, log_evidence: 0.0 })
    }

    /// Adds mutation at a level.
    pub fn with_mutation(
        mut self,
        level: usize,
        mutation: impl Mutation + 'static,
    ) -> Result<Self> {
        self.state.levels().check_table("types in the mutation", &[level], mutation.types())?;
        self.mutations.push((level, Box::new(mutation)));
        Ok(self)
    }

    /// Sets whether selection or mutation comes first in each generation.
    pub fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The present population.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The number of generations run.
    pub fn generation(&self) -> usize {
        self.generation
    }

    /// The log of the population's growth so far: the log probability of the data so far.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// Runs one generation, and returns its log mean fitness.
    pub fn step(&mut self) -> Result<f64> {
        self.advance(|_| Ok(()))
    }

    /// Runs one generation, and shows `watch` the table and the log fitness of each cell as selection meets them.
    pub fn step_watching(
        &mut self,
        watch: impl FnOnce(&JointPopulation, &[f64]) -> Result<()>,
    ) -> Result<f64> {
        self.advance(|run| {
            let table = run.state.table()?;
            watch(&table, &table.log_fitness(&run.fitness, run.generation)?)
        })
    }

    /// [`Self::step_watching`], which also splits the change of a trait that has a value for each cell.
    pub fn step_with_price(
        &mut self,
        values: &[f64],
        watch: impl FnOnce(&JointPopulation, &[f64]) -> Result<()>,
    ) -> Result<(f64, MeanChange)> {
        let mean = |run: &Self| run.state.table()?.mean(values);
        let before = if self.mutations.is_empty() { None } else { Some(mean(self)?) };
        let mut change = MeanChange { selection: Vec::new(), transmission: 0.0 };
        let log_mean_fitness = self.step_watching(|table, log_fitness| {
            change.selection = table.price(log_fitness, values)?;
            watch(table, log_fitness)
        })?;
        if let Some(before) = before {
            change.transmission = mean(self)? - before - change.total();
        }
        Ok((log_mean_fitness, change))
    }

    fn advance(&mut self, before_selection: impl FnOnce(&Self) -> Result<()>) -> Result<f64> {
        if self.order == Order::MutateFirst {
            self.mutate()?;
        }
        let generation = self.generation;
        before_selection(self).map_err(|error| error.in_generation(generation + 1))?;
        let log_mean_fitness = self.state.apply(
            |factored| factored.select(&self.fitness, generation),
            |table| table.select(&self.fitness, generation),
        )?;
        if self.order == Order::SelectFirst {
            self.mutate()?;
        }
        self.generation += 1;
        self.log_evidence += log_mean_fitness;
        Ok(log_mean_fitness)
    }

    fn mutate(&mut self) -> Result<()> {
        self.mutations.iter().try_for_each(|(level, mutation)| {
            self.state.apply(
                |factored| factored.mutate(*level, &**mutation),
                |table| table.mutate(*level, &**mutation),
            )
        })
    }
}
