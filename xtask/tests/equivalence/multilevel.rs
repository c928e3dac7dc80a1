use anyhow::Result;
use evo_adapt::Price;
use evo_core::fitness::{Constant, Series};
use evo_core::random::{Random, stream};
use evo_core::{Likelihood, Simplex};
use evo_ecology::Mixture;
use evo_fit::{FitOptions, Gaussian};
use evo_mls::{Factored, FitnessFactors, Graph, Hierarchy, JointPopulation, Levels, Nesting};
use evo_selection::Replicator;
use rand::RngExt;

use super::{Equivalence, random_simplex, random_stochastic, rows};
use crate::oracle::multilevel as oracle;

/// The last is held in several tiles.
const SHAPES: [&[usize]; 4] = [&[2, 3], &[4, 2, 3], &[2, 3, 2, 4, 3], &[3, 50, 37, 2]];

pub fn equivalences() -> Result<Vec<Equivalence>> {
    let rng = &mut stream(8, 0);
    Ok(vec![selection(rng)?, price(rng)?, factors(rng)?, posterior(rng)?, one_collective(rng)?])
}

fn positive(count: usize, rng: &mut Random) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(0.1..2.0)).collect()
}

fn end_to_end(marginals: Vec<Simplex>) -> Vec<f64> {
    marginals.into_iter().flat_map(Vec::from).collect()
}

fn selection(rng: &mut Random) -> Result<Equivalence> {
    let claim =
        "multilevel selection = the enumerated posterior = the flat replicator on the table";
    let mut check = Equivalence::new(claim, "the product of the marginals", 1e-12);
    for sizes in SHAPES {
        let levels = Levels::numbered(sizes)?;
        let prior = random_simplex(levels.cells()?, rng)?;
        let likelihoods: Vec<_> = (0..6).map(|_| positive(prior.len(), rng)).collect();
        let (mut population, fitness) =
            (JointPopulation::new(levels, &prior)?, Series::new(&likelihoods)?);
        let steps = (0..6).map(|generation| population.select(&fitness, generation));
        let log_evidence = steps.sum::<Result<f64, _>>()?;
        let flat = Replicator::new(&fitness, &prior)?.run(6)?;
        let (posterior, expected) = oracle::posterior(&prior, &likelihoods);
        let abundances = population.abundances()?;
        let product =
            |cell: &Vec<usize>| cell.iter().zip(&abundances).map(|(&own, all)| all[own]).product();
        check.differ(&posterior, &Vec::from_iter(oracle::cells(sizes).iter().map(product)));
        check.agree(&population.joint()?, &posterior);
        check.agree(&population.joint()?, flat.last());
        check.agree(&[log_evidence; 2], &[expected, flat.log_evidence()]);
        check.agree(&end_to_end(abundances), &oracle::marginals(sizes, &posterior));
    }
    Ok(check)
}

fn price(rng: &mut Random) -> Result<Equivalence> {
    let claim =
        "the Price terms of a population = those of its rows, and add up to evo-adapt's total";
    let mut check = Equivalence::new(claim, "the outermost term left out", 1e-12);
    for sizes in SHAPES {
        let cells = oracle::cells(sizes);
        let weights = random_simplex(cells.len(), rng)?;
        let (fitness, values) = (positive(cells.len(), rng), positive(cells.len(), rng));
        let population = JointPopulation::new(Levels::numbered(sizes)?, &weights)?;
        let terms = population.price(Constant::new(&*fitness)?.logs(), &values)?;
        let column = |level: usize| Vec::from_iter(cells.iter().map(|cell| cell[level]));
        let nesting = Nesting::new(&Vec::from_iter((0..sizes.len() - 1).map(column)))?;
        let total = Price::of(&weights, &fitness, &values, None)?.change();
        check.agree(&terms, &nesting.selection(&weights, &fitness, &values)?);
        check.agree(&[terms.iter().sum()], &[total]);
        check.differ(&[terms[1..].iter().sum()], &[total]);
    }
    Ok(check)
}

