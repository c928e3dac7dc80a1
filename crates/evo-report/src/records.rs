//! CSV that is written while it is computed.

use std::collections::HashSet;
use std::io::Write;

use evo_text::{Result, ensure, option};

use crate::row::Row;

/// A wider table could not be read again.
const MAX_COLUMNS: usize = 2_000_000;

/// CSV that is being written.
pub struct Records<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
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

impl<'a> Records<'a> {
    pub(super) fn new(
        header: impl Iterator<Item = String>,
        out: &'a mut dyn Write,
    ) -> Result<Self> {
        let header: Vec<String> = header.take(MAX_COLUMNS + 1).collect();
        ensure!(
            header.len() <= MAX_COLUMNS,
            Limit,
            "the CSV would pass the limit of {MAX_COLUMNS} columns; give {}",
            option("format").set_to("json")
        );
        let mut records = Self { out, line: Vec::new() };
        records.row(|row| _ = distinct(header).fold(row, Row::text))?;
        Ok(records)
    }

    /// Writes one row. It fails when the reader has gone, and the run should then stop.
    pub fn row(&mut self, fill: impl FnOnce(&mut Row)) -> Result<()> {
        self.line.clear();
        Row::record(&mut self.line, fill);
        Ok(self.out.write_all(&self.line)?)
    }
}
