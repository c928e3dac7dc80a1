//! Switching regressions beside statsmodels and dynamax, and what standard errors add to a fit.

use anyhow::{Result, ensure};
use evo_core::random::{Random, stream};
use evo_ecology::Mixture;
use evo_fit::prelude::*;
use evo_fit::{Model, Update};
use evo_hmm::{Hmm, Initial};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use super::hmm::{gaussian, size, sticky};
use super::{Bench, Case, Timing};

pub fn run(bench: &mut Bench) -> Result<()> {
    for (rows, varying) in [(500, false), (500, true), (50_000, false), (50_000, true)] {
        whole_fit(bench, rows, varying)?;
    }
    for (rows, columns, predictors, states) in
        [(100_000, 1, 3, 3), (50_000, 4, 8, 6), (1000, 2, 2, 2)]
    {
        em_step(bench, rows, columns, predictors, states)?;
    }
    for (rows, columns, types) in [(500, 1, 2), (2000, 4, 6), (100_000, 1, 4), (100_000, 4, 8)] {
        errors(bench, rows, columns, types)?;
    }
    Ok(())
}

fn predictors(count: usize) -> Vec<Predictor> {
    (0..count).map(|index| Predictor { index, centre: 0.0, reach: 4.0, shared: false }).collect()
}

/// Draws from the model at standard normal predictors, and also gives the rows with those as a peer's argument.
fn draw(
    bench: &Bench,
    model: &Hmm<Regression>,
    rows: usize,
    rng: &mut Random,
) -> Result<(Observations, Value)> {
    let row = |_| (0..model.predictors()).map(|_| rng.sample(StandardNormal)).collect();
    let schedule = Schedule { rows: (0..rows).map(row).collect(), lags: Vec::new() };
    let data = model.sample_scheduled(&[(rows, &schedule)], 0)?.observations;
    let cells = |row: usize| {
        (0..data.columns())
            .map(|column| data.column(column)[row])
            .chain(data.predictors_of(row))
            .collect::<Vec<_>>()
    };
    let array = bench.array(
        "rows",
        &[rows, data.columns() + data.predictors()],
        &(0..rows).flat_map(cells).collect::<Vec<_>>(),
    )?;
    Ok((data, array))
}

/// statsmodels makes one start, so evo is timed with one too, and with its default search.
fn whole_fit(bench: &mut Bench, rows: usize, varying: bool) -> Result<()> {
    let name = format!(
        "{rows} rows, 2 predictors, {} transitions: fit with errors",
        if varying { "varying" } else { "fixed" }
    );
    if !bench.wants(&name) {
        return Ok(());
    }
    let lines = Regression::new(
        Gaussian::univariate(&[0.0, 2.0], &[1.0, 0.5])?,
        predictors(2),
        vec![vec![vec![0.5, 1.0]], vec![vec![-0.5, 0.3]]],
    )?;
    let mut truth = Hmm::stationary(StochasticMatrix::new(&[[0.95, 0.05], [0.1, 0.9]])?, lines)?;
    if varying {
        truth = truth.with_predictors(
            predictors(1),
            vec![vec![vec![0.0], vec![0.8]], vec![vec![-0.5], vec![0.0]]],
        )?;
    }
    let (data, array) = draw(bench, &truth, rows, &mut stream(0, 0))?;
    let theirs = bench.peer("statsmodels", &json!({ "rows": array, "varying": varying }))?;
    // Under varying transitions its first state follows the first row's predictors, which a free one includes.
    let initial = if varying { Initial::Free } else { Initial::Stationary };
    for (starts, restarts) in [("default search", None), ("one start", Some(1))] {
        let options = FitOptions { restarts, ..FitOptions::default() };
        let fit = || {
            let all = Predictor::all(&data)?;
            let family = Regression::standard(Gaussian::standard(1, Covariance::Full)?, &all)?;
            let fit = Hmm::select_among(
                &data,
                &[family],
                &all[..usize::from(varying)],
                2..=2,
                initial,
                &options,
            )?
            .into_best();
            ensure!(
                Uncertainty::new(&fit.model, &data, &options)?.is_identified(),
                "{name} has no errors"
            );
            Ok(fit.log_likelihood)
        };
        let ours = Timing::of(fit, |log_likelihood| vec![log_likelihood])?;
        ensure!(
            theirs.iter().all(|theirs| ours.answer[0] > theirs.answer[0] - 1e-3),
            "{name}: statsmodels gets further"
        );
        let times: Vec<_> = theirs.iter().map(|theirs| ("statsmodels", theirs.seconds)).collect();
        bench.report(&format!("{name}, {starts}"), 20.0, ours.seconds, &times);
    }
    Ok(())
}

