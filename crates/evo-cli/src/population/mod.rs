//! `evo simulate` for `kind = "population"`: selection, with or without mutation and drift.

mod demo;
mod environment;
mod fates;
mod figures;
mod fitness;
mod game;
mod record;
mod results;
mod rows;
mod run;
mod scenario;

pub use environment::{Data, same_data};
pub use fitness::{Environment, FitnessSection, Form};
pub use record::Record;
pub use rows::{InlineRows, inline_table, rows_by_generation};
pub use scenario::{Dynamics, Population};

use anyhow::Result;

use crate::area::{Area, Demo, Example, ScenarioKind};
use crate::input::Document;
use crate::output::Output;
use crate::session::{Format, Session};
use crate::simulate::SimulateArgs;
pub const AREA: Area = Area {
    examples: &[
        Example {
            file: "hawk-dove.toml",
            about: "A game whose two strategies settle into a stable mixture",
            text: include_str!("../../data/hawk-dove.toml"),
        },
        Example {
            file: "rock-paper-scissors.toml",
            about: "A game that cycles for ever, in continuous time",
            text: include_str!("../../data/rock-paper-scissors.toml"),
        },
        Example {
            file: "prisoners-dilemma.toml",
            about: "Imitation in a finite population, with exact fixation probabilities",
            text: include_str!("../../data/prisoners-dilemma.toml"),
        },
        Example {
            file: "fluctuating-environment.toml",
            about: "Wet and dry years, in which the type with the lowest mean fitness wins",
            text: include_str!("../../data/fluctuating-environment.toml"),
        },
        Example {
            file: "drift.toml",
            about: "A beneficial mutant that chance usually removes",
            text: include_str!("../../data/drift.toml"),
        },
    ],
    demos: &[Demo { topic: "selection", title: "Selection is Bayes' rule", run: demo::run }],
    scenarios: &[ScenarioKind { kind: "population", run: simulate }],
};

fn simulate(document: &Document, args: &SimulateArgs, session: &Session) -> Result<()> {
    let population = Population::load(document, session)?;
    if let Some(analysis) = &population.analysis {
        return analysis.run(&population, args, session);
    }
    let every = args.every.map(usize::from);
    if session.format() == Format::Csv && !session.wants_figures() {
        return session.emit(Output::new("").csv_stream(record::header(&population), |records| {
            population.run(every.unwrap_or(1), session, |row| {
                Ok(records.row(|cells| record::write(&population, row, cells))?)
            })
        }));
    }
    let long_run = fates::LongRun::of(&population)?;
    let record = Record::of(&population, every, session)?;
    let game = game::Game::of(&population, session);
    let fates = fates::Fates::of(&population, long_run, session)?;
    session.emit(results::output(&population, &record, game.as_ref(), fates.as_ref()))
}
