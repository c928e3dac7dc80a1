use evo_hmm::fitness::{Constant, Series, from_fn};
use evo_hmm::mechanism::{Sites, Stepwise, Uniform};
use evo_hmm::{Contraction, Evolution, Guarantee, Order, Simplex, StochasticMatrix};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{assert_close, matrix, reference, run, seeing, shares};

#[test]
fn g1_mutation_contracts_the_projective_distance() {
    let found = run(&shares(&[9.0, 1.0]), &seeing(&[0]), &reference(), 1)
        .forgetting(&shares(&[1.0, 9.0]), 0.01)
        .unwrap();
    assert_close(&[found.contraction.coefficient()], &[5.0 / 7.0], 1e-15);
    assert_close(&found.projective_distance, &[81f64.ln(), (35.0f64 / 3.0).ln()], 1e-14);
    assert_close(&found.distance, &[0.8, 7.0 / 8.0 - 3.0 / 8.0], 1e-15);
    assert_eq!((found.guarantee, found.horizon), (Guarantee::EveryGeneration, Some(14.0)));
}

#[test]
fn g2_total_variation_can_rise() {
    let fitness = Constant::new([1.0, 9.0]).unwrap();
    let found =
        run(&shares(&[1.0, 0.0]), &fitness, &reference(), 1).forgetting(&shares(&[9.0, 1.0]), 0.01);
    let found = found.unwrap();
    assert_close(&found.distance, &[0.1, 0.35], 1e-15);
    assert_eq!(found.within_from(0.2), None);
}

#[test]
fn g3_dobrushins_coefficient_does_not_bound_the_filter() {
    let (fitness, mutation) =
        (Constant::new([3.0, 1.0]).unwrap(), matrix([[0.5, 0.5], [0.1, 0.9]]));
    let found = run(&shares(&[1.0, 0.0]), &fitness, &mutation, 2)
        .forgetting(&shares(&[0.0, 1.0]), 0.01)
        .unwrap();
    assert_close(&found.distance, &[1.0, 0.4, 0.2], 1e-15);
    assert_eq!([1.0, 0.3, 0.1].map(|gap| found.within_from(gap)), [Some(0), Some(2), None]);
    assert_close(&found.bound.unwrap(), &[1.0, 0.5, 0.25], 1e-15);
}

#[test]
fn g4_frequency_dependence_can_remember_for_ever() {
    let (fitness, mutation) = (from_fn(|_, shares| shares.to_vec()), Uniform::new(2, 0.1).unwrap());
    let found = run(&shares(&[6.0, 4.0]), &fitness, &mutation, 200)
        .forgetting(&shares(&[4.0, 6.0]), 0.01)
        .unwrap();
    assert_close(&[found.distance[200]], &[0.6f64.sqrt()], 1e-12);
    assert_eq!(
        (found.guarantee, found.horizon, found.bound),
        (Guarantee::FrequencyDependent, None, None)
    );
}

#[test]
fn faithful_copying_never_forgets_and_a_ladder_does_in_blocks() {
    let (fitness, ends) =
        (Constant::new([1.0; 4]).unwrap(), [0, 3].map(|end| Simplex::pure(4, end).unwrap()));
    let at = |rate| {
        run(&ends[0], &fitness, &Stepwise::new(4, rate).unwrap(), 200)
            .forgetting(&ends[1], 0.01)
            .unwrap()
    };
    assert_eq!((at(0.0).guarantee, at(0.0).distance[200]), (Guarantee::Unmixed, 1.0));
    let ladder = at(0.5);
    assert_eq!((ladder.guarantee, ladder.contraction.coefficient()), (Guarantee::Blocks, 1.0));
    assert!(ladder.distance[ladder.horizon.unwrap() as usize] <= 0.01);
}

#[test]
fn the_horizon_survives_a_coefficient_that_rounds_to_one() {
    let contraction = Contraction::of(&Sites::new(20, 0.01).unwrap()).unwrap();
    assert_close(
        &[contraction.horizon(0.01).unwrap().unwrap() / 99f64.powi(20)],
        &[100f64.ln() / 2.0],
        1e-10,
    );
}

proptest! {
    #[test]
    fn the_bounds_hold(
        rows in vec(vec(prop_oneof![8 => 0.001..1.0, 1 => Just(0.0)], 3), 5),
        log_fitness in vec(vec(-5.0..5.0, 3), 12),
        order in prop_oneof![Just(Order::SelectFirst), Just(Order::MutateFirst)],
    ) {
        let Ok(rows) = rows.into_iter().map(Simplex::from_weights).collect::<Result<Vec<_>, _>>() else { return Ok(()) };
        let (mutation, fitness) = (StochasticMatrix::new(&rows[..3]).unwrap(), Series::from_logs(&log_fitness).unwrap());
        let found = Evolution { order, ..run(&rows[3], &fitness, &mutation, 12) }.forgetting(&rows[4], 0.01).unwrap();
        for (time, bound) in found.bound.iter().flatten().enumerate() {
            let (distance, projective) = (found.distance[time] - 1e-12, found.projective_distance[time]);
            prop_assert!(distance <= *bound && distance <= (projective / 4.0).tanh());
            prop_assert!(found.projective_distance[0].is_infinite() || projective - 1e-12 <= bound * found.projective_distance[0]);
        }
    }
}
