use std::f64::consts::TAU;

use evo_adapt::{
    Cma, CmaOptions, CmaStop, Landscape, MaximizeOptions, Maximum, Peak, Variation, maximize,
};

use crate::assert_close;

fn sphere(traits: &[f64]) -> f64 {
    -traits.iter().map(|value| value * value).sum::<f64>()
}

fn search(
    landscape: impl Landscape,
    start: &[f64],
    variance: f64,
    options: MaximizeOptions,
) -> Maximum {
    maximize(&landscape, start, &Variation::scalar(variance).unwrap(), &options).unwrap()
}

fn evolve(landscape: impl Fn(&[f64]) -> f64, generations: usize) -> Cma {
    let mut cma =
        Cma::new(&[1.0, 1.0], &Variation::scalar(1.0).unwrap(), &CmaOptions::default()).unwrap();
    for _ in 0..generations {
        let fitness: Vec<f64> = cma.ask().map(&landscape).collect();
        cma.tell(&fitness).unwrap();
    }
    cma
}

#[test]
fn rosenbrock_is_solved_in_the_usual_number_of_evaluations() {
    let rosenbrock = |z: &[f64]| {
        -z.windows(2)
            .map(|z| 100.0 * (z[1] - z[0] * z[0]).powi(2) + (1.0 - z[0]).powi(2))
            .sum::<f64>()
    };
    let top = search(
        rosenbrock,
        &[0.0; 10],
        0.25,
        MaximizeOptions { target: Some(-1e-8), ..Default::default() },
    );
    assert!(top.stop == CmaStop::Target && top.evaluations < 7000, "{top:?}");
    assert_close(&top.traits, &[1.0; 10], 1e-3);
}

#[test]
fn g_takes_the_shape_of_the_peak() {
    let peak =
        Peak::new(&[0.0, 0.0], &Variation::full(&[[1e4, 99.0], [99.0, 1.0]]).unwrap()).unwrap();
    let g = evolve(|z| peak.log_fitness(z).unwrap(), 120).covariance();
    let correlation = g[(0, 1)] / (g[(0, 0)] * g[(1, 1)]).sqrt();
    assert!(correlation > 0.95 && (5e3..2e4).contains(&(g[(0, 0)] / g[(1, 1)])), "{g}");
}

#[test]
fn only_ranks_matter_and_nan_ranks_last() {
    let with = |outside: f64| evolve(|z| if z[0] > 1.7 { outside } else { sphere(z) }, 1);
    assert_eq!(with(f64::NAN).mean(), with(-1e9).mean());
    assert_eq!(evolve(sphere, 30).mean(), evolve(|z| -(-sphere(z)).sqrt(), 30).mean());
}

#[test]
fn restarts_find_the_highest_of_many_peaks() {
    let rastrigin =
        |z: &[f64]| z.iter().map(|z| 10.0 * ((TAU * z).cos() - 1.0) - z * z).sum::<f64>();
    let once =
        search(rastrigin, &[3.0; 4], 4.0, MaximizeOptions { restarts: 0, ..Default::default() });
    let top = search(rastrigin, &[3.0; 4], 4.0, MaximizeOptions::default());
    assert!(once.log_fitness < -0.5 && top.log_fitness > -1e-9, "{once:?} {top:?}");
    assert_eq!((top.stop, top.runs), (CmaStop::Converged, 6));
}

#[test]
fn a_cloud_far_wider_than_the_viable_region_retreats_into_it() {
    let island = |z: &[f64]| (1e-8 + sphere(z)).ln();
    assert_close(
        &search(island, &[5e-5; 3], 100.0, MaximizeOptions::default()).traits,
        &[0.0; 3],
        1e-9,
    );
}

#[test]
fn units_do_not_matter() {
    let options = MaximizeOptions { restarts: 0, ..Default::default() };
    let unit = 2f64.powi(-100);
    let tiny = search(|z: &[f64]| sphere(z), &[unit; 3], unit * unit, options);
    assert_eq!(tiny.evaluations, search(sphere, &[1.0; 3], 1.0, options).evaluations);
}

#[test]
fn the_reason_for_stopping_is_reported() {
    let limited =
        search(sphere, &[1.0], 1.0, MaximizeOptions { max_evaluations: 50, ..Default::default() });
    assert!(limited.stop == CmaStop::EvaluationLimit && limited.evaluations <= 50);
    assert_eq!(
        search(|z: &[f64]| z[0], &[0.0; 2], 1.0, Default::default()).stop,
        CmaStop::Diverged
    );
    let nowhere = maximize(
        &|_: &[f64]| f64::NAN,
        &[0.0],
        &Variation::scalar(1.0).unwrap(),
        &Default::default(),
    );
    assert!(nowhere.unwrap_err().to_string().contains("NaN"));
}

#[test]
fn running_on_past_any_stop_stays_finite() {
    for landscape in [sphere, |z: &[f64]| z[0], |_: &[f64]| 1.0, |z: &[f64]| -(z[0] - z[1]).abs()] {
        let cma = evolve(landscape, 6000);
        assert!(cma.ask().flatten().chain(&cma.covariance()).all(|value| value.is_finite()));
    }
}

#[test]
fn costly_fitness_on_threads_gives_the_same_result() {
    let options = MaximizeOptions { max_evaluations: 100, ..Default::default() };
    let slow = |z: &[f64]| {
        std::thread::sleep(std::time::Duration::from_micros(100));
        sphere(z)
    };
    assert_eq!(search(slow, &[1.0; 3], 1.0, options), search(sphere, &[1.0; 3], 1.0, options));
}
