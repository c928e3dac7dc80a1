use anyhow::Result;
use evo_core::fitness::{Constant, Series};
use evo_core::random::{Random, stream};
use evo_core::{Mutation, Order, Simplex, StochasticMatrix};
use evo_hmm::mechanism::{Flip, HammingClasses, HouseOfCards, Sites, Sparse, Stepwise, Uniform};
use evo_hmm::nested::{Grid, Nested};
use evo_hmm::{
    Evolution, GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation,
    MutatorReplicator, Quasispecies, ReplicatorMutator,
};
use rand::RngExt;

use super::{Equivalence, random_simplex, random_stochastic, rows};
use crate::oracle::mutation::{self as oracle, Matrix, normalized};

type Check = fn(&mut Equivalence, &mut Random) -> Result<()>;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let checks: [(&str, &str, Check); 7] = [
        ("each structured mechanism = its dense matrix", "the transposed matrix", mechanisms),
        ("both duals = path enumeration", "predicted for filtered", duals),
        ("ancestry = smoothing by path enumeration", "filtered for smoothed", ancestry),
        (
            "quasispecies = the long run of the replicator-mutator",
            "the population for its ancestors",
            quasispecies,
        ),
        (
            "nested adaptation on a grid = the HMM on pairs",
            "mutation under the old mechanism",
            nested,
        ),
        ("the Gaussian population = a fine grid of types", "the other order", gaussian),
        ("two starts stay within the forgetting bound", "Dobrushin's coefficient", forgetting),
    ];
    let run = |(claim, control, check): (&'static str, &'static str, Check)| {
        let mut equivalence = Equivalence::new(claim, control, 1e-10);
        (0..20).try_for_each(|index| check(&mut equivalence, &mut stream(6, index)))?;
        Ok(equivalence)
    };
    checks.into_iter().map(run).collect()
}

fn random_fitness(generations: usize, types: usize, rng: &mut Random) -> Matrix {
    (0..generations)
        .map(|_| (0..types).map(|_| rng.random_range(-3.0..1.0f64).exp()).collect())
        .collect()
}

fn mechanisms(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let (types, sites) = (rng.random_range(3..20), rng.random_range(1..9));
    let (rate, [down, up]) = (rng.random(), [(); 2].map(|()| rng.random_range(0.0..0.5)));
    let (mutants, rates): (_, Vec<[f64; 2]>) =
        (random_simplex(types, rng)?, (0..sites).map(|_| rng.random()).collect());
    let flips = rates
        .iter()
        .map(|&[forward, back]| Flip::new(forward, back))
        .collect::<Result<Vec<_>, _>>()?;
    let step = |from, to| down * f64::from(to + 1 == from) + up * f64::from(to == from + 2);
    let ring: Vec<_> = (0..types).map(|from| (from, (from + 1) % types, mutants[from])).collect();
    let cases: [(&dyn Mutation, Matrix); 6] = [
        (&Uniform::new(types, rate)?, oracle::completed(types, |_, _| rate / (types - 1) as f64)),
        (
            &HouseOfCards::new(mutants.clone(), rate)?,
            oracle::completed(types, |_, to| rate * mutants[to]),
        ),
        (&Stepwise::with_steps(types, &[(-1, down), (2, up)])?, oracle::completed(types, step)),
        (
            &Sparse::new(types, &ring)?,
            oracle::completed(types, |from, to| {
                mutants[from] * f64::from(to == (from + 1) % types)
            }),
        ),
        (&HammingClasses::with_flip(sites, flips[0])?, oracle::classes(sites, rates[0])),
        (&Sites::with_flips(flips)?, oracle::genotypes(&rates)),
    ];
    for (mechanism, matrix) in cases {
        let start = random_simplex(matrix.len(), rng)?;
        let [mut forward, mut back] = [start.to_vec(), start.to_vec()];
        let [mut log_forward, mut log_back] = [start.to_log().to_vec(), start.to_log().to_vec()];
        mechanism.offspring(&mut forward);
        mechanism.expectation(&mut back);
        mechanism.offspring_in_logs(&mut log_forward);
        mechanism.expectation_in_logs(&mut log_back);
        let expected =
            [oracle::times(&start, &matrix), oracle::times(&start, &oracle::transposed(&matrix))];
        check.differ(&forward, &expected[1]);
        check.agree(&[forward, back].concat(), &expected.concat());
        check.agree(
            &[log_forward, log_back].concat().into_iter().map(f64::exp).collect::<Vec<_>>(),
            &expected.concat(),
        );
    }
    Ok(())
}

