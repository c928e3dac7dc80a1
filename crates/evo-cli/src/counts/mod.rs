//! Fitness from counts: `evo fit selection`, and the other verbs on its models.

mod demo;
mod figures;
mod file;
mod fit;
mod forecast;
mod layouts;
mod sheet;
mod summary;
mod verbs;

pub use fit::{FitSelectionArgs, fit};
pub use forecast::forecast;
pub use sheet::CountsLayoutOptions;
pub use verbs::{CountsSampleOptions, infer, sample, score};

use crate::area::{Area, Demo, Example};

const VARIANTS: Example = Example {
    file: "simulated-variants.csv",
    about: "Counts of four variants in two regions, simulated by evo",
    text: include_str!("../../data/simulated-variants.csv"),
};

pub const AREA: Area = Area {
    examples: &[VARIANTS],
    demos: &[Demo {
        topic: "sweep",
        title: "A variant sweep is logistic regression",
        run: demo::sweep,
    }],
    scenarios: &[],
};

#[derive(clap::Args)]
pub struct CountsForecastOptions {
    /// Give the bands that hold if fitness stays constant, without widening them (selection)
    #[arg(long)]
    constant_fitness: bool,
}
