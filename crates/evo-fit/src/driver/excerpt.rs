use std::ops::Range;

use evo_core::random::Random;
use evo_core::{Observations, Result};
use rand::RngExt;

use crate::starts::Standardiser;

/// The length of the pieces that a long sequence is cut into.
const PIECE: usize = 256;

/// How to take a part of large data that stands for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    /// Rows are independent. Far ones are taken more often and weigh less, so that a small far cluster is not missed.
    Rows,
    /// Neighbouring rows belong together: pieces of the sequences, from all over the data.
    Pieces,
}

impl Excerpt {
    /// About `rows` rows.
    pub(super) fn take(
        self,
        data: &Observations,
        scales: &Standardiser,
        rows: usize,
        rng: &mut Random,
    ) -> Result<Observations> {
        match self {
            Self::Rows => weighted_rows(data, scales, rows, rng),
            Self::Pieces => {
                let pieces: Vec<Range<usize>> = data
                    .sequences()
                    .flat_map(|rows| evo_core::parallel::chunks(rows, PIECE))
                    .collect();
                let count = (rows * pieces.len()).div_ceil(data.rows());
                let stratum =
                    |index: usize| index * pieces.len() / count..(index + 1) * pieces.len() / count;
                data.excerpt(
                    &(0..count)
                        .map(|index| pieces[rng.random_range(stratum(index))].clone())
                        .collect::<Vec<_>>(),
                )
            }
        }
    }
}

/// Half of the chance of a row is its weight, and half its weight times its squared distance from the mean.
fn weighted_rows(
    data: &Observations,
    scales: &Standardiser,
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
    data.excerpt(&runs)?.with_weights(weights)
}
