use evo_adapt::random::stream;
use evo_adapt::{
    Adaptation, Cloud, Cma, CmaOptions, Error, GradientOptions, Individuals, Landscape,
    Measurements, Peak, Peaks, Price, Simplex, Variation, finite_differences,
};

use crate::{individuals, measurements};

const BAD_PAIRS: [&[f64]; 4] = [&[], &[1.0], &[f64::NAN, 1.0], &[f64::INFINITY, 1.0]];

#[test]
fn empty_short_and_non_finite_vectors_are_errors() {
    let (good, population) = ([1.0, 2.0], Simplex::uniform(2).unwrap());
    let g = Variation::diagonal(&good).unwrap();
    for bad in BAD_PAIRS {
        assert!(Price::of(&population, bad, &good, None).is_err());
        assert!(Price::of(&population, &good, bad, None).is_err());
        assert!(Price::of(&population, &good, &good, Some(bad)).is_err());
        assert!(Variation::full(&[bad, &good]).is_err());
        assert!(Adaptation::new(bad, g.clone()).is_err());
        assert!(Peak::new(bad, &g).is_err());
        assert!(Peak::new(&good, &g).unwrap().shift(bad).is_err());
        assert!(Cloud::new(&[bad, &good], population.clone()).is_err());
        assert!(Cloud::sample(bad, &g, 10, &mut stream(0, 0)).is_err());
        assert!(Cma::new(bad, &g, &CmaOptions::default()).is_err());
        assert!(Cma::new(&good, &g, &CmaOptions::default()).unwrap().tell(bad).is_err());
        assert!(finite_differences(&|z: &[f64]| z[0], &good, bad).is_err());
        let table = Individuals::new(measurements(&good, &[bad]));
        assert!(table.and_then(|table| table.gradients(&Default::default())).is_err());
    }
    assert!(Individuals::new(Measurements::default()).is_err());
    assert!(Peaks::default().gradient(&good).is_err());
    assert!(Adaptation::new(good, g).unwrap().step(&|_: &[f64]| f64::NAN).is_err());
}

#[test]
fn negative_fitness_is_located_and_zero_mean_fitness_is_named() {
    let error = |fitness: &[f64]| {
        Individuals::new(measurements(fitness, &[&[f64::NAN, 1.0, 2.0]])).unwrap_err()
    };
    assert!(matches!(error(&[1.0, 1.0, -2.0]), Error::Cell { row: 2, column: 0, .. }));
    assert!(error(&[1.0, 0.0, 0.0]).to_string().starts_with("mean fitness is 0"));
}

#[test]
fn a_matrix_that_is_no_covariance_is_refused() {
    let message = |rows: [[f64; 2]; 2]| Variation::full(&rows).unwrap_err().to_string();
    assert!(message([[1.0, 0.5], [0.1, 1.0]]).contains("symmetric"));
    assert!(message([[1e-20, 2.0], [2.0, 1e20]]).contains("semidefinite"));
    assert!(message([[0.0, 0.1], [0.1, 1.0]]).contains("semidefinite"));
}

#[test]
fn sizes_past_the_limits_are_refused_before_allocation() {
    let g = Variation::scalar(1.0).unwrap();
    let crowd = CmaOptions { mutants: Some(usize::MAX), ..Default::default() };
    let endless = GradientOptions { bootstrap: Some(usize::MAX), ..Default::default() };
    for error in [
        Cloud::sample(&[0.0], &g, usize::MAX, &mut stream(0, 0)).unwrap_err(),
        Cma::new(&[0.0], &g, &crowd).unwrap_err(),
        Cma::new(&vec![0.0; 100_000], &g, &CmaOptions::default()).unwrap_err(),
        individuals(&[1.0, 2.0], &[&[0.0, 1.0]]).gradients(&endless).unwrap_err(),
    ] {
        assert!(matches!(error, Error::Limit { .. }), "{error}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_variation_is_checked_in_each_of_its_forms() {
    let read = serde_json::from_str::<Variation>;
    for (text, response) in
        [("2", [2.0, 2.0]), ("[2, 3]", [2.0, 3.0]), ("[[2, 1], [1, 3]]", [3.0, 4.0])]
    {
        crate::assert_close(&read(text).unwrap().response(&[1.0; 2]).unwrap(), &response, 1e-14);
    }
    for bad in ["-2", "[2, -3]", "[[1, 2], [2, 1]]"] {
        assert!(read(bad).is_err(), "{bad}");
    }
}
