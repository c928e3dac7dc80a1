use approx::assert_relative_eq;
use evo_core::random::{Random, stream};
use evo_core::stationary::{Chain, MAX_BAND};
use evo_core::{Mutation, StochasticMatrix};
use rand::RngExt;

use crate::{ABSENT, LENGTHS, assert_close, assert_refused, log_sum, logs, stochastic, uniform};

type Links = Vec<Vec<(usize, f64)>>;

/// Moves to both neighbours, and here and there up to `reach` away, with logs down to `-depth`.
fn banded(states: usize, reach: usize, depth: f64, rng: &mut Random) -> Links {
    let likeliest = -(2.0 * reach as f64).ln();
    let mut links = vec![Vec::new(); states];
    for (from, moves) in links.iter_mut().enumerate() {
        for to in (from.saturating_sub(reach)..states.min(from + reach + 1)).rev() {
            if from.abs_diff(to) == 1 || (to != from && rng.random_bool(0.2)) {
                moves.push((to, likeliest - rng.random_range(0.0..depth)));
            }
        }
    }
    links
}

/// Checks that as much flows into each state as out of it, however little that is.
#[track_caller]
fn assert_balanced(links: &Links) {
    let shares = Chain::new(links.clone()).unwrap().stationary().unwrap();
    assert_close(&[log_sum(&shares)], &[0.0]);
    let mut flows = vec![[Vec::new(), Vec::new()]; links.len()];
    for (from, moves) in links.iter().enumerate() {
        for &(to, log) in moves {
            flows[from][0].push(shares[from] + log);
            flows[to][1].push(shares[from] + log);
        }
    }
    for [leaving, entering] in flows {
        assert_relative_eq!(log_sum(&leaving), log_sum(&entering), epsilon = 1e-9);
    }
}

#[test]
fn mutation_leaves_the_stationary_distribution_unchanged() {
    let mut rng = stream(1, 0);
    for matrix in LENGTHS.map(|types| stochastic(types, &mut rng)) {
        let shares = matrix.stationary().unwrap();
        let mut offspring = shares.to_vec();
        matrix.offspring(&mut offspring);
        assert_close(&offspring, &shares);
        assert!(matrix.is_irreducible());
    }
}

#[test]
fn types_that_are_left_for_good_get_nothing() {
    let rows =
        [[0.4, 0.3, 0.0, 0.3], [0.0, 0.9, 0.0, 0.1], [0.5, 0.0, 0.5, 0.0], [0.0, 0.2, 0.0, 0.8]];
    let (leaky, expected) =
        (StochasticMatrix::new(&rows).unwrap(), [0.0, 2.0 / 3.0, 0.0, 1.0 / 3.0]);
    assert_close(&leaky.stationary().unwrap(), &expected);
    assert!(!leaky.is_irreducible());
    let links = rows.map(|row| logs(&row).into_iter().enumerate().collect());
    assert_close(&Chain::new(links.into()).unwrap().stationary().unwrap(), &logs(&expected));
}

