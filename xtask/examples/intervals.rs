//! How often the 95% intervals of HMMs, mixtures and hierarchies, and of forecasts, hold the truth.
//!
//! `cargo run --release -p xtask --example intervals [REPLICATES]`. Each fit climbs from the truth, so that its types
//! keep their names.

use evo_core::parallel;
use evo_ecology::Mixture;
use evo_fit::prelude::*;
use evo_fit::{BuiltIn, Lag, Model};
use evo_hmm::{ColumnForecast, ForecastOptions, Hmm};
use evo_mls::Hierarchy;
use rand::RngExt;

type Quantities = Vec<(f64, Bounds)>;

fn of_family(family: &Product) -> Result<Quantities> {
    let estimates = family.built_in()?.iter().flat_map(BuiltIn::estimates).collect::<Vec<_>>();
    Ok(estimates
        .iter()
        .flat_map(|all| all.values.iter().map(|&value| (value, all.bounds)))
        .collect())
}

fn shares(rows: &[Simplex]) -> Quantities {
    rows.iter().flat_map(|row| row.iter().map(|&p| (p, Bounds::Share))).collect()
}

fn slopes(coefficients: Option<&evo_fit::Coefficients>) -> Quantities {
    let all = coefficients.map_or_else(Vec::new, |all| all.values().concat().concat());
    all.into_iter().filter(|&slope| slope != 0.0).map(|slope| (slope, Bounds::None)).collect()
}

fn of_chain(model: &Hmm<Product>) -> Result<Quantities> {
    let stays = model.mean_stays().into_iter().map(|stay| (stay, Bounds::AboveOne)).collect();
    let long_run = shares(&[model.transitions().stationary()?]);
    Ok([
        shares(model.transitions().rows()),
        stays,
        long_run,
        slopes(model.coefficients()),
        of_family(model.family())?,
    ]
    .concat())
}

fn of_mixture(model: &Mixture<Product>) -> Result<Quantities> {
    Ok([
        shares(&[model.weights().clone()]),
        slopes(model.coefficients()),
        of_family(model.family())?,
    ]
    .concat())
}

fn report<M: Model>(
    name: &str,
    replicates: u64,
    truth: &M,
    draw: impl Fn(u64) -> Result<Observations> + Sync,
    read: fn(&M) -> Result<Quantities>,
) -> Result<()> {
    let (options, values) = (FitOptions::default(), read(truth)?);
    let runs = parallel::map(0..replicates, |seed| {
        let data = draw(seed)?;
        Uncertainty::new(&evo_fit::climb(truth.clone(), &data, &options)?.model, &data, &options)?
            .infer(read)
    });
    let runs: Vec<_> = runs.into_iter().collect::<Result<_>>()?;
    let coverage = |(place, &(value, _)): (usize, &(f64, Bounds))| {
        let intervals: Vec<_> = runs.iter().filter_map(|run| run[place].interval(0.95)).collect();
        // An interval of angles that passes π has its ends the other way round.
        let holds = |&&[low, high]: &&[f64; 2]| (low <= value) ^ (value <= high) ^ (low <= high);
        100.0 * intervals.iter().filter(holds).count() as f64 / intervals.len() as f64
    };
    let mut all: Vec<f64> = values.iter().enumerate().map(coverage).collect();
    all.sort_by(f64::total_cmp);
    let without = runs.iter().flatten().filter(|own| own.error.is_none()).count() as f64;
    let (mean, without) = (
        all.iter().sum::<f64>() / all.len() as f64,
        100.0 * without / (runs.len() * all.len()) as f64,
    );
    println!(
        "| {name} | {} | {mean:.1}% | {:.1}% to {:.1}% | {without:.1}% |",
        all.len(),
        all[0],
        all[all.len() - 1]
    );
    Ok(())
}

/// Fits the first `rows` steps, and forecasts the five after them.
fn report_forecasts(
    name: &str,
    replicates: u64,
    truth: &Hmm<Product>,
    schedule: &Schedule,
    rows: usize,
) -> Result<()> {
    const HORIZON: usize = 5;
    let options = FitOptions::default();
    let runs = parallel::map(0..replicates, |seed| {
        let all = truth.sample_scheduled(&[(rows + HORIZON, schedule)], seed)?.observations;
        let past = all.subsample(std::slice::from_ref(&(0..rows)))?;
        let fitted = truth.climb(&past, &options)?.model;
        let plausible = Uncertainty::new(&fitted, &past, &options)?.draw(50, seed);
        let schedules = &[Schedule { rows: vec![all.predictors_of(rows)], ..schedule.clone() }];
        let held = |plausible| -> Result<usize> {
            let steps = fitted.forecast_after(
                Some(&past),
                &ForecastOptions { horizon: HORIZON, level: 0.95, schedules, plausible, seed },
            )?;
            let pairs = steps[0].iter().zip(&all.column(0)[rows..]);
            Ok(pairs.filter(|(step, y)| matches!(step.columns[0], ColumnForecast::Number { interval: [low, high], .. } if (low..=high).contains(y))).count())
        };
        Ok([held(&[])?, held(&plausible)?])
    });
    let runs: Vec<_> = runs.into_iter().collect::<Result<_>>()?;
    let [known, uncertain] = [0, 1].map(|at| {
        100.0 * runs.iter().map(|run| run[at]).sum::<usize>() as f64 / (runs.len() * HORIZON) as f64
    });
    println!("| {name} | {known:.1}% | {uncertain:.1}% |");
    Ok(())
}

