use evo_selection::Stability::*;
use evo_selection::*;
use proptest::prelude::*;

use crate::{assert_close, assert_within, game, rock_paper_scissors, seeded, square};

fn stabilities(payoff: &Payoff) -> Vec<Stability> {
    Equilibria::of(payoff).unwrap().rest_points.iter().map(|point| point.stability).collect()
}

#[test]
fn hawk_dove_has_one_mixed_ess_in_any_units() {
    for (unit, origin) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1e12)] {
        let rows = [[-1.0, 4.0], [0.0, 2.0]].map(|row| row.map(|entry| entry * unit + origin));
        let payoff = Payoff::new(&rows).unwrap();
        let found = Equilibria::of(&payoff).unwrap();
        assert_eq!(stabilities(&payoff), [Unstable, Unstable, Stable]);
        assert_eq!((found.nash().count(), found.degenerate), (1, false));
        let ess = found.ess().next().unwrap();
        assert_close(&[ess.frequencies[0], ess.eigenvalues[0].re / unit], &[2.0 / 3.0, -2.0 / 3.0]);
    }
}

#[test]
fn e1_the_centre_of_rock_paper_scissors() {
    for (win, tie, loss) in [(2, 1, 0), (3, 2, 0), (3, 1, 0), (4, 2, 1), (5, 2, 1)] {
        let found = Equilibria::of(&rock_paper_scissors(win, tie, loss)).unwrap();
        let (corner, centre) = (&found.rest_points[0], found.rest_points.last().unwrap());
        let sign = |margin: i32| [Unstable, Neutral, Stable][(margin.signum() + 1) as usize];
        assert_eq!((corner.stability, centre.nash), (Saddle, true));
        assert_eq!(centre.ess, win + loss > 2 * tie);
        assert_eq!(centre.stability, sign(win + loss - 2 * tie));
        assert_eq!(centre.discrete_stability, Some(sign(win * loss - tie * tie)));
    }
}

#[test]
fn a_stable_equilibrium_need_not_be_an_ess() {
    let found = Equilibria::of(&game([[0, 6, -4], [-3, 0, 5], [-1, 3, 0]])).unwrap();
    let centre = found.rest_points.last().unwrap();
    assert_close(&centre.frequencies, &[1.0 / 3.0; 3]);
    assert_eq!((centre.stability, centre.ess), (Stable, false));
}

#[test]
fn coordination_has_a_rest_point_on_every_face() {
    let rows: Vec<Simplex> = (0..7).map(|index| Simplex::pure(7, index).unwrap()).collect();
    let found = Equilibria::of(&Payoff::new(&rows).unwrap()).unwrap();
    assert_eq!([found.rest_points.len(), found.nash().count(), found.ess().count()], [127, 127, 7]);
}

#[test]
fn hypercycles_are_stable_up_to_three_members() {
    for (size, expected) in [(3, Stable), (4, Neutral), (5, Saddle), (8, Saddle)] {
        let rows: Vec<_> =
            (0..size).map(|own| Simplex::pure(size, (own + 1) % size).unwrap()).collect();
        assert_eq!(stabilities(&Payoff::new(&rows).unwrap()).last(), Some(&expected));
    }
}

#[test]
fn ties_are_settled_by_the_second_condition() {
    let first_is_ess = |payoff| {
        let found = Equilibria::of(&payoff).unwrap();
        assert!(found.degenerate && found.rest_points[0].nash);
        found.rest_points[0].ess
    };
    assert!(first_is_ess(game([[1, 1], [1, 0]])));
    assert!(!first_is_ess(game([[1, 0], [1, 1]])));
    // Each mutant alone is repelled. Together they help each other in the first game, and harm in the second.
    assert!(!first_is_ess(game([[0, 0, 0], [0, -1, 3], [0, 3, -1]])));
    assert!(first_is_ess(game([[0, 0, 0], [0, -1, -3], [0, -3, -1]])));
}

#[test]
fn a_continuum_is_reported_with_its_equilibria() {
    let neutral = Equilibria::of(&game([[1, 2, 3, 4]; 4])).unwrap();
    assert!(neutral.degenerate && neutral.ess().count() == 0);
    assert_eq!(neutral.continua.iter().map(|set| set.corners.len()).collect::<Vec<_>>(), [4]);
    let found = Equilibria::of(&game([[0, 0, 1], [0, 0, 2], [1, -3, 0]])).unwrap();
    let mut ends: Vec<f64> = found.continua[0].nash_corners.iter().map(|end| end[0]).collect();
    ends.sort_by(f64::total_cmp);
    assert_close(&ends, &[0.0, 0.75]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_indices_of_the_equilibria_add_up_to_one(rows in square(5)) {
        let payoff = Payoff::new(&rows).unwrap();
        let found = Equilibria::of(&payoff).unwrap();
        for point in &found.rest_points {
            assert_within(&Flow::game(&payoff).velocity(&point.frequencies).unwrap(), &[0.0; 5], 1e-10);
            prop_assert!(!point.ess || point.eigenvalues.iter().all(|value| value.re < 0.0));
        }
        let rising = |point: &RestPoint| point.eigenvalues.iter().filter(|value| value.re > 0.0).count();
        prop_assert_eq!(found.nash().map(|point| 1 - 2 * (rising(point) as i32 % 2)).sum::<i32>(), 1);
    }
}
