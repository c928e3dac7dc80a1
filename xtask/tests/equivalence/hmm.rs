//! Mutation is a hidden Markov model.

use anyhow::Result;
use evo_core::fitness::Series;
use evo_core::random::stream;
use evo_hmm::{Categorical, FitOptions, Hmm, ReplicatorMutator};

use super::{Equivalence, random_simplex, random_stochastic};
use crate::oracle::hmm::Paths;

const STATES: usize = 3;
const STEPS: usize = 9;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut evidence = Equivalence::new(
        "growth of a mutating population = HMM evidence = sum over all paths",
        "matrix transposed",
        1e-12,
    );
    let mut prediction = Equivalence::new(
        "replicator-mutator = HMM prediction = sum over all paths",
        "filtered for predicted",
        1e-12,
    );
    let mut ancestry = Equivalence::new(
        "ancestry = smoothing = sum over all paths",
        "filtered for smoothed",
        1e-12,
    );
    let mut lineage = Equivalence::new(
        "most probable lineage = Viterbi = best of all paths",
        "best state at each step",
        1e-12,
    );
    let mut learning = Equivalence::new(
        "Baum-Welch = mutations counted over all paths",
        "matrix transposed",
        1e-12,
    );
    for seed in 0..8 {
        let rng = &mut stream(seed, 0);
        let (initial, transitions) =
            (random_simplex(STATES, rng)?, random_stochastic(STATES, STATES, rng)?);
        let symbols = random_stochastic(STATES, 4, rng)?;
        let model =
            Hmm::new(initial.clone(), transitions.clone(), Categorical::from(symbols.clone()))?;
        let data = model.sample(STEPS, seed)?.observations;
        let table = |entry: &dyn Fn(usize, usize) -> f64, rows: usize| -> Vec<Vec<f64>> {
            (0..rows).map(|row| (0..STATES).map(|state| entry(row, state)).collect()).collect()
        };
        let matrix = table(&|from, to| transitions[from][to], STATES);
        let likelihoods =
            table(&|time, state| symbols[state][data.column(0)[time] as usize], STEPS);
        let paths = Paths::new(&initial, &matrix, &likelihoods);
        let transposed =
            Paths::new(&initial, &table(&|from, to| transitions[to][from], STATES), &likelihoods);

        let (posterior, fitness) =
            (model.posterior(&data)?, Series::from_likelihood(model.family(), &data)?);
        let mut population = ReplicatorMutator::new(&initial, transitions)?;
        for time in 0..STEPS {
            let unseen = [&likelihoods[..time], &[vec![1.0; STATES]]].concat();
            let expected = Paths::new(&initial, &matrix, &unseen).marginal(time);
            prediction.agree(&population.frequencies(), &posterior.predicted[time]);
            prediction.agree(&posterior.predicted[time], &expected);
            prediction.differ(&posterior.filtered[time], &expected);
            ancestry.agree(&posterior.smoothed[time], &paths.marginal(time));
            ancestry.differ(&posterior.filtered[time], &paths.marginal(time));
            population.step(&fitness)?;
        }
        evidence.agree(
            &[population.log_evidence(), model.log_likelihood(&data)?],
            &[paths.evidence().ln(); 2],
        );
        evidence.differ(&[population.log_evidence()], &[transposed.evidence().ln()]);

        let (found, best) = (model.viterbi(&data)?, paths.best().1.ln());
        lineage.agree(
            &[found.log_probability, paths.weight(|path| path == found.states).ln()],
            &[best; 2],
        );
        let modes = posterior.smoothed.modes();
        lineage.differ(&[paths.weight(|path| path == modes).ln()], &[best]);

        let fitted = model.climb(&data, &FitOptions::steps(1))?.model;
        for (from, row) in fitted.transitions().rows().iter().enumerate() {
            learning.agree(row, &paths.destinations(from));
            learning.differ(row, &transposed.destinations(from));
        }
    }
    Ok(vec![evidence, prediction, ancestry, lineage, learning])
}
