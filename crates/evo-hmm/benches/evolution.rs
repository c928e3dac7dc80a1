//! A generation, an equilibrium, and a step of the Kalman filter.
#![allow(missing_docs, reason = "Criterion's macros define public items")]

use criterion::{Criterion, criterion_group, criterion_main};
use evo_hmm::mechanism::Sites;
use evo_hmm::{
    GaussianDual, GaussianFitness, GaussianMutation, GaussianPopulation, Genome, Order,
    Quasispecies, ReplicatorMutator, Simplex,
};

fn genotypes(criterion: &mut Criterion) {
    for sites in [1, 3, 12, 20] {
        let fitness = Genome::genotypes(sites).unwrap().single_peak(2.0).unwrap();
        let mutation = Sites::new(sites, 0.01).unwrap();
        let mut population =
            ReplicatorMutator::new(&Simplex::uniform(1 << sites).unwrap(), &mutation).unwrap();
        criterion.bench_function(&format!("generation/{sites} sites"), |timer| {
            timer.iter(|| population.step(&fitness).unwrap())
        });
        if sites == 12 {
            criterion.bench_function("equilibrium/12 sites", |timer| {
                timer.iter(|| Quasispecies::of(&fitness, &mutation).unwrap())
            });
        }
    }
}

fn gaussian(criterion: &mut Criterion) {
    let covariance = [[1.0, 0.3], [0.3, 2.0]];
    let initial = GaussianPopulation::new(&[0.0; 2], &covariance).unwrap();
    let (fitness, mutation) =
        (GaussianFitness::new(&covariance).unwrap(), GaussianMutation::new(&covariance).unwrap());
    let mut dual = GaussianDual::new(initial, fitness, mutation, Order::MutateFirst).unwrap();
    criterion.bench_function("kalman/2 traits", |timer| {
        timer.iter(|| dual.observe(&[0.5, -0.5]).unwrap())
    });
}

criterion_group!(benches, genotypes, gaussian);
criterion_main!(benches);
