//! Counts drawn from a known truth, or from a fitted model.

use evo_core::random::{Random, pick};
use evo_core::{Error, Result, Simplex};
use rand::RngExt;
use rand_distr::{Binomial, Gamma, StandardNormal};

use super::drift;
use super::model::Model;
use super::table::{Counts, MAX_CELLS, MAX_COUNT, Record};

/// Types that compete under known rates, and the way in which they are sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// The abundances at the first time, as any non-negative weights.
    pub initial: Vec<f64>,
    /// Each type's log fitness in a unit of time.
    pub rates: Vec<f64>,
    /// The time and the size of each sample, in order of time.
    pub samples: Vec<(f64, u64)>,
    /// How many times more the counts vary than a multinomial's. Above 1 they are Dirichlet-multinomial.
    pub dispersion: f64,
    /// The variance that each rate gains in a unit of time, in a random step after each sample.
    pub wander: f64,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            initial: Vec::new(),
            rates: Vec::new(),
            samples: Vec::new(),
            dispersion: 1.0,
            wander: 0.0,
        }
    }
}

impl Sweep {
    /// Draws a row of counts for each sample, and returns them with the true frequencies.
    pub fn simulate(&self, rng: &mut Random) -> Result<(Vec<Vec<f64>>, Vec<Simplex>)> {
        Error::check_size(
            "cells (times × types)",
            self.samples.len().saturating_mul(self.rates.len()),
            MAX_CELLS,
        )?;
        Error::check_finite("the rate of type", &self.rates)?;
        Error::check_non_negative("the wander", &[self.wander])?;
        Error::check_each("the dispersion", &[self.dispersion], "at least 1", |x| x >= 1.0)?;
        let mut population = Simplex::from_weights(self.initial.clone())?.to_log();
        let (mut rates, mut now) = (self.rates.clone(), self.samples[0].0);
        let mut draw = |&(time, size): &(f64, u64)| {
            let elapsed = time - std::mem::replace(&mut now, time);
            Error::check_non_negative("the time between samples", &[elapsed])?;
            population.reweight(&rates.iter().map(|rate| rate * elapsed).collect::<Vec<_>>())?;
            if self.wander > 0.0 {
                let deviation = (self.wander * elapsed).sqrt();
                rates
                    .iter_mut()
                    .for_each(|rate| *rate += deviation * rng.sample::<f64, _>(StandardNormal));
            }
            let frequencies = population.to_simplex();
            Ok((overdispersed(&frequencies, size, self.dispersion, rng), frequencies))
        };
        self.samples.iter().map(&mut draw).collect()
    }
}

impl Model {
    /// Draws individuals, spread over the groups and times as the fitted counts were, and with their dispersion.
    ///
    /// With drift, each group drifts anew.
    pub fn sample(&self, individuals: u64, rng: &mut Random) -> Result<Counts> {
        Error::check_size(
            "individuals",
            usize::try_from(individuals).unwrap_or(usize::MAX),
            MAX_COUNT as usize,
        )?;
        let paths = &self.0.trajectories;
        let totals: Vec<f64> = paths.iter().flat_map(|path| &path.totals).copied().collect();
        let (mut sizes, mut records) =
            (multinomial(&totals, individuals, rng).into_iter(), Vec::new());
        for path in paths {
            let drifted = self
                .0
                .drift
                .as_ref()
                .map(|drift| drift::walk(self, drift, path, rng))
                .transpose()?;
            for (at, (&time, size)) in path.times.iter().zip(&mut sizes).enumerate() {
                let frequencies = match &drifted {
                    Some(second) => vec![1.0 - second[at], second[at]],
                    None => path.at(time)?.to_simplex().into(),
                };
                let drawn = path.types.iter().zip(overdispersed(
                    &frequencies,
                    size as u64,
                    self.0.fit.dispersion,
                    rng,
                ));
                let record =
                    |(&type_index, count)| Record { group: path.group, time, type_index, count };
                records.extend(drawn.map(record).filter(|record| record.count > 0.0));
            }
        }
        let types = self.0.types.iter().map(|estimate| estimate.name.clone()).collect();
        let groups = self.0.groups.iter().map(|group| group.name.clone()).collect();
        Counts::from_records(types, groups, records.iter().copied())
    }
}

pub(super) fn binomial(size: u64, probability: f64, rng: &mut Random) -> u64 {
    Binomial::new(size, probability.clamp(0.0, 1.0)).map_or(0, |binomial| rng.sample(binomial))
}

/// Dirichlet-multinomial counts. A sample can vary at most as much as its size, when it is all of one type.
fn overdispersed(frequencies: &[f64], size: u64, dispersion: f64, rng: &mut Random) -> Vec<f64> {
    if dispersion == 1.0 {
        return multinomial(frequencies, size, rng);
    }
    let concentration = (size as f64 - dispersion) / (dispersion - 1.0);
    let draw = |frequency: &f64| {
        Gamma::new(concentration * frequency, 1.0).map_or(0.0, |gamma| rng.sample(gamma))
    };
    let mut weights: Vec<f64> = frequencies.iter().map(draw).collect();
    if weights.iter().all(|&weight| weight == 0.0) {
        weights[pick(frequencies, rng.random())] = 1.0;
    }
    multinomial(&weights, size, rng)
}

/// From the last type to the first, so that the weight that remains is a sum and not a difference.
fn multinomial(weights: &[f64], mut size: u64, rng: &mut Random) -> Vec<f64> {
    let mut sum = 0.0;
    let mut counts: Vec<f64> = weights
        .iter()
        .map(|weight| {
            sum += weight;
            weight / sum
        })
        .collect();
    for cell in counts.iter_mut().rev() {
        let count = binomial(size, *cell, rng);
        (*cell, size) = (count as f64, size - count);
    }
    counts
}
