//! CSV that is written while it is computed.

use std::collections::HashSet;
use std::io::{self, Write};

use super::Row;

pub struct Records<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
}

impl<'a> Records<'a> {
    pub(super) fn new(header: &[String], out: &'a mut dyn Write) -> io::Result<Self> {
        let mut records = Self { out, line: Vec::new() };
        // A result may add a column that its input has too, and must still read back.
        let mut taken = HashSet::new();
        records.row(|row| {
            for name in header {
                let numbered = (2..).map(|copy| format!("{name}_{copy}"));
                let mut names = std::iter::once(name.clone()).chain(numbered);
                row.text(names.find(|name| taken.insert(name.clone())).unwrap_or_default());
            }
        })?;
        Ok(records)
    }

    /// Writes one row. It fails when the reader has gone, and the run should then stop.
    pub fn row(&mut self, fill: impl FnOnce(&mut Row)) -> io::Result<()> {
        self.line.clear();
        Row::record(&mut self.line, fill);
        self.out.write_all(&self.line)
    }
}
