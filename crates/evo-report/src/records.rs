//! Rows that are written while they are computed.

use std::collections::HashSet;
use std::io::Write;

use evo_text::{Result, ensure, option};

use crate::columns::Run;
use crate::row::Row;

/// A wider table could not be read again.
const MAX_COLUMNS: usize = 2_000_000;

/// A table that is being written.
pub struct Records<'a>(Sink<'a>);

enum Sink<'a> {
    Csv { out: &'a mut dyn Write, line: Vec<u8> },
    Columns(&'a mut [Run]),
}

/// Gives a name that is taken the suffix `_2`, as a result may add a column that its input has too.
pub fn distinct(names: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let mut taken = HashSet::new();
    names.into_iter().map(move |name| {
        let numbered = (2..).map(|copy| format!("{name}_{copy}"));
        let mut choices = std::iter::once(name.clone()).chain(numbered);
        choices.find(|choice| taken.insert(choice.clone())).unwrap_or_default()
    })
}

/// The names of a table's columns, each of them once.
pub(crate) fn checked_header(header: &mut dyn Iterator<Item = String>) -> Result<Vec<String>> {
    let header: Vec<String> = header.take(MAX_COLUMNS + 1).collect();
    ensure!(
        header.len() <= MAX_COLUMNS,
        Limit,
        "the CSV would pass the limit of {MAX_COLUMNS} columns; give {}",
        option("format").set_to("json")
    );
    Ok(distinct(header).collect())
}

impl<'a> Records<'a> {
    pub(super) fn csv(header: &[String], out: &'a mut dyn Write) -> Result<Self> {
        let mut records = Self(Sink::Csv { out, line: Vec::new() });
        records.row(|row| _ = header.iter().fold(row, Row::text))?;
        Ok(records)
    }

    pub(super) fn columns(runs: &'a mut [Run]) -> Self {
        Self(Sink::Columns(runs))
    }

    /// Writes one row. It fails when the reader has gone, and the run should then stop.
    pub fn row(&mut self, fill: impl FnOnce(&mut Row)) -> Result<()> {
        match &mut self.0 {
            Sink::Csv { out, line } => {
                line.clear();
                Row::record(line, fill);
                out.write_all(line)?;
            }
            Sink::Columns(runs) => Row::gather(runs, fill),
        }
        Ok(())
    }
}