fn duals(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let (before, mutation) = (random_simplex(3, rng)?, random_stochastic(3, 3, rng)?);
    let (first, fitness) = (oracle::times(&before, &rows(&mutation)), random_fitness(6, 3, rng));
    let mut predictor = ReplicatorMutator::new(&Simplex::new(&*first)?, &mutation)?;
    let (mut filter, series) =
        (MutatorReplicator::new(&before, &mutation)?, Series::new(&fitness)?);
    for seen in 1..=fitness.len() {
        predictor.step(&series)?;
        filter.step(&series)?;
        let one_more = [&fitness[..seen], &[vec![1.0; 3]]].concat();
        let weights = oracle::path_weights(&first, &rows(&mutation), &one_more);
        check.agree(&filter.frequencies(), &normalized(&weights[seen - 1]));
        check.agree(&predictor.frequencies(), &normalized(&weights[seen]));
        check.agree(
            &[filter.log_evidence(), predictor.log_evidence()],
            &[weights[0].iter().sum::<f64>().ln(); 2],
        );
        check.differ(&predictor.frequencies(), &normalized(&weights[seen - 1]));
    }
    Ok(())
}

fn ancestry(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let (initial, fitness) = (&random_simplex(4, rng)?, random_fitness(5, 4, rng));
    let (mutation, series) = (
        &Sites::with_flips([Flip::new(0.1, 0.3)?, Flip::new(0.25, 0.05)?])?,
        Series::new(&fitness)?,
    );
    let run = Evolution {
        initial,
        fitness: &series,
        mutation,
        order: Order::SelectFirst,
        generations: 5,
    };
    let (found, matrix) = (run.ancestry()?, oracle::genotypes(&[[0.1, 0.3], [0.25, 0.05]]));
    for (time, weights) in oracle::path_weights(initial, &matrix, &fitness).iter().enumerate() {
        check.agree(&found.smoothed[time], &normalized(weights));
        check.differ(&found.filtered[time], &normalized(weights));
    }
    Ok(())
}

fn quasispecies(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let sites = rng.random_range(2..9);
    let (initial, mutation) =
        (&random_simplex(1 << sites, rng)?, &Sites::with_flips(vec![Flip::new(0.2, 0.1)?; sites])?);
    let fitness = &Constant::new(random_fitness(1, 1 << sites, rng).concat())?;
    let long =
        Evolution { initial, fitness, mutation, order: Order::SelectFirst, generations: 2000 }
            .ancestry()?;
    let found = Quasispecies::of(fitness, mutation)?;
    check.agree(&found.frequencies, &long.predicted[1000]);
    check.agree(&found.selected, &long.filtered[1000]);
    check.agree(&found.ancestors, &long.smoothed[1000]);
    check.differ(&found.frequencies, &long.smoothed[1000]);
    Ok(())
}

fn nested(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let (initial, weights, variation) =
        (random_simplex(2, rng)?, random_simplex(3, rng)?, random_stochastic(3, 3, rng)?);
    let mechanisms = (0..3).map(|_| random_stochastic(2, 2, rng)).collect::<Result<Vec<_>>>()?;
    let fitness = random_fitness(4, 2, rng);
    let mut grid =
        Grid::new(&initial, mechanisms.clone(), &weights, &variation, Order::SelectFirst)?;
    let series = Series::new(&fitness)?;
    let log_evidence = (0..4).map(|_| grid.step(&series)).sum::<Result<f64, _>>()?;
    let first: Vec<f64> = (0..6).map(|pair| weights[pair / 2] * initial[pair % 2]).collect();
    let of_pairs: Matrix = fitness.iter().map(|row| row.repeat(3)).collect();
    let last_weights = |deciding: fn(usize, usize) -> usize| {
        let pairs = oracle::matrix(6, |from, to| {
            variation[from / 2][to / 2] * mechanisms[deciding(from, to) / 2][from % 2][to % 2]
        });
        oracle::path_weights(&first, &pairs, &of_pairs).swap_remove(3)
    };
    let (right, wrong) = (last_weights(|_, new| new), last_weights(|old, _| old));
    check.agree(&grid.joint().to_simplex(), &normalized(&right));
    check.agree(&[log_evidence], &[right.iter().sum::<f64>().ln()]);
    check.differ(&grid.joint().to_simplex(), &normalized(&wrong));
    Ok(())
}

