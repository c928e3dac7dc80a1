//! One generation of a community under each kind of dynamics.
#![allow(missing_docs, reason = "Criterion's macros make undocumented items")]

use criterion::{Criterion, criterion_group, criterion_main};
use evo_ecology::{
    AbundanceChange, Community, Dynamics, Gaussian, Mixture, Observations, TraitChange,
};

fn generation(criterion: &mut Criterion) {
    let values: Vec<f64> = (0..100_000).map(|row| 5.0 * f64::from(row).sin()).collect();
    let resources = Observations::from_series(values).unwrap();
    let species = Gaussian::univariate(&[-3.0, -1.0, 1.0, 3.0], &[1.0; 4]).unwrap();
    let community = Community::new(Mixture::new([0.25; 4], species).unwrap(), &resources).unwrap();
    for (name, abundances, traits) in [
        ("EM step", AbundanceChange::Step, TraitChange::Optimum),
        ("gradient step", AbundanceChange::Step, TraitChange::Gradient { rate: 0.2 }),
        ("equilibrium", AbundanceChange::Equilibrium, TraitChange::Fixed),
    ] {
        let dynamics = Dynamics { abundances, traits, ..Default::default() };
        criterion.bench_function(name, |timer| timer.iter(|| community.clone().step(&dynamics)));
    }
}

criterion_group!(benches, generation);
criterion_main!(benches);
