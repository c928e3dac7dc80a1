//! The `evo` command: files in; tables, JSON and pictures out. The mathematics is in the libraries.

mod adaptation;
mod area;
mod cli;
mod compare;
mod counts;
mod demo;
mod ecology;
mod example;
mod hierarchy;
mod input;
mod latent;
mod model_verbs;
mod multilevel;
mod mutation;
mod notes;
mod output;
mod plot;
mod population;
mod price;
mod report;
mod session;
mod simulate;
mod thinning;

use std::io::{self, Write};
use std::process::ExitCode;

/// It asks for huge pages, without which page faults are a third of the time to read a large table.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let message = output::printable(&format!("{error:#}")).into_owned();
            let _ = writeln!(io::stderr(), "error: {message}");
            ExitCode::from(if error.is::<cli::Usage>() { 2 } else { 1 })
        }
    }
}
