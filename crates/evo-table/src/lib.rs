#![doc = include_str!("../README.md")]

mod cell;
mod date;
mod digits;
mod document;
mod layout;
mod numeral;
mod options;
mod source;
mod table;
mod time;

pub use document::{Document, Genre, Syntax};
pub use evo_text::{Error, ErrorKind, Monitor, Result};
pub use options::{DateOrder, Decimal, EmptyRows, TableOptions};
pub use source::{name as file_name, stream};
pub use table::{Cells, Column, Kind, Names, Symbols, Table};
pub use time::{TimeScale, Times};
