//! What must hold for every family, with and without missing cells.

use std::f64::consts::TAU;

use evo_fit::nalgebra::DVector;
use evo_fit::prelude::*;
use evo_fit::{BuiltIn, Marginal, Statistics};
use rand::RngExt;
use statrs::distribution::{self, Continuous, Discrete};

const TYPES: usize = 9;

fn jittered<F: Family + Clone>(mut family: F, seed: u64) -> F {
    family.select(&[0; TYPES]);
    let (frozen, mut rng) = (Frozen::default(), random::stream(seed, 0));
    let values: Vec<f64> = family.coordinates(&frozen).unwrap().values;
    family
        .with_coordinates(
            &values.iter().map(|value| value + rng.random_range(-0.5..0.5)).collect::<Vec<_>>(),
            &frozen,
        )
        .unwrap()
}

fn every_family(seed: u64) -> Vec<Product> {
    let mut blocks: Vec<Vec<Box<dyn Family>>> = vec![vec![
        Box::new(Poisson::new([3.0]).unwrap()),
        Box::new(Poisson::new([280.0]).unwrap()),
        Box::new(Gaussian::standard(2, Covariance::Full).unwrap()),
        Box::new(Gamma::standard()),
        Box::new(Categorical::standard(3).unwrap()),
    ]];
    for (shape, columns) in
        Covariance::ALL.into_iter().flat_map(|shape| [1, 3, 6].map(|columns| (shape, columns)))
    {
        blocks.push(vec![Box::new(Gaussian::standard(columns, shape).unwrap())]);
        blocks.push(vec![Box::new(StudentT::standard(columns, shape).unwrap())]);
    }
    let plain: Vec<BuiltIn> = vec![
        Lognormal::standard().unwrap().into(),
        Lognormal::joint(Gaussian::standard(3, Covariance::Full).unwrap(), [true, false, true])
            .unwrap()
            .into(),
        NegativeBinomial::new([5.0], [0.5]).unwrap().into(),
        NegativeBinomial::new([900.0], [0.1]).unwrap().into(),
        Binomial::standard(7).unwrap().into(),
        Binomial::standard(7).unwrap().with_trials_from(2).into(),
        Beta::new([2.0], [3.0]).unwrap().into(),
        VonMises::standard().into(),
        Poisson::new([3.0]).unwrap().into(),
        Gamma::standard().into(),
        Categorical::standard(3).unwrap().into(),
        Gaussian::standard(3, Covariance::Full).unwrap().into(),
        Gaussian::standard(2, Covariance::Tied).unwrap().into(),
        StudentT::standard(2, Covariance::Diag).unwrap().into(),
    ];
    let predictors =
        [0, 1].map(|index| Predictor { index, centre: 0.2, reach: 1.5, shared: index == 1 });
    for base in plain {
        let moved = Regression::standard(base.clone(), &predictors).map(BuiltIn::from);
        for family in moved.into_iter().chain([base]) {
            blocks.push(vec![family.family().boxed()]);
            blocks.extend(
                PointMass::standard(family, 0.0)
                    .map(|mass| vec![Box::new(mass) as Box<dyn Family>]),
            );
        }
    }
    blocks.into_iter().map(|blocks| jittered(Product::new(blocks).unwrap(), seed)).collect()
}

fn drawn(family: &impl Family, rows: usize, missing: f64) -> Observations {
    let mut rng = random::stream(2, 0);
    let row = |_| {
        vec![
            rng.random_range(-1.0..1.0),
            rng.random_range(-1.0..1.0),
            f64::from(rng.random_range(3..12)),
        ]
    };
    let schedule = Schedule { rows: (0..rows).map(row).collect(), lags: Vec::new() };
    let sample = Sample::draw_scheduled(family, &[(rows, &schedule)], 1, |_, _, rng| {
        Ok(rng.random_range(0..family.types()))
    });
    let data = sample.unwrap().observations;
    let cells = (0..data.columns()).flat_map(|column| data.column(column));
    let cells = cells.map(|&cell| if rng.random_bool(missing) { f64::NAN } else { cell });
    let predictors = (0..3).map(|index| data.predictor(index).to_vec()).collect();
    Observations::from_column_major(cells.collect(), data.columns())
        .unwrap()
        .with_predictors(predictors)
        .unwrap()
}

