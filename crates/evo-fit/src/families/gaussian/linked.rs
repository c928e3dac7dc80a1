//! A Gaussian whose means predictors move.

use std::sync::Arc;

use evo_core::simd::{add, load, splat, store};
use evo_core::{Block, Likelihood, Result, Table};
use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::DMatrix;

use super::Gaussian;
use super::missing::Completion;
use super::spread::square;
use crate::families::link::{Link, Linked, add_for_values};
use crate::{Collapse, Family, Frozen};

impl Gaussian {
    /// The block's values, as they would be at the predictors' centres.
    pub(in crate::families) fn unshifted(block: &Block, shifts: &Table) -> Table {
        let mut values = Table::scratch(block.columns(), block.rows());
        dispatch!(Level::new(), simd => for line in 0..block.columns() {
            let inputs = block.cells(line).iter().zip(shifts.cells(line));
            for (cell, (value, shift)) in values.cells_mut(line).iter_mut().zip(inputs) {
                store(load(simd, value) - load(simd, shift), cell);
            }
        });
        values
    }

    /// The first type's weighted residuals, with the expected ones for missing cells, and then the weights.
    pub(in crate::families) fn write_residuals(
        &self,
        block: &Block,
        weights: &[f64],
        lines: &mut Table,
    ) {
        let mut completion = self.is_dense().then(|| Completion::of(self, block, None)).flatten();
        let completed = completion.as_mut().map(|completion| completion.columns_for(0));
        dispatch!(Level::new(), simd => for (column, &mean) in self.means[0].iter().enumerate() {
            let values = completed.as_ref().map_or(block.cells(column), |all| all[column]);
            let inputs = values.iter().zip(weights.as_chunks().0);
            for (cell, (value, weight)) in lines.cells_mut(column).iter_mut().zip(inputs) {
                let residual = load(simd, value) - mean;
                store(residual.is_nan().select(splat(simd, 0.0), load(simd, weight) * residual), cell);
            }
        });
        let curvatures = lines.line_mut(self.columns());
        curvatures.copy_from_slice(weights);
        if block.summaries().iter().all(|summary| summary.missing > 0) {
            let is_empty = |&row: &usize| {
                (0..block.columns()).all(|column| block.column(column)[row].is_nan())
            };
            (0..block.rows()).filter(is_empty).for_each(|row| curvatures[row] = 0.0);
        }
    }
}

impl Linked for Gaussian {
    fn link(&self) -> (Link, &'static str) {
        (Link::Identity, "means")
    }

    fn locations(&self, index: usize) -> Vec<f64> {
        self.means[index].to_vec()
    }

    fn shift(&mut self, index: usize, shifts: &[f64]) {
        add(&mut Arc::make_mut(&mut self.means)[index], shifts);
    }

    fn add_shifted(&self, block: &Block, shifts: &Table, logs: &mut [f64]) {
        add_for_values(self, block, &Self::unshifted(block, shifts), logs);
    }

    fn derive(
        &self,
        block: &Block,
        shifts: &Table,
        weights: &Table,
        derivatives: &mut Table,
        sums: &mut [f64],
    ) {
        let values = Self::unshifted(block, shifts);
        let block = block.with_values(&values);
        self.accumulate(&block, weights, sums);
        self.write_residuals(&block, weights.line(0), derivatives);
    }

    fn maximize_spread(&mut self, sums: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.maximize(sums, &frozen.and("means"))
    }

    fn precision(&self, index: usize) -> DMatrix<f64> {
        square(Gaussian::precision(self, index).clone())
    }
}
