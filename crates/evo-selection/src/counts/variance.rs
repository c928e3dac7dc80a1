//! The sampling variances of rates and frequencies, before any allowance for overdispersion.

use evo_core::{LogSimplex, Result};
use nalgebra::{DMatrix, DVector};

use super::information::{Block, Information};
use super::low_rank::{Covariance, inner_products, row_forms, row_products};
use super::trajectory::{Members, Trajectory};

/// 1 in one place, and 0 in the others.
fn unit(len: usize, index: usize) -> DVector<f64> {
    DVector::from_fn(len, |row, _| f64::from(row == index))
}

/// Var(x − y) for each x, given Var x, Cov(x, y) and Var y.
pub(super) fn differences(
    variances: &DVector<f64>,
    covariances: &DVector<f64>,
    other: f64,
) -> DVector<f64> {
    variances
        .zip_map(covariances, |variance, covariance| (variance - 2.0 * covariance + other).max(0.0))
}

impl Information {
    /// The variance of each common rate, relative to the mean of the rates under these weights.
    pub fn rate_variances(&self, zero: &DVector<f64>) -> DVector<f64> {
        let covariances = self.rates.times(zero);
        differences(&self.rates.diagonal(), &covariances, covariances.dot(zero))
    }

    /// The variance of each of a group's own rates, relative to their mean under the weights `zero`.
    ///
    /// For a type that the group lacks, that mean takes the common rate, with its scatter.
    pub fn own_rate_variances(
        &self,
        group: usize,
        members: &Members,
        zero: &DVector<f64>,
    ) -> DVector<f64> {
        let slots = &members.slots[group];
        let rates = GroupRates::new(self, group);
        let Some((own, precision)) = rates.own else {
            return self.rate_variances(zero).select_rows(slots);
        };
        let here = zero.select_rows(slots);
        let mut elsewhere = zero.clone();
        slots.iter().for_each(|&slot| elsewhere[slot] = 0.0);
        let common = self.rates.times(&elsewhere);
        let with_here = rates.times(&here);
        let with_elsewhere = own.times(&common.select_rows(slots)) * precision;
        let of_zero = here.dot(&(&with_here + &with_elsewhere * 2.0))
            + common.dot(&elsewhere)
            + elsewhere.norm_squared() / precision;
        differences(&rates.diagonal(), &(with_here + with_elsewhere), of_zero)
    }
}

/// The covariance of one group's rates: C if they are the common ones, and Q + ρ² Q C Q if they scatter about them.
struct GroupRates<'a> {
    common: Covariance,
    own: Option<(&'a Covariance, f64)>,
}

impl<'a> GroupRates<'a> {
    fn new(information: &'a Information, group: usize) -> Self {
        let own =
            information.scatter.as_ref().map(|scatter| (&scatter.groups[group], scatter.precision));
        Self { common: information.rates.of_group(group), own }
    }

    fn times(&self, x: &DVector<f64>) -> DVector<f64> {
        let Some((own, precision)) = self.own else { return self.common.times(x) };
        own.times(&(self.common.times(&own.times(x)) * precision.powi(2) + x))
    }

    fn times_matrix(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let Some((own, precision)) = self.own else { return self.common.times_matrix(x) };
        own.times_matrix(&(self.common.times_matrix(&own.times_matrix(x)) * precision.powi(2) + x))
    }

    fn diagonal(&self) -> DVector<f64> {
        let Some((own, precision)) = self.own else { return self.common.diagonal() };
        let Covariance { independent, factor } = own;
        let product = self.common.times_matrix(factor);
        let outer = self.common.diagonal().component_mul(independent)
            + row_products(factor, &product) * 2.0;
        let inner = row_forms(factor, &inner_products(factor, &product));
        own.diagonal() + (outer.component_mul(independent) + inner) * precision.powi(2)
    }
}

/// The uncertainty of one trajectory.
pub(super) struct PathVariance<'a> {
    path: &'a Trajectory,
    block: &'a Block,
    rates: GroupRates<'a>,
    level_variances: DVector<f64>,
    rate_variances: DVector<f64>,
    /// Of each type's level with its own rate.
    covariances: DVector<f64>,
}

