use std::ops::Range;

use evo_core::simd::{dot, exp_m1, map_in_place};
use evo_core::{Error, Result, Simplex, parallel, random};
use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::landscape::{check_traits, gradient};
use crate::{Landscape, Variation};

const MUTANTS_IN_A_JOB: usize = 256;
const DRAWS_IN_A_JOB: usize = 1 << 14;

/// A finite population of mutants around their mean: what the gradient rule approximates.
///
/// Read as inference, these are the particles of importance sampling, or the samples of an evolution strategy.
#[derive(Clone, Debug)]
pub struct Cloud {
    population: Simplex,
    mean: DVector<f64>,
    /// A row for each mutant.
    deviations: DMatrix<f64>,
}

/// What one round of selection does to a [`Cloud`], beside what the gradient says it should.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The true change of each mean trait: Price's selection term.
    pub change: Vec<f64>,
    /// The cloud's covariance × the gradient of log fitness at its mean.
    pub predicted: Vec<f64>,
    /// The distance between the two, over the length of `change`, with each trait in standard deviations.
    pub relative_error: f64,
    /// The log of the cloud's mean fitness.
    pub log_mean_fitness: f64,
}

impl Cloud {
    /// The most mutants × traits.
    pub const MAX_CELLS: usize = 20_000_000;

    /// A cloud of given mutants, one to a row, with these abundances.
    pub fn new(mutants: &[impl AsRef<[f64]>], population: Simplex) -> Result<Self> {
        Error::check_shape("the number of mutants", population.len(), mutants.len())?;
        let traits = mutants[0].as_ref().len();
        for mutant in mutants {
            Error::check_shape("the number of traits", traits, mutant.as_ref().len())?;
            check_traits(mutant.as_ref())?;
        }
        let values = DMatrix::from_fn(mutants.len(), traits, |i, j| mutants[i].as_ref()[j]);
        let means = values.as_slice().chunks(mutants.len()).map(|column| population.mean(column));
        let mean = DVector::from_vec(means.collect::<Result<_>>()?);
        let deviations = values.map_with_location(|_, index, value| value - mean[index]);
        Ok(Self { population, mean, deviations })
    }

