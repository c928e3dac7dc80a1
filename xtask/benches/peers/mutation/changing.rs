//! Populations that follow a changing environment.

use anyhow::Result;
use evo_core::fitness::Series;
use evo_core::random::{Random, stream};
use evo_core::{Mutation, Order, Simplex};
use evo_hmm::mechanism::{Stepwise, Uniform, dense};
use evo_hmm::nested::{Grid, Nested, Particles};
use evo_hmm::{Evolution, RateRange, ReplicatorMutator};
use rand::RngExt;
use serde_json::{Value, json};

use crate::{Bench, Case, Timing};

type Job = fn(&mut Bench, &str) -> Result<()>;

const LOW: f64 = 1e-3;
const HIGH: f64 = 0.5;

pub fn run(bench: &mut Bench) -> Result<()> {
    let jobs: [(&str, Job); 5] = [
        ("20,000 observations one at a time, 2 types", |bench, name| one_at_a_time(bench, name, 2)),
        ("20,000 observations one at a time, 8 types", |bench, name| one_at_a_time(bench, name, 8)),
        ("Fit of a rate, 100,000 generations", fit),
        ("Nested grid of 25, 10,000 generations", grid),
        ("Nested particles, 2,000 for 500 generations", particles),
    ];
    jobs.into_iter()
        .try_for_each(|(name, job)| if bench.wants(name) { job(bench, name) } else { Ok(()) })
}

/// One type at a time tends to be the fittest.
fn environment(bench: &Bench, generations: usize, types: usize) -> Result<(Series, Value)> {
    let (mut rng, mut best, change) = (stream(2, 0), 0, Uniform::new(types, 0.05)?);
    let mut row = || {
        best = change.mutant(best, &mut rng);
        (0..types).map(|index| rng.random_range(0.1..1.0) + f64::from(index == best)).collect()
    };
    let rows: Vec<Vec<f64>> = (0..generations).map(|_| row()).collect();
    Ok((Series::new(&rows)?, bench.array("fitness", &[generations, types], &rows.concat())?))
}

fn matrix(bench: &Bench, mutation: &impl Mutation) -> Result<Value> {
    let entries: Vec<f64> = dense(mutation)?.rows().iter().flat_map(|row| row.to_vec()).collect();
    bench.array("matrix", &[mutation.types(); 2], &entries)
}

fn one_at_a_time(bench: &mut Bench, name: &str, types: usize) -> Result<()> {
    let (series, fitness) = environment(bench, 20_000, types)?;
    let mutation = dense(&Uniform::new(types, 0.05)?)?;
    let work = || {
        let mut population = ReplicatorMutator::new(&Simplex::uniform(types)?, &mutation)?;
        series.logs().try_for_each(|row| population.observe(row).map(drop))?;
        Ok(population.log_evidence())
    };
    let ours = Timing::of(work, |log_evidence| vec![log_evidence])?;
    let arguments = json!({ "fitness": fitness, "matrix": matrix(bench, &mutation)? });
    let peers = &[("stream", "numpy")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-10, peers, arguments }, &ours).map(drop)
}

fn fit(bench: &mut Bench, name: &str) -> Result<()> {
    let generations = 100_000;
    let ((series, fitness), initial) = (environment(bench, generations, 2)?, &Simplex::uniform(2)?);
    let mutation = &Uniform::new(2, 0.0)?;
    let run =
        Evolution { initial, fitness: &series, mutation, order: Order::SelectFirst, generations };
    let ours = Timing::of(
        || Ok(run.fit_rate(RateRange::new(1e-6, HIGH)?, |rate| Uniform::new(2, rate))?),
        |fit| [Some(fit.rate), fit.interval[0], fit.interval[1]].into_iter().flatten().collect(),
    )?;
    let (arguments, peers) = (json!({ "fitness": fitness }), &[("fit_rate", "hmmlearn + scipy")]);
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-6, peers, arguments }, &ours).map(drop)
}

fn live(mut population: impl Nested, series: &Series) -> Result<f64> {
    series.logs().map(|_| Ok(population.step(series)?)).sum()
}

fn grid(bench: &mut Bench, name: &str) -> Result<()> {
    let (series, fitness) = environment(bench, 10_000, 2)?;
    let (rates, variation) = (RateRange::new(LOW, HIGH)?.grid(25)?, Stepwise::new(25, 0.1)?);
    let work = || {
        let mechanisms =
            rates.iter().map(|&rate| Uniform::new(2, rate)).collect::<Result<_, _>>()?;
        let (initial, weights) = (Simplex::uniform(2)?, Simplex::uniform(25)?);
        live(Grid::new(&initial, mechanisms, &weights, &variation, Order::SelectFirst)?, &series)
    };
    let ours = Timing::of(work, |log_evidence| vec![log_evidence])?;
    let (rates, variation) = (bench.array("rates", &[25], &rates)?, matrix(bench, &variation)?);
    let arguments = json!({ "fitness": fitness, "rates": rates, "variation": variation });
    let peers = &[("nested_grid", "numpy")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-10, peers, arguments }, &ours).map(drop)
}

fn particles(bench: &mut Bench, name: &str) -> Result<()> {
    let (series, fitness) = environment(bench, 500, 2)?;
    let (count, size, range) = (2000, 0.1, RateRange::new(LOW, HIGH)?);
    let work = || {
        let mut rng = stream(3, 0);
        let rates = range.sample(count, &mut rng)?;
        let mechanism = |&rate: &f64| Uniform::new(2, rate);
        let vary = |&rate: &f64, rng: &mut Random| range.jitter(rate, size, rng);
        live(
            Particles::new(&Simplex::uniform(2)?, rates, mechanism, vary, Order::SelectFirst, rng)?,
            &series,
        )
    };
    let ours = Timing::of(work, |log_evidence| vec![log_evidence])?;
    let arguments =
        json!({ "fitness": fitness, "count": count, "jitter": size, "low": LOW, "high": HIGH });
    // The two sides draw different random numbers.
    let peers = &[("nested_particles", "numpy")];
    bench.compare(&Case { name, target: 2.0, tolerance: 5e-3, peers, arguments }, &ours).map(drop)
}
