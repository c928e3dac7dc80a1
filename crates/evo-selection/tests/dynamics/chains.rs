use evo_core::stationary::Chain;
use evo_selection::nalgebra::{DMatrix, DVector};
use evo_selection::*;

use crate::{assert_close, assert_within, game, mutation, rock_paper_scissors};

const PROCESSES: [Process; 3] = [Process::WrightFisher, Process::Moran, Process::Imitation];

fn finite<'a>(
    model: impl Into<Forces<'a>>,
    types: usize,
    size: usize,
    process: Process,
) -> FinitePopulation<'a> {
    FinitePopulation::new(model, types, Drift { size, process, ..Drift::default() }).unwrap()
}

#[test]
fn the_work_of_fixations_is_a_walk_for_each_pair_unless_the_chain_is_dense() {
    let work = |size, process| Drift { size, process, ..Drift::default() }.fixation_work(4);
    assert_eq!(PROCESSES.map(|process| work(100, process)), [6000.0, 600.0, 600.0]);
    assert_eq!(work(2000, Process::WrightFisher), 12_000.0);
}

#[test]
fn a_lone_cooperator_is_unlikely_but_not_impossible() {
    let dilemma = game([[3, 0], [5, 1]]);
    let fate = |size| finite(&dilemma, 2, size, Process::Imitation).fixation(0, 1, 1).unwrap();
    assert_within(&[fate(100).probability() * 1e67], &[8.43353], 1e-5);
    assert!((-15_100.0..-14_900.0).contains(&fate(10_000).log_probability));
    let penniless = finite(&dilemma, 2, 100, Process::Moran).fixation(0, 1, 1).unwrap();
    assert_close(&[penniless.probability(), penniless.log_absorption_time], &[0.0, 0.0]);
}

#[test]
fn moran_fixation_follows_the_closed_forms() {
    let fitter = Constant::new([1.5, 7.0, 1.0]).unwrap();
    let fate = finite(&fitter, 3, 20, Process::Moran).fixation(0, 2, 3).unwrap();
    assert_close(&[fate.probability()], &[(1.0 - 1.5f64.powi(-3)) / (1.0 - 1.5f64.powi(-20))]);
    let neutral = Constant::new([1.0, 1.0]).unwrap();
    let fate = finite(&neutral, 2, 20, Process::Moran).fixation(0, 1, 1).unwrap();
    let harmonic: f64 = (1..20).map(|count| 1.0 / f64::from(count)).sum();
    assert_close(&[fate.log_fixation_time, fate.log_absorption_time], &[19f64.ln(), harmonic.ln()]);
}

#[test]
fn fixation_solves_the_linear_equations() {
    const SIZE: usize = 21;
    let payoff = game([[2, 5], [3, 1]]);
    let payoffs = |i: f64, own: f64| {
        let (a, b) = (2.0 * (i - own) + 5.0 * (21.0 - i), 3.0 * i + (21.0 - i - own));
        (a / (21.0 - own), b / (21.0 - own))
    };
    for process in PROCESSES {
        let step = |from: usize, to: usize| {
            let (i, rest) = (from as f64, (SIZE - from) as f64);
            let (a, b) = payoffs(i, f64::from(process != Process::WrightFisher));
            let (born, copied) = (i * a / (i * a + rest * b), 1.0 / (1.0 + (b - a).exp()));
            let (up, down) = match process {
                Process::WrightFisher => {
                    let ways: f64 = (0..to).map(|k| (SIZE - k) as f64 / (k + 1) as f64).product();
                    return ways * born.powi(to as i32) * (1.0 - born).powi((SIZE - to) as i32);
                }
                Process::Moran => (born * rest / 21.0, (1.0 - born) * i / 21.0),
                Process::Imitation => {
                    (i * rest / 420.0 * copied, i * rest / 420.0 * (1.0 - copied))
                }
            };
            *[down, 1.0 - up - down, up].get((to + 1).wrapping_sub(from)).unwrap_or(&0.0)
        };
        let inside = DMatrix::from_fn(20, 20, |i, j| f64::from(i == j) - step(i + 1, j + 1));
        let visits = inside.try_inverse().unwrap();
        let fixes = &visits * DVector::from_fn(20, |i, _| step(i + 1, SIZE));
        let turns = if process == Process::WrightFisher { 1.0 } else { 21.0 };
        for start in [1, 7, 20] {
            let fate = finite(&payoff, 2, SIZE, process).fixation(0, 1, start).unwrap();
            let (visits, fixed) = (visits.row(start - 1) / turns, fixes[start - 1]);
            assert_within(
                &[fate.log_probability, fate.log_absorption_time, fate.log_fixation_time],
                &[fixed, visits.sum(), (visits * &fixes)[0] / fixed].map(f64::ln),
                1e-9,
            );
        }
    }
}

