//! A joint table held as cache-sized tiles, which are selected as collectives are.
//!
//! Selection within each tile gives the tile's mean fitness, and selection between the tiles follows. That is
//! exact, reads the table once, and lets threads share the work.

use std::borrow::Cow;

use evo_core::simd::{add_scaled, load, splat, store};
use evo_core::{LogSimplex, Result, Simplex, parallel};
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::factor::allow_extinction;

const SMALLEST_TILE: usize = 1 << 12;
const CELLS_IN_A_TASK: usize = 1 << 17;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tiles {
    sizes: Vec<usize>,
    /// A tile has one type of each level outside this one, a run of this one's, and all of each level inside.
    cut: usize,
    tiles: Vec<Tile>,
    between: LogSimplex,
}

#[derive(Clone, Debug, PartialEq)]
struct Tile {
    start: usize,
    within: LogSimplex,
    /// The tile's own marginals, end to end, from the cut level inwards.
    marginals: Vec<f64>,
}

impl Tiles {
    /// Normalizes the log of a weight for each cell.
    pub fn new(sizes: &[usize], log_weights: &[f64]) -> Result<Self> {
        let cells_from = |level: usize| sizes[level..].iter().product::<usize>();
        // A tile spans many types of each inner level, so that its marginals are much smaller than it is.
        let widest = sizes.iter().skip(1).max().unwrap_or(&1);
        let most = widest.saturating_mul(8).clamp(SMALLEST_TILE, CELLS_IN_A_TASK);
        let cut = (0..sizes.len()).rfind(|&level| cells_from(level) > most).unwrap_or(0);
        let (unit, inner) = (cells_from(cut), cells_from(cut + 1));
        let equal = |cells: usize| Simplex::uniform(cells).map(|equal| equal.to_log());
        let whole = equal((most / inner * inner).min(unit))?;
        let last = equal((unit - 1) % whole.len() + 1)?;
        let runs = parallel::chunks(0..cells_from(0), unit)
            .flat_map(|unit| parallel::chunks(unit, whole.len()))
            .map(|run| (run.start, if run.len() == whole.len() { &whole } else { &last }));
        let tile = |(start, equal): (usize, &LogSimplex)| Tile {
            start,
            within: equal.clone(),
            marginals: Vec::new(),
        };
        let tiles: Vec<Tile> = runs.map(tile).collect();
        let lengths: Vec<f64> = tiles.iter().map(|tile| tile.within.len() as f64).collect();
        let between = Simplex::from_weights(lengths)?.to_log();
        let mut table = Self { sizes: sizes.to_vec(), cut, tiles, between };
        table.reweight(log_weights)?;
        Ok(table)
    }

    /// Takes a log fitness for each cell, and returns the log mean fitness.
    pub fn reweight(&mut self, log_fitness: &[f64]) -> Result<f64> {
        let inner = &self.sizes[self.cut + 1..];
        let in_a_task = CELLS_IN_A_TASK / self.tiles[0].within.len();
        let log_means = parallel::map(self.tiles.chunks_mut(in_a_task), |tiles| {
            let mut shares = Vec::new();
            let select = |tile: &mut Tile| tile.reweight(log_fitness, inner, &mut shares);
            tiles.iter_mut().map(select).map(allow_extinction).collect::<Vec<_>>()
        });
        self.between.reweight(&log_means.into_iter().flatten().collect::<Result<Vec<f64>>>()?)
    }

    /// The marginal of each level.
    pub fn marginals(&self) -> Result<Vec<Simplex>> {
        let mut sums: Vec<Vec<f64>> = self.sizes.iter().map(|&size| vec![0.0; size]).collect();
        let inner: usize = self.sizes[self.cut + 1..].iter().product();
        for (tile, &weight) in self.tiles.iter().zip(self.between.to_simplex().iter()) {
            let (outer_sums, own_sums) = sums.split_at_mut(self.cut);
            let (mut unit, size) = (tile.start / inner, self.sizes[self.cut]);
            let mut shares = &tile.marginals[..];
            for (depth, sums) in own_sums.iter_mut().enumerate() {
                let sums = match depth {
                    0 => &mut sums[unit % size..][..tile.within.len() / inner],
                    _ => &mut sums[..],
                };
                add_scaled(sums, weight, shares);
                shares = shares.get(sums.len()..).unwrap_or_default();
            }
            unit /= size;
            for sums in outer_sums.iter_mut().rev() {
                let size = sums.len();
                sums[unit % size] += weight;
                unit /= size;
            }
        }
        sums.into_iter().map(Simplex::from_weights).collect()
    }

    /// The log abundance of each cell.
    pub fn logs(&self) -> Vec<f64> {
        let mut logs = Vec::with_capacity(self.sizes.iter().product());
        for (tile, weight) in self.tiles.iter().zip(self.between.iter()) {
            logs.extend(tile.within.iter().map(|log| log + weight));
        }
        logs
    }

    /// The whole table as one flat population.
    pub fn joint(&self) -> Result<Cow<'_, LogSimplex>> {
        match &self.tiles[..] {
            [tile] => Ok(Cow::Borrowed(&tile.within)),
            _ => LogSimplex::from_log_weights(&self.logs()).map(Cow::Owned),
        }
    }
}

impl Tile {
    fn reweight(
        &mut self,
        all_fitness: &[f64],
        inner: &[usize],
        shares: &mut Vec<f64>,
    ) -> Result<f64> {
        let cells = self.within.len();
        shares.resize(cells, 0.0);
        let log_mean =
            self.within.reweight_with_shares(&all_fitness[self.start..][..cells], shares)?;
        self.marginals.clear();
        let run = cells / inner.iter().product::<usize>();
        let mut table = &mut shares[..];
        for &size in [run].iter().chain(inner) {
            let width = table.len() / size;
            if width == 1 {
                self.marginals.extend_from_slice(table);
                table[0] = 1.0;
            } else {
                dispatch!(Level::new(), simd => fold_rows(simd, table, width, &mut self.marginals));
            }
            table = &mut table[..width];
        }
        Ok(log_mean)
    }
}

/// Appends the sum of each row to `totals`, and adds all rows to the first.
#[simd]
fn fold_rows<S: Simd>(simd: S, table: &mut [f64], width: usize, totals: &mut Vec<f64>) {
    let (first, others) = table.split_at_mut(width);
    let (sum_cells, sum_rest) = first.as_chunks_mut();
    let lanes = sum_cells.iter().fold(
        splat(simd, 0.0),
        #[inline(always)]
        |sum, cell| sum + load(simd, cell),
    );
    totals.push(lanes.reduce_sum() + sum_rest.iter().sum::<f64>());
    for row in others.chunks_exact(width) {
        let (cells, rest) = row.as_chunks();
        let mut lanes = splat(simd, 0.0);
        for (sum, cell) in sum_cells.iter_mut().zip(cells) {
            let shares = load(simd, cell);
            lanes += shares;
            store(load(simd, sum) + shares, sum);
        }
        let mut total = if cells.is_empty() { 0.0 } else { lanes.reduce_sum() };
        for (sum, share) in sum_rest.iter_mut().zip(rest) {
            total += share;
            *sum += share;
        }
        totals.push(total);
    }
}
