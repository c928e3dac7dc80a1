use evo_selection::cost::*;
use evo_selection::*;
use proptest::prelude::*;

use crate::{
    assert_close, assert_within, game, mutation, positive, rock_paper_scissors, seeded, simplex,
    square,
};

fn next<'a>(model: impl Into<Forces<'a>>, population: &Simplex) -> Simplex {
    simplex(Replicator::new(model, population).unwrap().run(1).unwrap().last())
}

fn mean_payoff(payoff: &Payoff, population: &Simplex) -> f64 {
    population.mean(&payoff.expected(population).unwrap()).unwrap()
}

/// The rate at which a function of the population changes along a flow, by central differences.
fn rate_along(flow: &Flow, population: &Simplex, function: impl Fn(&Simplex) -> f64) -> f64 {
    let velocity = flow.velocity(population).unwrap();
    let at = |time: f64| {
        let moved: Vec<f64> = population.iter().zip(&velocity).map(|(p, v)| p + time * v).collect();
        function(&simplex(&moved))
    };
    (at(1e-5) - at(-1e-5)) / 2e-5
}

#[test]
fn a1_fishers_theorem() {
    let (population, fitness) = (simplex(&[3.0, 2.0, 1.0]), [0.2, 0.5, 0.8]);
    assert_close(&[mean_fitness_change(&population, &fitness).unwrap()], &[21.0 / 40.0 - 0.4]);
    assert_close(&[mean_fitness_rate(&population, &fitness).unwrap()], &[1.0 / 20.0]);
    let flow = Flow::constant(&fitness).unwrap();
    assert_within(&[rate_along(&flow, &population, |p| p.mean(&fitness).unwrap())], &[0.05], 1e-9);
}

#[test]
fn k1_mutation_can_lower_mean_fitness() {
    let (fitness, kernel) = (Constant::new([2.0, 1.0]).unwrap(), mutation([[1, 1], [1, 5]]));
    let model = Forces::new(&fitness).with_mutation(&kernel, Order::SelectFirst);
    assert_close(&[next(model, &simplex(&[1.0, 0.0])).mean(&[2.0, 1.0]).unwrap()], &[1.5]);
}

#[test]
fn e5_the_potential_rises_while_mean_fitness_falls() {
    let (dilemma, start) = (game([[3, 0], [5, 1]]), simplex(&[1.0, 1.0]));
    let both = [start.clone(), next(&dilemma, &start)];
    assert_close(&both.each_ref().map(|p| mean_payoff(&dilemma, p)), &[9.0 / 4.0, 17.0 / 9.0]);
    let potential = Potential::of(&dilemma).unwrap();
    assert_close(&both.map(|p| potential.value(&p).unwrap()), &[0.0, 17.0 / 72.0]);
}

#[test]
fn e1_kl_in_rock_paper_scissors() {
    let (target, start) = (simplex(&[1.0; 3]), simplex(&[2.0, 1.0, 1.0]));
    assert_within(&[target.kl(&start).unwrap()], &[0.056_633_012], 1e-9);
    for ((win, tie, loss), rate, after, kl) in [
        ((2, 1, 0), 0.0, [8.0, 5.0, 3.0], 0.078_145_853),
        ((3, 2, 0), 1.0 / 48.0, [14.0, 8.0, 5.0], 0.087_912_316),
        ((3, 1, 0), -1.0 / 48.0, [10.0, 7.0, 4.0], 0.067_646_948),
        ((4, 1, 1), -1.0 / 16.0, [14.0, 10.0, 7.0], 0.039_524_059),
    ] {
        let payoff = rock_paper_scissors(win, tie, loss);
        let fitness = payoff.expected(&start).unwrap();
        assert_close(&[kl_rate(&target, &start, &fitness).unwrap()], &[rate]);
        assert_close(&next(&payoff, &start), &simplex(&after));
        assert_within(
            &[kl_change(&target, &start, &fitness).unwrap()],
            &[kl - 0.056_633_012],
            2e-9,
        );
    }
}

#[test]
fn e2_a_generation_can_overshoot_an_ess() {
    let (target, start) = (simplex(&[1.0, 1.0]), simplex(&[1.0, 2.0]));
    let rarity = |p: &[f64]| p.iter().map(|share| share.powi(-3)).collect::<Vec<f64>>();
    assert_close(&next(&fitness::from_fn(|_, p| rarity(p)), &start), &[0.8, 0.2]);
    let change = kl_change(&target, &start, &rarity(&start)).unwrap();
    assert_within(&[change], &[0.223_143_551 - 0.058_891_518], 2e-9);
    assert_within(
        Flow::from_fn(2, rarity).run(&start, &FlowOptions::default()).unwrap().last(),
        &target,
        1e-9,
    );
}

#[test]
fn e3_kl_rises_in_a_coordination_game() {
    let start = simplex(&[3.0, 1.0]);
    let fitness = game([[2, 1], [1, 2]]).expected(&start).unwrap();
    assert_close(&[kl_rate(&simplex(&[1.0, 1.0]), &start, &fitness).unwrap()], &[1.0 / 8.0]);
}

