use evo_core::fitness::{Series, from_fn};
use evo_core::nalgebra::DVector;
use evo_core::random::stream;
use evo_core::{Error, LogSimplex, Mutation, Order, StochasticMatrix};

use crate::{
    ABSENT, LENGTHS, assert_close, assert_draws_follow, assert_refused, dense, log_product,
};
use crate::{population, stochastic, uniform};

/// A mechanism of a user's own, which leaves all that it can to the trait.
struct Own(StochasticMatrix);

impl Mutation for Own {
    fn types(&self) -> usize {
        self.0.types()
    }

    fn offspring(&self, abundances: &mut [f64]) {
        self.0.offspring(abundances);
    }

    fn expectation(&self, values: &mut [f64]) {
        self.0.expectation(values);
    }
}

fn mapped(values: &[f64], map: impl Fn(&mut [f64])) -> Vec<f64> {
    let mut values = values.to_vec();
    map(&mut values);
    values
}

#[track_caller]
fn assert_logs_follow(mutation: impl Mutation, matrix: &StochasticMatrix, logs: &[f64]) {
    let offspring = mapped(logs, |logs| mutation.offspring_in_logs(logs));
    assert_close(&offspring, &log_product(logs, |from, to| matrix[from][to]));
    let expectation = mapped(logs, |logs| mutation.expectation_in_logs(logs));
    assert_close(&expectation, &log_product(logs, |to, from| matrix[from][to]));
}

#[test]
fn rows_are_parents() {
    let entries = dense([[0.5, 0.3, 0.2], [0.0, 0.9, 0.1]]);
    let matrix = StochasticMatrix::from_matrix(&entries).unwrap();
    assert_eq!((matrix.rows().len(), matrix.columns(), matrix[0][2]), (2, 3, 0.2));
    assert_eq!(matrix.to_matrix(), entries);
    let identity = StochasticMatrix::try_from(vec![vec![1.0, 0.0], vec![0.0, 1.0]]);
    assert_eq!(StochasticMatrix::identity(2).unwrap(), identity.unwrap());
}

#[test]
fn b3_a_transposed_matrix_is_refused_and_not_repaired() {
    assert_refused(StochasticMatrix::new(&[[0.9, 0.2], [0.1, 0.8]]), "in row 0, the sum");
}

#[test]
fn a_matrix_of_the_wrong_shape_is_refused() {
    assert_refused(StochasticMatrix::identity(0), "no rows");
    assert_refused(StochasticMatrix::new(&[vec![1.0], vec![0.5, 0.5]]), "the length of each row");
    let oblong = StochasticMatrix::new(&[[0.5, 0.25, 0.25]; 2]).unwrap();
    assert_refused(oblong.check_square(), "square");
    for types in 1..=3 {
        assert_refused(population(&vec![1.0; types]).mutate(&oblong), "the number of types");
    }
}

#[test]
fn offspring_and_expectation_are_the_two_products_with_the_matrix() {
    let mut rng = stream(1, 0);
    for types in LENGTHS {
        let (matrix, values) = (stochastic(types, &mut rng), uniform(types, 0.0..5.0, &mut rng));
        let (entries, column) = (matrix.to_matrix(), DVector::from_column_slice(&values));
        assert_logs_follow(&matrix, &matrix, &values);
        let boxed: Box<dyn Mutation> = Box::new(matrix);
        assert_eq!(boxed.types(), types);
        let offspring = mapped(&values, |values| boxed.offspring(values));
        assert_close(&offspring, entries.tr_mul(&column).as_slice());
        let expectation = mapped(&values, |values| boxed.expectation(values));
        assert_close(&expectation, (entries * column).as_slice());
    }
}

#[test]
fn mutation_keeps_types_below_the_smallest_float() {
    let mut types = LogSimplex::from_log_weights(&[-5000.0, -900.0, 0.0]).unwrap();
    let rows = [[0.5, 0.5, 0.0], [0.0, 1e-200, 1.0], [0.0, 0.0, 1.0]];
    types.mutate(&StochasticMatrix::new(&rows).unwrap()).unwrap();
    assert_close(&types, &[-5000.0 + 0.5f64.ln(), -900.0 + 1e-200f64.ln(), 0.0]);
}

