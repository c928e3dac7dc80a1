//! The keys of `kind = "adaptation"`.

use std::path::PathBuf;

use evo_adapt::{Overshoot, Variation};
use evo_analysis::Emissions;
use serde::Deserialize;

use crate::sections::InlineRows;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub generations: Option<usize>,
    #[serde(default)]
    pub method: Method,
    pub traits: Option<Vec<String>>,
    pub initial: Option<Vec<f64>>,
    pub variation: Option<Variation>,
    pub rate: Option<f64>,
    pub overshoot: Option<Overshoot>,
    pub mutants: Option<usize>,
    pub fitness: FitnessSection,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    #[default]
    Gradient,
    Cloud,
    CmaEs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FitnessSection {
    #[serde(default)]
    pub peaks: Vec<PeakSection>,
    pub emissions: Option<Emissions>,
    pub data: Option<PathBuf>,
    pub rows: Option<InlineRows>,
    pub weights: Option<String>,
    pub generation: Option<String>,
    #[serde(default)]
    pub freeze: Vec<String>,
    pub prior: Option<PriorSection>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PeakSection {
    pub optimum: Vec<f64>,
    pub covariance: Variation,
    pub height: Option<f64>,
    pub velocity: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriorSection {
    pub mean: Vec<f64>,
    pub covariance: Variation,
}
