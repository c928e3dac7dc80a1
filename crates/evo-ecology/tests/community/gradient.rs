//! The selection gradient, with a formula and without one.

use evo_ecology::fit::{Block, Collapse, Table, Visitor};
use evo_ecology::random::Random;
use evo_ecology::{
    Community, Dynamics, Family, Frozen, Gaussian, Likelihood, Mixture, Observations, Parameters,
    Result, TraitChange,
};

use crate::{assert_close, niches};

/// A Gaussian that keeps its gradient to itself, as a user's own family may.
#[derive(Clone, Debug)]
struct WithoutFormula(Gaussian);

impl Likelihood for WithoutFormula {
    fn types(&self) -> usize {
        self.0.types()
    }

    fn columns(&self) -> usize {
        self.0.columns()
    }

    fn add_log_likelihoods(&self, block: &Block, table: &mut Table) {
        self.0.add_log_likelihoods(block, table);
    }
}

impl Parameters for WithoutFormula {
    fn visit(&mut self, visitor: &mut Visitor) -> Result<()> {
        self.0.visit(visitor)
    }
}

impl Family for WithoutFormula {
    fn statistics_len(&self) -> usize {
        self.0.statistics_len()
    }

    fn accumulate(&self, block: &Block, weights: &Table, statistics: &mut [f64]) {
        self.0.accumulate(block, weights, statistics);
    }

    fn maximize(&mut self, statistics: &[f64], frozen: &Frozen) -> Result<Vec<Collapse>> {
        self.0.maximize(statistics, frozen)
    }

    fn select(&mut self, types: &[usize]) {
        self.0.select(types);
    }

    fn sample(&self, index: usize, rng: &mut Random, row: &mut [f64]) {
        self.0.sample(index, rng, row);
    }

    fn mean(&self, index: usize, column: usize) -> f64 {
        self.0.mean(index, column)
    }

    fn cdf(&self, index: usize, column: usize, value: f64) -> f64 {
        self.0.cdf(index, column, value)
    }
}

fn resources() -> Observations {
    let kinds = Observations::from_series([-2.0, -1.0, 0.5, 2.0, 3.0]).unwrap();
    kinds.with_weights([0.5, 2.0, 3.0, 0.0, 1.5]).unwrap()
}

fn gradient(species: impl Family + Clone, frozen: &Frozen) -> Vec<f64> {
    let (mixture, resources) = (Mixture::new([0.3, 0.7], species).unwrap(), resources());
    Community::new(mixture, &resources).unwrap().selection_gradient(frozen).unwrap()
}

#[test]
fn it_is_the_slope_of_log_invasion_fitness_at_the_residents() {
    let (centres, variances, resources) = ([-1.0, 1.5], [2.0, 0.8], resources());
    let species = Gaussian::univariate(&centres, &variances).unwrap();
    let community =
        Community::new(Mixture::new([0.3, 0.7], species.clone()).unwrap(), &resources).unwrap();
    let [below, above] = [-1e-5, 1e-5].map(|step| {
        let mutants = Gaussian::univariate(&centres.map(|centre| centre + step), &variances);
        community.invasion_fitness(&mutants.unwrap()).unwrap()
    });
    let slopes = [0, 1].map(|index| (above[index] / below[index]).ln() / 2e-5);
    assert_close(&gradient(species, &Frozen::new(["covariances"])), &slopes, 1e-8);
}

#[test]
fn finite_differences_stand_in_for_a_formula() {
    let (species, none) =
        (Gaussian::univariate(&[-1.0, 1.5], &[2.0, 0.8]).unwrap(), Frozen::default());
    assert_close(
        &gradient(WithoutFormula(species.clone()), &none),
        &gradient(species, &none),
        1e-7,
    );
}

#[test]
fn only_a_step_that_is_too_long_is_reported_as_shortened() {
    for (rate, backtracked) in [(0.2, false), (50.0, true)] {
        let dynamics = Dynamics { traits: TraitChange::Gradient { rate }, ..Default::default() };
        let generation = niches(&[-1.0, 1.0], &resources()).step(&dynamics).unwrap();
        assert_eq!(generation.backtracked, backtracked);
    }
}
