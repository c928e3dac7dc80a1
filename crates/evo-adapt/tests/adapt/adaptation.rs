use evo_adapt::{
    Adaptation, ClimbOptions, ClimbStop, Landscape, Overshoot, Peak, Peaks, Simplex, Variation,
    finite_differences,
};

use crate::assert_close;

fn population(traits: &[f64], variance: f64) -> Adaptation {
    Adaptation::new(traits, Variation::scalar(variance).unwrap()).unwrap()
}

fn peak(optimum: &[f64], variance: f64) -> Peak {
    Peak::new(optimum, &Variation::scalar(variance).unwrap()).unwrap()
}

#[test]
fn a_step_is_g_times_the_gradient_for_each_shape_of_g() {
    let shapes = [
        (Variation::scalar(0.1), [0.2, -0.1]),
        (Variation::diagonal(&[0.1, 0.3]), [0.2, -0.3]),
        (Variation::full(&[[0.2, 0.1], [0.1, 0.3]]), [0.3, -0.1]),
    ];
    for (variation, expected) in shapes {
        let mut population = Adaptation::new([0.0, 0.0], variation.unwrap()).unwrap();
        assert_eq!(population.step(&peak(&[2.0, -1.0], 1.0)).unwrap().fraction, 1.0);
        assert_close(population.traits(), &expected, 1e-15);
    }
}

#[test]
fn the_plain_rule_converges_only_below_twice_the_peaks_variance() {
    let climb = |variance| {
        let mut population = population(&[0.0], variance).on_overshoot(Overshoot::Refuse);
        (population.climb(&peak(&[1.0], 3.0), &ClimbOptions::default()), population.traits()[0])
    };
    let (below, end) = climb(5.9);
    assert_eq!(below.unwrap().stop, ClimbStop::Converged);
    assert_close(&[end], &[1.0], 1e-9);
    let (above, end) = climb(6.1);
    assert!(above.unwrap_err().to_string().contains("too large") && end == 0.0);
}

#[test]
fn a_huge_step_into_nan_is_backtracked() {
    let mut population = population(&[5.0], 1e3);
    let climb =
        population.climb(&|z: &[f64]| 2.0 * z[0].ln() - z[0], &ClimbOptions::default()).unwrap();
    assert!(climb.backtracks > 0 && climb.stop == ClimbStop::Converged, "{climb:?}");
    assert_close(population.traits(), &[2.0], 1e-6);
}

#[test]
fn neither_a_slow_climb_nor_a_cliff_is_convergence() {
    let options = ClimbOptions { max_generations: 500, ..Default::default() };
    let slow = population(&[0.0], 1e-12).climb(&peak(&[1.0], 1.0), &options).unwrap();
    assert_eq!(slow.stop, ClimbStop::GenerationLimit);
    let cliff = |z: &[f64]| if z[0] < 1.0 { z[0] } else { f64::NAN };
    assert_eq!(population(&[0.0], 0.3).climb(&cliff, &options).unwrap().stop, ClimbStop::Blocked);
}

#[test]
fn a_singular_g_keeps_the_population_on_a_line() {
    let g = Variation::full(&[[0.2, 0.2], [0.2, 0.2]]).unwrap();
    let mut population = Adaptation::new([0.0, 0.0], g).unwrap();
    population.climb(&peak(&[2.0, 0.0], 1.0), &ClimbOptions::default()).unwrap();
    assert_close(population.traits(), &[1.0, 1.0], 1e-9);
}

#[test]
fn the_lag_behind_a_moving_optimum_is_speed_times_width_over_g() {
    let (mut population, mut peak) = (population(&[0.0], 0.4), peak(&[0.0], 4.0));
    for _ in 0..300 {
        population.step(&peak).unwrap();
        peak.shift(&[0.05]).unwrap();
    }
    assert_close(&[peak.optimum()[0] - population.traits()[0]], &[0.5], 1e-9);
}

#[test]
fn the_gradient_of_several_peaks_matches_finite_differences() {
    let rotated =
        Peak::new(&[1.0, 0.0], &Variation::full(&[[2.0, 0.7], [0.7, 1.0]]).unwrap()).unwrap();
    let peaks = Peaks(vec![rotated, peak(&[-1.0, 2.0], 0.8).with_height(3.0).unwrap()]);
    let numerical = finite_differences(&peaks, &[0.2, 0.9], &[1.0, 1.0]).unwrap();
    assert_close(&peaks.gradient(&[0.2, 0.9]).unwrap().unwrap(), &numerical, 1e-9);
}

#[test]
fn k5_repeated_selection_forgets_a_prior_that_is_not_in_the_fitness() {
    let after = |start: [f64; 2], fitness: [f64; 2], rounds| {
        let mut population = Simplex::new(start).unwrap().to_log();
        for _ in 0..rounds {
            population.reweight(&fitness.map(f64::ln)).unwrap();
        }
        population.to_simplex()[0]
    };
    let shares = [
        after([0.9, 0.1], [1.0, 2.0], 1),
        after([0.9, 0.1], [1.0, 2.0], 4),
        after([0.5, 0.5], [0.9, 0.2], 4),
    ];
    assert_close(&shares, &[9.0 / 11.0, 9.0 / 25.0, 6561.0 / 6577.0], 1e-14);
}