fn em_step(
    bench: &mut Bench,
    rows: usize,
    columns: usize,
    count: usize,
    states: usize,
) -> Result<()> {
    let name = format!("{rows} × {columns}, {count} predictors, {states} states: EM step");
    if !bench.wants(&name) {
        return Ok(());
    }
    let (size, rng) = (size(1, rows, columns, states), &mut stream(0, 0));
    let mut line = |_| (0..count).map(|_| rng.random_range(-1.0..1.0)).collect();
    let slopes = (0..states).map(|_| (0..columns).map(&mut line).collect()).collect();
    let model = sticky(
        size,
        Regression::new(gaussian(size, Covariance::Full, rng)?, predictors(count), slopes)?,
        rng,
    )?;
    let (data, array) = draw(bench, &model, rows, rng)?;
    let step = || {
        let mut next = model.clone();
        next.step(&data, &mut Update::new(&Frozen::default()))?;
        Ok(next)
    };
    let ours = Timing::of(step, |next| {
        [&next.transitions()[1][..], &next.family().coefficients().values()[1][0]].concat()
    })?;
    let arguments = json!({ "rows": array, "model": model });
    bench.compare(
        &Case {
            name: &name,
            target: 5.0,
            tolerance: 1e-4,
            peers: &[("dynamax", "dynamax")],
            arguments,
        },
        &ours,
    )?;
    Ok(())
}

/// The "peer" is our own default fit, which chooses the size and the shape. The errors may take a quarter of its time.
fn errors(bench: &mut Bench, rows: usize, columns: usize, types: usize) -> Result<()> {
    fn time<M: Model>(
        bench: &Bench,
        name: &str,
        data: &Observations,
        fit: impl Fn() -> evo_fit::Result<SizeChoice<M>>,
    ) -> Result<()> {
        let mut best = None;
        let whole = Timing::of(
            || Ok(fit()?),
            |choice| {
                best = Some(choice.into_best());
                Vec::new()
            },
        )?;
        let Some(best) = best else { return Ok(()) };
        let errors = Timing::of(
            || Ok(Uncertainty::new(&best.model, data, &FitOptions::default())?),
            |_| Vec::new(),
        )?;
        bench.report(
            &format!("{name}, {} parameters", best.parameters),
            4.0,
            errors.seconds,
            &[("the default fit", whole.seconds)],
        );
        Ok(())
    }
    let name = |kind: &str| format!("standard errors of {kind}, {rows} × {columns}");
    let (size, rng, options) =
        (size(1, rows, columns, types), &mut stream(1, 0), FitOptions::default());
    let family = gaussian(size, Covariance::Full, rng)?;
    let data = sticky(size, family, rng)?.sample(rows, 0)?.observations;
    let shapes =
        Covariance::unit_free(columns).iter().map(|&shape| Gaussian::standard(columns, shape));
    let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
    if bench.wants(&name("an HMM")) {
        time(bench, &name("an HMM"), &data, || {
            Hmm::select_among(&data, &shapes, &[], None, Initial::Free, &options)
        })?;
    }
    if bench.wants(&name("a mixture")) {
        time(bench, &name("a mixture"), &data, || {
            Mixture::select_among(&data, &shapes, &[], None, &options)
        })?;
    }
    Ok(())
}
