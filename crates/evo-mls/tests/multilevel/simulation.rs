use evo_core::random::stream;
use evo_mls::fitness::Constant;
use evo_mls::{Factored, FitnessFactors, Graph, Order, Simulation, State};

use super::*;

fn run(initial: impl Into<State>, selected: &[usize], mutated: usize, order: Order) -> Simulation {
    let (rng, initial) = (&mut stream(5, 0), initial.into());
    let fitness = Constant::new(positive(1 << selected.len(), rng)).unwrap();
    let fitness = FitnessFactors::new(initial.levels()).times(selected, fitness).unwrap();
    let run = Simulation::new(initial, fitness).unwrap().with_order(order);
    run.with_mutation(mutated, stochastic(2, 2, rng)).unwrap()
}

#[test]
fn factors_evolve_until_a_step_breaks_the_graph_and_always_equal_the_table() {
    let start = population(&[2; 3], &positive(8, &mut stream(6, 0)));
    let chain = Factored::from_population(&start, Graph::chain(3).unwrap()).unwrap();
    for (selected, mutated, stays) in [([1, 2], 2, true), ([0, 2], 2, false), ([1, 2], 1, false)] {
        let mut runs = [State::from(chain.clone()), chain.to_population().unwrap().into()]
            .map(|initial| run(initial, &selected, mutated, Order::SelectFirst));
        runs.iter_mut().for_each(|run| (0..3).for_each(|_| _ = run.step().unwrap()));
        assert_eq!(matches!(runs[0].state(), State::Factored(_)), stays);
        let [factored, table] = runs.map(|run| {
            [vec![run.log_evidence()], run.state().table().unwrap().joint().unwrap().into()]
                .concat()
        });
        assert_close(&factored, &table);
    }
}

#[test]
fn transmission_is_the_change_that_mutation_makes_in_either_order() {
    let (start, values) = (population(&[2, 2], &[3.0, 1.0, 1.0, 3.0]), [1.0, 0.0, 1.0, 0.0]);
    // The share of type 0 is 1/2 at the start, and 13/24 after selection alone.
    for (order, transmission) in [(Order::SelectFirst, -13.0 / 240.0), (Order::MutateFirst, -0.05)]
    {
        let fitness = Constant::new([4.0, 5.0, 1.0, 2.0]).unwrap();
        let fitness = FitnessFactors::new(start.levels()).times(&[0, 1], fitness).unwrap();
        let decay = StochasticMatrix::new(&[[0.9, 0.1], [0.0, 1.0]]).unwrap();
        let run = Simulation::new(start.clone(), fitness).unwrap().with_order(order);
        let mut run = run.with_mutation(1, decay).unwrap();
        let (_, change) = run.step_with_price(&values, |_, _| Ok(())).unwrap();
        let share = run.state().abundances().unwrap()[1][0];
        assert_close(&[change.transmission, change.total()], &[transmission, share - 0.5]);
    }
}
