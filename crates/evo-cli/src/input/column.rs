//! One column of a table, read as numbers, counts, names or times.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use anyhow::{Result, anyhow};

use super::{DataTable, TimeScale, Times};

#[derive(Clone, Copy)]
pub struct Column<'a> {
    table: &'a DataTable,
    index: usize,
}

/// What most of a column's cells are. A typo does not change it, and is an error when read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Numbers,
    /// Dates or ISO weeks.
    Dates,
    Text,
    /// Every cell is missing.
    Empty,
}

/// Row `i` has the name `labels[codes[i]]`. Labels are in order of first appearance.
pub struct Names {
    pub codes: Vec<usize>,
    pub labels: Vec<String>,
}

/// As [`Names`], but in the form of observations: a missing cell's code is NaN.
pub struct Symbols {
    pub codes: Vec<f64>,
    pub labels: Vec<String>,
}

fn is_missing(cell: &str) -> bool {
    ["", "NA", "NaN", "N/A", "null"].contains(&cell)
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Column<'a> {
    pub(super) fn new(table: &'a DataTable, index: usize) -> Self {
        Self { table, index }
    }

    pub fn name(&self) -> &'a str {
        &self.table.header[self.index]
    }

    pub fn index(&self) -> usize {
        self.index
    }

    /// The text of one cell.
    pub fn cell(&self, row: usize) -> Cow<'a, str> {
        self.table.records[row][self.index].trim().into()
    }

    fn cells(&self) -> impl Iterator<Item = Cow<'a, str>> {
        (0..self.table.rows()).map(|row| self.cell(row))
    }

    /// "FILE, line 7, column `x`: `VALUE` PROBLEM". The problem should end with what to do.
    pub fn error(&self, row: usize, problem: impl Display) -> anyhow::Error {
        let (file, line) = (self.table.name(), self.table.line(row));
        anyhow!("{file}, line {line}, column `{}`: `{}` {problem}", self.name(), self.cell(row))
    }

    pub fn kind(&self) -> Kind {
        match self.cells().find(|cell| !is_missing(cell)) {
            None => Kind::Empty,
            Some(cell) if cell.parse::<f64>().is_ok() => Kind::Numbers,
            Some(cell) if TimeScale::Date.parse(&cell).is_ok() => Kind::Dates,
            Some(_) => Kind::Text,
        }
    }

    /// Whether it counts the rows (1, 2, 3, or years), even where the count restarts.
    pub fn counts_rows(&self) -> bool {
        let steps = |values: &[f64]| values.windows(2).filter(|w| w[1] == w[0] + 1.0).count();
        self.numbers().is_ok_and(|values| 10 * steps(&values) > 8 * values.len())
    }

    /// Whether it labels the rows and measures nothing: row names, or a name such as `id`.
    pub fn is_identifier(&self) -> bool {
        ["", "id"].contains(&&*self.name().to_lowercase())
    }

    /// Finite numbers, with NaN for a missing cell.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let number = |(row, cell): (usize, Cow<str>)| match cell.parse::<f64>() {
            _ if is_missing(&cell) => Ok(f64::NAN),
            Ok(value) if value.is_finite() => Ok(value),
            _ => Err(self.error(row, "is not a number; correct it, or leave the cell empty")),
        };
        self.cells().enumerate().map(number).collect()
    }

    /// Numbers that are at least 0, with NaN for a missing cell. They need not be whole.
    pub fn counts(&self) -> Result<Vec<f64>> {
        let counts = self.numbers()?;
        match counts.iter().position(|&count| count < 0.0) {
            Some(row) => Err(self.error(row, "is negative, and a count cannot be")),
            None => Ok(counts),
        }
    }

    /// Types, groups or sequences. `NA` is a name, and an empty cell is an error.
    pub fn names(&self) -> Result<Names> {
        Ok(self.encode())
    }

    /// Categorical measurements, which may be missing.
    pub fn symbols(&self) -> Symbols {
        let Names { codes, labels: all } = self.encode();
        let mut labels = Vec::new();
        let mut recode = |label: String| match is_missing(&label) {
            true => f64::NAN,
            false => {
                labels.push(label);
                (labels.len() - 1) as f64
            }
        };
        let recoded: Vec<f64> = all.into_iter().map(&mut recode).collect();
        Symbols { codes: codes.iter().map(|&code| recoded[code]).collect(), labels }
    }

    fn encode(&self) -> Names {
        let (mut known, mut labels) = (HashMap::new(), Vec::new());
        let code = |cell: Cow<'a, str>| {
            *known.entry(cell).or_insert_with_key(|cell| {
                labels.push(cell.to_string());
                labels.len() - 1
            })
        };
        Names { codes: self.cells().map(code).collect(), labels }
    }

    /// Numbers, or dates and ISO weeks as days. A missing cell is an error.
    pub fn times(&self) -> Result<Times> {
        let scale = match self.kind() {
            Kind::Dates if self.cell(0).contains('W') => TimeScale::Week,
            Kind::Dates => TimeScale::Date,
            _ => TimeScale::Number,
        };
        let time = |row| scale.parse(&self.cell(row)).map_err(|_| self.error(row, "is not a time"));
        Ok(Times { values: (0..self.table.rows()).map(time).collect::<Result<_>>()?, scale })
    }
}
