use evo_hmm::fitness::{Series, from_fn};
use evo_hmm::mechanism::{Sites, Stepwise};
use evo_hmm::{Error, Evolution, Mutation, MutatorReplicator, Order, ReplicatorMutator, Simplex};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{assert_close, matrix, reference, run, seeing, shares};

const PREDICTED: [f64; 4] = [0.5, 29.0 / 40.0, 327.0 / 620.0, 1567.0 / 4020.0];
const FILTERED: [f64; 3] = [0.75, 29.0 / 62.0, 109.0 / 402.0];

#[test]
fn b1_the_duals_predict_and_filter() {
    let fitness = seeing(&[0, 1, 1]);
    let mut predictor = ReplicatorMutator::new(&shares(&[1.0, 1.0]), reference()).unwrap();
    let mut filter = MutatorReplicator::new(&shares(&[3.0, 4.0]), reference()).unwrap();
    for (time, mean) in [0.5, 31.0 / 80.0, 603.0 / 1240.0].into_iter().enumerate() {
        let means = [predictor.step(&fitness), filter.step(&fitness)].map(|log| log.unwrap().exp());
        assert_close(&means, &[mean; 2], 1e-15);
        assert_close(
            &[predictor.frequencies()[0], filter.frequencies()[0]],
            &[PREDICTED[time + 1], FILTERED[time]],
            1e-15,
        );
    }
    assert_close(
        &[predictor.log_evidence(), filter.log_evidence()],
        &[(603.0f64 / 6400.0).ln(); 2],
        1e-14,
    );
}

#[test]
fn b2_a_generation_is_normalized_by_its_own_fitness() {
    let mut population = ReplicatorMutator::new(&shares(&[3.0, 1.0]), reference()).unwrap();
    let mean = population.step(&seeing(&[1])).unwrap().exp();
    assert_close(&population.frequencies(), &[0.55, 0.45], 1e-15);
    let mean_under_other_symbol = 0.625;
    let misprinted: Vec<f64> = population
        .frequencies()
        .iter()
        .map(|share| share * mean / mean_under_other_symbol)
        .collect();
    assert_close(&misprinted, &[0.33, 0.27], 1e-15);
}

#[test]
fn b5_ancestry_is_smoothing() {
    let (fitness, mutation) = (seeing(&[0, 1, 1]), reference());
    for (start, order) in [([1.0, 1.0], Order::SelectFirst), ([3.0, 4.0], Order::MutateFirst)] {
        let found =
            Evolution { order, ..run(&shares(&start), &fitness, &mutation, 3) }.ancestry().unwrap();
        let first = |all: &[Simplex]| all.iter().map(|row| row[0]).collect::<Vec<_>>();
        assert_close(&first(&found.predicted), &PREDICTED[..3], 1e-15);
        assert_close(&first(&found.filtered), &FILTERED, 1e-15);
        assert_close(&first(&found.smoothed), &[31.0 / 67.0, 58.0 / 201.0, 109.0 / 402.0], 1e-15);
    }
}

#[test]
fn conversion_leaves_the_trajectory_unbroken() {
    let fitness = seeing(&[0, 1, 1]);
    let mut predictor = ReplicatorMutator::new(&shares(&[1.0, 1.0]), reference()).unwrap();
    predictor.step(&fitness).unwrap();
    let mut filter = MutatorReplicator::from(predictor);
    filter.step(&fitness).unwrap();
    assert_close(&[filter.frequencies()[0]], &[FILTERED[1]], 1e-15);
    let predictor = ReplicatorMutator::from(filter);
    assert_close(&[predictor.frequencies()[0]], &[PREDICTED[2]], 1e-15);
    assert_eq!(predictor.generation(), 2);
}

#[test]
fn frequency_dependence_is_evaluated_after_mutation_and_traced_as_it_turned_out() {
    let (fitness, start, mutation) =
        (from_fn(|_, shares| shares.to_vec()), shares(&[1.0, 0.0]), reference());
    let mut filter = MutatorReplicator::new(&start, &mutation).unwrap();
    assert_close(
        &[filter.step(&fitness).unwrap().exp(), filter.frequencies()[0]],
        &[0.82, 81.0 / 82.0],
        1e-15,
    );
    let found = run(&start, &fitness, &mutation, 4).ancestry().unwrap();
    let replayed =
        run(&start, &Series::new(&found.predicted).unwrap(), &mutation, 4).ancestry().unwrap();
    assert_close(&found.smoothed[1], &replayed.smoothed[1], 1e-15);
}

#[test]
fn an_impossible_observation_can_be_replaced() {
    let mut filter = MutatorReplicator::new(&shares(&[3.0, 4.0]), reference()).unwrap();
    assert_eq!(
        filter.observe(&[-f64::INFINITY; 2]),
        Err(Error::Extinction { generation: Some(1) })
    );
    assert!(filter.observe(&[f64::NAN, 0.0]).is_err());
    filter.step(&seeing(&[0])).unwrap();
    assert_close(&filter.frequencies(), &[0.75, 0.25], 1e-15);
}

#[test]
fn a_type_far_below_the_smallest_float_comes_back() {
    let mut population =
        ReplicatorMutator::new(&shares(&[1.0, 1.0]), matrix([[1.0, 0.0], [0.0, 1.0]])).unwrap();
    for log_fitness in [[0.0, -10.0], [-10.0, 0.0]] {
        (0..300).for_each(|_| drop(population.observe(&log_fitness)));
        assert!(population.observe(&[-f64::INFINITY; 2]).is_err());
    }
    assert_close(&population.frequencies(), &[0.5, 0.5], 1e-10);
    assert_close(&[population.log_evidence()], &[-3000.0], 1e-9);
}

fn agrees_with_logs(mutation: impl Mutation, environments: &[Vec<f64>]) {
    let start = Simplex::pure(mutation.types(), 0).unwrap();
    let (mut dual, mut logs) = (ReplicatorMutator::new(&start, &mutation).unwrap(), start.to_log());
    for log_fitness in environments {
        let (found, expected) = (dual.observe(log_fitness), logs.reweight(log_fitness));
        assert_eq!(found.is_ok(), expected.is_ok());
        if let (Ok(found), Ok(expected)) = (found, expected) {
            logs.mutate(&mutation).unwrap();
            assert_close(&[found], &[expected], 1e-9);
        }
        assert_close(&dual.log_frequencies(), &logs, 1e-9);
    }
}

#[test]
fn a_population_large_enough_for_threads_agrees_with_logs() {
    let rugged = |spread: f64| (0..1 << 17).map(|index| f64::from(index).sin() * spread).collect();
    agrees_with_logs(Sites::new(17, 0.01).unwrap(), &[rugged(1.0), rugged(900.0), rugged(1.0)]);
}

proptest! {
    #[test]
    fn plain_numbers_agree_with_logs_at_any_spread(
        rows in vec((vec(prop_oneof![9 => -1.0..1.0, 1 => Just(-f64::INFINITY)], 11), 0.0..7.0f64), 1..40),
        log_rate in -200.0..0.0f64,
    ) {
        let scaled = |(row, size): &(Vec<f64>, f64)| row.iter().map(|log| log * size.exp()).collect();
        agrees_with_logs(Stepwise::new(11, log_rate.exp()).unwrap(), &rows.iter().map(scaled).collect::<Vec<_>>());
    }
}
