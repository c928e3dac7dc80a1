//! A model of rows that come in groups: what it says about data, and how it is fitted.

mod exact;
mod fast;
mod fitting;
mod pass;
mod sinks;
mod sizes;
mod starts;

use evo_core::{Error, Observations, Result, Simplex, StochasticMatrix};
use evo_fit::{Distributions, Family, Sample};

use crate::{JointPopulation, Level, Levels};
use sinks::{Scores, Shares};

/// Types of collective, each with its own composition of shared types of individual.
///
/// Each group of rows is one collective, and each row an individual of it, whose fitness is the family's
/// likelihood. The groups are the sequences of the [`Observations`]. Read as inference, this is multilevel latent
/// class analysis. A pass over the data holds one group at a time on each thread.
#[doc(alias("multilevel latent class", "hierarchical mixture", "mixture of mixtures"))]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Hierarchy<F> {
    weights: Simplex,
    compositions: StochasticMatrix,
    family: F,
}

/// What the data say at both levels.
#[derive(Clone, Debug, PartialEq)]
pub struct Posterior {
    /// For each group, the probability of each type of collective.
    pub groups: Distributions,
    /// For each row, the probability of each type of individual, given all the rows of its group.
    pub rows: Distributions,
}

/// Groups of rows drawn from a [`Hierarchy`].
#[derive(Clone, Debug)]
pub struct GroupedSample {
    /// The rows, with a sequence for each group.
    pub observations: Observations,
    /// The type of collective of each group.
    pub collectives: Vec<usize>,
    /// The type of individual of each row.
    pub types: Vec<usize>,
}

impl<F: Family> Hierarchy<F> {
    /// Takes each type of collective's share of the groups, and its row of shares of the family's types.
    pub fn new(
        weights: impl Into<Vec<f64>>,
        compositions: StochasticMatrix,
        family: F,
    ) -> Result<Self> {
        let weights = Simplex::new(weights)?;
        let (collectives, types) = (compositions.rows().len(), compositions.columns());
        let what = "the number of compositions (one for each collective)";
        Error::check_shape(what, weights.len(), collectives)?;
        let what = "the number of types of individual in a composition";
        Error::check_shape(what, family.types(), types)?;
        Ok(Self { weights, compositions, family })
    }

    /// Each type of collective's share of the groups.
    pub fn weights(&self) -> &Simplex {
        &self.weights
    }

    /// A row for each type of collective, with its shares of the types of individual.
    pub fn compositions(&self) -> &StochasticMatrix {
        &self.compositions
    }

    /// The densities of the types of individual: their fitness.
    pub fn family(&self) -> &F {
        &self.family
    }

    /// The prior of one row, as a population with the levels `collective` and `individual`.
    pub fn to_population(&self) -> Result<JointPopulation> {
        let rows = self.weights.iter().zip(self.compositions.rows());
        let joint: Vec<f64> =
            rows.flat_map(|(weight, row)| row.iter().map(move |share| weight * share)).collect();
        let collectives = Level::new("collective", 0..self.weights.len());
        let individuals = Level::new("individual", 0..self.family.types());
        JointPopulation::new(Levels::new([collectives, individuals])?, &joint)
    }

    /// The types of collective that account for none of this many groups. They keep their compositions.
    pub fn dead_collectives(&self, groups: usize) -> Vec<usize> {
        const DEAD_SIZE: f64 = 0.05;
        let is_dead = |&index: &usize| self.weights[index] * (groups as f64) < DEAD_SIZE;
        (0..self.weights.len()).filter(is_dead).collect()
    }

    /// The total log likelihood: the log evidence.
    #[doc(alias = "score")]
    pub fn log_likelihood(&self, data: &Observations) -> Result<f64> {
        Ok(self.group_log_likelihoods(data)?.iter().sum())
    }

    /// Each group's log likelihood.
    pub fn group_log_likelihoods(&self, data: &Observations) -> Result<Vec<f64>> {
        let pieces = self.pass(data, Scores::default)?;
        Ok(pieces.into_iter().flat_map(|piece| piece.sink.0).collect())
    }

    /// The posterior of each group and of each row.
    #[doc(alias("responsibilities", "predict_proba", "infer"))]
    pub fn posterior(&self, data: &Observations) -> Result<Posterior> {
        let (groups, mut of_groups) = (data.ends().len(), Vec::new());
        let rows = Distributions::filled(data.rows(), self.family.types(), |rows| {
            let mut rest = rows;
            for piece in self.pass(data, Shares::default)? {
                let Shares { groups, rows } = piece.sink;
                rest.split_off_mut(..rows.len()).unwrap_or_default().copy_from_slice(&rows);
                of_groups.extend(groups);
            }
            Ok(())
        })?;
        let groups = Distributions::filled(groups, self.weights.len(), |groups| {
            groups.copy_from_slice(&of_groups);
            Ok(())
        })?;
        Ok(Posterior { groups, rows })
    }

    /// Draws groups with these numbers of rows.
    pub fn sample(&self, lengths: &[usize], seed: u64) -> Result<GroupedSample> {
        let rows = lengths.iter().fold(0, |rows: usize, &length| rows.saturating_add(length));
        let (mut collectives, mut collective, mut left) = (Vec::new(), 0, 0);
        let mut groups = lengths.iter().filter(|&&length| length > 0);
        let Sample { observations, types } = Sample::draw(&self.family, rows, seed, |rng| {
            if left == 0 {
                (collective, left) =
                    (self.weights.sample(rng), groups.next().map_or(1, |&rows| rows));
                collectives.push(collective);
            }
            left -= 1;
            self.compositions[collective].sample(rng)
        })?;
        Ok(GroupedSample { observations: observations.with_lengths(lengths)?, collectives, types })
    }
}

evo_core::deserialize_checked! {
    Hierarchy<F: Family> { weights: Simplex, compositions: StochasticMatrix, family: F }
        => Self::new(weights, compositions, family)
}
