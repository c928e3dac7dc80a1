//! Selection on the factors: each level is reweighted within its parents, and passes its mean fitness up to them.

use evo_core::{Error, LogSimplex, Reason, Result};

use super::Factored;
use super::marginal::levels_beside;
use crate::FitnessFactors;
use crate::factor::{Factor, allow_extinction, same_log};

enum Outcome {
    Selected { compositions: Vec<(usize, Vec<LogSimplex>)>, log_mean_fitness: f64 },
    Thawed { level: usize, by: Vec<usize> },
}

impl Factored {
    /// Whether the population still follows its graph after the selection of a generation, counted from 0.
    pub fn is_preserved_by(&self, fitness: &FitnessFactors, generation: usize) -> Result<bool> {
        Ok(matches!(self.outcome(fitness, generation)?, Outcome::Selected { .. }))
    }

    /// Applies the selection of a generation, counted from 0, and returns the log mean fitness.
    ///
    /// It fails if the fitness does not preserve the graph. An error leaves the population as it was. Read as
    /// inference, this is belief propagation, and the result is the log evidence of the observations.
    #[doc(alias("reweight", "belief propagation"))]
    pub fn select(&mut self, fitness: &FitnessFactors, generation: usize) -> Result<f64> {
        match self.outcome(fitness, generation)? {
            Outcome::Selected { compositions, log_mean_fitness } => {
                compositions.into_iter().for_each(|(level, rows)| self.compositions[level] = rows);
                Ok(log_mean_fitness)
            }
            Outcome::Thawed { level, by } => Err(Reason::NotFactorable.error(format!(
                "selection does not preserve the graph: the composition of level {} comes to depend on more \
                 than its parents; add {} to them, or evolve the joint table",
                self.levels.names(&[level]),
                self.levels.names(&by),
            ))),
        }
    }

    fn outcome(&self, fitness: &FitnessFactors, generation: usize) -> Result<Outcome> {
        fitness.check_levels(&self.levels)?;
        let factors = fitness.factors(generation, |over| self.log_marginal(over))?;
        let mut queue = Queue::new(&self.graph.leaves_first);
        factors.into_iter().for_each(|factor| queue.push(factor));
        let mut compositions = Vec::new();
        for (turn, &level) in self.graph.leaves_first.iter().enumerate() {
            let acting = std::mem::take(&mut queue.waiting[turn]);
            if acting.is_empty() {
                continue;
            }
            let strangers = Vec::from_iter(levels_beside(&acting, &self.graph.family(level)));
            let contexts = [&self.graph.parents()[level][..], &strangers].concat();
            let (rows, log_means) = self.select_within(level, contexts, &acting)?;
            let rows = if strangers.is_empty() {
                Some(rows)
            } else {
                self.common_rows(level, &rows, &log_means, &queue)?
            };
            let Some(rows) = rows else { return Ok(Outcome::Thawed { level, by: strangers }) };
            compositions.push((level, rows));
            queue.push(log_means);
        }
        if queue.log_constant == f64::NEG_INFINITY {
            return Err(Error::Extinction { generation: Some(generation.saturating_add(1)) });
        }
        Ok(Outcome::Selected { compositions, log_mean_fitness: queue.log_constant })
    }

    /// The new composition and the log mean fitness of each cell of `contexts`, which start with the parents.
    fn select_within(
        &self,
        level: usize,
        contexts: Vec<usize>,
        acting: &[Factor],
    ) -> Result<(Vec<LogSimplex>, Factor)> {
        let fitness = Factor::product(&self.levels, [&contexts[..], &[level]].concat(), acting)?;
        let fitness = fitness.logs.chunks(self.levels.sizes()[level]);
        let before = &self.compositions[level];
        let copies = fitness.len() / before.len();
        let mut rows: Vec<LogSimplex> =
            before.iter().flat_map(|row| std::iter::repeat_n(row, copies)).cloned().collect();
        let select = |(row, fitness): (&mut LogSimplex, _)| allow_extinction(row.reweight(fitness));
        let logs = rows.iter_mut().zip(fitness).map(select).collect::<Result<_>>()?;
        Ok((rows, Factor { over: contexts, logs }))
    }

    /// One row for each unit of the parents, if all its contexts that survive agree on it.
    fn common_rows(
        &self,
        level: usize,
        rows: &[LogSimplex],
        log_means: &Factor,
        queue: &Queue,
    ) -> Result<Option<Vec<LogSimplex>>> {
        let copies = rows.len() / self.compositions[level].len();
        let among = |survivors: &Factor| -> Option<Vec<LogSimplex>> {
            let common = |(rows, logs): (&[LogSimplex], &[f64])| {
                let mut alive = rows.iter().zip(logs).filter(|(_, log)| log.is_finite());
                let first = alive.next().map_or(&rows[0], |(row, _)| row);
                let agrees =
                    |row: &LogSimplex| row.iter().zip(&**first).all(|(&a, &b)| same_log(a, b));
                alive.all(|(row, _)| agrees(row)).then(|| first.clone())
            };
            rows.chunks(copies).zip(survivors.logs.chunks(copies)).map(common).collect()
        };
        if let Some(rows) = among(log_means) {
            return Ok(Some(rows));
        }
        // The contexts that disagree may be empty, or be killed by the fitness that has yet to act.
        let pending = queue.waiting.iter().flatten().chain([log_means]).cloned().collect();
        Ok(among(&self.weighted_marginal(&log_means.over, pending)?))
    }
}

/// The fitness that has yet to act. Each factor waits for the turn of the first of its levels.
struct Queue {
    turn_of: Vec<usize>,
    waiting: Vec<Vec<Factor>>,
    log_constant: f64,
}

impl Queue {
    fn new(order: &[usize]) -> Self {
        let mut turn_of = vec![0; order.len()];
        order.iter().enumerate().for_each(|(turn, &level)| turn_of[level] = turn);
        Self { turn_of, waiting: vec![Vec::new(); order.len()], log_constant: 0.0 }
    }

    fn push(&mut self, factor: Factor) {
        match factor.over.iter().map(|&level| self.turn_of[level]).min() {
            Some(turn) => self.waiting[turn].push(factor),
            None => self.log_constant += factor.logs[0],
        }
    }
}
