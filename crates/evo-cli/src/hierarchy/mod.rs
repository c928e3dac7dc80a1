//! Hierarchical mixtures.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area::EMPTY;

/// Fit types of group and of individual
#[derive(clap::Args)]
pub struct FitHierarchyArgs {
    #[command(flatten)]
    data: DataArgs,
}

#[derive(clap::Args)]
pub struct HierarchySampleOptions {}

pub fn fit(_: &FitHierarchyArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn score(_: &Document, _: &ScoreArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn infer(_: &Document, _: &InferArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn sample(_: &Document, _: &SampleArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}
