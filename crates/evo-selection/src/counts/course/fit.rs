//! The mode of the course. Each round takes one step of Newton's method, and then one step in the variances.

use evo_core::sorting::SortByNumber;
use evo_core::{Result, Table, parallel, simd};
use nalgebra::{DMatrix, DMatrixView, DVector};

use super::block::Block;
use super::prior::{GROUP_LEVEL, GROUP_RATE, between, knots, lag};
use super::variances::{Pace, first_variances};
use super::{Course, Region, expect, is_affordable};
use crate::counts::noise::Noise;
use crate::counts::table::{Counts, GroupCounts};

const MAX_ROUNDS: usize = 100;

/// A group with more samples than this has neighbours merged. There are still several between two knots.
const MOST_SAMPLES: usize = 120;

/// No sample is trusted beyond this size, which keeps the prior from being lost in rounding beside it.
const LARGEST_SAMPLE: f64 = 1e7;

/// The most by which one step moves a log abundance.
const REACH: f64 = 3.0;

/// The mode has settled when the squared step, in standard errors, is below this for each type.
const SETTLED_MODE: f64 = 1e-3;

/// The step of one block, with what its covariance adds to the sums for the variances.
pub(super) struct Step {
    rows: std::ops::Range<usize>,
    curves: DVector<f64>,
    departures: DVector<f64>,
    squared_length: f64,
    pub curve_covariances: DMatrix<f64>,
    pub departure_variances: [f64; 2],
}

impl Course {
    /// Nothing, for a library of very many types or for counts with unknown cells. `zero` lists types of the counts.
    pub fn fit(
        counts: &Counts,
        noise: &Noise,
        zero: &[usize],
        each_round: impl Fn() -> Result<()>,
    ) -> Result<Option<Self>> {
        let seen = counts.type_totals().iter().filter(|&&total| total > 0.0).count();
        let samples = counts.series.iter().map(|series| series.times.len().min(MOST_SAMPLES)).sum();
        let is_complete = counts.series.iter().all(|series| series.unknown.is_empty());
        if !is_complete || !is_affordable(seen, counts.series.len(), samples) {
            return Ok(None);
        }
        let (mut course, observed) = Self::flat(counts, noise, zero);
        let (mut expected, mut log_likelihood) = course.evaluate(&observed);
        let mut pace = Pace::default();
        for _ in 0..MAX_ROUNDS {
            each_round()?;
            let prior = course.prior()?;
            let precision = prior.proper_precision();
            let steps = course.blocks(&precision, &expected, |block| {
                course.step(&block, &precision, &observed, &expected)
            })?;
            let objective = log_likelihood - course.penalty(&precision);
            let improved = (0..20).find_map(|halvings| {
                let next = course.moved(&steps, 0.5f64.powi(halvings));
                let (expected, log_likelihood) = next.evaluate(&observed);
                let gain = log_likelihood - next.penalty(&precision) - objective;
                (gain >= -1e-12 * objective.abs()).then_some((next, expected, log_likelihood))
            });
            let Some((mut next, next_expected, next_likelihood)) = improved else { break };
            let evidence = next.evidence(&prior, &steps);
            next.degrees_of_freedom = evidence.degrees_of_freedom();
            let squared_length: f64 = steps.iter().map(|step| step.squared_length).sum();
            let is_done = evidence.has_settled() && squared_length < SETTLED_MODE * seen as f64;
            if !is_done {
                next.variances = pace.step(next.variances.into(), &evidence).into();
            }
            (course, expected, log_likelihood) = (next, next_expected, next_likelihood);
            if is_done {
                break;
            }
        }
        Ok(Some(course))
    }

    /// The course on which nothing changes, and each group's counts in the order of its types.
    fn flat(counts: &Counts, noise: &Noise, zero: &[usize]) -> (Self, Vec<Table>) {
        let times = counts.times();
        let window = [times[0], times[times.len() - 1]];
        let rescaled = |time: &f64| ((time - window[0]) / (window[1] - window[0])).clamp(0.0, 1.0);
        let knots = knots(&times.iter().map(rescaled).collect::<Vec<_>>());
        let series: Vec<GroupCounts> = counts
            .series
            .iter()
            .map(|series| series.merged(MOST_SAMPLES, &weights(series, noise)))
            .collect();
        let (mut totals, mut recent) =
            (vec![0.0; counts.types.len()], vec![0.0; counts.types.len()]);
        for record in series.iter().flat_map(GroupCounts::records) {
            totals[record.type_index] += record.count;
            recent[record.type_index] += record.count * rescaled(&record.time).powi(4);
        }
        if let [reference] = zero {
            recent[*reference] = f64::INFINITY;
        }
        let mut types: Vec<usize> =
            (0..totals.len()).filter(|&index| totals[index] > 0.0).collect();
        types.sort_by_number(|&place| -recent[place]);
        let observed = |series: &GroupCounts| {
            let mut table = Table::new(types.len(), series.times.len());
            for (row, &index) in types.iter().enumerate() {
                if let Some(counts) = series.counts_of(index) {
                    table.line_mut(row)[..counts.len()].copy_from_slice(counts);
                }
            }
            table
        };
        let region = |series: &GroupCounts| Region {
            group: series.group,
            times: series.times.iter().map(rescaled).collect(),
            sizes: series.totals.clone(),
            departures: vec![[0.0; 2]; types.len()],
        };
        let observed = series.iter().map(observed).collect();
        let course = Self {
            window,
            variances: first_variances(types.len(), knots.len()),
            degrees_of_freedom: 1.0,
            zero: (0..types.len()).filter(|&row| zero.binary_search(&types[row]).is_ok()).collect(),
            curves: types.iter().flat_map(|&index| vec![totals[index].ln(); knots.len()]).collect(),
            groups: series.iter().map(region).collect(),
            knots,
            types,
        };
        (course.moved(&[], 0.0), observed)
    }

