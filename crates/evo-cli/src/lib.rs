//! The `evo` command: flags, the terminal and the writing of files. Every decision about a result is in the libraries.
//!
//! It is a library so that the Python package can hold the command, and read its keywords through the same flags.
//! Nothing here is a stable interface.

mod cli;
mod destination;
mod flags;
mod host;
mod session;
mod terminal;
mod verbs;

use std::ffi::OsString;

use clap::Parser;
use evo_text::ErrorKind;

pub use cli::Cli;
pub use host::{Host, Job};
pub use session::CommonArgs;
use session::Session;

/// Runs a command line, whose first word is the program, and returns its exit code.
pub fn main(words: Vec<OsString>) -> u8 {
    match Cli::parse_from(words).run(|common, job| job(&Session::start(common)?)) {
        Ok(()) => 0,
        Err(error) if session::is_closed_pipe(&error) => 0,
        Err(error) => {
            terminal::tell("error", error.message());
            if *error.kind() == ErrorKind::Usage { 2 } else { 1 }
        }
    }
}
