//! Ecology scenarios.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area =
    Area { scenarios: &[ScenarioKind { kind: "ecology", run: simulate }], ..Area::EMPTY };

pub fn simulate(_: &Document, _: &SimulateArgs, _: &Session) -> Result<()> {
    bail!("not built yet")
}