fn share(row: usize, index: usize) -> f64 {
    ((row * 7 + index * 3) % 5) as f64 / 4.0
}

fn objective(family: &impl Family, data: &Observations) -> f64 {
    family
        .log_likelihoods(data)
        .unwrap()
        .map_with_location(|row, index, log| share(row, index) * log)
        .sum()
}

#[test]
fn a_gaussian_has_the_textbook_density_of_the_cells_that_are_present() {
    for (shape, columns) in
        Covariance::ALL.into_iter().flat_map(|shape| (1..=13).map(move |columns| (shape, columns)))
    {
        let family = jittered(Gaussian::standard(columns, shape).unwrap(), 3);
        for data in [drawn(&family, 43, 0.0), drawn(&family, 43, 0.35)] {
            let (logs, matrices) =
                (family.log_likelihoods(&data).unwrap(), family.covariance_matrices());
            for (row, index) in (0..data.rows()).map(|row| (row, row % TYPES)) {
                let present: Vec<usize> =
                    (0..columns).filter(|&column| !data.column(column)[row].is_nan()).collect();
                let gaps = present
                    .iter()
                    .map(|&column| data.column(column)[row] - family.means()[index][column]);
                let gap = DVector::from_iterator(present.len(), gaps);
                let matrix = matrices[index].select_rows(&present).select_columns(&present);
                let square = gap.dot(&matrix.clone().cholesky().unwrap().solve(&gap));
                let expected = -0.5 * (square + (matrix * TAU).determinant().ln());
                assert!(
                    (logs[(row, index)] - expected).abs() < 1e-9 * (1.0 + square),
                    "{shape:?} {columns} {row}"
                );
            }
        }
    }
}

#[test]
fn a_lone_lognormal_has_the_coordinates_of_its_stored_errors() {
    let coordinates = Lognormal::new(&[1.5], &[4.0]).unwrap().coordinates(&Frozen::default());
    assert_eq!(coordinates.unwrap().values, [1.5, 4f64.ln()]);
}

#[test]
fn the_other_densities_match_a_reference() {
    let core = Gaussian::univariate(&[2.0], &[9.0]).unwrap();
    let blocks: Vec<Box<dyn Family>> = vec![
        Box::new(Poisson::new([250.0]).unwrap()),
        Box::new(Gamma::new([2.5], [4.0]).unwrap()),
        Box::new(StudentT::new(core, [3.0]).unwrap()),
    ];
    for value in [1.0, 255.0, 256.0, 900.0] {
        let expected = [
            distribution::Poisson::new(250.0).unwrap().ln_pmf(value as u64),
            distribution::Gamma::new(2.5, 0.25).unwrap().ln_pdf(value),
            distribution::StudentsT::new(2.0, 3.0, 3.0).unwrap().ln_pdf(value),
        ];
        for (family, expected) in blocks.iter().zip(expected) {
            let logs = family
                .log_likelihoods(&Observations::from_series([value, f64::NAN]).unwrap())
                .unwrap();
            assert!(
                (logs[0] - expected).abs() < 1e-10 && logs[1].abs() < 1e-14,
                "{family:?} at {value}: {logs}"
            );
        }
    }
}

#[test]
fn a_student_t_with_huge_degrees_is_a_gaussian() {
    let core = Gaussian::univariate(&[2.0], &[9.0]).unwrap();
    let data = Observations::from_series([-7.0, 2.0, 3.5]).unwrap();
    for degrees in [1e12, 1e18, 1e300] {
        let student = StudentT::new(core.clone(), [degrees]).unwrap();
        let gap = student.log_likelihoods(&data).unwrap() - core.log_likelihoods(&data).unwrap();
        assert!(
            gap.amax() < 1e-9 && (student.cdf(0, 0, -1.0) - core.cdf(0, 0, -1.0)).abs() < 1e-9,
            "{degrees}: {gap}"
        );
    }
}

