//! Where a finite population spends its time in the long run.

use evo_core::stationary::{Chain, MAX_BAND};
use evo_core::{Error, LogSimplex, Result, Simplex, log_add_exp, parallel};

use super::{Drift, FinitePopulation, Fixation, Process, log_frequencies};
use crate::compositions::Compositions;

/// The stationary distribution over every composition of a finite population.
#[derive(Clone, Debug, PartialEq)]
pub struct Stationary {
    pub(super) compositions: Compositions,
    pub(super) log_probabilities: LogSimplex,
}

impl Stationary {
    /// The most compositions. The chain's band must also fit in [`MAX_BAND`].
    pub const MAX_COMPOSITIONS: usize = 2_000_000;

    /// The most compositions under Wright-Fisher, where each can follow any other.
    pub const MAX_WRIGHT_FISHER_COMPOSITIONS: usize = 4096;

    /// The count of each type, for each composition.
    pub fn compositions(&self) -> std::slice::Chunks<'_, u32> {
        self.compositions.iter()
    }

    /// The log probability of each composition.
    pub fn log_probabilities(&self) -> &LogSimplex {
        &self.log_probabilities
    }

    /// Each type's mean frequency.
    pub fn mean(&self) -> Result<Simplex> {
        let mut totals = vec![0.0; self.compositions.types];
        for (counts, weight) in self.compositions().zip(self.log_probabilities.to_simplex().iter())
        {
            totals
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, &count)| *sum += weight * f64::from(count));
        }
        Simplex::from_weights(totals)
    }

    pub(super) fn check_size(total: usize, longest_move: usize, is_dense: bool) -> Result<()> {
        let limit =
            if is_dense { Self::MAX_WRIGHT_FISHER_COMPOSITIONS } else { Self::MAX_COMPOSITIONS };
        Error::check_size("compositions of the population", total, limit)?;
        let band = total.saturating_mul(longest_move);
        Error::check_size("numbers in the band of the chain", band, MAX_BAND)
    }
}

impl Drift {
    /// The number of compositions, and how far among them one replacement can lead.
    pub(super) fn chain_shape(self, types: usize) -> [usize; 2] {
        [types, types - 1].map(|types| Compositions::count(types, self.size))
    }
}

impl FinitePopulation<'_> {
    /// The log of the share of time for which each type holds the whole population, as mutation becomes rare.
    ///
    /// The model's mutation gives only the relative rates. Without one, every mutation is equally likely.
    #[doc(alias("small mutation limit", "SML", "origin-fixation"))]
    pub fn rare_mutation(&self) -> Result<LogSimplex> {
        self.rare_mutation_from(&self.fixations()?)
    }

    /// [`Self::rare_mutation`], for those who already have the [`Self::fixations`].
    pub fn rare_mutation_from(&self, fixations: &[Vec<Option<Fixation>>]) -> Result<LogSimplex> {
        for length in fixations.iter().map(Vec::len).chain([fixations.len()]) {
            Error::check_shape("the number of types in the fixations", self.types, length)?;
        }
        let rows = self.mutation_rows();
        let moves = |(resident, fates): (usize, &Vec<Option<Fixation>>)| {
            let sweep = |(mutant, fate): (usize, &Option<Fixation>)| {
                let arising =
                    rows.as_ref().map_or(1.0 / self.types as f64, |rows| rows[resident][mutant]);
                Some((mutant, arising.ln() + fate.as_ref()?.log_probability))
            };
            fates.iter().enumerate().filter_map(sweep).collect()
        };
        Chain::new(fixations.iter().enumerate().map(moves).collect())?.stationary()
    }

    /// The stationary distribution of the whole chain. One that is reducible, as without mutation, is an error.
    pub fn stationary(&self) -> Result<Stationary> {
        self.check_solvable()?;
        Error::check_size("types", self.types, Self::MAX_PAIRED_TYPES)?;
        let is_dense = self.drift.process == Process::WrightFisher;
        let [total, longest_move] = self.drift.chain_shape(self.types);
        Stationary::check_size(total, longest_move, is_dense)?;
        let compositions = Compositions::new(self.types, self.drift.size);
        let chain = Chain::new(self.moves(&compositions)?)?;
        Ok(Stationary { log_probabilities: chain.stationary()?, compositions })
    }

    /// From each composition, the log probability of each that can follow it.
    pub(super) fn moves(&self, compositions: &Compositions) -> Result<Vec<Moves>> {
        let is_dense = self.drift.process == Process::WrightFisher;
        let identity = |own| (0..self.types).map(|other| f64::from(own == other)).collect();
        let rows = self.mutation_rows().unwrap_or_else(|| (0..self.types).map(identity).collect());
        let log_rows: Vec<Vec<f64>> =
            rows.iter().map(|row| row.iter().map(|entry| entry.ln()).collect()).collect();
        let log_ways =
            if is_dense { compositions.log_orderings(self.drift.size) } else { Vec::new() };
        let moves = |counts: &[u32]| match is_dense {
            true => self.resamplings(counts, compositions, &log_ways),
            false => self.replacements(counts, compositions, &log_rows),
        };
        let some = |counts: &[u32]| counts.chunks(self.types).map(moves).collect::<Vec<_>>();
        let links = parallel::map(compositions.counts.chunks(128 * self.types), some);
        links.into_iter().flatten().collect()
    }

    fn resamplings(&self, counts: &[u32], all: &Compositions, log_ways: &[f64]) -> Result<Moves> {
        let mut expected = log_frequencies(as_floats(counts))?;
        self.model.step(0, &mut expected)?;
        let log_mass = |(next, ways): (&[u32], &f64)| {
            let drawn = next.iter().zip(expected.iter()).filter(|&(&count, _)| count > 0);
            ways + drawn.map(|(&count, log)| f64::from(count) * log).sum::<f64>()
        };
        Ok(all.counts.chunks(self.types).zip(log_ways).map(log_mass).enumerate().collect())
    }

    fn replacements(
        &self,
        counts: &[u32],
        all: &Compositions,
        log_rows: &[Vec<f64>],
    ) -> Result<Moves> {
        let floats = as_floats(counts);
        let (log_fitness, shares) = (self.log_fitness(0, &floats)?, log_frequencies(&floats[..])?);
        let mut offspring = shares.clone();
        if self.drift.process == Process::Moran {
            offspring.reweight(&log_fitness)?;
            if let Some(mutation) = self.model.mutation {
                offspring.mutate(mutation)?;
            }
        }
        let among_others = (self.size() / (self.size() - 1.0)).ln();
        let arrival = |old: usize, new: usize| {
            if self.drift.process == Process::Moran {
                return offspring[new];
            }
            let against = log_fitness[old] - log_fitness[new];
            let copying =
                if against.is_nan() { f64::NEG_INFINITY } else { -log_add_exp(0.0, against) };
            log_add_exp(
                log_rows[old][new],
                log_rows[old][old] + shares[new] + among_others + copying,
            )
        };
        let mut moves = Vec::with_capacity(self.types * (self.types - 1).min(self.drift.size));
        let mut next = counts.to_vec();
        for old in (0..self.types).filter(|&old| counts[old] > 0) {
            next[old] -= 1;
            for new in (0..self.types).filter(|&new| new != old) {
                next[new] += 1;
                moves.push((all.rank(&next), shares[old] + arrival(old, new)));
                next[new] -= 1;
            }
            next[old] += 1;
        }
        Ok(moves)
    }
}

pub(super) type Moves = Vec<(usize, f64)>;

pub(super) fn as_floats(counts: &[u32]) -> Vec<f64> {
    counts.iter().copied().map(f64::from).collect()
}
