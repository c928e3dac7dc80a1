use evo_core::fitness::{Constant, Payoff, Series, from_fn};
use evo_core::random::stream;
use evo_core::{Fitness, LogLikelihoodTable, LogSimplex};

use crate::{ABSENT, assert_close, assert_refused, dense, dot, logs, population, shares, uniform};

fn in_generation(fitness: &impl Fitness, generation: usize) -> Vec<f64> {
    fitness.log_fitness(generation, &population(&[1.0, 3.0])).unwrap().into_owned()
}

#[test]
fn each_form_says_what_it_depends_on() {
    let game = Payoff::new(&[[1.0]]).unwrap();
    for (fitness, expected) in [
        (&Constant::new([1.0]).unwrap() as &dyn Fitness, (None, false, None)),
        (&Series::new(&[[1.0, 2.0]; 3]).unwrap(), (Some(3), false, None)),
        (&from_fn(|_, shares| shares.to_vec()), (None, true, None)),
        (&game, (None, true, Some(&game))),
    ] {
        assert_eq!(
            (fitness.generations(), fitness.depends_on_frequencies(), fitness.game()),
            expected
        );
    }
}

#[test]
fn constant_fitness_is_given_as_it_is_in_logs_or_as_payoffs() {
    assert_close(&in_generation(&Constant::new([2.0, 0.0]).unwrap(), 9), &[2f64.ln(), ABSENT]);
    assert_eq!(Constant::from_logs([-4.0, ABSENT]).unwrap().logs(), [-4.0, ABSENT]);
    assert_eq!(Constant::exponential(&[-4.0, 3.0], 0.5).unwrap().logs(), [-2.0, 1.5]);
}

#[test]
fn what_is_no_number_of_offspring_is_refused() {
    for (bad, cause) in [(-2.0, "exponential"), (f64::NAN, "is NaN"), (f64::INFINITY, "is inf")] {
        assert_refused(Constant::new([1.0, bad]), cause);
        assert_refused(Series::new(&[[1.0, bad]]), cause);
        assert_refused(from_fn(|_, _| vec![bad]).log_fitness(0, &population(&[1.0])), cause);
        assert_refused(Constant::exponential(&[1.0], bad), "the selection intensity");
        assert_refused(Payoff::new(&[[1.0]]).unwrap().exponential(bad), "the selection intensity");
    }
    for bad in [f64::NAN, f64::INFINITY] {
        assert_refused(Constant::from_logs([0.0, bad]), "the log fitness of type 1");
        assert_refused(Series::from_logs(&[[0.0], [bad]]), "the log fitness");
        assert_refused(Payoff::new(&[[1.0, 1.0], [bad, 1.0]]), "in row 1, payoff 0");
    }
}

#[test]
fn fitness_of_the_wrong_shape_is_refused() {
    let none: [[f64; 1]; 0] = [];
    assert_refused(Constant::new([]), "no types");
    assert_refused(Series::new(&none), "no generations");
    assert_refused(Series::new(&[vec![1.0], vec![1.0, 2.0]]), "the length of each row");
    assert_refused(Payoff::new(&none), "no types");
    assert_refused(Payoff::new(&[[1.0, 2.0]]), "the length of each row");
    assert_refused(Payoff::new(&[[1.0]]).unwrap().expected(&[0.5, 0.5]), "the number of types");
}

#[test]
fn an_environment_comes_to_an_end() {
    let series = Series::new(&[[1.0, 2.0], [3.0, 0.0], [1.0, 1.0]]).unwrap();
    assert_eq!(series.types(), 2);
    assert_close(&in_generation(&series, 1), &[3f64.ln(), ABSENT]);
    assert_refused(series.log_fitness(3, &population(&[1.0, 1.0])), "is 4, but must be at most 3");
}

#[test]
fn likelihoods_multiply_as_often_as_their_rows_count() {
    let rows = [[-1.0, -2.0], [-3.0, ABSENT], [-5.0, -7.0]];
    let (table, data) = LogLikelihoodTable::from_rows(&rows).unwrap();
    assert_eq!(Series::from_likelihood(&table, &data), Series::from_logs(&rows));
    let data = data.with_lengths(&[2, 1]).unwrap();
    assert_eq!(Series::from_batches(&table, &data), Series::from_logs(&[[-4.0, ABSENT], rows[2]]));
    let data = data.with_weights([3.0, 0.0, 0.5]).unwrap();
    assert_eq!(
        Series::from_batches(&table, &data),
        Series::from_logs(&[[-3.0, -6.0], [-2.5, -3.5]])
    );
}

#[test]
fn a_game_pays_its_matrix_times_the_frequencies() {
    let mut rng = stream(1, 0);
    for types in [2, 8, 21, 520] {
        let pool = uniform(2 * types, 0.1..3.0, &mut rng);
        let rows: Vec<&[f64]> = pool.windows(types).take(types).collect();
        let (game, shares) = (Payoff::new(&rows).unwrap(), shares(types, &mut rng));
        let expected: Vec<f64> = rows.iter().map(|row| dot(row, &shares)).collect();
        assert_close(&game.expected(&shares).unwrap(), &expected);
        assert_close(&game.log_fitness(0, &shares.to_log()).unwrap(), &logs(&expected));
    }
}

#[test]
fn negative_payoffs_need_a_positive_mean_or_exponential_fitness() {
    let game = Payoff::new(&[[-2.0, 2.0], [8.0, 0.0]]).unwrap();
    assert_eq!(game.rows(), [[-2.0, 2.0], [8.0, 0.0]]);
    assert_eq!((game.to_matrix(), game.intensity()), (dense([[-2.0, 2.0], [8.0, 0.0]]), None));
    assert_close(&in_generation(&game, 0), &[0.0, 2f64.ln()]);
    assert_close(&game.log_fitness(0, &population(&[1.0, 1.0])).unwrap(), &[ABSENT, 4f64.ln()]);
    let mostly_first = population(&[3.0, 1.0]);
    assert_refused(game.log_fitness(0, &mostly_first), "exponential");
    let game = game.exponential(0.25).unwrap();
    assert_eq!(game.intensity(), Some(0.25));
    assert_close(&game.log_fitness(0, &mostly_first).unwrap(), &[-0.25, 1.5]);
}

#[test]
fn a_type_that_lives_off_a_vanishing_partner_keeps_a_fitness() {
    let game = Payoff::new(&[[0.0, 2.0], [3.0, 0.0]]).unwrap();
    for partner in [-500.0, -740.0, -1000.0] {
        let types = LogSimplex::from_log_weights(&[0.0, partner]).unwrap();
        assert_close(&game.log_fitness(0, &types).unwrap(), &[2f64.ln() + partner, 3f64.ln()]);
    }
}
