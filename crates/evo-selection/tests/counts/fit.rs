use super::*;

#[test]
fn two_dates_give_the_log_odds_ratio_with_woolfs_error() {
    let counts =
        Counts::from_rows(&["old", "new"], &[0.0, 14.0], &[[900.0, 100.0], [800.0, 200.0]])
            .unwrap();
    let model = FitnessModel::fit(&counts, &Options { generation_time: 7.0, ..Options::default() })
        .unwrap();
    close(rate(&model, 1), 2.25f64.ln() / 14.0, 1e-12);
    close(error(&model, 1), (1.0f64 / 900.0 + 0.01 + 1.0 / 800.0 + 0.005).sqrt() / 14.0, 1e-12);
    close(model.types()[1].fitness.unwrap(), 1.5, 1e-10);
    assert_eq!((model.reference(), model.summary().dispersion), ("old", 1.0));
}

#[test]
fn a_type_that_drops_out_needs_no_pseudocount() {
    let model = fit(&counts(&[[100.0, 1e3], [10.0, 1e3], [0.0, 1e3], [0.0, 1e3]]), 1);
    close(rate(&model, 0), -2.4847, 2e-4);
    close(error(&model, 0), 0.3057, 2e-4);
}

#[test]
fn the_reference_only_shifts_the_rates() {
    let counts = counts(&rows(&sweep(&[0.0, 0.1, -0.2, 0.05], 12, 300), 1));
    let (first, third) = (fit(&counts, 0), fit(&counts, 2));
    (0..4)
        .for_each(|index| close(rate(&third, index), rate(&first, index) - rate(&first, 2), 1e-12));
    close(error(&third, 0), error(&first, 2), 1e-12);
}

#[test]
fn nothing_depends_on_the_unit_or_origin_of_time() {
    let rows =
        rows(&Sweep { wander: 1e-3, dispersion: 3.0, ..sweep(&[0.0, 0.1, -0.1], 15, 2000) }, 2);
    let results = [(0.0, 1.0), (1.7e9, 86_400.0), (-3.0, 1e-3)].map(|(origin, unit)| {
        let times: Vec<f64> = (0..15).map(|time| origin + unit * f64::from(time)).collect();
        let model = FitnessModel::fit(
            &Counts::from_rows(&names(3), &times, &rows).unwrap(),
            &Options::default(),
        )
        .unwrap();
        let band = model.forecast(&[origin + 20.0 * unit]).unwrap()[0].bands[2];
        [rate(&model, 2) * unit, error(&model, 2) * unit, band.lower, band.upper]
    });
    for other in &results[1..] {
        other.iter().zip(results[0]).for_each(|(&other, first)| close(other, first, 1e-5));
    }
}

#[test]
fn a_long_succession_of_sweeps_converges() {
    let rates: Vec<f64> = (0..25).map(|index| 0.4 * f64::from(index)).collect();
    let initial =
        (0..25).map(|index| (-2.0 * f64::from(index * index)).exp().max(1e-300)).take(18).collect();
    let model = fit(&counts(&rows(&Sweep { initial, ..sweep(&rates[..18], 175, 5000) }, 3)), 0);
    (1..18).for_each(|index| close(rate(&model, index), rates[index], 4.0 * error(&model, index)));
}

#[test]
fn huge_counts_that_swap_places_keep_their_digits() {
    let model = fit(&counts(&[[1e9, 3.0], [2.0, 1e9]]), 0);
    close(rate(&model, 1), (1e18f64 / 6.0).ln(), 1e-5);
    close(error(&model, 1), (1.0f64 / 3.0 + 0.5).sqrt(), 1e-5);
}

#[test]
fn a_sample_of_a_model_fits_back_to_it() {
    let model = fit(&counts(&rows(&sweep(&[0.0, 0.1, -0.1], 8, 500), 7)), 0);
    let again = fit(&model.sample(1_000_000, 0).unwrap(), 0);
    assert_eq!(again.summary().observations, 1e6);
    close(rate(&again, 1), rate(&model, 1), 4.0 * error(&again, 1));
}

#[test]
fn barcodes_reach_the_maximum_in_a_few_steps() {
    let rates: Vec<f64> = (0..3000).map(|index| f64::from(index % 11) / 8.0).collect();
    let counts = counts(&rows(&sweep(&rates, 6, 20_000), 8));
    let model = fit(&counts, 10);
    assert!(model.summary().iterations <= 4, "{:?}", model.summary());
    let fitted = model.infer(&counts).unwrap().remove(0).frequencies;
    for ((_, counts), fitted) in counts.series()[0].rows().zip(fitted.chunks(6)) {
        let score = (0..6).map(|time| (counts[time] - 20_000.0 * fitted[time]) * time as f64);
        close(score.sum(), 0.0, 1e-6);
    }
}
