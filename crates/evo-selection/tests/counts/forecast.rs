use evo_selection::counts::Backtest;

use super::*;

#[test]
fn two_dates_extrapolate_the_log_odds_and_their_errors() {
    let model = fit(&counts(&[[900.0, 100.0], [800.0, 200.0]]), 0).with_constant_fitness();
    let half_width = 1.959963985 * (1.0f64 / 900.0 + 0.01 + 4.0 * (1.0 / 800.0 + 0.005)).sqrt();
    let bands = model.forecast(&[2.0]).unwrap().remove(0).bands;
    close(bands[1].frequency, 0.36, 1e-10);
    close(bands[1].upper / (1.0 - bands[1].upper), 0.5625 * half_width.exp(), 1e-7);
    close(bands[0].lower, 1.0 - bands[1].upper, 1e-10);
}

#[test]
fn a_distant_forecast_keeps_a_band() {
    let bands = fit(&counts(&[[900.0, 100.0], [800.0, 200.0]]), 0)
        .with_constant_fitness()
        .forecast(&[200.0])
        .unwrap()
        .remove(0)
        .bands;
    assert!(0.0 < bands[0].lower && bands[0].lower < bands[0].frequency && bands[0].upper < 1e-40);
}

#[test]
fn bands_cover_when_fitness_wanders() {
    let mut covered = 0;
    for seed in 0..100 {
        let sweep = Sweep { wander: 2e-4, ..sweep(&[0.0, 0.03, -0.03], 26, 20_000) };
        let (rows, truth) = sweep.simulate(&mut stream(seed, 0)).unwrap();
        let model = FitnessModel::fit(&counts(&rows[..20]), &Options::default()).unwrap();
        let bands = model.forecast(&[25.0]).unwrap().remove(0).bands;
        covered += bands
            .iter()
            .zip(truth[25].iter())
            .filter(|(band, truth)| (band.lower..band.upper).contains(truth))
            .count();
    }
    assert!((265..300).contains(&covered), "{covered} of 300");
}

#[test]
fn a_backtest_of_a_sweep_beats_no_change() {
    let counts = counts(&rows(&sweep(&[0.0, 0.1, -0.1], 30, 2000), 1));
    let backtest = Backtest::hold_out(&counts, &Options::default(), 10.0).unwrap();
    assert_eq!((backtest.cut, backtest.cells), (19.0, 30));
    assert!(backtest.forecast.error < backtest.no_change.error / 3.0, "{backtest:?}");
    assert!(
        backtest.forecast.brier < backtest.no_change.brier && backtest.forecast.width > Some(0.0)
    );
    assert!(backtest.forecast.coverage > 0.85 && backtest.no_change.coverage < 0.5, "{backtest:?}");
}
