//! Wright-Fisher generations for a group of replicates side by side.

use std::ops::Range;

use evo_core::simd::{exp_in_place, ln, load, store};
use evo_core::{Error, LogSimplex, Order, Result, Table, fitness};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::binomial::Binomials;
use super::ensemble::Group;
use super::{FinitePopulation, log_frequencies, multinomial};
use crate::combine::combine;

/// From this many replicates on, the lanes are better filled with replicates than with types.
const WIDE: usize = 3;

/// The work area of one group.
pub(super) struct WrightFisher<'a> {
    population: &'a FinitePopulation<'a>,
    /// For each type of offspring, its probability from each type of parent.
    origins: Option<&'a [Vec<f64>]>,
    /// The expected offspring, laid out like the counts.
    expected: Vec<f64>,
    binomials: Binomials,
    shares: Table,
    spare: Table,
    ones: Vec<f64>,
    log_means: Vec<f64>,
}

impl<'a> WrightFisher<'a> {
    pub(super) fn new(population: &'a FinitePopulation, origins: Option<&'a [Vec<f64>]>) -> Self {
        Self {
            population,
            origins,
            expected: Vec::new(),
            binomials: Binomials::default(),
            shares: Table::default(),
            spare: Table::default(),
            ones: Vec::new(),
            log_means: Vec::new(),
        }
    }

    pub(super) fn advance(&mut self, group: &mut Group, generations: Range<usize>) -> Result<()> {
        let model = &self.population.model;
        let is_tabular = (model.mutation.is_none() || self.origins.is_some())
            && (model.fitness.game().is_some() || !model.fitness.depends_on_frequencies());
        // A fitness that ignores the frequencies must still be shown some.
        let any = (is_tabular && group.width() >= WIDE)
            .then(|| log_frequencies(vec![1.0; self.population.types]));
        let any = any.transpose()?;
        self.expected.resize(group.counts.len(), 0.0);
        for generation in generations {
            if let Some(any) = &any {
                dispatch!(Level::new(), simd => expect_together(simd, self, group, generation, any))?;
            } else {
                self.expect_in_turn(group, generation)?;
            }
            self.sample(group);
            if group.note_extinction(generation) {
                break;
            }
        }
        Ok(())
    }

    /// Replaces every replicate by a sample from the same frequencies.
    pub(super) fn sample_from(&mut self, frequencies: &[f64], group: &mut Group) {
        let repeated = |&share: &f64| std::iter::repeat_n(share, group.width());
        self.sample_each(frequencies.iter().flat_map(repeated).collect(), group);
    }

    /// Replaces each replicate by a sample from its own frequencies, which are laid out like the counts.
    pub(super) fn sample_each(&mut self, frequencies: Vec<f64>, group: &mut Group) {
        self.expected = frequencies;
        self.sample(group);
    }

    fn sample(&mut self, group: &mut Group) {
        let (size, width) = (self.population.size(), group.width());
        dispatch!(Level::new(), simd => multinomial::draw(
            simd, &mut self.binomials, size, width, &mut self.expected, &mut group.counts, &mut group.rng,
        ));
    }

    fn expect_in_turn(&mut self, group: &mut Group, generation: usize) -> Result<()> {
        let width = group.width();
        self.expected.fill(f64::NEG_INFINITY);
        for replicate in 0..width {
            if group.log_evidence[replicate] == f64::NEG_INFINITY {
                continue;
            }
            let mut logs = log_frequencies(group.counts_of(replicate))?;
            match self.population.model.step(generation, &mut logs) {
                Ok(log_mean) => {
                    group.log_evidence[replicate] += log_mean;
                    let expected = self.expected[replicate..].iter_mut().step_by(width);
                    expected.zip(logs.iter()).for_each(|(expected, &log)| *expected = log);
                }
                Err(Error::Extinction { .. }) => group.log_evidence[replicate] = f64::NEG_INFINITY,
                Err(other) => return Err(other),
            }
        }
        exp_in_place(&mut self.expected);
        Ok(())
    }

    #[inline(always)]
    fn mutate<S: Simd>(&mut self, simd: S, order: Order) {
        if let Some(origins) = self.origins.filter(|_| self.population.model.order == order) {
            multiply(simd, origins, &self.shares, &mut self.spare);
            std::mem::swap(&mut self.shares, &mut self.spare);
        }
    }

    /// Turns the shares into ln(share × fitness).
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, generation: usize, any: &LogSimplex) -> Result<()> {
        let (fitness, types) = (self.population.model.fitness, self.population.types);
        let Some(game) = fitness.game() else {
            let log_fitness = fitness.log_fitness(generation, any)?;
            Error::check_shape("the number of fitness values", types, log_fitness.len())?;
            for (index, &log_fitness) in log_fitness.iter().enumerate() {
                for cell in self.shares.cells_mut(index) {
                    store(ln(load(simd, cell)) + log_fitness, cell);
                }
            }
            return Ok(());
        };
        multiply(simd, game.rows(), &self.shares, &mut self.spare);
        for index in 0..types {
            let cells = self.shares.cells_mut(index).iter_mut().zip(self.spare.cells(index));
            for (column, (cell, payoffs)) in cells.enumerate() {
                let (shares, payoffs) = (load(simd, cell), load(simd, payoffs));
                match game.intensity() {
                    Some(intensity) => store(payoffs.mul_add(intensity, ln(shares)), cell),
                    None if payoffs.simd_ge(0.0).all_true() => store(ln(shares * payoffs), cell),
                    None => {
                        let lowest =
                            |index| load(simd, &self.spare.cells(index)[column]).reduce_min();
                        return fitness::check(&(0..types).map(lowest).collect::<Vec<f64>>());
                    }
                }
            }
        }
        Ok(())
    }
}

/// One generation of the infinite population, for every replicate at once.
#[simd]
fn expect_together<S: Simd>(
    simd: S,
    work: &mut WrightFisher,
    group: &mut Group,
    generation: usize,
    any: &LogSimplex,
) -> Result<()> {
    let (types, width) = (work.population.types, group.width());
    let share_of_one = work.population.size().recip();
    work.shares.reshape(types, width);
    work.ones.resize(work.shares.rows(), 1.0);
    work.log_means.resize(work.shares.rows(), 0.0);
    for (index, counts) in group.counts.chunks(width).enumerate() {
        let (shares, padding) = work.shares.line_mut(index).split_at_mut(width);
        shares.iter_mut().zip(counts).for_each(|(share, count)| *share = count * share_of_one);
        padding.fill(shares[0]);
    }
    work.mutate(simd, Order::MutateFirst);
    work.weigh(simd, generation, any)?;
    work.shares.reweight_rows(&work.ones, &mut work.log_means);
    work.mutate(simd, Order::SelectFirst);
    group.log_evidence.iter_mut().zip(&work.log_means).for_each(|(total, log)| *total += log);
    for (index, expected) in work.expected.chunks_mut(width).enumerate() {
        expected.copy_from_slice(&work.shares.line(index)[..width]);
    }
    Ok(())
}

#[simd]
fn multiply<S: Simd>(simd: S, rows: &[Vec<f64>], lines: &Table, product: &mut Table) {
    product.reshape(rows.len(), lines.rows());
    for (index, row) in rows.iter().enumerate() {
        combine(simd, lines, row, product.cells_mut(index));
    }
}
