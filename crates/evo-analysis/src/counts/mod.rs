//! Fitness from counts: its fit, its model file, and the verbs on it.

mod annotations;
mod figures;
mod file;
mod fit;
mod forecast;
mod reading;
mod summary;
mod verbs;
mod words;

pub use file::SelectionModel;
pub use fit::{SelectionFit, SelectionOptions, fit_selection};
pub use forecast::ShareForecast;

pub(crate) use reading::TIME;
pub use verbs::{DrawnCounts, FittedCounts};

/// The options of a layout that apply.
const LAYOUT: &[&str] =
    &["time", "group", "type", "count", "types", "times", "groups", "ago", "empty_counts"];
