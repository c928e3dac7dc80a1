//! The rows as points in a space without units, where starts can measure distance.

use std::f64::consts::SQRT_2;

use evo_core::random::{Random, pick};
use evo_core::simd::{add_rows, add_scaled, dot, ln_in_place, load, splat, store};
use evo_core::{Observations, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use rand::RngExt;

use super::Standardizer;
use crate::{Family, Support};

/// Symbols beyond this many share axes.
const SYMBOL_AXES: usize = 32;

#[derive(Debug, Default)]
pub struct Features {
    /// A line for each axis.
    points: Table,
    /// Each row's weight.
    pub weights: Vec<f64>,
}

impl Features {
    /// Measurements are standardized, angles lie on a circle, and each symbol is an axis of its own.
    pub fn new(family: &impl Family, scales: &Standardizer, data: &Observations) -> Self {
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for column in 0..data.columns() {
            let values = data.column(column);
            match family.support(column) {
                Support::Symbols(symbols) => {
                    let is = |axis: usize, value: f64| value % SYMBOL_AXES as f64 == axis as f64;
                    let indicator = |axis| values.iter().map(|&x| f64::from(is(axis, x))).collect();
                    axes.extend((0..symbols.min(SYMBOL_AXES)).map(indicator));
                }
                Support::Angles => axes.extend([f64::cos, f64::sin].map(|part| {
                    values
                        .iter()
                        .map(|&x| if x.is_nan() { 0.0 } else { SQRT_2 * part(x) })
                        .collect()
                })),
                _ if family.takes_logs(column) => axes.push(scores_of_logs(values)),
                _ => axes.push(scales.scores(column, values).collect()),
            }
        }
        if family.predictors() > 0 {
            axes.extend(residuals(family, data));
        }
        Self::from_axes(&axes, (0..data.rows()).map(|row| data.weight(row)).collect())
    }

    fn from_axes(axes: &[Vec<f64>], weights: Vec<f64>) -> Self {
        let mut points = Table::new(axes.len(), weights.len());
        axes.iter().enumerate().for_each(|(axis, values)| {
            points.line_mut(axis)[..values.len()].copy_from_slice(values)
        });
        Self { points, weights }
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    pub fn axes(&self) -> usize {
        self.points.lines()
    }

    pub fn axis(&self, axis: usize) -> &[f64] {
        &self.points.line(axis)[..self.rows()]
    }

    pub fn point(&self, row: usize) -> Vec<f64> {
        (0..self.axes()).map(|axis| self.axis(axis)[row]).collect()
    }

    /// The same points with each axis stretched at random, since the clusters may lie along a few of them.
    pub fn stretched(&self, rng: &mut Random) -> Self {
        let stretch = |axis: usize| {
            let factor = rng.random::<f64>().powi(2);
            self.axis(axis).iter().map(|value| factor * value).collect()
        };
        Self::from_axes(&(0..self.axes()).map(stretch).collect::<Vec<_>>(), self.weights.clone())
    }

    /// The same points with the correlations between axes taken out, by Gram and Schmidt.
    pub fn whitened(&self) -> Self {
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for axis in 0..self.axes() {
            let mut values = self.axis(axis).to_vec();
            for earlier in &axes {
                let overlap = dot(&values, earlier);
                add_scaled(&mut values, -overlap, earlier);
            }
            let length = dot(&values, &values).sqrt();
            if length > 1e-9 {
                axes.push(values.into_iter().map(|value| value / length).collect());
            }
            if axes.len() + 1 >= self.rows() {
                break;
            }
        }
        if axes.is_empty() {
            axes.push(vec![0.0; self.rows()]);
        }
        Self::from_axes(&axes, self.weights.clone())
    }

    /// Each row's squared distance from a point.
    pub fn distances(&self, centre: &[f64]) -> Vec<f64> {
        let mut distances = vec![0.0; self.points.rows()];
        dispatch!(Level::new(), simd => for (axis, &origin) in centre.iter().enumerate() {
            for (sum, cell) in distances.as_chunks_mut().0.iter_mut().zip(self.points.cells(axis)) {
                let gap = load(simd, cell) - splat(simd, origin);
                store(gap.mul_add(gap, load(simd, sum)), sum);
            }
        });
        distances.truncate(self.rows());
        distances
    }

    /// Each row's position along a direction.
    pub fn project(&self, direction: &[f64]) -> Vec<f64> {
        let mut positions = vec![0.0; self.rows()];
        add_rows(&mut positions, (0..self.axes()).map(|axis| (direction[axis], self.axis(axis))));
        positions
    }

    /// Draws a row, with a chance in proportion to its weight times its score.
    pub fn draw_row(&self, scores: &[f64], rng: &mut Random) -> usize {
        let chances: Vec<f64> =
            self.weights.iter().zip(scores).map(|(weight, score)| weight * score).collect();
        pick(&chances, rng.random::<f64>() * dot(&self.weights, scores))
    }
}

/// With 0 for the missing ones.
fn scores_of_logs(values: &[f64]) -> Vec<f64> {
    let mut logs = values.to_vec();
    ln_in_place(&mut logs);
    let present = || logs.iter().filter(|log| log.is_finite());
    let mean = present().sum::<f64>() / present().count() as f64;
    logs.iter_mut().for_each(|log| *log = if log.is_finite() { *log - mean } else { 0.0 });
    scale_to_unit(&mut logs);
    logs
}

fn scale_to_unit(centred: &mut [f64]) {
    let deviation = (dot(centred, centred) / centred.len() as f64).sqrt().max(f64::MIN_POSITIVE);
    centred.iter_mut().for_each(|value| *value /= deviation);
}

/// The standardized residuals of each column of numbers under one type, in which types of regression differ.
fn residuals(family: &impl Family, data: &Observations) -> Vec<Vec<f64>> {
    let is_number =
        |&column: &usize| matches!(family.support(column), Support::Continuous | Support::Counts);
    let columns: Vec<usize> = (0..data.columns()).filter(is_number).collect();
    let mut axes = vec![vec![0.0; data.rows()]; columns.len()];
    for row in (0..data.rows()).filter(|_| !columns.is_empty()) {
        let Some(given) = family.at(&data.predictors_of(row)) else { continue };
        for (axis, &column) in axes.iter_mut().zip(&columns) {
            let residual = data.column(column)[row] - given.mean(0, column);
            axis[row] = if residual.is_finite() { residual } else { 0.0 };
        }
    }
    axes.iter_mut().for_each(|axis| scale_to_unit(axis));
    axes
}
