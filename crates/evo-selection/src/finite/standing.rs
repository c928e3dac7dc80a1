//! The fitness of individuals in a finite population, where a game's partners are the other individuals.

use std::borrow::Cow;

use evo_core::fitness::{self, Payoff};
use evo_core::{Error, Result};

use super::{FinitePopulation, Process, log_frequencies};

/// A game as a finite population plays it.
#[derive(Clone, Copy)]
pub(super) struct Contest<'a> {
    rows: &'a [Vec<f64>],
    /// 1 if an individual does not meet itself, and otherwise 0.
    excluded: f64,
    per_partner: f64,
    /// Whether a score is a log fitness, or a fitness.
    pub(super) in_logs: bool,
}

impl<'a> Contest<'a> {
    fn new(game: &'a Payoff, population: &FinitePopulation) -> Self {
        let drift = population.drift;
        let excluded = f64::from(!drift.meets_itself());
        Self {
            rows: game.rows(),
            excluded,
            per_partner: game.intensity().unwrap_or(1.0) / (population.size() - excluded),
            in_logs: game.intensity().is_some() || drift.process == Process::Imitation,
        }
    }

    /// What one more individual of the type `other` adds to the score of `own`.
    pub(super) fn gain(&self, own: usize, other: usize) -> f64 {
        self.rows[own][other] * self.per_partner
    }

    /// The score of an individual, from the types in the population with their counts.
    pub(super) fn score(&self, own: usize, counts: impl Iterator<Item = (usize, f64)>) -> f64 {
        let row = &self.rows[own];
        let total: f64 = counts.map(|(other, count)| row[other] * count).sum();
        (total - self.excluded * row[own]) * self.per_partner
    }

    /// The log fitness that a type's score gives.
    pub(super) fn log_fitness(&self, own: usize, score: f64) -> Result<f64> {
        if self.in_logs {
            return Ok(score);
        }
        if score < 0.0 {
            let mut scores = vec![0.0; self.rows.len()];
            scores[own] = score;
            fitness::check(&scores)?;
        }
        Ok(score.ln())
    }
}

impl<'a> FinitePopulation<'a> {
    pub(super) fn contest(&self) -> Option<Contest<'a>> {
        self.model.fitness.game().map(|game| Contest::new(game, self))
    }

    /// Each type's log fitness at these counts. It means nothing for a type that is absent.
    pub(super) fn log_fitness(&self, generation: usize, counts: &[f64]) -> Result<Cow<'a, [f64]>> {
        let Some(contest) = self.contest() else {
            let is_exponential = self.drift.process == Process::Imitation;
            if let Some(logs) =
                self.model.fitness.in_groups(counts, self.drift.meets_itself(), is_exponential)
            {
                return Ok(logs?.into());
            }
            let logs = self.model.fitness.log_fitness(generation, &log_frequencies(counts)?)?;
            Error::check_shape("the number of fitness values", self.types, logs.len())?;
            return Ok(logs);
        };
        let log_fitness = |own: usize| match counts[own] {
            0.0 => Ok(f64::NEG_INFINITY),
            _ => contest.log_fitness(own, contest.score(own, counts.iter().copied().enumerate())),
        };
        (0..self.types).map(log_fitness).collect()
    }
}
