//! The keys that several kinds of scenario share.

mod data;
mod fitness;
mod landscape;
mod mutation;
mod names;
mod rows;

pub use data::{Data, same_data};
pub use fitness::{Environment, FitnessSection, Form};
pub use landscape::LandscapeSection;
pub use mutation::MutationSection;
pub use names::TypeNames;
pub use rows::{InlineRows, observations, rows_by_generation, table_of};

/// The default G, as a share of the square of each trait's scale.
pub const DEFAULT_RATE: f64 = 0.1;
