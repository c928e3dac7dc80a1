//! What a run tells the user beside its result.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::output::printable;

/// Clones share one record, which the report shows.
#[derive(Clone)]
pub struct Notes {
    pub quiet: bool,
    record: Arc<Mutex<Vec<String>>>,
}

impl Notes {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, record: Arc::default() }
    }

    /// Shows a note on standard error, once however often it is told.
    pub fn tell(&self, message: String) {
        if !self.quiet && !self.all().contains(&message) {
            let _ = writeln!(io::stderr(), "note: {}", printable(&message));
        }
        self.record(message);
    }

    /// Keeps something for the report only.
    pub fn record(&self, message: String) {
        let mut record = self.all();
        if !record.contains(&message) {
            record.push(message);
        }
    }

    pub fn all(&self) -> MutexGuard<'_, Vec<String>> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
