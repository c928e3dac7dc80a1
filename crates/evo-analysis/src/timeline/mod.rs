//! How the rows of a table become the steps of one or many sequences.

mod arrangement;
mod calendar;
mod clock;
mod placing;
mod step;
mod subjects;

use std::ops::Range;

use evo_fit::Observations;
use evo_table::Table;
use evo_text::{Error, Result, count, ensure, option};

use crate::emissions::Variables;

pub use arrangement::{Arrangement, Keys, Order};
pub use clock::Clock;
pub use step::Step;
pub use subjects::subject_column;

/// The most cells that missed steps may add to a series.
const MAX_MISSED_CELLS: usize = 20_000_000;

/// In place of the row of a missed step.
const MISSED: u32 = u32::MAX;

/// Steps count from 0 through all sequences, which lie end to end in the order of their first rows.
pub struct Timeline<'a> {
    pub(crate) table: &'a Table,
    pub(crate) keys: Keys<'a>,
    pub(crate) names: Vec<String>,
    lengths: Vec<usize>,
    /// The row of each step and the step of each row, unless they are the same.
    places: Option<(Vec<u32>, Vec<u32>)>,
    /// How many rows only serve as the lags of later ones, and so are no steps.
    conditioned: usize,
}

impl Timeline<'_> {
    pub(crate) fn steps(&self) -> usize {
        self.places.as_ref().map_or(self.table.rows(), |(rows, _)| rows.len())
    }

    pub(crate) fn is_file_order(&self) -> bool {
        self.places.is_none()
    }

    /// A row that is conditioned on has no step.
    pub(crate) fn step_of(&self, row: usize) -> Option<usize> {
        let Some((_, steps)) = &self.places else { return Some(row) };
        (steps[row] != MISSED).then_some(steps[row] as usize)
    }

    /// Drops each sequence's first steps, and sequences that have no others. It returns the steps that each keeps.
    pub(crate) fn condition_on(&mut self, first: usize) -> Vec<Range<usize>> {
        let keep = |steps: Range<usize>| {
            let start = steps.clone().skip(first).find(|&step| self.row_of(step).is_some());
            start.unwrap_or(steps.end)..steps.end
        };
        let kept: Vec<_> = self.sequences().map(keep).collect();
        let rows: Vec<u32> = kept
            .iter()
            .cloned()
            .flatten()
            .map(|step| self.row_of(step).map_or(MISSED, |row| row as u32))
            .collect();
        let mut steps = vec![MISSED; self.table.rows()];
        rows.iter()
            .zip(0..)
            .filter(|&(&row, _)| row != MISSED)
            .for_each(|(&row, step)| steps[row as usize] = step);
        let left = self.names.drain(..).zip(&kept).filter(|(_, steps)| !steps.is_empty());
        (self.names, self.lengths) = left.map(|(name, steps)| (name, steps.len())).unzip();
        self.conditioned = steps.iter().filter(|&&step| step == MISSED).count();
        self.places = Some((rows, steps));
        kept
    }

    /// A missed step has no row.
    pub(crate) fn row_of(&self, step: usize) -> Option<usize> {
        match &self.places {
            Some((rows, _)) => {
                rows.get(step).filter(|&&row| row != MISSED).map(|&row| row as usize)
            }
            None => Some(step),
        }
    }

    /// The steps of each sequence. The first and the last of them have rows.
    pub(crate) fn sequences(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        })
    }

    /// Turns observations in the order of the file into the steps of the sequences.
    pub fn arrange(&self, data: Observations) -> Result<Observations> {
        if let Some(name) = self.backward_counter() {
            self.table.note(format!(
                "`{name}` runs backwards, and so do the steps; give {} to sort by it",
                option("time").set_to(name)
            ));
        }
        let Some((rows, _)) = &self.places else { return Ok(data.with_lengths(&self.lengths)?) };
        let (missed, most) = (rows.len() - data.rows(), MAX_MISSED_CELLS / data.columns());
        ensure!(
            missed <= most,
            Limit,
            "{}: the gaps come to {missed} missed steps, and the limit is {most}",
            self.table.name()
        );
        let mut values = Vec::with_capacity(rows.len() * data.columns());
        for column in (0..data.columns()).map(|index| data.column(index)) {
            values.extend(rows.iter().map(|&row| *column.get(row as usize).unwrap_or(&f64::NAN)));
        }
        Ok(Observations::from_column_major(values, data.columns())?.with_lengths(&self.lengths)?)
    }

    /// Puts a library's error about the arranged observations in the table's terms.
    pub(crate) fn explain(&self, error: evo_fit::Error, variables: &Variables) -> Error {
        variables.explain_reordered(error, self.table, |step| self.row_of(step))
    }

    /// "120 rows in 3 sequences by `subject`, at steps of 1 month in `date`, with 2 missed steps."
    pub fn describe(&self) -> String {
        let mut parts = vec![count(self.table.rows(), "row")];
        if let Some(column) = self.keys.sequence {
            parts[0] +=
                &format!(" in {} by `{}`", count(self.names.len(), "sequence"), column.name());
        }
        parts.push(match self.keys.order {
            Order::Times(time, Some(step)) => format!("at steps of {step} in `{}`", time.name()),
            Order::Times(time, None) | Order::Dates(time) => {
                format!("each a step, in the order of `{}`", time.name())
            }
            Order::File | Order::FileOnRequest => "each a step, in the order of the file".into(),
        });
        if let Some(name) = self.backward_counter() {
            parts
                .push(format!("in which `{name}` runs backwards ({} sorts by it)", option("time")));
        }
        if self.conditioned > 0 {
            parts.push(format!("with {} conditioned on", count(self.conditioned, "row")));
        }
        if let missed @ 1.. = self.steps() + self.conditioned - self.table.rows() {
            parts.push(format!("with {}", count(missed, "missed step")));
        }
        parts.join(", ") + "."
    }
}