fn factors(rng: &mut Random) -> Result<Equivalence> {
    let claim = "a factored chain = its table = the enumerated posterior";
    let mut check =
        Equivalence::new(claim, "the chain enforced after its two ends interact", 1e-12);
    for sizes in SHAPES {
        let (levels, last) = (Levels::numbered(sizes)?, sizes.len() - 1);
        let link = |(&parents, &types)| random_stochastic(parents, types, rng);
        let links = [1].iter().chain(sizes).zip(sizes).map(link).collect::<Result<Vec<_>>>()?;
        let mut chain = Factored::new(levels.clone(), Graph::chain(sizes.len())?, &links)?;
        let mut table = chain.to_population()?;
        let (top, leaf) = (positive(sizes[0] * sizes[1], rng), positive(sizes[last], rng));
        let of_cell = |cell: &Vec<usize>| top[cell[0] * sizes[1] + cell[1]] * leaf[cell[last]];
        let likelihood = oracle::cells(sizes).iter().map(of_cell).collect();
        let prior = oracle::chain(sizes, &Vec::from_iter(links.iter().map(rows)));
        let (posterior, log_evidence) = oracle::posterior(&prior, &[likelihood]);
        let fitness = FitnessFactors::new(&levels)
            .times(&[0, 1], Constant::new(top)?)?
            .times(&[last], Constant::new(leaf)?)?;
        check.agree(&[chain.select(&fitness, 0)?, table.select(&fitness, 0)?], &[log_evidence; 2]);
        check.agree(&chain.to_population()?.joint()?, &table.joint()?);
        check.agree(&end_to_end(chain.abundances()?), &oracle::marginals(sizes, &posterior));

        let ends = Constant::new(positive(sizes[0] * sizes[last], rng))?;
        table.select(&FitnessFactors::new(&levels).times(&[0, last], ends)?, 0)?;
        let enforced = Factored::from_population(&table, chain.graph().clone())?;
        check.differ(&enforced.to_population()?.joint()?, &table.joint()?);
    }
    Ok(check)
}

fn random_hierarchy(collectives: usize, rng: &mut Random) -> Result<Hierarchy<Gaussian>> {
    let family = Gaussian::univariate(&[-1.0, 0.5, 3.0], &positive(3, rng))?;
    let compositions = random_stochastic(collectives, 3, rng)?;
    Ok(Hierarchy::new(random_simplex(collectives, rng)?, compositions, family)?)
}

/// The mixture that forgets the groups.
fn pooled(model: &Hierarchy<Gaussian>) -> Result<Mixture<Gaussian>> {
    Ok(Mixture::new(model.to_population()?.marginal(&[1])?, model.family().clone())?)
}

fn posterior(rng: &mut Random) -> Result<Equivalence> {
    let claim = "a hierarchy's evidence and posteriors = the enumeration of every assignment";
    let mut check = Equivalence::new(claim, "the groups ignored", 1e-12);
    for collectives in [2, 5] {
        let model = random_hierarchy(collectives, rng)?;
        let data = model.sample(&[4, 1, 6, 3], rng.random())?.observations;
        let (scores, posterior) = (model.group_log_likelihoods(&data)?, model.posterior(&data)?);
        let densities = model.family().log_likelihoods(&data)?.map(f64::exp);
        for (group, span) in data.sequences().enumerate() {
            let of_rows = &posterior.rows.as_slice()[3 * span.start..3 * span.end];
            let likelihoods: Vec<_> =
                span.map(|row| densities.row(row).iter().copied().collect()).collect();
            let expected =
                oracle::group(model.weights(), &rows(model.compositions()), &likelihoods);
            check.agree(&[&[scores[group]], &posterior.groups[group], of_rows].concat(), &expected);
        }
        check.differ(posterior.rows.as_slice(), pooled(&model)?.shares(&data)?.as_slice());
    }
    Ok(check)
}

fn one_collective(rng: &mut Random) -> Result<Equivalence> {
    let claim = "EM with one type of collective = evo-ecology's mixture";
    let mut check = Equivalence::new(claim, "two types of collective", 1e-9);
    let data = random_hierarchy(3, rng)?.sample(&[17; 40], 0)?.observations;
    let summary = |log_likelihood: f64, model: &Mixture<Gaussian>| {
        let family = model.family();
        [
            vec![log_likelihood],
            model.weights().to_vec(),
            family.means().concat(),
            family.covariances(),
        ]
        .concat()
    };
    for collectives in [1, 2] {
        let (start, steps) = (random_hierarchy(collectives, rng)?, FitOptions::steps(10));
        let (ours, mixture) = (start.climb(&data, &steps)?, pooled(&start)?.climb(&data, &steps)?);
        let ours = summary(ours.log_likelihood, &pooled(&ours.model)?);
        let compare = if collectives == 1 { Equivalence::agree } else { Equivalence::differ };
        compare(&mut check, &ours, &summary(mixture.log_likelihood, &mixture.model));
    }
    Ok(check)
}
