//! `score`, `infer`, `forecast` and `sample`, which the model's `kind` sends to its area.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::cli::{options_of, positive, probability};
use crate::input::{DataArgs, Document, TableOptions};
use crate::session::Session;
use crate::{counts, hierarchy, latent};

/// Give the log likelihood (log evidence) of a table under a model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo score model.json held_out.csv
  evo score model.json trials.csv --sequence subject --format json")]
pub struct ScoreArgs {
    /// A model that `evo fit -o` saved, or one written by hand
    pub model: PathBuf,
    #[command(flatten)]
    pub layout: Layout,
    #[command(flatten)]
    pub data: DataArgs,
}

/// Give the posterior at each row of a table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo infer model.json series.csv --plot states.svg
  evo infer model.json series.csv -o states.csv")]
pub struct InferArgs {
    /// A model that `evo fit -o` saved, or one written by hand
    pub model: PathBuf,
    #[command(flatten)]
    pub layout: Layout,
    #[command(flatten)]
    pub latent: latent::LatentInferOptions,
    #[command(flatten)]
    pub data: DataArgs,
}

/// Say what comes next, with intervals
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo forecast model.json series.csv --horizon 10
  evo forecast fitness.json --horizon 30 --plot forecast.svg")]
pub struct ForecastArgs {
    /// A model that `evo fit -o` saved, or one written by hand
    pub model: PathBuf,
    /// The table to go on from
    pub data: Option<PathBuf>,
    /// How many steps, or units of time, to look ahead
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub horizon: usize,
    /// The probability that each interval holds
    #[arg(long, value_name = "P", default_value_t = 0.95, value_parser = probability)]
    pub level: f64,
    #[command(flatten)]
    pub layout: Layout,
    #[command(flatten)]
    pub counts: counts::CountsForecastOptions,
    #[command(flatten)]
    pub table: TableOptions,
}

/// Draw data from a model, in the form that `evo fit` reads
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  evo sample model.json --rows 1000 --seed 7 -o drawn.csv")]
pub struct SampleArgs {
    /// A model that `evo fit -o` saved, or one written by hand
    pub model: PathBuf,
    /// How many rows to draw
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub rows: usize,
    /// Add the state, the component, or the collective and type behind each row (hmm, mixture, hierarchy)
    #[arg(long)]
    pub hidden: bool,
    #[command(flatten)]
    pub latent: latent::LatentSampleOptions,
    #[command(flatten)]
    pub counts: counts::CountsSampleOptions,
    #[command(flatten)]
    pub hierarchy: hierarchy::HierarchySampleOptions,
}

// The columns that arrange the rows. Each defaults to the one that the model was fitted with.
#[derive(clap::Args)]
pub struct Layout {
    /// The column of times (hmm, selection)
    #[arg(long, value_name = "COL")]
    pub time: Option<String>,
    /// The column that splits the rows into independent sequences (hmm)
    #[arg(long, value_name = "COL")]
    pub sequence: Option<String>,
    /// The column of groups (selection, hierarchy)
    #[arg(long, value_name = "COL")]
    pub group: Option<String>,
    /// The column that says how many times each row counts (mixture)
    #[arg(long, value_name = "COL")]
    pub weights: Option<String>,
    #[command(flatten)]
    pub latent: latent::LatentLayoutOptions,
    #[command(flatten)]
    pub counts: counts::CountsLayoutOptions,
}

#[derive(PartialEq)]
enum Owner {
    Latent,
    Counts,
    Hierarchy,
}

fn own_options() -> [(Owner, Vec<String>); 7] {
    [
        (Owner::Latent, options_of::<latent::LatentLayoutOptions>()),
        (Owner::Latent, options_of::<latent::LatentInferOptions>()),
        (Owner::Latent, options_of::<latent::LatentSampleOptions>()),
        (Owner::Counts, options_of::<counts::CountsLayoutOptions>()),
        (Owner::Counts, options_of::<counts::CountsForecastOptions>()),
        (Owner::Counts, options_of::<counts::CountsSampleOptions>()),
        (Owner::Hierarchy, options_of::<hierarchy::HierarchySampleOptions>()),
    ]
}

fn open(path: &Path, session: &Session) -> Result<(Owner, Document)> {
    let model = Document::model(path, session)?;
    let owner = match model.kind() {
        "hmm" | "mixture" => Owner::Latent,
        "selection" => Owner::Counts,
        "hierarchy" => Owner::Hierarchy,
        _ => return Err(model.wrong_kind(["hmm", "mixture", "selection", "hierarchy"])),
    };
    let kind = model.kind();
    let others: &[&str] = match kind {
        "hmm" => &["group", "weights"],
        "mixture" => &["time", "sequence", "group"],
        "selection" => &["sequence", "weights", "hidden"],
        _ => &["time", "sequence", "weights"],
    };
    session.refuse(others, kind)?;
    for (_, options) in own_options().into_iter().filter(|(other, _)| *other != owner) {
        session.refuse(options, kind)?;
    }
    Ok((owner, model))
}

pub fn score(args: &ScoreArgs, session: &Session) -> Result<()> {
    match open(&args.model, session)? {
        (Owner::Latent, model) => latent::score(&model, args, session),
        (Owner::Counts, model) => counts::score(&model, args, session),
        (Owner::Hierarchy, model) => hierarchy::score(&model, args, session),
    }
}

pub fn infer(args: &InferArgs, session: &Session) -> Result<()> {
    match open(&args.model, session)? {
        (Owner::Latent, model) => latent::infer(&model, args, session),
        (Owner::Counts, model) => counts::infer(&model, args, session),
        (Owner::Hierarchy, model) => hierarchy::infer(&model, args, session),
    }
}

pub fn forecast(args: &ForecastArgs, session: &Session) -> Result<()> {
    match open(&args.model, session)? {
        (Owner::Latent, model) => latent::forecast(&model, args, session),
        (Owner::Counts, model) => counts::forecast(&model, args, session),
        (Owner::Hierarchy, model) => {
            bail!("{}: a hierarchy has no time to forecast; try `evo sample`", model.name())
        }
    }
}

pub fn sample(args: &SampleArgs, session: &Session) -> Result<()> {
    match open(&args.model, session)? {
        (Owner::Latent, model) => latent::sample(&model, args, session),
        (Owner::Counts, model) => counts::sample(&model, args, session),
        (Owner::Hierarchy, model) => hierarchy::sample(&model, args, session),
    }
}
