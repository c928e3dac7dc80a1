//! How far fitness wanders, from the errors of forecasts made within the counts.

use evo_core::univariate::crossing;
use evo_core::{Result, parallel};

use super::fit::{Dispersion, Fit, Options};
use super::forecast::Outlook;
use super::noise::{MISS, squared_quantile};
use super::table::{Counts, sort_distinct};

/// The fewest dates that a backtest fits, and the fewest backtests that count as a measurement.
const FEWEST: usize = 3;
const MOST_BACKTESTS: usize = 8;

/// Each backtest's future is cut into this many stretches, whose counts are summed to quieten the sampling noise.
const STRETCHES: usize = 3;

/// Log odds mean little unless this many counts were seen or expected, both of a type and of its rivals.
const ENOUGH: f64 = 5.0;

/// The random walk of each type's rate that explains the errors of rolling backtests.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub struct Wander {
    /// The variance that a rate gains in a unit of time. It errs on the high side, by as much as it is uncertain.
    pub variance: f64,
    /// The number of backtests.
    pub backtests: usize,
}

/// One type's error of log odds in one stretch of one backtest.
struct Miss {
    type_index: usize,
    squared_error: f64,
    sampling_variance: f64,
    exposure: f64,
}

/// One type's sums over a stretch. Errors go together within a group, and are independent between groups.
#[derive(Clone, Copy, Default)]
struct Tally {
    total: f64,
    observed: f64,
    expected: f64,
    /// Σ total × frequency × (1 − frequency), which weighs the next three.
    weight: f64,
    dispersion: f64,
    sampling_error: f64,
    exposure: f64,
}

/// Nothing, if the series is too short or too thin for backtests.
pub(super) fn measure(counts: &Counts, dispersion: Dispersion) -> Result<Option<Wander>> {
    let times = counts.times();
    let origins = FEWEST.max(times.len() / 3)..times.len();
    let backtests = origins.len().min(MOST_BACKTESTS);
    if backtests < FEWEST {
        return Ok(None);
    }
    let options = Options { dispersion, ..Options::default() };
    let backtest = |number| {
        misses(counts, &times[origins.start + number * origins.len() / backtests..], &options)
    };
    let mut misses =
        parallel::map(0..backtests, backtest).into_iter().collect::<Result<Vec<_>>>()?;
    misses.retain(|misses| !misses.is_empty());
    let (backtests, misses) = (misses.len(), misses.into_iter().flatten().collect::<Vec<_>>());
    if backtests < FEWEST {
        return Ok(None);
    }
    let mut types: Vec<usize> = misses.iter().map(|miss| miss.type_index).collect();
    sort_distinct(&mut types);
    // The backtests overlap, so each type's errors are worth about two independent ones.
    let degrees_of_freedom = 2.0 * (types.len() - 1).max(1) as f64;
    // Clear wander gets the margin of Student's quantile. Half of that margin goes in before the sampling noise is
    // taken off, so that wander which the noise may have hidden gets some too.
    let margin =
        (squared_quantile(MISS, degrees_of_freedom) / squared_quantile(MISS, f64::INFINITY)).sqrt();
    Ok(Some(Wander { variance: margin * most_likely_variance(&misses, margin)?, backtests }))
}

/// The maximum likelihood, if each error is normal with its sampling variance plus variance × exposure.
///
/// The squared errors are first multiplied by `inflation`.
fn most_likely_variance(misses: &[Miss], inflation: f64) -> Result<f64> {
    let slope = |variance: f64| {
        let (mut seen, mut expected) = (0.0, 0.0);
        for miss in misses {
            let total = miss.sampling_variance + variance * miss.exposure;
            seen += miss.exposure * miss.squared_error / (total * total);
            expected += miss.exposure / total;
        }
        inflation * seen / expected - 1.0
    };
    if slope(0.0) <= 0.0 {
        return Ok(0.0);
    }
    let step = misses
        .iter()
        .map(|miss| miss.sampling_variance / miss.exposure)
        .fold(f64::INFINITY, f64::min);
    Ok(crossing(|variance| Ok(slope(variance)), (0.0, slope(0.0)), step, f64::MAX, 1e-6)?
        .unwrap_or(0.0))
}

/// Fits the counts before the times of the `future`, and forecasts those.
fn misses(counts: &Counts, future: &[f64], options: &Options) -> Result<Vec<Miss>> {
    let Some(past) = counts.stretch(|time| time < future[0]) else { return Ok(Vec::new()) };
    let model = Fit::new(&past, options)?.into_model()?;
    let noise = model.noise();
    let groups = model.look_ahead(|path, view| {
        let mut tallies = vec![[Tally::default(); STRETCHES]; path.types.len()];
        let (Some(view), Some(series)) = (view, counts.series_of(path.group)) else {
            return Ok(tallies);
        };
        let rows: Vec<&[f64]> =
            path.types.iter().filter_map(|&index| series.counts_of(index)).collect();
        for (at, &time) in series.times.iter().enumerate().filter(|(_, time)| **time >= future[0]) {
            let stretch = future.partition_point(|&other| other < time) * STRETCHES / future.len();
            let total: f64 = rows.iter().map(|counts| counts[at]).sum();
            let Outlook { odds, variances, exposures } = view.at(time)?;
            let variances = variances.times(noise.variance());
            let factors = noise.factors(total, odds.frequencies.as_slice());
            for (row, (tallies, frequency)) in tallies.iter_mut().zip(&odds.frequencies).enumerate()
            {
                let weight = total * (frequency * (1.0 - frequency)).max(f64::EPSILON);
                tallies[stretch].add(&Tally {
                    total,
                    observed: rows[row][at],
                    expected: total * frequency,
                    weight,
                    dispersion: weight * factors[row],
                    sampling_error: weight * variances[row].sqrt(),
                    exposure: weight * exposures[row],
                });
            }
        }
        Ok(tallies)
    })?;
    let mut sums = vec![[Tally::default(); STRETCHES]; counts.types.len()];
    for (path, tallies) in groups {
        for (&type_index, tallies) in path.types.iter().zip(tallies) {
            sums[type_index].iter_mut().zip(&tallies).for_each(|(sum, tally)| sum.add_group(tally));
        }
    }
    let of_type = |(index, sums): (usize, [Tally; STRETCHES])| sums.map(|sum| sum.miss(index));
    Ok(sums.into_iter().enumerate().flat_map(of_type).flatten().collect())
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.total += other.total;
        self.observed += other.observed;
        self.expected += other.expected;
        self.weight += other.weight;
        self.dispersion += other.dispersion;
        self.sampling_error += other.sampling_error;
        self.exposure += other.exposure;
    }

    fn add_group(&mut self, other: &Self) {
        let sampling_error = self.sampling_error.hypot(other.sampling_error);
        self.add(other);
        self.sampling_error = sampling_error;
    }

    fn miss(&self, type_index: usize) -> Option<Miss> {
        let Self { total, observed, expected, weight, .. } = *self;
        if observed.max(expected) < ENOUGH
            || total - observed.min(expected) < ENOUGH
            || self.exposure <= 0.0
        {
            return None;
        }
        let log_odds = |count: f64| ((count + 0.5) / (total - count + 0.5)).ln();
        let middle = (observed + expected) / 2.0;
        let multinomial = middle.recip() + (total - middle).recip();
        Some(Miss {
            type_index,
            squared_error: (log_odds(observed) - log_odds(expected)).powi(2),
            sampling_variance: (self.sampling_error / weight).powi(2)
                + self.dispersion / weight * multinomial,
            exposure: self.exposure / weight,
        })
    }
}
