//! `evo simulate` for `kind = "multilevel"`: selection on individuals in collectives.

mod demo;
mod figures;
mod file;
mod nested;
mod record;
mod results;
mod scenario;
mod transition;

use anyhow::{Context, Result};

pub use figures::nested as nested_figure;
pub use scenario::Scenario;

use crate::area::{Area, Demo, ScenarioKind, examples};
use crate::input::Document;
use crate::plot::Figure;
use crate::session::Session;
use crate::simulate::SimulateArgs;
use record::Record;

pub const AREA: Area = Area {
    examples: examples! {
        "altruists.toml": "Altruists that lose in each group and win overall",
        "figure-6.toml": "Selection on individuals in collectives: inference in a hierarchical model",
        "frozen-chain.toml": "Three levels whose compositions stay frozen across contexts",
        "transition-varying.toml": "Two specialists gain by forming a collective when the weather varies",
        "transition-steady.toml": "The same collective loses when the weather is steady",
    },
    demos: &[Demo { topic: "multilevel", title: demo::TITLE, run: demo::run }],
    scenarios: &[ScenarioKind { kind: "multilevel", run: simulate }],
};

fn simulate(document: &Document, args: &SimulateArgs, session: &Session) -> Result<()> {
    let scenario = Scenario::load(document, session)?;
    let record = Record::of(&scenario, args.every, session.wants_figures(), session)?;
    session.emit(results::output(&scenario, &record))
}

/// The picture that `evo simulate --plot` draws of a scenario.
pub fn figure(document: &Document, session: &Session) -> Result<Figure> {
    let scenario = Scenario::load(document, session)?;
    let record = Record::of(&scenario, None, true, session)?;
    figures::all(&scenario, &record).into_iter().next().context("the run has no picture")?()
}
