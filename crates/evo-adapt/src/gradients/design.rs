//! The terms of the regression, and their products, summed block by block.

use std::ops::Range;

use evo_core::{Block, Error, Reason, Result, Table, parallel};
use nalgebra::DMatrix;

use super::GradientOptions;
use crate::Individuals;

/// The columns are: 1, each trait in standard deviations from its mean, each pair's product, and fitness less 1.
pub(super) struct Design<'a> {
    pub individuals: &'a Individuals,
    pub pairs: Vec<[usize; 2]>,
}

impl<'a> Design<'a> {
    pub fn new(individuals: &'a Individuals, quadratic: bool) -> Result<Self> {
        let (traits, mut pairs) = (individuals.means().len(), Vec::new());
        if quadratic {
            let limit = GradientOptions::MAX_QUADRATIC_TRAITS;
            Error::check_size("traits for quadratic gradients", traits, limit)?;
            pairs.extend((0..traits).flat_map(|i| (i..traits).map(move |j| [i, j])));
        }
        let design = Self { individuals, pairs };
        let (rows, terms) = (individuals.population().len(), design.terms());
        if rows <= terms {
            return Err(Reason::TooLittleData.error(format!(
                "{terms} gradient(s) need at least {} complete rows, but there are {rows}",
                terms + 1
            )));
        }
        individuals.check_variation()?;
        Ok(design)
    }

    pub fn traits(&self) -> usize {
        self.individuals.means().len()
    }

    pub fn terms(&self) -> usize {
        self.traits() + self.pairs.len()
    }

    /// What a term's slope is divided by to give the gradient in the traits' own units.
    pub fn unit(&self, term: usize) -> f64 {
        let deviations = self.individuals.standard_deviations();
        match term.checked_sub(self.traits()).map(|pair| self.pairs[pair]) {
            None => deviations[term],
            Some([i, j]) if i == j => deviations[i] * deviations[i] / 2.0,
            Some([i, j]) => deviations[i] * deviations[j],
        }
    }

    pub fn name(&self, term: usize) -> String {
        let name = |index| self.individuals.name(index);
        match term.checked_sub(self.traits()).map(|pair| self.pairs[pair]) {
            None => name(term),
            Some([i, j]) if i == j => format!("the square of {}", name(i)),
            Some([i, j]) => format!("the product of {} and {}", name(i), name(j)),
        }
    }

    /// The weighted sum of the product of each two columns.
    pub fn products(&self, weights: &[f64]) -> DMatrix<f64> {
        const MOST_PARTS: usize = 16;
        let part = weights.len().div_ceil(MOST_PARTS).max(32 * Block::ROWS);
        let size = self.terms() + 2;
        let parts = parallel::map(parallel::chunks(0..weights.len(), part), |part| {
            let (mut sums, mut table) = (DMatrix::zeros(size, size), Table::default());
            let mut roots = Vec::new();
            for rows in parallel::chunks(part, Block::ROWS) {
                self.fill(rows.clone(), &mut table);
                roots.clear();
                roots.extend(weights[rows].iter().map(|weight| weight.sqrt()));
                roots.resize(table.rows(), 0.0);
                for line in 0..size {
                    table
                        .line_mut(line)
                        .iter_mut()
                        .zip(&roots)
                        .for_each(|(cell, root)| *cell *= root);
                }
                table.add_lower_products(table.rows(), sums.as_mut_slice());
            }
            sums
        });
        let mut sums =
            parts.into_iter().fold(DMatrix::zeros(size, size), |total, part| total + part);
        sums.fill_lower_triangle_with_upper_triangle();
        sums
    }

    fn fill(&self, rows: Range<usize>, table: &mut Table) {
        let individuals = self.individuals;
        table.reshape(self.terms() + 2, rows.len());
        table.line_mut(0).fill(1.0);
        let mut centre = |line: usize, values: &[f64], mean: f64, scale: f64| {
            for (cell, value) in table.line_mut(line).iter_mut().zip(&values[rows.clone()]) {
                *cell = (value - mean) * scale;
            }
        };
        for (index, values) in individuals.columns.traits.iter().enumerate() {
            centre(1 + index, values, individuals.means()[index], self.unit(index).recip());
        }
        centre(1 + self.terms(), &individuals.relative_fitness, 1.0, 1.0);
        let stride = table.stride();
        let (traits, products) = table.values_mut().split_at_mut((1 + self.traits()) * stride);
        for (line, pair) in products.chunks_mut(stride).zip(&self.pairs) {
            let [a, b] = pair.map(|index| &traits[(1 + index) * stride..][..rows.len()]);
            line.iter_mut().zip(a).zip(b).for_each(|((cell, a), b)| *cell = a * b);
        }
    }
}
