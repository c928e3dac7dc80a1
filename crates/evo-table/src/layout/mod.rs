//! Where a text has its delimiter, header, rows and cells.

mod grid;
mod head;
mod header;
mod index;
mod plain;
mod split;

pub use grid::Grid;
pub use head::Head;
pub use header::Header;
