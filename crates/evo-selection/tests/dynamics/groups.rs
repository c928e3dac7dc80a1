//! Games of N players, and games between two populations.

use evo_selection::Stability::*;
use evo_selection::*;

use crate::{assert_close, assert_within, game, simplex};

fn goods(players: usize, reward: Reward, threshold: usize) -> GroupGame {
    GroupGame::public_goods(&PublicGoods { players, cost: 1.0, reward, threshold, baseline: 0.0 })
        .unwrap()
}

fn mixed(game: &GroupGame) -> Vec<RestPoint> {
    Equilibria::of_group_game(game).unwrap().rest_points.split_off(game.types())
}

#[test]
fn the_volunteers_dilemma_rests_where_its_formula_says() {
    for players in [2, 5, 500] {
        let points = mixed(&goods(players, Reward::Fixed(4.0), 1));
        assert_close(&[points[0].frequencies[1]], &[0.25f64.powf(1.0 / (players - 1) as f64)]);
        assert_eq!((points.len(), points[0].stability, points[0].ess), (1, Stable, true));
    }
}

#[test]
fn two_rest_points_meet_and_vanish_as_the_benefit_falls() {
    // Of three players with a threshold of two, a cooperator gains 2 x (1 - x) × benefit - 1.
    let stabilities = |benefit| -> Vec<Stability> {
        mixed(&goods(3, Reward::Fixed(benefit), 2)).iter().map(|point| point.stability).collect()
    };
    assert_eq!(stabilities(2.000001), [Stable, Unstable]);
    assert_eq!(stabilities(2.0), [Neutral]);
    assert_eq!(stabilities(1.999999), []);
}

#[test]
fn a_group_of_two_is_the_matrix_game() {
    for matrix in [
        game([[0, 6, -4], [-3, 0, 5], [-1, 3, 0]]),
        game([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]),
        game([[0, 0, 1], [0, 0, 2], [1, -3, 0]]),
    ] {
        let group = GroupGame::new(2, matrix.rows()).unwrap();
        let [ours, theirs] =
            [Equilibria::of_group_game(&group), Equilibria::of(&matrix)].map(Result::unwrap);
        assert_eq!(ours.rest_points.len(), theirs.rest_points.len());
        for (own, other) in ours.rest_points.iter().zip(&theirs.rest_points) {
            assert_within(&own.frequencies, &other.frequencies, 1e-10);
            assert_eq!((own.stability, own.nash), (other.stability, other.nash));
        }
        let ends = |found: &Equilibria| {
            found.continua.iter().flat_map(|set| &set.nash_corners).map(|end| end[0]).sum::<f64>()
        };
        assert_close(&[ends(&ours)], &[ends(&theirs)]);
        let drift = Drift { size: 12, process: Process::Imitation, ..Drift::default() };
        let long_run = |fitness: &(dyn Fitness + Sync)| {
            FinitePopulation::new(Forces::new(fitness), 3, drift).unwrap().rare_mutation().unwrap()
        };
        assert_close(&long_run(&group), &long_run(&matrix));
    }
}

#[test]
fn a_group_larger_than_its_population_is_refused() {
    let game = goods(6, Reward::Multiplied(3.0), 1);
    let drift = Drift { size: 5, process: Process::Imitation, ..Drift::default() };
    let error = FinitePopulation::new(&game, 2, drift).unwrap().fixation(0, 1, 1).unwrap_err();
    assert!(error.to_string().contains("at least the 6 players"), "{error}");
    assert!(GroupGame::new(3, &[[1.0, 2.0], [3.0, 4.0]]).is_err());
    assert!(GroupGame::from_fn(40, 40, |_, _| 0.0).is_err());
}

#[test]
fn a_centre_with_a_repeated_eigenvalue_is_neutral() {
    // Two cycles of rock, paper and scissors, of which the first drives the second. Both turn at one speed.
    let cycle = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]];
    let entry = |own: usize, other: usize| match (own / 3, other / 3) {
        (1, 0) => 3 * i32::from(own % 3 == other % 3) - 1,
        (0, 1) => 0,
        _ => 3 * cycle[own % 3][other % 3] - 3,
    };
    let rows: Vec<Vec<f64>> =
        (0..6).map(|own| (0..6).map(|other| f64::from(entry(own, other))).collect()).collect();
    let found = Equilibria::of(&Payoff::new(&rows).unwrap()).unwrap();
    let centre = found.rest_points.last().unwrap();
    assert_close(&centre.frequencies, &[1.0 / 6.0; 6]);
    assert_eq!(centre.eigenvalues.iter().filter(|value| value.re == 0.0).count(), 4);
    assert_eq!(centre.stability, Neutral);
}

