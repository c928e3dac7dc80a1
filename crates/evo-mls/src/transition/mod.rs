//! Transitions in individuality: a new level emerges when grouping raises the evidence.

mod pooling;
mod search;

use evo_core::{Error, Fitness, Result, Simplex};

use crate::factor::{allow_extinction, same_log};
pub use pooling::Grouping;
pub use search::{BestGrouping, MAX_EXHAUSTIVE_TYPES, MAX_SEARCH_TYPES};

/// One way to organize a population: its initial abundances, and the fitness that they meet.
///
/// Read as inference, this is a model, and a transition in individuality is model choice.
#[doc(alias("model", "model choice", "transition in individuality"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Structure<F> {
    /// The abundance of each type, or of each cell of a joint table.
    pub initial: Simplex,
    /// The fitness of each of them.
    pub fitness: F,
}

/// A grouped and a free structure in one population. Entry 0 is the start, and entry t follows generation t.
#[derive(Clone, Debug, PartialEq)]
pub struct Contest {
    /// The log of the grouped structure's growth over the free one's. Above 0, the new level is favoured.
    #[doc(alias = "Bayes factor")]
    pub log_bayes_factor: Vec<f64>,
    /// The grouped structure's share of the population: its posterior probability.
    pub grouped_share: Vec<f64>,
}

impl Contest {
    /// Whether the Bayes factor ends above 1, by more than rounding.
    pub fn favours_grouping(&self) -> bool {
        self.log_bayes_factor.last().is_some_and(|&log| log > 0.0 && !same_log(log, 0.0))
    }
}

impl<F: Fitness> Structure<F> {
    /// The log of the growth over these generations. It is `-inf` if the population dies out.
    ///
    /// Read as inference, this is the log evidence of the model.
    pub fn log_evidence(&self, generations: usize) -> Result<f64> {
        self.log_mean_fitness().take(generations).sum()
    }

    /// Lets this structure, the grouped one, compete with a free one, from a share between 0 and 1.
    pub fn compete(
        &self,
        free: &Structure<impl Fitness>,
        share: f64,
        generations: usize,
    ) -> Result<Contest> {
        let mut rivals = rivals(share)?.to_log();
        let mut contest = Contest { log_bayes_factor: vec![0.0], grouped_share: vec![share] };
        let growth = free.log_mean_fitness().zip(self.log_mean_fitness());
        let mut totals = [0.0; 2];
        for (generation, (free, grouped)) in growth.take(generations).enumerate() {
            let log_means = [free?, grouped?];
            rivals.reweight(&log_means).map_err(|error| error.in_generation(generation + 1))?;
            totals = [totals[0] + log_means[0], totals[1] + log_means[1]];
            contest.log_bayes_factor.push(totals[1] - totals[0]);
            contest.grouped_share.push(rivals[1].exp());
        }
        Ok(contest)
    }

    fn log_mean_fitness(&self) -> impl Iterator<Item = Result<f64>> {
        let mut population = self.initial.to_log();
        (0..).map(move |generation| {
            allow_extinction(
                population.reweight(&self.fitness.log_fitness(generation, &population)?),
            )
        })
    }
}

/// The free structure, then the grouped one.
fn rivals(share: f64) -> Result<Simplex> {
    Error::check_each("the grouped share", &[share], "from 0 to 1", |share| {
        (0.0..=1.0).contains(&share)
    })?;
    Simplex::from_weights([1.0 - share, share])
}
