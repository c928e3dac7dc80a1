//! Users' files: tables, models and scenarios.

mod cell;
mod column;
mod date;
mod digits;
mod document;
mod numeral;
mod options;
mod source;
mod suggest;
mod table;
mod time;

pub use column::{Column, Kind, Names};
pub use document::{Document, FORMAT};
pub use options::{DataArgs, TableOptions};
pub use suggest::unknown;
pub use table::DataTable;
pub use time::{TimeScale, Times};
