//! Which small types owe their likelihood to chance.

use evo_fit::{Family, Gaussian, Predictor, Regression};

/// The spikes among two broad types of width 1 and a third, of `rows` rows, at `centre`.
fn spikes(centre: f64, width: f64, rows: f64, unit: f64) -> Vec<usize> {
    let means = [0.0, 3.0, centre].map(|mean| mean * unit);
    let variances = [1.0, 1.0, width].map(|width| (width * unit).powi(2));
    Gaussian::univariate(&means, &variances).unwrap().spikes(&[150.0, 50.0, rows])
}

#[test]
fn a_spike_is_thin_small_and_near_others_in_any_units() {
    for unit in [1e-6, 1.0, 1e6] {
        assert_eq!(spikes(1.0, 0.045, 3.0, unit), [2], "a twentieth as wide, in {unit}");
        for (centre, width, rows) in
            [(1.0, 0.055, 3.0), (1.0, 0.045, 12.0), (50.0, 0.045, 3.0), (1.0, 1e-9, 3.0)]
        {
            assert_eq!(spikes(centre, width, rows, unit), [0; 0], "{centre} {width} {rows} {unit}");
        }
    }
}

#[test]
fn a_regression_that_can_pass_through_all_its_rows_is_a_spike() {
    let own = |index| Predictor { index, centre: 0.0, reach: 1.0, shared: false };
    let alike = Gaussian::univariate(&[0.0, 1.0], &[1.0, 1.0]).unwrap();
    let lines = Regression::standard(alike, &[0, 1, 2].map(own)).unwrap();
    assert_eq!(lines.spikes(&[4.0, 30.0]), [0]);
    assert_eq!(lines.spikes(&[6.0, 30.0]), [0; 0]);
}
