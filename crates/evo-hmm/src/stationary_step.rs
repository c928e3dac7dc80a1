//! The M step of the transitions when the first state is drawn from their long-run distribution δ.
//!
//! It maximizes Σ nᵢⱼ ln Kᵢⱼ + Σ fᵢ ln δᵢ(K), which has no closed form. Normalizing the counts n alone, as is often
//! done, stops short of the maximum.

use evo_core::{Result, Simplex, StochasticMatrix};
use nalgebra::{DMatrix, DVector};

const MAX_ROUNDS: usize = 10;
const MAX_HALVINGS: i32 = 20;

/// Returns transitions that are no worse than the present ones. `counts` lie row after row.
pub fn maximize(
    transitions: &StochasticMatrix,
    counts: &[f64],
    first_states: &[f64],
) -> Result<StochasticMatrix> {
    let score = |candidate: &StochasticMatrix| {
        let Ok(long_run) = candidate.stationary() else { return f64::NEG_INFINITY };
        let probabilities =
            candidate.rows().iter().flat_map(|row| row.iter()).chain(long_run.iter());
        let counted = counts
            .iter()
            .chain(first_states)
            .zip(probabilities)
            .filter(|&(&count, _)| count > 1e-200);
        counted.map(|(count, p)| count * p.ln()).sum()
    };
    let mut best = (score(transitions), transitions.clone());
    for _ in 0..MAX_ROUNDS {
        let Some(target) = proposal(&best.1, counts, first_states) else { break };
        let candidates = (0..MAX_HALVINGS)
            .filter_map(|halvings| blend(&best.1, &target, 0.5f64.powi(halvings)).ok());
        let Some(better) =
            candidates.map(|matrix| (score(&matrix), matrix)).find(|(value, _)| *value >= best.0)
        else {
            break;
        };
        let gain = better.0 - std::mem::replace(&mut best, better).0;
        if gain < 1e-9 {
            break;
        }
    }
    Ok(best.1)
}

/// The counts, plus the pull of the first states on each entry. At the maximum this gives back the same rows.
fn proposal(
    transitions: &StochasticMatrix,
    counts: &[f64],
    first_states: &[f64],
) -> Option<Vec<Simplex>> {
    let (states, pulls) = (first_states.len(), pull_of_first_states(transitions, first_states)?);
    let row = |(old, (counts, pulls)): (&Simplex, (&[f64], &[f64]))| {
        let weights: Vec<f64> =
            counts.iter().zip(pulls).map(|(count, pull)| count + pull).collect();
        Simplex::from_weights(weights).unwrap_or_else(|_| old.clone())
    };
    Some(
        transitions
            .rows()
            .iter()
            .zip(counts.chunks(states).zip(pulls.chunks(states)))
            .map(row)
            .collect(),
    )
}

/// Counts of transitions, row after row, that have the gradient which the first states give.
pub fn pull_of_first_states(
    transitions: &StochasticMatrix,
    first_states: &[f64],
) -> Option<Vec<f64>> {
    let (states, long_run) = (first_states.len(), transitions.stationary().ok()?);
    // dδ = δ dK Z, with Kemeny and Snell's fundamental matrix Z = (I − K + 1δ)⁻¹.
    let system = DMatrix::from_fn(states, states, |i, j| {
        f64::from(i == j) - transitions[i][j] + long_run[j]
    });
    let slopes = DVector::from_fn(states, |i, _| {
        if long_run[i] > 0.0 { first_states[i] / long_run[i] } else { 0.0 }
    });
    let pulls = system.lu().solve(&slopes)?;
    let least = pulls.min();
    let entry =
        |from: usize, to: usize| transitions[from][to] * long_run[from] * (pulls[to] - least);
    Some((0..states * states).map(|at| entry(at / states, at % states)).collect())
}

fn blend(from: &StochasticMatrix, to: &[Simplex], share: f64) -> Result<StochasticMatrix> {
    let row = |(from, to): (&Simplex, &Simplex)| {
        Simplex::from_weights(
            from.iter()
                .zip(to.iter())
                .map(|(a, b)| (1.0 - share) * a + share * b)
                .collect::<Vec<_>>(),
        )
    };
    StochasticMatrix::from_simplices(from.rows().iter().zip(to).map(row).collect::<Result<_>>()?)
}
