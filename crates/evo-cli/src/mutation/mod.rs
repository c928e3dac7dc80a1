//! Mutation: its section of a scenario, the analyses of a run, quasispecies, and Gaussian populations.

mod landscape;
mod quasispecies;
mod section;
mod sweep;

pub use landscape::LandscapeSection;
pub use section::MutationSection;

use crate::area::{Area, ScenarioKind};

pub const AREA: Area = Area {
    scenarios: &[ScenarioKind { kind: "quasispecies", run: quasispecies::simulate }],
    ..Area::EMPTY
};

#[derive(clap::Args)]
pub struct MutationOptions {}
