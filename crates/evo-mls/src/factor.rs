//! Tables of logs over some of the levels: their products and their sums.

use std::ops::{Add, Sub};

use evo_core::{Error, LogSimplex, Result, simd};

use crate::Levels;
use crate::levels::checked_cells;

/// A table in logs, so that a unit at 1e-400 is rare and not empty. The last level varies fastest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factor {
    pub over: Vec<usize>,
    pub logs: Vec<f64>,
}

impl Factor {
    /// The product of factors, as a table over levels that include all of theirs.
    pub fn product<'a>(
        levels: &Levels,
        over: Vec<usize>,
        factors: impl IntoIterator<Item = &'a Self>,
    ) -> Result<Self> {
        let mut product = Self { logs: vec![0.0; checked_cells(&levels.sizes_of(&over))?], over };
        factors.into_iter().for_each(|factor| product.multiply(levels, factor));
        Ok(product)
    }

    /// Multiplies by a factor over some of this one's levels.
    pub fn multiply(&mut self, levels: &Levels, other: &Self) {
        Runs::new(levels, &self.over, &other.over).spread(&other.logs, &mut self.logs, f64::add);
    }

    /// Sums over all levels but `kept`, which may come in any order.
    pub fn sum_onto(&self, levels: &Levels, kept: &[usize]) -> Self {
        if kept == self.over {
            return self.clone();
        }
        let mut peaks = vec![f64::MIN; levels.sizes_of(kept).iter().product()];
        let (runs, mut shares) = (Runs::new(levels, &self.over, kept), self.logs.clone());
        runs.collect(&shares, &mut peaks, |peak, log| if log > peak { log } else { peak });
        runs.spread(&peaks, &mut shares, f64::sub);
        simd::exp_in_place(&mut shares);
        let mut logs = vec![0.0; peaks.len()];
        runs.collect(&shares, &mut logs, f64::add);
        simd::ln_in_place(&mut logs);
        logs.iter_mut().zip(peaks).for_each(|(log, peak)| *log += peak);
        Self { over: kept.to_vec(), logs }
    }

    /// Each run of `width` cells as a population of its own, or `None` where it is empty.
    pub fn rows(&self, width: usize) -> impl Iterator<Item = Option<LogSimplex>> {
        self.logs.chunks(width).map(|row| LogSimplex::from_log_weights(row).ok())
    }
}

/// How the cells of a table fall into the units, which are the cells of a table over some of its levels.
struct Runs {
    /// This many neighbouring cells have units that lie `step` apart.
    length: usize,
    step: usize,
    /// The size of each outer axis, innermost first, with its stride among the units.
    outer: Vec<(usize, usize)>,
}

impl Runs {
    fn new(levels: &Levels, over: &[usize], part: &[usize]) -> Self {
        let sizes = levels.sizes();
        let stride_in_part = |level: usize| match part.iter().position(|&other| other == level) {
            Some(place) => part[place + 1..].iter().map(|&inner| sizes[inner]).product(),
            None => 0,
        };
        // Neighbouring levels that advance together become one axis, which lengthens the runs.
        let mut axes: Vec<(usize, usize)> = Vec::new();
        for &level in over.iter().rev().filter(|&&level| sizes[level] > 1) {
            let stride = stride_in_part(level);
            match axes.last_mut() {
                Some((size, inner)) if stride == *size * *inner => *size *= sizes[level],
                _ => axes.push((sizes[level], stride)),
            }
        }
        let (length, step) = if axes.is_empty() { (1, 0) } else { axes.remove(0) };
        Self { length, step, outer: axes }
    }

    /// The unit of the first cell of each run.
    fn starts(&self) -> impl Iterator<Item = usize> {
        let (mut digits, mut unit) = (vec![0; self.outer.len()], 0);
        std::iter::repeat_with(move || {
            let start = unit;
            for (digit, &(size, stride)) in digits.iter_mut().zip(&self.outer) {
                (*digit, unit) = (*digit + 1, unit + stride);
                if *digit < size {
                    break;
                }
                (*digit, unit) = (0, unit - size * stride);
            }
            start
        })
    }

    /// Combines each cell with its unit's value.
    fn spread(&self, units: &[f64], cells: &mut [f64], combine: impl Fn(f64, f64) -> f64) {
        let update = |(cell, &unit): (&mut f64, &f64)| *cell = combine(*cell, unit);
        for (run, start) in cells.chunks_mut(self.length).zip(self.starts()) {
            let (run, units) = (run.iter_mut(), &units[start..]);
            match self.step {
                0 => run.zip(std::iter::repeat(&units[0])).for_each(update),
                1 => run.zip(units).for_each(update),
                step => run.zip(units.iter().step_by(step)).for_each(update),
            }
        }
    }

    /// Combines each unit with the values of all its cells.
    fn collect(&self, cells: &[f64], units: &mut [f64], combine: impl Fn(f64, f64) -> f64) {
        let update = |(unit, &cell): (&mut f64, &f64)| *unit = combine(*unit, cell);
        for (run, start) in cells.chunks(self.length).zip(self.starts()) {
            let units = &mut units[start..];
            match self.step {
                0 => units[0] = run.iter().copied().fold(units[0], &combine),
                1 => units.iter_mut().zip(run).for_each(update),
                step => units.iter_mut().step_by(step).zip(run).for_each(update),
            }
        }
    }
}

/// Whether two logs differ by no more than rounding.
pub(crate) fn same_log(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-9 + 1e-13 * a.abs().min(b.abs())
}

/// Selects within a unit that may die out. Its log mean fitness is then `-inf`, and it stays as it was.
pub(crate) fn allow_extinction(log_mean_fitness: Result<f64>) -> Result<f64> {
    match log_mean_fitness {
        Err(Error::Extinction { .. }) => Ok(f64::NEG_INFINITY),
        other => other,
    }
}
