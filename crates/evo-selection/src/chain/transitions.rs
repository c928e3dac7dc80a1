//! Banded matrices of transitions, stored for eight parent states at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use evo_core::simd::{Cell, LANES, exp_of_non_positive, load, splat, store};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::LOWEST_LOG;
use super::selection::LogFrequencies;
use super::states::States;
use super::window::{Window, overlap};

/// The chances that eight parent states lead to one offspring state. It fills one line of the cache.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Column(Cell);

pub(super) struct Transitions {
    /// For each cell of parents, the offspring states that are not negligible.
    reaches: Vec<Range<usize>>,
    rows: Rows,
}

enum Rows {
    /// One step's are built when they are first needed, since deep samples visit few of them.
    Binomial {
        states: Arc<States>,
        selected: LogFrequencies,
        built: Vec<OnceLock<Vec<Column>>>,
    },
    Product(Vec<Vec<Column>>),
}

impl Transitions {
    /// One step of drift, from the log odds that selection gave each state. Chances below exp(−depth) are dropped.
    pub fn binomial(states: &Arc<States>, log_odds: &[f64], depth: f64) -> Self {
        let selected = LogFrequencies::new(log_odds);
        let reach = |parent: usize| {
            let [allele, other] = selected.0[parent / LANES].map(|cell| cell[parent % LANES]);
            let is_negligible = |&state: &usize| {
                let copies = states.copies[state];
                states.log_ways[state] + copies * allele + (states.size - copies) * other < -depth
            };
            let middle = states.log_odds.partition_point(|&x| x < log_odds[parent]);
            let start = (0..middle).rfind(is_negligible).map_or(0, |state| state + 1);
            start..(middle..states.len).find(is_negligible).unwrap_or(states.len)
        };
        let of_cell = |cell: usize| {
            let [first, last] = [0, LANES - 1].map(|lane| reach(cell * LANES + lane));
            first.start.min(last.start)..first.end.max(last.end)
        };
        let reaches: Vec<_> = (0..selected.0.len()).map(of_cell).collect();
        let built = reaches.iter().map(|_| OnceLock::new()).collect();
        Self { reaches, rows: Rows::Binomial { states: states.clone(), selected, built } }
    }

    #[inline(always)]
    fn row(&self, cell: usize) -> &[Column] {
        match &self.rows {
            Rows::Product(rows) => &rows[cell],
            Rows::Binomial { states, selected, built } => built[cell].get_or_init(|| {
                let reach = self.reaches[cell].clone();
                dispatch!(Level::new(), simd => binomial_row(simd, states, &selected.0[cell], reach))
            }),
        }
    }

    /// The memory that it takes once every row is built.
    pub fn bytes(&self) -> usize {
        self.reaches.iter().map(|reach| reach.len() * size_of::<Column>()).sum()
    }

    /// These transitions and then the `next`, without chances below `floor`.
    pub fn then(&self, next: &Self, floor: f64) -> Self {
        let row =
            |cell| dispatch!(Level::new(), simd => product_row(simd, self, next, cell, floor));
        let (reaches, rows) = (0..self.reaches.len()).map(row).unzip();
        Self { reaches, rows: Rows::Product(rows) }
    }

    /// For each parent state, the mean of `values` over its offspring.
    #[inline(always)]
    pub fn expect<S: Simd>(&self, simd: S, values: &Window, means: &mut Window) {
        /// Sums that run side by side, since each must wait for its last addition.
        const SUMS: usize = 4;
        let live = values.states();
        let first = self.reaches.partition_point(|reach| reach.end <= live.start);
        let end = self.reaches.partition_point(|reach| reach.start < live.end);
        means.live = first..end.max(first);
        for cell in means.live.clone() {
            let reach = &self.reaches[cell];
            let shared = overlap(reach, &live);
            let columns = &self.row(cell)[shared.start - reach.start..shared.end - reach.start];
            let (columns, last_columns) = columns.as_chunks::<SUMS>();
            let (values, last_values) = values.cells.as_flattened()[shared].as_chunks::<SUMS>();
            let mut sums = [splat(simd, 0.0); SUMS];
            for (columns, values) in columns.iter().zip(values) {
                for at in 0..SUMS {
                    sums[at] = load(simd, &columns[at].0).mul_add(values[at], sums[at]);
                }
            }
            for (column, &value) in last_columns.iter().zip(last_values) {
                sums[0] = load(simd, &column.0).mul_add(value, sums[0]);
            }
            store((sums[0] + sums[1]) + (sums[2] + sums[3]), &mut means.cells[cell]);
        }
    }

    /// The distribution of the offspring.
    pub fn spread(&self, parents: &Window) -> Window {
        let mut offspring = parents.clone();
        offspring.live = 0..offspring.cells.len();
        offspring.cells.fill([0.0; LANES]);
        for cell in parents.live.clone() {
            let totals = &mut offspring.cells.as_flattened_mut()[self.reaches[cell].clone()];
            for (total, column) in totals.iter_mut().zip(self.row(cell)) {
                *total +=
                    column.0.iter().zip(&parents.cells[cell]).map(|(x, y)| x * y).sum::<f64>();
            }
        }
        offspring
    }
}

#[simd]
fn binomial_row<S: Simd>(
    simd: S,
    states: &States,
    [allele, other]: &[Cell; 2],
    reach: Range<usize>,
) -> Vec<Column> {
    let mut row = vec![Column::default(); reach.len()];
    let mut total = splat(simd, 0.0);
    for (column, state) in row.iter_mut().zip(reach) {
        let copies = states.copies[state];
        let logs = load(simd, allele) * copies + load(simd, other) * (states.size - copies);
        let chances = exp_of_non_positive((logs + states.log_ways[state]).min(0.0), LOWEST_LOG);
        total += chances;
        store(chances, &mut column.0);
    }
    let scale = splat(simd, 1.0) / total;
    for column in &mut row {
        store(load(simd, &column.0) * scale, &mut column.0);
    }
    row
}

#[simd]
fn product_row<S: Simd>(
    simd: S,
    first: &Transitions,
    next: &Transitions,
    cell: usize,
    floor: f64,
) -> (Range<usize>, Vec<Column>) {
    let between = first.reaches[cell].clone();
    let cells = between.start / LANES..between.end.div_ceil(LANES);
    let reaches = || next.reaches[cells.clone()].iter();
    let start = reaches().map(|reach| reach.start).min().unwrap_or(0);
    let end = reaches().map(|reach| reach.end).max().unwrap_or(0);
    let mut row = vec![Column::default(); end - start];
    for middle in cells.clone() {
        let mut chances = [splat(simd, 0.0); LANES];
        for state in overlap(&between, &(middle * LANES..(middle + 1) * LANES)) {
            chances[state % LANES] = load(simd, &first.row(cell)[state - between.start].0);
        }
        let sums = &mut row[next.reaches[middle].start - start..];
        for (sum, column) in sums.iter_mut().zip(next.row(middle)) {
            let mut total = load(simd, &sum.0);
            for (chance, &onward) in chances.iter().zip(&column.0) {
                total = chance.mul_add(onward, total);
            }
            store(total, &mut sum.0);
        }
    }
    let matters = |column: &Column| column.0.iter().any(|&chance| chance >= floor);
    let low = row.iter().position(matters).unwrap_or(0);
    let high = row.iter().rposition(matters).map_or(low, |last| last + 1);
    (start + low..start + high, row[low..high].to_vec())
}
