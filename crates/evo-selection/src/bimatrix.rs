//! Games between two populations, whose members meet only those of the other.

use evo_core::{Error, LogSimplex, Result, Simplex, StochasticMatrix};

use crate::flow::extent;
use crate::group_game::log_fitness;
use crate::{Flow, FlowOptions};

/// A game between two populations, such as hosts and parasites, with the mutation in each.
#[doc(alias("asymmetric game", "two populations", "coevolution"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Bimatrix {
    rows: [Vec<Vec<f64>>; 2],
    intensity: Option<f64>,
    mutation: [f64; 2],
}

impl Bimatrix {
    /// The most types in one population.
    pub const MAX_TYPES: usize = 1024;

    /// Takes each population's payoffs, with a row for each of its own types and a column for each of the other's.
    pub fn new(first: &[impl AsRef<[f64]>], second: &[impl AsRef<[f64]>]) -> Result<Self> {
        let rows: [Vec<Vec<f64>>; 2] = [
            first.iter().map(|row| row.as_ref().to_vec()).collect(),
            second.iter().map(|row| row.as_ref().to_vec()).collect(),
        ];
        for (own, name) in ["first", "second"].into_iter().enumerate() {
            Error::check_size("types", rows[own].len(), Self::MAX_TYPES)?;
            let what = format!(
                "the length of each row of the {name} population (one for each type of the other)"
            );
            for row in &rows[own] {
                Error::check_shape(&what, rows[1 - own].len(), row.len())?;
                Error::check_finite("payoff", row)?;
            }
        }
        Ok(Self { rows, intensity: None, mutation: [0.0; 2] })
    }

    /// Makes fitness exp(intensity × expected payoff). In continuous time it multiplies the rates.
    pub fn exponential(self, intensity: f64) -> Result<Self> {
        Error::check_non_negative("the selection intensity", &[intensity])?;
        Ok(Self { intensity: Some(intensity), ..self })
    }

    /// Sets, for each population, the chance that an offspring is of another type, of which all are equally likely.
    ///
    /// In continuous time this is the rate at which an individual changes its type.
    pub fn with_mutation(self, rates: [f64; 2]) -> Result<Self> {
        for rate in rates {
            Error::check_each("the rate of mutation", &[rate], "from 0 to 1", |rate| {
                (0.0..=1.0).contains(&rate)
            })?;
        }
        Ok(Self { mutation: rates, ..self })
    }

    /// The number of types in each population.
    pub fn types(&self) -> [usize; 2] {
        self.rows.each_ref().map(Vec::len)
    }

    /// The selection intensity, if fitness is exponential.
    pub fn intensity(&self) -> Option<f64> {
        self.intensity
    }

    /// The rate of mutation in each population.
    pub fn mutation(&self) -> [f64; 2] {
        self.mutation
    }

    pub(crate) fn rows(&self, own: usize) -> &[Vec<f64>] {
        &self.rows[own]
    }

    /// What each type of a population earns against the other, whose abundances need not sum to 1.
    pub(crate) fn expected(&self, own: usize, others: &[f64]) -> Vec<f64> {
        let total: f64 = others.iter().sum();
        let payoff = |row: &Vec<f64>| {
            row.iter().zip(others).map(|(gain, other)| gain * other).sum::<f64>() / total
        };
        self.rows[own].iter().map(payoff).collect()
    }

    /// The chance that a parent's offspring is of one given type, which is its own or not.
    pub(crate) fn inheritance(&self, own: usize, is_same: bool) -> f64 {
        match (self.rows[own].len() - 1, is_same) {
            (0, _) => 1.0,
            (_, true) => 1.0 - self.mutation[own],
            (others, false) => self.mutation[own] / others as f64,
        }
    }

    pub(crate) fn mutation_matrix(&self, own: usize) -> Result<StochasticMatrix> {
        let types = self.rows[own].len();
        let row = |parent| (0..types).map(|child| self.inheritance(own, parent == child)).collect();
        StochasticMatrix::new(&(0..types).map(row).collect::<Vec<Vec<f64>>>())
    }

    fn check(&self, lengths: [usize; 2]) -> Result<()> {
        (0..2).try_for_each(|own| {
            Error::check_shape("the number of frequencies", self.rows[own].len(), lengths[own])
        })
    }

