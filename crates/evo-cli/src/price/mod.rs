//! `evo price`.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area::EMPTY;

/// Split the change of traits into selection and transmission
#[derive(clap::Args)]
pub struct PriceArgs {
    #[command(flatten)]
    data: DataArgs,
}

pub fn run(_: &PriceArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}
