//! HMMs and mixtures.

mod emissions;
mod fitting;

use anyhow::{Result, bail};

pub use emissions::{Emissions, Parameter, Variables, parameter_table};
pub use fitting::{ColumnArgs, FitArgs, FitSummary, Sizes, Subject, describe_columns, row_weights};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area::EMPTY;

/// Fit a hidden Markov model
#[derive(clap::Args)]
pub struct FitHmmArgs {
    #[command(flatten)]
    data: DataArgs,
}

/// Fit a mixture
#[derive(clap::Args)]
pub struct FitMixtureArgs {
    #[command(flatten)]
    data: DataArgs,
}

#[derive(clap::Args)]
pub struct LatentInferOptions {}

#[derive(clap::Args)]
pub struct LatentSampleOptions {}

pub fn fit_hmm(_: &FitHmmArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}

pub fn fit_mixture(_: &FitMixtureArgs, _: &Session) -> Result<()> {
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
