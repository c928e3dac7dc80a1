//! Fitness from counts.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area::EMPTY;

/// Estimate fitness from counts
#[derive(clap::Args)]
pub struct FitSelectionArgs {
    #[command(flatten)]
    data: DataArgs,
}

#[derive(clap::Args)]
pub struct CountsLayoutOptions {}

#[derive(clap::Args)]
pub struct CountsForecastOptions {}

#[derive(clap::Args)]
pub struct CountsSampleOptions {}

pub fn fit(_: &FitSelectionArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn score(_: &Document, _: &ScoreArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn infer(_: &Document, _: &InferArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn forecast(_: &Document, _: &ForecastArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn sample(_: &Document, _: &SampleArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}
