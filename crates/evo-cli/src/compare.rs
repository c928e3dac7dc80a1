//! `evo compare`.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

/// Rank scenarios by their evidence
#[derive(clap::Args)]
pub struct CompareArgs {
    scenarios: Vec<std::path::PathBuf>,
}

pub fn run(_: &CompareArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}
