use evo_selection::*;

use crate::{assert_within, game, mutation, rock_paper_scissors, simplex};

fn lasting(duration: f64) -> FlowOptions {
    FlowOptions { duration, ..FlowOptions::default() }
}

#[test]
fn constant_rates_follow_the_closed_form() {
    let rates: Vec<f64> = (0..19).map(|index| f64::from(index).sin() - 3.0).collect();
    let span = FlowOptions { intervals: 7, ..lasting(5.0) };
    let run = Flow::constant(&rates).unwrap().run(&simplex(&[1.0; 19]), &span).unwrap();
    let grown =
        |time: f64| rates.iter().map(|rate| (rate * time).exp() / 19.0).collect::<Vec<f64>>();
    for (interval, row) in run.frequencies().enumerate() {
        assert_within(row, &simplex(&grown(span.time(interval))), 1e-12);
    }
    assert_within(&[run.log_evidence()], &[grown(5.0).iter().sum::<f64>().ln()], 1e-12);
}

#[test]
fn rock_paper_scissors_keeps_its_invariant_at_every_row() {
    for start in [[5.0, 3.0, 2.0], [9998.0, 1.0, 1.0]] {
        let start = simplex(&start);
        let run = Flow::game(&rock_paper_scissors(1, 0, -1)).run(&start, &lasting(1000.0)).unwrap();
        for row in run.frequencies() {
            assert_within(
                &[row.iter().product::<f64>() / start.iter().product::<f64>()],
                &[1.0],
                1e-7,
            );
        }
        assert!(run.frequencies().any(|row| row[0] < 0.25));
    }
}

#[test]
fn negative_payoffs_and_their_origin_change_nothing() {
    let run = |origin: i32| {
        let payoff = game([[-11, -6], [-10, -8]].map(|row| row.map(|entry| entry + origin)));
        Flow::game(&payoff).run(&simplex(&[1.0, 9.0]), &lasting(50.0)).unwrap()
    };
    assert_within(run(0).last(), &[2.0 / 3.0, 1.0 / 3.0], 1e-9);
    assert!(run(0).frequencies().eq(run(1_000_000_000).frequencies()));
    assert_within(&[run(100).log_evidence() - run(0).log_evidence()], &[5000.0], 1e-9);
}

#[test]
fn a_pure_start_stays_where_it_is() {
    let run =
        Flow::game(&rock_paper_scissors(1, 0, -1)).run(&simplex(&[0.0, 1.0, 0.0]), &lasting(1e6));
    assert!(run.unwrap().frequencies().all(|row| row == [0.0, 1.0, 0.0]));
}

#[test]
fn a_cycle_that_hugs_the_boundary_loses_no_type() {
    let flow = Flow::game(&rock_paper_scissors(1, 0, -3));
    let run = flow.run(&simplex(&[5.0, 3.0, 2.0]), &lasting(1e5)).unwrap();
    let comes_back = |index: usize| {
        run.frequencies().skip_while(|row| row[index] > 0.0).any(|row| row[index] > 0.99)
    };
    assert!((0..3).all(comes_back));
}

#[test]
fn mutation_at_birth_follows_the_linear_solution() {
    // diag(f) K has the eigenvalues 4/3 and 1/2, with the left eigenvectors (1, 2) and (1, -3).
    let kernel = mutation([[1, 1], [1, 5]]);
    let flow = Flow::constant(&[2.0, 1.0]).unwrap().with_mutation(&kernel).unwrap();
    let run = flow.run(&simplex(&[1.0, 0.0]), &lasting(2.0)).unwrap();
    let (main, other) = (0.6 * (8.0f64 / 3.0).exp(), 0.4 * 1f64.exp());
    assert_within(run.last(), &simplex(&[main + other, 2.0 * main - 3.0 * other]), 1e-10);
    assert_within(&[run.log_evidence()], &[(3.0 * main - 2.0 * other).ln()], 1e-10);
}

#[test]
fn mutation_at_a_rate_relaxes_exponentially() {
    let kernel = mutation([[0, 1], [1, 0]]);
    let flow = Flow::constant(&[-4.0, -4.0]).unwrap().with_mutation_at_rate(&kernel, 0.25).unwrap();
    let run = flow.run(&simplex(&[1.0, 0.0]), &lasting(2.0)).unwrap();
    assert_within(&[run.last()[0], run.log_evidence()], &[0.5 + 0.5 / 1f64.exp(), -8.0], 1e-10);
}

#[test]
fn negative_payoffs_with_mutation_stay_on_the_simplex() {
    let (payoff, kernel) = (game([[-5, -3], [-9, -4]]), mutation([[9, 1], [2, 8]]));
    let flow = Flow::game(&payoff).with_mutation(&kernel).unwrap();
    assert_eq!([flow.death_rate(), Flow::constant(&[2.0]).unwrap().death_rate()], [9.0, 0.0]);
    let run = flow.run(&simplex(&[1.0, 0.0]), &lasting(100.0)).unwrap();
    assert!(run.frequencies().skip(1).all(|row| row[1] > 0.0 && Simplex::new(row).is_ok()));
    assert_within(&flow.velocity(&simplex(run.last())).unwrap(), &[0.0; 2], 1e-9);
}

#[test]
fn a_large_game_agrees_with_the_same_closure() {
    let row = |i: i32| (0..59).map(|j| f64::from(i * i + 7 * j * i + j).sin()).collect();
    let payoff = Payoff::new(&(0..59).map(row).collect::<Vec<Vec<f64>>>()).unwrap();
    let last = |flow: Flow| flow.run(&simplex(&[1.0; 59]), &lasting(30.0)).unwrap().last().to_vec();
    let closure = Flow::from_fn(59, |p| payoff.expected(p).unwrap());
    assert_within(&last(Flow::game(&payoff)), &last(closure), 1e-9);
}
