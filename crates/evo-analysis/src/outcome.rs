//! What every job returns.

use std::ops::Deref;

use evo_report::Report;
use evo_table::Table;
use evo_text::{Monitor, Note, Result};

/// A result that can say what it found.
pub trait Describe: Send + Sync {
    /// Its sentences, tables, figures, JSON and CSV, each made only when it is written.
    fn report(&self) -> Result<Report<'_>>;
}

/// A job's result, with what the user should know beside it.
pub struct Outcome<T> {
    /// The result, to which the outcome also dereferences.
    pub value: T,
    /// Those about the table, and then the job's own.
    pub notes: Vec<Note>,
}

impl<T> Outcome<T> {
    /// Runs a job, and gathers its notes and those of its table.
    pub fn of<'a>(
        table: impl Into<Option<&'a Table>>,
        monitor: &Monitor,
        job: impl FnOnce(&Monitor) -> Result<T>,
    ) -> Result<Self> {
        let monitor = monitor.fresh();
        let value = job(&monitor)?;
        let of_table = table.into().map(Table::notes).unwrap_or_default();
        Ok(Self { value, notes: [of_table, monitor.notes()].concat() })
    }

    /// The same without its type, for a caller that only wants the report.
    pub fn boxed<'a>(self) -> Outcome<Box<dyn Describe + 'a>>
    where
        T: Describe + 'a,
    {
        Outcome { value: Box::new(self.value), notes: self.notes }
    }
}

impl<T> Deref for Outcome<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