    /// Each group's expected counts, and the log likelihood.
    fn evaluate(&self, observed: &[Table]) -> (Vec<Table>, f64) {
        let groups = parallel::map(self.groups.iter().zip(observed), |(region, observed)| {
            let mut table = self.log_abundances(region);
            let seen = simd::dot(table.values(), observed.values());
            let log_sums = expect(&mut table, region);
            (table, seen - simd::dot(&region.sizes, &log_sums[..region.sizes.len()]))
        });
        let (expected, terms): (_, Vec<f64>) = groups.into_iter().unzip();
        (expected, terms.iter().sum())
    }

    /// A column for each type.
    pub(super) fn curve_matrix(&self) -> DMatrixView<'_, f64> {
        DMatrixView::from_slice(&self.curves, self.knots.len(), self.types.len())
    }

    /// The sum of the squares of the groups' levels, and that of their rates.
    pub(super) fn departure_squares(&self) -> [f64; 2] {
        let all = || self.groups.iter().flat_map(|region| &region.departures);
        [0, 1].map(|part| all().map(|departure| departure[part].powi(2)).sum())
    }

    fn penalty(&self, precision: &DMatrix<f64>) -> f64 {
        let ([levels, rates], curves) = (self.departure_squares(), self.curve_matrix());
        let departures = levels / self.variances[GROUP_LEVEL] + rates / self.variances[GROUP_RATE];
        0.5 * ((precision * curves).dot(&curves) + departures)
    }

    fn step(
        &self,
        block: &Block,
        precision: &DMatrix<f64>,
        observed: &[Table],
        expected: &[Table],
    ) -> Step {
        let (rows, types) = (block.rows.clone(), block.rows.len());
        let mut on_curves =
            -(precision * self.curve_matrix().columns(rows.start, types)).transpose();
        let mut on_departures = Vec::new();
        for (group, region) in self.groups.iter().enumerate() {
            let own = &region.departures[rows.clone()];
            let mut levels: Vec<f64> =
                own.iter().map(|[level, _]| -level / self.variances[GROUP_LEVEL]).collect();
            let mut rates: Vec<f64> =
                own.iter().map(|[_, rate]| -rate / self.variances[GROUP_RATE]).collect();
            for (at, &time) in region.times.iter().enumerate() {
                let ((left, weight), lag) = (between(&self.knots, time), lag(time));
                for (j, row) in rows.clone().enumerate() {
                    let residual = observed[group].line(row)[at] - expected[group].line(row)[at];
                    on_curves[(j, left)] += (1.0 - weight) * residual;
                    on_curves[(j, left + 1)] += weight * residual;
                    levels[j] += residual;
                    rates[j] += lag * residual;
                }
            }
            if self.has_groups() {
                on_departures.extend(levels.into_iter().chain(rates));
            }
        }
        let slopes = [DVector::from_column_slice(on_curves.as_slice()), on_departures.into()];
        let [curves, departures] = block.solve(&slopes[0], &slopes[1]);
        let shortening = (REACH / curves.amax().max(departures.amax())).min(1.0);
        Step {
            rows,
            squared_length: curves.dot(&slopes[0]) + departures.dot(&slopes[1]),
            curves: curves * shortening,
            departures: departures * shortening,
            curve_covariances: block.curve_covariances(),
            departure_variances: block.departure_variances(),
        }
    }

    /// Takes a fraction of the steps. What all types then have in common changes no frequency, and is removed.
    fn moved(&self, steps: &[Step], fraction: f64) -> Self {
        let (mut next, knots) = (self.clone(), self.knots.len());
        for Step { rows, curves, departures, .. } in steps {
            for (index, step) in curves.iter().enumerate() {
                next.curves[(rows.start + index % rows.len()) * knots + index / rows.len()] +=
                    fraction * step;
            }
            for (region, steps) in
                next.groups.iter_mut().zip(departures.as_slice().chunks(2 * rows.len()))
            {
                for (index, step) in steps.iter().enumerate() {
                    region.departures[rows.start + index % rows.len()][index / rows.len()] +=
                        fraction * step;
                }
            }
        }
        centre(&mut next.curves, knots);
        next.groups.iter_mut().for_each(|region| centre(region.departures.as_flattened_mut(), 2));
        next
    }
}

/// What each sample's counts are worth, beside those of a multinomial sample.
fn weights(series: &GroupCounts, noise: &Noise) -> Vec<f64> {
    let weight = |(at, &total): (usize, &f64)| {
        let mut factor = noise.base();
        if noise.growth.is_some() {
            let shares: Vec<f64> = series.rows().map(|(_, counts)| counts[at] / total).collect();
            let diversities: Vec<f64> = shares.iter().map(|share| share * (1.0 - share)).collect();
            let mean = simd::dot(&diversities, &noise.factors(total, &shares))
                / diversities.iter().sum::<f64>();
            factor = factor.max(mean);
        }
        factor.max(total / LARGEST_SAMPLE).recip()
    };
    series.totals.iter().enumerate().map(weight).collect()
}

/// Subtracts from each run of `length` values the mean of all runs.
fn centre(values: &mut [f64], length: usize) {
    let runs = (values.len() / length) as f64;
    for place in 0..length {
        let mean = values[place..].iter().step_by(length).sum::<f64>() / runs;
        values[place..].iter_mut().step_by(length).for_each(|value| *value -= mean);
    }
}
