//! Scenarios of the kind `ecology`: species that compete for resources.

pub mod figures;
mod run;
pub mod text;

pub use run::Run;
