//! Frequencies and rates at any time, with their variances.

use evo_core::{LogSimplex, Result, simd};
use nalgebra::{DMatrix, DVector};

use super::block::Block;
use super::prior::{Prior, Reading, lag};
use super::{Course, expect};
use crate::counts::variance::{Odds, differences};
use crate::counts::zero::median;

/// A course with its covariance.
pub(in crate::counts) struct Posterior<'a> {
    course: &'a Course,
    prior: Prior<'a>,
    blocks: Vec<Block>,
}

impl Course {
    pub fn posterior(&self) -> Result<Posterior<'_>> {
        let expected = |region| {
            let mut table = self.log_abundances(region);
            expect(&mut table, region);
            table
        };
        let expected: Vec<_> = self.groups.iter().map(expected).collect();
        let prior = self.prior()?;
        let blocks = self.blocks(&prior.proper_precision(), &expected, |block| block)?;
        Ok(Posterior { course: self, prior, blocks })
    }

    /// The population at a time, in the group at this position among [`Self::groups`].
    pub fn population(&self, position: usize, time: f64) -> Result<LogSimplex> {
        self.population_under(&self.prior()?, position, self.rescaled(time))
    }

    fn population_under(&self, prior: &Prior, position: usize, time: f64) -> Result<LogSimplex> {
        let time = prior.damped(time);
        self.population_by(&prior.level_at(time), position, time)
    }

    fn population_by(&self, reading: &Reading, position: usize, time: f64) -> Result<LogSimplex> {
        let departures = &self.groups[position].departures;
        let log = |(common, [level, rate]): (f64, &[f64; 2])| common + level + rate * lag(time);
        LogSimplex::from_log_weights(
            &self.read(reading).zip(departures).map(log).collect::<Vec<_>>(),
        )
    }

    fn read(&self, reading: &Reading) -> impl Iterator<Item = f64> {
        self.curves
            .chunks(self.knots.len())
            .map(|curve| simd::dot(curve, reading.weights.as_slice()))
    }
}

impl Posterior<'_> {
    /// A group's population at a time, and the variance of each type's log odds.
    ///
    /// The trend may fade or last, so the odds are those of one that fades, and the gap to the other adds to the variance.
    pub fn odds(&self, position: usize, time: f64) -> Result<(Odds, DVector<f64>)> {
        let time = self.course.rescaled(time);
        let reading = self.prior.level_at(time);
        let lasting = Odds::new(self.course.population_by(&reading, position, time)?)?;
        let covariance = self.covariance(&reading, Some((position, lag(time))));
        let of_logs = covariance.relative_to(&lasting.frequencies);
        let variances = lasting.variances(of_logs, |contrast| covariance.times(contrast));
        let fading = Odds::new(self.course.population_under(&self.prior, position, time)?)?;
        let gaps = lasting.log_odds - &fading.log_odds;
        Ok((fading, variances + gaps.component_mul(&gaps)))
    }

    /// Each type's rate at a time, relative to the zero, with its variance.
    pub fn rates(&self, time: f64) -> Vec<[f64; 2]> {
        let (course, reading) = (self.course, self.prior.rate_at(self.course.rescaled(time)));
        let rates: Vec<f64> = course.read(&reading).collect();
        let origin = median(course.zero.iter().map(|&row| rates[row]));
        let mut zero = DVector::zeros(rates.len());
        course.zero.iter().for_each(|&row| zero[row] = (course.zero.len() as f64).recip());
        let variances = self.covariance(&reading, None).relative_to(&zero);
        let in_units = |(rate, variance): (&f64, &f64)| {
            [(rate - origin) / course.span(), variance / course.span().powi(2)]
        };
        rates.iter().zip(&variances).map(in_units).collect()
    }

    fn covariance(&self, reading: &Reading, departure: Option<(usize, f64)>) -> Covariance {
        let mut blocks =
            self.blocks.iter().map(|block| block.covariance_of(&reading.weights, departure));
        let leaders = blocks.next().unwrap_or_default();
        let others =
            std::iter::repeat_n(0.0, leaders.nrows()).chain(blocks.map(|single| single[0]));
        let independent =
            DVector::from_iterator(self.course.types.len(), others).add_scalar(reading.variance);
        Covariance { leaders, independent }
    }
}

/// A covariance between all types: a diagonal, plus a dense corner for the leaders.
struct Covariance {
    leaders: DMatrix<f64>,
    independent: DVector<f64>,
}

impl Covariance {
    fn times(&self, x: &DVector<f64>) -> DVector<f64> {
        let (mut product, leaders) = (self.independent.component_mul(x), self.leaders.nrows());
        product.rows_mut(0, leaders).gemv(1.0, &self.leaders, &x.rows(0, leaders), 1.0);
        product
    }

    /// The variance of each type's value less the mean of all under these weights.
    fn relative_to(&self, weights: &DVector<f64>) -> DVector<f64> {
        let mut variances = self.independent.clone();
        variances.iter_mut().zip(&self.leaders.diagonal()).for_each(|(sum, own)| *sum += own);
        let covariances = self.times(weights);
        differences(&variances, &covariances, covariances.dot(weights))
    }
}
