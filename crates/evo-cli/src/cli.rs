//! The verbs, and what runs each.

use std::io::{self, Write};
use std::sync::Arc;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use evo_text::Result;

use crate::flags::fit::{self, Latent};
use crate::flags::loci::Loci;
use crate::flags::model::{self, OnModel};
use crate::flags::price::Price;
use crate::flags::scenario;
use crate::flags::table::{MaybeOnTable, OnTable};
use crate::host::Host;
use crate::job::{self, Job};
use crate::session::CommonArgs;
use crate::verbs;

const EXAMPLES: &str = "Examples:
  evo demo
  evo example nile > nile.csv
  evo fit hmm nile.csv -o model.json --plot regimes.svg
  evo forecast model.json nile.csv --horizon 10";

/// Evolution is inference: fit HMMs, mixtures and fitness, and simulate populations
#[derive(Parser)]
#[command(name = "evo", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Demo(Common<scenario::Demo>),
    Example(scenario::Example),
    /// Fit a model to a table
    #[command(subcommand, after_help = FIT_EXAMPLES)]
    Fit(Fit),
    Score(Common<OnModel<OnTable<model::Score>>>),
    Infer(Common<OnModel<OnTable<model::Infer>>>),
    Forecast(Common<OnModel<MaybeOnTable<model::Ahead<model::Forecast>>>>),
    Sample(Common<OnModel<model::Ahead<model::Sample>>>),
    Price(Common<OnTable<Price>>),
    Simulate(Common<scenario::Simulate>),
    Compare(Common<scenario::Compare>),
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
    Hmm(Common<Latent<fit::Hmm>>),
    Mixture(Common<Latent<fit::Mixture>>),
    Selection(Common<OnTable<fit::Selection>>),
    Loci(Common<Loci>),
    Hierarchy(Common<Latent<fit::Hierarchy>>),
}

// A verb's own arguments, then the common ones. A doc comment here would replace the verb's help.
#[derive(clap::Args)]
#[group(skip)]
struct Common<A: clap::Args> {
    #[command(flatten)]
    own: A,
    #[command(flatten)]
    common: CommonArgs,
}

impl<A: clap::Args + Send + 'static> Common<A> {
    fn run<F>(self, verb: fn(A, Arc<dyn Host>) -> F, start: Start) -> Result<()>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        start(self.common, Box::new(move |host| Job::new(verb(self.own, host))))
    }
}

type Start<'a> = Box<dyn FnOnce(CommonArgs, job::Verb) -> Result<()> + 'a>;

impl Cli {
    /// Hands the verb to `start`, which makes a host from the common options and runs it there.
    pub fn run(self, start: impl FnOnce(CommonArgs, job::Verb) -> Result<()>) -> Result<()> {
        run(self.verb, Box::new(start))
    }
}

fn run(verb: Verb, start: Start) -> Result<()> {
    match verb {
        Verb::Demo(args) => args.run(verbs::demo, start),
        Verb::Example(args) => verbs::example(args),
        Verb::Fit(Fit::Hmm(args)) => args.run(verbs::fit_hmm, start),
        Verb::Fit(Fit::Mixture(args)) => args.run(verbs::fit_mixture, start),
        Verb::Fit(Fit::Selection(args)) => args.run(verbs::fit_selection, start),
        Verb::Fit(Fit::Loci(args)) => args.run(verbs::fit_loci, start),
        Verb::Fit(Fit::Hierarchy(args)) => args.run(verbs::fit_hierarchy, start),
        Verb::Score(args) => args.run(verbs::score, start),
        Verb::Infer(args) => args.run(verbs::infer, start),
        Verb::Forecast(args) => args.run(verbs::forecast, start),
        Verb::Sample(Common { own, common }) => {
            Common { own, common: common.for_data() }.run(verbs::sample, start)
        }
        Verb::Price(args) => args.run(verbs::price, start),
        Verb::Simulate(args) => args.run(verbs::simulate, start),
        Verb::Compare(args) => args.run(verbs::compare, start),
        Verb::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "evo", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

#[test]
fn no_two_options_of_a_verb_clash() {
    Cli::command().debug_assert();
}
