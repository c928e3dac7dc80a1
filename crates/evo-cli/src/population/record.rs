//! The rows of a run, kept in memory or written as CSV.

use anyhow::{Result, ensure};
use evo_selection::{Census, Trajectory};

use super::run::Row;
use super::scenario::{Dynamics, Population};
use crate::output;
use crate::session::{Format, Session};

/// The names of the quantiles that [`evo_selection::Replicates`] gives by default: 2.5%, 50% and 97.5%.
pub const QUANTILES: [&str; 3] = ["low", "median", "high"];

/// The numbers that are kept for people, who see only a table's ends and a picture.
const NUMBERS_FOR_PEOPLE: usize = 1 << 23;

#[derive(Default)]
pub struct Record {
    types: usize,
    pub times: Vec<f64>,
    frequencies: Vec<f64>,
    /// This and the next have an entry for each row, of which the first is NaN.
    pub log_mean_fitness: Vec<f64>,
    pub information_gained: Vec<f64>,
    /// Empty without drift.
    pub censuses: Vec<Census>,
}

impl Record {
    pub fn of(population: &Population, every: Option<usize>, session: &Session) -> Result<Self> {
        let (types, steps) = (population.names.len(), population.generations);
        let width =
            if let Dynamics::Drift(_) = population.dynamics { 6 * types + 40 } else { types + 3 };
        let every = every.unwrap_or_else(|| match session.format() {
            Format::Table => steps.div_ceil((NUMBERS_FOR_PEOPLE / width).max(1)).max(1),
            _ => 1,
        });
        let rows = steps.div_ceil(every) + 1;
        ensure!(
            rows.saturating_mul(width) <= Trajectory::MAX_FREQUENCIES,
            "{}: {rows} generations of {types} types are too many to hold; keep fewer with --every, or stream \
             them with --format csv and no picture",
            population.document.name()
        );
        let frequencies = Vec::with_capacity(rows * types);
        let mut record = Self { types, frequencies, ..Self::default() };
        let progress = session.progress("Simulating", rows as u64);
        population.run(every, session, |row| {
            record.times.push(row.time);
            record.frequencies.extend_from_slice(row.frequencies);
            record.log_mean_fitness.push(row.log_mean_fitness);
            record.information_gained.push(row.information_gained);
            record.censuses.extend(row.census.cloned());
            if record.times.len().is_multiple_of(rows.div_ceil(100)) {
                progress.set_position(record.times.len() as u64);
            }
            Ok(())
        })?;
        Ok(record)
    }

    pub fn frequencies(&self) -> std::slice::Chunks<'_, f64> {
        self.frequencies.chunks(self.types)
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        Row {
            time: self.times[index],
            frequencies: &self.frequencies[index * self.types..][..self.types],
            log_mean_fitness: self.log_mean_fitness[index],
            information_gained: self.information_gained[index],
            census: self.censuses.get(index),
        }
    }

    pub fn last(&self) -> Row<'_> {
        self.row(self.times.len() - 1)
    }

    pub fn log_evidence(&self) -> f64 {
        self.log_mean_fitness[1..].iter().fold(0.0, |total, log| total + log)
    }

    /// The types that become most frequent at some time, in their own order.
    pub fn leading_types(&self, at_most: usize) -> Vec<usize> {
        let mut peaks = vec![0.0f64; self.types];
        for row in self.frequencies() {
            peaks.iter_mut().zip(row).for_each(|(peak, &share)| *peak = peak.max(share));
        }
        let mut types: Vec<usize> = (0..self.types).collect();
        if types.len() > at_most {
            types.select_nth_unstable_by(at_most, |&a, &b| {
                peaks[b].total_cmp(&peaks[a]).then(a.cmp(&b))
            });
            types.truncate(at_most);
            types.sort_unstable();
        }
        types
    }
}

pub fn time_name(population: &Population) -> &'static str {
    if let Dynamics::Continuous { .. } = population.dynamics { "time" } else { "generation" }
}

/// The columns that [`write`] fills. With millions of types they are large, so they are made only when read.
pub fn header(population: &Population) -> impl Iterator<Item = String> {
    std::iter::once(population).flat_map(column_names)
}

fn column_names(population: &Population) -> Vec<String> {
    let mut header = vec![time_name(population).into()];
    header.extend(population.names.iter().cloned());
    header.push("log_mean_fitness".into());
    match population.dynamics {
        Dynamics::Discrete => header.push("information_gained".into()),
        Dynamics::Continuous { .. } => {}
        Dynamics::Drift(_) => {
            for summary in QUANTILES.into_iter().chain(["fixed"]) {
                header.extend(population.names.iter().map(|name| format!("{name}_{summary}")));
            }
            header.push("extinct".into());
        }
    }
    header
}

pub fn write(population: &Population, row: Row, cells: &mut output::Row) {
    cells.number(row.time).numbers(row.frequencies).number(row.log_mean_fitness);
    if let Dynamics::Discrete = population.dynamics {
        cells.number(row.information_gained);
    }
    if let Some(census) = row.census {
        census.quantiles.iter().fold(&mut *cells, |cells, quantile| cells.numbers(quantile));
        census
            .fixed
            .iter()
            .fold(cells, |cells, &count| cells.integer(count))
            .integer(census.extinct);
    }
}
