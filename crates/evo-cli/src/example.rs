//! `evo example`: the embedded scenarios and data sets.

use std::io::{self, Write};

use anyhow::Result;

use crate::area::{AREAS, Example};
use crate::input::unknown;
use crate::output::{Listing, Output};

/// List the embedded scenarios and data sets, or print one to start from
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  evo example\n  evo example nile > nile.csv")]
pub struct ExampleArgs {
    /// The example to print
    name: Option<String>,
}

impl Example {
    fn name(&self) -> &'static str {
        self.file.split_once('.').map_or(self.file, |(stem, _)| stem)
    }
}

pub fn run(args: &ExampleArgs) -> Result<()> {
    let examples: Vec<&Example> = AREAS.iter().flat_map(|area| area.examples).collect();
    let Some(name) = &args.name else { return list(&examples) };
    let example = examples
        .iter()
        .find(|example| example.name() == name || example.file == name)
        .ok_or_else(|| unknown("example", name, examples.iter().map(|example| example.name())))?;
    Ok(io::stdout().write_all(example.text.as_bytes())?)
}

fn list(examples: &[&Example]) -> Result<()> {
    let listing = Listing::new(["name", "kind", "about"], examples.len(), |index, row| {
        let example = examples[index];
        let kind = match example.file.rsplit('.').next() {
            Some("toml") => "scenario",
            Some("json") => "model",
            _ => "data",
        };
        row.text(example.name()).text(kind).text(example.about);
    });
    Output::new("Examples")
        .table(listing.in_full())
        .say("Save one with `evo example NAME > FILE`.")
        .write_text(&mut io::stdout())
}