    /// One generation of two infinite populations: selection against each other, and then mutation.
    pub fn step(&self, populations: &mut [LogSimplex; 2]) -> Result<()> {
        self.check(populations.each_ref().map(|population| population.len()))?;
        let before = populations.each_ref().map(LogSimplex::to_simplex);
        for (own, population) in populations.iter_mut().enumerate() {
            population
                .reweight(&log_fitness(self.expected(own, &before[1 - own]), self.intensity)?)?;
            if self.mutation[own] > 0.0 {
                let mut shares: Vec<f64> = population.to_simplex().into();
                self.mutate(own, &mut shares);
                *population = Simplex::from_weights(shares)?.to_log();
            }
        }
        Ok(())
    }

    /// Turns the frequencies of parents into those of their offspring.
    pub(crate) fn mutate(&self, own: usize, shares: &mut [f64]) {
        let [kept, gained] = [true, false].map(|is_same| self.inheritance(own, is_same));
        shares
            .iter_mut()
            .for_each(|share| *share = *share * kept + (1.0 - *share).max(0.0) * gained);
    }

    /// The change of each frequency for a unit of continuous time.
    pub fn velocity(&self, frequencies: &[Simplex; 2]) -> Result<[Vec<f64>; 2]> {
        self.check(frequencies.each_ref().map(|shares| shares.len()))?;
        Ok([0, 1].map(|own| {
            let shares = &frequencies[own];
            let mut mutated = shares.to_vec();
            self.mutate(own, &mut mutated);
            let rates = self.growth_rates(own, shares, &frequencies[1 - own]);
            shares
                .iter()
                .zip(rates)
                .zip(mutated)
                .map(|((share, rate), mutated)| share * rate + mutated - share)
                .collect()
        }))
    }

    /// Relative to their population's mean.
    fn growth_rates(
        &self,
        own: usize,
        shares: &[f64],
        others: &[f64],
    ) -> impl Iterator<Item = f64> + use<> {
        let payoffs = self.expected(own, others);
        let earned: f64 = payoffs.iter().zip(shares).map(|(payoff, share)| payoff * share).sum();
        let (mean, intensity) =
            (earned / shares.iter().sum::<f64>(), self.intensity.unwrap_or(1.0));
        payoffs.into_iter().map(move |payoff| intensity * (payoff - mean))
    }

    /// Follows two infinite populations in continuous time, and visits them at the end of each interval.
    pub fn follow<E: From<Error>>(
        &self,
        initial: &[Simplex; 2],
        span: &FlowOptions,
        mut visit: impl FnMut(f64, [Simplex; 2]) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.check(initial.each_ref().map(|shares| shares.len()))?;
        // The two are followed as one population, in which each keeps its half.
        let [first, second] = self.types();
        let intensity = self.intensity.unwrap_or(1.0);
        let rates = |shares: &[f64]| {
            let (own, other) = shares.split_at(first);
            self.growth_rates(0, own, other).chain(self.growth_rates(1, other, own)).collect()
        };
        let ranges = self.rows.iter().map(|rows| extent(rows.iter().flatten().copied()).1);
        let row = |parent: usize| -> Vec<f64> {
            let own = usize::from(parent >= first);
            let is_kin = |child: usize| (child >= first) == (parent >= first);
            (0..first + second)
                .map(|child| f64::from(is_kin(child)) * self.inheritance(own, parent == child))
                .collect()
        };
        let mutation = StochasticMatrix::new(&Vec::from_iter((0..first + second).map(row)))?;
        let mut flow =
            Flow::from_fn(first + second, rates).within(intensity * ranges.fold(0.0, f64::max));
        if self.mutation != [0.0; 2] {
            flow = flow.with_mutation_at_rate(&mutation, 1.0)?;
        }
        let mut orbit =
            flow.start(&Simplex::from_weights([&initial[0][..], &initial[1]].concat())?, span)?;
        while orbit.advance()?.is_some() {
            let (own, other) = orbit.frequencies().split_at(first);
            visit(orbit.time(), [Simplex::from_weights(own)?, Simplex::from_weights(other)?])?;
        }
        Ok(())
    }
}
