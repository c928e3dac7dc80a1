//! `evo simulate`, which the scenario's `kind` sends to its area.

use std::path::PathBuf;

use anyhow::Result;

use crate::area::AREAS;
use crate::cli::positive;
use crate::input::Document;
use crate::session::Session;

/// Run a population forward
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example hawk-dove > game.toml
  evo simulate game.toml --plot game.svg
  evo simulate game.toml --every 10 --format csv")]
pub struct SimulateArgs {
    /// A TOML file; `evo example` lists some to start from
    pub scenario: PathBuf,
    /// Keep every Nth generation, and the last
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub every: Option<usize>,
}

pub fn run(args: &SimulateArgs, session: &Session) -> Result<()> {
    let scenario = Document::scenario(&args.scenario, session)?;
    let kinds = || AREAS.iter().flat_map(|area| area.scenarios);
    match kinds().find(|known| known.kind == scenario.kind()) {
        Some(known) => (known.run)(&scenario, args, session),
        None => Err(scenario.wrong_kind(kinds().map(|known| known.kind))),
    }
}
