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

use crate::area::{Area, Demo, ScenarioKind, examples};
use crate::input::Document;
use crate::plot::Figure;
use crate::session::Session;
use crate::simulate::SimulateArgs;
use run::Run;
use setting::Setting;

const FIGURE_4: &str = include_str!("../../data/figure-4.toml");

pub const AREA: Area = Area {
    examples: examples! {
        "moving-optimum.toml": "Two correlated traits lag behind an optimum that moves",
        "mutant-cloud.toml": "Real mutants are selected, beside the gradient's prediction",
        "evolving-variation.toml": "The variation itself evolves to fit a narrow ridge (CMA-ES)",
        "figure-4.toml": "One niche moves, resizes and rotates to fit its environment",
    },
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
