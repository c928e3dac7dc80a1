//! The flags that say how to read a table.

use std::path::PathBuf;

use evo_table::{DateOrder, Decimal, EmptyRows, Result, Table, TableOptions};

use super::choice::{choice, plain};
use crate::host::Host;

#[derive(clap::Args)]
#[group(skip)]
pub struct OnTable<Verb: clap::Args> {
    #[command(flatten)]
    pub own: Verb,
    #[command(flatten)]
    pub data: Data,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct MaybeOnTable<Verb: clap::Args> {
    /// The table to go on from
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub own: Verb,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
pub struct Data {
    /// A table: delimited text, perhaps compressed, or a spreadsheet; `-` is standard input
    #[arg(id = "DATA")]
    path: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Data {
    pub fn read(self, host: &dyn Host) -> Result<Table> {
        self.read_under(&[], host)
    }

    /// Reads a table whose header, if it has one, may end with these cells.
    pub fn read_under(self, headings: &[String], host: &dyn Host) -> Result<Table> {
        host.table(&self.path, &TableOptions { headings: headings.into(), ..self.reading.into() })
    }
}

const HEADING: &str = "Reading the table";

flags! {
    Reading => TableOptions {
        /// Keep the rows with this value. Repeat it for more columns, or for more values of one
        #[arg(long = "where", value_name = "COL=VALUE", value_parser = condition, help_heading = HEADING)]
        conditions: Vec<(String, String)>,
        /// The sheet of a spreadsheet that has several, by name or from 1
        #[arg(long, value_name = "NAME", help_heading = HEADING)]
        sheet: Option<String>,
        /// One more spelling of a missing value, such as -999. Repeat it for more
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = HEADING)]
        missing: Vec<String>,
        /// The first row names the columns, though it looks like data
        #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
        header: bool,
        /// The first row is data; the columns are named x0, x1, …
        #[arg(long, help_heading = HEADING)]
        no_header: bool,
        /// One character, `tab` or `space` [default: what the file shows]
        #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = HEADING)]
        delimiter: Option<u8>,
        /// The decimal mark, where 1,234 could be read both ways
        #[arg(long, value_name = "MARK", value_parser = choice([(Decimal::Point, &["point", "."][..], ""), (Decimal::Comma, &["comma", ","], "")]), help_heading = HEADING)]
        decimal: Option<Decimal>,
        /// The order of dates, where 01/02/2024 could be read both ways
        #[arg(long, value_name = "ORDER", value_parser = plain(&[(DateOrder::DayFirst, "day-first"), (DateOrder::MonthFirst, "month-first")]), help_heading = HEADING)]
        dates: Option<DateOrder>,
        /// What an empty row inside a series without times is: layout, or a missed observation
        #[arg(long, value_name = "MEANING", value_parser = plain(&[(EmptyRows::Skip, "skip"), (EmptyRows::Missing, "missing")]), help_heading = HEADING)]
        empty_rows: Option<EmptyRows>,
    }
}

pub fn condition(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("write it as COL=VALUE")?;
    Ok((column.trim().into(), value.trim().into()))
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character, `tab` or `space`"),
    }
}
