//! A hierarchical population, held as its joint table.

mod frozen;
mod mutation;
mod tiles;
mod units;

use std::borrow::Cow;

use evo_core::simd::add;
use evo_core::{Error, Fitness, LogSimplex, Mutation, Result, Simplex};

use crate::Levels;
use crate::factor::Factor;
use mutation::mutate_level;
use tiles::Tiles;

/// Individuals in collectives, in collectives of collectives, to any depth.
///
/// Each cell of the joint table has one type at every level, and its abundance counts individuals. Read as
/// inference, this is the joint distribution of the latent variables of a hierarchical model.
#[doc(alias("joint distribution", "hierarchical population", "multilevel selection"))]
#[derive(Clone, Debug, PartialEq)]
pub struct JointPopulation {
    levels: Levels,
    tiles: Tiles,
}

impl JointPopulation {
    /// Takes a non-negative weight for each cell, such as its number of individuals.
    pub fn new(levels: Levels, weights: &[f64]) -> Result<Self> {
        levels.check_table("abundances", &levels.all(), weights.len())?;
        Self::from_log_weights(levels, &Simplex::from_weights(weights)?.to_log())
    }

    /// Takes the log of a weight for each cell.
    pub fn from_log_weights(levels: Levels, log_weights: &[f64]) -> Result<Self> {
        levels.check_table("abundances", &levels.all(), log_weights.len())?;
        Ok(Self { tiles: Tiles::new(levels.sizes(), log_weights)?, levels })
    }

    /// The levels.
    pub fn levels(&self) -> &Levels {
        &self.levels
    }

    /// The abundance of each cell.
    pub fn joint(&self) -> Result<Simplex> {
        Ok(self.tiles.joint()?.to_simplex())
    }

    /// The abundances of the types at each level. The [`Simplex::mode`] of each is that level's fittest unit.
    ///
    /// Read as inference, these are the marginals.
    #[doc(alias = "marginals")]
    pub fn abundances(&self) -> Result<Vec<Simplex>> {
        self.tiles.marginals()
    }

    /// The type at each level that selection has made most abundant. Together they need not be the commonest cell.
    ///
    /// Read as inference, these are the maximum a posteriori estimates, level by level.
    #[doc(alias("MAP", "mode"))]
    pub fn fittest(&self) -> Result<Vec<usize>> {
        Ok(self.abundances()?.iter().map(Simplex::mode).collect())
    }

    /// The log fitness of each cell in a generation, counted from 0. The types of `fitness` are the cells.
    pub fn log_fitness<'a>(
        &self,
        fitness: &'a (impl Fitness + ?Sized),
        generation: usize,
    ) -> Result<Cow<'a, [f64]>> {
        let logs = if fitness.depends_on_frequencies() {
            fitness.log_fitness(generation, &*self.tiles.joint()?)?
        } else {
            fitness.log_fitness(generation, &LogSimplex::from_log_weights(&[0.0])?)?
        };
        self.check_cells("fitness values", &logs)?;
        Ok(logs)
    }

    /// Applies the selection of a generation, counted from 0, and returns the log mean fitness.
    ///
    /// Read as inference, this is Bayes' rule, and the result is the log evidence of the observation.
    /// Extinction leaves the population as it was. A `fitness` that yields NaN may leave it partly selected.
    #[doc(alias("reweight", "bayes", "update"))]
    pub fn select(&mut self, fitness: &(impl Fitness + ?Sized), generation: usize) -> Result<f64> {
        let log_fitness = self.log_fitness(fitness, generation)?;
        self.tiles
            .reweight(&log_fitness)
            .map_err(|error| error.in_generation(generation.saturating_add(1)))
    }

    /// Changes the type at one level, and keeps those at all others.
    ///
    /// At a level of collectives, this is a collective changing its type, or individuals migrating. Read as
    /// inference, it is the transition of one latent variable.
    #[doc(alias("migrate", "predict"))]
    pub fn mutate(&mut self, level: usize, mutation: &(impl Mutation + ?Sized)) -> Result<()> {
        self.levels.check_table("types in the mutation", &[level], mutation.types())?;
        let mut logs = self.tiles.logs();
        mutate_level(&mut logs, &self.levels.sizes()[level..], mutation);
        self.tiles = Tiles::new(self.levels.sizes(), &logs)?;
        Ok(())
    }

    pub(crate) fn table(&self) -> Factor {
        Factor { over: self.levels.all(), logs: self.tiles.logs() }
    }

    /// The table times the fitness, before it is normalized.
    fn offspring(&self, log_fitness: &[f64]) -> Result<Factor> {
        self.check_cells("fitness values", log_fitness)?;
        Error::check_each("log fitness", log_fitness, "finite or -inf", |log| log < f64::INFINITY)?;
        let mut table = self.table();
        add(&mut table.logs, log_fitness);
        Ok(table)
    }

    fn check_cells(&self, what: &str, values: &[f64]) -> Result<()> {
        self.levels.check_table(what, &self.levels.all(), values.len())
    }
}
