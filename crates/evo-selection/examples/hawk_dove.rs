//! Hawks and doves: where an infinite population settles, and how a small one wanders.

use evo_selection::{
    Drift, Equilibria, FinitePopulation, Flow, FlowOptions, Payoff, Process, Replicates, Result,
    Simplex,
};

fn main() -> Result<()> {
    let game = Payoff::new(&[[-1.0, 4.0], [0.0, 2.0]])?;
    let few_hawks = Simplex::from_weights([1.0, 9.0])?;

    for point in Equilibria::of(&game)?.rest_points {
        println!("{:.3} hawks is at rest, and {}", point.frequencies[0], point.stability.name());
    }
    let run = Flow::game(&game)
        .run(&few_hawks, &FlowOptions { duration: 20.0, ..FlowOptions::default() })?;
    println!("an infinite population reaches {:.3}", run.last()[0]);

    let drift = Drift { size: 20, process: Process::Imitation, ..Drift::default() };
    let population = FinitePopulation::new(&game, 2, drift)?;
    let census = population.simulate(&few_hawks, &Replicates::default())?.finish()?;
    println!("of 100 populations of 20, hawks have taken over {} so far", census.fixed[0]);
    println!(
        "in the end they take over {:.1}%",
        100.0 * population.fixation(0, 1, 2)?.probability()
    );
    Ok(())
}
