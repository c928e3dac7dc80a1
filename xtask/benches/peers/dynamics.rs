//! Trajectories against nashpy, imitation and stationary distributions against egttools, and drift against numpy.

use anyhow::{Context, Result, ensure};
use evo_core::random::stream;
use evo_core::{parallel, simd};
use evo_selection::{
    Constant, Drift, FinitePopulation, Flow, FlowOptions, Forces, Order, Payoff, Process,
    Replicates, Replicator, Simplex, StochasticMatrix,
};
use rand::RngExt;
use serde_json::json;

use super::{Bench, Case, Timing};
use xtask::largest_difference;

pub(super) const MUTATION_RATE: f64 = 0.01;

pub fn run(bench: &mut Bench) -> Result<()> {
    let cycle = Payoff::new(&[[0.0, -1.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 1.0, 0.0]])?;
    continuous(bench, &cycle, 1000.0)?;
    for types in [20, 100] {
        continuous(bench, &zero_sum(types)?, 100.0)?;
    }
    for types in [4, 100, 1000] {
        discrete(bench, types)?;
    }
    for types in [2, 3, 10] {
        imitation(bench, types)?;
    }
    for (types, size) in [(2, 100), (3, 30), (3, 100), (5, 12)] {
        stationary(bench, types, size)?;
    }
    for types in [3, 16] {
        rare_mutation(bench, types)?;
    }
    for (types, replicates) in [(2, 10_000), (4, 1000), (100, 200), (2000, 16)] {
        wright_fisher(bench, types, replicates, false)?;
    }
    wright_fisher(bench, 4, 1000, true)
}

pub(super) fn random_rows(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    let mut rng = stream(1, 0);
    (0..rows).map(|_| (0..columns).map(|_| rng.random()).collect()).collect()
}

fn zero_sum(types: usize) -> Result<Payoff> {
    let rows = random_rows(types, types);
    let row = |i: usize| (0..types).map(|j| 3.0 * (rows[i][j] - rows[j][i])).collect();
    Ok(Payoff::new(&(0..types).map(row).collect::<Vec<Vec<f64>>>())?)
}

/// A game in which each type does worst against itself, so that all of them last.
fn coexistence(types: usize) -> Result<Payoff> {
    let mut rows = random_rows(types, types);
    (0..types).for_each(|own| rows[own][own] -= types as f64);
    Ok(Payoff::new(&rows)?.exponential(1.0)?)
}

pub(super) fn uniform_mutation(types: usize) -> Result<StochasticMatrix> {
    let mut rows = vec![vec![MUTATION_RATE / (types - 1) as f64; types]; types];
    (0..types).for_each(|own| rows[own][own] = 1.0 - MUTATION_RATE);
    Ok(StochasticMatrix::new(&rows)?)
}

pub(super) fn imitating(size: usize) -> Drift {
    Drift { size, process: Process::Imitation, ..Drift::default() }
}

/// nashpy has no tolerance to set, so evo runs at the loosest one that is at least as accurate.
fn continuous(bench: &mut Bench, payoff: &Payoff, duration: f64) -> Result<()> {
    let types = payoff.rows().len();
    let name = format!("Continuous replicator, {types} types, to time {duration}, equal error");
    if !bench.wants(&name) {
        return Ok(());
    }
    let initial = Simplex::from_weights(
        (0..types).map(|index| 2.0 + (index % 3) as f64).collect::<Vec<_>>(),
    )?;
    let run = |tolerance| {
        Flow::game(payoff).run(&initial, &FlowOptions { duration, intervals: 1000, tolerance })
    };
    let flat = |run: evo_selection::Trajectory| run.frequencies().flatten().copied().collect();
    let reference: Vec<f64> = flat(run(1e-14)?);
    let arguments = json!({ "payoff": payoff.rows(), "initial": initial, "duration": duration });
    let theirs = bench.peer("nashpy_trajectory", &arguments)?;
    let allowed =
        theirs.as_ref().map_or(1e-6, |theirs| largest_difference(&theirs.answer, &reference));
    ensure!(allowed < 1e-2, "{name}: nashpy differs from evo by {allowed}");
    let is_enough = |&tolerance: &f64| {
        run(tolerance).is_ok_and(|run| largest_difference(&flat(run), &reference) <= allowed)
    };
    let tolerance = (8..27).map(|half| 10f64.powf(f64::from(half) / -2.0)).find(is_enough);
    let tolerance = tolerance.context("evo is never as accurate as nashpy")?;
    let ours = Timing::of(|| Ok(run(tolerance)?), flat)?;
    let peers: Vec<_> = theirs.iter().map(|theirs| ("nashpy", theirs.seconds)).collect();
    bench.report(&format!("{name} {allowed:.0e}"), 20.0, ours.seconds, &peers);
    Ok(())
}