#[test]
fn a_cycle_has_a_stationary_distribution_but_two_closed_classes_have_none() {
    let cycle =
        StochasticMatrix::new(&[[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]).unwrap();
    assert!(cycle.is_irreducible());
    assert_close(&cycle.stationary().unwrap(), &[1.0 / 3.0; 3]);
    let fork = StochasticMatrix::new(&[[0.0, 0.5, 0.5], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
    for split in [fork, StochasticMatrix::identity(2).unwrap()] {
        assert_refused(split.stationary(), "reducible");
        assert!(!split.is_irreducible());
    }
    assert_refused(Chain::new(vec![vec![]; 2]).unwrap().stationary(), "reducible");
    assert_refused(StochasticMatrix::new(&[[0.5, 0.5]]).unwrap().stationary(), "square");
}

#[test]
fn a_barrier_too_high_for_floats_is_crossed() {
    for rate in [1e-100, 1e-160, 1e-200] {
        let rows = [
            [1.0, rate, 0.0, 0.0, 0.0],
            [0.5, 0.5, rate, 0.0, 0.0],
            [0.0, 0.5, 0.0, 0.5, 0.0],
            [0.0, 0.0, rate, 0.5, 0.5],
            [0.0, 0.0, 0.0, 3.0 * rate, 1.0],
        ];
        let shares = StochasticMatrix::new(&rows).unwrap().stationary().unwrap();
        assert_close(&[shares[0], shares[1] / rate, shares[4]], &[0.75, 1.5, 0.25]);
    }
}

#[test]
fn flows_balance_in_any_band_however_rare_the_moves() {
    let mut rng = stream(2, 0);
    for (states, reach) in [(2, 1), (8, 7), (9, 3), (40, 1), (45, 11), (70, 26)] {
        for depth in [2.0, 300.0, 3000.0] {
            assert_balanced(&banded(states, reach, depth, &mut rng));
        }
    }
}

#[test]
fn flows_balance_on_a_slope_in_either_direction() {
    for (up, down) in [(-1.0, -20.0), (-20.0, -1.0)] {
        for states in [30, 39, 60] {
            let mut links = vec![Vec::new(); states];
            for state in 1..states {
                links[state - 1].push((state, up));
                links[state].push((state - 1, down));
            }
            assert_balanced(&links);
        }
    }
}

#[test]
fn flows_balance_where_rates_or_shares_are_subnormal() {
    let rates = [-1.0, -370.0, -740.0];
    for [up, down, further, back] in
        (0..81).map(|case| [1, 3, 9, 27].map(|place| rates[case / place % 3]))
    {
        assert_balanced(&vec![vec![(1, up)], vec![(0, down)]]);
        assert_balanced(&vec![vec![(1, up)], vec![(0, down), (2, further)], vec![(1, back)]]);
    }
}

#[test]
fn flows_balance_with_one_long_move_in_either_direction() {
    // The longest makes the band wide enough for threads.
    for (states, from, to) in [(50, 3, 37), (50, 44, 12), (270, 269, 0)] {
        let mut links = banded(states, 1, 1.0, &mut stream(3, 0));
        links[from].push((to, -9.0));
        assert_balanced(&links);
    }
}

#[test]
fn a_fair_walk_is_absorbed_in_the_gamblers_time() {
    let (last, half) = (20, 0.5f64.ln());
    let mut links = vec![vec![]];
    links.extend((1..=last).map(|from| vec![(from - 1, half), (last.min(from + 1), half)]));
    let times = Chain::new(links).unwrap().absorption(|walk| walk.log_expected_total(&[0.0; 21]));
    let expected: Vec<f64> =
        (0..=last).map(|start| (start * (2 * last + 1 - start)) as f64).collect();
    assert_close(&times.unwrap(), &logs(&expected));
}

#[test]
fn expected_rewards_satisfy_the_equation_of_the_first_step() {
    let mut rng = stream(4, 0);
    for (states, reach, depth) in [(2, 1, 2.0), (30, 4, 2.0), (45, 20, 2.0), (30, 11, 900.0)] {
        let mut links = banded(states, reach, depth, &mut rng);
        links[0].clear();
        let (chain, rewards) =
            (Chain::new(links.clone()).unwrap(), uniform(states, -2.0..2.0, &mut rng));
        let totals = chain.absorption(|walk| walk.log_expected_total(&rewards)).unwrap();
        assert_eq!(totals[0], ABSENT);
        for (from, moves) in links.iter().enumerate().skip(1) {
            let leaving: Vec<f64> = moves.iter().map(|&(_, log)| log + totals[from]).collect();
            let onward = moves.iter().map(|&(to, log)| log + totals[to]);
            let gained: Vec<f64> = onward.chain([rewards[from]]).collect();
            assert_relative_eq!(log_sum(&leaving), log_sum(&gained), epsilon = 1e-9);
        }
    }
}

#[test]
fn absorption_needs_every_state_to_end_in_the_first() {
    let total = |links, rewards: &[f64]| {
        Chain::new(links).unwrap().absorption(|walk| walk.log_expected_total(rewards))
    };
    for links in [[vec![], vec![]], [vec![(1, 0.0)], vec![]], [vec![(1, 0.0)], vec![(0, 0.0)]]] {
        assert_refused(total(links.into(), &[0.0; 2]), "never be absorbed");
    }
    let falling = || vec![vec![], vec![(0, 0.0)]];
    assert_eq!(total(falling(), &[0.0, ABSENT]), Ok(vec![ABSENT; 2]));
    assert_refused(total(falling(), &[0.0]), "the number of rewards");
    assert_refused(total(falling(), &[0.0, f64::INFINITY]), "the log reward 1");
}

#[test]
fn what_is_no_chain_is_refused() {
    assert_refused(Chain::new(Vec::new()), "no states");
    for (moves, cause) in [
        (vec![(3, -1.0)], "below 3"),
        (vec![(1, -2.0), (2, -2.0), (1, -2.0)], "named once"),
        (vec![(1, 0.1)], "at most 0"),
        (vec![(1, f64::NAN)], "at most 0"),
    ] {
        assert_refused(Chain::new(vec![moves, vec![], vec![]]), cause);
    }
}

#[test]
fn the_limit_is_on_the_band_and_not_on_the_states() {
    let states = MAX_BAND.isqrt() + 100;
    let mut links = vec![vec![]];
    links.extend((1..states).map(|from| vec![(from - 1, 0.0)]));
    let absorb = |links| Chain::new(links).unwrap().absorption(|_| Ok(()));
    assert_eq!(absorb(links.clone()), Ok(()));
    links[states - 1] = vec![(0, 0.0)];
    assert_refused(absorb(links), "numbers in the band of the chain are too many");
}
