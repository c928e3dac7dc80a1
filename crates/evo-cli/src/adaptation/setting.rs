//! What adaptation and ecology scenarios share: their table, and which generations to keep.

use std::path::Path;

use anyhow::{Result, ensure};
use evo_core::{Error, Likelihood, Observations};
use indicatif::ProgressBar;

use crate::input::{DataTable, Document};
use crate::latent::{Emissions, row_weights};
use crate::population::{InlineRows, inline_table};
use crate::session::{Format, Session};
use crate::simulate::SimulateArgs;
use crate::thinning::{Bulk, Thinning};

/// The default G, as a share of the square of each trait's scale.
pub const DEFAULT_RATE: f64 = 0.1;

const MAX_GENERATIONS: usize = 10_000_000;

/// The most numbers that a run keeps, over all its generations.
const MAX_KEPT_NUMBERS: usize = 10_000_000;

/// A scenario with the options that it runs under.
pub struct Setting<'a> {
    pub document: &'a Document,
    pub seed: u64,
    every: Option<usize>,
    session: Option<&'a Session>,
}

impl<'a> Setting<'a> {
    pub fn of_user(document: &'a Document, args: &SimulateArgs, session: &'a Session) -> Self {
        Self { document, seed: session.seed, every: args.every, session: Some(session) }
    }

    pub fn embedded(document: &'a Document) -> Self {
        Self { document, seed: 0, every: None, session: None }
    }

    /// Names the key in a library's error.
    pub fn at<T>(&self, key: &str, result: evo_core::Result<T>) -> Result<T> {
        result.map_err(|error| self.document.error(key, error))
    }

    /// Refuses a key that the other keys leave without a meaning.
    pub fn refuse(&self, key: &str, is_given: bool, reason: &str) -> Result<()> {
        ensure!(!is_given, self.document.error(key, format!("{reason}; remove this key")));
        Ok(())
    }

    /// The table that `data` names or `rows` holds. `section` is the path of those keys, with its dot.
    ///
    /// `others` are the columns that follow those of the emissions in `rows`.
    pub fn table(
        &self,
        section: &str,
        (data, rows): (Option<&Path>, Option<&InlineRows>),
        emissions: &Emissions,
        others: &[Option<&str>],
    ) -> Result<DataTable> {
        match (data.zip(self.session), rows) {
            (Some((path, session)), None) => self.document.table(path, session),
            (None, Some(rows)) => {
                let key = format!("{section}rows");
                let name = format!("{}, key `{key}`", self.document.name());
                inline_table(&name, rows, emissions, others)
                    .map_err(|error| self.document.error(&key, error))
            }
            _ => {
                let problem = "give either `data`, the path of a table, or its `rows`";
                Err(self.document.error(&format!("{section}data"), problem))
            }
        }
    }

    /// Checks the length of a run that keeps `width` numbers for a generation.
    pub fn start(&self, generations: usize, width: usize) -> Result<(Thinning, ProgressBar)> {
        self.at("generations", Error::check_size("generations", generations, MAX_GENERATIONS))?;
        let bulk = Bulk { generations, width, limit: MAX_KEPT_NUMBERS };
        let format = self.session.map_or(Format::Table, Session::format);
        let thinning = Thinning::of_run(bulk, self.every, format, self.document)?;
        let bar = |session: &Session| session.progress("Simulating", generations as u64);
        Ok((thinning, self.session.map_or_else(ProgressBar::hidden, bar)))
    }
}

/// The columns that `emissions` name, checked against their families.
pub fn observations(
    table: &DataTable,
    emissions: &Emissions,
    weights: Option<&str>,
) -> Result<Observations> {
    let explain = |error| emissions.variables.explain(error, table);
    let data = emissions.variables.read(table)?;
    emissions.family.check(&data).map_err(explain)?;
    match weights {
        Some(name) => data.with_weights(row_weights(table.column(name)?)?).map_err(explain),
        None => Ok(data),
    }
}
