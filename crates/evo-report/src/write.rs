//! The forms of a result that are not pictures.

use std::io::{BufWriter, Write};

use evo_core::parallel;
use evo_text::{Result, bail, option};

use crate::columns::{Run, Values};
use crate::listing::Listing;
use crate::records::{Records, checked_header};
use crate::report::{Block, Csv, Report, Stream};
use crate::text;

/// The form in which a result is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Sentences and tables for people, who see only the ends of a long one.
    #[default]
    Table,
    /// All of the result.
    Json,
    /// Its main table, in full.
    Csv,
}

/// The rows of the main table.
enum Rows<'a> {
    Listed(&'a Listing<'a>),
    Streamed(&'a Stream<'a>),
}

impl Report<'_> {
    /// Writes the result.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        let leave_out = option("format");
        match format {
            Format::Table => text::write(self, out)?,
            Format::Json => match &self.json {
                Some(write) => write(out)?,
                None => bail!(Unsuitable, "this result has no JSON form; leave out {leave_out}"),
            },
            Format::Csv => {
                let (header, rows) = self.main_table()?;
                let mut records = Records::csv(&header, out)?;
                match rows {
                    Rows::Listed(listing) => listing.write_rows(out)?,
                    Rows::Streamed(stream) => (stream.rows)(&mut records)?,
                }
            }
        }
        Ok(out.flush()?)
    }

    /// The table of the CSV, with the name and the values of each column.
    pub fn columns(&self) -> Result<Vec<(String, Values)>> {
        let (header, rows) = self.main_table()?;
        let parts = match rows {
            Rows::Listed(listing) => listing.gather(),
            Rows::Streamed(stream) => {
                let mut runs = vec![Run::default(); header.len()];
                (stream.rows)(&mut Records::columns(&mut runs))?;
                vec![runs]
            }
        };
        let mut columns = vec![Vec::new(); header.len()];
        for part in parts {
            columns.iter_mut().zip(part).for_each(|(runs, run)| runs.push(run));
        }
        Ok(header.into_iter().zip(parallel::map(columns, Values::joined)).collect())
    }

    fn main_table(&self) -> Result<(Vec<String>, Rows<'_>)> {
        let first_table = self.blocks.iter().find_map(|block| match block {
            Block::Table(listing) => Some(listing),
            _ => None,
        });
        let json = option("format").set_to("json");
        let listing = match (&self.csv, first_table) {
            (Some(Csv::Streamed(stream)), _) => {
                return Ok(((stream.header)()?, Rows::Streamed(stream)));
            }
            (Some(Csv::Listed(listing)), _) | (None, Some(listing)) => listing,
            (None, None) => bail!(Unsuitable, "this result has no CSV form; try {json}"),
        };
        Ok((checked_header(&mut listing.header.iter().cloned())?, Rows::Listed(listing)))
    }
}
