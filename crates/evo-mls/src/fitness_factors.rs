//! Fitness as a product of parts, each of which depends on a few levels.

use std::borrow::Cow;

use evo_core::{Error, Fitness, LogSimplex, Result};

use crate::Levels;
use crate::factor::Factor;

/// A product of [`Fitness`] values, each over some of the levels.
///
/// A part that depends on frequencies, such as a game, is played within each unit of the levels outside its
/// own: a game among individuals within each collective, a game among the outermost collectives in the whole
/// population. Read as inference, each part is the likelihood of one observed node of a Bayesian network.
#[doc(alias("evidence", "potential", "within-group game"))]
pub struct FitnessFactors {
    levels: Levels,
    parts: Vec<(Vec<usize>, Box<dyn Fitness>)>,
}

impl FitnessFactors {
    /// No selection: every fitness is 1.
    pub fn new(levels: &Levels) -> Self {
        Self { levels: levels.clone(), parts: Vec::new() }
    }

    /// Multiplies by a fitness whose types are the cells of a table over these levels.
    pub fn times(mut self, over: &[usize], fitness: impl Fitness + 'static) -> Result<Self> {
        Error::check_size("levels for the fitness to depend on", over.len(), usize::MAX)?;
        self.levels.cells_over(over)?;
        self.parts.push((over.to_vec(), Box::new(fitness)));
        Ok(self)
    }

    pub(crate) fn check_levels(&self, levels: &Levels) -> Result<()> {
        Error::check_shape("the number of levels of the fitness", levels.len(), self.levels.len())?;
        (0..levels.len()).try_for_each(|level| {
            levels.check_table("types of the fitness", &[level], self.levels.sizes()[level])
        })
    }

    /// Each part's table in a generation. `marginal` gives the population over any levels.
    pub(crate) fn factors(
        &self,
        generation: usize,
        marginal: impl Fn(&[usize]) -> Result<Factor>,
    ) -> Result<Vec<Factor>> {
        let unused = LogSimplex::from_log_weights(&[0.0])?;
        let factor = |(over, fitness): &(Vec<usize>, Box<dyn Fitness>)| {
            let among = |players: &LogSimplex| {
                let logs = fitness.log_fitness(generation, players)?;
                self.levels.check_table("fitness values", over, logs.len())?;
                Error::check_each("log fitness", &logs, "finite or -inf", |log| {
                    log < f64::INFINITY
                })?;
                Ok(logs.into_owned())
            };
            if !fitness.depends_on_frequencies() {
                return Ok(Factor { over: over.clone(), logs: among(&unused)? });
            }
            let outermost = over.iter().copied().min().unwrap_or(0);
            let units = marginal(&(0..outermost).chain(over.iter().copied()).collect::<Vec<_>>())?;
            let (width, mut logs) = (self.levels.cells_over(over)?, Vec::new());
            for players in units.rows(width) {
                logs.extend(players.map_or_else(|| Ok(vec![0.0; width]), |unit| among(&unit))?);
            }
            Ok(Factor { over: units.over, logs })
        };
        self.parts.iter().map(factor).collect()
    }
}

impl Fitness for FitnessFactors {
    fn log_fitness(&self, generation: usize, population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        let (levels, all) = (&self.levels, self.levels.all());
        if let [(over, fitness)] = &self.parts[..]
            && *over == all
        {
            return fitness.log_fitness(generation, population);
        }
        let factors = self.factors(generation, |kept| {
            levels.check_table("cells", &all, population.len())?;
            Ok(Factor { over: all.clone(), logs: population.to_vec() }.sum_onto(levels, kept))
        })?;
        Ok(Factor::product(levels, all, &factors)?.logs.into())
    }

    fn generations(&self) -> Option<usize> {
        self.parts.iter().filter_map(|(_, fitness)| fitness.generations()).min()
    }

    fn depends_on_frequencies(&self) -> bool {
        self.parts.iter().any(|(_, fitness)| fitness.depends_on_frequencies())
    }
}
