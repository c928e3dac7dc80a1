//! The flags of `evo fit`.

use std::path::PathBuf;

use evo_analysis::{
    Arrangement, ColumnOptions, Covariance, Dispersion, FamilyName, FamilySpec, HierarchyOptions,
    HmmOptions, Initial, Layout, MAX_RESTARTS, MixtureOptions, PredictorOptions, SearchOptions,
    SelectionOptions, Shape, Sizes, StandardErrors, Step,
};

use super::choice::{choice, plain};
use super::model::CountColumns;
use super::numbers::{non_negative, whole, whole_in};
use super::table::Data;
use super::table::condition;

const COLUMNS: &str = "Choosing columns";
const PREDICTORS: &str = "Predictors";
const FITTING: &str = "Fitting";

const SHAPES: [(Shape, &[&str], &str); 11] = [
    (Shape::Auto, &["auto"], "The one with the lowest BIC, of all but spherical"),
    (Shape::Fixed(Covariance::Full), &["full"], "Each type has its own variances and correlations"),
    (
        Shape::Fixed(Covariance::TiedCorrelation),
        &["tied-correlation"],
        "Own variances, shared correlations",
    ),
    (
        Shape::Fixed(Covariance::Proportional),
        &["proportional"],
        "One matrix, which each type scales",
    ),
    (
        Shape::Fixed(Covariance::EqualVolume),
        &["equal-volume"],
        "Own matrices, with one determinant",
    ),
    (Shape::Fixed(Covariance::Tied), &["tied"], "One matrix for all types"),
    (Shape::Fixed(Covariance::Diag), &["diag"], "Own variances, no correlations"),
    (
        Shape::Fixed(Covariance::ProportionalDiag),
        &["proportional-diag"],
        "One set of variances, which each type scales",
    ),
    (
        Shape::Fixed(Covariance::EqualVolumeDiag),
        &["equal-volume-diag"],
        "Own variances with one product, no correlations",
    ),
    (Shape::Fixed(Covariance::TiedDiag), &["tied-diag"], "Shared variances, no correlations"),
    (
        Shape::Fixed(Covariance::Spherical),
        &["spherical"],
        "One variance for each type, in all columns",
    ),
];

const FIRST_STATES: [(Initial, &[&str], &str); 2] = [
    (Initial::Free, &["free"], "A parameter of its own"),
    (Initial::Stationary, &["stationary"], "The long-run distribution of the transitions"),
];

const WHEN: &[(StandardErrors, &str)] = &[
    (StandardErrors::Auto, "auto"),
    (StandardErrors::Always, "always"),
    (StandardErrors::Never, "never"),
];

fn family_help() -> String {
    let lines =
        FamilyName::ALL.iter().map(|family| format!("\n- {family}: {}", family.entry().about));
    format!(
        "The family of columns without one [default: by its values, as codes, counts or measurements]\n{}\n\nAdd +zero or +mass(VALUE) for each value that has a mass",
        String::from_iter(lines)
    )
}

// The flags of a fit of hidden types, after those of its kind.
#[derive(clap::Args)]
#[group(skip)]
pub struct Latent<Kind: clap::Args> {
    #[command(flatten)]
    pub kind: Kind,
    #[command(flatten)]
    pub columns: Columns,
    /// Make one run from this model, which also gives the size and the columns
    #[arg(long, value_name = "MODEL.json", help_heading = FITTING)]
    pub init: Option<PathBuf>,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub data: Data,
}

flags! {
    Columns => ColumnOptions {
        /// The columns to fit, each perhaps with its family: a,b,c:poisson [default: the numeric
        /// columns, less identifiers and those that count the rows]
        #[arg(long, value_name = "COLS", help_heading = COLUMNS)]
        columns: Vec<String>,
        /// Columns to leave out
        #[arg(long, value_name = "COLS", help_heading = COLUMNS)]
        exclude: Vec<String>,
        /// The family of columns without one [default: by its values, as codes, counts or measurements]
        #[arg(long, value_name = "NAME", long_help = family_help(), help_heading = COLUMNS)]
        family: Option<FamilySpec>,
        /// The freedom of the covariances of Gaussian and Student t columns [default: auto, but full
        /// with a given size and in a hierarchy]
        #[arg(long, value_name = "SHAPE", value_parser = choice(SHAPES), help_heading = COLUMNS)]
        covariance: Option<Shape>,
        /// Fit the few values that lie far from all the rest, which are otherwise taken as missing
        #[arg(long, help_heading = COLUMNS)]
        keep_outliers: bool,
    }
}

