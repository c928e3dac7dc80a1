//! CSV that is written while it is computed.

use std::io::{self, Write};

use super::Row;

pub struct Records<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
}

impl<'a> Records<'a> {
    pub(super) fn new(header: &[String], out: &'a mut dyn Write) -> io::Result<Self> {
        let mut records = Self { out, line: Vec::new() };
        records.row(|row| {
            header.iter().fold(row, |row, name| row.text(name));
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
