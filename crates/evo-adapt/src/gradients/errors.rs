//! Standard errors: by least squares, or by the sandwich, for single rows or for clusters.
//!
//! A slope is a weighted sum of the fitnesses. The weight of a row in it, its *influence*, is the inverse of the table of
//! products times the row. The sandwich adds up the squares of influence × residual. Where a few rows or clusters have
//! most of the influence that sum is itself uncertain, so their effective number gives the degrees of freedom.
//!
//! A gradient is a slope over mean fitness, which comes from the same rows. So each row also moves it by minus the slope
//! times its excess of relative fitness over 1. Without that term, intervals for survival cover 90 to 93 times in 100.

use std::ops::Range;

use evo_core::simd::dot;
use evo_core::{Result, Table, parallel};
use nalgebra::{DMatrix, DVector};

use super::column::Column;
use super::design::{Design, UnitMeans, as_matrix};
use super::regression::Fit;
use super::units::Units;
use super::{Errors, GradientEstimate};

/// A row whose leverage is this close to 1 is fitted exactly, whatever its fitness.
const EXACT: f64 = 1e-8;

/// For one slope, sums over the independent rows or clusters.
#[derive(Clone, Copy, Default)]
struct Sums {
    variance: f64,
    /// Of the squared influence, and of the square of that.
    influence: f64,
    concentration: f64,
}

