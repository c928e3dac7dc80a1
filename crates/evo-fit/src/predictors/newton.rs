//! The M step of coefficients: one step of Newton's method, which is exact for least squares.
//!
//! A type's sums are products with the design: of the score of each free outcome, and then of each line of curvature
//! times each line of the design. Categories have a line of curvature for each pair of them, and all else has one.

use std::ops::Range;

use evo_core::simd::{load, store};
use evo_core::{Error, Result, Table};
use fearless_simd::{Level, dispatch};
use nalgebra::{DMatrix, DVector};

use super::{Coefficients, Predictor, Reference};

/// What a step may change, and how far.
#[derive(Clone, Copy)]
pub struct Moving {
    /// The parameters that hold at the centres.
    pub intercepts: bool,
    /// The coefficients.
    pub slopes: bool,
    /// Whether the log likelihood is a parabola, so that the whole step is safe.
    pub is_quadratic: bool,
}

#[doc(hidden)]
impl Coefficients {
    fn terms(&self) -> usize {
        1 + self.predictors.len()
    }

    fn free_outcomes(&self) -> usize {
        self.outcomes() - usize::from(self.reference != Reference::None)
    }

    fn curvatures(&self) -> usize {
        let free = self.free_outcomes();
        if self.reference == Reference::None { 1 } else { free * (free + 1) / 2 }
    }

    /// The number of sums of each type.
    pub fn sums_len(&self) -> usize {
        (self.free_outcomes() + self.curvatures() * self.terms()) * self.terms()
    }

    /// A table for the weighted scores and then the curvatures of a block's rows.
    pub fn derivatives(&self, rows: usize) -> Table {
        Table::new(self.free_outcomes() + self.curvatures(), rows)
    }

    /// Adds a block to one type's sums.
    pub fn accumulate(&self, design: &Table, derivatives: &Table, sums: &mut [f64]) {
        let (free, terms) = (self.free_outcomes(), self.terms());
        let mut factors = Table::scratch(free + self.curvatures() * terms, design.rows());
        (0..free).for_each(|line| factors.line_mut(line).copy_from_slice(derivatives.line(line)));
        dispatch!(Level::new(), simd => for line in 0..self.curvatures() * terms {
            let inputs = derivatives.cells(free + line / terms).iter().zip(design.cells(line % terms));
            for (cell, (curvature, value)) in factors.cells_mut(free + line).iter_mut().zip(inputs) {
                store(load(simd, curvature) * load(simd, value), cell);
            }
        });
        factors.add_products(design, sums);
    }

    /// One type's scores, as terms × free outcomes.
    fn scores(&self, index: usize, sums: &[f64], precisions: &[DMatrix<f64>]) -> DMatrix<f64> {
        let own = &sums[index * self.sums_len()..][..self.terms() * self.free_outcomes()];
        let scores = DMatrix::from_column_slice(self.terms(), self.free_outcomes(), own);
        match precisions.get(index) {
            Some(precision) => scores * precision,
            None => scores,
        }
    }

    /// The gradient in the coordinates of [`Self::visit`]. Each type's precision, if given, multiplies its scores.
    pub fn gradient(&self, sums: &[f64], precisions: &[DMatrix<f64>]) -> Vec<f64> {
        let types = 0..self.values.len();
        let scores: Vec<_> = types.map(|index| self.scores(index, sums, precisions)).collect();
        let mut gradient = Vec::new();
        for (index, own) in scores.iter().enumerate() {
            for outcome in 0..self.free_outcomes() {
                for (term, predictor) in (1..).zip(&self.predictors) {
                    let score = match (predictor.shared, index) {
                        (false, _) => own[(term, outcome)],
                        (true, 0) => scores.iter().map(|own| own[(term, outcome)]).sum(),
                        (true, _) => continue,
                    };
                    gradient.push(score * predictor.reach);
                }
            }
        }
        gradient
    }

    /// The gradient in one type's intercept of each category.
    pub fn intercept_scores(&self, index: usize, sums: &[f64]) -> Vec<f64> {
        let free = self.scores(index, sums, &[]);
        let mut scores = vec![-free.row(0).sum(); self.outcomes()];
        self.free(index).zip(&free.row(0)).for_each(|(outcome, &score)| scores[outcome] = score);
        scores
    }

