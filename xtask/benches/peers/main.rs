//! `cargo xtask bench`: evo and its peers, on the same inputs in one run.

mod adapt;
mod commands;
mod counts;
mod defaults;
mod dynamics;
mod files;
mod games;
mod harness;
mod hmm;
mod loci;
mod mixture;
mod multilevel;
mod mutation;
mod optima;
mod peers;
mod python;
mod regression;
mod sizes;

use anyhow::{Result, ensure};
use harness::{Bench, Case, Timing};

type Area = (&'static str, fn(&mut Bench) -> Result<()>);

const AREAS: [Area; 16] = [
    ("hmm", hmm::run),
    ("mixture", mixture::run),
    ("regression", regression::run),
    ("defaults", defaults::run),
    ("optima", optima::run),
    ("dynamics", dynamics::run),
    ("games", games::run),
    ("counts", counts::run),
    ("loci", loci::run),
    ("mutation", mutation::run),
    ("adapt", adapt::run),
    ("multilevel", multilevel::run),
    ("files", files::run),
    ("sizes", sizes::run),
    ("commands", commands::run),
    ("python", python::run),
];

#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    /// One area; all by default
    area: Option<String>,
    /// Runs only the cases whose name contains this text
    #[arg(long)]
    only: Option<String>,
    /// Times evo alone
    #[arg(long)]
    no_peers: bool,
    /// Times this `evo` binary, instead of building one
    #[arg(long)]
    evo: Option<std::path::PathBuf>,
    /// Cargo adds this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> Result<()> {
    let options = &<Options as clap::Parser>::parse();
    let wanted = |name: &str| options.area.as_ref().is_none_or(|area| area == name);
    ensure!(
        AREAS.iter().any(|(name, _)| wanted(name)),
        "the areas are {}",
        AREAS.map(|(name, _)| name).join(", ")
    );
    for (name, run) in AREAS.into_iter().filter(|(name, _)| wanted(name)) {
        println!("\n## {name}\n");
        run(&mut Bench::new(name, options)?)?;
    }
    Ok(())
}
