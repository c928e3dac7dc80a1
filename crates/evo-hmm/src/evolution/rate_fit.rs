//! The mutation rate with the highest evidence.

use evo_core::{
    Error, LogLikelihoodTable, Mutation, Observations, Order, Result, numeric, parallel,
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
/// How closely a rate is located, as a fraction of the range.
const PRECISION: f64 = 1e-8;

/// A fraction of the range, and the log evidence there.
type Point = (f64, f64);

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
        for bracket in highest_peaks(&points) {
            climb(bracket, &measure, &mut points)?;
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = points
            .iter()
            .fold(points[0], |best, &point| if point.1 > best.1 { point } else { best });
        if best.1 == f64::NEG_INFINITY {
            return Err(Error::unsolvable("the population dies out at every rate"));
        }
        let level = best.1 - INTERVAL_DROP;
        let ascending = points.iter().copied();
        let sides = parallel::map(
            [ascending.clone().collect(), ascending.rev().collect()],
            |side: Vec<Point>| {
                let inside =
                    side.iter().position(|point| point.1 >= level).filter(|&index| index > 0);
                inside
                    .map(|index| crossing(side[index - 1], side[index], level, &measure))
                    .transpose()
            },
        );
        let side = |index: usize| Ok(sides[index].clone()?.map(|fraction| range.at(fraction)));
        Ok(Self {
            rate: range.at(best.0),
            log_evidence: best.1,
            at_end: best.0.min(1.0 - best.0) < 100.0 * PRECISION,
            interval: [side(0)?, side(1)?],
            profile: points.iter().map(|point| (range.at(point.0), point.1)).collect(),
        })
    }
}

/// The best few local maxima, each between its neighbours. An end of the range is its own neighbour.
fn highest_peaks(scan: &[Point]) -> Vec<[Point; 3]> {
    let around = |index: usize| [index.saturating_sub(1), index, (index + 1).min(scan.len() - 1)];
    let mut peaks: Vec<[Point; 3]> = (0..scan.len())
        .map(|index| around(index).map(|index| scan[index]))
        .filter(|[left, top, right]| top.1 >= left.1.max(right.1) && top.1 > left.1.min(right.1))
        .collect();
    peaks.sort_by(|a, b| b[1].1.total_cmp(&a[1].1));
    peaks.truncate(3);
    peaks
}

/// Narrows a bracket by parabolas through the three best points, and by golden sections where those stall.
fn climb(
    [left, mut top, right]: [Point; 3],
    measure: &impl Fn(f64) -> Result<Point>,
    tried: &mut Vec<Point>,
) -> Result<()> {
    const GOLDEN: f64 = 0.381_966_011_250_105;
    let (mut low, mut high, mut rivals) = (left.0, right.0, [left, right]);
    let mut steps = [f64::INFINITY; 2];
    while high - low > 3.0 * PRECISION {
        let [(a, slope_a), (b, slope_b)] =
            rivals.map(|(x, y)| (x - top.0, (y - top.1) / (x - top.0)));
        let vertex = (slope_a * b - slope_b * a) / (slope_a - slope_b) / 2.0;
        let room = if top.0 - low > high - top.0 { low - top.0 } else { high - top.0 };
        let trusted =
            vertex.abs() < steps[0] / 2.0 && low < top.0 + vertex && top.0 + vertex < high;
        let step = if trusted { vertex } else { GOLDEN * room };
        steps = [steps[1], if trusted { step.abs() } else { room.abs() }];
        let mut point =
            measure(top.0 + if step.abs() < PRECISION { PRECISION.copysign(room) } else { step })?;
        tried.push(point);
        if point.1 > top.1 {
            std::mem::swap(&mut point, &mut top);
        }
        *(if point.0 < top.0 { &mut low } else { &mut high }) = point.0;
        rivals[usize::from(rivals[1].1 < rivals[0].1)] = point;
    }
    Ok(())
}

/// Where the evidence passes `level`.
fn crossing(
    outside: Point,
    inside: Point,
    level: f64,
    measure: &impl Fn(f64) -> Result<Point>,
) -> Result<f64> {
    let ends = [outside, inside].map(|(x, y)| (x, y - level));
    numeric::root(|x| Ok(measure(x)?.1 - level), ends, PRECISION, 1e-6)
}
