//! The rows of a run, kept in memory or written as CSV.

use std::iter::once;

use evo_selection::{Census, Trajectory};
use evo_text::Result;

use super::run::Row;
use super::scenario::{Dynamics, Population};
use crate::thinning::{Bulk, Thinning};

/// The quantiles that [`evo_selection::Replicates`] gives by default (2.5%, 50% and 97.5%), and the count of fixations.
const DRIFT_COLUMNS: [&str; 4] = ["low", "median", "high", "fixed"];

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
    pub fn of(population: &Population) -> Result<Self> {
        let (types, generations) = (population.names.len(), population.generations);
        let width =
            if let Dynamics::Drift(_) = population.dynamics { 6 * types + 40 } else { types + 3 };
        let bulk = Bulk { generations, width, limit: Trajectory::MAX_FREQUENCIES };
        let thinning = Thinning::of_run(bulk, &population.setting)?;
        let rows = thinning.rows(generations);
        let [times, log_mean_fitness, information_gained, frequencies] =
            [1, 1, 1, types].map(|each| Vec::with_capacity(rows * each));
        let censuses = Vec::new();
        let mut record =
            Self { types, times, frequencies, log_mean_fitness, information_gained, censuses };
        population.run(thinning.0, |row| {
            record.times.push(row.time);
            record.frequencies.extend_from_slice(row.frequencies);
            record.log_mean_fitness.push(row.log_mean_fitness);
            record.information_gained.push(row.information_gained);
            record.censuses.extend(row.census.cloned());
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
}

pub fn time_name(population: &Population) -> &'static str {
    if let Dynamics::Continuous { .. } = population.dynamics { "time" } else { "generation" }
}

/// The columns that [`write`] fills.
pub fn header(population: &Population) -> impl Iterator<Item = String> {
    let (summaries, last): (&[&str], _) = match population.dynamics {
        Dynamics::Discrete => (&[], Some("information_gained")),
        Dynamics::Continuous { .. } => (&[], None),
        Dynamics::Drift(_) => (&DRIFT_COLUMNS, Some("extinct")),
    };
    let of_types = |summary| population.names.iter().map(move |name| format!("{name}_{summary}"));
    once(time_name(population).into())
        .chain(population.names.iter())
        .chain(once("log_mean_fitness".into()))
        .chain(summaries.iter().flat_map(of_types))
        .chain(last.map(String::from))
}

pub fn write(population: &Population, row: Row, cells: &mut evo_report::Row) {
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
