use std::ops::Range;

use crate::simd::{Cell, LANES};
use crate::{ColumnSummary, Observations, Table};

/// A cache-sized run of rows, column by column: what a [`Likelihood`](crate::Likelihood) works on.
///
/// A missing cell is NaN. The last rows may be repeats, which fill the SIMD lanes and have no weight.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    table: &'a Table,
    first: usize,
    summaries: &'a [ColumnSummary],
}

impl<'a> Block<'a> {
    /// The usual number of rows.
    pub const ROWS: usize = 256;

    /// The most rows.
    pub const MAX_ROWS: usize = 1024;

    /// As many rows as keep this many lines in the nearest cache, and [`Self::ROWS`] at the least.
    pub fn rows_for(lines: usize) -> usize {
        (3 * Self::MAX_ROWS / lines.max(1) / 128 * 128).clamp(Self::ROWS, Self::MAX_ROWS)
    }

    /// The number of rows, a multiple of [`LANES`].
    #[inline]
    pub fn rows(&self) -> usize {
        self.table.rows()
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.summaries.len()
    }

    /// One column.
    #[inline]
    pub fn column(&self, index: usize) -> &'a [f64] {
        self.table.line(self.first + index)
    }

    /// One column, as SIMD cells.
    #[inline]
    pub fn cells(&self, index: usize) -> &'a [Cell] {
        self.table.cells(self.first + index)
    }

    /// What holds for each column over all the observations, not only this block's.
    pub fn summaries(&self) -> &'a [ColumnSummary] {
        self.summaries
    }

    /// False when no cell can be missing.
    pub fn may_have_missing(&self) -> bool {
        self.summaries.iter().any(|summary| summary.missing > 0)
    }

    /// The same rows, with only these columns.
    pub fn select(&self, columns: Range<usize>) -> Self {
        Self {
            table: self.table,
            first: self.first + columns.start,
            summaries: &self.summaries[columns],
        }
    }
}

/// The memory behind a [`Block`], reused from one block to the next.
#[derive(Debug)]
pub struct BlockBuffer<'a> {
    data: &'a Observations,
    table: Table,
    weights: Vec<f64>,
}

impl<'a> BlockBuffer<'a> {
    /// A buffer for blocks of these observations.
    pub fn new(data: &'a Observations) -> Self {
        Self { data, table: Table::default(), weights: Vec::new() }
    }

    /// Loads consecutive rows of the observations, and returns them with the weight of each.
    pub fn load(&mut self, rows: Range<usize>) -> (Block<'_>, &[f64]) {
        self.table.reshape(self.data.columns(), rows.len());
        for column in 0..self.data.columns() {
            let values = &self.data.column(column)[rows.clone()];
            let (line, filler) = self.table.line_mut(column).split_at_mut(rows.len());
            line.copy_from_slice(values);
            filler.fill(values.last().copied().unwrap_or_default());
        }
        match self.data.weights() {
            Some(weights) => weights[rows].clone_into(&mut self.weights),
            None => {
                // Only the filler of the last block needs to be set again.
                let ones = self.weights.iter().rposition(|&weight| weight == 1.0);
                self.weights.truncate(ones.map_or(0, |last| last + 1));
                self.weights.resize(rows.len(), 1.0);
            }
        }
        self.weights.resize(self.table.rows(), 0.0);
        (self.block(), &self.weights)
    }

    /// Loads [`LANES`] runs of `steps` rows side by side: cell `t` holds row `t` of each run.
    ///
    /// Rows past the end of the observations repeat the last one.
    pub fn load_interleaved(&mut self, starts: [usize; LANES], steps: usize) -> Block<'_> {
        self.table.reshape(self.data.columns(), steps * LANES);
        let last = self.data.rows() - 1;
        for column in 0..self.data.columns() {
            let (values, cells) = (self.data.column(column), self.table.cells_mut(column));
            if starts.iter().all(|start| start + steps <= values.len()) {
                let runs = starts.map(|start| &values[start..][..steps]);
                for (step, cell) in cells[..steps].iter_mut().enumerate() {
                    *cell = std::array::from_fn(|lane| runs[lane][step]);
                }
            } else {
                for (step, cell) in cells.iter_mut().enumerate() {
                    *cell = starts.map(|start| values[last.min(start + step)]);
                }
            }
        }
        self.block()
    }

    fn block(&self) -> Block<'_> {
        Block { table: &self.table, first: 0, summaries: self.data.summaries() }
    }
}
