//! The flags of the verbs on a model.

use std::path::PathBuf;

use evo_analysis::{
    EmptyCounts, ForecastOptions, InferOptions, Layout, Probabilities, SampleOptions, Step,
};

use super::choice::{choice, plain};
use super::numbers::{positive, probability};

const PROBABILITIES: [(Probabilities, &[&str], &str); 3] = [
    (Probabilities::Predicted, &["predicted"], "Given the rows before"),
    (Probabilities::Filtered, &["filtered"], "Given the rows up to this one"),
    (Probabilities::Smoothed, &["smoothed"], "Given the whole sequence"),
];

#[derive(clap::Args)]
#[group(skip)]
pub struct OnModel<Verb: clap::Args> {
    /// A model that `evo fit -o` saved, or one written by hand
    pub model: PathBuf,
    #[command(flatten)]
    pub verb: Verb,
}

// The flags of a verb that may need the predictors of rows to come.
#[derive(clap::Args)]
#[group(skip)]
pub struct Ahead<Verb: clap::Args> {
    #[command(flatten)]
    pub verb: Verb,
    /// A table of the model's predictors, with a row for each step to come (hmm, mixture)
    #[arg(long, value_name = "TABLE")]
    pub predictors: Option<PathBuf>,
}

/// Give the log likelihood (log evidence) of a table under a model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo score model.json held_out.csv
  evo score model.json trials.csv --sequence subject --format json")]
pub struct Score {
    #[command(flatten)]
    pub layout: Columns,
}

flags! {
    /// Give the posterior at each row of a table
    #[command(after_help = "Examples:
  evo infer model.json series.csv --plot states.svg
  evo infer model.json series.csv -o states.csv")]
    Infer => InferOptions {
        #[command(flatten)]
        layout: Columns,
        /// Which probabilities the table and the CSV hold [default: smoothed] (hmm)
        #[arg(long, value_name = "WHICH", value_parser = choice(PROBABILITIES))]
        probabilities: Option<Probabilities>,
        /// Add N whole paths, drawn from the posterior (hmm)
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        paths: Option<usize>,
        /// Add each value's pseudo-residual, and each row's log likelihood (hmm, mixture)
        #[arg(long)]
        residuals: bool,
    }
}

flags! {
    /// Say what comes next, with intervals
    #[command(after_help = "Examples:
  evo forecast model.json series.csv --horizon 10
  evo forecast fitness.json --horizon 30 --plot forecast.svg")]
    Forecast => ForecastOptions {
        /// How many steps, or units of time, to look ahead
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        horizon: usize,
        /// The probability that each interval holds
        #[arg(long, value_name = "P", default_value_t = 0.95, value_parser = probability)]
        level: f64,
        #[command(flatten)]
        layout: Columns,
        /// Give the bands that hold if fitness stays constant, without widening them (selection)
        #[arg(long)]
        constant_fitness: bool,
    }
}

flags! {
    /// Draw data from a model, in the form that `evo fit` reads
    #[command(after_help = "Examples:\n  evo sample model.json --rows 1000 --seed 7 -o drawn.csv")]
    Sample => SampleOptions {
        /// How many rows to draw
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        rows: usize,
        /// Add the state, the component, or the collective and type behind each row (hmm, mixture, hierarchy)
        #[arg(long)]
        hidden: bool,
        /// Split the rows evenly into N independent sequences (hmm)
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        sequences: Option<usize>,
        /// Add up the individuals drawn into a table of counts (selection)
        #[arg(long)]
        tally: bool,
        /// Split the rows evenly into N groups [default: one for each 25 rows] (hierarchy)
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        groups: Option<usize>,
    }
}

#[derive(clap::Args)]
pub struct Columns {
    /// The column of times (hmm, selection)
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The column that splits the rows into independent sequences (hmm)
    #[arg(long, value_name = "COL")]
    sequence: Option<String>,
    /// The column of groups (selection, hierarchy)
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// The column that says how many times each row counts (mixture)
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    /// The step of --time, such as 0.5, 15minutes, weekday or month [default: the model's] (hmm)
    #[arg(long)]
    step: Option<Step>,
    #[command(flatten)]
    counts: CountColumns,
}

impl From<Columns> for Layout {
    fn from(Columns { time, sequence, group, weights, step, counts }: Columns) -> Self {
        Self { time, sequence, group, weights, step, ..counts.into() }
    }
}

flags! {
    CountColumns => Layout {
        /// The column that names the types (selection) [default: variant or type]
        #[arg(long = "type", value_name = "COL")]
        type_column: Option<String>,
        /// The column of counts, or with --times the columns (selection) [default: sequences or count; else each row counts once]
        #[arg(long, value_name = "COL")]
        count: Option<String>,
        /// With a column for each type, those columns (selection) [default: all]
        #[arg(long, value_name = "COL,...", value_delimiter = ',', conflicts_with_all = ["type_column", "count", "times"])]
        types: Vec<String>,
        /// With a row for each type, the time of each column. A time that repeats marks replicates (selection)
        #[arg(long, value_name = "T,...", value_delimiter = ',', allow_hyphen_values = true, conflicts_with = "time")]
        times: Vec<String>,
        /// With --times, the replicate of each column (selection)
        #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
        groups: Vec<String>,
        /// The times count backwards from the present (selection)
        #[arg(long)]
        ago: bool,
        /// What an empty count means (selection) [default: unknown, if the table writes its zeros]
        #[arg(long, value_name = "MEANING", value_parser = plain(&[(EmptyCounts::Zero, "zero"), (EmptyCounts::Unknown, "unknown")]))]
        empty_counts: Option<EmptyCounts>,
    }
}
