//! A generation of a large table, and a pass of a hierarchy over grouped rows.
#![allow(missing_docs, reason = "Criterion's macros make a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use evo_mls::fitness::Constant;
use evo_mls::{Gaussian, Hierarchy, JointPopulation, Levels, StochasticMatrix};

fn generation(criterion: &mut Criterion) {
    let values: Vec<f64> = (0..1_000_000).map(|cell| f64::from(1 + cell % 7)).collect();
    let mut population =
        JointPopulation::new(Levels::numbered(&[100; 3]).unwrap(), &values).unwrap();
    let fitness = Constant::new(values).unwrap();
    criterion.bench_function("a generation of a million cells", |bencher| {
        bencher
            .iter(|| (population.select(&fitness, 0).unwrap(), population.abundances().unwrap()));
    });
}

fn score(criterion: &mut Criterion) {
    let family = Gaussian::univariate(&[0.0, 2.0, 5.0], &[1.0; 3]).unwrap();
    let compositions = StochasticMatrix::new(&[[0.6, 0.3, 0.1], [0.1, 0.3, 0.6]]).unwrap();
    let model = Hierarchy::new([0.5, 0.5], compositions, family).unwrap();
    let data = model.sample(&[25; 4000], 0).unwrap().observations;
    criterion.bench_function("the score of 4000 groups of 25", |bencher| {
        bencher.iter(|| model.log_likelihood(&data).unwrap());
    });
}

criterion_group!(benches, generation, score);
criterion_main!(benches);
