//! Collectives whose members pool their payoff.

use evo_core::fitness::Series;
use evo_core::{Error, LogSimplex, Result, Table};

use super::{Structure, rivals};
use crate::{JointPopulation, Level, Levels};

/// A partition of the types into collectives. A type on its own is free.
#[doc(alias = "partition")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grouping(Vec<Vec<usize>>);

impl Grouping {
    /// Takes the members of each collective, out of `types` types. A type that is not listed stays free.
    pub fn new(types: usize, collectives: &[impl AsRef<[usize]>]) -> Result<Self> {
        Error::check_size("types", types, crate::MAX_CELLS)?;
        let mut free = vec![true; types];
        for &member in collectives.iter().flat_map(AsRef::as_ref) {
            if !free.get_mut(member).is_some_and(std::mem::take) {
                let requirement = format!("below {types}, and listed once");
                return Err(Error::value("a member of a collective", member as f64, requirement));
            }
        }
        let listed = collectives.iter().map(|members| members.as_ref().to_vec());
        let alone = (0..types).filter(|&member| free[member]).map(|member| vec![member]);
        let mut groups: Vec<_> =
            listed.filter(|members| !members.is_empty()).chain(alone).collect();
        groups.iter_mut().for_each(|members| members.sort_unstable());
        groups.sort_unstable();
        Ok(Self(groups))
    }

    /// The members of each group, in order. A free type is a group of one.
    pub fn groups(&self) -> &[Vec<usize>] {
        &self.0
    }
}

impl Structure<Series> {
    /// The structure in which the members of each collective share their payoff equally.
    ///
    /// Each then has the collective's mean fitness, which freezes its composition, times `synergy`. A synergy of 1
    /// is mere pooling, and one below 1 is a cost of living together. Free types keep their fitness.
    pub fn pooled(&self, grouping: &Grouping, synergy: f64) -> Result<Self> {
        let payoffs = Payoffs::new(self, synergy)?;
        let types = grouping.groups().iter().map(Vec::len).sum();
        Error::check_shape("the number of types in the grouping", self.initial.len(), types)?;
        let mut rows: Vec<Vec<f64>> = self.fitness.logs().map(<[f64]>::to_vec).collect();
        for members in grouping.groups() {
            let pools = members.iter().map(|&member| payoffs.alone(member));
            let Some(pool) = pools.reduce(|pool, member| pool.joined(&member)) else { continue };
            if pool.members > 1 && pool.log_abundance().is_finite() {
                for (row, log_fitness) in rows.iter_mut().zip(payoffs.log_fitness(&pool)) {
                    members.iter().for_each(|&member| row[member] = log_fitness);
                }
            }
        }
        Ok(Self { initial: self.initial.clone(), fitness: Series::from_logs(&rows)? })
    }

    /// This structure, the grouped one, and a free one with the same `types`, as one population and its fitness.
    ///
    /// Its outer level is `structure`, with the types `free` and `grouped`.
    pub fn beside(
        &self,
        free: &Self,
        share: f64,
        types: Level,
    ) -> Result<(JointPopulation, Series)> {
        Error::check_shape("the number of free types", self.initial.len(), free.initial.len())?;
        let levels = Levels::new([Level::new("structure", ["free", "grouped"]), types])?;
        let shares = rivals(share)?;
        let parts = [&free.initial, &self.initial].into_iter().zip(shares.iter());
        let weights: Vec<f64> =
            parts.flat_map(|(part, share)| part.iter().map(move |own| own * share)).collect();
        let rows = free.fitness.logs().zip(self.fitness.logs());
        let rows: Vec<Vec<f64>> = rows.map(|(free, grouped)| [free, grouped].concat()).collect();
        Ok((JointPopulation::new(levels, &weights)?, Series::from_logs(&rows)?))
    }
}

/// What each type can bring to a pool.
pub(super) struct Payoffs<'a> {
    initial: LogSimplex,
    fitness: &'a Series,
    log_synergy: f64,
}

/// A set of types that share their payoff.
#[derive(Clone)]
pub(super) struct Pool {
    members: usize,
    /// The log of their abundance, and then of their abundance × fitness in each generation.
    logs: Vec<f64>,
}

impl<'a> Payoffs<'a> {
    pub fn new(free: &'a Structure<Series>, synergy: f64) -> Result<Self> {
        Error::check_positive("the synergy", &[synergy])?;
        Error::check_shape(
            "the number of fitness values",
            free.initial.len(),
            free.fitness.types(),
        )?;
        Ok(Self {
            initial: free.initial.to_log(),
            fitness: &free.fitness,
            log_synergy: synergy.ln(),
        })
    }

    pub fn alone(&self, member: usize) -> Pool {
        let log_fitness = [0.0].into_iter().chain(self.fitness.logs().map(|row| row[member]));
        Pool { members: 1, logs: log_fitness.map(|log| log + self.initial[member]).collect() }
    }

    /// The log of the pool's descendants after the last generation: its part of the evidence.
    pub fn log_descendants(&self, pool: &Pool) -> f64 {
        match pool.log_abundance() {
            f64::NEG_INFINITY => f64::NEG_INFINITY,
            start => start + self.log_fitness(pool).sum::<f64>(),
        }
    }

    fn log_fitness(&self, pool: &Pool) -> impl Iterator<Item = f64> {
        let log_synergy = if pool.members > 1 { self.log_synergy } else { 0.0 };
        let start = pool.log_abundance();
        pool.logs[1..].iter().map(move |log| log - start + log_synergy)
    }
}

impl Pool {
    fn log_abundance(&self) -> f64 {
        self.logs[0]
    }

    pub fn joined(&self, other: &Self) -> Self {
        let mut table = Table::new(2, self.logs.len());
        for (line, pool) in [self, other].into_iter().enumerate() {
            table.line_mut(line)[..pool.logs.len()].copy_from_slice(&pool.logs);
        }
        let mut logs = vec![0.0; table.rows()];
        table.reweight_rows(&vec![0.0; logs.len()], &mut logs);
        logs.truncate(self.logs.len());
        Self { members: self.members + other.members, logs }
    }
}
