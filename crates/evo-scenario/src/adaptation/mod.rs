//! Scenarios of the kind `adaptation`: mean traits that climb a landscape.

pub mod figures;
mod fitness;
mod run;
mod scenario;
pub mod text;

pub use run::Run;