    /// Moves the coefficients, and returns how far each type's intercept of each outcome is to move.
    pub fn step(
        &mut self,
        sums: &[f64],
        precisions: &[DMatrix<f64>],
        moving: Moving,
    ) -> Result<Vec<Vec<f64>>> {
        let types = self.values.len();
        let is_shared = self.predictors.iter().any(|of| of.shared);
        let mut systems: Vec<Vec<Unknown>> = Vec::new();
        // Columns with the same predictors have the same step whatever their covariance, so each is solved alone.
        let is_separable = !is_shared && self.reference == Reference::None;
        for group in evo_core::parallel::chunks(0..types, if is_shared { types } else { 1 }) {
            match is_separable {
                true => systems.extend(
                    (0..self.outcomes())
                        .map(|free| self.unknowns(group.clone(), free..free + 1, moving)),
                ),
                false => systems.push(self.unknowns(group, 0..self.free_outcomes(), moving)),
            }
        }
        let precisions = if is_separable { &[] } else { precisions };
        let mut shifts = vec![vec![0.0; self.outcomes()]; types];
        for unknowns in systems {
            let mut step = self.solve(&unknowns, sums, precisions)?;
            if !moving.is_quadratic {
                // Where curvature changes no faster than e^shift, this share of a step is sure to gain (Bach 2010).
                let lines = unknowns.chunk_by(|a, b| (a.index, a.free) == (b.index, b.free));
                let shift = |line: &[Unknown]| line.iter().map(|of| step[of.place].abs()).sum();
                let longest = lines.map(shift).fold(f64::MIN_POSITIVE, f64::max);
                step *= longest.ln_1p() / longest;
            }
            for Unknown { index, outcome, term, place, .. } in unknowns {
                match term.checked_sub(1) {
                    None => shifts[index][outcome] = step[place],
                    Some(of) => {
                        self.values[index][outcome][of] += step[place] / self.predictors[of].reach
                    }
                }
            }
        }
        Ok(shifts)
    }

    fn unknowns(
        &self,
        group: Range<usize>,
        outcomes: Range<usize>,
        moving: Moving,
    ) -> Vec<Unknown> {
        let moves = |&term: &usize| if term == 0 { moving.intercepts } else { moving.slopes };
        let terms = (0..self.terms()).filter(moves);
        let per_type = outcomes.len() * terms.clone().count();
        let mut unknowns = Vec::new();
        for index in group {
            for (free, outcome) in
                self.free(index).enumerate().skip(outcomes.start).take(outcomes.len())
            {
                for term in terms.clone() {
                    let is_shared = term > 0 && self.predictors[term - 1].shared;
                    let place = if is_shared { unknowns.len() % per_type } else { unknowns.len() };
                    unknowns.push(Unknown { index, outcome, free, term, place });
                }
            }
        }
        unknowns
    }

    /// Newton's step. What the rows say nothing about stays where it is.
    fn solve(
        &self,
        unknowns: &[Unknown],
        sums: &[f64],
        precisions: &[DMatrix<f64>],
    ) -> Result<DVector<f64>> {
        /// Added to a diagonal of ones, so that a type with fewer rows than predictors still has a step.
        const RIDGE: f64 = 1e-11;
        let (count, terms) = (unknowns.len(), self.terms());
        Error::check_size("coefficients", count.max(1), Predictor::MAX_COEFFICIENTS)?;
        let (mut gradient, mut information) = (DVector::zeros(count), DMatrix::zeros(count, count));
        for own in unknowns.chunk_by(|a, b| a.index == b.index) {
            let index = own[0].index;
            let scores = self.scores(index, sums, precisions);
            let curvatures = &sums[index * self.sums_len() + scores.len()..];
            for a in own {
                gradient[a.place] += scores[(a.term, a.free)];
                for b in own {
                    let (high, low) = (a.free.max(b.free), a.free.min(b.free));
                    let line = if self.reference == Reference::None {
                        0
                    } else {
                        high * (high + 1) / 2 + low
                    };
                    let factor = precisions.get(index).map_or(1.0, |matrix| matrix[(high, low)]);
                    information[(a.place, b.place)] +=
                        factor * curvatures[(line * terms + a.term) * terms + b.term];
                }
            }
        }
        let scales =
            information.map_diagonal(|x: f64| if x > 1e-250 { x.sqrt().recip() } else { 0.0 });
        let scaled = information.map_with_location(|i, j, x| {
            if i == j { 1.0 + RIDGE } else { x * scales[i] * scales[j] }
        });
        let step = scaled
            .cholesky()
            .map(|root| root.solve(&gradient.component_mul(&scales)).component_mul(&scales));
        Ok(step.filter(|step| step.sum().is_finite()).unwrap_or_else(|| DVector::zeros(count)))
    }
}

/// One type's coefficient of one term of the design in one outcome. Shared ones have the same place in the system.
struct Unknown {
    index: usize,
    outcome: usize,
    /// The outcome's place among the free ones.
    free: usize,
    term: usize,
    place: usize,
}
