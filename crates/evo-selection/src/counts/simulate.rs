//! Counts drawn from a known truth, or from a fitted model.

use evo_core::random::{Random, pick, stream};
use evo_core::{Error, Result, Simplex};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};

use super::drift;
use super::model::FitnessModel;
use super::noise::{Growth, Noise, check_dispersion};
use super::table::{Counts, MAX_CELLS, MAX_COUNT, Record};
use crate::finite::multinomial::Multinomial;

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
    /// φ, where a count that expects μ gains the variance φ μ²: in each sample, a gamma factor multiplies each abundance.
    pub abundance_noise: f64,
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
            abundance_noise: 0.0,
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
        Error::check_non_negative("the noise of abundances", &[self.abundance_noise])?;
        check_dispersion(self.dispersion)?;
        let growth = Growth {
            base: self.dispersion,
            coefficient: self.abundance_noise,
            exponent: 1.0,
            degrees_of_freedom: 0.0,
        };
        let noise = Noise {
            pearson: self.dispersion,
            growth: (self.abundance_noise > 0.0).then_some(growth),
            ..Noise::MULTINOMIAL
        };
        let mut population = Simplex::from_weights(self.initial.clone())?.to_log();
        let (mut rates, mut now) = (self.rates.clone(), self.samples[0].0);
        let mut sampler = Multinomial::default();
        let mut draw = |&(time, size): &(f64, u64)| {
            let elapsed = time - std::mem::replace(&mut now, time);
            Error::check_each("the size of a sample", &[size as f64], "at most 1e12", |size| {
                size <= MAX_COUNT
            })?;
            Error::check_non_negative("the time between samples", &[elapsed])?;
            population.reweight(&rates.iter().map(|rate| rate * elapsed).collect::<Vec<_>>())?;
            if self.wander > 0.0 {
                let deviation = (self.wander * elapsed).sqrt();
                rates
                    .iter_mut()
                    .for_each(|rate| *rate += deviation * rng.sample::<f64, _>(StandardNormal));
            }
            let frequencies = population.to_simplex();
            Ok((overdispersed(&mut sampler, &frequencies, size as f64, noise, rng), frequencies))
        };
        self.samples.iter().map(&mut draw).collect()
    }
}

impl FitnessModel {
    /// Draws individuals, spread over the groups and times as the fitted counts were, and with their dispersion.
    ///
    /// With drift, each group drifts anew.
    pub fn sample(&self, individuals: u64, seed: u64) -> Result<Counts> {
        let rng = &mut stream(seed, 0);
        Error::check_size(
            "individuals",
            usize::try_from(individuals).unwrap_or(usize::MAX),
            MAX_COUNT as usize,
        )?;
        let paths = &self.0.trajectories;
        let totals: Vec<f64> = paths.iter().flat_map(|path| &path.totals).copied().collect();
        let (mut sampler, mut records) = (Multinomial::default(), Vec::new());
        let mut sizes = sampler.draw(individuals as f64, totals, rng).into_iter();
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
                    &mut sampler,
                    &frequencies,
                    size,
                    self.0.fit.noise(),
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

/// Dirichlet-multinomial counts, of abundances that each have a gamma factor if the dispersion grows.
fn overdispersed(
    sampler: &mut Multinomial,
    frequencies: &[f64],
    size: f64,
    noise: Noise,
    rng: &mut Random,
) -> Vec<f64> {
    let mut weights = frequencies.to_vec();
    if let Some(growth) = noise.growth {
        let size = size.max(1.0);
        jostle(&mut weights, |share| growth.excess(size * share) / size, rng);
    }
    let dispersion = noise.base();
    if dispersion > 1.0 {
        jostle(&mut weights, |_| (dispersion - 1.0) / (size - dispersion), rng);
    }
    sampler.draw(size, weights, rng)
}

/// Replaces each weight by a gamma draw, whose mean is its share and whose variance is that times its `scale`.
///
/// A sample can vary at most as much as its size, when it is all of one type.
fn jostle(weights: &mut [f64], scale: impl Fn(f64) -> f64, rng: &mut Random) {
    let total: f64 = weights.iter().sum();
    let shares: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
    for (weight, &share) in weights.iter_mut().zip(&shares) {
        let scale = scale(share);
        *weight = Gamma::new(share / scale, scale).map_or(0.0, |gamma| rng.sample(gamma));
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        weights[pick(&shares, rng.random())] = 1.0;
    }
}
