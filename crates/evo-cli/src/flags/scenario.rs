//! The flags of the verbs on scenarios and examples.

use std::path::PathBuf;

use super::numbers::positive;

/// Run every correspondence between evolution and inference, or one in detail
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  evo demo\n  evo demo selection\n  evo demo --report demo.html"
)]
pub struct Demo {
    /// The correspondence to walk through; `evo demo` names them all
    pub topic: Option<String>,
}

/// List the embedded scenarios and data sets, or print one to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  evo example\n  evo example nile > nile.csv")]
pub struct Example {
    /// The example to print
    pub name: Option<String>,
}

/// Run a population forward
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example hawk-dove > game.toml
  evo simulate game.toml --plot game.svg
  evo simulate game.toml --every 10 --format csv
  evo simulate game.toml --set generations=500
  evo example public-goods > goods.toml
  evo simulate goods.toml --sweep fitness.public_goods.multiplier=2:8 --plot curve.svg")]
pub struct Simulate {
    /// A TOML file; `evo example` lists some to start from
    pub scenario: PathBuf,
    /// Keep every Nth generation, and the last
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub every: Option<usize>,
    /// Override a key of the scenario, such as drift.size=200; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Run at each value of a key: KEY=FROM:TO[:POINTS][:log] or KEY=A,B,C; twice for a grid
    #[arg(long, value_name = "KEY=RANGE")]
    pub sweep: Vec<String>,
    /// What a sweep measures, such as frequency, stationary, fixation or log_evidence
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub outcome: Vec<String>,
}

/// Rank scenarios by their evidence in the same environment
#[derive(clap::Args)]
#[command(after_help = "Examples:
  evo example weather > weather.csv
  evo example rare-mutation > rare.toml
  evo example frequent-mutation > frequent.toml
  evo compare rare.toml frequent.toml")]
pub struct Compare {
    /// TOML files of the kind population, multilevel or gaussian
    #[arg(required = true)]
    pub scenarios: Vec<PathBuf>,
    /// The weight of each scenario before the evidence [default: equal]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub prior: Option<Vec<f64>>,
}