#[test]
fn the_diffusion_continues_exact_wright_fisher() {
    let fitness = Constant::new([1.004, 1.0]).unwrap();
    let fates = |size| finite(&fitness, 2, size, Process::WrightFisher).fixations().unwrap();
    let [exact, near] = [0, 1].map(|more| fates(Fixation::MAX_EXACT_WRIGHT_FISHER + more));
    for (resident, mutant) in [(0, 1), (1, 0)] {
        let [exact, near] = [&exact, &near].map(|table| table[resident][mutant].unwrap());
        assert!(exact.exact && !near.exact);
        let logs = |fate: Fixation| [fate.log_probability, fate.log_fixation_time];
        assert_within(&logs(exact), &logs(near), 0.03);
    }
}

#[test]
fn rare_mutation_is_the_limit_of_the_whole_chain() {
    let payoff = game([[3, 1, 2], [4, 2, 1], [1, 3, 3]]);
    let rare = 1_000_000_000;
    let kernel = mutation([[rare, 1, 3], [2, rare, 1], [1, 5, rare]]);
    for process in PROCESSES {
        let population =
            finite(Forces::new(&payoff).with_mutation(&kernel, Order::SelectFirst), 3, 12, process);
        let limit = population.rare_mutation().unwrap().to_simplex();
        assert_within(&population.stationary().unwrap().mean().unwrap(), &limit, 1e-6);
    }
}

#[test]
fn neutral_moran_is_dirichlet_multinomial() {
    let (fitness, kernel) = (
        Constant::new([1.0; 4]).unwrap(),
        mutation([[7, 1, 2, 3], [1, 7, 2, 3], [1, 1, 8, 3], [1, 1, 2, 9]]),
    );
    let model = Forces::new(&fitness).with_mutation(&kernel, Order::SelectFirst);
    let found = finite(model, 4, 24, Process::Moran).stationary().unwrap();
    let log_weight = |counts: &[u32]| -> f64 {
        let rising = |(&count, inflow): (&u32, f64)| {
            (0..count).map(move |k| ((inflow + f64::from(k)) / f64::from(k + 1)).ln())
        };
        counts.iter().zip([4.0, 4.0, 8.0, 12.0]).flat_map(rising).sum()
    };
    let expected =
        LogSimplex::from_log_weights(&found.compositions().map(log_weight).collect::<Vec<_>>());
    assert_eq!(found.compositions().len(), 2925);
    assert_within(found.log_probabilities(), &expected.unwrap(), 1e-10);
}

#[test]
fn a_chain_without_mutation_is_reducible() {
    let payoff = rock_paper_scissors(3, 2, 1);
    for process in PROCESSES {
        assert!(
            finite(&payoff, 3, 5, process)
                .stationary()
                .unwrap_err()
                .to_string()
                .contains("reducible")
        );
    }
}

#[test]
fn wells_behind_barriers_beyond_any_float_keep_their_weights() {
    for depth in [3.0, 3000.0] {
        let log_weight = |state: usize| depth * (state as f64 / 25.0).cos();
        let moves = |from: usize| {
            let metropolis = |to| (to, (log_weight(to) - log_weight(from)).min(0.0) - 4.0);
            (from.saturating_sub(11)..(from + 12).min(333)).map(metropolis).collect()
        };
        let found = Chain::new((0..333).map(moves).collect()).unwrap().stationary().unwrap();
        let expected = LogSimplex::from_log_weights(&(0..333).map(log_weight).collect::<Vec<_>>());
        assert_within(&found, &expected.unwrap(), 1e-9);
    }
}

#[test]
fn a_matrix_is_solved_at_every_size_and_range() {
    for size in [1, 2, 8, 9, 31, 300] {
        let row = |i: usize| {
            Simplex::from_weights(
                (0..size).map(|j| ((i * i + 3 * j) % 7 + 1) as f64).collect::<Vec<_>>(),
            )
        };
        let matrix =
            StochasticMatrix::from_simplices((0..size).map(|i| row(i).unwrap()).collect()).unwrap();
        let found = matrix.stationary().unwrap();
        let mut next = found.to_vec();
        matrix.offspring(&mut next);
        assert_within(&next, &found, 1e-15);
    }
    let steep = StochasticMatrix::new(&[[0.0, 1.0, 0.0], [1e-200, 0.0, 1.0], [0.0, 1e-200, 1.0]]);
    let found = steep.unwrap().stationary().unwrap();
    assert_close(&[found[0], found[1] * 1e200, found[2]], &[0.0, 1.0, 1.0]);
}

#[test]
fn a_chain_drops_the_states_that_it_leaves() {
    let links = vec![vec![(1, -1.0)], vec![(2, -1.0)], vec![(1, -1.0 - 3f64.ln())]];
    assert_close(
        &Chain::new(links).unwrap().stationary().unwrap().to_simplex(),
        &[0.0, 0.25, 0.75],
    );
}
