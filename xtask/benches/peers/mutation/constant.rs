//! Generations and equilibria on a fixed landscape.

use anyhow::Result;
use evo_core::fitness::Constant;
use evo_core::random::stream;
use evo_core::{Mutation, Order, Simplex};
use evo_hmm::mechanism::{HammingClasses, Sites, Stepwise};
use evo_hmm::{Evolution, Genome, Quasispecies, RateRange};
use rand::RngExt;
use serde_json::json;

use crate::{Bench, Case, Timing};

type Peers = &'static [(&'static str, &'static str)];

const RATE: f64 = 0.01;

pub fn run(bench: &mut Bench) -> Result<()> {
    let flips: Peers =
        &[("sites_in_place", "numpy in place"), ("sites_by_products", "numpy matmul")];
    generations(bench, "10 generations, 20 sites", &Sites::new(20, RATE)?, 10, 5.0, flips)?;
    generations(bench, "1,000 generations, 11 sites", &Sites::new(11, RATE)?, 1000, 2.0, flips)?;
    let ladder = Stepwise::new(10_000, RATE)?;
    generations(
        bench,
        "200 generations, ladder of 10,000",
        &ladder,
        200,
        2.0,
        &[("ladder", "scipy.sparse")],
    )?;
    equilibrium(bench, 12, 20.0, &[("eigs_on_matrix", "scipy eigs on the matrix")])?;
    equilibrium(bench, 17, 2.0, &[("eigs_on_operator", "scipy eigs, factorised")])?;
    sweep(bench)
}

/// A master on a rugged plain.
fn landscape(types: usize) -> Vec<f64> {
    let mut rng = stream(1, 0);
    (0..types).map(|index| if index == 0 { 2.0 } else { rng.random_range(0.5..1.5) }).collect()
}

fn generations(
    bench: &mut Bench,
    name: &str,
    mutation: &dyn Mutation,
    generations: usize,
    target: f64,
    peers: Peers,
) -> Result<()> {
    if !bench.wants(name) {
        return Ok(());
    }
    let values = landscape(mutation.types());
    let (initial, fitness) = (&Simplex::uniform(values.len())?, &Constant::new(&*values)?);
    let run = Evolution { initial, fitness, mutation, order: Order::SelectFirst, generations };
    let ours = Timing::of(|| Ok(run.log_evidence()?), |log_evidence| vec![log_evidence])?;
    let fitness = bench.array("fitness", &[values.len()], &values)?;
    let arguments = json!({ "fitness": fitness, "rate": RATE, "generations": generations });
    bench.compare(&Case { name, target, tolerance: 1e-10, peers, arguments }, &ours).map(drop)
}

fn equilibrium(bench: &mut Bench, sites: usize, target: f64, peers: Peers) -> Result<()> {
    let name = &format!("Equilibrium, {sites} sites");
    if !bench.wants(name) {
        return Ok(());
    }
    let values = landscape(1 << sites);
    let (fitness, mutation) = (Constant::new(&*values)?, Sites::new(sites, RATE)?);
    let ours = Timing::of(
        || Ok(Quasispecies::of(&fitness, &mutation)?),
        |found| vec![found.mean_fitness(), found.frequencies[0]],
    )?;
    let arguments =
        json!({ "fitness": bench.array("fitness", &[values.len()], &values)?, "rate": RATE });
    bench.compare(&Case { name, target, tolerance: 1e-10, peers, arguments }, &ours).map(drop)
}

fn sweep(bench: &mut Bench) -> Result<()> {
    let (name, sites, master) = ("Error threshold, 100 sites in classes, 40 rates", 100, 4.0);
    if !bench.wants(name) {
        return Ok(());
    }
    let (fitness, rates) =
        (Genome::classes(sites)?.single_peak(master)?, RateRange::even_grid(0.001, 0.02, 40)?);
    let mechanism = |rate| HammingClasses::new(sites, rate);
    let ours = Timing::of(
        || Ok(Quasispecies::sweep(&fitness, &rates, mechanism, |found| Ok(found.mean_fitness()))?),
        |means| means,
    )?;
    let arguments =
        json!({ "sites": sites, "master": master, "rates": bench.array("rates", &[40], &rates)? });
    let peers = &[("class_sweep", "numpy eig")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-4, peers, arguments }, &ours).map(drop)
}
