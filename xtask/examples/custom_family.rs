//! A family from outside the workspace: exponential waiting times. It then works in every model.

use evo_adapt::{ClimbOptions, LikelihoodLandscape};
use evo_ecology::{Community, Dynamics, Mixture, TraitChange};
use evo_fit::random::Random;
use evo_fit::{
    Block, Collapse, Family, FitOptions, Frozen, Likelihood, Observations, Parameters, Result,
    Table, Visitor,
};
use evo_hmm::{Hmm, Initial, StochasticMatrix};
use evo_mls::Hierarchy;
use rand::RngExt;

#[derive(Clone, Debug)]
struct Exponential {
    waits: Vec<f64>,
}

/// A line's entries beside the values of the rows that are not missing.
fn present<'a, T: 'a>(
    line: impl IntoIterator<Item = T> + 'a,
    block: &Block<'a>,
) -> impl Iterator<Item = (T, &'a f64)> {
    line.into_iter().zip(block.column(0)).filter(|(_, value)| !value.is_nan())
}

impl Likelihood for Exponential {
    fn types(&self) -> usize {
        self.waits.len()
    }

    fn columns(&self) -> usize {
        1
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        for (index, wait) in self.waits.iter().enumerate() {
            present(table.line_mut(index), block)
                .for_each(|(log, value)| *log -= value / wait + wait.ln());
        }
    }

    fn check_domain(&self, data: &Observations, column: usize) -> Result<()> {
        data.check_cells(column, "above 0", |value| value > 0.0)
    }
}

impl Parameters for Exponential {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.waits.iter_mut().try_for_each(|wait| visitor.positive("waits", wait))
    }
}

impl Family for Exponential {
    fn statistics_len(&self) -> usize {
        2
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        for (index, [count, total]) in statistics.as_chunks_mut().0.iter_mut().enumerate() {
            for (weight, value) in present(weights.line(index), block) {
                (*count, *total) = (*count + weight, *total + weight * value);
            }
        }
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        for (wait, &[count, total]) in self.waits.iter_mut().zip(statistics.as_chunks().0) {
            if count > 0.0 && !frozen.contains("waits") {
                *wait = total / count;
            }
        }
        Ok(Vec::new())
    }

    fn select(&mut self, types: &[usize]) {
        self.waits = types.iter().map(|&index| self.waits[index]).collect();
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        row[0] = self.waits[index] * rng.sample::<f64, _>(rand_distr::Exp1);
    }

    fn mean(&self, index: usize, _column: usize) -> f64 {
        self.waits[index]
    }

    fn cdf(&self, index: usize, _column: usize, value: f64) -> f64 {
        -(-value.max(0.0) / self.waits[index]).exp_m1()
    }
}

fn main() -> Result<()> {
    let (truth, options) = (Exponential { waits: vec![1.0, 20.0] }, FitOptions::default());
    let transitions = StochasticMatrix::new(&[[0.95, 0.05], [0.1, 0.9]])?;
    let data =
        Hmm::stationary(transitions, truth.clone())?.sample_sequences(&[20; 100], 0)?.observations;
    let guess = Exponential { waits: vec![3.0, 6.0] };

    let mixture = Mixture::fit(&data, &guess, 2, &options)?.model;
    let chain = Hmm::fit(&data, &guess, 2, Initial::Free, &options)?.model;
    let hierarchy = Hierarchy::fit(&data, &guess, 2, 2, &options)?.model;
    let mut community = Community::new(Mixture::new([0.5, 0.5], guess)?, &data)?;
    let mut climbers = community.clone();
    community.evolve(&Dynamics::default(), 500)?;
    let traits = TraitChange::Gradient { rate: 0.5 };
    climbers.evolve(&Dynamics { traits, ..Default::default() }, 500)?;
    let mut pairs = climbers.species().waits.iter().zip(&community.species().waits);
    assert!(pairs.all(|(by_gradient, by_em)| (by_gradient / by_em - 1.0).abs() < 1e-5));
    for fitted in [mixture.family(), chain.family(), hierarchy.family(), community.species()] {
        println!("mean waits {:.2?}", fitted.waits);
        assert!(
            fitted
                .waits
                .iter()
                .zip(&truth.waits)
                .all(|(found, wait)| (found / wait - 1.0).abs() < 0.15)
        );
    }

    let environment =
        LikelihoodLandscape::new(Exponential { waits: vec![1.0] }, &data, Frozen::default())?;
    let (adapted, _) = environment.climb(environment.variation(0.5)?, &ClimbOptions::default())?;
    let mean = data.column(0).iter().sum::<f64>() / data.rows() as f64;
    println!("one type adapts to a wait of {:.2}, the mean", adapted.waits[0]);
    assert!((adapted.waits[0] / mean - 1.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn every_model_takes_it() -> Result<()> {
    main()
}
