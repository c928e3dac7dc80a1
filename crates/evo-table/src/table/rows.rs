//! Rows that are not data: those that the option `where` leaves out, totals, and empty rows.

use std::collections::{BTreeMap, BTreeSet};

use evo_text::{Result, ensure, error, option, unknown};
use unicode_normalization::UnicodeNormalization;

use super::{Column, Kind, Table};
use crate::cell;
use crate::options::EmptyRows;

const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "all"];

impl Table {
    /// The rows that have one of the values of the option `where` in each of its columns.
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
                return Err(unknown("value", value, known).at(column));
            }
            rows.retain(|&row| values.iter().any(|value| matches(row as usize, value)));
        }
        ensure!(
            !rows.is_empty(),
            Unsuitable,
            "{}: no row meets all the conditions of {}",
            self.name,
            option("where")
        );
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
            self.kinds.fill(Default::default());
        }
    }

    /// For a series without times: the row that follows each empty row that is a missed step.
    ///
    /// `continues(row)` says whether `row` is in the same sequence as `row - 1`. An empty row
    /// between two such rows is an error unless the option `empty_rows` says what it means.
    pub fn missed_steps(&self, continues: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        let (mut steps, mut row) = (Vec::new(), 0);
        for &offset in self.grid.empty_rows() {
            while row < self.rows() && self.grid.start(self.grid_row(row)) < offset {
                row += 1;
            }
            match self.options.empty_rows {
                _ if row == 0 || row == self.rows() || !continues(row) => {}
                Some(EmptyRows::Skip) => break,
                Some(EmptyRows::Missing) => steps.push(row),
                None => {
                    let [missing, skip] =
                        ["missing", "skip"].map(|meaning| option("empty_rows").set_to(meaning));
                    let error = error!(
                        Ambiguous,
                        "an empty row inside a series may be a missed observation or mere layout; \
                         say which with {missing} or {skip}"
                    );
                    return Err(error.on_line(self.grid.line_at(offset)).at(self));
                }
            }
        }
        Ok(steps)
    }
}