flags! {
    Search => SearchOptions {
        /// Parameters that keep their --init values, by their keys in the model file
        #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "init", help_heading = FITTING)]
        freeze: Vec<String>,
        /// The strength of a conjugate prior, as extra rows for each type that spread like all the data
        #[arg(long, value_name = "ROWS", value_parser = non_negative, help_heading = FITTING)]
        prior: Option<f64>,
        /// The number of starts [default: hundreds on small data, and at least 8]
        #[arg(long, value_name = "N", value_parser = whole_in::<usize>(1..=MAX_RESTARTS as u64), help_heading = FITTING)]
        restarts: Option<usize>,
        /// The most EM steps of one run
        #[arg(long, value_name = "N", value_parser = whole::<usize>, default_value_t = SearchOptions::default().max_iter, help_heading = FITTING)]
        max_iter: usize,
        /// Stop when the log likelihood left to gain, for each row, is below this; 0 never stops
        /// [default: 1e-11, easing on large data to 0.001 in all]
        #[arg(long, value_name = "X", value_parser = non_negative, help_heading = FITTING)]
        tol: Option<f64>,
        /// Take plain EM steps, without extrapolation
        #[arg(long, help_heading = FITTING)]
        no_accelerate: bool,
        /// When to compute standard errors; auto does unless they could take longer than the fit
        #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = plain(WHEN), help_heading = FITTING)]
        standard_errors: StandardErrors,
    }
}

flags! {
    /// Find regimes in a series: fit a hidden Markov model, which is selection with mutation
    #[command(after_help = "Examples:
  evo example nile > nile.csv
  evo fit hmm nile.csv -o model.json --plot regimes.svg
  evo fit hmm quakes.csv --columns count:poisson --states 2..4 --initial stationary
  evo fit hmm trials.csv --columns speed,answer --sequence subject --time trial")]
    Hmm => HmmOptions {
        /// The number of states, or a range A..B in which the lowest BIC wins [default: 1, 2, 3 and
        /// so on, for as long as that pays]
        #[arg(long, short = 'k', value_name = "K")]
        states: Option<Sizes>,
        #[command(flatten)]
        arrangement: Steps,
        /// The distribution of each sequence's first state [default: free, or as in the model of --init]
        #[arg(long, value_name = "HOW", value_parser = choice(FIRST_STATES))]
        initial: Option<Initial>,
        #[command(flatten)]
        predictors: SeriesPredictors,
    }
}

flags! {
    Predictors => PredictorOptions {
        /// The fitted columns' means depend on these; text becomes contrasts, and in an HMM lag(COL) is the row before
        #[arg(long, value_name = "COLS", help_heading = PREDICTORS)]
        predictors: Vec<String>,
        /// The predictors that have one coefficient for all types; `lags` names those of --lags
        #[arg(long, value_name = "COLS", help_heading = PREDICTORS)]
        shared: Vec<String>,
        /// The transitions into a row, or a mixture's weights, depend on these
        #[arg(long, value_name = "COLS", help_heading = PREDICTORS)]
        state_predictors: Vec<String>,
    }
}

#[derive(clap::Args)]
pub struct SeriesPredictors {
    #[command(flatten)]
    others: Predictors,
    /// The P rows before are predictors: an autoregression in each state
    #[arg(long, value_name = "P", value_parser = whole::<usize>, help_heading = PREDICTORS)]
    lags: Option<usize>,
}

impl From<SeriesPredictors> for PredictorOptions {
    fn from(SeriesPredictors { others, lags }: SeriesPredictors) -> Self {
        Self { lags, ..others.into() }
    }
}

flags! {
    Steps => Arrangement {
        /// The column that splits the rows into independent sequences; `none` joins them all
        /// [default: a column that names subjects or animals]
        #[arg(long, value_name = "COL")]
        sequence: Option<String>,
        /// The column that orders the rows, and whose gaps are missed steps; `none` keeps the order of
        /// the file [default: each row is a step, in the order of the dates if there are any]
        #[arg(long, value_name = "COL")]
        time: Option<String>,
        /// The step of --time, such as 0.5, 15minutes, weekday or month [default: what the times show]
        #[arg(long)]
        step: Option<Step>,
    }
}

