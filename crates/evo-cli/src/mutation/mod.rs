//! Mutation mechanisms.

use anyhow::{Result, bail};

use crate::area::{Area, ScenarioKind};
use crate::input::{DataArgs, Document};
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;
use crate::simulate::SimulateArgs;

pub const AREA: Area = Area::EMPTY;

#[derive(clap::Args)]
pub struct MutationOptions {}
