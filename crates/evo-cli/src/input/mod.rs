//! Users' files: tables, models and scenarios.

mod column;
mod document;
mod options;
mod suggest;
mod table;
mod time;

pub use column::{Column, Kind, Names, Symbols};
pub use document::{Document, FORMAT};
pub use options::{DataArgs, TableOptions};
pub use suggest::unknown;
pub use table::DataTable;
pub use time::{TimeScale, Times};
