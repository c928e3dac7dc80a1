//! What every fit of hidden types shares: its columns, its options and its summary.

mod columns;
mod options;
mod subject;
mod summary;

pub use columns::{ColumnArgs, row_weights};
pub use options::{FitArgs, Sizes};
pub use summary::{FitSummary, describe_columns};
