//! The course of every type's fitness, and its frequency in every group, which is what a forecast starts from.
//!
//! The log abundance of type k in group g is f_k(t) + a_gk + b_gk t. The slope of f_k is normal about the other types'
//! and changes with time; a and b are normal about 0, so a group borrows what it has not seen. Newton's method finds the
//! mode, and Laplace's approximation gives the bands and the evidence for each variance.

mod block;
mod fit;
mod outlook;
mod prior;
mod variances;

use evo_core::{Error, Reason, Result, Table, parallel};
use nalgebra::DMatrix;

use block::Block;
use prior::{ByVariance, Prior, between, lag};

/// The types whose errors are followed together. Each of the others is measured against all its rivals as one.
const LEADERS: usize = 12;

/// Beyond these sizes the counts are a library, whose fitness is taken as constant.
const MAX_TYPES: usize = 5000;
const MAX_PAIRS: usize = 200_000;
const MAX_CELLS: usize = 20_000_000;
const MAX_KNOTS: usize = 100;

/// The mode, with the sizes of the samples, which together also fix its uncertainty. Time runs from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Course {
    /// The times that 0 and 1 stand for.
    window: [f64; 2],
    knots: Vec<f64>,
    /// In the order of [`ByVariance`].
    variances: [f64; 5],
    /// How much the variance in a band rests on.
    pub degrees_of_freedom: f64,
    /// The leaders come first.
    pub types: Vec<usize>,
    /// The positions among `types` of those whose median rate is 0.
    zero: Vec<usize>,
    /// Each type's log abundance at each knot.
    curves: Vec<f64>,
    pub groups: Vec<Region>,
}

/// One group's samples, and how it departs from the common curves.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Region {
    pub group: usize,
    times: Vec<f64>,
    /// The size of a multinomial sample that would be as noisy.
    sizes: Vec<f64>,
    /// Each type's a and b. They are 0 where there is only one group.
    departures: Vec<[f64; 2]>,
}

impl Course {
    fn has_groups(&self) -> bool {
        self.groups.len() > 1
    }

    pub fn end(&self) -> f64 {
        self.window[1]
    }

    fn span(&self) -> f64 {
        self.window[1] - self.window[0]
    }

    fn rescaled(&self, time: f64) -> f64 {
        (time - self.window[0]) / self.span()
    }

    fn prior(&self) -> Result<Prior<'_>> {
        Prior::new(&self.knots, ByVariance::from(self.variances))
    }

    fn curve(&self, row: usize) -> &[f64] {
        &self.curves[row * self.knots.len()..][..self.knots.len()]
    }

    /// Fills a line for each type with its log abundance in each sample of a group.
    fn log_abundances(&self, region: &Region) -> Table {
        let mut table = Table::new(self.types.len(), region.times.len());
        let places: Vec<_> =
            region.times.iter().map(|&time| (between(&self.knots, time), lag(time))).collect();
        for (row, [level, rate]) in region.departures.iter().enumerate() {
            let curve = self.curve(row);
            for (cell, &((left, weight), lag)) in table.line_mut(row).iter_mut().zip(&places) {
                *cell = curve[left] + weight * (curve[left + 1] - curve[left]) + level + rate * lag;
            }
        }
        table
    }

    /// The Hessian in blocks of types, at each group's `expected` counts.
    fn blocks<T: Send>(
        &self,
        precision: &DMatrix<f64>,
        expected: &[Table],
        job: impl Fn(Block) -> T + Sync,
    ) -> Result<Vec<T>> {
        const RUN: usize = 32;
        let leaders = LEADERS.min(self.types.len());
        let mut runs = vec![vec![0..leaders]];
        let alone = |rows: std::ops::Range<usize>| rows.map(|row| row..row + 1).collect();
        runs.extend(parallel::chunks(leaders..self.types.len(), RUN).map(alone));
        let results = parallel::map(runs, |run| {
            let result = |rows| Block::new(self, rows, precision, expected).map(&job);
            run.into_iter().map(result).collect::<Vec<_>>()
        });
        results.into_iter().flatten().collect()
    }

    /// Refuses a saved course that does not belong to so many types and groups.
    pub fn check(&self, types: usize, groups: usize) -> Result<()> {
        let rises = |times: &[f64]| times.is_sorted_by(|a, b| a < b);
        let samples: usize = self.groups.iter().map(|region| region.times.len()).sum();
        let is_sound = |region: &Region| {
            region.group < groups
                && !region.times.is_empty()
                && region.times.iter().all(|time| (0.0..=1.0).contains(time))
                && region.sizes.len() == region.times.len()
                && region.departures.len() == self.types.len()
        };
        let fits_together = rises(&self.window)
            && self.span().is_finite()
            && matches!(self.knots[..], [0.0, .., 1.0])
            && self.knots.len() <= MAX_KNOTS
            && rises(&self.knots)
            && self.types.len() > 1
            && self.types.iter().all(|&index| index < types)
            && !self.zero.is_empty()
            && self.zero.iter().all(|&row| row < self.types.len())
            && self.curves.len() == self.types.len() * self.knots.len()
            && !self.groups.is_empty()
            && self.groups.iter().all(is_sound)
            && is_affordable(self.types.len(), self.groups.len(), samples);
        if !fits_together {
            return Err(Reason::Malformed.error(
                "the parts of the course do not fit each other, or the model's types and groups",
            ));
        }
        Error::check_positive("a variance of the course", &self.variances)?;
        Error::check_positive("the degrees of freedom", &[self.degrees_of_freedom])?;
        Error::check_finite("a curve of the course", &self.curves)?;
        self.groups.iter().try_for_each(|region| {
            Error::check_positive("a sample's size", &region.sizes)?;
            Error::check_finite("a group's departure", region.departures.as_flattened())
        })
    }
}

fn is_affordable(types: usize, groups: usize, samples: usize) -> bool {
    types <= MAX_TYPES && types * groups <= MAX_PAIRS && types * samples <= MAX_CELLS
}

/// Turns log abundances into the expected counts of a group, and returns the log of each sample's sum of abundances.
fn expect(table: &mut Table, region: &Region) -> Vec<f64> {
    let mut sizes = region.sizes.clone();
    sizes.resize(table.rows(), 0.0);
    let mut log_sums = vec![0.0; table.rows()];
    table.reweight_rows(&sizes, &mut log_sums);
    log_sums
}
