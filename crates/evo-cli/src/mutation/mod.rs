//! Mutation: its section of a scenario, the analyses of a run, quasispecies, and Gaussian populations.

mod analysis;
mod charts;
mod demo;
mod gaussian;
mod landscape;
mod quasispecies;
mod section;
mod sweep;

pub use analysis::{Analysis, log_evidence};
pub use gaussian::GaussianScenario;
pub use landscape::LandscapeSection;
pub use section::MutationSection;

use crate::area::{Area, ScenarioKind, examples};

pub const AREA: Area = Area {
    examples: examples! {
        "quasispecies.toml": "The cloud of mutants around a master sequence, and its ancestors",
        "error-threshold.toml": "A sweep of the mutation rate, past which the master is lost",
        "flattest.toml": "A flat peak outlasts a high one (needs two-peaks.csv)",
        "two-peaks.csv": "A made-up fitness landscape on six sites",
        "weather.csv": "Simulated wet and dry years, whose climate changes faster from midway",
        "rare-mutation.toml": "A contender for evo compare (needs weather.csv)",
        "frequent-mutation.toml": "Its rival (needs weather.csv)",
        "best-rate.toml": "The mutation rate with the highest evidence (needs weather.csv)",
        "evolving-rate.toml": "A mutation rate that follows the pace of change (needs weather.csv)",
        "evolving-rate-particles.toml": "The same with particles (needs weather.csv)",
        "ancestry.toml": "The ancestors of the survivors, which is smoothing",
        "forgetting.toml": "Two starts draw together, within a proven bound",
        "kalman.toml": "A Gaussian population follows the Nile's flow (needs nile.csv)",
    },
    demos: &[demo::FILTERING, demo::RANKING],
    scenarios: &[
        ScenarioKind { kind: "quasispecies", run: quasispecies::simulate },
        ScenarioKind { kind: "gaussian", run: gaussian::simulate },
    ],
};
