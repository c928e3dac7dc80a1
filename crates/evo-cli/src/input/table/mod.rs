//! A table that a user brought. Its text is kept, and a column is parsed when it is asked for.

mod grid;
mod head;
mod header;
mod index;
mod plain;
mod rows;
mod split;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::grid::Grid;
use self::head::Head;
use self::header::Header;
use super::options::Decimal;
use super::{Column, Kind, TableOptions, cell, source, unknown};
use crate::notes::Notes;
use crate::output::count;
use crate::session::Session;

/// The name of a first column that the header leaves without one.
pub(super) const ROW_NAMES: &str = "row";

/// It has at least one row. Rows count from 0, after `--where`, and empty rows are not among them.
pub struct DataTable {
    name: String,
    header: Vec<String>,

    /// The columns of each folded name.
    lookup: OnceLock<HashMap<String, Vec<usize>>>,
    pub(super) grid: Grid,
    /// The rows of the grid that `--where` keeps.
    kept: Option<Vec<u32>>,
    pub(super) options: TableOptions,
    pub(super) delimiter: u8,
    /// The decimal mark that most of the file shows.
    pub(super) decimal: OnceLock<Option<Decimal>>,
    /// The decimal mark of each column of numbers.
    pub(super) decimals: Vec<OnceLock<Option<Decimal>>>,
    notes: Notes,
}

impl DataTable {
    pub(super) fn read(path: &Path, options: &TableOptions, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        let text = source::read(path, source::MAX_BYTES)?;
        let table = Self::parse(&source::name(path), text, options, session.notes())?;
        let (rows, columns) = (count(table.rows(), "row"), count(table.header.len(), "column"));
        table.notes.record(format!("Read {rows} and {columns} from {}.", table.name));
        Ok(table)
    }

    /// A table that is part of the program.
    pub fn embedded(name: &str, text: &str) -> Result<Self> {
        Self::parse(name, text.into(), &TableOptions::default(), Notes::new(true))
    }

    fn parse(name: &str, text: Vec<u8>, options: &TableOptions, notes: Notes) -> Result<Self> {
        check_text(name, &text)?;
        let in_file = |error: anyhow::Error| match error.to_string() {
            message if message.starts_with("line") => anyhow!("{name}, {message}"),
            message => anyhow!("{name}: {message}"),
        };
        let head = Head::read(&text, options).map_err(in_file)?;
        let (header, delimiter) =
            (Header::find(&head, options).map_err(in_file)?, head.splitter.delimiter);
        let has_header = header.names.is_some();
        let mut table = Self {
            name: name.into(),

            header: column_names(header.names, header.width).map_err(in_file)?,
            lookup: OnceLock::new(),
            grid: Grid::new(text, delimiter, header.body, header.width).map_err(in_file)?,
            kept: None,
            options: options.clone(),
            delimiter,
            decimal: OnceLock::new(),
            decimals: vec![OnceLock::new(); header.width],
            notes,
        };
        ensure!(table.rows() > 0, "{name} has no rows of data");
        header.notes.iter().for_each(|note| table.note(note));
        if !has_header {
            let last = table.columns().rposition(|column| column.kind() != Kind::Empty);
            table.header.truncate(last.map_or(1, |last| last + 1));
        }
        table.drop_totals();
        table.kept = table.matching_rows()?;
        Ok(table)
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rows(&self) -> usize {
        self.kept.as_ref().map_or(self.grid.rows(), Vec::len)
    }

    /// Whether `--where` chose the rows.
    pub(super) fn is_filtered(&self) -> bool {
        self.kept.is_some()
    }

    /// The row of the grid that holds a row of the table.
    #[inline]
    pub(super) fn place(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row] as usize)
    }

    /// The names of the columns, which are x0, x1 and so on if the file has none.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn columns(
        &self,
    ) -> impl ExactSizeIterator<Item = Column<'_>> + DoubleEndedIterator + Clone {
        (0..self.header.len()).map(|index| Column::new(self, index))
    }

    /// The column of this name, in any letter case. The error suggests the nearest name.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        let column = self.find(&[name]).ok_or_else(|| unknown("column", name, &self.header));
        column.with_context(|| self.name.clone())
    }

    /// The column with the first of these names that the table has, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<Column<'_>> {
        let lookup = self.lookup.get_or_init(|| {
            let mut lookup = HashMap::<_, Vec<_>>::new();
            for (index, name) in self.header.iter().enumerate() {
                lookup.entry(cell::folded(name)).or_default().push(index);
            }
            lookup
        });
        let index = names.iter().find_map(|name| match lookup.get(&cell::folded(name))?[..] {
            [only] => Some(only),
            ref alike => alike.iter().copied().find(|&index| self.header[index] == name.trim()),
        });
        index.map(|index| Column::new(self, index))
    }

    /// The line of the file on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        self.grid.line_at(self.grid.start(self.place(row)))
    }

    /// "FILE, line 7: PROBLEM".
    pub fn error(&self, row: usize, problem: impl Display) -> anyhow::Error {
        anyhow!("{}, line {}: {problem}", self.name, self.line(row))
    }

    /// Tells the user something about this table, on standard error.
    pub fn note(&self, message: impl Display) {
        self.notes.tell(format!("{}: {message}", self.name));
    }
}

fn check_text(name: &str, text: &[u8]) -> Result<()> {
    let start = &text[..text.len().min(1000)];
    let codes = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    ensure!(codes.count() <= 8 + start.len() / 20, "{name} is not text; save the table as CSV");
    Ok(())
}

fn column_names(names: Option<Vec<String>>, width: usize) -> Result<Vec<String>> {
    let Some(mut names) = names else {
        return Ok((0..width).map(|index| format!("x{index}")).collect());
    };
    if names[0].is_empty() && !names.iter().any(|name| name == ROW_NAMES) {
        names[0] = ROW_NAMES.into();
    }
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = format!("x{index}");
    }
    let mut seen = HashMap::new();
    for (position, name) in (1..).zip(&names) {
        if let Some(first) = seen.insert(name, position) {
            let name = cell::shortened(name);
            bail!("columns {first} and {position} are both named `{name}`; rename one of them");
        }
    }
    Ok(names)
}
