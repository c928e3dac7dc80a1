//! Selection gradients of a large table, and a whole run of CMA-ES.
#![allow(missing_docs, reason = "Criterion's macros make undocumented items")]

use criterion::{Criterion, criterion_group, criterion_main};
use evo_adapt::random::stream;
use evo_adapt::{GradientOptions, Individuals, MaximizeOptions, Measurements, Variation, maximize};
use rand::RngExt;

fn gradients(criterion: &mut Criterion) {
    let mut rng = stream(0, 0);
    let mut column = || (0..100_000).map(|_| rng.random()).collect::<Vec<f64>>();
    let (fitness, traits) = (column(), (0..8).map(|_| column()).collect());
    let individuals =
        Individuals::new(Measurements { fitness, traits, ..Default::default() }).unwrap();
    for (name, quadratic) in [("linear gradients", false), ("quadratic gradients", true)] {
        let options = GradientOptions { quadratic, ..Default::default() };
        criterion.bench_function(name, |timer| timer.iter(|| individuals.gradients(&options)));
    }
}

fn cma(criterion: &mut Criterion) {
    let sphere = |traits: &[f64]| -traits.iter().map(|value| value * value).sum::<f64>();
    let options = MaximizeOptions { target: Some(-1e-8), ..Default::default() };
    let variation = Variation::scalar(0.25).unwrap();
    criterion.bench_function("CMA-ES, sphere in 20 traits", |timer| {
        timer.iter(|| maximize(&sphere, &[1.0; 20], &variation, &options));
    });
}

criterion_group!(benches, gradients, cma);
criterion_main!(benches);
