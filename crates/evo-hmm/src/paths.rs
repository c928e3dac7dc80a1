//! Paths drawn from the posterior: filter forward, and sample backward.

use evo_core::random::{pick, stream};
use evo_core::simd::exp_in_place;
use evo_core::{Error, Likelihood, LogSimplex, Observations, Result, parallel};
use evo_fit::Sample;
use rand::RngExt;

use crate::Hmm;
use crate::engine::Chain;
use crate::posterior::{View, tabulate};

impl<F: Likelihood> Hmm<F> {
    /// Draws `count` paths of states, each through all the sequences, given the data.
    ///
    /// Read as evolution, each is the lineage of one individual picked from the last generation.
    pub fn sample_paths(
        &self,
        data: &Observations,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<usize>>> {
        Error::check_size(
            "states to sample (paths × rows)",
            count.saturating_mul(data.rows()),
            Sample::MAX_CELLS,
        )?;
        let chain = self.chain(data)?;
        let origins_of = |row: usize, state: usize| {
            if let (Some(unknown), [_]) = (&chain.unknown, data.unknown_steps(row..row + 1)) {
                return Ok(unknown.transitions.iter().map(|from| from[state]).collect());
            }
            let matrix = self.transitions_at(&data.predictors_of(row))?;
            Ok(matrix.rows().iter().map(|from| from[state]).collect())
        };
        sample_paths(&chain, &origins_of, count, seed)
    }
}

/// The transition from each state into one state at one row.
type Origins<'a> = dyn Fn(usize, usize) -> Result<Vec<f64>> + Sync + 'a;

fn sample_paths(
    chain: &Chain,
    origins_of: &Origins,
    count: usize,
    seed: u64,
) -> Result<Vec<Vec<usize>>> {
    let (states, logs) = (chain.states(), tabulate(chain, View::LogFiltered)?);
    let mut filtered = logs.as_slice().to_vec();
    exp_in_place(&mut filtered);
    let (origins, none) = (chain.transitions.to_matrix(), vec![1.0; states]);
    let draw = |index: usize| {
        let (mut rng, mut path, mut weights) =
            (stream(seed, index as u64), vec![0; chain.data.rows()], vec![0.0; states]);
        for rows in chain.data.sequences() {
            let mut driven;
            let mut into = &none[..];
            for row in rows.rev() {
                let parents = filtered[row * states..].iter().zip(into);
                weights
                    .iter_mut()
                    .zip(parents)
                    .for_each(|(weight, (share, transition))| *weight = share * transition);
                if weights.iter().sum::<f64>() < 1e-250 {
                    // The only possible parents are below the smallest float.
                    let logs: Vec<f64> = logs[row]
                        .iter()
                        .zip(into)
                        .map(|(log, transition)| log + transition.ln())
                        .collect();
                    weights = LogSimplex::from_log_weights(&logs)?.to_simplex().into();
                }
                path[row] = pick(&weights, rng.random::<f64>() * weights.iter().sum::<f64>());
                into = &origins.as_slice()[path[row] * states..][..states];
                if chain.coefficients.is_some() {
                    driven = origins_of(row, path[row])?;
                    into = &driven;
                }
            }
        }
        Ok(path)
    };
    parallel::map(0..count, draw).into_iter().collect()
}
