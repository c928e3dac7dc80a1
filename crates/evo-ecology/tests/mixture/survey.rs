//! The choice of a size and a shape when neither is given.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use evo_ecology::Mixture;
use evo_fit::prelude::*;
use evo_fit::{Ending, ProgressCallback};

fn noise(rows: usize) -> Vec<f64> {
    let normal = Mixture::new([1.0], Gaussian::univariate(&[0.0], &[1.0]).unwrap()).unwrap();
    normal.sample(rows, 0).unwrap().observations.column(0).to_vec()
}

fn survey(data: &Observations) -> SizeChoice<Mixture<Gaussian>> {
    let standard = |&shape| Gaussian::standard(data.columns(), shape).unwrap();
    let families: Vec<_> = Covariance::unit_free(data.columns()).iter().map(standard).collect();
    Mixture::select_among(data, &families, &[], None, &FitOptions::default()).unwrap()
}

#[test]
fn each_shape_is_chosen_on_its_own_data_in_any_units() {
    let matrix = |[a, b]: [f64; 2], correlation: f64| {
        [a * a, a * b * correlation, a * b * correlation, b * b]
    };
    let means = [[0.0, 0.0], [9.0, 0.0], [0.0, 14.0]];
    let (even, uneven) = ([[1.0, 1.0]; 3], [[1.0, 1.0], [2.0, 1.0], [0.3, 1.5]]);
    let (scaled, stretched) =
        ([[1.0, 1.0], [2.0, 2.0], [0.5, 0.5]], [[1.0, 1.0], [2.0, 0.5], [0.5, 2.0]]);
    for (shape, deviations, correlations) in [
        (Covariance::TiedDiag, even, [0.0; 3]),
        (Covariance::Tied, even, [0.7; 3]),
        (Covariance::Proportional, scaled, [0.7; 3]),
        (Covariance::ProportionalDiag, scaled, [0.0; 3]),
        (Covariance::EqualVolumeDiag, stretched, [0.0; 3]),
        (Covariance::EqualVolume, even, [0.7, -0.7, 0.7]),
        (Covariance::Diag, uneven, [0.0; 3]),
        (Covariance::TiedCorrelation, uneven, [0.7; 3]),
        (Covariance::Full, uneven, [0.7, -0.6, 0.0]),
    ] {
        let matrices = [0, 1, 2].map(|index| matrix(deviations[index], correlations[index]));
        let truth = Gaussian::new(Covariance::Full, &means, matrices.as_flattened()).unwrap();
        let data =
            Mixture::new([0.3, 0.3, 0.4], truth).unwrap().sample(600, 1).unwrap().observations;
        let rescaled: Vec<f64> = data.column(1).iter().map(|value| 1e4 * value + 7.0).collect();
        let rescaled = Observations::from_columns(&[data.column(0), &rescaled]).unwrap();
        let [plain, rescaled] = [data, rescaled].map(|data| survey(&data));
        for choice in [&plain, &rescaled] {
            assert_eq!(
                (choice.best().model.family().shape(), choice.best().sizes.len()),
                (shape, 3)
            );
            for fits in choice.families() {
                let sound = fits.iter().filter(|fit| fit.is_sound());
                assert!(sound.is_sorted_by(|a, b| a.log_likelihood <= b.log_likelihood + 1e-9));
            }
        }
        let shift = plain.best().log_likelihood - rescaled.best().log_likelihood;
        assert!((shift - 600.0 * 1e4f64.ln()).abs() < 1e-4, "{shape}");
    }
}

#[test]
fn many_clear_clusters_are_all_found_and_a_skewed_cloud_is_cut_short() {
    let means: Vec<[f64; 2]> =
        (0..16).map(|at| [7 * (at / 4), 7 * (at % 4)].map(f64::from)).collect();
    let truth = Gaussian::new(Covariance::TiedDiag, &means, &[1.0; 2]).unwrap();
    let data = Mixture::new([1.0 / 16.0; 16], truth).unwrap().sample(1000, 0).unwrap().observations;
    let choice = survey(&data);
    assert_eq!((choice.best().sizes.len(), choice.ending()), (16, Ending::Complete));
    assert_eq!(choice.fits()[..16].last().unwrap().sizes.len(), 16, "no size is missing");

    let values = noise(30_000).into_iter().map(|z| (2.0 * z).exp()).collect();
    let choice = survey(&Observations::from_column_major(values, 2).unwrap());
    assert!(choice.ending() == Ending::SmallGains && choice.best().sizes.len() < 20);
}

#[test]
fn a_single_row_is_no_component_of_a_tied_shape() {
    let values: Vec<f64> = noise(60).into_iter().chain([9.0]).collect();
    let (data, family) = (
        Observations::from_series(values).unwrap(),
        Gaussian::standard(1, Covariance::Tied).unwrap(),
    );
    let choice = Mixture::select(&data, &family, 1..=3, &FitOptions::default()).unwrap();
    assert!(choice.best().sizes.iter().all(|&size| size > 1.5), "{:?}", choice.best().sizes);
}

#[test]
fn classes_that_a_table_cannot_identify_never_win() {
    // Two questions that mostly agree: two classes fit far better, with five parameters for three free cells.
    let rows = [[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]];
    let repeated: Vec<_> =
        rows.iter().zip([200, 200, 10, 10]).flat_map(|(&row, count)| vec![row; count]).collect();
    let question = || Box::new(Categorical::standard(2).unwrap()) as Box<dyn Family>;
    let (data, family) = (
        Observations::from_rows(&repeated).unwrap(),
        Product::new(vec![question(), question()]).unwrap(),
    );
    for sizes in [None, Some(1..=5)] {
        let choice = Mixture::select(&data, &family, sizes, &FitOptions::default()).unwrap();
        let [one, two, ..] = choice.fits() else { panic!("two sizes were not tried") };
        assert!(two.overparameterized && two.bic() < one.bic() && choice.chosen() == 0);
        assert_eq!(one.observations, 420.0);
    }
}

#[test]
fn starts_stop_early_only_where_they_agree() {
    let rounds = |gap: f64| {
        let values = noise(200).into_iter().enumerate().map(|(row, z)| z + gap * (row % 2) as f64);
        let rounds = Arc::new(AtomicUsize::new(0));
        let counter = rounds.clone();
        let progress = ProgressCallback::new(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
        let options = FitOptions { progress: Some(progress), ..FitOptions::default() };
        let (data, family) = (
            Observations::from_series(Vec::from_iter(values)).unwrap(),
            Gaussian::standard(1, Covariance::Full).unwrap(),
        );
        Mixture::fit(&data, &family, 2, &options).unwrap();
        rounds.load(Ordering::Relaxed)
    };
    // A full search has 100 starts and 50 invaders, of two rounds or more.
    assert!(rounds(4.0) < 300 && rounds(0.0) > 300, "{} and {}", rounds(4.0), rounds(0.0));
}