    /// Draws `size` normal mutants in opposite pairs, so that their mean is exactly `mean` and drift plays no part.
    pub fn sample(
        mean: &[f64],
        variation: &Variation,
        size: usize,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Self> {
        check_traits(mean)?;
        variation.check(mean.len())?;
        Error::check_each("the number of mutants", &[size as f64], "at least 2", |size| {
            size >= 2.0
        })?;
        Error::check_size("mutants", size, Self::MAX_CELLS / mean.len())?;
        let (seed, mut draws) = (rng.random(), vec![0.0; size / 2 * mean.len()]);
        parallel::for_each((0..).zip(draws.chunks_mut(DRAWS_IN_A_JOB)), |(index, draws)| {
            let mut rng = random::stream(seed, index);
            draws.fill_with(|| rng.sample(StandardNormal));
        });
        let halves = variation.correlate(DMatrix::from_vec(size / 2, mean.len(), draws));
        let mut deviations = Vec::with_capacity(size * mean.len());
        for half in halves.as_slice().chunks(size / 2) {
            deviations.extend_from_slice(half);
            deviations.extend(half.iter().map(|deviation| -deviation));
            deviations.resize(deviations.len() + size % 2, 0.0);
        }
        let deviations = DMatrix::from_vec(size, mean.len(), deviations);
        let mean = DVector::from_column_slice(mean);
        Ok(Self { population: Simplex::uniform(size)?, mean, deviations })
    }

    /// The same cloud, with every mutant `factor` times as far from the mean.
    pub fn scaled(&self, factor: f64) -> Result<Self> {
        Error::check_positive("the scale of a cloud", &[factor])?;
        Ok(Self { deviations: &self.deviations * factor, ..self.clone() })
    }

    /// The mean traits.
    pub fn mean(&self) -> &[f64] {
        self.mean.as_slice()
    }

    /// The mean traits after a response.
    pub fn mean_after(&self, response: &Response) -> Vec<f64> {
        self.mean.iter().zip(&response.change).map(|(mean, change)| mean + change).collect()
    }

    /// Selects the mutants once. One whose log fitness is NaN leaves no offspring.
    pub fn select(&self, landscape: &(impl Landscape + ?Sized)) -> Result<Response> {
        let mut fitness = self.log_fitness(landscape)?;
        let log_mean_fitness = self.population.to_log().reweight(&fitness)?;
        // Covariance ignores a constant, and without the 1 a narrow cloud keeps its digits.
        let jobs = fitness
            .chunks_mut(16 * MUTANTS_IN_A_JOB)
            .zip(self.population.chunks(16 * MUTANTS_IN_A_JOB));
        parallel::for_each(jobs, |(fitness, shares)| {
            for (fitness, &share) in fitness.iter_mut().zip(shares) {
                *fitness = if share > 0.0 { *fitness - log_mean_fitness } else { 0.0 };
            }
            dispatch!(Level::new(), simd => map_in_place(simd, fitness, #[inline(always)] |log| exp_m1(log.min(709.0))));
        });
        let widths = self.for_each_trait(|values| self.mean_product(values, values).sqrt());
        let slope = gradient(landscape.gradient(self.mean())?, landscape, self.mean(), &widths)?;
        // G × gradient is the selection term under the tangent plane, which needs no G.
        let tangent = &self.deviations * DVector::from_vec(slope);
        let [change, predicted] = [&fitness[..], tangent.as_slice()]
            .map(|fitness| self.for_each_trait(|values| self.mean_product(values, fitness)));
        let relative_error = relative_error(&change, &predicted, &widths);
        Ok(Response { change, predicted, relative_error, log_mean_fitness })
    }

    fn for_each_trait(&self, measure: impl Fn(&[f64]) -> f64 + Sync) -> Vec<f64> {
        let traits = self.deviations.as_slice().chunks(self.population.len());
        match self.population.len() > 64 * MUTANTS_IN_A_JOB {
            true => parallel::map(traits, measure),
            false => traits.map(measure).collect(),
        }
    }

    /// A covariance, when one of the two is centred already.
    fn mean_product(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut weighted = [0.0; MUTANTS_IN_A_JOB];
        let of_part = |part: Range<usize>| {
            let terms = self.population[part.clone()].iter().zip(&a[part.clone()]);
            weighted.iter_mut().zip(terms).for_each(|(cell, (share, value))| *cell = share * value);
            dot(&weighted, &b[part])
        };
        parallel::chunks(0..a.len(), MUTANTS_IN_A_JOB).map(of_part).sum()
    }

    fn log_fitness(&self, landscape: &(impl Landscape + ?Sized)) -> Result<Vec<f64>> {
        let jobs = parallel::chunks(0..self.population.len(), MUTANTS_IN_A_JOB);
        let parts = parallel::map(jobs, |mutants| {
            let mut traits = self.mean().to_vec();
            let evaluate = |mutant: usize| {
                let deviations =
                    self.deviations.as_slice()[mutant..].iter().step_by(self.population.len());
                for ((value, mean), deviation) in traits.iter_mut().zip(self.mean()).zip(deviations)
                {
                    *value = mean + deviation;
                }
                Ok(landscape.log_fitness(&traits)?.max(f64::NEG_INFINITY))
            };
            mutants.map(evaluate).collect::<Result<Vec<f64>>>()
        });
        Ok(parts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}

fn relative_error(change: &[f64], predicted: &[f64], widths: &[f64]) -> f64 {
    let (sizes, errors): (Vec<f64>, Vec<f64>) = (0..widths.len())
        .filter(|&index| widths[index] > 0.0)
        .map(|i| (change[i] / widths[i], (predicted[i] - change[i]) / widths[i]))
        .unzip();
    let error = dot(&errors, &errors);
    if error == 0.0 { 0.0 } else { (error / dot(&sizes, &sizes)).sqrt() }
}
