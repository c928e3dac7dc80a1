use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use nalgebra::DMatrix;

use super::{Fitness, check};
use crate::{Error, LogSimplex, Result, log_sum_exp, parallel, simd};

/// Fitness from a matrix game: entry (i, j) is what type i gains when it meets type j.
#[doc(alias("game", "frequency-dependent"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Payoff {
    rows: Vec<Vec<f64>>,
    intensity: Option<f64>,
}

impl Payoff {
    /// Fitness is the expected payoff: the matrix times the frequencies.
    pub fn new(rows: &[impl AsRef<[f64]>]) -> Result<Self> {
        Error::check_size("types", rows.len(), usize::MAX)?;
        for (index, row) in rows.iter().enumerate() {
            Error::check_shape(
                "the length of each row of payoffs",
                rows.len(),
                row.as_ref().len(),
            )?;
            Error::check_finite(&format!("in row {index}, payoff"), row.as_ref())?;
        }
        Ok(Self { rows: rows.iter().map(|row| row.as_ref().to_vec()).collect(), intensity: None })
    }

    /// Makes fitness exp(intensity × expected payoff), which allows negative payoffs in discrete time.
    pub fn exponential(self, intensity: f64) -> Result<Self> {
        Error::check_non_negative("the selection intensity", &[intensity])?;
        Ok(Self { intensity: Some(intensity), ..self })
    }

    /// The payoffs, with a row for each type.
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.rows
    }

    /// The payoffs, for nalgebra.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.rows.len(), self.rows.len(), |own, other| self.rows[own][other])
    }

    /// The selection intensity, if fitness is exponential.
    pub fn intensity(&self) -> Option<f64> {
        self.intensity
    }

    /// Each type's expected payoff at these frequencies.
    pub fn expected(&self, frequencies: &[f64]) -> Result<Vec<f64>> {
        let mut expected = Vec::new();
        self.write_expected(frequencies, &mut expected)?;
        Ok(expected)
    }

    /// [`Fitness::log_fitness`] without allocation, for those who already have the population's frequencies.
    pub fn write_log_fitness(
        &self,
        population: &LogSimplex,
        frequencies: &[f64],
        logs: &mut Vec<f64>,
    ) -> Result<()> {
        self.write_expected(frequencies, logs)?;
        if let Some(intensity) = self.intensity {
            logs.iter_mut().for_each(|payoff| *payoff *= intensity);
            return Ok(());
        }
        check(logs)?;
        simd::ln_in_place(logs);
        for (log, row) in logs.iter_mut().zip(&self.rows) {
            // A type that lives off a partner below the smallest float is rare, not dead.
            if *log < -550.0 && row.iter().all(|&payoff| payoff >= 0.0) {
                let terms: Vec<f64> = row
                    .iter()
                    .zip(population.iter())
                    .map(|(gain, other)| gain.ln() + other)
                    .collect();
                *log = log_sum_exp(&terms);
            }
        }
        Ok(())
    }

    fn write_expected(&self, frequencies: &[f64], expected: &mut Vec<f64>) -> Result<()> {
        const ROWS_IN_A_JOB: usize = 32;
        const FEWEST_TYPES_FOR_THREADS: usize = 400;
        Error::check_shape("the number of types in the game", frequencies.len(), self.rows.len())?;
        expected.resize(self.rows.len(), 0.0);
        let of_rows = |(expected, rows): (&mut [f64], &[Vec<f64>])| {
            dispatch!(Level::new(), simd => multiply(simd, rows, frequencies, expected));
        };
        if self.rows.len() <= simd::LANES {
            let rows = expected.iter_mut().zip(&self.rows);
            rows.for_each(|(payoff, row)| *payoff = short_dot(row, frequencies));
        } else if self.rows.len() < FEWEST_TYPES_FOR_THREADS {
            of_rows((expected, &self.rows));
        } else {
            parallel::for_each_at_once(
                expected.chunks_mut(ROWS_IN_A_JOB).zip(self.rows.chunks(ROWS_IN_A_JOB)),
                of_rows,
            );
        }
        Ok(())
    }
}

/// Four rows at a time, since one alone leaves the caches waiting.
#[simd]
fn multiply<S: Simd>(simd: S, rows: &[Vec<f64>], frequencies: &[f64], expected: &mut [f64]) {
    let (cells, rest) = frequencies.as_chunks();
    for (rows, expected) in rows.chunks(4).zip(expected.chunks_mut(4)) {
        let rows: [_; 4] = std::array::from_fn(|index| rows[index.min(rows.len() - 1)].as_chunks());
        let lines = rows.map(|(line, _)| &line[..cells.len()]);
        let mut sums = [simd::splat(simd, 0.0); 4];
        for (index, cell) in cells.iter().enumerate() {
            for (sum, line) in sums.iter_mut().zip(lines) {
                *sum = simd::load(simd, &line[index]).mul_add(simd::load(simd, cell), *sum);
            }
        }
        for ((payoff, sum), (_, gains)) in expected.iter_mut().zip(sums).zip(rows) {
            *payoff = sum.reduce_sum() + short_dot(gains, rest);
        }
    }
}

#[inline(always)]
fn short_dot(gains: &[f64], frequencies: &[f64]) -> f64 {
    gains.iter().zip(frequencies).map(|(gain, share)| gain * share).sum()
}

impl Fitness for Payoff {
    fn log_fitness(&self, _generation: usize, population: &LogSimplex) -> Result<Cow<'_, [f64]>> {
        let mut logs = Vec::new();
        self.write_log_fitness(population, &population.to_simplex(), &mut logs)?;
        Ok(logs.into())
    }

    fn game(&self) -> Option<&Payoff> {
        Some(self)
    }
}
