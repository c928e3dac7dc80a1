//! Columns as numbers, parsed on all threads.

use std::sync::atomic::Ordering;

use evo_core::parallel;
use evo_text::{Error, Locate, Result, option};

use super::{Column, Table};
use crate::digits::{BATCH, Batch};
use crate::options::Decimal;
use crate::{cell, numeral};

/// The cells that one thread parses at a time. Their text stays in its cache from column to column.
const CELLS_IN_A_RUN: usize = 1 << 14;

/// What to do about a cell that is no number, where a value may be missing and where it may not.
const LEAVE_EMPTY: &str = "leave the cell empty if the value is missing";
const REMOVE_SAMPLE: &str = "else remove the sample";

impl Table {
    /// These columns as numbers, end to end, in one pass: the fast way to read several.
    pub fn numbers(&self, columns: &[Column]) -> Result<Vec<f64>> {
        self.parse_columns(columns, false, LEAVE_EMPTY)
    }

    /// These columns as counts, end to end, in one pass.
    pub fn counts(&self, columns: &[Column]) -> Result<Vec<f64>> {
        self.parse_counts(columns, LEAVE_EMPTY)
    }

    /// The same, for a caller that will refuse a sample with a missing count.
    pub fn needed_counts(&self, columns: &[Column]) -> Result<Vec<f64>> {
        self.parse_counts(columns, REMOVE_SAMPLE)
    }

    fn parse_counts(&self, columns: &[Column], remedy: &str) -> Result<Vec<f64>> {
        let counts = self.parse_columns(columns, true, remedy)?;
        match counts.iter().position(|&count| count < 0.0) {
            Some(at) => Err(columns[at / self.rows()]
                .error(at % self.rows(), "is negative, but must be 0 or more")),
            None => Ok(counts),
        }
    }

    fn parse_columns(
        &self,
        columns: &[Column],
        are_counts: bool,
        remedy: &str,
    ) -> Result<Vec<f64>> {
        let cells = columns.len() * self.rows();
        evo_core::Error::check_memory("the numbers", size_of::<f64>() * cells).at(self)?;
        let mut values = vec![0.0; cells];
        let marks = parallel::map(columns, Column::apparent_decimal);
        let failures = self.fill(columns, &marks, &mut values);
        let parts = columns.iter().zip(values.chunks_mut(self.rows()));
        for (((column, values), mut mark), mut failure) in parts.zip(marks).zip(failures) {
            if failure.is_some() && mark.is_none() {
                mark = Some(column.decimal(are_counts)?);
                failure = self.fill(&[*column], &[mark], values)[0];
            }
            if let Some(row) = failure {
                return Err(column.not_a_number(row, remedy));
            }
            let _ = self.decimals[column.index].set(mark);
            for code in self
                .options
                .missing
                .iter()
                .filter_map(|text| numeral::parse(text.trim(), mark.unwrap_or(Decimal::Point)))
            {
                values
                    .iter_mut()
                    .filter(|value| **value == code)
                    .for_each(|value| *value = f64::NAN);
            }
            if self.has_percent.load(Ordering::Relaxed) {
                column.check_percent_signs(values)?;
            }
        }
        Ok(values)
    }

    /// Parses the cells, and returns for each column the first row that it could not.
    fn fill(
        &self,
        columns: &[Column],
        marks: &[Option<Decimal>],
        values: &mut [f64],
    ) -> Vec<Option<usize>> {
        let length = (CELLS_IN_A_RUN / self.header().len()).max(256).next_multiple_of(BATCH);
        let mut runs: Vec<Vec<&mut [f64]>> =
            (0..self.rows().div_ceil(length)).map(|_| Vec::new()).collect();
        for column in values.chunks_mut(self.rows()) {
            runs.iter_mut().zip(column.chunks_mut(length)).for_each(|(run, part)| run.push(part));
        }
        let failures = parallel::map((0..).step_by(length).zip(runs), |(first, parts)| {
            let fill = |((column, &mark), part): ((&Column, _), _)| column.fill(first, mark, part);
            columns.iter().zip(marks).zip(parts).map(fill).collect::<Vec<_>>()
        });
        (0..columns.len()).map(|column| failures.iter().find_map(|run| run[column])).collect()
    }
}

