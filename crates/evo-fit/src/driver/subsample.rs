use std::ops::Range;

use evo_core::random::Random;
use evo_core::sorting::SortByNumber;
use evo_core::{Observations, Result};
use rand::RngExt;

use crate::policy::*;
use crate::starts::{Pooled, Standardizer};
use crate::{Family, fold_blocks};

/// How to draw a subsample of large data that stands for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subsample {
    /// Rows are independent. Far ones are taken more often and weigh less, so that a small far cluster is not missed.
    Rows,
    /// Neighbouring rows belong together: pieces of the sequences, from all over the data.
    Pieces,
}

impl Subsample {
    /// About `rows` rows.
    pub(super) fn take<F: Family>(
        self,
        data: &Observations,
        pooled: &Pooled<F>,
        rows: usize,
        rng: &mut Random,
    ) -> Result<Observations> {
        match self {
            Self::Rows => weighted_rows(data, &pooled.scales, rows, rng),
            Self::Pieces => pieces(data, &pooled.family, rows, rng),
        }
    }
}

/// Pieces from all over the data, and those that stand out under one type, so that a rare burst is not missed.
fn pieces(
    data: &Observations,
    pooled: &impl Family,
    rows: usize,
    rng: &mut Random,
) -> Result<Observations> {
    let has_values = |rows: &Range<usize>| {
        (0..data.columns())
            .any(|column| data.column(column)[rows.clone()].iter().any(|value| !value.is_nan()))
    };
    let all = data.sequences().flat_map(|rows| evo_core::parallel::chunks(rows, PIECE));
    let all: Vec<Range<usize>> = all.filter(has_values).collect();
    let all_rows: usize = all.iter().map(Range::len).sum();
    let count = (rows * all.len()).div_ceil(all_rows.max(1)).min(all.len());
    let stratum = |index: usize| index * all.len() / count..(index + 1) * all.len() / count;
    let mut chosen: Vec<usize> = (0..count).map(|index| rng.random_range(stratum(index))).collect();

    // Each piece's worst row, with three measures: that row's log likelihood, the mean, and the narrowest range.
    let surprises = fold_blocks(
        pooled,
        &[0.0],
        data,
        |_| Vec::new(),
        |found, rows, _, _, table| {
            for (first, logs) in
                rows.clone().step_by(PIECE).zip(table.line(0)[..rows.len()].chunks(PIECE))
            {
                let (worst, &lowest) =
                    (first..).zip(logs).min_by(|a, b| a.1.total_cmp(b.1)).unwrap_or((first, &0.0));
                let ranges = logs.as_chunks().0.iter().map(range).filter(|&range| range > 0.0);
                let mean = logs.iter().sum::<f64>() / logs.len() as f64;
                found.push((worst, [lowest, mean, ranges.fold(f64::INFINITY, f64::min)]));
            }
            Ok(())
        },
    )?;
    let mut surprises = surprises.concat();
    for measure in 0..3 {
        surprises.sort_by_number(|(_, surprise)| surprise[measure]);
        let worst =
            surprises.iter().take(count.div_ceil(PIECES_PER_OUTLIER).min(MOST_OUTLYING_PIECES));
        chosen.extend(
            worst.map(|(row, _)| all.partition_point(|piece| piece.end <= *row).min(all.len() - 1)),
        );
    }
    chosen.sort_unstable();
    chosen.dedup();
    data.subsample(&chosen.into_iter().map(|index| all[index].clone()).collect::<Vec<_>>())
}

fn range(values: &[f64; 16]) -> f64 {
    let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
    let (low, high) = values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    high - low
}

/// Half of the chance of a row is its weight, and half its weight times its squared distance from the mean.
fn weighted_rows(
    data: &Observations,
    scales: &Standardizer,
    rows: usize,
    rng: &mut Random,
) -> Result<Observations> {
    let (total, columns) = (data.sample_size(), data.columns() as f64);
    let (mut runs, mut weights) = (Vec::new(), Vec::new());
    for block in evo_core::parallel::chunks(0..data.rows(), 1024) {
        let mut squares = vec![0.0; block.len()];
        for column in 0..data.columns() {
            let scores = scales.scores(column, &data.column(column)[block.clone()]);
            squares.iter_mut().zip(scores).for_each(|(sum, score)| *sum += score * score);
        }
        for (row, square) in block.zip(squares) {
            let chance =
                (data.weight(row) / total * rows as f64 * (1.0 + square / columns) / 2.0).min(1.0);
            if f64::from(rng.random::<f32>()) < chance {
                runs.push(row..row + 1);
                weights.push(data.weight(row) / chance);
            }
        }
    }
    data.subsample(&runs)?.with_weights(weights)
}
