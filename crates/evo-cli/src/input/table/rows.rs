//! Rows that are not data: those that `--where` leaves out, totals, and empty rows.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::DataTable;
use crate::input::options::EmptyRows;
use crate::input::{Column, Kind, cell, unknown};

const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "all"];

impl DataTable {
    /// The rows that have one of the values of `--where` in each of its columns.
    pub(super) fn matching_rows(&self) -> Result<Option<Vec<u32>>> {
        let mut wanted = BTreeMap::<usize, Vec<String>>::new();
        for (name, value) in &self.options.conditions {
            wanted.entry(self.column(name)?.index()).or_default().push(value.nfc().collect());
        }
        if wanted.is_empty() {
            return Ok(None);
        }
        let mut rows: Vec<u32> = (0..self.rows() as u32).collect();
        for (index, values) in wanted {
            let column = Column::new(self, index);
            let is_numbers = column.kind() == Kind::Numbers;
            let matches = |row: usize, value: &str| {
                let same_number = |value: f64| column.portable(row).parse() == Ok(value);
                column.cell(row) == value || (is_numbers && value.parse().is_ok_and(same_number))
            };
            if let Some(value) =
                values.iter().find(|value| !(0..self.rows()).any(|row| matches(row, value)))
            {
                let known: BTreeSet<_> =
                    (0..self.rows().min(100_000)).map(|row| column.cell(row)).collect();
                let place = || format!("{}, column `{}`", self.name, column.name());
                return Err(unknown("value", value, known)).with_context(place);
            }
            rows.retain(|&row| values.iter().any(|value| matches(row as usize, value)));
        }
        ensure!(!rows.is_empty(), "{}: no row meets all the conditions of --where", self.name);
        Ok(Some(rows))
    }

    /// Leaves out a last row that is labelled as a total and is the sum of a column.
    pub(super) fn drop_totals(&mut self) {
        let last = self.rows() - 1;
        let is_label = |column: Column| {
            let label = column.cell(last);
            TOTALS.contains(&cell::folded(&label).trim_end_matches(':'))
                && (0..last).all(|row| column.cell(row) != label)
        };
        let adds_up = |column: Column| {
            let value =
                |row| column.portable(row).parse().ok().filter(|value: &f64| value.is_finite());
            let sum = || (0..last).filter_map(value).sum::<f64>();
            value(last).is_some_and(|total| total != 0.0 && (sum() / total - 1.0).abs() < 1e-3)
        };
        if last > 1 && self.columns().any(is_label) && self.columns().any(adds_up) {
            self.note(format!("line {} is left out as a row of totals", self.line(last)));
            self.grid.drop_last_row();
            self.decimals.fill(Default::default());
        }
    }

    /// For a series without times: the row that follows each empty row that is a missed step.
    ///
    /// `continues(row)` says whether `row` is in the same sequence as `row - 1`. An empty row
    /// between two such rows is an error unless `--empty-rows` says what it means.
    pub fn missed_steps(&self, continues: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        let (mut steps, mut row) = (Vec::new(), 0);
        for &offset in self.grid.empty_rows() {
            while row < self.rows() && self.grid.start(self.place(row)) < offset {
                row += 1;
            }
            match self.options.empty_rows {
                _ if row == 0 || row == self.rows() || !continues(row) => {}
                Some(EmptyRows::Skip) => break,
                Some(EmptyRows::Missing) => steps.push(row),
                None => bail!(
                    "{}, line {}: an empty row inside a series may be a missed observation or mere \
                     layout; say which with --empty-rows missing or --empty-rows skip",
                    self.name,
                    self.grid.line_at(offset)
                ),
            }
        }
        Ok(steps)
    }
}
