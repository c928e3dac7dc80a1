use evo_selection::*;
use proptest::prelude::*;

use crate::{assert_close, assert_within, game, mutation, positive, seeded, simplex};

fn run(fitness: &(impl Fitness + Sync), initial: &[f64], generations: usize) -> Result<Trajectory> {
    Replicator::new(fitness, &simplex(initial))?.run(generations)
}

#[test]
fn a1_one_generation_is_bayes_rule() {
    let run = run(&Constant::new([0.2, 0.5, 0.8]).unwrap(), &[3.0, 2.0, 1.0], 1).unwrap();
    assert_close(run.last(), &[1.0 / 4.0, 5.0 / 12.0, 1.0 / 3.0]);
    assert_close(&[run.log_evidence()], &[0.4f64.ln()]);
    assert_close(run.log_mean_fitness(), &[0.4f64.ln()]);
    let gained = simplex(run.last()).kl(&simplex(&[3.0, 2.0, 1.0])).unwrap();
    assert_close(run.information_gained(), &[gained]);
}

#[test]
fn a2_fitness_is_not_normalized_type_by_type() {
    let after = |fitness| run(&Constant::new(fitness).unwrap(), &[1.0, 1.0], 1).unwrap().last()[0];
    assert_close(&[after([2.0, 1.0]), after([0.5, 1.0])], &[2.0 / 3.0, 1.0 / 3.0]);
}

/// The points 0, 0, 0, 1, under a type that nearly always expects 0 and one that expects either.
fn a3_points() -> (LogLikelihoodTable, Observations) {
    let rows = [0.99, 0.99, 0.99, 0.01].map(|first: f64| [first.ln(), 0.5f64.ln()]);
    LogLikelihoodTable::from_rows(&rows).unwrap()
}

#[test]
fn a3_several_points_in_a_generation_multiply() {
    let (likelihood, data) = a3_points();
    let together = run(&Series::from_batches(&likelihood, &data).unwrap(), &[1.0, 1.0], 1).unwrap();
    assert_close(&together.last()[..1], &[970_299.0 / 7_220_299.0]);
    let added = run(&Constant::new([2.98, 2.0]).unwrap(), &[1.0, 1.0], 1).unwrap();
    assert_close(&added.last()[..1], &[149.0 / 249.0]);
}

#[test]
fn a3_the_higher_mean_log_fitness_wins() {
    let (likelihood, data) = a3_points();
    let cycle = Series::from_likelihood(&likelihood, &data).unwrap();
    let series = Series::from_logs(&cycle.logs().cycle().take(400).collect::<Vec<_>>()).unwrap();
    let last = run(&series, &[1.0, 1.0], 400).unwrap().last().to_vec();
    assert_within(&[(last[0] / last[1]).ln() / 400.0], &[-1.158_830 + 2f64.ln()], 1e-6);
}

#[test]
fn a_type_comes_back_from_below_the_smallest_float() {
    let series = Series::new(&[vec![[0.9, 0.1]; 400], vec![[0.1, 0.9]; 800]].concat()).unwrap();
    let run = run(&series, &[1.0, 1.0], 1200).unwrap();
    assert_close(run.last(), &[0.0, 1.0]);
    assert_within(&[run.log_evidence()], &[-1_006.015_596_904_4], 1e-7);
}

#[test]
fn an_absent_type_stays_absent_and_a_dead_one_costs_finite_information() {
    let run = run(&Constant::new([1.0, 0.0, 1e300]).unwrap(), &[1.0, 1.0, 0.0], 1).unwrap();
    assert_eq!(run.last(), [1.0, 0.0, 0.0]);
    assert_close(run.information_gained(), &[2f64.ln()]);
}

#[test]
fn extinction_names_its_generation() {
    let series = Series::new(&[[1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]).unwrap();
    assert_eq!(run(&series, &[1.0, 1.0], 3), Err(Error::Extinction { generation: Some(3) }));
}

#[test]
fn a_negative_payoff_needs_an_intensity_in_discrete_time() {
    let payoff = game([[-2, 0], [-1, -1]]);
    assert!(run(&payoff, &[3.0, 1.0], 1).unwrap_err().to_string().contains("intensity"));
    let last = run(&payoff.exponential(2.0).unwrap(), &[3.0, 1.0], 1).unwrap().last().to_vec();
    assert_close(&[last[0] / last[1]], &[3.0 / 1f64.exp()]);
}

#[test]
fn mutation_comes_in_either_order() {
    let series = Series::new(&[[0.75, 0.25], [0.25, 0.75], [0.25, 0.75]]).unwrap();
    let kernel = mutation([[9, 1], [2, 8]]);
    let last = |order, initial: &[f64]| {
        let model = Forces::new(&series).with_mutation(&kernel, order);
        Replicator::new(model, &simplex(initial)).unwrap().run(3).unwrap().last()[0]
    };
    let lasts = [last(Order::SelectFirst, &[1.0, 1.0]), last(Order::MutateFirst, &[3.0, 4.0])];
    assert_close(&lasts, &[1567.0 / 4020.0, 109.0 / 402.0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn selection_extracts_the_most_information(p in positive(11), q in positive(11), f in positive(11)) {
        let fitness = Constant::new(f).unwrap();
        let run = run(&fitness, &p, 1).unwrap();
        let (p, q, next) = (simplex(&p), simplex(&q), simplex(run.last()));
        let bound = q.mean(fitness.logs()).unwrap() - q.kl(&p).unwrap();
        assert_close(&[bound], &[run.log_evidence() - q.kl(&next).unwrap()]);
        assert_close(run.information_gained(), &[next.kl(&p).unwrap()]);
    }
}
