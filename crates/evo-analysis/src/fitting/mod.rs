//! What every fit of hidden types shares: its columns, its options and its summary.

mod columns;
mod comparison;
mod errors;
mod options;
mod subject;
mod summary;

pub use columns::{ColumnOptions, row_weights};
pub use comparison::{Candidate, Comparison};
pub use errors::{Errors, Parametric, StandardErrors, plausible};
pub use options::{SearchOptions, Sizes};
pub use summary::{FitSummary, describe_columns};
