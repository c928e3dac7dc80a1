//! Standard errors are those of a numerical Hessian of the oracle's likelihood, in the parameters as people read them.

use anyhow::{Context, Result};
use evo_core::random::stream;
use evo_ecology::Mixture;
use evo_fit::Model;
use evo_fit::prelude::*;
use evo_hmm::Hmm;
use evo_mls::Hierarchy;
use rand::RngExt;

use super::Equivalence;
use crate::oracle::regression as oracle;

const ROWS: usize = 600;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let mut rng = stream(0, 0);
    let x: Vec<f64> = (0..ROWS).map(|_| rng.random_range(-2.0..2.0)).collect();
    let schedule = Schedule { rows: x.iter().map(|&x| vec![x]).collect(), lags: Vec::new() };
    let predictor = vec![Predictor { index: 0, centre: 0.0, reach: 2.0, shared: false }];
    let pair = |p: f64| vec![1.0 - p, p];

    let lines = Regression::new(
        Gaussian::univariate(&[0.0, 2.0], &[1.0, 0.5])?,
        predictor.clone(),
        vec![vec![vec![0.5]], vec![vec![-0.3]]],
    )?;
    let moves = vec![vec![vec![0.0], vec![0.8]], vec![vec![-0.5], vec![0.0]]];
    let truth = Hmm::stationary(StochasticMatrix::new(&[[0.9, 0.1], [0.2, 0.8]])?, lines)?
        .with_predictors(predictor.clone(), moves)?;
    let data = truth.sample_scheduled(&[(ROWS, &schedule)], 0)?.observations;
    let read = |model: &Hmm<Regression>| {
        let (base, moves) = (model.family().base().gaussian()?, model.coefficients()?.values());
        let leaving = vec![
            model.transitions()[0][1],
            model.transitions()[1][0],
            moves[0][1][0],
            moves[1][0][0],
        ];
        Some(
            [
                leaving,
                base.means().concat(),
                model.family().coefficients().values().concat().concat(),
                base.covariances(),
            ]
            .concat(),
        )
    };
    let with_gaps = |claim, gaps: Vec<usize>| {
        compare(claim, &truth, &data.clone().with_unknown_steps(gaps.clone())?, read, |p| {
            let fits = |(y, x): (&f64, &f64)| {
                (0..2).map(|k| oracle::normal(*y, p[4 + k] + p[6 + k] * x, p[8 + k])).collect()
            };
            let own = |t: usize| {
                vec![
                    oracle::logit(&pair(p[0]), &[0.0, p[2]], x[t]),
                    oracle::logit(&pair(1.0 - p[1]), &[p[3], 0.0], x[t]),
                ]
            };
            let known: Vec<_> = (1..ROWS).filter(|t| !gaps.contains(t)).map(own).collect();
            let mean = |from: usize| {
                pair(known.iter().map(|matrix| matrix[from][1]).sum::<f64>() / known.len() as f64)
            };
            let marginal = vec![mean(0), mean(1)];
            let into = |t: usize| if gaps.contains(&t) { marginal.clone() } else { own(t) };
            oracle::log_evidence(
                &pair(p[0] / (p[0] + p[1])),
                into,
                &data.column(0).iter().zip(&x).map(fits).collect::<Vec<_>>(),
            )
        })
    };
    let chain =
        with_gaps("standard errors of an HMM with predictors = numerical Hessian", Vec::new())?;
    let gappy =
        with_gaps("the same where a third of its steps lack them", (1..ROWS).step_by(3).collect())?;

    let truth = Mixture::new([0.6, 0.4], NegativeBinomial::new([2.0, 20.0], [0.4, 0.1])?)?
        .with_predictors(predictor, vec![vec![0.0], vec![0.9]])?;
    let data = truth.sample_scheduled(ROWS, &schedule, 0)?.observations;
    let read = |model: &Mixture<NegativeBinomial>| {
        Some(
            [
                &[model.weights()[1], model.coefficients()?.values()[0][1][0]],
                model.family().rates(),
                model.family().dispersions(),
            ]
            .concat(),
        )
    };
    let mixture =
        compare("standard errors of a mixture = numerical Hessian", &truth, &data, read, |p| {
            let of_row = |(y, x): (&f64, &f64)| {
                let weights = oracle::logit(&pair(p[0]), &[0.0, p[1]], *x);
                (0..2)
                    .map(|k| weights[k] * oracle::negative_binomial(*y, p[2 + k], 1.0 / p[4 + k]))
                    .sum()
            };
            data.column(0).iter().zip(&x).map(of_row).map(f64::ln).sum()
        })?;

    let truth = Hierarchy::new(
        [0.4, 0.6],
        StochasticMatrix::new(&[[0.8, 0.2], [0.25, 0.75]])?,
        Poisson::new([1.0, 6.0])?,
    )?;
    let data = truth.sample(&[10; ROWS / 10], 0)?.observations;
    let read = |model: &Hierarchy<Poisson>| {
        Some(
            [
                &[model.weights()[1], model.compositions()[0][1], model.compositions()[1][1]],
                model.family().rates(),
            ]
            .concat(),
        )
    };
    let hierarchy =
        compare("standard errors of a hierarchy = numerical Hessian", &truth, &data, read, |p| {
            let of_row = |share: f64, y: f64| {
                (1.0 - share) * oracle::poisson(y, p[3]) + share * oracle::poisson(y, p[4])
            };
            let of_group = |rows: &[f64]| {
                (0..2)
                    .map(|c| {
                        pair(p[0])[c] * rows.iter().map(|&y| of_row(p[1 + c], y)).product::<f64>()
                    })
                    .sum()
            };
            data.column(0).chunks(10).map(of_group).map(f64::ln).sum()
        })?;
    Ok(vec![chain, gappy, mixture, hierarchy])
}

fn compare<M: Model>(
    claim: &'static str,
    truth: &M,
    data: &Observations,
    read: impl Fn(&M) -> Option<Vec<f64>> + Sync,
    log_likelihood: impl Fn(&[f64]) -> f64,
) -> Result<Equivalence> {
    let options = FitOptions::default();
    let fitted = evo_fit::climb(truth.clone(), data, &options)?.model;
    let plain = |model: &M| {
        Ok(read(model).into_iter().flatten().map(|value| (value, Bounds::None)).collect())
    };
    let ours = Uncertainty::new(&fitted, data, &options)?.infer(plain)?;
    let information =
        oracle::information(log_likelihood, &Vec::from_iter(ours.iter().map(|own| own.value)));
    let covariance =
        information.clone().try_inverse().context("the oracle's information is singular")?;
    let logs: Vec<f64> = ours.iter().map(|own| own.error.unwrap_or(f64::NAN).ln()).collect();
    let mut equivalence = Equivalence::new(claim, "other parameters known", 1e-3);
    equivalence.agree(&logs, covariance.map_diagonal(|variance| variance.ln() / 2.0).as_slice());
    equivalence.differ(&logs, information.map_diagonal(|own| -own.ln() / 2.0).as_slice());
    Ok(equivalence)
}
