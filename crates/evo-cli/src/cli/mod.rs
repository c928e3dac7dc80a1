//! The verbs, and which module runs each.

mod numbers;

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

pub use self::numbers::{non_negative, positive, probability, whole, whole_in};
use crate::session::{CommonArgs, Session};
use crate::{compare, counts, demo, example, hierarchy, latent, model_verbs, price, simulate};

const EXAMPLES: &str = "Examples:
  evo demo
  evo example nile > nile.csv
  evo fit hmm nile.csv -o model.json --plot regimes.svg
  evo forecast model.json nile.csv --horizon 10";

/// Evolution is inference: fit HMMs, mixtures and fitness, and simulate populations
#[derive(Parser)]
#[command(name = "evo", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Demo(With<demo::DemoArgs>),
    Example(example::ExampleArgs),
    /// Fit a model to a table
    #[command(subcommand, after_help = FIT_EXAMPLES)]
    Fit(Fit),
    Score(With<model_verbs::ScoreArgs>),
    Infer(With<model_verbs::InferArgs>),
    Forecast(With<model_verbs::ForecastArgs>),
    Sample(With<model_verbs::SampleArgs>),
    Price(With<price::PriceArgs>),
    Simulate(With<simulate::SimulateArgs>),
    Compare(With<compare::CompareArgs>),
    /// Print completions for a shell
    #[command(after_help = "Examples:\n  evo completions bash >> ~/.bash_completion")]
    Completions {
        /// The shell that will read them
        shell: Shell,
    },
}

const FIT_EXAMPLES: &str = "Examples:
  evo fit hmm series.csv --states 2..4 -o model.json
  evo fit mixture measurements.csv --plot clusters.svg
  evo fit selection counts.tsv --report fitness.html";

#[derive(Subcommand)]
enum Fit {
    Hmm(With<latent::FitHmmArgs>),
    Mixture(With<latent::FitMixtureArgs>),
    Selection(With<counts::FitSelectionArgs>),
    Hierarchy(With<hierarchy::FitHierarchyArgs>),
}

// A verb's own arguments, then the common ones. A doc comment here would replace the verb's help.
#[derive(clap::Args)]
#[group(skip)]
struct With<A: clap::Args> {
    #[command(flatten)]
    own: A,
    #[command(flatten)]
    common: CommonArgs,
}

impl<A: clap::Args> With<A> {
    fn run(self, given: ArgMatches, verb: fn(&A, &Session) -> Result<()>) -> Result<()> {
        verb(&self.own, &Session::start(self.common, given)?)
    }
}

/// Parses the command line and runs its verb.
pub fn run() -> Result<()> {
    let matches = Cli::command().get_matches();
    let innermost =
        std::iter::successors(Some(&matches), |outer| Some(outer.subcommand()?.1)).last();
    let given = innermost.cloned().unwrap_or_default();
    match Cli::from_arg_matches(&matches)?.verb {
        Verb::Demo(args) => args.run(given, demo::run),
        Verb::Example(args) => example::run(&args),
        Verb::Fit(Fit::Hmm(args)) => args.run(given, latent::fit_hmm),
        Verb::Fit(Fit::Mixture(args)) => args.run(given, latent::fit_mixture),
        Verb::Fit(Fit::Selection(args)) => args.run(given, counts::fit),
        Verb::Fit(Fit::Hierarchy(args)) => args.run(given, hierarchy::fit),
        Verb::Score(args) => args.run(given, model_verbs::score),
        Verb::Infer(args) => args.run(given, model_verbs::infer),
        Verb::Forecast(args) => args.run(given, model_verbs::forecast),
        Verb::Sample(With { own, common }) => {
            With { own, common: common.for_data() }.run(given, model_verbs::sample)
        }
        Verb::Price(args) => args.run(given, price::run),
        Verb::Simulate(args) => args.run(given, simulate::run),
        Verb::Compare(args) => args.run(given, compare::run),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "evo", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// The names of a set of options, for [`Session::refuse`].
pub fn options_of<A: clap::Args>() -> Vec<String> {
    let command = A::augment_args(clap::Command::new("evo"));
    command.get_arguments().map(|option| option.get_id().to_string()).collect()
}

/// Wrong usage that the parser cannot see. It ends the run with status 2: `bail!(Usage(message))`.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

#[test]
fn no_two_options_of_a_verb_clash() {
    Cli::command().debug_assert();
}
