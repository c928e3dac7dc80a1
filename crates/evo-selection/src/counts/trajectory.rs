//! The replicator's path under constant fitness.

use evo_core::{LogSimplex, Result, Table};

use super::table::{GroupCounts, sort_distinct};

/// The path of one class of types in one group. With the sizes of its samples, it also fixes its own uncertainty.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(super) struct Trajectory {
    pub group: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub class: usize,
    pub times: Vec<f64>,
    pub totals: Vec<f64>,
    pub types: Vec<usize>,
    /// The cells that were not measured, counted type by type.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub unknown: Vec<usize>,
    /// At the first time, up to a constant.
    pub log_frequencies: Vec<f64>,
    /// In a saved model, only where they are not the rates listed under its types.
    #[cfg_attr(
        feature = "serde",
        serde(default, rename = "rates", skip_serializing_if = "Option::is_none")
    )]
    pub own_rates: Option<Vec<f64>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub rates: Vec<f64>,
}

impl Trajectory {
    /// The best path on which nothing changes.
    pub fn neutral(series: &GroupCounts, class: usize) -> Self {
        let total: f64 = series.totals.iter().sum();
        let log_share = |(_, counts): (_, &[f64])| (counts.iter().sum::<f64>() / total).ln();
        Self {
            group: series.group,
            class,
            times: series.times.clone(),
            totals: series.totals.clone(),
            types: series.types.clone(),
            unknown: series.unknown.clone(),
            log_frequencies: series.rows().map(log_share).collect(),
            own_rates: None,
            rates: vec![0.0; series.types.len()],
        }
    }

    pub fn start(&self) -> f64 {
        self.times[0]
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The number of individuals counted.
    pub fn size(&self) -> f64 {
        self.totals.iter().sum()
    }

    /// The time from the first sample to each.
    pub fn elapsed(&self) -> Vec<f64> {
        self.times.iter().map(|time| time - self.start()).collect()
    }

    /// The population at any time.
    pub fn at(&self, time: f64) -> Result<LogSimplex> {
        let elapsed = time - self.start();
        let grown = self.log_frequencies.iter().zip(&self.rates);
        LogSimplex::from_log_weights(
            &grown.map(|(log, rate)| log + rate * elapsed).collect::<Vec<_>>(),
        )
    }

    /// Fills a line for each type with its expected counts, and returns the log mean fitness up to each sample.
    pub fn expected_counts(&self, table: &mut Table) -> Vec<f64> {
        table.reshape(self.types.len(), self.times.len());
        let (mut elapsed, mut totals) = (self.elapsed(), self.totals.clone());
        elapsed.resize(table.rows(), 0.0);
        totals.resize(table.rows(), 0.0);
        for (row, (log, rate)) in self.log_frequencies.iter().zip(&self.rates).enumerate() {
            for (cell, elapsed) in table.line_mut(row).iter_mut().zip(&elapsed) {
                *cell = log + rate * elapsed;
            }
        }
        for cell in &self.unknown {
            table.line_mut(cell / self.times.len())[cell % self.times.len()] = f64::NEG_INFINITY;
        }
        let mut log_means = vec![0.0; table.rows()];
        table.reweight_rows(&totals, &mut log_means);
        log_means.truncate(self.times.len());
        log_means
    }
}

/// The types of a class, and the slot among them of each type of each of its trajectories.
pub(super) struct Members {
    pub types: Vec<usize>,
    pub slots: Vec<Vec<usize>>,
}

impl Members {
    pub fn of(trajectories: &[Trajectory]) -> Self {
        let mut types = trajectories.iter().flat_map(|path| &path.types).copied().collect();
        sort_distinct(&mut types);
        let slots = |path: &Trajectory| -> Vec<usize> {
            if path.types.len() == types.len() {
                return (0..types.len()).collect();
            }
            path.types.iter().map(|index| types.partition_point(|other| other < index)).collect()
        };
        Self { slots: trajectories.iter().map(slots).collect(), types }
    }
}
