//! Mutation and fitness that depend on the environment are an HMM with predictors.

use anyhow::Result;
use evo_core::random::stream;
use evo_fit::BuiltIn;
use evo_fit::prelude::*;
use evo_hmm::Hmm;
use rand::RngExt;

use super::{Equivalence, random_simplex, random_stochastic, rows};
use crate::oracle::hmm::Paths;
use crate::oracle::regression as oracle;

const STATES: usize = 3;
const STEPS: usize = 8;

/// A family, and the oracle's density of a value in a state, given the predictor's distance from its centre.
type Case = (BuiltIn, Box<dyn Fn(usize, f64, f64) -> f64>);

const PREDICTOR: Predictor = Predictor { index: 0, centre: 0.5, reach: 2.0, shared: false };
const SLOPES: [f64; STATES] = [0.7, -0.4, 0.1];
const FIRST: [f64; STATES] = [0.6, 2.0, 4.5];
const SECOND: [f64; STATES] = [1.5, 0.4, 3.0];
const SHARES: [f64; STATES] = [0.15, 0.5, 0.7];

fn cases() -> Result<Vec<Case>> {
    let moved = |base: BuiltIn| {
        Regression::new(base, vec![PREDICTOR], SLOPES.map(|slope| vec![vec![slope]]).into())
    };
    let add = |k: usize, x: f64| FIRST[k] + SLOPES[k] * x;
    let times = |k: usize, x: f64| FIRST[k] * (SLOPES[k] * x).exp();
    let gaussian = Gaussian::univariate(&FIRST, &SECOND)?;
    let (gamma, poisson) =
        (moved(Gamma::new(SECOND, FIRST)?.into())?, moved(Poisson::new(FIRST)?.into())?);
    let symbols = SHARES.map(|p| [p, 0.2, 0.8 - p]);
    let by_symbol = SLOPES.map(|slope| vec![vec![0.3], vec![slope], vec![-slope]]);
    Ok(vec![
        (
            moved(gaussian.clone().into())?.into(),
            Box::new(move |k, x, y| oracle::normal(y, add(k, x), SECOND[k])),
        ),
        (
            moved(StudentT::new(gaussian, [3.0; STATES])?.into())?.into(),
            Box::new(move |k, x, y| oracle::student(y, add(k, x), SECOND[k], 3.0)),
        ),
        (
            moved(Lognormal::new(&FIRST, &SECOND)?.into())?.into(),
            Box::new(move |k, x, y| oracle::normal(y.ln(), add(k, x), SECOND[k]) / y),
        ),
        (
            PointMass::new(gamma, 0.0, SHARES)?.into(),
            Box::new(move |k, x, y| {
                if y == 0.0 {
                    SHARES[k]
                } else {
                    (1.0 - SHARES[k]) * oracle::gamma_density(y, SECOND[k], times(k, x))
                }
            }),
        ),
        (
            PointMass::new(poisson, 1.0, SHARES)?.into(),
            Box::new(move |k, x, y| {
                SHARES[k] * f64::from(y == 1.0)
                    + (1.0 - SHARES[k]) * oracle::poisson(y, times(k, x))
            }),
        ),
        (
            NegativeBinomial::new(FIRST, SECOND)?.into(),
            Box::new(|k, _, y| oracle::negative_binomial(y, FIRST[k], 1.0 / SECOND[k])),
        ),
        (
            moved(NegativeBinomial::new(FIRST, SECOND)?.into())?.into(),
            Box::new(move |k, x, y| oracle::negative_binomial(y, times(k, x), 1.0 / SECOND[k])),
        ),
        (Binomial::new(9, SHARES)?.into(), Box::new(|k, _, y| oracle::binomial(y, 9.0, SHARES[k]))),
        (
            moved(Binomial::new(9, SHARES)?.into())?.into(),
            Box::new(|k, x, y| {
                oracle::binomial(
                    y,
                    9.0,
                    oracle::logit(&[SHARES[k], 1.0 - SHARES[k]], &[SLOPES[k], 0.0], x)[0],
                )
            }),
        ),
        (
            Regression::new(Categorical::new(&symbols)?, vec![PREDICTOR], by_symbol.into())?.into(),
            Box::new(move |k, x, y| {
                oracle::logit(&symbols[k], &[0.3, SLOPES[k], -SLOPES[k]], x)[y as usize]
            }),
        ),
        (
            Beta::new(FIRST, SECOND)?.into(),
            Box::new(|k, _, y| oracle::beta(y, FIRST[k], SECOND[k])),
        ),
        (
            VonMises::new(FIRST, SECOND)?.into(),
            Box::new(|k, _, y| oracle::von_mises(y, FIRST[k], SECOND[k])),
        ),
    ])
}