impl<'a> PathVariance<'a> {
    pub fn new(information: &'a Information, index: usize, path: &'a Trajectory) -> Self {
        let block = &information.blocks[index];
        let rates = GroupRates::new(information, index);
        let product = rates.times_matrix(&block.coupling);
        let covariances = row_products(&block.levels.factor, &product);
        let through_rates = inner_products(&block.coupling, &product);
        drop(product);
        let level_variances =
            block.levels.diagonal() + row_forms(&block.levels.factor, &through_rates);
        Self { path, block, rate_variances: rates.diagonal(), rates, level_variances, covariances }
    }

    /// The time since each type's level.
    pub fn lags(&self, time: f64) -> DVector<f64> {
        self.block.centres.map(|centre| time - self.path.start() - centre)
    }

    /// The covariance of each type's log abundance with a weighted sum of them all.
    fn covariances_with(&self, weights: &DVector<f64>, lags: &DVector<f64>) -> DVector<f64> {
        let rates = self.rates.times(&self.block.eliminate(weights, &weights.component_mul(lags)));
        self.block.substitute(weights, &rates) + rates.component_mul(lags)
    }

    /// The variance of each type's log frequency, at a time when the frequencies are these.
    fn of_log_frequencies(&self, time: f64, frequencies: &DVector<f64>) -> DVector<f64> {
        let lags = self.lags(time);
        let slopes = self.rate_variances.component_mul(&lags) + &self.covariances * 2.0;
        let variances = slopes.component_mul(&lags) + &self.level_variances;
        let covariances = self.covariances_with(frequencies, &lags);
        differences(&variances, &covariances, covariances.dot(frequencies))
    }

    /// The variance of each type's log odds against all the others.
    pub fn of_log_odds(&self, time: f64, odds: &Odds) -> DVector<f64> {
        let relative = self.of_log_frequencies(time, &odds.frequencies);
        odds.variances(relative, |contrast| self.covariances_with(contrast, &self.lags(time)))
    }
}

/// A population of two or more types as odds. The leader is treated apart, as 1 − its frequency may round to 0.
pub(super) struct Odds {
    pub frequencies: DVector<f64>,
    pub log_odds: DVector<f64>,
    pub leader: usize,
    /// The frequencies in the population without its leader.
    pub rivals: DVector<f64>,
}

impl Odds {
    pub fn new(mut population: LogSimplex) -> Result<Self> {
        let frequencies = population.to_simplex();
        let leader = frequencies.mode();
        let pairs = population.iter().zip(frequencies.iter());
        let mut log_odds: Vec<f64> =
            pairs.map(|(log, frequency)| log - (-frequency).ln_1p()).collect();
        let (mut removal, log_leader) = (vec![0.0; population.len()], population[leader]);
        removal[leader] = f64::NEG_INFINITY;
        log_odds[leader] = log_leader - population.reweight(&removal)?;
        let rivals = Vec::from(population.to_simplex()).into();
        Ok(Self {
            frequencies: Vec::from(frequencies).into(),
            log_odds: log_odds.into(),
            leader,
            rivals,
        })
    }

    /// The variances of the log odds, from those of the log frequencies and a product with the log abundances' covariance.
    pub fn variances(
        &self,
        of_logs: DVector<f64>,
        times: impl Fn(&DVector<f64>) -> DVector<f64>,
    ) -> DVector<f64> {
        let mut variances =
            of_logs.zip_map(&self.frequencies, |x, frequency| x / (1.0 - frequency).powi(2));
        let contrast = unit(variances.len(), self.leader) - &self.rivals;
        variances[self.leader] = times(&contrast).dot(&contrast).max(0.0);
        variances
    }
}

/// The frequency that has these log odds.
pub(super) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub(super) fn logit(frequency: f64) -> f64 {
    frequency.ln() - (-frequency).ln_1p()
}
