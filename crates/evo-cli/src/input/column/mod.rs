//! One column of a table, read as numbers, counts, names or times.

mod decimal;
mod kind;
mod names;
mod numbers;
mod times;

use std::borrow::Cow;
use std::fmt::Display;

use anyhow::anyhow;

pub use self::kind::Kind;
pub use self::names::Names;
use super::{DataTable, cell};

#[derive(Clone, Copy)]
pub struct Column<'a> {
    table: &'a DataTable,
    index: usize,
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
        &self.table.header()[self.index]
    }

    /// Whether it has one of these names, in any letter case.
    pub fn is_named(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.eq_ignore_ascii_case(self.name()))
    }

    pub fn index(&self) -> usize {
        self.index
    }

    /// The text of one cell.
    pub fn cell(&self, row: usize) -> Cow<'a, str> {
        cell::text(self.raw(row))
    }

    #[inline]
    fn raw(&self, row: usize) -> &'a [u8] {
        self.table.grid.raw(self.table.place(row), self.index)
    }

    /// The text of a cell by its row in the file, which `--where` may have left out.
    fn cell_in_file(&self, place: usize) -> Cow<'a, str> {
        cell::text(self.table.grid.raw(place, self.index))
    }

    /// "FILE, line 7, column `x`: `VALUE` PROBLEM". The problem should end with what to do.
    pub fn error(&self, row: usize, problem: impl Display) -> anyhow::Error {
        self.error_in_file(self.table.place(row), problem)
    }

    fn error_in_file(&self, place: usize, problem: impl Display) -> anyhow::Error {
        let (file, grid) = (self.table.name(), &self.table.grid);
        let (line, name) = (grid.line_at(grid.start(place)), cell::shortened(self.name()));
        let value = match &*self.cell_in_file(place) {
            "" => "the empty cell".into(),
            text => format!("`{}`", cell::shortened(text)),
        };
        anyhow!("{file}, line {line}, column `{name}`: {value} {problem}")
    }

    /// Some of the cells that are not missing, spread over the file, with their rows in it.
    fn sample(&self) -> Vec<(usize, Cow<'a, str>)> {
        let rows = self.table.grid.rows();
        let size = (20_000 / self.table.header().len()).clamp(16, 256);
        let every = |step: usize| {
            let cells = (0..rows).step_by(step).map(|place| (place, self.cell_in_file(place)));
            cells.filter(|(_, text)| !cell::is_missing(text)).take(2 * size).collect::<Vec<_>>()
        };
        let spread = every(rows.div_ceil(size));
        if 2 * spread.len() < size.min(rows) { every(1) } else { spread }
    }
}
