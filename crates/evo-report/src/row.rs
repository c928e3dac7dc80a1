//! One row of a table: for people, as CSV, or into typed columns.

use std::slice::IterMut;

use evo_text::{fixed, percent, push_csv, readable};

use crate::columns::Run;

/// A cell as people see it. Its text is not yet escaped.
pub(crate) struct Cell {
    pub text: String,
    pub is_number: bool,
}

/// A row being filled, from left to right.
pub struct Row<'a>(Form<'a>);

enum Form<'a> {
    People(&'a mut Vec<Cell>),
    Csv(&'a mut Vec<u8>),
    /// The columns that still lack this row.
    Columns(IterMut<'a, Run>),
}

impl Row<'_> {
    /// The cells that people see.
    pub(crate) fn cells(fill: impl FnOnce(&mut Row)) -> Vec<Cell> {
        let mut cells = Vec::new();
        fill(&mut Row(Form::People(&mut cells)));
        cells
    }

    /// Appends one line of CSV.
    pub(super) fn record(bytes: &mut Vec<u8>, fill: impl FnOnce(&mut Row)) {
        let start = bytes.len();
        fill(&mut Row(Form::Csv(bytes)));
        if bytes.len() <= start + 1 {
            // An empty line would not read back as a row.
            bytes.truncate(start);
            bytes.extend_from_slice(b"NA,");
        }
        bytes.pop();
        bytes.push(b'\n');
    }

    /// Appends a cell to each column.
    pub(super) fn gather(columns: &mut [Run], fill: impl FnOnce(&mut Row)) {
        fill(&mut Row(Form::Columns(columns.iter_mut())));
    }

    /// A name or other text.
    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        let text = text.as_ref();
        match &mut self.0 {
            Form::People(cells) => cells.push(Cell { text: text.into(), is_number: false }),
            Form::Csv(bytes) => {
                push_csv(text, bytes);
                bytes.push(b',');
            }
            Form::Columns(runs) => runs.take(1).for_each(|run| run.text(text)),
        }
        self
    }

    /// A whole number.
    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.numeral(itoa::Buffer::new().format(value))
    }

    /// A number, of which people see five digits. NaN is a missing value.
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.number_as(value, readable)
    }

    /// A cell for each number.
    pub fn numbers(&mut self, values: &[f64]) -> &mut Self {
        values.iter().fold(self, |row, &value| row.number(value))
    }

    /// A number, of which people see this many decimals.
    pub fn fixed(&mut self, value: f64, decimals: usize) -> &mut Self {
        self.number_as(value, |value| fixed(value, decimals))
    }

    /// A share, which people see as a percentage.
    pub fn percent(&mut self, share: f64) -> &mut Self {
        self.number_as(share, percent)
    }

    fn number_as(&mut self, value: f64, show: impl Fn(f64) -> String) -> &mut Self {
        match &mut self.0 {
            Form::People(_) => self.numeral(&show(value)),
            Form::Csv(_) => self.numeral(digits(value, &mut zmij::Buffer::new())),
            Form::Columns(runs) => {
                runs.take(1).for_each(|run| run.number(value));
                self
            }
        }
    }

    fn numeral(&mut self, digits: &str) -> &mut Self {
        match &mut self.0 {
            Form::People(cells) => cells.push(Cell { text: digits.into(), is_number: true }),
            Form::Csv(bytes) => {
                bytes.extend_from_slice(digits.as_bytes());
                bytes.push(b',');
            }
            Form::Columns(runs) => runs.take(1).for_each(|run| run.text(digits)),
        }
        self
    }
}

/// A number in full precision, and nothing for NaN.
pub(crate) fn digits(value: f64, buffer: &mut zmij::Buffer) -> &str {
    let digits = if value.is_nan() { "" } else { buffer.format(value) };
    digits.strip_suffix(".0").unwrap_or(digits)
}
