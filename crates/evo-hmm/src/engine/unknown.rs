//! Steps whose predictors are missing. These are marginalized over the steps that have them.

use evo_core::simd::{add, dot};
use evo_core::{Block, BlockBuffer, Observations, StochasticMatrix, Table, parallel};
use evo_fit::Coefficients;

pub struct UnknownSteps<'a> {
    usual: &'a StochasticMatrix,
    coefficients: &'a Coefficients,
    data: &'a Observations,
    /// Each known step's share of them all, and 0 for the other rows.
    shares: Vec<f64>,
    /// The mean of the known steps' transitions, from and to.
    pub transitions: Vec<Vec<f64>>,
}

impl<'a> UnknownSteps<'a> {
    /// Nothing if no step is unknown. If all are, the numbers that stand for their predictors are all there is.
    pub fn of(
        usual: &'a StochasticMatrix,
        coefficients: &'a Coefficients,
        data: &'a Observations,
    ) -> Option<Self> {
        let unknown = data.unknown_steps(0..data.rows());
        let known = data.rows() - data.ends().len() - unknown.len();
        if unknown.is_empty() || known == 0 {
            return None;
        }
        let mut shares = vec![1.0 / known as f64; data.rows()];
        let firsts = data.sequences().map(|rows| rows.start);
        unknown.iter().copied().chain(firsts).for_each(|row| shares[row] = 0.0);
        let mut steps = Self { usual, coefficients, data, shares, transitions: Vec::new() };
        let states = usual.columns();
        let means = steps.sum(states, |_, _, chances, shares, means| {
            for (to, mean) in means.iter_mut().enumerate() {
                *mean = dot(chances.line(to), shares);
            }
        });
        steps.transitions = means.chunks(states).map(<[f64]>::to_vec).collect();
        Some(steps)
    }

    /// The coefficients' sums for these moves at unknown steps. Each known step takes its share of a move's chance.
    pub fn sums(&self, moves: &[f64]) -> Vec<f64> {
        let states = self.usual.columns();
        self.sum(self.coefficients.sums_len(), |from, design, chances, shares, sums| {
            let mut counts = Table::new(states, chances.rows());
            for (to, &mean) in
                self.transitions[from].iter().enumerate().filter(|(_, mean)| **mean > 0.0)
            {
                let cells = counts.line_mut(to).iter_mut().zip(chances.line(to)).zip(shares);
                cells.for_each(|((count, chance), share)| {
                    *count = moves[from * states + to] * (share * chance / mean)
                });
            }
            self.coefficients.add_counts(from, design, chances, &counts, sums);
        })
    }

    /// Adds up `len` numbers for each state, which `write` makes of a block's design, transitions and shares.
    fn sum(
        &self,
        len: usize,
        write: impl Fn(usize, &Table, &Table, &[f64], &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let mut total = vec![0.0; self.usual.columns() * len];
        let parts = parallel::map(parallel::chunks(0..self.data.rows(), Block::MAX_ROWS), |rows| {
            let design =
                self.coefficients.design(&BlockBuffer::new(self.data).load(rows.clone()).0);
            let mut part = vec![0.0; total.len()];
            for (from, own) in part.chunks_mut(len.max(1)).enumerate() {
                let chances = self.coefficients.probabilities(from, &self.usual[from], &design);
                write(from, &design, &chances, &self.shares[rows.clone()], own);
            }
            part
        });
        parts.iter().for_each(|part| add(&mut total, part));
        total
    }
}
