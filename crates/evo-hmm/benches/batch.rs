//! Criterion benchmarks of the batch algorithms.

use criterion::Criterion;
use evo_hmm::{FitOptions, Gaussian, Hmm, Initial, Simplex, StochasticMatrix};

fn model(states: usize) -> evo_hmm::Result<Hmm<Gaussian>> {
    let row = |from| {
        Simplex::from_weights(
            (0..states)
                .map(|to| if to == from { 9.0 * states as f64 } else { 1.0 })
                .collect::<Vec<_>>(),
        )
    };
    let means: Vec<f64> = (0..states).map(|state| 2.0 * state as f64).collect();
    let transitions =
        StochasticMatrix::from_simplices((0..states).map(row).collect::<Result<_, _>>()?)?;
    Hmm::stationary(transitions, Gaussian::univariate(&means, &vec![1.0; states])?)
}

fn main() -> evo_hmm::Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    for (states, rows) in [(3, 200), (4, 100_000), (45, 10_000)] {
        let model = model(states)?;
        let data = model.sample(rows, 0)?.observations;
        let mut group = criterion.benchmark_group(format!("{states} states, {rows} rows"));
        group.bench_function("forward", |bencher| bencher.iter(|| model.log_likelihood(&data)));
        group.bench_function("Viterbi", |bencher| bencher.iter(|| model.viterbi(&data)));
        group.bench_function("smoothing", |bencher| bencher.iter(|| model.smoothed(&data)));
        group.bench_function("five EM steps", |bencher| {
            bencher.iter(|| model.climb(&data, &FitOptions::steps(5)))
        });
        if states < 10 {
            let fit =
                || Hmm::fit(&data, model.family(), states, Initial::Free, &FitOptions::default());
            group.sample_size(10).bench_function("default fit", |bencher| bencher.iter(fit));
        }
    }
    criterion.final_summary();
    Ok(())
}
