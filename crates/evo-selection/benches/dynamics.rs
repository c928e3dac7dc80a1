//! The inner loops of infinite and finite populations.

use criterion::Criterion;
use evo_selection::{
    Constant, Drift, FinitePopulation, Flow, FlowOptions, Forces, Order, Payoff, Process,
    Replicates, Replicator, Result, Simplex, StochasticMatrix,
};

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();
    let start = Simplex::from_weights([5.0, 3.0, 2.0])?;
    let game = Payoff::new(&[[2.0, 1.0, 3.0], [3.0, 2.0, 1.0], [1.0, 3.0, 2.0]])?;
    let mutation =
        StochasticMatrix::new(&[[0.98, 0.01, 0.01], [0.01, 0.98, 0.01], [0.01, 0.01, 0.98]])?;

    let constant = Constant::new([1.0, 1.0 + 1e-9, 1.0 - 1e-9])?;
    let mut replicator = Replicator::new(&constant, &start)?;
    criterion.bench_function("one generation", |timer| timer.iter(|| replicator.step()));

    let (flow, span) =
        (Flow::game(&game), FlowOptions { duration: 1000.0, ..FlowOptions::default() });
    criterion.bench_function("continuous", |timer| timer.iter(|| flow.run(&start, &span)));

    let model = Forces::new(&game).with_mutation(&mutation, Order::SelectFirst);
    for process in [Process::WrightFisher, Process::Moran, Process::Imitation] {
        let population = FinitePopulation::new(model, 3, Drift { process, ..Drift::default() })?;
        let run = || population.simulate(&start, &Replicates::default())?.finish();
        criterion.bench_function(&format!("{process:?}"), |timer| timer.iter(run));
    }

    let moran =
        FinitePopulation::new(model, 3, Drift { process: Process::Moran, ..Drift::default() })?;
    criterion.bench_function("stationary", |timer| timer.iter(|| moran.stationary()));
    criterion.final_summary();
    Ok(())
}