impl Column<'_> {
    /// Finite numbers, with NaN for a missing cell.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.table.numbers(&[*self])
    }

    /// Numbers that are at least 0, with NaN for a missing cell, which the caller will refuse. They need not be whole.
    pub fn counts(&self) -> Result<Vec<f64>> {
        self.table.needed_counts(&[*self])
    }

    /// Parses the rows from `first` on, and returns the first that it could not.
    fn fill(&self, first: usize, mark: Option<Decimal>, values: &mut [f64]) -> Option<usize> {
        if let Some(held) = self.held() {
            let rows = (first..).zip(values.iter_mut());
            rows.for_each(|(row, value)| *value = held.values[self.table.grid_row(row)]);
            return values.iter().position(|value| value.is_infinite()).map(|at| first + at);
        }
        let byte = mark.map(|mark| if mark == Decimal::Point { b'.' } else { b',' });
        let (text, places) = (self.table.grid.text(), self.table.grid.places(self.index));
        let is_padded = |row| self.raw(row) != cell::bare(self.raw(row));
        // A batch leaves any padded cell to the general parser, so this guess only saves time.
        let is_padded = (first..first + values.len().min(8)).any(is_padded);
        let mut batch = Batch::new();
        for (first, values) in (first..).step_by(BATCH).zip(values.chunks_mut(BATCH)) {
            let rows = (first..first + values.len()).enumerate();
            if is_padded || self.table.is_filtered() {
                let bare = |row| cell::bare_place(text, places.of(self.table.grid_row(row)));
                rows.for_each(|(lane, row)| batch.set(lane, bare(row)));
            } else {
                rows.for_each(|(lane, row)| batch.set(lane, places.of(row)));
            }
            if !batch.parse(text, byte, values) {
                continue;
            }
            for (row, value) in (first..).zip(values).filter(|(_, value)| value.is_nan()) {
                match number(self.raw(row), mark).or_else(|| self.unusual_number(row, mark)) {
                    Some(number) => *value = number,
                    None => return Some(row),
                }
            }
        }
        None
    }

    #[cold]
    fn unusual_number(&self, row: usize, mark: Option<Decimal>) -> Option<f64> {
        let text = self.cell(row);
        if self.table.is_missing(&text) {
            return Some(f64::NAN);
        }
        if text.ends_with('%') {
            self.table.has_percent.store(true, Ordering::Relaxed);
        }
        numeral::parse(&text, mark?).filter(|value| value.is_finite())
    }

    /// Beside 50%, a bare 0.3 may be 30% or 0.3%.
    fn check_percent_signs(&self, values: &[f64]) -> Result<()> {
        let rows = (0..values.len()).filter(|&row| values[row].abs() > 0.0);
        let (signed, bare): (Vec<usize>, _) =
            rows.partition(|&row| cell::bare(self.raw(row)).ends_with(b"%"));
        match std::cmp::min_by_key(signed, bare, Vec::len).first() {
            Some(&row) => Err(self.error(
                row,
                "differs from the other numbers in its percent sign; write them alike",
            )),
            None => Ok(()),
        }
    }

    fn not_a_number(&self, row: usize, remedy: &str) -> Error {
        let text = self.cell(row);
        let value = Decimal::BOTH.into_iter().find_map(|mark| numeral::parse(&text, mark));
        let problem = match value {
            Some(value) if value.is_finite() => {
                "has another decimal mark than the other numbers; correct it"
            }
            Some(_) => &format!("is infinite; correct it, or {remedy}"),
            None if text == self.name() => "repeats the header; remove the line",
            None if numeral::is_bound(&text) => &format!(
                "is a bound, not a measurement; put a number in its place, or leave such cells out with {}",
                option("missing").set_to(&format!("'{text}'"))
            ),
            None if row == 0 => "is not a number; correct it, or remove the line if it holds units",
            None => &format!("is not a number; correct it, or {remedy}"),
        };
        self.error(row, problem)
    }
}

/// A finite number in its plainest form. Without a decimal mark, a cell may not need one.
fn number(raw: &[u8], mark: Option<Decimal>) -> Option<f64> {
    let bytes = cell::bare(raw);
    let parse =
        |bytes: &[u8]| fast_float2::parse(bytes).ok().filter(|value: &f64| value.is_finite());
    let mut swapped = [0; 32];
    match (mark, swapped.get_mut(..bytes.len())) {
        (Some(Decimal::Point), _) => parse(bytes),
        _ if bytes.contains(&b'.') => None,
        (Some(Decimal::Comma), Some(swapped)) => {
            swapped
                .iter_mut()
                .zip(bytes)
                .for_each(|(to, &from)| *to = if from == b',' { b'.' } else { from });
            parse(swapped)
        }
        _ => parse(bytes),
    }
}