#[test]
fn each_gradient_matches_finite_differences() {
    let frozen = Frozen::default();
    for (family, missing) in
        every_family(4).into_iter().flat_map(|family| [(family.clone(), 0.0), (family, 0.3)])
    {
        let data = drawn(&family, 40, missing);
        let gradient = family
            .gradient(Statistics::of_shares(&family, &data, share).unwrap().values())
            .unwrap();
        let values = family.coordinates(&frozen).unwrap().values;
        assert_eq!(gradient.len(), values.len());
        for coordinate in (0..values.len()).step_by(5) {
            let at = |step: f64| {
                let mut moved = values.clone();
                moved[coordinate] += step;
                objective(&family.with_coordinates(&moved, &frozen).unwrap(), &data)
            };
            let expected = (at(1e-5) - at(-1e-5)) / 2e-5;
            assert!(
                (gradient[coordinate] - expected).abs() < 1e-4 * (1.0 + expected.abs()),
                "{coordinate} of {family:?}"
            );
        }
    }
}

#[test]
fn m_steps_climb_to_where_the_gradient_vanishes() {
    for (mut family, missing) in
        every_family(5).into_iter().flat_map(|family| [(family.clone(), 0.0), (family, 0.1)])
    {
        let (data, frozen) = (drawn(&family, 300, missing), Frozen::new(["degrees"]));
        let mut before = objective(&family, &data);
        for step in 0..120 {
            let statistics = Statistics::of_shares(&family, &data, share).unwrap();
            let frozen = if step < 3 { &Frozen::default() } else { &frozen };
            assert_eq!(family.maximize(statistics.values(), frozen).unwrap(), []);
            if step < 6 {
                let after = objective(&family, &data);
                assert!(after > before - 1e-7, "{family:?}");
                before = after;
            }
        }
        let gradient = family
            .gradient(Statistics::of_shares(&family, &data, share).unwrap().values())
            .unwrap();
        let names = family.coordinates(&Frozen::default()).unwrap().names;
        assert!(
            gradient.iter().zip(names).all(|(slope, name)| name == "degrees" || slope.abs() < 1e-3),
            "{family:?}"
        );
    }
}

#[test]
fn a_frozen_parameter_keeps_its_value() {
    for family in every_family(6) {
        let before = family.coordinates(&Frozen::default()).unwrap();
        let statistics = Statistics::of(&family, &drawn(&family, 100, 0.0)).unwrap();
        for name in before.names.iter().collect::<std::collections::BTreeSet<_>>() {
            let mut moved = family.clone();
            moved.maximize(statistics.values(), &Frozen::new([*name])).unwrap();
            let after = moved.coordinates(&Frozen::default()).unwrap();
            for ((own, old), new) in before.names.iter().zip(&before.values).zip(after.values) {
                assert_eq!(
                    own == name,
                    (old - new).abs() < 1e-14,
                    "{own} with {name} frozen in {family:?}"
                );
            }
        }
    }
}

#[test]
fn quantiles_cut_a_sample_where_they_should() {
    let even = Simplex::uniform(TYPES).unwrap();
    let is_plain = |family: &Product| {
        family.predictors() == 0 && family.support(0) != evo_fit::Support::Angles
    };
    for family in every_family(7)
        .into_iter()
        .filter(is_plain)
        .filter(|family| ![3, 6].contains(&family.columns()) || family.blocks().len() > 1)
    {
        let data = drawn(&family, 20_000, 0.0);
        for column in 0..family.columns() {
            let marginal = Marginal::new(&family, &even, column).unwrap();
            let quantile = marginal.quantile(0.3);
            let below = data.column(column).iter().filter(|&&value| value <= quantile).count()
                as f64
                / 20_000.0;
            assert!(
                (below - marginal.cdf(quantile)).abs() < 0.015,
                "column {column} of {family:?}"
            );
            let step = 1e-12 * quantile.abs().max(1.0);
            assert!(marginal.cdf(quantile + step) >= 0.3 && marginal.cdf(quantile - step) < 0.3);
        }
    }
}

