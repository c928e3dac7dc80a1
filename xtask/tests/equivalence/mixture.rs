//! A mixture is a hidden Markov model that forgets at once.

use anyhow::Result;
use evo_core::StochasticMatrix;
use evo_core::random::stream;
use evo_ecology::{FitOptions, Gaussian, Mixture};
use evo_hmm::Hmm;
use rand::RngExt;

use super::{Equivalence, random_simplex, random_stochastic};
use crate::oracle::community::Normals;

const ROWS: usize = 3000;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut forgetful = Equivalence::new(
        "mixture = HMM whose rows are all equal = textbook EM",
        "unequal rows",
        1e-11,
    );
    for seed in 0..5 {
        let rng = &mut stream(seed, 0);
        let weights = random_simplex(3, rng)?;
        let [means, variances] = [-3.0..3.0, 0.5..2.0]
            .map(|range| (0..3).map(|_| rng.random_range(range.clone())).collect::<Vec<_>>());
        let family = Gaussian::univariate(&means, &variances)?;
        let mixture = Mixture::new(weights.clone(), family.clone())?;
        let data = mixture.sample(ROWS, seed)?.observations;

        // Each side gives its mean log likelihood, and the means and variances after one step.
        let summary = |total: f64, next: &Gaussian| {
            [vec![total / ROWS as f64], next.means().concat(), next.covariances()].concat()
        };
        let of_chain = |transitions| -> Result<Vec<f64>> {
            let chain = Hmm::new(weights.clone(), transitions, family.clone())?;
            Ok(summary(
                chain.log_likelihood(&data)?,
                chain.climb(&data, &FitOptions::steps(1))?.model.family(),
            ))
        };
        let found = summary(
            mixture.log_likelihood(&data)?,
            mixture.climb(&data, &FitOptions::steps(1))?.model.family(),
        );
        let (textbook, masses) =
            (Normals { weights: weights.to_vec(), means, variances }, [1.0 / ROWS as f64; ROWS]);
        let next = textbook.em_step(data.column(0), &masses);
        forgetful.agree(
            &found,
            &[
                vec![textbook.mean_log_likelihood(data.column(0), &masses)],
                next.means,
                next.variances,
            ]
            .concat(),
        );
        forgetful
            .agree(&found, &of_chain(StochasticMatrix::from_simplices(vec![weights.clone(); 3])?)?);
        forgetful.differ(&found, &of_chain(random_stochastic(3, 3, rng)?)?);
    }
    Ok(vec![forgetful])
}
