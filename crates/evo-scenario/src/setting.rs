//! A scenario with the options that it runs under.

use std::path::Path;

use evo_report::Format;
use evo_table::{Document, Genre, Syntax, Table, TableOptions};
use evo_text::{Error, Monitor, Result};

/// How a [`Document`] is read as a scenario.
pub const SCENARIO_FILES: Genre = Genre {
    syntax: Syntax::Toml,
    description: "a scenario, which is TOML as `evo example` prints it",
    format: 1,
    max_bytes: 16_000_000,
};

/// How to run a scenario. A run keeps only what the forms that are asked for need.
#[derive(Clone, Copy, Default)]
pub struct RunOptions {
    /// Keep every so many generations, and the last.
    pub every: Option<usize>,
    /// The seed of the random numbers.
    pub seed: u64,
    /// The form in which the report will be written. For people, a long run is thinned.
    pub format: Format,
    /// Whether the report's figures will be drawn.
    pub figures: bool,
}

#[derive(Clone)]
pub struct Setting<'a> {
    pub document: &'a Document,
    pub options: RunOptions,
    pub monitor: Monitor,
}

impl<'a> Setting<'a> {
    /// For a picture or a demo, which takes no options and has nothing to note.
    pub fn plain(document: &'a Document) -> Self {
        Self { document, options: RunOptions::default(), monitor: Monitor::default() }
    }

    /// Names the key in an error.
    pub fn at<T>(&self, key: &str, result: Result<T, impl Into<Error>>) -> Result<T> {
        result.map_err(|error| self.document.error(key, error))
    }

    /// Refuses a key that the other keys leave without a meaning.
    pub fn refuse(&self, key: &str, is_given: bool, reason: &str) -> Result<()> {
        self.at(key, if is_given { Err(format!("{reason}; remove this key")) } else { Ok(()) })
    }

    /// A table that the scenario names, by a path relative to itself.
    pub fn table(&self, path: &Path) -> Result<Table> {
        Table::read(&self.document.beside(path), &TableOptions::default(), &self.monitor)
    }
}
