//! The options that HMMs and mixtures add to `score`, `infer`, `forecast` and `sample`.

use super::timeline::Step;
use crate::cli::positive;

#[derive(clap::Args)]
pub struct LatentLayoutOptions {
    /// The step of --time, such as 0.5, 15minutes, weekday or month [default: the model's] (hmm)
    #[arg(long)]
    pub step: Option<Step>,
}

#[derive(clap::Args)]
pub struct LatentInferOptions {
    /// Which probabilities the table and the CSV hold [default: smoothed] (hmm)
    #[arg(long, value_name = "WHICH")]
    pub probabilities: Option<Probabilities>,
    /// Add N whole paths, drawn from the posterior (hmm)
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub paths: Option<usize>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Probabilities {
    /// Given the rows before
    Predicted,
    /// Given the rows up to this one
    Filtered,
    /// Given the whole sequence
    #[default]
    Smoothed,
}

#[derive(clap::Args)]
pub struct LatentSampleOptions {
    /// Split the rows evenly into N independent sequences (hmm)
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub sequences: Option<usize>,
}
