//! Ecology scenarios: species that compete for resources.

mod demo;
mod figures;
mod run;
mod text;

use std::sync::Arc;

use anyhow::Result;

use crate::adaptation::setting::Setting;
use crate::area::{Area, Demo, ScenarioKind, examples};
use crate::input::Document;
use crate::plot::Figure;
use crate::session::Session;
use crate::simulate::SimulateArgs;
use run::Run;

const FIGURE_5: &str = include_str!("../../data/figure-5.toml");

pub const AREA: Area = Area {
    examples: examples! {
        "niches-separate.toml": "Two similar species part, as their resources lie far apart",
        "niches-merge.toml": "The same species converge, as their resources lie close",
        "figure-5.toml": "Three species share out their resources, and so fit a mixture",
    },
    demos: &[Demo {
        topic: "ecology",
        title: "Evolving niches settle where EM does",
        run: demo::run,
    }],
    scenarios: &[ScenarioKind { kind: "ecology", run: simulate }],
};

pub fn simulate(document: &Document, args: &SimulateArgs, session: &Session) -> Result<()> {
    let run = Run::of(&Setting::of_user(document, args, session))?;
    text::warnings(&run).into_iter().for_each(|warning| session.note(warning));
    session.emit(text::output(Arc::new(run))?)
}

/// The picture of a scenario that is part of the program.
pub fn figure(document: &Document) -> Result<Figure> {
    figures::niches(&Run::of(&Setting::embedded(document))?)
}
