#![doc = include_str!("../README.md")]

mod columns;
mod html;
mod json;
mod listing;
pub mod plot;
mod records;
mod report;
mod row;
mod text;
mod write;

pub use columns::Values;
pub use html::Provenance;
pub use json::{Each, write_json};
pub use listing::Listing;
pub use records::{Records, distinct};
pub use report::Report;
pub use row::Row;
pub use write::Format;
