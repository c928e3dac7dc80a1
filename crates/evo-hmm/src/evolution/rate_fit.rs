//! The mutation rate with the highest evidence.

use evo_core::sorting::SortByNumber;
use evo_core::univariate::{Point, highest_peaks, narrow_bracket, root};
use evo_core::{
    Error, LogLikelihoodTable, Mutation, Observations, Order, Reason, Result, parallel,
};

use super::mechanism::dense;
use super::{Evolution, RateRange};
use crate::Hmm;

/// The mutation rate under which a population grows most. Read as inference, the maximum-likelihood rate.
#[doc(alias("maximum evidence", "empirical Bayes", "optimal mutation rate"))]
#[derive(Clone, Debug, PartialEq)]
pub struct RateFit {
    /// The best rate.
    pub rate: f64,
    /// Its log evidence.
    pub log_evidence: f64,
    /// Whether the best rate is an end of the range, so that a better one may lie outside.
    pub at_end: bool,
    /// The 95% likelihood interval, where fitness is a likelihood. A side is open if the range ends first.
    pub interval: [Option<f64>; 2],
    /// Each rate that was tried, in order, with its log evidence.
    pub profile: Vec<(f64, f64)>,
}

impl Evolution<'_> {
    /// Fits the rate of `mechanism`, which takes the place of the run's own mutation.
    pub fn fit_rate<M: Mutation>(
        &self,
        range: RateRange,
        mechanism: impl Fn(f64) -> Result<M> + Sync,
    ) -> Result<RateFit> {
        let Some((table, rows)) = self.as_table()? else {
            return RateFit::maximize(range, |rate| {
                Evolution { mutation: &mechanism(rate)?, ..*self }.log_evidence()
            });
        };
        RateFit::maximize(range, |rate| {
            let (matrix, mut first) = (dense(&mechanism(rate)?)?, self.initial.to_log());
            if self.order == Order::MutateFirst {
                first.mutate(&matrix)?;
            }
            match Hmm::new(first.to_simplex(), matrix, table)?.log_likelihood(&rows) {
                Err(Error::Impossible { .. }) => Ok(f64::NEG_INFINITY),
                total => total,
            }
        })
    }

    /// The run's log fitness, if it is that of a small hidden Markov model, whose batch algorithm is faster.
    fn as_table(&self) -> Result<Option<(LogLikelihoodTable, Observations)>> {
        const MAX_TYPES: usize = 16;
        let (start, types) = (self.initial.to_log(), self.initial.len());
        let is_small = types <= MAX_TYPES && Self::check_history(self.generations, types).is_ok();
        if !is_small || self.fitness.depends_on_frequencies() {
            return Ok(None);
        }
        let rows =
            (0..self.generations).map(|generation| self.fitness.log_fitness(generation, &start));
        LogLikelihoodTable::from_rows(&rows.collect::<Result<Vec<_>>>()?).map(Some)
    }
}

/// Half the 95% point of χ² with one degree of freedom.
const INTERVAL_DROP: f64 = 1.920_729_410_347_062;
const SCAN_POINTS: usize = 24;
const PEAKS_CLIMBED: usize = 3;
/// How closely a rate is located, as a fraction of the range.
const PRECISION: f64 = 1e-8;

impl RateFit {
    /// Scans the whole range, and then climbs the highest peaks.
    pub fn maximize(
        range: RateRange,
        log_evidence: impl Fn(f64) -> Result<f64> + Sync,
    ) -> Result<Self> {
        let measure = |fraction: f64| {
            let value = log_evidence(range.at(fraction))?;
            Error::check_each("the log evidence", &[value], "finite or -inf", |log| {
                log < f64::INFINITY
            })?;
            Ok((fraction, value))
        };
        let scan = parallel::map(RateRange::fractions(SCAN_POINTS)?, measure);
        let mut points = scan.into_iter().collect::<Result<Vec<Point>>>()?;
        for bracket in highest_peaks(&points, PEAKS_CLIMBED) {
            narrow_bracket(bracket, &measure, PRECISION, &mut points)?;
        }
        points.sort_by_number(|&(rate, ..)| rate);
        let best = points
            .iter()
            .fold(points[0], |best, &point| if point.1 > best.1 { point } else { best });
        if best.1 == f64::NEG_INFINITY {
            return Err(Reason::NoViableChoice.error("the population dies out at every rate"));
        }
        let level = best.1 - INTERVAL_DROP;
        let crossing = |side: Vec<Point>| {
            let inside =
                side.iter().position(|point| point.1 >= level).filter(|&index| index > 0)?;
            let ends = [side[inside - 1], side[inside]].map(|(x, y)| (x, y - level));
            Some(root(|x| Ok(measure(x)?.1 - level), ends, PRECISION, 1e-6))
        };
        let sides =
            parallel::map([points.clone(), points.iter().copied().rev().collect()], crossing);
        let side = |index: usize| Ok(sides[index].clone().transpose()?.map(|at| range.at(at)));
        Ok(Self {
            rate: range.at(best.0),
            log_evidence: best.1,
            at_end: best.0.min(1.0 - best.0) < 100.0 * PRECISION,
            interval: [side(0)?, side(1)?],
            profile: points.iter().map(|point| (range.at(point.0), point.1)).collect(),
        })
    }
}
