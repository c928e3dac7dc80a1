//! What the headline cases leave out, through the libraries, on a small, a usual and a ten times larger input.

mod mixtures;
mod sequences;

use anyhow::Result;
use evo_core::Observations;
use evo_core::random::stream;
use rand::RngExt;
use serde_json::Value;

use super::{Bench, Case, Timing};

const ROWS: [usize; 3] = [1000, 100_000, 1_000_000];

pub fn run(bench: &mut Bench) -> Result<()> {
    mixtures::run(bench)?;
    sequences::run(bench)
}

/// Runs a case for each number of rows. It returns our timing, the peers' arguments, and the tolerance.
fn at_each_size(
    bench: &mut Bench,
    label: &str,
    sizes: [usize; 3],
    peers: &[(&str, &str)],
    case: impl Fn(&Bench, usize) -> Result<(Timing, Value, f64)>,
) -> Result<()> {
    for rows in sizes {
        let name = &format!("{label}: {rows} rows");
        if bench.wants(name) {
            let (ours, arguments, tolerance) = case(bench, rows)?;
            bench.compare(&Case { name, target: 2.0, tolerance, peers, arguments }, &ours)?;
        }
    }
    Ok(())
}

fn with_gaps(data: &Observations, share: f64) -> Result<Observations> {
    let mut rng = stream(3, 0);
    let values = (0..data.columns()).flat_map(|column| data.column(column));
    let values = values.map(|&value| if rng.random_bool(share) { f64::NAN } else { value });
    Ok(Observations::from_column_major(values.collect(), data.columns())?)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// How far the means of two samples of this size may lie apart.
fn sampling_error(rows: usize) -> f64 {
    30.0 / (rows as f64).sqrt()
}
