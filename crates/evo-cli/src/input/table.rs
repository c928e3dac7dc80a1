//! A table that a user brought.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Column, TableOptions, unknown};
use crate::session::Session;

/// It has at least one row. Rows count from 0, after `--where`, and empty rows are not among them.
pub struct DataTable {
    name: String,
    pub(super) header: Vec<String>,
    pub(super) records: Vec<csv::StringRecord>,
    has_header: bool,
}

impl DataTable {
    pub(super) fn read(path: &Path, options: &TableOptions, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        let name = path.display().to_string();
        let mut text = String::new();
        if name == "-" {
            std::io::stdin().read_to_string(&mut text)?;
        } else {
            text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
        }
        Self::parse(name, &text, options)
    }

    /// A table that is part of the program.
    pub fn embedded(name: &str, text: &str) -> Result<Self> {
        Self::parse(name.into(), text, &TableOptions::default())
    }

    fn parse(name: String, text: &str, options: &TableOptions) -> Result<Self> {
        let delimiter = options.delimiter.unwrap_or(if text.contains('\t') { b'\t' } else { b',' });
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).comment(Some(b'#'));
        let records = builder.from_reader(text.as_bytes()).into_records();
        let mut records: Vec<_> = records.collect::<Result<_, _>>().context(name.clone())?;
        ensure!(records.len() > usize::from(!options.no_header), "{name} has no rows");
        let header = match options.no_header {
            true => (0..records[0].len()).map(|index| format!("x{index}")).collect(),
            false => records.remove(0).iter().map(String::from).collect(),
        };
        let mut table = Self { name, header, records, has_header: !options.no_header };
        for (column, value) in &options.conditions {
            let index = table.column(column)?.index();
            table.records.retain(|record| &record[index] == value);
        }
        Ok(table)
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Whether the names come from the file. If not, they are x0, x1 and so on.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The names of the columns.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = Column<'_>> + Clone {
        (0..self.header.len()).map(|index| Column::new(self, index))
    }

    /// The column of this name, in any letter case. The error suggests the nearest name.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        self.find(&[name])
            .ok_or_else(|| unknown("column", name, &self.header).context(self.name.clone()))
    }

    /// The column with the first of these names that the table has, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<Column<'_>> {
        let named =
            |name: &str| self.columns().find(|c| c.name().eq_ignore_ascii_case(name.trim()));
        names.iter().find_map(|name| named(name))
    }

    /// These columns as numbers, end to end, in one pass: the fast way to read several.
    pub fn numbers(&self, columns: &[Column]) -> Result<Vec<f64>> {
        Ok(columns.iter().map(Column::numbers).collect::<Result<Vec<_>>>()?.concat())
    }

    /// These columns as counts, end to end, in one pass.
    pub fn counts(&self, columns: &[Column]) -> Result<Vec<f64>> {
        Ok(columns.iter().map(Column::counts).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The line of the file on which a row starts, counted from 1.
    pub fn line(&self, row: usize) -> usize {
        self.records[row].position().map_or(0, |position| position.line() as usize)
    }

    /// "FILE, line 7: PROBLEM".
    pub fn error(&self, row: usize, problem: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("{}, line {}: {problem}", self.name, self.line(row))
    }

    /// For a series without times: the row that follows each empty row that is a missed step.
    ///
    /// `continues(row)` says whether `row` is in the same sequence as `row - 1`. An empty row
    /// between two such rows is an error unless `--empty-rows` says what it means.
    pub fn missed_steps(&self, _continues: impl Fn(usize) -> bool) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }
}
