//! What every fit of hidden types shares: its columns, its options and its summary.

mod alternatives;
mod choosing;
mod columns;
mod comparison;
mod errors;
mod families;
mod measurements;
mod options;
mod outliers;
mod skew;
mod subject;
mod summary;

pub use columns::{ColumnOptions, Shape, row_weights};
pub use comparison::{Candidate, Comparison};
pub use errors::{Errors, Parametric, StandardErrors, plausible};
pub use options::{SearchOptions, Sizes};
pub use summary::{FitSummary, describe_columns};
