//! Adaptation scenarios: mean traits that climb a landscape.

mod demo;
mod figures;
mod fitness;
pub mod niches;
mod run;
mod scenario;
pub mod setting;
mod text;

use std::sync::Arc;

use anyhow::Result;

use crate::area::{Area, Demo, Example, ScenarioKind};
use crate::input::Document;
use crate::plot::Figure;
use crate::session::Session;
use crate::simulate::SimulateArgs;
use run::Run;
use setting::Setting;

const FIGURE_4: &str = include_str!("../../data/figure-4.toml");

pub const AREA: Area = Area {
    examples: &[
        Example {
            file: "moving-optimum.toml",
            about: "Two correlated traits lag behind an optimum that moves",
            text: include_str!("../../data/moving-optimum.toml"),
        },
        Example {
            file: "mutant-cloud.toml",
            about: "Real mutants are selected, beside the gradient's prediction",
            text: include_str!("../../data/mutant-cloud.toml"),
        },
        Example {
            file: "evolving-variation.toml",
            about: "The variation itself evolves to fit a narrow ridge (CMA-ES)",
            text: include_str!("../../data/evolving-variation.toml"),
        },
        Example {
            file: "figure-4.toml",
            about: "One niche moves, resizes and rotates to fit its environment",
            text: FIGURE_4,
        },
    ],
    demos: &[Demo { topic: "adaptation", title: "Adaptation is gradient ascent", run: demo::run }],
    scenarios: &[ScenarioKind { kind: "adaptation", run: simulate }],
};

pub fn simulate(document: &Document, args: &SimulateArgs, session: &Session) -> Result<()> {
    let run = Run::of(&Setting::of_user(document, args, session))?;
    run.warnings.iter().for_each(|warning| session.note(warning));
    session.emit(text::output(Arc::new(run))?)
}

/// The picture of a scenario that is part of the program.
pub fn figure(document: &Document) -> Result<Figure> {
    figures::course(&Run::of(&Setting::embedded(document))?)
}
