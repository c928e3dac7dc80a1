//! Where a text has its delimiter, header, rows and cells.

mod grid;
mod head;
mod header;
mod index;
mod plain;
mod quotes;
mod split;
mod stacked;

pub use grid::{Grid, Places};
pub use head::Head;
pub use header::Header;
pub use quotes::double_escaped_quotes;
