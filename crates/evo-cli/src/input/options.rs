//! The arguments that say how to read a table.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::DataTable;
use crate::session::Session;

#[derive(clap::Args)]
pub struct DataArgs {
    /// A table of delimited text, perhaps gzipped; `-` is standard input
    #[arg(id = "DATA")]
    pub path: PathBuf,
    #[command(flatten)]
    pub options: TableOptions,
}

impl DataArgs {
    pub fn read(&self, session: &Session) -> Result<DataTable> {
        self.options.read(&self.path, session)
    }
}

const HEADING: &str = "Reading the table";

#[derive(Clone, Default, clap::Args)]
pub struct TableOptions {
    /// Keep the rows with this value. Repeat it for more columns, or for more values of one
    #[arg(long = "where", value_name = "COL=VALUE", value_parser = condition, help_heading = HEADING)]
    pub conditions: Vec<(String, String)>,
    /// The first row names the columns, though it looks like data
    #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
    pub header: bool,
    /// The first row is data; the columns are named x0, x1, …
    #[arg(long, help_heading = HEADING)]
    pub no_header: bool,
    /// One character, `tab` or `space` [default: what the file shows]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = HEADING)]
    pub delimiter: Option<u8>,
    /// The decimal mark, where 1,234 could be read both ways
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    pub decimal: Option<Decimal>,
    /// The order of dates, where 01/02/2024 could be read both ways
    #[arg(long, value_name = "ORDER", help_heading = HEADING)]
    pub dates: Option<DateOrder>,
    /// What an empty row inside a series without times is: layout, or a missed observation
    #[arg(long, value_name = "MEANING", help_heading = HEADING)]
    pub empty_rows: Option<EmptyRows>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum EmptyRows {
    Skip,
    Missing,
}

impl Decimal {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];
}

impl DateOrder {
    pub const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];
}

impl TableOptions {
    pub fn read(&self, path: &Path, session: &Session) -> Result<DataTable> {
        DataTable::read(path, self, session)
    }
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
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
