use evo_core::simd::{add, total};
use evo_core::{Block, BlockBuffer, Observations, Result, Table, parallel};
use fearless_simd::{Level, dispatch};

use crate::Family;

/// The weighted sums from which a family's M step and gradient follow. Those of different rows merge.
#[doc(alias = "sufficient statistics")]
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    pub(crate) values: Vec<f64>,
    sizes: Vec<f64>,
}

impl Statistics {
    /// The sums of no rows.
    pub fn new(family: &(impl Family + ?Sized)) -> Self {
        Self {
            values: vec![0.0; family.types() * family.statistics_len()],
            sizes: vec![0.0; family.types()],
        }
    }

    /// The sums when every type takes the whole of every row.
    pub fn of(family: &(impl Family + ?Sized), data: &Observations) -> Result<Self> {
        Self::of_shares(family, data, |_, _| 1.0)
    }

    /// The sums when each type takes `share(row, type)` of each row.
    pub fn of_shares(
        family: &(impl Family + ?Sized),
        data: &Observations,
        share: impl Fn(usize, usize) -> f64,
    ) -> Result<Self> {
        family.check(data)?;
        let (mut statistics, mut buffer, mut table) =
            (Self::new(family), BlockBuffer::new(data), Table::default());
        for rows in parallel::chunks(0..data.rows(), Block::ROWS) {
            let (block, weights) = buffer.load(rows.clone());
            table.reshape(family.types(), rows.len());
            for index in 0..family.types() {
                let line = table.line_mut(index);
                line.copy_from_slice(weights);
                line.iter_mut()
                    .zip(rows.clone())
                    .for_each(|(weight, row)| *weight *= share(row, index));
            }
            statistics.add(family, &block, &table);
        }
        Ok(statistics)
    }

    /// Adds a block, with a line of `weights` for each type. `family` is the one that these sums were made for.
    pub fn add(&mut self, family: &(impl Family + ?Sized), block: &Block, weights: &Table) {
        family.accumulate(block, weights, &mut self.values);
        dispatch!(Level::new(), simd => for (index, size) in self.sizes.iter_mut().enumerate() {
            *size += total(simd, weights.cells(index));
        });
    }

    /// Adds the sums of other rows.
    pub fn merge(&mut self, other: &Self) {
        add(&mut self.values, &other.values);
        add(&mut self.sizes, &other.sizes);
    }

    /// The family's own sums, type after type.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The total weight of each type.
    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }
}
