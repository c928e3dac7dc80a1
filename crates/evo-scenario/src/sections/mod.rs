//! The keys that several kinds of scenario share.

mod clock;
mod data;
mod fitness;
mod games;
mod landscape;
mod mutation;
mod names;
mod rows;

pub use clock::{Clock, DriftSection, Time, check_needs, generations};
pub use data::{Data, same_data};
pub use fitness::{Environment, FitnessSection, Form};
pub use games::pairs;
pub use landscape::LandscapeSection;
pub use mutation::MutationSection;
pub use names::TypeNames;
pub use rows::{InlineRows, observations, rows_by_generation, table_of};

/// The default G, as a share of the square of each trait's scale.
pub const DEFAULT_RATE: f64 = 0.1;