impl Design<'_> {
    /// The gradient of each term, with its uncertainty.
    pub fn estimates(&self, errors: Errors) -> Result<Vec<GradientEstimate>> {
        let means = self.unit_means(self.sampling.shares);
        let units = means.totals.iter().filter(|&&total| total > 0.0).count();
        let mut estimates = Vec::new();
        for fit in self.fit(self.sampling.shares, &means)? {
            let freedom = self.sampling.size - (fit.rank + units) as f64;
            let sums = match (errors, self.sampling.clusters) {
                _ if freedom < 1.0 => None,
                (Errors::LeastSquares, _) => None,
                (Errors::Robust, None) => Some(self.by_rows(&fit, &means, freedom)),
                (Errors::Robust, Some(clusters)) => {
                    Some(self.by_clusters(&fit, &means, clusters, freedom))
                }
            };
            for (index, column) in fit.terms.clone().enumerate() {
                let (variance, freedom) = match sums.as_ref().map(|sums| sums[index]) {
                    None => (fit.inverse[(column, column)] * fit.residual / freedom, freedom),
                    Some(sums) => {
                        let effective = sums.influence.powi(2) / sums.concentration;
                        (sums.variance, (effective - 1.0).clamp(1.0, freedom))
                    }
                };
                let error = variance.sqrt() / self.term(column).unit;
                estimates.push(GradientEstimate::new(fit.gradients[index], error, freedom));
            }
        }
        Ok(estimates)
    }

    /// MacKinnon and White's HC2: each squared residual is divided by 1 − its leverage.
    fn by_rows(&self, fit: &Fit, means: &UnitMeans, freedom: f64) -> Vec<Sums> {
        let sampling = &self.sampling;
        let typical = (fit.residual * sampling.size / freedom).sqrt();
        let parts = parallel::map(self.parts(), |part| {
            let mut sums = vec![Sums::default(); fit.terms.len()];
            self.for_each_block(part, means, |rows, table| {
                let predictors = as_matrix(table, rows.len(), fit.terms.end);
                let influence = predictors * &fit.inverse;
                let mut leverages = vec![0.0; rows.len()];
                for (column, influence) in columns(&influence).enumerate() {
                    let products = influence.iter().zip(table.line(column));
                    leverages.iter_mut().zip(products).for_each(|(sum, (a, x))| *sum += a * x);
                }
                let mut residuals = self.residuals(fit, rows.clone(), table);
                let [mut excess, mut weights, mut cubes] = [(); 3].map(|()| leverages.clone());
                Column::Numbers(self.fitness).write(rows.clone(), &mut excess);
                for (index, row) in rows.enumerate() {
                    let one = sampling.weight_of_one(row);
                    let unit = self.absorbed.map(|units| means.totals[units.of_row[row]]);
                    let free = 1.0 - one * (leverages[index] + unit.map_or(0.0, f64::recip));
                    residuals[index] =
                        if free > EXACT { residuals[index] / free.sqrt() } else { typical };
                    weights[index] = sampling.shares[row] * one;
                    cubes[index] = weights[index] * one * one;
                }
                let mut powers = leverages;
                let terms = columns(&influence).zip(&fit.slopes).skip(fit.terms.start);
                for (sums, (influence, slope)) in sums.iter_mut().zip(terms) {
                    let rows = influence.iter().zip(residuals.as_slice()).zip(&excess);
                    for (power, ((influence, residual), excess)) in powers.iter_mut().zip(rows) {
                        *power = (influence * residual - slope * excess).powi(2);
                    }
                    sums.variance += dot(&powers, &weights);
                    powers.iter_mut().zip(influence).for_each(|(power, a)| *power = a * a);
                    sums.influence += dot(&powers, &weights);
                    powers.iter_mut().for_each(|power| *power *= *power);
                    sums.concentration += dot(&powers, &cubes);
                }
            });
            sums
        });
        let total = |index: usize| {
            parts.iter().map(|part| part[index]).fold(Sums::default(), |total, part| Sums {
                variance: total.variance + part.variance,
                influence: total.influence + part.influence,
                concentration: total.concentration + part.concentration,
            })
        };
        (0..fit.terms.len()).map(total).collect()
    }

    /// Liang and Zeger's sandwich, with the usual factor for small samples (CR1).
    fn by_clusters(
        &self,
        fit: &Fit,
        means: &UnitMeans,
        clusters: &Units,
        freedom: f64,
    ) -> Vec<Sums> {
        let sampling = &self.sampling;
        let inverse = fit.inverse.columns_range(fit.terms.clone());
        let mut totals = vec![vec![[0.0; 2]; clusters.count]; fit.terms.len()];
        self.for_each_block(0..sampling.shares.len(), means, |rows, table| {
            let influence = as_matrix(table, rows.len(), fit.terms.end) * inverse;
            let residuals = self.residuals(fit, rows.clone(), table);
            let slopes = &fit.slopes.as_slice()[fit.terms.clone()];
            for ((totals, influence), slope) in
                totals.iter_mut().zip(columns(&influence)).zip(slopes)
            {
                for ((row, influence), residual) in rows.clone().zip(influence).zip(&residuals) {
                    let [score, square] = &mut totals[clusters.of_row[row]];
                    let weighted = sampling.shares[row] * influence;
                    let excess = self.fitness.values[row] - 1.0;
                    *score += weighted * residual - sampling.shares[row] * slope * excess;
                    *square += weighted * influence * sampling.weight_of_one(row);
                }
            }
        });
        // The intercept of a unit that lies within one cluster takes nothing from the scatter between clusters.
        let is_nested = self.absorbed.is_some_and(|units| units.within(clusters).is_some());
        let freedom = if is_nested { sampling.size - (fit.rank + 1) as f64 } else { freedom };
        let count = clusters.count as f64;
        let factor = count / (count - 1.0) * (sampling.size - 1.0) / freedom;
        let sums = |totals: &Vec<[f64; 2]>| Sums {
            variance: factor * totals.iter().map(|[score, _]| score * score).sum::<f64>(),
            influence: totals.iter().map(|[_, square]| square).sum(),
            concentration: totals.iter().map(|[_, square]| square * square).sum(),
        };
        totals.iter().map(sums).collect()
    }

    fn residuals(&self, fit: &Fit, rows: Range<usize>, table: &Table) -> DVector<f64> {
        let fitness = DVector::from_column_slice(&table.line(self.predictors())[..rows.len()]);
        fitness - as_matrix(table, rows.len(), fit.terms.end) * &fit.slopes
    }
}

fn columns(matrix: &DMatrix<f64>) -> impl Iterator<Item = &[f64]> {
    matrix.as_slice().chunks(matrix.nrows())
}
