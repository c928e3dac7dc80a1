//! Populations of a fixed, finite size, in which chance has a say.

mod binomial;
mod census;
mod ensemble;
mod fixation;
mod individuals;
pub(crate) mod multinomial;
mod pair;
mod pair_ensemble;
mod standing;
mod stationary;
mod wright_fisher;

pub use census::{Census, Replicate};
pub use ensemble::{Ensemble, Founders, Replicates};
pub use fixation::Fixation;
pub use pair::{FinitePair, PairFixation};
pub use stationary::Stationary;

use evo_core::{Error, LogSimplex, Reason, Result, Simplex};

use crate::Forces;

/// How one generation of a finite population becomes the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
pub enum Process {
    /// All individuals are replaced at once, by a sample from what an infinite population would become.
    ///
    /// Read as inference, this is the bootstrap particle filter.
    #[default]
    #[doc(alias("particle filter", "resampling", "sequential Monte Carlo"))]
    WrightFisher,
    /// A parent is drawn in proportion to fitness, and its offspring, which may mutate, replaces anyone at random.
    /// A generation is as many births as there are individuals.
    Moran,
    /// An individual mutates or, failing that, looks at another and copies it with probability f′ / (f + f′).
    /// A generation is as many such turns as there are individuals.
    ///
    /// In a game this is Fermi's rule: fitness is exponential, at intensity 1 unless the payoff has its own.
    #[doc(alias("Fermi", "pairwise comparison"))]
    #[cfg_attr(feature = "serde", serde(alias = "fermi"))]
    Imitation,
}

/// The size of a population, and the way in which it turns over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Drift {
    /// The number of individuals.
    #[doc(alias = "particles")]
    pub size: usize,
    /// How they are replaced.
    pub process: Process,
    /// Whether an individual counts itself among its partners in a game. Under Wright-Fisher it always does.
    pub self_interaction: bool,
}

impl Default for Drift {
    fn default() -> Self {
        Self { size: 100, process: Process::default(), self_interaction: false }
    }
}

impl Drift {
    /// The largest Wright-Fisher population.
    pub const MAX_SIZE: u64 = 1_000_000_000_000;

    /// The largest population that is followed individual by individual, or count by count.
    pub const MAX_INDIVIDUALS: usize = 10_000_000;

    fn meets_itself(self) -> bool {
        self.self_interaction || self.process == Process::WrightFisher
    }
}

/// A [`Forces`] acting on a finite population: simulated, or solved exactly.
#[derive(Clone, Copy)]
pub struct FinitePopulation<'a> {
    model: Forces<'a>,
    types: usize,
    drift: Drift,
}

impl<'a> FinitePopulation<'a> {
    /// The most types for which every pair is worked out.
    pub const MAX_PAIRED_TYPES: usize = 1024;

    /// A population of this many types under a [`Forces`], or under a fitness alone.
    pub fn new(model: impl Into<Forces<'a>>, types: usize, drift: Drift) -> Result<Self> {
        let model = model.into();
        Error::check_size("types", types, Replicates::MAX_COUNTS)?;
        model.check_types(types)?;
        if drift.process == Process::WrightFisher {
            let limit = Drift::MAX_SIZE.try_into().unwrap_or(usize::MAX);
            Error::check_size("individuals", drift.size, limit)?;
        } else if drift.size < 2 {
            return Err(Error::value("the size", drift.size as f64, "at least 2 in this process"));
        } else {
            Error::check_size("individuals", drift.size, Drift::MAX_INDIVIDUALS)?;
        }
        Ok(Self { model, types, drift })
    }

    fn size(&self) -> f64 {
        self.drift.size as f64
    }

    /// Exact results need a fitness that is the same in every generation. A closure is taken at generation 0.
    fn check_solvable(&self) -> Result<()> {
        if self.model.fitness.generations().is_some() {
            return Err(Reason::Unsupported.error(
                "a changing environment has no exact fixation or stationary distribution; simulate it instead",
            ));
        }
        Ok(())
    }

    /// For each type of parent, the probability of each type of offspring.
    fn mutation_rows(&self) -> Option<Vec<Vec<f64>>> {
        let mutation = self.model.mutation?;
        let offspring = |parent| {
            let mut row = vec![0.0; self.types];
            row[parent] = 1.0;
            mutation.offspring(&mut row);
            row
        };
        Some((0..self.types).map(offspring).collect())
    }
}

fn log_frequencies(counts: impl Into<Vec<f64>>) -> Result<LogSimplex> {
    Ok(Simplex::from_weights(counts)?.to_log())
}
