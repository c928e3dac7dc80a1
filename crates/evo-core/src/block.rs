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
    predictors: &'a Table,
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

    /// One of the observations' predictors.
    #[inline]
    pub fn predictor(&self, index: usize) -> &'a [f64] {
        self.predictors.line(index)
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
        Self { first: self.first + columns.start, summaries: &self.summaries[columns], ..*self }
    }

    /// A copy of the columns, to be changed for [`Self::with_values`].
    #[doc(hidden)]
    pub fn to_table(&self) -> Table {
        let mut table = Table::scratch(self.columns(), self.rows());
        (0..self.columns())
            .for_each(|line| table.line_mut(line).copy_from_slice(self.column(line)));
        table
    }

    /// The same rows with other values. The summaries stay, so they must still tell where cells may be missing.
    #[doc(hidden)]
    pub fn with_values(&self, table: &'a Table) -> Self {
        Self { table, first: 0, ..*self }
    }

    /// The same rows with other summaries.
    #[doc(hidden)]
    pub fn with_summaries(&self, summaries: &'a [ColumnSummary]) -> Self {
        Self { summaries, ..*self }
    }
}

/// The memory behind a [`Block`], reused from one block to the next.
#[derive(Debug)]
pub struct BlockBuffer<'a> {
    data: &'a Observations,
    table: Table,
    predictors: Table,
    weights: Vec<f64>,
}

impl<'a> BlockBuffer<'a> {
    /// A buffer for blocks of these observations.
    pub fn new(data: &'a Observations) -> Self {
        Self { data, table: Table::default(), predictors: Table::default(), weights: Vec::new() }
    }

    /// Loads consecutive rows of the observations, and returns them with the weight of each.
    pub fn load(&mut self, rows: Range<usize>) -> (Block<'_>, &[f64]) {
        self.fill(rows.len(), |values, line| {
            let values = &values[rows.clone()];
            let (line, filler) = line.split_at_mut(rows.len());
            line.copy_from_slice(values);
            filler.fill(values.last().copied().unwrap_or_default());
        });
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
        let last = self.data.rows() - 1;
        let inside =
            starts.iter().fold(steps, |steps, &start| steps.min((last + 1).saturating_sub(start)));
        self.fill(steps * LANES, |values, line| {
            let cells: &mut [Cell] = line.as_chunks_mut().0;
            let runs = starts.map(|start| &values[start.min(last)..][..inside]);
            for (step, cell) in cells[..inside].iter_mut().enumerate() {
                *cell = std::array::from_fn(|lane| runs[lane][step]);
            }
            for (step, cell) in cells.iter_mut().enumerate().skip(inside) {
                *cell = starts.map(|start| values[last.min(start + step)]);
            }
        });
        self.block()
    }

    /// Has `copy` take this many rows of each column and predictor to its line.
    fn fill(&mut self, rows: usize, copy: impl Fn(&[f64], &mut [f64])) {
        let data = self.data;
        self.table.make_room(data.columns(), rows);
        (0..data.columns()).for_each(|line| copy(data.column(line), self.table.line_mut(line)));
        for line in 0..data.predictors() {
            self.predictors.make_room(data.predictors(), rows);
            copy(data.predictor(line), self.predictors.line_mut(line));
        }
    }

    fn block(&self) -> Block<'_> {
        Block {
            table: &self.table,
            first: 0,
            summaries: self.data.summaries(),
            predictors: &self.predictors,
        }
    }
}
