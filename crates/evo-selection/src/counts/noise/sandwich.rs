//! How much each source of noise adds to the variance of one type's rate.
//!
//! The rate is a weighted slope of the type's log odds, so its variance is that of the weighted sum, over the squared
//! information. The ratio of that to the multinomial variance is the type's *design effect*.

use super::cells::{Cell, Cells};
use super::{BySource, DRIFT, GROWTH, Noise, SAMPLING, SCATTER};
use crate::counts::table::Counts;
use crate::counts::trajectory::{Members, Trajectory};

/// The sums for one type.
#[derive(Clone, Copy, Default)]
pub(in crate::counts) struct Sandwich {
    /// One over the multinomial variance of the rate, were the rivals' path known.
    pub information: f64,
    filling: BySource,
    /// The pull of a shared start on the rate, its weight, and its weight × exposure.
    start: [f64; 3],
    /// Sums of the cells' values, weighted as in the information.
    rest: f64,
    exposure: f64,
    diversity: f64,
}

impl Sandwich {
    /// One for each of the members. Under `noise`, only the exponent of its growth matters.
    pub fn of_members(
        paths: &[Trajectory],
        members: &Members,
        shared_start: Option<f64>,
        noise: &Noise,
    ) -> Vec<Self> {
        let exponent = noise.growth.map_or(1.0, |growth| growth.exponent);
        let (mut all, mut line) = (vec![Self::default(); members.types.len()], Vec::new());
        for (path, slots) in paths.iter().zip(&members.slots) {
            let cells = Cells::of(path);
            for (row, &slot) in slots.iter().enumerate() {
                cells.read(row, &mut line);
                all[slot].add(&line, shared_start == Some(path.start()), exponent);
            }
        }
        all
    }

    /// For a type without a finite rate: the sums that it would have, had its share stayed the same.
    pub fn if_neutral(counts: &Counts, type_index: usize) -> Self {
        let mut sums = Self::default();
        for series in &counts.series {
            let Some(seen) = series.counts_of(type_index) else { continue };
            let share = seen.iter().sum::<f64>() / series.totals.iter().sum::<f64>();
            let cell = |at: usize| {
                Cell::new(at, series.times[at] - series.times[0], share, series.totals[at], 0.0)
            };
            let line: Vec<Cell> = (0..seen.len()).map(cell).collect();
            sums.add(&line, counts.shared_start == Some(series.times[0]), 1.0);
        }
        sums
    }

    fn add(&mut self, cells: &[Cell], starts_shared: bool, exponent: f64) {
        let mass: f64 = cells.iter().map(|cell| cell.weight).sum();
        let centre = cells.iter().map(|cell| cell.weight * cell.time).sum::<f64>() / mass;
        let (mut pull_so_far, mut information, mut exposure) = (0.0, 0.0, 0.0);
        for (index, cell) in cells.iter().enumerate() {
            let pull = cell.weight * (cell.time - centre);
            let spread = pull * (cell.time - centre);
            if starts_shared && cell.at == 0 {
                let terms = [pull, cell.weight, cell.weight * cell.exposure];
                self.start.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            } else {
                let bend = if exponent == 1.0 { 1.0 } else { cell.weight.powf(exponent - 1.0) };
                self.filling[SAMPLING] += spread;
                self.filling[GROWTH] += pull * pull * cell.exposure * bend;
            }
            if index > 0 {
                self.filling[DRIFT] +=
                    pull_so_far * pull_so_far * cell.drift_since(&cells[index - 1]);
            }
            pull_so_far += pull;
            information += spread;
            exposure += spread * cell.exposure;
            self.rest += spread * cell.rest;
            self.diversity += spread * cell.diversity;
        }
        self.filling[SCATTER] += information * exposure;
        self.information += information;
        self.exposure += exposure;
    }

    /// The design effect of a unit of each source.
    pub(super) fn unit_effects(&self) -> BySource {
        if self.information <= 0.0 {
            return BySource::x();
        }
        let ([pull, weight, exposure], mut filling) = (self.start, self.filling);
        if weight > 0.0 {
            filling[SAMPLING] += pull * pull / weight;
            filling[GROWTH] += pull * pull * exposure / weight;
        }
        filling / self.information
    }

    /// The part of the variance that is the type's own and not its rivals', under multinomial sampling and under this noise.
    ///
    /// Those of two types add up to the variance of their difference.
    pub fn own_variances(&self, noise: &Noise) -> [f64; 2] {
        const UNKNOWN: f64 = 1e200;
        if self.information < UNKNOWN.recip() {
            return [UNKNOWN; 2];
        }
        let (rest, alone) = (self.rest / self.information, self.information / self.exposure);
        let own = self.unit_effects().component_mul(&BySource::new(rest, alone, rest, alone));
        [rest, own.dot(&noise.variances())].map(|part| part / self.information)
    }

    /// How far drift alone lowers the rate to be expected of the type. It keeps the mean abundance, and so lowers the mean log.
    pub fn sag(&self, noise: &Noise) -> f64 {
        noise.variances()[DRIFT] / 2.0 * self.information / self.diversity.max(f64::MIN_POSITIVE)
    }

    /// The type's design effect.
    pub fn effect(&self, noise: &Noise) -> f64 {
        self.unit_effects().dot(&noise.variances())
    }
}
