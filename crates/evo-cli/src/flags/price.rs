//! The flags of `evo price`.

use evo_analysis::PriceOptions;

use super::numbers::positive;

flags! {
    /// Measure selection on traits: the Price equation and selection gradients
    #[command(after_help = "Examples:
  evo example simulated-finches > finches.csv
  evo price finches.csv --fitness fate=survived --traits beak,wing,mass --standardize --plot gradients.svg
  evo price finches.csv --fitness chicks --traits beak,wing,mass --quadratic --bootstrap 2000
  evo price finches.csv --fitness chicks --traits beak --offspring chick_beak --levels island")]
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
        /// Split selection between and within these groups, outermost first
        #[arg(long, value_name = "COLS", value_delimiter = ',')]
        levels: Vec<String>,
        /// The column that says how many individuals a row stands for
        #[arg(long, value_name = "COL")]
        weights: Option<String>,
        /// Measure each trait in its sample standard deviations
        #[arg(long, alias = "standardise")]
        standardize: bool,
        /// Add quadratic and correlational gradients
        #[arg(long)]
        quadratic: bool,
        /// Take the intervals from N resamples of the individuals
        #[arg(long, value_name = "N", value_parser = positive::<usize>)]
        bootstrap: Option<usize>,
    }
}
