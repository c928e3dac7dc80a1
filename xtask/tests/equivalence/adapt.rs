//! The Price equation is selection, and adaptation is gradient ascent.

use anyhow::{Context, Result};
use evo_adapt::{
    ClimbOptions, Cloud, GradientOptions, Individuals, Landscape, LikelihoodLandscape,
    Measurements, Peak, Peaks, Price, Variation,
};
use evo_core::fitness::Constant;
use evo_core::random::{Random, stream};
use evo_core::simd::dot;
use evo_core::{Likelihood, Observations};
use evo_ecology::{Community, Dynamics, Mixture};
use evo_fit::{
    Categorical, Covariance, Family, Frozen, Gamma, Gaussian, Poisson, Product, StudentT,
};
use evo_selection::Replicator;
use rand::RngExt;

use super::{Equivalence, random_simplex};
use crate::oracle::adapt::{covariance, mean, slopes};

const SEEDS: u64 = 10;

pub fn equivalences() -> Result<Vec<Equivalence>> {
    Ok(vec![price()?, linear_fitness()?, maximum_likelihood()?, gradients()?])
}

/// Rows of three correlated traits.
fn random_rows(count: usize, rng: &mut Random) -> Vec<Vec<f64>> {
    let row = |_| {
        let [a, b, c] = [(); 3].map(|()| rng.random_range(-1.0..1.0));
        vec![a + 0.5, 0.6 * a + b, c - 0.4 * b]
    };
    (0..count).map(row).collect()
}

fn column(rows: &[Vec<f64>], index: usize) -> Vec<f64> {
    rows.iter().map(|row| row[index]).collect()
}

fn difference(after: &[f64], before: &[f64]) -> Vec<f64> {
    after.iter().zip(before).map(|(after, before)| after - before).collect()
}

fn price() -> Result<Equivalence> {
    let claim = "Price's selection term = the change of the mean under the replicator step";
    let mut equivalence = Equivalence::new(claim, "not divided by mean fitness", 1e-13);
    for seed in 0..SEEDS {
        let rng = &mut stream(seed, 0);
        let (population, traits) = (random_simplex(12, rng)?, random_rows(12, rng));
        let fitness: Vec<f64> = (0..12).map(|_| rng.random_range(0.0..5.0)).collect();
        let constant = Constant::new(&fitness[..])?;
        let mut replicator = Replicator::new(&constant, &population)?;
        replicator.step()?;
        let offspring: Vec<f64> =
            population.iter().zip(&fitness).map(|(share, fitness)| share * fitness).collect();
        for index in 0..3 {
            let values = column(&traits, index);
            let change =
                |after: &[f64]| [mean(after, &traits)[index] - mean(&population, &traits)[index]];
            let selection = [Price::of(&population, &fitness, &values, None)?.selection];
            equivalence.agree(&selection, &change(&replicator.frequencies()));
            equivalence.agree(&selection, &change(&offspring));
            equivalence.differ(&[population.covariance(&values, &fitness)?], &change(&offspring));
        }
    }
    Ok(equivalence)
}

fn linear_fitness() -> Result<Equivalence> {
    let claim =
        "under linear fitness that change = G × the gradient = G × Lande and Arnold's gradient";
    let mut equivalence = Equivalence::new(claim, "G's diagonal alone", 1e-10);
    for seed in 0..SEEDS {
        let rng = &mut stream(seed, 1);
        let (population, traits) = (random_simplex(12, rng)?, random_rows(12, rng));
        let slope = random_rows(1, rng).concat();
        let fitness = |traits: &[f64]| 9.0 + dot(&slope, traits);
        let (centre, g) = (mean(&population, &traits), covariance(&population, &traits));
        let gradient: Vec<f64> = slope.iter().map(|slope| slope / fitness(&centre)).collect();
        let offspring: Vec<f64> =
            population.iter().zip(&traits).map(|(share, row)| share * fitness(row)).collect();
        let change = difference(&mean(&offspring, &traits), &centre);
        equivalence.agree(&Variation::full(&g)?.response(&gradient)?, &change);
        equivalence.differ(
            &Variation::diagonal(&[0, 1, 2].map(|i| g[i][i]))?.response(&gradient)?,
            &change,
        );

        let response = Cloud::new(&traits, population.clone())?
            .select(&|traits: &[f64]| fitness(traits).ln())?;
        equivalence.agree(&response.change, &change);
        equivalence.agree(&response.predicted, &change);
        let individuals = Individuals::new(Measurements {
            fitness: traits.iter().map(|row| fitness(row)).collect(),
            traits: (0..3).map(|index| column(&traits, index)).collect(),
            weights: Some(population.into()),
            ..Default::default()
        })?;
        let estimates = individuals.gradients(&GradientOptions::default())?.linear;
        equivalence
            .agree(&estimates.iter().map(|estimate| estimate.value).collect::<Vec<_>>(), &gradient);
    }
    Ok(equivalence)
}

