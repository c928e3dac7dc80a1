//! The likelihood under drift, and its profile.

use std::sync::Arc;

use evo_core::univariate::{crossing, peak};
use evo_core::{Error, Reason, Result, parallel};

use super::{check_generations, gaussian};
use crate::chain::{Chain, Frequency, Grid, Origin, Pass, Reading, Selection};
use crate::counts::noise::{MISS, squared_quantile};
use crate::counts::table::{Counts, GroupCounts};

/// Larger populations drift as a Gaussian walk.
const LARGEST_CHAIN: u64 = 100_000;

/// A log fitness beyond this in one generation counts as infinite.
const STRONGEST_SELECTION: f64 = 30.0;

/// How far the chain follows improbable states, in logs. A depth is enough when the next gives the same answer.
const DEPTHS: [f64; 4] = [40.0, 120.0, 500.0, 700.0];

/// One sample of the second type.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// The time since the first sample, in generations.
    pub age: f64,
    pub count: f64,
    pub total: f64,
}

impl Sample {
    /// Without the binomial coefficient, and exact at infinite log odds.
    pub fn log_likelihood(&self, log_odds: f64) -> f64 {
        let against = if log_odds > 0.0 { self.total - self.count } else { self.count };
        let log_commoner = -(-log_odds.abs()).exp().ln_1p();
        self.total * log_commoner - if against > 0.0 { against * log_odds.abs() } else { 0.0 }
    }
}

/// The mean and the variance of the hidden frequency at a sample.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    pub mean: f64,
    pub variance: f64,
}

/// The samples of each group, as a function of the second type's log fitness in a generation.
pub(super) struct Likelihood {
    size: u64,
    pub groups: Vec<Vec<Sample>>,
    /// `None` in a population that is too large for the chain.
    chained: Option<Chained>,
}

/// The samples of all groups as the chain takes them. Each group starts from a uniform frequency.
struct Chained {
    grid: Arc<Grid>,
    readings: Vec<Reading>,
    start: Vec<f64>,
}

impl Chained {
    fn new(groups: &[Vec<Sample>], size: u64) -> Self {
        let of_group = |(group, samples): (usize, &Vec<Sample>)| -> Vec<Origin> {
            samples.iter().map(|sample| Origin { group: Some(group), age: sample.age }).collect()
        };
        let origins: Vec<Origin> = groups.iter().enumerate().flat_map(of_group).collect();
        let samples = || groups.iter().flatten();
        let largest = samples().map(|sample| sample.total).fold(0.0, f64::max);
        let grid = Arc::new(Grid::fine(&origins, size, largest));
        let readings = samples().map(|x| Reading { count: x.count, depth: x.total }).collect();
        Self { start: grid.distribution(|_| 1.0), readings, grid }
    }
}

impl Likelihood {
    pub fn new(
        counts: &Counts,
        second: Option<usize>,
        size: u64,
        generation_time: f64,
    ) -> Result<Self> {
        let samples = |series: &GroupCounts| {
            check_generations(
                series.times[series.times.len() - 1] - series.times[0],
                generation_time,
            )?;
            let row = second.and_then(|second| series.counts_of(second));
            let sample = |at: usize| Sample {
                age: (series.times[at] - series.times[0]) / generation_time,
                count: row.map_or(0.0, |row| row[at]),
                total: series.totals[at],
            };
            Ok((0..series.times.len()).map(sample).collect())
        };
        let groups: Vec<Vec<Sample>> = counts.series.iter().map(samples).collect::<Result<_>>()?;
        let chained = (size <= LARGEST_CHAIN).then(|| Chained::new(&groups, size));
        Ok(Self { size, groups, chained })
    }

    /// Without the binomial coefficients.
    pub fn at(&self, selection: f64, depth: f64) -> f64 {
        let Some(Chained { grid, readings, start }) = &self.chained else {
            return self.walks(selection).iter().map(|group| group.0).sum();
        };
        let chain = Chain::new(grid, Selection::additive(selection), depth);
        let of_group = |group| {
            let mut pass = Pass::new(grid);
            chain.run(group, readings, &mut pass);
            pass.log_likelihood(start)
        };
        parallel::map(0..self.groups.len(), of_group).into_iter().sum()
    }

    /// Each group's log likelihood, and its hidden frequencies given all its samples.
    pub fn smooth(&self, selection: f64, depth: f64) -> Result<Vec<(f64, Vec<Moments>)>> {
        let Some(Chained { grid, readings, start }) = &self.chained else {
            return Ok(self.walks(selection));
        };
        let chain = Chain::new(grid, Selection::additive(selection), depth);
        let of_group = |group| {
            let (log_likelihood, frequencies) =
                chain.smooth(group, readings, start).ok_or_else(|| self.too_rigid())?;
            let moments = |(_, Frequency { mean, variance, .. })| Moments { mean, variance };
            Ok((log_likelihood, frequencies.into_iter().map(moments).collect()))
        };
        parallel::map(0..self.groups.len(), of_group).into_iter().collect()
    }

    fn walks(&self, selection: f64) -> Vec<(f64, Vec<Moments>)> {
        parallel::map(&self.groups, |samples| gaussian::smooth(samples, self.size, selection))
    }

    /// Solves a problem at the first depth that is enough at the `points` of its solution.
    pub fn deep_enough<T>(
        &self,
        solve: impl Fn(f64) -> Result<T>,
        points: impl Fn(&T) -> Vec<f64>,
    ) -> Result<(T, f64)> {
        for &[depth, deeper] in DEPTHS.array_windows() {
            let Ok(solution) = solve(depth) else { continue };
            if points(&solution)
                .into_iter()
                .all(|x| (self.at(x, depth) - self.at(x, deeper)).abs() < 1e-7)
            {
                return Ok((solution, depth));
            }
        }
        Err(self.too_rigid())
    }

    fn too_rigid(&self) -> Error {
        Reason::NoViableChoice.error(format!(
            "the counts jump far more than drift among {} gene copies and sampling can explain: \
             try a smaller population size, or none",
            self.size
        ))
    }

    pub fn profile(&self, start: f64, step: f64, depth: f64) -> Result<Profile> {
        let limits = [-STRONGEST_SELECTION, STRONGEST_SELECTION];
        let calls = std::cell::Cell::new(0);
        let at = |selection| {
            calls.set(calls.get() + 1);
            self.at(selection, depth)
        };
        let best = peak(|x| Ok(at(x)), start.clamp(limits[0], limits[1]), step, limits, 1e-6)?;
        let (highest, threshold) = (at(best), squared_quantile(MISS, f64::INFINITY));
        let excess = |x| Ok((2.0 * (highest - at(x)) / threshold).max(0.0).sqrt() - 1.0);
        let [lower, upper] =
            limits.map(|limit| crossing(excess, (best, -1.0), 2.0 * step, limit, 1e-6));
        let interval = [lower?, upper?];
        let is_finite =
            (0..2).all(|side| interval[side].is_some() || at(limits[side]) < highest - 1e-6);
        Ok(Profile { best, is_finite, interval, evaluations: calls.get() })
    }
}

pub(super) struct Profile {
    pub best: f64,
    pub is_finite: bool,
    pub interval: [Option<f64>; 2],
    pub evaluations: usize,
}
