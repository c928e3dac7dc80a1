//! `Abundances` must give what logs give, whichever form it takes on the way.

use approx::assert_relative_eq;
use evo_core::random::stream;
use evo_core::{Abundances, Mutation, Simplex, StochasticMatrix};
use rand::RngExt;

use crate::{ABSENT, assert_close, assert_refused, bayes, log_product, logs, shares, uniform};

/// A population beside the textbook's logs.
struct Twins {
    population: Abundances,
    expected: Vec<f64>,
}

impl Twins {
    fn new(initial: &Simplex) -> Self {
        Self { population: Abundances::new(initial), expected: logs(initial) }
    }

    #[track_caller]
    fn select(&mut self, log_fitness: &[f64]) {
        let log_mean;
        (self.expected, log_mean) = bayes(&self.expected, log_fitness);
        assert_relative_eq!(
            self.population.reweight(log_fitness).unwrap(),
            log_mean,
            epsilon = 1e-9
        );
        self.check();
    }

    #[track_caller]
    fn mutate(&mut self, matrix: &StochasticMatrix, as_closure: bool) {
        self.expected = log_product(&self.expected, |from, to| matrix[from][to]);
        if as_closure {
            self.population.redistribute(&|values| matrix.offspring(values));
        } else {
            self.population.mutate(matrix).unwrap();
        }
        self.check();
    }

    #[track_caller]
    fn check(&self) {
        assert_eq!(self.population.types(), self.expected.len());
        assert_relative_eq!(self.population.to_log()[..], self.expected[..], epsilon = 1e-9);
        let shares: Vec<f64> = self.expected.iter().map(|log| log.exp()).collect();
        assert_relative_eq!(self.population.to_simplex()[..], shares[..], epsilon = 1e-9);
    }
}

/// Each type leaks into the next, and the last into none.
fn leaking(types: usize, rate: f64) -> StochasticMatrix {
    let mut rows = vec![vec![0.0; types]; types];
    for (from, row) in rows.iter_mut().enumerate() {
        row[from] = 1.0 - rate;
        row[(from + 1).min(types - 1)] += rate;
    }
    StochasticMatrix::new(&rows).unwrap()
}

#[test]
fn any_history_of_selection_and_mutation_agrees_with_logs() {
    let mut rng = stream(1, 0);
    for (types, rate) in [(2, 0.2), (3, 1e-250), (8, 1e-3), (11, 1e-100)] {
        let matrix = leaking(types, rate);
        for strength in [1.0, 100.0, 400.0] {
            let mut twins = Twins::new(&shares(types, &mut rng));
            for _ in 0..20 {
                let offset = rng.random_range(-1000.0..1000.0);
                match rng.random_range(0..5) {
                    0 | 1 => twins.mutate(&matrix, rng.random()),
                    _ => twins.select(&uniform(types, offset..offset + strength, &mut rng)),
                }
            }
        }
    }
}

#[test]
fn a_type_comes_back_from_any_depth_at_any_pace() {
    for (types, pace) in [(2, 70.0), (2, 290.0), (9, 430.0), (16, 610.0), (3, 1000.0)] {
        for common in [-800.0, 0.0, 800.0] {
            let mut twins = Twins::new(&Simplex::uniform(types).unwrap());
            for change in [-pace, pace, -pace] {
                let mut fitness = vec![common; types];
                fitness[1] += change;
                (0..(1400.0 / pace) as usize).for_each(|_| twins.select(&fitness));
            }
        }
    }
}

#[test]
fn no_type_is_lost_where_the_form_changes() {
    for depth in (0..24).map(|step| 597.0 + 0.25 * f64::from(step)).chain([450.0, 708.0, 745.0]) {
        let mut twins = Twins::new(&Simplex::uniform(2).unwrap());
        [-depth, 0.0, depth].into_iter().for_each(|change| twins.select(&[0.0, change]));
    }
}

#[test]
fn rare_mutants_of_rare_mutants_are_kept() {
    for as_closure in [false, true] {
        let mut twins = Twins::new(&Simplex::pure(5, 0).unwrap());
        twins.select(&[0.0; 5]);
        (0..4).for_each(|_| twins.mutate(&leaking(5, 1e-300), as_closure));
        twins.select(&[ABSENT, ABSENT, ABSENT, ABSENT, 0.0]);
    }
}

#[test]
fn the_fittest_type_may_be_absent_and_others_may_die() {
    for best in [1.0, 590.0, 2000.0] {
        let mut twins = Twins::new(&Simplex::new([0.0, 0.2, 0.3, 0.5]).unwrap());
        twins.select(&[best, 0.0, ABSENT, -1.0]);
        twins.select(&[best, 0.0, best, -1.0]);
    }
}

#[test]
fn a_refused_step_leaves_the_population_alone() {
    for types in [2, 8, 9] {
        let last = Simplex::pure(types, types - 1).unwrap();
        for (index, value, cause) in [
            (types - 1, ABSENT, "has fitness 0"),
            (0, f64::NAN, "is NaN"),
            (types - 1, f64::NAN, "is NaN"),
            (0, f64::INFINITY, "is inf"),
        ] {
            let (mut population, mut fitness) = (Abundances::new(&last), vec![0.0; types]);
            fitness[index] = value;
            assert_refused(population.reweight(&fitness), cause);
            assert_refused(population.reweight(&[0.0]), "the number of fitness values");
            assert_refused(population.mutate(&leaking(3, 0.1)), "the number of types");
            assert_close(&population.to_simplex(), &last);
        }
    }
}

#[test]
fn a_population_that_is_shared_among_threads_agrees_with_logs() {
    let types = 70_001;
    let mut twins = Twins::new(&Simplex::uniform(types).unwrap());
    let mut fitness: Vec<f64> = (0..types).map(|index| (index % 7) as f64).collect();
    for change in [-700.0, 700.0, 0.0] {
        fitness[50_000] = change;
        twins.select(&fitness);
    }
}