fn gaussian(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    let [mean, spread, width, variance, inheritance, expression] =
        [(); 6].map(|()| rng.random_range(0.4..1.0));
    let values: Vec<f64> = (-60..=60).map(|index| f64::from(index) / 5.0).collect();
    let around = |centre, variance| -> Vec<f64> {
        normalized(
            &values
                .iter()
                .map(|&value| oracle::normal_density(value, centre, variance))
                .collect::<Vec<_>>(),
        )
    };
    let kernel: Matrix =
        values.iter().map(|parent| around(inheritance * parent, variance)).collect();
    let (kernel, initial) = (StochasticMatrix::new(&kernel)?, Simplex::new(around(mean, spread))?);
    let orders = [Order::SelectFirst, Order::MutateFirst];
    let environments = [rng.random(), -1.5, f64::NAN, rng.random(), 2.0];
    let fitness_in = |optimum: f64| -> Vec<f64> {
        let density = |value| oracle::normal_density(optimum, expression * value, width);
        values.iter().map(|&value| if optimum.is_nan() { 1.0 } else { density(value) }).collect()
    };
    let series = Series::new(&environments.map(fitness_in))?;
    for (order, grid_order) in
        orders.into_iter().flat_map(|order| orders.map(|other| (order, other)))
    {
        let mut dual = GaussianDual::new(
            GaussianPopulation::new(&[mean], &[[spread]])?,
            GaussianFitness::new(&[[width]])?.with_expression(&[[expression]])?,
            GaussianMutation::new(&[[variance]])?.with_inheritance(&[[inheritance]])?,
            order,
        )?;
        let mut grid = initial.to_log();
        for (generation, optimum) in environments.into_iter().enumerate() {
            let exact = [
                dual.observe(&[optimum])?,
                dual.population().mean()[0],
                dual.population().covariance()[0],
            ];
            let (log_mean, shares) =
                (grid_order.step(&mut grid, &kernel, &series, generation)?, grid.to_simplex());
            let record = if order == grid_order { Equivalence::agree } else { Equivalence::differ };
            record(check, &exact, &[log_mean, shares.mean(&values)?, shares.variance(&values)?]);
        }
    }
    Ok(())
}

/// Records by how much the distance exceeds a bound, which must be by nothing.
fn forgetting(check: &mut Equivalence, rng: &mut Random) -> Result<()> {
    for order in [Order::SelectFirst, Order::MutateFirst] {
        let (types, generations) = (rng.random_range(2..5), 8);
        let (mutation, fitness) = (
            &random_stochastic(types, types, rng)?,
            &Series::new(&random_fitness(generations, types, rng))?,
        );
        let run =
            Evolution { initial: &Simplex::pure(types, 0)?, fitness, mutation, order, generations };
        let found = run.forgetting(&Simplex::pure(types, 1)?, 0.01)?;
        let powers =
            |base: f64| (0..=generations).map(|time| base.powi(time as i32)).collect::<Vec<f64>>();
        let capped = |bound: &[f64]| {
            found.distance.iter().zip(bound).map(|(d, b)| d.min(*b)).collect::<Vec<f64>>()
        };
        let bound = found.bound.clone().unwrap_or_default();
        check.agree(&bound, &powers(oracle::birkhoff(&rows(mutation))));
        check.agree(&found.distance, &capped(&bound));
        check.differ(&found.distance, &capped(&powers(oracle::dobrushin(&rows(mutation)))));
    }
    Ok(())
}