#[test]
fn invalid_parameters_and_cells_are_refused() {
    assert!(Gaussian::new(Covariance::Full, &[[0.0, 0.0]], &[1.0, 2.0, 2.0, 1.0]).is_err());
    assert!(Gaussian::new(Covariance::Full, &[[0.0, 0.0]], &[1.0, 0.5, 0.0, 1.0]).is_err());
    let stretched = [1.0, 0.5, 0.5, 1.0, 4.0, 1.0, 1.0, 1.0];
    assert!(Gaussian::new(Covariance::TiedCorrelation, &[[0.0; 2]; 2], &stretched).is_ok());
    assert!(Gaussian::new(Covariance::Proportional, &[[0.0; 2]; 2], &stretched).is_err());
    for (shape, fitting) in
        [(Covariance::ProportionalDiag, [3.0, 6.0]), (Covariance::EqualVolumeDiag, [4.0, 0.5])]
    {
        let with =
            |second: [f64; 2]| Gaussian::new(shape, &[[0.0; 2]; 2], &[[1.0, 2.0], second].concat());
        assert!(with(fitting).is_ok() && with([4.0, 1.0]).is_err(), "{shape}");
    }
    assert!(Gaussian::new(Covariance::Spherical, &[[0.0, 0.0]], &[-1.0]).is_err());
    assert!(
        Gaussian::univariate(&[f64::NAN], &[1.0]).is_err()
            && Gaussian::univariate(&[], &[]).is_err()
    );
    assert!(
        Poisson::new([-1.0]).is_err()
            && Gamma::new([1.0], [0.0]).is_err()
            && Product::new(vec![]).is_err()
    );
    let data = Observations::from_series([1.0, -2.5]).unwrap();
    let families: [&dyn Family; 3] =
        [&Poisson::standard(), &Gamma::standard(), &Categorical::standard(2).unwrap()];
    for family in families {
        assert!(matches!(family.log_likelihoods(&data), Err(evo_fit::Error::Cell { row: 1, .. })));
    }
}

#[cfg(feature = "serde")]
#[test]
fn every_family_reads_back_equal_and_no_file_bypasses_a_check() {
    for family in every_family(8) {
        let read: Product = serde_json::from_str(&serde_json::to_string(&family).unwrap()).unwrap();
        assert_eq!(read.built_in(), family.built_in());
    }
    assert!(serde_json::from_str::<Poisson>(r#"{"rates": [-1]}"#).is_err());
    assert!(
        serde_json::from_str::<Gaussian>(
            r#"{"covariance": "diag", "means": [[0], [1]], "covariances": [[1, 1]]}"#
        )
        .is_err()
    );
}

#[test]
fn one_step_from_a_wrong_mean_gives_the_rows_own_covariance() {
    let data = Observations::from_rows(&[[4.0, 1.0], [6.0, 5.0], [8.0, 0.0]]).unwrap();
    let (first, both, second) = (8.0 / 3.0, -2.0 / 3.0, 14.0 / 3.0);
    for shape in Covariance::ALL {
        let mut family = Gaussian::standard(2, shape).unwrap();
        family
            .maximize(Statistics::of(&family, &data).unwrap().values(), &Frozen::default())
            .unwrap();
        let expected = match shape {
            Covariance::Spherical => vec![(first + second) / 2.0],
            _ if shape.has_correlations() => vec![first, both, both, second],
            _ => vec![first, second],
        };
        let gap = DVector::from(family.covariances()) - DVector::from(expected);
        assert!(gap.amax() < 1e-12, "{shape}: {gap}");
    }
}

#[test]
fn a_shared_coefficient_stays_the_same_in_all_types() {
    let predictors =
        [0, 1].map(|index| Predictor { index, centre: 0.0, reach: 1.0, shared: index == 1 });
    let mut family =
        jittered(Regression::standard(Poisson::new([3.0]).unwrap(), &predictors).unwrap(), 0);
    let data = drawn(&family, 300, 0.0);
    let sums = Statistics::of_shares(&family, &data, |row, index| f64::from(row % TYPES == index));
    family.maximize(sums.unwrap().values(), &Frozen::default()).unwrap();
    let [first, second, ..] = family.coefficients().values() else { panic!() };
    assert!(first[0][0] != second[0][0] && first[0][1] == second[0][1]);
}