#[test]
fn logs_of_any_spread_are_mutated_exactly() {
    let mut rng = stream(2, 0);
    for (types, rate) in [(3, 0.3), (5, 1e-270), (11, 1e-300), (16, 0.3)] {
        let mut rows = vec![vec![0.0; types]; types];
        for (from, row) in rows.iter_mut().enumerate() {
            (row[from], row[(from + 1) % types]) = (1.0 - rate, rate);
        }
        let ring = StochasticMatrix::new(&rows).unwrap();
        for range in [-590.0..0.0, -1300.0..-200.0, 100.0..1400.0, -9000.0..9000.0] {
            let mut logs = uniform(types, range, &mut rng);
            assert_logs_follow(&ring, &ring, &logs);
            logs[..2].fill(ABSENT);
            assert_logs_follow(&ring, &ring, &logs);
        }
    }
}

#[test]
fn faithful_copying_costs_only_the_last_digit() {
    let logs = uniform(21, -1.0..0.0, &mut stream(3, 0));
    let copying = StochasticMatrix::identity(logs.len()).unwrap();
    let copied = mapped(&logs, |logs| copying.offspring_in_logs(logs));
    approx::assert_abs_diff_eq!(copied[..], logs[..], epsilon = 4e-15);
}

#[test]
fn a_far_rarer_parent_counts_wherever_it_rivals_the_mutants() {
    let rate = 1e-280f64;
    let matrix = StochasticMatrix::new(&[[1.0, rate], [0.0, 1.0]]).unwrap();
    for top in [-3000.0, 0.0, 650.0, 3000.0] {
        for gap in [-70.0, -15.0, -1.0, 1.0, 15.0] {
            assert_logs_follow(&matrix, &matrix, &[top, top + rate.ln() + gap]);
        }
    }
    assert_logs_follow(&matrix, &matrix, &[ABSENT; 2]);
}

#[test]
fn a_mutant_is_drawn_from_its_parents_row() {
    let matrix =
        StochasticMatrix::new(&[[0.1, 0.2, 0.7], [0.6, 0.0, 0.4], [0.0, 1.0, 0.0]]).unwrap();
    let own = Own(matrix.clone());
    for mutation in [&matrix as &dyn Mutation, &own] {
        for parent in 0..3 {
            assert_draws_follow(&matrix[parent], |rng| Mutation::mutant(&mutation, parent, rng));
        }
    }
    assert_eq!(own.projective_diameter(), None);
}

#[test]
fn fitness_sees_the_population_that_selection_acts_on() {
    let matrix = StochasticMatrix::new(&[[0.9, 0.1], [0.2, 0.8]]).unwrap();
    let fitness = from_fn(|generation, shares| vec![generation as f64, 10.0 * shares[0]]);
    for (order, mean, offspring) in [
        (Order::SelectFirst, 1.5 + 2.5, [1.35 + 0.5, 0.15 + 2.0]),
        (Order::MutateFirst, 1.65 + 2.475, [0.55 * 3.0, 0.45 * 5.5]),
    ] {
        let mut types = population(&[1.0, 1.0]);
        assert_close(&[order.step(&mut types, &matrix, &fitness, 3).unwrap().exp()], &[mean]);
        assert_close(&types.to_simplex(), &offspring.map(|count| count / mean));
    }
}

#[test]
fn an_extinction_counts_generations_from_one() {
    let fitness = Series::new(&[[1.0], [1.0], [0.0]]).unwrap();
    let copying = StochasticMatrix::identity(1).unwrap();
    assert_eq!(
        Order::default().step(&mut population(&[1.0]), &copying, &fitness, 2),
        Err(Error::Extinction { generation: Some(3) })
    );
}
