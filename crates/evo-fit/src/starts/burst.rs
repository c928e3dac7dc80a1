//! The run of neighbouring rows that a type of its own would explain much better.

use std::ops::Range;

use evo_core::simd::ln_in_place;

use super::features::Features;
use crate::policy::*;

/// A smaller variance is that of tied or missing values, on which a type would only be a spike.
const TIED: f64 = 1e-12;

/// `rivals` are ways to explain the rows: each one's log likelihoods, less those under one type for all the data.
pub fn find(features: &Features, rivals: impl Iterator<Item = Vec<f64>>) -> Range<usize> {
    let of_length = |length: usize| {
        let last = features.rows().saturating_sub(length);
        (0..last).step_by(length / 4).map(move |first| first..first + length)
    };
    let runs: Vec<Range<usize>> = BURST_LENGTHS.into_iter().flat_map(of_length).collect();
    let mut gains = vec![f64::INFINITY; runs.len()];
    for logs in rivals {
        let explained = sums(&runs, logs.into_iter());
        gains.iter_mut().zip(explained).for_each(|(gain, explained)| *gain = gain.min(-explained));
    }
    // On each axis, a Gaussian fitted to the run gains this over the standard one.
    for values in (0..features.axes()).map(|axis| features.axis(axis)) {
        let squares = sums(&runs, values.iter().map(|value| value * value));
        let moments = runs.iter().zip(sums(&runs, values.iter().copied())).zip(&squares);
        let variances = moments
            .map(|((run, sum), square)| (square - sum * sum / run.len() as f64) / run.len() as f64);
        let mut logs: Vec<f64> =
            variances.map(|variance| if variance > TIED { variance } else { 1.0 }).collect();
        ln_in_place(&mut logs);
        for (((gain, run), square), log) in gains.iter_mut().zip(&runs).zip(squares).zip(logs) {
            *gain += (square - run.len() as f64 * (1.0 + log)) / 2.0;
        }
    }
    let best = gains.into_iter().zip(runs).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(0..features.rows() / 2, |(_, run)| run)
}

fn sums(runs: &[Range<usize>], values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut running = vec![0.0];
    values.for_each(|value| running.push(running[running.len() - 1] + value));
    runs.iter().map(|run| running[run.end] - running[run.start]).collect()
}

#[cfg(test)]
mod tests {
    use evo_core::Observations;
    use rand::RngExt;

    use crate::starts::{Pooled, Starts};
    use crate::{Family, Gaussian};

    #[test]
    fn a_mutant_takes_a_quiet_stretch_and_not_a_whole_regime() {
        let mut rng = evo_core::random::stream(0, 0);
        let value = |row: usize| {
            let (centre, width) = match row {
                3000..3050 => (1.0, 0.05),
                ..6000 => (0.0, 1.0),
                _ => (4.0, 1.0),
            };
            centre + width * rng.sample::<f64, _>(rand_distr::StandardNormal)
        };
        let data = Observations::from_series((0..9000).map(value).collect::<Vec<_>>()).unwrap();
        let regimes = Gaussian::univariate(&[0.0, 4.0], &[1.0, 1.0]).unwrap();
        let pooled = Pooled::each(std::slice::from_ref(&regimes), &data).unwrap().remove(0);
        let features = pooled.features(&data, 3);
        let starts = Starts::new(&pooled, &data, &features, 3);
        let start = starts.residents(&regimes, &[6000.0, 3000.0]).unwrap().invade_burst().unwrap();
        let taken: Vec<usize> = (0..9000).filter(|&row| start.labels[row] == 2).collect();
        assert!(
            taken.len() == 32 && taken.iter().all(|row| (3000..3050).contains(row)),
            "{taken:?}"
        );
        assert!((start.family.mean(2, 0) - 1.0).abs() < 0.05);
    }
}