/// A lognormal column and a Gaussian one that are correlated, with a cell missing from each.
fn joint_lognormal() -> Result<Equivalence> {
    let mut joint = Equivalence::new(
        "lognormal beside a Gaussian = its density × the other's given its log",
        "no correlation",
        1e-10,
    );
    let gaussian = Gaussian::new(evo_fit::Covariance::Full, &[[1.0, -2.0]], &[4.0, 1.2, 1.2, 1.0])?;
    let data = Observations::from_column_major(vec![7.0, 0.1, f64::NAN, -1.5, f64::NAN, 0.5], 2)?;
    let found = Lognormal::joint(gaussian, [true, false])?.log_likelihoods(&data)?;
    let first = |y: f64| oracle::normal(y.ln(), 1.0, 4.0) / y;
    let second = |y: f64| oracle::normal(y, -2.0, 1.0);
    let given_first = oracle::normal(-1.5, -2.0 + 0.3 * (7f64.ln() - 1.0), 1.0 - 0.3 * 1.2);
    joint
        .agree(found.as_slice(), &[first(7.0) * given_first, first(0.1), second(0.5)].map(f64::ln));
    joint.differ(&[found[0]], &[(first(7.0) * second(-1.5)).ln()]);
    Ok(joint)
}

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let late = "transitions of the row before";
    let mut families = Equivalence::new(
        "HMM evidence in each family, with predictors = sum over all paths",
        "states swapped",
        1e-10,
    );
    let mut growth = Equivalence::new(
        "growth under mutation that depends on the environment = HMM evidence = sum over all paths",
        late,
        1e-10,
    );
    let mut ancestry =
        Equivalence::new("smoothing and Viterbi with varying transitions = all paths", late, 1e-10);
    let mut unknown = Equivalence::new(
        "HMM with missing predictors = all paths and all the values that they take elsewhere",
        "predictors at their centre",
        1e-10,
    );
    let mut mixture = Equivalence::new(
        "mixture with predictors of its weights = sum over components",
        "weights at the centre",
        1e-10,
    );
    for (seed, (family, density)) in (0..).zip(cases()?) {
        let rng = &mut stream(seed, 0);
        let (initial, usual) =
            (random_simplex(STATES, rng)?, random_stochastic(STATES, STATES, rng)?);
        let slopes = [(); STATES].map(|()| [(); STATES].map(|()| rng.random_range(-1.0..1.0)));
        let nested = slopes.map(|row| Vec::from(row.map(|slope| vec![slope])));
        let family = Product::try_from(vec![family])?;
        let model = Hmm::new(initial.clone(), usual.clone(), family.clone())?
            .with_predictors(vec![PREDICTOR], nested.to_vec())?;
        let schedule = Schedule {
            rows: (0..STEPS).map(|_| vec![rng.random_range(-2.0..2.0)]).collect(),
            lags: Vec::new(),
        };
        let data = model.sample_scheduled(&[(STEPS, &schedule)], seed)?.observations;

        let x = |time: usize| data.predictor(0)[time] - PREDICTOR.centre;
        let fits = |order: [usize; STATES]| -> Vec<Vec<f64>> {
            (0..STEPS)
                .map(|time| order.map(|state| density(state, x(time), data.column(0)[time])).into())
                .collect()
        };
        let moves_at = |x: f64| {
            rows(&usual)
                .iter()
                .zip(&slopes)
                .map(|(row, slopes)| oracle::logit(row, slopes, x))
                .collect()
        };
        let into = |time: usize| moves_at(x(time));
        let likelihoods = fits([0, 1, 2]);
        let paths = Paths::varying(&initial, into, &likelihoods);
        let delayed = Paths::varying(&initial, |time| into(time - 1), &likelihoods);
        let evidence = [model.log_likelihood(&data)?];
        families.agree(&evidence, &[paths.evidence().ln()]);
        families
            .differ(&evidence, &[Paths::varying(&initial, into, &fits([1, 0, 2])).evidence().ln()]);

        let (mut population, mut log_growth) = (initial.to_log(), 0.0);
        for (time, fitness) in likelihoods.iter().enumerate() {
            if time > 0 {
                population.mutate(&*model.transitions_at(&schedule.rows[time])?)?;
            }
            log_growth +=
                population.reweight(&fitness.iter().map(|f| f.ln()).collect::<Vec<_>>())?;
        }
        growth.agree(&[log_growth; 2], &[evidence[0], paths.evidence().ln()]);
        growth.differ(&[log_growth], &[delayed.evidence().ln()]);

        let (smoothed, best) = (model.smoothed(&data)?, model.viterbi(&data)?);
        for time in 0..STEPS {
            ancestry.agree(&smoothed[time], &paths.marginal(time));
            ancestry.differ(&smoothed[time], &delayed.marginal(time));
        }
        ancestry.agree(
            &[best.log_probability, paths.weight(|path| path == best.states).ln()],
            &[paths.best().1.ln(); 2],
        );

        let (gaps, known) = ([3, 4], [1, 2, 5, 6, 7]);
        let filled = |values: [f64; 2]| {
            let at = |time: usize| {
                gaps.iter().position(|&gap| gap == time).map_or(x(time), |gap| values[gap])
            };
            Paths::varying(&initial, |time| moves_at(at(time)), &likelihoods).evidence()
        };
        let total: f64 = known.iter().flat_map(|&a| known.map(|b| filled([x(a), x(b)]))).sum();
        let found = [model.log_likelihood(&data.clone().with_unknown_steps(gaps.into())?)?];
        unknown.agree(&found, &[(total / known.len().pow(2) as f64).ln()]);
        unknown.differ(&found, &[filled([0.0; 2]).ln()]);

        let blend = evo_ecology::Mixture::new(usual[0].to_vec(), family)?
            .with_predictors(vec![PREDICTOR], nested[0].clone())?;
        let total = |x: &dyn Fn(usize) -> f64| -> f64 {
            let of_row = |time: usize| {
                oracle::logit(&usual[0], &slopes[0], x(time))
                    .iter()
                    .zip(&likelihoods[time])
                    .map(|(w, f)| w * f)
                    .sum()
            };
            (0..STEPS).map(of_row).map(f64::ln).sum()
        };
        mixture.agree(&[blend.log_likelihood(&data)?], &[total(&x)]);
        mixture.differ(&[blend.log_likelihood(&data)?], &[total(&|_| 0.0)]);
    }
    Ok(vec![families, joint_lognormal()?, growth, ancestry, unknown, mixture])
}
