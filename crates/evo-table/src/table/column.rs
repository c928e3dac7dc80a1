//! One column of a table, read as numbers, counts, names or times.

use std::borrow::Cow;

use evo_text::{Error, Place, shortened};

use super::Table;
use crate::cell;

/// One column of a table.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub(super) table: &'a Table,
    pub(super) index: usize,
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl From<Column<'_>> for Place {
    fn from(column: Column) -> Self {
        Self { column: Some(shortened(column.name()).into()), ..column.table.into() }
    }
}

impl<'a> Column<'a> {
    pub(super) fn new(table: &'a Table, index: usize) -> Self {
        Self { table, index }
    }

    /// As the header spells it.
    pub fn name(&self) -> &'a str {
        &self.table.header()[self.index]
    }

    /// Whether it has one of these names, in any letter case.
    pub fn is_named(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.eq_ignore_ascii_case(self.name()))
    }

    /// Its place in the table, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The text of one cell.
    pub fn cell(&self, row: usize) -> Cow<'a, str> {
        self.cell_in_file(self.table.grid_row(row))
    }

    #[inline]
    pub(super) fn raw(&self, row: usize) -> &'a [u8] {
        self.table.grid.raw(self.table.grid_row(row), self.index)
    }

    /// The text of a cell by its row in the file, which the option `where` may have left out.
    pub(super) fn cell_in_file(&self, place: usize) -> Cow<'a, str> {
        match self.held() {
            Some(held) => held.cell(place),
            None => cell::text(self.table.grid.raw(place, self.index)),
        }
    }

    /// "FILE, line 7, column `x`: `VALUE` PROBLEM". The problem should end with what to do.
    pub fn error(&self, row: usize, problem: impl Into<Error>) -> Error {
        self.error_in_file(self.table.grid_row(row), problem)
    }

    pub(super) fn error_in_file(&self, place: usize, problem: impl Into<Error>) -> Error {
        let grid = &self.table.grid;
        let value = match &*self.cell_in_file(place) {
            "" => "the empty cell".into(),
            text => format!("`{}`", shortened(text)),
        };
        let error = problem.into().reworded(|problem| format!("{value} {problem}"));
        error.on_line(grid.line_at(grid.start(place))).at(*self)
    }

    /// Some of the cells that are not missing, spread over the file, with their rows in it.
    pub(super) fn sample(&self) -> Vec<(usize, Cow<'a, str>)> {
        let rows = self.table.grid.rows();
        let size = (20_000 / self.table.header().len()).clamp(16, 256);
        let every = |step: usize| {
            let cells = (0..rows).step_by(step).map(|place| (place, self.cell_in_file(place)));
            cells
                .filter(|(_, text)| !self.table.is_missing(text))
                .take(2 * size)
                .collect::<Vec<_>>()
        };
        let spread = every(rows.div_ceil(size));
        if 2 * spread.len() < size.min(rows) { every(1) } else { spread }
    }
}
