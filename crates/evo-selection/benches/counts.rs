//! Fitness from counts: a few variants over many days, many barcodes, and drift.

use criterion::{Criterion, criterion_group, criterion_main};
use evo_core::random::stream;
use evo_selection::counts::{Counts, FitnessModel, Options, Sweep};

fn counts(types: usize, dates: u32, size: u64) -> Counts {
    let times: Vec<f64> = (0..dates).map(f64::from).collect();
    let sweep = Sweep {
        initial: vec![1.0; types],
        rates: (0..types).map(|index| (index % 7) as f64 / f64::from(2 * dates)).collect(),
        samples: times.iter().map(|&time| (time, size)).collect(),
        ..Sweep::default()
    };
    let (rows, _) = sweep.simulate(&mut stream(0, 0)).unwrap();
    let names: Vec<String> = (0..types).map(|index| index.to_string()).collect();
    Counts::from_rows(&names, &times, &rows).unwrap()
}

fn fit(criterion: &mut Criterion) {
    let drift = Options { population_size: Some(1000), ..Options::default() };
    for (name, counts, options) in [
        ("10 variants, 80 days", counts(10, 80, 200), Options::default()),
        ("100,000 barcodes, 6 times", counts(100_000, 6, 2_000_000), Options::default()),
        ("drift, 20 generations", counts(2, 20, 500), drift),
    ] {
        criterion
            .bench_function(name, |bencher| bencher.iter(|| FitnessModel::fit(&counts, &options)));
    }
}

criterion_group!(benches, fit);
criterion_main!(benches);
