//! Probabilities that depend on predictors by multinomial logit: of symbols, of components and of transitions.

use evo_core::simd::{LANES, add, add_scaled};
use evo_core::{LogSimplex, Result, Simplex, Table};

use super::Coefficients;

#[doc(hidden)]
impl Coefficients {
    /// A type's probabilities at one row's predictors, from those at the centres.
    pub fn probabilities_at(&self, index: usize, usual: &Simplex, row: &[f64]) -> Result<Simplex> {
        Self::shifted(usual, &self.shifts_at(index, row))
    }

    /// Probabilities with these amounts added to their logs.
    pub fn shifted(usual: &Simplex, shifts: &[f64]) -> Result<Simplex> {
        let mut logs = usual.to_log().to_vec();
        add(&mut logs, shifts);
        Ok(LogSimplex::from_log_weights(&logs)?.to_simplex())
    }

    fn log_odds(&self, index: usize, usual: &Simplex, design: &Table) -> Table {
        let mut odds = Table::new(usual.len(), design.rows());
        odds.fill_lines(&usual.to_log());
        self.add_shifts(index, design, &mut odds);
        odds
    }

    /// A line of probabilities for each category.
    pub fn probabilities(&self, index: usize, usual: &Simplex, design: &Table) -> Table {
        let mut table = self.log_odds(index, usual, design);
        let (mut peaks, mut totals) = (vec![0.0; design.rows()], vec![0.0; design.rows()]);
        table.grow_rows(&mut peaks, &mut totals);
        table.normalize_rows(design.line(0), &totals);
        table
    }

    /// A line of log probabilities for each category.
    pub fn log_probabilities(&self, index: usize, usual: &Simplex, design: &Table) -> Table {
        let mut logs = self.log_odds(index, usual, design);
        let mut log_totals = vec![0.0; design.rows()];
        logs.copy().reweight_rows(design.line(0), &mut log_totals);
        (0..usual.len()).for_each(|line| add_scaled(logs.line_mut(line), -1.0, &log_totals));
        logs
    }

    /// Adds a block to one type's sums. `counts` has a line for each category, with how much of each row fell in it.
    pub fn add_counts(
        &self,
        index: usize,
        design: &Table,
        probabilities: &Table,
        counts: &Table,
        sums: &mut [f64],
    ) {
        let mut derivatives = self.derivatives(design.rows());
        Self::derive_categories(self.free(index), probabilities, counts, &mut derivatives);
        self.accumulate(design, &derivatives, sums);
    }

    /// Writes the scores of the `free` categories, and then the curvature of each pair of them.
    pub fn derive_categories(
        free: impl Iterator<Item = usize> + Clone,
        probabilities: &Table,
        counts: &Table,
        derivatives: &mut Table,
    ) {
        let mut totals = vec![0.0; counts.rows()];
        (0..counts.lines()).for_each(|category| add(&mut totals, counts.line(category)));
        let mut pair = free.clone().count();
        for (line, category) in free.clone().enumerate() {
            let expected = totals.iter().zip(probabilities.line(category)).map(|(n, p)| n * p);
            let scores = derivatives.line_mut(line).iter_mut().zip(counts.line(category));
            scores
                .zip(expected.clone())
                .for_each(|((score, seen), expected)| *score = seen - expected);
            for other in free.clone().take(line + 1) {
                let same = f64::from(other == category);
                let cells = derivatives.line_mut(pair).iter_mut().zip(probabilities.line(other));
                cells
                    .zip(expected.clone())
                    .for_each(|((cell, p), expected)| *cell = expected * (same - p));
                pair += 1;
            }
        }
    }

    /// Adds counts that fell where every predictor is at its centre.
    pub fn add_counts_at_centres(
        &self,
        index: usize,
        usual: &Simplex,
        counts: &[f64],
        sums: &mut [f64],
    ) {
        let mut design = Table::new(1 + self.predictors.len(), LANES);
        design.line_mut(0).fill(1.0);
        let mut table = Table::new(counts.len(), LANES);
        counts.iter().enumerate().for_each(|(line, &count)| table.line_mut(line)[0] = count);
        self.add_counts(index, &design, &self.probabilities(index, usual, &design), &table, sums);
    }
}