flags! {
    /// Find clusters: fit a mixture, which is a community of competing species
    #[command(after_help = "Examples:
  evo example penguins > penguins.csv
  evo fit mixture penguins.csv --plot clusters.svg
  evo fit mixture penguins.csv --components 3 --columns bill_length_mm,body_mass_g,island -o model.json
  evo fit mixture counts.csv --columns deaths:poisson --weights days --components 1..4")]
    Mixture => MixtureOptions {
        /// The number of components, or a range A..B in which the lowest BIC wins [default: 1, 2, 3
        /// and so on, for as long as that pays]
        #[arg(long, short = 'k', value_name = "K")]
        components: Option<Sizes>,
        /// The column that says how many times each row counts; weights that are not whole are ratios
        #[arg(long, value_name = "COL")]
        weights: Option<String>,
        #[command(flatten)]
        predictors: Predictors,
    }
}

flags! {
    /// Find types of group and of individual in grouped rows: multilevel latent class analysis
    #[command(after_help = "Examples:
  evo example schools > schools.json
  evo sample schools.json --rows 2000 -o pupils.csv
  evo fit hierarchy pupils.csv --group school --columns score,absences:poisson -o model.json
  evo fit hierarchy pupils.csv --group school --collectives 2 --types 2..4 --plot schools.svg")]
    Hierarchy => HierarchyOptions {
        /// The column that names each row's group [default: group]
        #[arg(long, value_name = "COL")]
        group: Option<String>,
        /// The number of types of group, or a range A..B in which the lowest BIC wins [default: 1, 2, 3
        /// and so on, until two in a row bring no gain]
        #[arg(long, value_name = "C")]
        collectives: Option<Sizes>,
        /// The number of types of individual, or a range A..B [default: sought for each number of collectives]
        #[arg(long, short = 'k', value_name = "K")]
        types: Option<Sizes>,
    }
}

flags! {
    /// Estimate each type's fitness from its counts over time
    ///
    /// The table may be long (a row for each time and type), have a column for each type, or have a row for each type (--times).
    #[command(after_help = "Examples:
  evo example simulated-variants > variants.csv
  evo fit selection variants.csv --generation-time 4.8 -o fitness.json --plot shares.svg
  evo fit selection variants.csv --backtest 21
  evo fit selection barcodes.csv --no-header --times 0,8,16,24 -o fitness.json
  evo fit selection guides.tsv --times 0,18,18,18 --set gene --report screen.html
  evo fit selection allele.csv --population-size 1000")]
    Selection => SelectionOptions {
        #[command(flatten)]
        layout: CountsLayout,
        /// The type that rates are relative to [default: the most counted, or the median type where none holds 5%]
        #[arg(long, value_name = "TYPE")]
        reference: Option<String>,
        /// The types with this value are controls, whose median rate is 0. It may be repeated
        #[arg(long, value_name = "COL=VALUE", value_parser = condition, conflicts_with = "reference")]
        neutral: Vec<(String, String)>,
        /// Also give a rate for each set of types in this column, such as the guides of a gene
        #[arg(long, value_name = "COL", conflicts_with = "population_size")]
        set: Option<String>,
        /// The length of a generation, in days or in the unit of the times
        #[arg(long, value_name = "X", default_value_t = 1.0)]
        generation_time: f64,
        /// Whether the intervals allow for counts that vary more than sampling explains
        #[arg(long, value_name = "RULE", default_value = "auto", value_parser = plain(&[(Dispersion::Auto, "auto"), (Dispersion::None, "none")]))]
        dispersion: Dispersion,
        /// Leave out earlier times
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        from: Option<String>,
        /// Leave out later times
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        to: Option<String>,
        /// Give each group its own rates, partially pooled towards the common ones
        #[arg(long, conflicts_with = "population_size")]
        group_rates: bool,
        /// Add drift among N gene copies. It takes two types, and applies no dispersion factor
        #[arg(long, value_name = "N", value_parser = whole::<u64>)]
        population_size: Option<u64>,
        /// Also fit without the last N units of time, and test that forecast on them
        #[arg(long, value_name = "N")]
        backtest: Option<f64>,
    }
}

#[derive(clap::Args)]
pub struct CountsLayout {
    /// The column of times: numbers, dates or ISO weeks [default: date or time]
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The columns of regions or replicates, each with its own frequencies, or `none` [default: location or group, and replicate]
    #[arg(long, value_name = "COL,...")]
    group: Option<String>,
    #[command(flatten)]
    counts: CountColumns,
}

impl From<CountsLayout> for Layout {
    fn from(CountsLayout { time, group, counts }: CountsLayout) -> Self {
        Self { time, group, ..counts.into() }
    }
}
