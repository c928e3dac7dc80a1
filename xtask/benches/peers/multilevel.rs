//! Joint tables against numpy, chains against pgmpy, and the hierarchy's EM step against a mixture's.

use anyhow::Result;
use evo_core::fitness::{Constant, Series};
use evo_core::nalgebra::DMatrix;
use evo_core::random::{Random, stream};
use evo_core::{Observations, Simplex, StochasticMatrix, parallel, simd};
use evo_ecology::Mixture;
use evo_fit::{Covariance, Frozen, Gaussian, Model, Update};
use evo_mls::{
    Factored, FitnessFactors, Graph, Hierarchy, JointPopulation, Levels, Nesting, Structure,
};
use rand::RngExt;
use serde_json::json;

use super::{Bench, Case, Timing};

pub fn run(bench: &mut Bench) -> Result<()> {
    for shape in [&[200, 250, 200][..], &[10; 7], &[1000, 10_000], &[6, 5, 4]] {
        generation(bench, shape)?;
    }
    mutation(bench, &[100, 10, 1000], 1)?;
    for (levels, types) in [(50, 4), (10, 64)] {
        chain(bench, levels, types)?;
    }
    // Rows, columns, types of individual, types of collective, and the mean size of a group.
    for shape in [
        [1_000_000, 2, 8, 4, 30],
        [1_000_000, 1, 3, 2, 30],
        [1_000_000, 1, 3, 4, 30],
        [1_000_000, 2, 4, 4, 5],
        [200_000, 16, 16, 4, 5000],
    ] {
        em_step(bench, shape)?;
    }
    price(bench, 1_000_000)?;
    grouping(bench, 12, 1000)
}

fn positive(count: usize, rng: &mut Random) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(0.1..1.0)).collect()
}

fn stochastic(rows: usize, columns: usize, rng: &mut Random) -> Result<StochasticMatrix> {
    let rows = (0..rows).map(|_| Simplex::from_weights(positive(columns, rng)));
    Ok(StochasticMatrix::from_simplices(rows.collect::<Result<_, _>>()?)?)
}

fn flat(rows: &[Simplex]) -> Vec<f64> {
    rows.iter().flat_map(|row| row.to_vec()).collect()
}

fn label(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ")
}

/// Both sides evolve one table in place as they are timed, and take their answer from one step of a copy.
fn generation(bench: &mut Bench, shape: &[usize]) -> Result<()> {
    const RUN: usize = 1 << 17;
    let name = format!("generation with all marginals, {}", label(shape));
    if !bench.wants(&name) {
        return Ok(());
    }
    let (levels, rng) = (Levels::numbered(shape)?, &mut stream(0, 0));
    let (weights, fitness) = (positive(levels.cells()?, rng), positive(levels.cells()?, rng));
    let arguments = json!({
        "weights": bench.array("weights", shape, &weights)?,
        "fitness": bench.array("fitness", shape, &fitness)?,
    });
    let (mut table, added) = (weights.clone(), fitness.clone());
    let (mut population, fitness) =
        (JointPopulation::new(levels, &weights)?, Constant::new(fitness)?);
    let mut step = || Ok((population.select(&fitness, 0)?, population.abundances()?));
    let (log_mean_fitness, abundances) = step()?;
    let ours = Timing::of(step, |_| [vec![log_mean_fitness], flat(&abundances)].concat())?;
    let mut compare = |name: &str, peers: &[(&str, &str)]| {
        let arguments = arguments.clone();
        bench.compare(&Case { name, target: 3.0, tolerance: 1e-10, peers, arguments }, &ours)
    };
    compare(&name, &[("generation_in_logs", "numpy in logs")])?;
    compare("the same, where the peer loses rare types", &[("generation_linear", "numpy")])?;
    if table.len() > RUN {
        let add = |(table, fitness): (&mut [f64], &[f64])| simd::add(table, fitness);
        let pass = || Ok(parallel::map(table.chunks_mut(RUN).zip(added.chunks(RUN)), add));
        let limit = Timing::of(pass, |_| Vec::new())?;
        bench.report(
            "the memory's limit: adding one such table to another",
            3.0,
            limit.seconds,
            &[],
        );
    }
    Ok(())
}

fn mutation(bench: &mut Bench, shape: &[usize], level: usize) -> Result<()> {
    let name = &format!("mutation at level {level} of {}", label(shape));
    if !bench.wants(name) {
        return Ok(());
    }
    let (levels, rng, types) = (Levels::numbered(shape)?, &mut stream(1, 0), shape[level]);
    let (weights, matrix) = (positive(levels.cells()?, rng), stochastic(types, types, rng)?);
    let arguments = json!({
        "weights": bench.array("weights", shape, &weights)?,
        "matrix": bench.array("matrix", &[types, types], &flat(matrix.rows()))?,
        "level": level,
    });
    let mut population = JointPopulation::new(levels, &weights)?;
    let mut step = || {
        population.mutate(level, &matrix)?;
        Ok(population.abundances()?)
    };
    let abundances = step()?;
    let ours = Timing::of(step, |_| flat(&abundances))?;
    let peers = &[("mutation_in_logs", "numpy in logs")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-10, peers, arguments }, &ours)?;
    Ok(())
}

