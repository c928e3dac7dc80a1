//! A mechanism of mutation added from outside the crate, at work in each model that takes one.

use evo_hmm::fitness::{Constant, Series};
use evo_hmm::mechanism::{Stepwise, Uniform, dense};
use evo_hmm::nested::{Grid, Nested, Particles};
use evo_hmm::random::{Random, stream};
use evo_hmm::{
    Categorical, Evolution, Hmm, Mutation, MutatorReplicator, Observations, Order, Quasispecies,
    RateRange, Result, Simplex,
};

/// The types are four seasons, and an offspring is sometimes suited to the next one.
struct Clock(f64);

impl Clock {
    fn turn(&self, values: &mut [f64], by: usize) {
        let before = values.to_vec();
        for (value, other) in values.iter_mut().zip(before.iter().cycle().skip(by)) {
            *value = (1.0 - self.0) * *value + self.0 * other;
        }
    }
}

impl Mutation for Clock {
    fn types(&self) -> usize {
        4
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.turn(abundances, 3);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.turn(values, 1);
    }
}

fn main() -> Result<()> {
    let seasons =
        Observations::from_series(Vec::from_iter((0..100).map(|day| f64::from(day / 5 % 4))))?;
    let likelihood = Categorical::new(dense(&Uniform::new(4, 0.3)?)?.rows())?;
    let fitness = &Series::from_likelihood(&likelihood, &seasons)?;
    let (initial, mutation, order) = (&Simplex::uniform(4)?, &Clock(0.2), Order::SelectFirst);

    let mut filter = MutatorReplicator::new(initial, mutation)?;
    filter.step(fitness)?;
    println!("filtered: {:.3?}", filter.frequencies());

    let run = Evolution { initial, fitness, mutation, order, generations: 100 };
    println!("founders: {:.3?}", run.ancestry()?.smoothed[0]);
    println!("memory horizon: {:?}", run.forgetting(&Simplex::pure(4, 2)?, 0.01)?.horizon);
    let range = RateRange::new(0.01, 0.9)?;
    println!("best rate: {:.3}", run.fit_rate(range, |rate| Ok(Clock(rate)))?.rate);

    let clocks = [0.05, 0.2, 0.8].map(Clock).into();
    let mut grid =
        Grid::new(initial, clocks, &Simplex::uniform(3)?, Stepwise::new(3, 0.01)?, order)?;
    let mut rng = stream(0, 0);
    let (rates, vary) = (range.sample(100, &mut rng)?, |&rate: &f64, rng: &mut Random| {
        range.jitter(rate, 0.05, rng)
    });
    let mut particles =
        Particles::new(initial, rates, |&rate: &f64| Ok(Clock(rate)), vary, order, rng)?;
    (0..100).try_for_each(|_| grid.step(fitness).and(particles.step(fitness)).map(drop))?;
    println!("shares of three clocks: {:.3?}", grid.weights()?);
    println!("evolved rate: {:.3}", particles.weights()?.mean(particles.parameters())?);

    let summer = Constant::new([1.0, 2.0, 1.0, 1.0])?;
    println!("endless summer: {:.3?}", Quasispecies::of(&summer, mutation)?.frequencies);

    let hmm = Hmm::new(initial.clone(), dense(mutation)?, likelihood)?;
    println!("likeliest lineage: {:?}", &hmm.viterbi(&seasons)?.states[..12]);
    Ok(())
}
