use evo_core::nalgebra::{DMatrix, DVector};

use super::*;

#[test]
fn with_even_samples_the_dispersion_is_close_to_pearsons() {
    let counts = counts(&rows(&Sweep { dispersion: 5.0, ..sweep(&[0.0, 0.1, -0.1], 10, 1000) }, 4));
    let model = FitnessModel::fit(&counts, &Options::default()).unwrap();
    let cells =
        counts.series()[0].records().zip(model.infer(&counts).unwrap().remove(0).frequencies);
    let pearson: f64 =
        cells.map(|(record, share)| (record.count - 1e3 * share).powi(2) / (1e3 * share)).sum();
    close(model.summary().dispersion / (pearson / 16.0), 1.0, 0.05);
    close(model.summary().degrees_of_freedom, 16.0, 0.5);
}

#[test]
fn one_outlier_does_not_decide_the_dispersion() {
    let mut rows = rows(&Sweep { initial: vec![1.0, 1e-7], ..sweep(&[0.0, 0.6], 30, 1000) }, 5);
    rows[0][1] = 1.0;
    assert!(
        FitnessModel::fit(&counts(&rows), &Options::default()).unwrap().summary().dispersion < 2.5
    );
}

#[test]
fn intervals_cover_with_and_without_overdispersion() {
    let rates = [0.0, 0.2, -0.1, 0.1];
    for dispersion in [1.0, 6.0] {
        let mut covered = 0;
        for seed in 0..1000 {
            let counts = counts(&rows(&Sweep { dispersion, ..sweep(&rates, 5, 400) }, seed));
            let model = FitnessModel::fit(
                &counts,
                &Options { reference: Some("0".into()), ..Options::default() },
            )
            .unwrap();
            let holds = |index: &usize| matches!(model.types()[*index].interval, [Some(a), Some(b)] if (a..b).contains(&rates[*index]));
            covered += (1..4).filter(holds).count();
        }
        close(covered as f64 / 3000.0, 0.95, 0.02);
    }
}

/// Types from the commonest down, over a thousandfold range, whose counts have the variance μ + 0.02 μ².
fn barcodes(types: usize) -> Sweep {
    let rates: Vec<f64> = (0..types).map(|index| [0.0, 0.2, -0.1][index % 3]).collect();
    let initial = (0..types).map(|index| 1e3f64.powf(-(index as f64) / types as f64)).collect();
    Sweep { initial, abundance_noise: 0.02, ..sweep(&rates, 5, 2000 * types as u64) }
}

#[test]
fn intervals_cover_at_every_abundance_when_noise_grows_with_the_count() {
    let (truth, mut covered) = (barcodes(31), [0.0; 3]);
    for seed in 0..600 {
        let model = relative_to_first(&counts(&rows(&truth, seed)));
        for index in 1..31 {
            covered[(index - 1) / 10] += f64::from(holds(&model, index, truth.rates[index]));
        }
    }
    covered.iter().for_each(|covered| close(covered / 6000.0, 0.95, 0.02));
}

#[test]
fn the_growth_is_recovered_and_scales_the_residuals_and_samples() {
    let counts = counts(&rows(&barcodes(2000), 1));
    let model = relative_to_first(&counts);
    let drawn = model.sample(20_000_000, 1).unwrap();
    for model in [&model, &relative_to_first(&drawn)] {
        let growth = model.summary().growth.unwrap();
        close(growth.dispersion(1000.0), 21.0, 2.0);
        close(growth.exponent, 1.0, 0.0);
    }
    let residuals =
        model.residuals(&counts.series()[0], &model.infer(&counts).unwrap()[0]).unwrap();
    // A line leaves three of five degrees of freedom.
    for half in residuals.chunks(5000) {
        close(half.iter().map(|x| x * x).sum::<f64>() / 5000.0, 0.6, 0.06);
    }
}

#[test]
fn standard_errors_are_close_to_those_of_the_whole_sandwich() {
    const TYPES: usize = 12;
    let counts = counts(&rows(&barcodes(TYPES), 2));
    let model = relative_to_first(&counts);
    let growth = model.summary().growth.unwrap();
    let [mut bread, mut filling] = [0; 2].map(|_| DMatrix::zeros(2 * TYPES - 2, 2 * TYPES - 2));
    for (time, &total) in counts.series()[0].totals().iter().enumerate() {
        let shares = model.clone().with_constant_fitness().frequencies(0, time as f64).unwrap();
        for (index, share) in shares.iter().enumerate() {
            let slope = DVector::from_fn(2 * TYPES - 2, |row, _| {
                let other = 1 + row / 2;
                (f64::from(other == index) - shares[other]) * [time as f64, 1.0][row % 2]
            });
            let term = &slope * slope.transpose() * total * *share;
            filling += &term * growth.dispersion(total * share);
            bread += term;
        }
    }
    let inverse = bread.try_inverse().unwrap();
    let variances = (&inverse * filling * &inverse).diagonal();
    for index in 1..TYPES {
        close(error(&model, index) / variances[2 * index - 2].sqrt(), 1.0, 0.05);
    }
}

#[test]
fn one_degree_of_freedom_does_not_overstate_certainty() {
    for (dispersion, range) in [(1.0, 0.97..0.99), (4.0, 0.93..0.97), (20.0, 0.93..0.97)] {
        let truth = Sweep { dispersion, ..sweep(&[0.0, 0.2], 3, 1000) };
        let covers = |&seed: &u64| holds(&relative_to_first(&counts(&rows(&truth, seed))), 1, 0.2);
        let share = (0..6000).filter(covers).count() as f64 / 6000.0;
        assert!(range.contains(&share), "{share} at a dispersion of {dispersion}");
    }
}
