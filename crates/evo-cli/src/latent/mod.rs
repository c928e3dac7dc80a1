//! Models of hidden types: HMMs and mixtures.

mod demo;
mod emissions;
mod fitting;
mod hmm;
mod mixture;
mod options;
pub mod residuals;
pub mod rows;
pub mod score;
mod timeline;

use anyhow::Result;

pub use demo::AREA;
pub use emissions::{Emissions, Parameter, Variables, parameter_table};
pub use fitting::{ColumnArgs, FitArgs, FitSummary, Sizes, describe_columns, row_weights};
pub use hmm::{FitHmmArgs, fit as fit_hmm};
pub use mixture::figures::{components as components_figure, ellipses};
pub use mixture::{FitMixtureArgs, fit as fit_mixture};
pub use options::{LatentInferOptions, LatentLayoutOptions, LatentSampleOptions};
pub use timeline::{Arrangement, Timeline};

use crate::input::Document;
use crate::model_verbs::{ForecastArgs, InferArgs, SampleArgs, ScoreArgs};
use crate::session::Session;

pub fn score(model: &Document, args: &ScoreArgs, session: &Session) -> Result<()> {
    match model.kind() {
        "hmm" => hmm::score(model, args, session),
        _ => mixture::score(model, args, session),
    }
}

pub fn infer(model: &Document, args: &InferArgs, session: &Session) -> Result<()> {
    match model.kind() {
        "hmm" => hmm::infer(model, args, session),
        _ => mixture::infer(model, args, session),
    }
}

pub fn forecast(model: &Document, args: &ForecastArgs, session: &Session) -> Result<()> {
    let model = match model.kind() {
        "hmm" => hmm::Model::open(model)?,
        _ => mixture::MixtureFile::open(model)?.0.into_hmm()?,
    };
    hmm::forecast(&model, args, session)
}

pub fn sample(model: &Document, args: &SampleArgs, session: &Session) -> Result<()> {
    match model.kind() {
        "hmm" => hmm::sample(model, args, session),
        _ => mixture::sample(model, args, session),
    }
}
