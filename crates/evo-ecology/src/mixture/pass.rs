//! One pass over the data, in which the components share out each row.

use evo_core::simd::{LANES, add, dot, ln_in_place};
use evo_core::{Block, Error, Observations, Result, Table};
use evo_fit::{Family, fold_blocks};

use super::Mixture;

/// The likelihood of each row of a block, as e^peak × total.
#[derive(Default)]
pub(super) struct RowLikelihoods {
    peaks: Vec<f64>,
    totals: Vec<f64>,
}

impl<F: Family> Mixture<F> {
    /// Returns the log likelihood, and a state for each piece of the data, which `start` makes from its length.
    ///
    /// `visit` gets each block with its shares, times the rows' weights if `weighted`.
    pub(super) fn share_out<T: Send>(
        &self,
        data: &Observations,
        weighted: bool,
        mut start: impl FnMut(usize) -> T,
        visit: impl Fn(&mut T, &Block, &Table, &RowLikelihoods) + Sync,
    ) -> Result<(f64, Vec<T>)> {
        data.check_predictors(self.predictors())?;
        let offsets = match self.coefficients {
            None => self.weights.to_log().to_vec(),
            Some(_) => vec![0.0; self.weights.len()],
        };
        let pieces = fold_blocks(
            &self.family,
            &offsets,
            data,
            |rows| (0.0, RowLikelihoods::default(), start(rows)),
            |(total, likelihoods, state), rows, block, weights, table| {
                let weights =
                    if weighted { weights } else { &[1.0; Block::MAX_ROWS][..block.rows()] };
                if let Some(coefficients) = &self.coefficients {
                    let logs = coefficients.log_probabilities(
                        0,
                        &self.weights,
                        &coefficients.design(block),
                    );
                    add(table.values_mut(), logs.values());
                }
                likelihoods.reweight(table, weights, rows.len());
                let plain =
                    (!weighted || data.weights().is_none()).then(|| likelihoods.log_product());
                *total += match plain {
                    Some(log) if log.is_finite() => log,
                    _ => checked_total(rows.start, &likelihoods.logs(), weights)?,
                };
                visit(state, block, table, likelihoods);
                Ok(())
            },
        )?;
        let total = pieces.iter().map(|(total, ..)| total).sum();
        Ok((total, pieces.into_iter().map(|(.., state)| state).collect()))
    }
}

impl RowLikelihoods {
    fn reweight(&mut self, table: &mut Table, weights: &[f64], rows: usize) {
        self.peaks.resize(table.rows(), 0.0);
        self.totals.resize(table.rows(), 0.0);
        table.grow_rows(&mut self.peaks, &mut self.totals);
        table.normalize_rows(weights, &self.totals);
        self.peaks.truncate(rows);
        self.totals.truncate(rows);
    }

    pub fn rows(&self) -> usize {
        self.peaks.len()
    }

    pub fn logs(&self) -> Vec<f64> {
        let mut logs = self.totals.clone();
        ln_in_place(&mut logs);
        add(&mut logs, &self.peaks);
        logs
    }

    /// The sum of the logs, at one `ln` for each lane.
    fn log_product(&self) -> f64 {
        let (cells, rest) = self.totals.as_chunks::<LANES>();
        let mut products = [1.0; LANES];
        products[..rest.len()].copy_from_slice(rest);
        for cell in cells {
            products = std::array::from_fn(|lane| products[lane] * cell[lane]);
        }
        ln_in_place(&mut products);
        dot(&self.peaks, &[1.0; Block::MAX_ROWS]) + products.iter().sum::<f64>()
    }
}

/// The weighted sum of a block's log likelihoods. An impossible row is an error, unless it has no weight.
fn checked_total(first_row: usize, logs: &[f64], weights: &[f64]) -> Result<f64> {
    let total = dot(logs, weights);
    if total.is_finite() {
        return Ok(total);
    }
    let counted =
        (first_row..).zip(logs.iter().zip(weights)).filter(|&(_, (_, &weight))| weight > 0.0);
    let term =
        |row, log: f64| if log.is_finite() { Ok(log) } else { Err(Error::Impossible { row }) };
    counted.map(|(row, (&log, weight))| Ok(term(row, log)? * weight)).sum()
}
