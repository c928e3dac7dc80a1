//! The forms of a result that are not pictures.

use std::io::{BufWriter, Write};

use evo_text::{Result, bail, option};

use crate::report::{Block, Report};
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

impl Report<'_> {
    /// Writes the result. CSV that is computed as it is written can be had only once.
    pub fn write(&mut self, format: Format, out: &mut dyn Write) -> Result<()> {
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        let first_table = self.blocks.iter().find_map(|block| match block {
            Block::Table(listing) => Some(listing),
            _ => None,
        });
        let (leave_out, json) = (option("format"), option("format").set_to("json"));
        match format {
            Format::Table => text::write(self, out)?,
            Format::Json => match &self.json {
                Some(write) => write(out)?,
                None => bail!(Unsuitable, "this result has no JSON form; leave out {leave_out}"),
            },
            Format::Csv => match (self.csv.take(), first_table) {
                (Some(write), _) => write(out)?,
                (None, Some(listing)) => listing.write_csv(out)?,
                (None, None) => bail!(Unsuitable, "this result has no CSV form; try {json}"),
            },
        }
        Ok(out.flush()?)
    }
}
