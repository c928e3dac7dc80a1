//! The `evo` command: flags, the terminal and the writing of files. Every decision about a result is in the libraries.
//!
//! It is a library so that the Python package can hold the command, and read its keywords through the same flags.
//! Nothing here is a stable interface.

mod cli;
mod destination;
mod flags;
mod host;
mod job;
mod session;
mod signals;
mod terminal;
mod verbs;

use std::ffi::OsString;
use std::sync::Arc;

use clap::Parser;
use evo_text::ErrorKind;

pub use cli::Cli;
pub use destination::save;
pub use host::Host;
pub use job::{Job, Verb};
pub use session::CommonArgs;
use session::Session;

/// What a shell reports after Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Runs a command line, whose first word is the program, and returns its exit code.
pub fn main(words: Vec<OsString>) -> u8 {
    let start = |common, verb: Verb| verb(Arc::new(Session::start(common, &words)?)).emit();
    let done = Cli::parse_from(&words).run(start);
    match destination::unless_closed(done) {
        Ok(()) if signals::is_interrupted() => INTERRUPTED,
        Ok(()) => 0,
        Err(error) => {
            terminal::tell("error", error.message());
            match error.kind() {
                ErrorKind::Usage => 2,
                ErrorKind::Cancelled => INTERRUPTED,
                _ => 1,
            }
        }
    }
}
