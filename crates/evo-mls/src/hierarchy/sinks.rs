//! What is kept from a pass over the groups.

use evo_core::simd::dot;
use evo_core::{Block, Table};
use evo_fit::{Family, Statistics};

use super::pass::{ONES, Slot};

pub(super) trait Sink: Send {
    /// Whether the rows' posteriors come times the rows' weights.
    const WEIGHTED: bool = true;

    /// Takes a batch of groups: a line of posteriors for each type of collective, and their log likelihoods.
    fn groups(&mut self, posteriors: &Table, log_likelihoods: &[f64]);

    /// Takes a block of that batch, whose slot has a line of posteriors for each type of individual.
    fn rows(&mut self, _family: &impl Family, _block: &Block, _slot: &Slot) {}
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

    fn rows(&mut self, _: &impl Family, _: &Block, slot: &Slot) {
        append_rows(&mut self.rows, &slot.types, slot.rows.len());
    }
}

fn append_rows(all: &mut Vec<f64>, table: &Table, rows: usize) {
    let start = all.len();
    all.resize(start + rows * table.lines(), 0.0);
    table.write_rows(&mut all[start..]);
}

/// The expected number of rows of each type, group after group.
pub(super) struct Tallies {
    pub counts: Vec<f64>,
    types: usize,
    batch_start: usize,
}

impl Tallies {
    pub fn new(types: usize) -> Self {
        Self { counts: Vec::new(), types, batch_start: 0 }
    }
}

impl Sink for Tallies {
    fn groups(&mut self, _: &Table, log_likelihoods: &[f64]) {
        self.batch_start = self.counts.len();
        self.counts.resize(self.batch_start + log_likelihoods.len() * self.types, 0.0);
    }

    fn rows(&mut self, _: &impl Family, _: &Block, slot: &Slot) {
        for (group, rows) in slot.segments() {
            let counts = &mut self.counts[self.batch_start + group * self.types..][..self.types];
            for (index, count) in counts.iter_mut().enumerate() {
                *count += slot.types.line(index)[rows.clone()].iter().sum::<f64>();
            }
        }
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

    fn rows(&mut self, family: &impl Family, block: &Block, slot: &Slot) {
        self.statistics.add(family, block, &slot.types);
    }
}