fn discrete(bench: &mut Bench, types: usize) -> Result<()> {
    let name = &format!("Discrete replicator, a game of {types} types, 1,000 generations");
    if !bench.wants(name) {
        return Ok(());
    }
    let (payoff, initial) = (Payoff::new(&random_rows(types, types))?, Simplex::uniform(types)?);
    let ours =
        Timing::of(|| Ok(Replicator::new(&payoff, &initial)?.run(1000)?), |run| run.last().into())?;
    let arguments =
        json!({ "payoff": bench.array("payoff", &[types, types], &payoff.rows().concat())? });
    let peers = &[("numpy_replicator", "numpy")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-9, peers, arguments }, &ours)?;
    if types >= 1000 {
        let matrix = payoff.rows().concat();
        let parts = || matrix.chunks(matrix.len().div_ceil(rayon::current_num_threads()));
        let read = |part: &[f64]| (0..1000).map(|_| simd::dot(part, part)).sum::<f64>();
        let limit = Timing::of(|| Ok(parallel::map(parts(), read)), |sums| sums)?;
        bench.report("The caches' limit: reading that matrix 1,000 times", 2.0, limit.seconds, &[]);
    }
    Ok(())
}

fn imitation(bench: &mut Bench, types: usize) -> Result<()> {
    const SIZE: usize = 1000;
    let name = &format!("A million imitation steps, {types} types, {SIZE} individuals");
    if !bench.wants(name) {
        return Ok(());
    }
    let (payoff, mutation) = (coexistence(types)?, uniform_mutation(types)?);
    let model = Forces::new(&payoff).with_mutation(&mutation, Order::SelectFirst);
    let population = FinitePopulation::new(model, types, imitating(SIZE))?;
    let options = Replicates { count: 1, generations: 1_000_000 / SIZE, ..Replicates::default() };
    let mut counts = vec![10.0; types];
    counts[0] = (SIZE - 10 * (types - 1)) as f64;
    let initial = Simplex::from_weights(counts.clone())?;
    let ours =
        Timing::of(|| Ok(population.simulate(&initial, &options)?.finish()?), |last| last.mean)?;
    let arguments = json!({ "payoff": payoff.rows(), "counts": counts, "rate": MUTATION_RATE });
    let peers = &[("egttools_imitation", "egttools")];
    bench.compare(&Case { name, target: 10.0, tolerance: 0.12, peers, arguments }, &ours).map(drop)
}

fn stationary(bench: &mut Bench, types: usize, size: usize) -> Result<()> {
    let name = &format!("Stationary distribution, {types} types, {size} individuals");
    if !bench.wants(name) {
        return Ok(());
    }
    let (payoff, mutation) = (Payoff::new(&random_rows(types, types))?, uniform_mutation(types)?);
    let model = Forces::new(&payoff).with_mutation(&mutation, Order::SelectFirst);
    let population = FinitePopulation::new(model, types, imitating(size))?;
    let ours = Timing::of(|| Ok(population.stationary()?.mean()?), Vec::from)?;
    let arguments = json!({ "payoff": payoff.rows(), "size": size, "rate": MUTATION_RATE });
    let peers = [("egttools_sparse", "egttools with SuperLU"), ("egttools_stationary", "egttools")];
    // On its own, egttools takes every eigenvector of the dense matrix, which soon takes minutes.
    let peers = &peers[..if population.stationary()?.compositions().len() < 1000 { 2 } else { 1 }];
    bench.compare(&Case { name, target: 10.0, tolerance: 1e-7, peers, arguments }, &ours).map(drop)
}

fn rare_mutation(bench: &mut Bench, types: usize) -> Result<()> {
    let name =
        &format!("Stationary distribution under rare mutation, {types} types, 100 individuals");
    if !bench.wants(name) {
        return Ok(());
    }
    let payoff = Payoff::new(&random_rows(types, types))?.exponential(0.1)?;
    let population = FinitePopulation::new(&payoff, types, imitating(100))?;
    let ours = Timing::of(|| Ok(population.rare_mutation()?), |logs| logs.to_simplex().into())?;
    let arguments = json!({ "payoff": payoff.rows(), "size": 100, "intensity": 0.1 });
    let peers = &[("egttools_rare_mutation", "egttools")];
    bench.compare(&Case { name, target: 10.0, tolerance: 1e-7, peers, arguments }, &ours).map(drop)
}

fn wright_fisher(bench: &mut Bench, types: usize, count: usize, bands: bool) -> Result<()> {
    let summary = if bands { ", with quantiles of each" } else { "" };
    let name =
        &format!("Wright-Fisher, {types} types, {count} replicates, 100 generations{summary}");
    if !bench.wants(name) {
        return Ok(());
    }
    let size = 1000 * types;
    let values: Vec<f64> =
        random_rows(1, types)[0].iter().map(|value| 1.0 + 0.03 * value).collect();
    let fitness = Constant::new(values.clone())?;
    let mutation = (types <= 100).then(|| uniform_mutation(types)).transpose()?;
    let alone = Forces::new(&fitness);
    let model =
        mutation.as_ref().map_or(alone, |matrix| alone.with_mutation(matrix, Order::SelectFirst));
    let population = FinitePopulation::new(model, types, Drift { size, ..Drift::default() })?;
    let options = Replicates { count, every: if bands { 1 } else { 100 }, ..Replicates::default() };
    let initial = Simplex::uniform(types)?;
    let ours = Timing::of(
        || Ok(population.simulate(&initial, &options)?.last().context("no census")??),
        |last| last.mean,
    )?;
    let arguments = json!({
        "fitness": values, "mutation": mutation, "size": size, "replicates": count, "bands": bands,
    });
    let (peers, tolerance) =
        (&[("numpy_wright_fisher", "numpy")], 3.0 / (types as f64 * (count as f64).sqrt()));
    bench.compare(&Case { name, target: 3.0, tolerance, peers, arguments }, &ours).map(drop)
}
