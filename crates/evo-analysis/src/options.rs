//! The options of the verbs on a model. Each kind refuses those that mean nothing to it.

use std::sync::Arc;

use evo_table::Table;
use evo_text::{Result, bail, option};
use serde::{Deserialize, Serialize};

use crate::timeline::Step;

/// The columns that arrange a table's rows. Each defaults to the one that the model was fitted with.
#[derive(Clone, Default)]
pub struct Layout {
    /// The column of times.
    pub time: Option<String>,
    /// The column that splits the rows into independent sequences.
    pub sequence: Option<String>,
    /// The column of groups.
    pub group: Option<String>,
    /// The column that says how many times each row counts.
    pub weights: Option<String>,
    /// The regular step of the times.
    pub step: Option<Step>,
    /// The column that names the types in a table of counts.
    pub type_column: Option<String>,
    /// The column of counts.
    pub count: Option<String>,
    /// With a column of counts for each type, those columns.
    pub types: Vec<String>,
    /// With a row of counts for each type, the time of each column.
    pub times: Vec<String>,
    /// With those times, the replicate of each column. By default, a time that repeats marks replicates.
    pub groups: Vec<String>,
    /// The times of a table of counts run backwards from the present.
    pub ago: bool,
    /// What an empty count means. By default it is unknown, if the table writes its zeros.
    pub empty_counts: Option<EmptyCounts>,
}

/// What to infer.
#[derive(Clone, Default)]
pub struct InferOptions {
    /// How the rows are arranged.
    pub layout: Layout,
    /// Which of an HMM's probabilities the tables hold.
    pub probabilities: Option<Probabilities>,
    /// How many whole paths of an HMM to draw from the posterior.
    pub paths: Option<usize>,
    /// Add each value's pseudo-residual, and each row's log likelihood.
    pub residuals: bool,
    /// The seed of those paths, and of the residuals of discrete values.
    pub seed: u64,
}

/// What the probability of a state is conditioned on.
#[derive(Clone, Copy, Default)]
pub enum Probabilities {
    /// The rows before.
    Predicted,
    /// The rows up to this one.
    Filtered,
    /// The whole sequence.
    #[default]
    Smoothed,
}

/// What to forecast.
#[derive(Clone)]
pub struct ForecastOptions {
    /// How many steps, or units of time, to look ahead.
    pub horizon: usize,
    /// The probability that each interval holds.
    pub level: f64,
    /// How the rows of the table are arranged.
    pub layout: Layout,
    /// Give the bands that hold if fitness stays constant.
    pub constant_fitness: bool,
    /// The predictors of the steps ahead, a row for each.
    pub predictors: Option<Arc<Table>>,
    /// The seed of a forecast that is simulated.
    pub seed: u64,
}

impl Default for ForecastOptions {
    fn default() -> Self {
        Self {
            horizon: 1,
            level: 0.95,
            layout: Layout::default(),
            constant_fitness: false,
            predictors: None,
            seed: 0,
        }
    }
}

/// What to draw.
#[derive(Clone, Default)]
pub struct SampleOptions {
    /// How many rows.
    pub rows: usize,
    /// Add the hidden type behind each row.
    pub hidden: bool,
    /// Split an HMM's rows evenly into this many sequences.
    pub sequences: Option<usize>,
    /// Add up the individuals of a model of selection into counts.
    pub tally: bool,
    /// Split a hierarchy's rows evenly into this many groups.
    pub groups: Option<usize>,
    /// The predictors of the rows to draw.
    pub predictors: Option<Arc<Table>>,
    /// The seed of the random numbers.
    pub seed: u64,
}

impl SampleOptions {
    /// Refuses rows that are within the limit, but that the system has no room for.
    pub(crate) fn check_memory(&self, columns: usize) -> Result<()> {
        // Each row also has its type, and its place in a sequence.
        let within_limit = self.rows.saturating_mul(columns) <= evo_fit::Sample::MAX_CELLS;
        let numbers = if within_limit { self.rows * (columns + 2) } else { 0 };
        Ok(evo_fit::Error::check_memory("the rows", size_of::<f64>() * numbers)?)
    }
}

/// Options of which only some apply to each kind of model.
pub(crate) trait ByKind {
    /// Each such option, and whether it is set.
    fn given(&self) -> Vec<(&'static str, bool)>;

    /// Fails if one is set that is not among those that `apply` to this kind.
    fn allow(&self, apply: &[&str], kind: &str) -> Result<()> {
        match self.given().into_iter().find(|(name, is_set)| *is_set && !apply.contains(name)) {
            Some((name, _)) => bail!(Usage, "{} does not apply to the kind `{kind}`", option(name)),
            None => Ok(()),
        }
    }
}

impl ByKind for Layout {
    fn given(&self) -> Vec<(&'static str, bool)> {
        vec![
            ("time", self.time.is_some()),
            ("sequence", self.sequence.is_some()),
            ("group", self.group.is_some()),
            ("weights", self.weights.is_some()),
            ("step", self.step.is_some()),
            ("type", self.type_column.is_some()),
            ("count", self.count.is_some()),
            ("types", !self.types.is_empty()),
            ("times", !self.times.is_empty()),
            ("groups", !self.groups.is_empty()),
            ("ago", self.ago),
            ("empty_counts", self.empty_counts.is_some()),
        ]
    }
}

impl ByKind for InferOptions {
    fn given(&self) -> Vec<(&'static str, bool)> {
        let own = vec![
            ("probabilities", self.probabilities.is_some()),
            ("paths", self.paths.is_some()),
            ("residuals", self.residuals),
        ];
        [self.layout.given(), own].concat()
    }
}

impl ByKind for ForecastOptions {
    fn given(&self) -> Vec<(&'static str, bool)> {
        [
            self.layout.given(),
            vec![
                ("constant_fitness", self.constant_fitness),
                ("predictors", self.predictors.is_some()),
            ],
        ]
        .concat()
    }
}

impl ByKind for SampleOptions {
    fn given(&self) -> Vec<(&'static str, bool)> {
        vec![
            ("hidden", self.hidden),
            ("sequences", self.sequences.is_some()),
            ("tally", self.tally),
            ("predictors", self.predictors.is_some()),
            ("groups", self.groups.is_some()),
        ]
    }
}

/// What an empty count means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EmptyCounts {
    /// None were found.
    Zero,
    /// The type was not measured in that sample.
    Unknown,
}
