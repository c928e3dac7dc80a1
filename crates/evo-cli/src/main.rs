//! The `evo` command: flags, the terminal and the writing of files. Every decision about a result is in the libraries.

mod cli;
mod destination;
mod flags;
mod session;
mod terminal;
mod verbs;

use evo_text::ErrorKind;
use std::process::ExitCode;

/// It asks for huge pages, without which page faults are a third of the time to read a large table.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match cli::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if session::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::tell("error", error.message());
            ExitCode::from(if *error.kind() == ErrorKind::Usage { 2 } else { 1 })
        }
    }
}
