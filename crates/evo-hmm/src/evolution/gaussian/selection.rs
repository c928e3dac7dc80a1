//! Selection on one independent direction of the environment at a time, which needs no inverse.

use std::f64::consts::TAU;

use evo_core::Result;
use evo_core::whitening::root_and_inverse;
use fearless_simd::Simd;
use nalgebra::DMatrix;

use super::algebra::{add_outer, combine_rows, dot};
use super::{GaussianFitness, singular_fitness};

/// A population this much wider than fitness loses digits when it narrows. Joseph's form restores them.
const MUCH_WIDER: f64 = 8.0;

/// The fitness of some columns of the environment, recombined so that each has unit width and is independent.
#[derive(Clone, Debug)]
pub(super) struct Directions {
    columns: Vec<usize>,
    /// Column i holds the weights that make direction i from the environment.
    whitening: DMatrix<f64>,
    /// Column i holds the weights that make direction i from the traits.
    expression: DMatrix<f64>,
    log_peak: f64,
}

/// How the mean responds to each direction. It depends on the covariance, and not on the environment's values.
#[derive(Clone, Debug, Default)]
pub(super) struct Response {
    gains: Vec<f64>,
    precisions: Vec<f64>,
    log_peak: f64,
}

impl Directions {
    /// Leaving out a column's row and column of R marginalizes it exactly.
    pub fn new(fitness: &GaussianFitness, present: &[bool]) -> Result<Self> {
        let columns: Vec<usize> = (0..present.len()).filter(|&column| present[column]).collect();
        let covariance = fitness.covariance.select_rows(&columns).select_columns(&columns);
        let (root, whitening) =
            root_and_inverse(covariance, 0.0).map_err(|_| singular_fitness())?;
        Ok(Self {
            expression: (&whitening * fitness.expression.select_rows(&columns)).transpose(),
            whitening: whitening.transpose(),
            log_peak: -(0..columns.len())
                .map(|index| root[(index, index)].ln() + TAU.ln() / 2.0)
                .sum::<f64>(),
            columns,
        })
    }

    /// Narrows the covariance, and records the response of the mean.
    #[inline(always)]
    pub fn select_covariance<S: Simd>(
        &self,
        simd: S,
        covariance: &mut [f64],
        response: &mut Response,
        spare: &mut [f64],
    ) {
        let traits = spare.len();
        response.gains.resize(self.columns.len() * traits, 0.0);
        response.precisions.clear();
        response.log_peak = self.log_peak;
        for index in 0..self.columns.len() {
            let direction = &self.expression.as_slice()[index * traits..][..traits];
            let gain = &mut response.gains[index * traits..][..traits];
            combine_rows(simd, spare, direction, covariance);
            let variance = 1.0 + dot(simd, spare, direction);
            let precision = variance.recip();
            for (gain, shared) in gain.iter_mut().zip(spare.iter_mut()) {
                (*gain, *shared) = (*shared * precision, -*shared);
            }
            add_outer(simd, covariance, spare, gain);
            if variance > MUCH_WIDER {
                combine_rows(simd, spare, direction, covariance);
                spare.iter_mut().zip(&*gain).for_each(|(left, gain)| *left = gain - *left);
                add_outer(simd, covariance, gain, spare);
            }
            response.precisions.push(precision);
            response.log_peak -= variance.ln() / 2.0;
        }
    }

    /// Moves the mean, and returns the log mean fitness.
    #[inline(always)]
    pub fn select_mean<S: Simd>(
        &self,
        simd: S,
        mean: &mut [f64],
        response: &Response,
        environment: &[f64],
    ) -> f64 {
        let (traits, count) = (mean.len(), self.columns.len());
        let mut squares = 0.0;
        for (index, precision) in response.precisions.iter().enumerate() {
            let weights =
                self.whitening.as_slice()[index * count..][..=index].iter().zip(&self.columns);
            let optimum: f64 = weights.map(|(weight, &column)| weight * environment[column]).sum();
            let lag =
                optimum - dot(simd, mean, &self.expression.as_slice()[index * traits..][..traits]);
            add_outer(simd, mean, &[lag], &response.gains[index * traits..][..traits]);
            squares += lag * lag * precision;
        }
        response.log_peak - squares / 2.0
    }
}