fn maximum_likelihood() -> Result<Equivalence> {
    let claim = "adaptation ends at the sample's mean and covariance = a community of one species";
    let mut equivalence = Equivalence::new(claim, "a prior in the fitness", 1e-7);
    let parameters = |niche: &Gaussian| [niche.means().concat(), niche.covariances()].concat();
    for seed in 0..SEEDS {
        let rng = &mut stream(seed, 2);
        let (weights, rows) = (random_simplex(30, rng)?, random_rows(30, rng));
        let closed_form = [mean(&weights, &rows), covariance(&weights, &rows).concat()].concat();
        let data = Observations::from_rows(&rows)?.with_weights(weights)?;
        let start = Gaussian::standard(3, Covariance::Full)?;
        let mut community = Community::new(Mixture::new([1.0], start.clone())?, &data)?;
        community.evolve(&Dynamics::default(), 10)?;
        equivalence.agree(&parameters(community.species()), &closed_form);

        let environment = LikelihoodLandscape::new(start, &data, Frozen::default())?;
        let (g, options) = (environment.variation(0.1)?, ClimbOptions::default());
        equivalence.agree(&parameters(&environment.climb(g.clone(), &options)?.0), &closed_form);
        let prior = Peak::new(&[0.0; 9], &Variation::scalar(1.0)?)?;
        equivalence.differ(
            &parameters(&environment.with_prior(&prior).climb(g, &options)?.0),
            &closed_form,
        );
    }
    Ok(equivalence)
}

/// Every built-in family, and every shape of covariance, side by side.
fn all_families() -> Result<Product> {
    let mut blocks: Vec<Box<dyn Family>> = vec![
        Box::new(Poisson::new([3.0])?),
        Box::new(Gamma::new([2.5], [0.7])?),
        Box::new(Categorical::new(&[[0.2, 0.5, 0.3]])?),
    ];
    for shape in Covariance::ALL {
        blocks.push(Box::new(Gaussian::standard(3, shape)?));
        blocks.push(Box::new(StudentT::new(Gaussian::standard(2, shape)?, [5.0])?));
    }
    Ok(Product::new(blocks)?)
}

fn gradients() -> Result<Equivalence> {
    let claim = "every analytic gradient = finite differences";
    let mut equivalence = Equivalence::new(claim, "the gradient at the start", 1e-7);
    let mut check = |landscape: &dyn Landscape, start: &[f64], rng: &mut Random| -> Result<()> {
        let traits: Vec<f64> =
            start.iter().map(|value| value + rng.random_range(-0.4..0.4)).collect();
        let numerical = slopes(|traits| landscape.log_fitness(traits).unwrap_or(f64::NAN), &traits);
        let analytic =
            |traits| landscape.gradient(traits)?.context("a built-in landscape has no gradient");
        equivalence.agree(&analytic(&traits)?, &numerical);
        equivalence.differ(&analytic(start)?, &numerical);
        Ok(())
    };
    let family = all_families()?;
    for seed in 0..SEEDS {
        let rng = &mut stream(seed, 3);
        let mut rows = vec![vec![0.0; family.columns()]; 40];
        for row in &mut rows {
            family.sample(0, rng, row);
            row.iter_mut().filter(|_| rng.random_bool(0.1)).for_each(|cell| *cell = f64::NAN);
        }
        let data = Observations::from_rows(&rows)?.with_weights(random_simplex(40, rng)?)?;
        for frozen in [Frozen::default(), Frozen::new(["means"])] {
            let environment = LikelihoodLandscape::new(family.clone(), &data, frozen)?;
            let start = environment.start().values.clone();
            check(&environment, &start, rng)?;
            let prior = Peak::new(&start, &Variation::scalar(2.0)?)?;
            check(&environment.with_prior(&prior), &start, rng)?;
        }
        let optima = random_rows(3, rng);
        let peak = |optimum: &Vec<f64>| {
            Peak::new(optimum, &Variation::full(&covariance(&[1.0; 9], &random_rows(9, rng)))?)
        };
        let peaks = Peaks(optima.iter().map(peak).collect::<evo_core::Result<_>>()?);
        check(&peaks, &[0.0; 3], rng)?;
    }
    Ok(equivalence)
}
