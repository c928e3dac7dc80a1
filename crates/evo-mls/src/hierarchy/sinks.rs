//! What is kept from a pass over the groups.

use evo_core::simd::dot;
use evo_core::{Block, Table};
use evo_fit::{Family, Statistics};

use super::pass::ONES;

pub(super) trait Sink: Send {
    /// Whether the rows' posteriors come times the rows' weights.
    const WEIGHTED: bool = true;

    /// Takes a batch of groups: a line of posteriors for each type of collective, and their log likelihoods.
    fn groups(&mut self, posteriors: &Table, log_likelihoods: &[f64]);

    /// Takes a block with this many real rows, and a line of posteriors for each type of individual.
    fn rows(&mut self, _family: &impl Family, _block: &Block, _posteriors: &Table, _rows: usize) {}
}

/// Each group's log likelihood.
#[derive(Default)]
pub(super) struct Scores(pub Vec<f64>);

impl Sink for Scores {
    fn groups(&mut self, _: &Table, log_likelihoods: &[f64]) {
        self.0.extend_from_slice(log_likelihoods);
    }
}

/// The posteriors, group after group and row after row.
#[derive(Default)]
pub(super) struct Shares {
    pub groups: Vec<f64>,
    pub rows: Vec<f64>,
}

impl Sink for Shares {
    const WEIGHTED: bool = false;

    fn groups(&mut self, posteriors: &Table, log_likelihoods: &[f64]) {
        append_rows(&mut self.groups, posteriors, log_likelihoods.len());
    }

    fn rows(&mut self, _: &impl Family, _: &Block, posteriors: &Table, rows: usize) {
        append_rows(&mut self.rows, posteriors, rows);
    }
}

fn append_rows(all: &mut Vec<f64>, table: &Table, rows: usize) {
    let start = all.len();
    all.resize(start + rows * table.lines(), 0.0);
    for index in 0..table.lines() {
        let rows = all[start..].chunks_exact_mut(table.lines()).zip(table.line(index));
        rows.for_each(|(row, &share)| row[index] = share);
    }
}

/// The sums of an E step.
pub(super) struct Sums {
    pub log_likelihood: f64,
    /// The expected number of groups of each type of collective.
    pub groups: Vec<f64>,
    pub statistics: Statistics,
}

impl Sink for Sums {
    fn groups(&mut self, posteriors: &Table, log_likelihoods: &[f64]) {
        let ones = &ONES[..log_likelihoods.len()];
        self.log_likelihood += dot(log_likelihoods, ones);
        for (collective, sum) in self.groups.iter_mut().enumerate() {
            *sum += dot(posteriors.line(collective), ones);
        }
    }

    fn rows(&mut self, family: &impl Family, block: &Block, posteriors: &Table, _: usize) {
        self.statistics.add(family, block, posteriors);
    }
}
