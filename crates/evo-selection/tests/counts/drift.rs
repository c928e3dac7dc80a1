use super::*;

const FALLING: [[f64; 2]; 6] =
    [[400.0, 100.0], [410.0, 70.0], [380.0, 85.0], [450.0, 60.0], [430.0, 66.0], [470.0, 41.0]];

fn drifting(counts: &Counts, size: u64, generation_time: f64) -> FitnessModel {
    FitnessModel::fit(counts, &Options { population_size: Some(size), generation_time, ..plain(0) })
        .unwrap()
}

fn summary(model: &FitnessModel) -> [f64; 4] {
    let [lower, upper] = model.types()[1].interval.map(Option::unwrap);
    [rate(model, 1), lower, upper, model.summary().log_likelihood]
}

#[test]
fn the_answer_is_continuous_where_the_method_changes() {
    for (size, tolerance) in [(1000, 1e-4), (100_000, 1e-3)] {
        let [below, above] =
            [size, size + 1].map(|size| summary(&drifting(&counts(&FALLING), size, 0.5)));
        (0..3).for_each(|index| close(below[index], above[index], tolerance));
        close(below[3], above[3], 10.0 * tolerance);
    }
}

#[test]
fn a_large_population_with_large_counts_nears_the_fit_without_drift() {
    let counts = counts(&FALLING.map(|row| row.map(|count| 100.0 * count)));
    let without = summary(&fit(&counts, 0));
    for generation_time in [1.0, 2.4] {
        let with = summary(&drifting(&counts, 1_000_000_000_000, generation_time));
        (0..3).for_each(|index| close(with[index], without[index], 3e-5));
    }
}

#[test]
fn a_smaller_population_widens_the_interval_and_the_band() {
    let [small, large] = [100, 10_000].map(|size| {
        let model = drifting(&counts(&FALLING), size, 1.0);
        let ([_, lower, upper, _], band) =
            (summary(&model), model.forecast(&[8.0]).unwrap()[0].bands[1]);
        [upper - lower, band.upper - band.lower]
    });
    assert!(small[0] > 2.0 * large[0] && small[1] > 2.0 * large[1], "{small:?} {large:?}");
}

#[test]
fn the_reference_mirrors_the_profile_and_the_score_is_the_fits() {
    let counts = counts(&FALLING);
    let mirrored =
        FitnessModel::fit(&counts, &Options { population_size: Some(500), ..plain(1) }).unwrap();
    let [rate, lower, _, log_likelihood] = summary(&drifting(&counts, 500, 1.0));
    close(mirrored.types()[0].rate.unwrap(), -rate, 1e-9);
    close(mirrored.types()[0].interval[1].unwrap(), -lower, 1e-9);
    close(mirrored.infer(&counts).unwrap()[0].log_likelihood, log_likelihood, 1e-7);
}

#[test]
fn a_type_lost_at_once_has_only_an_upper_bound() {
    for size in [200, 50_000, 10_000_000] {
        let model = drifting(&counts(&[[80.0, 20.0], [100.0, 0.0], [100.0, 0.0]]), size, 1.0);
        let estimate = &model.types()[1];
        assert!(
            matches!((estimate.rate, estimate.interval), (None, [None, Some(..0.0)])),
            "{estimate:?}"
        );
    }
}

#[test]
fn drift_takes_two_types() {
    let options = Options { population_size: Some(100), ..Options::default() };
    let error =
        FitnessModel::fit(&counts(&[[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]), &options).unwrap_err();
    assert!(error.to_string().contains("two types"));
}