fn main() -> Result<()> {
    let replicates = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(1000);
    let product = |blocks: Vec<BuiltIn>| Product::try_from(blocks);
    let sticky = || StochasticMatrix::new(&[[0.9, 0.1], [0.2, 0.8]]);
    let x = || vec![Predictor { index: 0, centre: 0.0, reach: 2.0, shared: false }];
    let lines = |base: BuiltIn, [a, b]: [f64; 2]| {
        Regression::new(base, x(), vec![vec![vec![a]], vec![vec![b]]]).map(BuiltIn::from)
    };
    let mut rng = random::stream(0, 0);
    let given = Schedule {
        rows: (0..1000).map(|_| vec![rng.random_range(-2.0..2.0)]).collect(),
        lags: Vec::new(),
    };
    let lagged = Schedule {
        rows: vec![vec![0.0]],
        lags: vec![Lag { predictor: 0, column: 0, steps: 1, symbol: None }],
    };
    let levels = Gaussian::univariate(&[0.0, 3.0], &[1.0, 2.0])?;

    println!(
        "| Model | Quantities | Mean coverage | Range | Without an interval |\n|---|---|---|---|---|"
    );
    let plain = Hmm::stationary(sticky()?, product(vec![levels.clone().into()])?)?;
    report(
        "Gaussian HMM, 500 steps",
        replicates,
        &plain,
        |seed| Ok(plain.sample(500, seed)?.observations),
        of_chain,
    )?;
    let switching = Hmm::stationary(sticky()?, product(vec![lines(levels.into(), [0.7, 0.2])?])?)?;
    report(
        "Switching autoregression, 500 steps",
        replicates,
        &switching,
        |seed| Ok(switching.sample_scheduled(&[(500, &lagged)], seed)?.observations),
        of_chain,
    )?;
    let steps = PointMass::new(Gamma::new([1.5, 3.0], [0.2, 1.0])?, 0.0, [0.1, 0.05])?;
    let track = Hmm::stationary(
        sticky()?,
        product(vec![steps.into(), VonMises::new([3.1, 0.0], [0.8, 2.0])?.into()])?,
    )?;
    let track = track
        .with_predictors(x(), vec![vec![vec![0.0], vec![0.6]], vec![vec![-0.4], vec![0.0]]])?;
    report(
        "Track with zeros and a state predictor, 1,000 steps",
        replicates,
        &track,
        |seed| Ok(track.sample_scheduled(&[(1000, &given)], seed)?.observations),
        of_chain,
    )?;
    let counts = lines(NegativeBinomial::new([3.0, 25.0], [0.3, 0.1])?.into(), [0.3, -0.2])?;
    let experts = Mixture::new(
        [0.6, 0.4],
        product(vec![counts, Beta::new([2.0, 5.0], [4.0, 2.0])?.into()])?,
    )?
    .with_predictors(x(), vec![vec![0.0], vec![0.7]])?;
    report(
        "Negative binomial regressions and a beta, 1,000 rows",
        replicates,
        &experts,
        |seed| Ok(experts.sample_scheduled(1000, &given, seed)?.observations),
        of_mixture,
    )?;
    let answers = [0.1, 0.2, 0.25, 0.15, 0.3]
        .map(|p| Categorical::new(&[[p, 1.0 - p], [0.95 - p, 0.05 + p]]).map(BuiltIn::from));
    let classes =
        Mixture::new([0.65, 0.35], product(answers.into_iter().collect::<Result<_>>()?)?)?;
    report(
        "Latent classes, 500 rows",
        replicates,
        &classes,
        |seed| Ok(classes.sample(500, seed)?.observations),
        of_mixture,
    )?;
    let pupils = product(vec![
        Lognormal::new(&[0.0, 1.5], &[0.3, 0.2])?.into(),
        Binomial::new(10, [0.3, 0.6])?.into(),
    ])?;
    let schools =
        Hierarchy::new([0.4, 0.6], StochasticMatrix::new(&[[0.8, 0.2], [0.25, 0.75]])?, pupils)?;
    report(
        "Hierarchy, 80 groups of 12",
        replicates,
        &schools,
        |seed| Ok(schools.sample(&[12; 80], seed)?.observations),
        |model| {
            Ok([
                shares(&[model.weights().clone()]),
                shares(model.compositions().rows()),
                of_family(model.family())?,
            ]
            .concat())
        },
    )?;

    println!(
        "\n| Forecast of five steps | Parameters taken as known | With their uncertainty |\n|---|---|---|"
    );
    report_forecasts("Gaussian HMM, after 60 steps", replicates, &plain, &Schedule::default(), 60)?;
    report_forecasts(
        "Switching autoregression, after 100 steps",
        replicates / 4,
        &switching,
        &lagged,
        100,
    )
}