#[test]
fn close_eigenvalues_that_differ_are_kept_apart() {
    let rates = [-1.0, 1e-7, -1e-7];
    let axes = [[1.0, 1.0, -1.0, -1.0], [1.0, -1.0, 1.0, -1.0], [1.0, -1.0, -1.0, 1.0]];
    let entry = |i: usize, j: usize| {
        axes.iter().zip(rates).map(|(axis, rate)| rate * axis[i] * axis[j]).sum()
    };
    let rows: Vec<Vec<f64>> = (0..4).map(|i| (0..4).map(|j| entry(i, j)).collect()).collect();
    let found = Equilibria::of(&Payoff::new(&rows).unwrap()).unwrap();
    assert_eq!(found.rest_points.last().unwrap().stability, Saddle);
}

#[test]
fn two_populations_coordinate_or_cycle() {
    let sexes = Bimatrix::new(&[[3.0, 0.0], [0.0, 2.0]], &[[2.0, 0.0], [0.0, 3.0]]).unwrap();
    let found = PairEquilibria::of(&sexes).unwrap();
    let nash: Vec<_> = found.nash().map(|point| (point.stability, point.ess)).collect();
    assert_eq!(nash, [(Stable, true), (Stable, true), (Saddle, false)]);
    assert_close(&found.rest_points[4].frequencies.each_ref().map(|shares| shares[0]), &[0.6, 0.4]);

    let pennies = Bimatrix::new(&[[2.0, 1.0], [1.0, 2.0]], &[[1.0, 2.0], [2.0, 1.0]]).unwrap();
    let centre = PairEquilibria::of(&pennies).unwrap().rest_points.pop().unwrap();
    assert_eq!((centre.stability, centre.discrete_stability), (Neutral, Some(Unstable)));
    let span = FlowOptions { duration: 100.0, intervals: 10, ..FlowOptions::default() };
    let visit = |_, [x, y]: [Simplex; 2]| {
        assert_within(&[x[0] * x[1] * y[0] * y[1]], &[0.16 * 0.25], 1e-9);
        Result::Ok(())
    };
    pennies.follow(&[simplex(&[4.0, 1.0]), simplex(&[1.0, 1.0])], &span, visit).unwrap();
}

#[test]
fn a_threat_that_is_never_tested_is_a_continuum() {
    // Stay out or enter, against fight or yield.
    let entry = Bimatrix::new(&[[0.0, 0.0], [-1.0, 1.0]], &[[2.0, -1.0], [2.0, 1.0]]).unwrap();
    let found = PairEquilibria::of(&entry).unwrap();
    let [[entrants, owners]] = &found.continua[..] else { panic!("{:?}", found.continua) };
    assert_close(&entrants.nash_corners[0], &[1.0, 0.0]);
    let mut fights: Vec<f64> = owners.nash_corners.iter().map(|corner| corner[0]).collect();
    fights.sort_by(f64::total_cmp);
    assert_close(&fights, &[0.5, 1.0]);
}

#[test]
fn two_finite_populations_end_where_their_chain_says() {
    let plain =
        Bimatrix::new(&[[3.0, 1.0], [2.0, 2.5], [1.0, 2.0]], &[[1.0, 2.0, 3.0], [2.5, 1.0, 1.0]])
            .unwrap();
    for process in [Process::WrightFisher, Process::Moran, Process::Imitation] {
        let game = plain.clone().with_mutation([0.2, 0.1]).unwrap();
        let pair = FinitePair::new(&game, [4, 6], process).unwrap();
        let options =
            Replicates { count: 4000, generations: 40, every: 40, ..Replicates::default() };
        let mut last = Vec::new();
        let visit = |[first, second]: [Census; 2]| {
            last = [first.mean, second.mean].concat();
            Result::Ok(())
        };
        pair.simulate(&[simplex(&[1.0; 3]), simplex(&[1.0; 2])], &options, visit).unwrap();
        let means = |pair: &FinitePair| {
            pair.stationary().unwrap().map(|part| part.mean().unwrap().to_vec())
        };
        assert_within(&last, &means(&pair).concat(), 0.025);

        let game = plain.clone().with_mutation([2e-9, 1e-9]).unwrap();
        let pair = FinitePair::new(&game, [4, 6], process).unwrap();
        let rare = pair.rare_mutation(&pair.fixations().unwrap()).unwrap().to_simplex();
        assert_within(
            &Vec::from_iter(rare.chunks(2).map(|row| row[0] + row[1])),
            &means(&pair)[0],
            1e-6,
        );
    }
}
