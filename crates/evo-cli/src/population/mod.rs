//! `evo simulate` for `kind = "population"`: selection, with or without mutation and drift.

mod demo;
mod environment;
mod fates;
mod figures;
mod fitness;
mod game;
mod leaders;
mod names;
mod record;
mod results;
mod rows;
mod run;
mod scenario;

pub use environment::{Data, same_data};
pub use fitness::{Environment, FitnessSection, Form};
pub use leaders::Leaders;
pub use names::TypeNames;
pub use record::Record;
pub use rows::{InlineRows, inline_table, rows_by_generation};
pub use scenario::{Dynamics, Population};

use anyhow::Result;

use crate::area::{Area, Demo, ScenarioKind, examples};
use crate::input::Document;
use crate::output::Output;
use crate::session::{Format, Session};
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area {
    examples: examples! {
        "hawk-dove.toml": "A game whose two strategies settle into a stable mixture",
        "rock-paper-scissors.toml": "A game that cycles for ever, in continuous time",
        "prisoners-dilemma.toml": "Imitation in a finite population, with exact fixation probabilities",
        "fluctuating-environment.toml": "Wet and dry years, in which the type with the lowest mean fitness wins",
        "drift.toml": "A beneficial mutant that chance usually removes",
    },
    demos: &[Demo { topic: "selection", title: "Selection is Bayes' rule", run: demo::run }],
    scenarios: &[ScenarioKind { kind: "population", run: simulate }],
};

fn simulate(document: &Document, args: &SimulateArgs, session: &Session) -> Result<()> {
    let population = Population::load(document, session)?;
    if let Some(analysis) = &population.analysis {
        return analysis.run(&population, args, session);
    }

    if session.format() == Format::Csv && !session.wants_figures() {
        return session.emit(Output::new("").csv_stream(record::header(&population), |records| {
            population.run(args.every.unwrap_or(1), session, |row| {
                records.row(|cells| record::write(&population, row, cells))
            })
        }));
    }
    let long_run = fates::LongRun::of(&population)?;
    let record = Record::of(&population, args.every, session)?;
    let game = game::Game::of(&population, session);
    let fates = fates::Fates::of(&population, long_run, session)?;
    session.emit(results::output(&population, &record, game.as_ref(), fates.as_ref()))
}
