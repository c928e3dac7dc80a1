//! The Price equation and selection gradients, from a table of individuals.

mod columns;
mod figures;
mod groups;
mod results;
mod tables;
mod text;

use columns::Sample;
use evo_adapt::Errors;
use evo_report::Report;
use evo_table::Table;
use evo_text::{Locate, Monitor, Result};

use crate::outcome::{Describe, Outcome};

pub use results::{
    Bootstrap, ByPeriod, Context, Fluctuating, Gradient, InPeriod, Level, Pair, Selection, Trait,
};

/// What to measure selection on.
#[derive(Clone, Default)]
pub struct PriceOptions {
    /// The column of fitness, or `COL=VALUE` for a fitness of 1 at that value and 0 elsewhere.
    pub fitness: String,
    /// The columns of the traits.
    pub traits: Vec<String>,
    /// For each trait, the column of its mean in the individual's offspring.
    pub offspring: Vec<String>,
    /// Split selection between and within these groups, outermost first. Gradients are within the innermost.
    pub levels: Vec<String>,
    /// Columns that the gradients hold constant. Text is categories, and so is `factor(COL)`.
    pub covariates: Vec<String>,
    /// Also give gradients for each value of this column, and test whether they differ.
    pub by: Option<String>,
    /// Rows that share a value of this column are not independent.
    pub cluster: Option<String>,
    /// Where standard errors come from without a bootstrap.
    pub errors: Errors,
    /// The column that says how many individuals a row stands for.
    pub weights: Option<String>,
    /// Measure each trait in its sample standard deviations.
    pub standardize: bool,
    /// Add quadratic and correlational gradients.
    pub quadratic: bool,
    /// Take errors and intervals from this many resamples.
    pub bootstrap: Option<usize>,
    /// The seed of the resamples.
    pub seed: u64,
}

/// Measures selection on traits, as `evo price` does.
pub fn price(
    table: &Table,
    options: &PriceOptions,
    monitor: &Monitor,
) -> Result<Outcome<Selection>> {
    columns::check_usage(options)?;
    Outcome::of(table, monitor, |monitor| {
        let sample = Sample::read(table, options, monitor)?;
        Selection::of(sample, options, monitor).at(table)
    })
}

impl Describe for Selection {
    fn report(&self) -> Result<Report<'_>> {
        Ok(figures::add(self, text::report(self).json(self)))
    }
}
