//! The flags of `evo price`.

use evo_analysis::{Errors, PriceOptions};

use super::choice::plain;
use super::numbers::positive;

const ERRORS: &[(Errors, &str)] =
    &[(Errors::Robust, "robust"), (Errors::LeastSquares, "least-squares")];

flags! {
    /// Measure selection on traits: the Price equation and selection gradients
    #[command(after_help = "Examples:
  evo example simulated-finches > finches.csv
  evo price finches.csv --fitness fate=survived --traits beak,wing,mass --standardize --plot gradients.svg
  evo price finches.csv --fitness chicks --traits beak,wing,mass --quadratic --bootstrap 2000
  evo price finches.csv --fitness chicks --traits beak --offspring chick_beak --levels island
  evo price finches.csv --fitness chicks --traits beak --covariates mass --by island --report beak.html")]
    Price => PriceOptions {
        /// The column of fitness; with =VALUE, fitness is 1 where it has that value and 0 elsewhere
        #[arg(long, value_name = "COL[=VALUE]")]
        fitness: String,
        /// The columns of the traits
        #[arg(long, value_name = "COLS", value_delimiter = ',', required = true)]
        traits: Vec<String>,
        /// For each trait, the column of its mean in the individual's offspring
        #[arg(long, value_name = "COLS", value_delimiter = ',')]
        offspring: Vec<String>,
        /// Split selection between and within these groups, outermost first; gradients are within the innermost
        #[arg(long, value_name = "COLS", value_delimiter = ',')]
        levels: Vec<String>,
        /// Hold these columns constant; text is categories, and so is factor(COL)
        #[arg(long, value_name = "COLS", value_delimiter = ',')]
        covariates: Vec<String>,
        /// Also give gradients for each value of this column, such as a year, and test whether they differ
        #[arg(long, value_name = "COL")]
        by: Option<String>,
        /// Rows that share a value of this column, such as an individual's name, are not independent
        #[arg(long, value_name = "COL")]
        cluster: Option<String>,
        /// Where standard errors come from
        #[arg(long, value_name = "HOW", default_value = "robust", value_parser = plain(ERRORS))]
        errors: Errors,
        /// The column that says how many individuals a row stands for
        #[arg(long, value_name = "COL")]
        weights: Option<String>,
        /// Measure each trait in its sample standard deviations
        #[arg(long, alias = "standardise")]
        standardize: bool,
        /// Add quadratic and correlational gradients
        #[arg(long)]
        quadratic: bool,
        /// Take errors and intervals from N resamples of the individuals, or of their clusters
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        bootstrap: Option<usize>,
    }
}