#[test]
fn e4_the_direction_of_kl_matters() {
    let (payoff, target) = (rock_paper_scissors(5, 2, 0), simplex(&[1.0; 3]));
    let start = simplex(&[1.0, 2.0, 3.0]);
    let fitness = payoff.expected(&start).unwrap();
    assert_close(&[kl_rate(&target, &start, &fitness).unwrap()], &[-1.0 / 36.0]);
    let reversed = rate_along(&Flow::game(&payoff), &start, |p| p.kl(&target).unwrap());
    assert_within(&[reversed], &[0.012_237_698], 2e-9);
}

#[test]
fn k3_mutation_can_raise_kl() {
    let fitness = Constant::new([1.0, 5.0 / 19.0, 5.0 / 52.0]).unwrap();
    let kernel = mutation([[1, 8, 1], [1, 1, 8], [1, 1, 8]]);
    let model = Forces::new(&fitness).with_mutation(&kernel, Order::SelectFirst);
    let (target, start) = (simplex(&[5.0, 19.0, 26.0]), simplex(&[1.0, 2.0, 3.0]));
    assert_close(&next(model, &target), &target);
    let kls = [start.clone(), next(model, &start)].map(|p| target.kl(&p).unwrap());
    assert_within(&kls, &[0.019_102_948, 0.024_914_961], 1e-9);
}

#[test]
fn rock_paper_scissors_has_a_potential_only_if_a_win_is_a_loss() {
    assert!(Potential::of(&rock_paper_scissors(3, 1, 0)).is_none());
    assert!(Potential::of(&rock_paper_scissors(3, 1, 3)).is_some());
}

fn symmetric(rows: &[Vec<f64>], offsets: &[f64]) -> Payoff {
    let row = |i: usize| (0..rows.len()).map(|j| rows[i][j] + rows[j][i] + offsets[j]).collect();
    Payoff::new(&(0..rows.len()).map(row).collect::<Vec<Vec<f64>>>()).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn mean_fitness_rises_in_a_symmetric_game(rows in square(4), p in positive(4)) {
        let (payoff, start) = (symmetric(&rows, &[0.0; 4]), simplex(&p));
        prop_assert!(mean_payoff(&payoff, &next(&payoff, &start)) >= mean_payoff(&payoff, &start));
    }

    #[test]
    fn a_potential_rises_by_the_variance(rows in square(4), offsets in positive(4), p in positive(4)) {
        let (payoff, start) = (symmetric(&rows, &offsets), simplex(&p));
        let potential = Potential::of(&payoff).unwrap();
        let rate = rate_along(&Flow::game(&payoff), &start, |p| potential.value(p).unwrap());
        let variance = mean_fitness_rate(&start, &payoff.expected(&start).unwrap()).unwrap();
        assert_within(&[rate], &[variance], 1e-8);
        prop_assert!(Potential::of(&Payoff::new(&rows).unwrap()).is_none());
    }

    #[test]
    fn every_game_of_two_has_a_potential(rows in square(2)) {
        prop_assert!(Potential::of(&Payoff::new(&rows).unwrap()).is_some());
    }

    #[test]
    fn an_exponential_step_keeps_its_bound(f in positive(4), p in positive(4), q in positive(4), h in 0.0..2.0) {
        let (start, target) = (simplex(&p), simplex(&q));
        let fitness: Vec<f64> = f.iter().map(|payoff| f64::exp(h * payoff)).collect();
        let change = kl_change(&target, &start, &fitness).unwrap();
        let after = next(&Constant::new(fitness).unwrap(), &start);
        assert_close(&[change], &[target.kl(&after).unwrap() - target.kl(&start).unwrap()]);
        prop_assert!(change <= kl_change_bound(&target, &start, &f, h).unwrap());
    }

    #[test]
    fn kl_weighted_by_reproductive_value_never_rises(rows in square(3), f in positive(3), p in positive(3)) {
        let kernel = StochasticMatrix::new(&rows.iter().map(|row| simplex(row)).collect::<Vec<_>>()).unwrap();
        let fitness = Constant::new(f.clone()).unwrap();
        let model = Forces::new(&fitness).with_mutation(&kernel, Order::SelectFirst);
        let times = |a: &[f64], b: &[f64]| simplex(&a.iter().zip(b).map(|(a, b)| a * b).collect::<Vec<_>>());
        let mut value = vec![1.0; 3];
        for _ in 0..1000 {
            kernel.expectation(&mut value);
            value = times(&value, &f).into();
        }
        let start = simplex(&p);
        let run = Replicator::new(model, &start).unwrap().run(1000).unwrap();
        let distance = |p: &[f64]| times(&value, run.last()).kl(&times(&value, p)).unwrap();
        prop_assert!(distance(&next(model, &start)) <= distance(&start));
    }
}