fn chain(bench: &mut Bench, count: usize, types: usize) -> Result<()> {
    let name = &format!("posterior marginals of a chain, {count} levels of {types} types");
    if !bench.wants(name) {
        return Ok(());
    }
    let (levels, rng) = (Levels::numbered(&vec![types; count])?, &mut stream(2, 0));
    let rows = |level| if level == 0 { 1 } else { types };
    let tables: Vec<_> =
        (0..count).map(|level| stochastic(rows(level), types, rng)).collect::<Result<_>>()?;
    let evidence = positive(types, rng);
    let links: Vec<f64> = tables[1..].iter().flat_map(|table| flat(table.rows())).collect();
    let arguments = json!({
        "root": tables[0][0],
        "links": bench.array("links", &[count - 1, types, types], &links)?,
        "evidence": evidence,
    });
    let fitness = FitnessFactors::new(&levels).times(&[count - 1], Constant::new(evidence)?)?;
    let prior = Factored::new(levels, Graph::chain(count)?, &tables)?;
    let posterior = || {
        let mut population = prior.clone();
        population.select(&fitness, 0)?;
        Ok(population.abundances()?)
    };
    let ours = Timing::of(posterior, |abundances| flat(&abundances))?;
    let peers = &[
        ("chain_by_elimination", "pgmpy elimination"),
        ("chain_by_propagation", "pgmpy message passing"),
    ];
    bench.compare(&Case { name, target: 20.0, tolerance: 1e-9, peers, arguments }, &ours)?;
    Ok(())
}

/// The ratio is the mixture's time over the hierarchy's, so twice the cost is a ratio of 0.5.
fn em_step(bench: &mut Bench, [rows, columns, types, collectives, size]: [usize; 5]) -> Result<()> {
    let name = &format!(
        "EM step, {rows} × {columns} in groups of about {size}, {collectives} collectives of {types} types"
    );
    if !bench.wants(name) {
        return Ok(());
    }
    let rng = &mut stream(5, 0);
    let mut mean = || Vec::from_iter((0..columns).map(|_| rng.random_range(-4.0..4.0)));
    let means: Vec<Vec<f64>> = (0..types).map(|_| mean()).collect();
    let identity = DMatrix::<f64>::identity(columns, columns);
    let family = Gaussian::new(Covariance::Full, &means, &identity.as_slice().repeat(types))?;
    let mixture = Mixture::new(Simplex::uniform(types)?, family.clone())?;
    let hierarchy = Hierarchy::new(
        Simplex::uniform(collectives)?,
        stochastic(collectives, types, rng)?,
        family,
    )?;
    let lengths: Vec<usize> = (0..rows / size).map(|_| rng.random_range(1..2 * size)).collect();
    let data = hierarchy.sample(&lengths, 0)?.observations;
    let (ours, theirs) = (step_seconds(&hierarchy, &data)?, step_seconds(&mixture, &data)?);
    bench.report(name, 0.5, ours, &[("evo's mixture", theirs)]);
    Ok(())
}

fn step_seconds(model: &impl Model, data: &Observations) -> Result<f64> {
    let step = || Ok(model.clone().step(data, &mut Update::new(&Frozen::default()))?);
    Ok(Timing::of(step, |log_likelihood| vec![log_likelihood])?.seconds)
}

fn price(bench: &mut Bench, rows: usize) -> Result<()> {
    let name = &format!("Price over three levels, {rows} unsorted rows");
    if !bench.wants(name) {
        return Ok(());
    }
    let rng = &mut stream(3, 0);
    let labels =
        [50u32, 200].map(|units| Vec::from_iter((0..rows).map(|_| rng.random_range(0..units))));
    let (fitness, values) = (positive(rows, rng), positive(rows, rng));
    let columns: Vec<f64> = labels.iter().flatten().map(|&label| label.into()).collect();
    let arguments = json!({
        "labels": bench.array("labels", &[2, rows], &columns)?,
        "fitness": bench.array("fitness", &[rows], &fitness)?,
        "values": bench.array("values", &[rows], &values)?,
    });
    let weights = Simplex::uniform(rows)?;
    let terms = || Ok(Nesting::new(&labels)?.selection(&weights, &fitness, &values)?);
    let ours = Timing::of(terms, |terms| terms)?;
    let peers = &[("price_by_groupby", "pandas")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-12, peers, arguments }, &ours)?;
    Ok(())
}

fn grouping(bench: &mut Bench, types: usize, generations: usize) -> Result<()> {
    let name = &format!("best grouping of {types} types, {generations} generations");
    if !bench.wants(name) {
        return Ok(());
    }
    let fitness = positive(types * generations, &mut stream(4, 0));
    let arguments = json!({ "fitness": bench.array("fitness", &[generations, types], &fitness)? });
    let fitness = Series::new(&fitness.chunks(types).collect::<Vec<_>>())?;
    let free = Structure { initial: Simplex::uniform(types)?, fitness };
    let ours = Timing::of(|| Ok(free.best_grouping(1.0)?), |best| vec![best.log_bayes_factor])?;
    let peers = &[("best_grouping", "numpy")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-8, peers, arguments }, &ours)?;
    Ok(())
}
