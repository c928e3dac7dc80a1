//! The distribution of one column or two, against statrs and closed forms.

use approx::assert_relative_eq;
use evo_fit::{
    Categorical, Covariance, Family, Gamma, Gaussian, Marginal, Poisson, Simplex, StudentT,
};
use statrs::distribution::{self, ContinuousCDF, DiscreteCDF};

#[track_caller]
fn assert_follows(family: &dyn Family, mean: f64, deviation: f64, cdf: impl Fn(f64) -> f64) {
    assert_relative_eq!(family.mean(0, 0), mean, max_relative = 1e-12);
    for value in [-2.0, -0.5, 0.0, 0.7, 3.0].map(|score| mean + score * deviation) {
        assert_relative_eq!(family.cdf(0, 0, value), cdf(value), epsilon = 1e-7);
    }
}

#[test]
fn each_family_has_the_mean_and_distribution_function_of_its_reference() {
    let (core, normal) = (
        Gaussian::univariate(&[2.0], &[9.0]).unwrap(),
        distribution::Normal::new(2.0, 3.0).unwrap(),
    );
    assert_follows(&core, 2.0, 3.0, |value| normal.cdf(value));
    let student = distribution::StudentsT::new(2.0, 3.0, 4.0).unwrap();
    assert_follows(&StudentT::new(core, [4.0]).unwrap(), 2.0, 3.0, |value| student.cdf(value));
    // The largest size takes an approximation.
    for size in [0.3f64, 2.5, 400.0, 2e6] {
        let (gamma, poisson) = (
            distribution::Gamma::new(size, 0.25).unwrap(),
            distribution::Poisson::new(size).unwrap(),
        );
        let family = Gamma::new([size], [4.0]).unwrap();
        assert_follows(&family, 4.0 * size, 4.0 * size.sqrt(), |value| gamma.cdf(value));
        let at_most = |value: f64| if value < 0.0 { 0.0 } else { poisson.cdf(value as u64) };
        assert_follows(&Poisson::new([size]).unwrap(), size, size.sqrt(), at_most);
    }
}

#[test]
fn types_count_by_their_abundance() {
    let abundances = Simplex::new([0.25, 0.75]).unwrap();
    let apart = Gaussian::univariate(&[-100.0, 20.0], &[1.0, 4.0]).unwrap();
    let marginal = Marginal::new(&apart, &abundances, 0).unwrap();
    let found = [marginal.mean(), marginal.cdf(20.0), marginal.quantile(0.125)];
    assert_relative_eq!(found[..], [-10.0, 0.625, -100.0][..], max_relative = 1e-12);
    assert_eq!(marginal.symbol_probabilities(), None);
    let symbols = Categorical::new(&[[0.4, 0.6, 0.0], [0.0, 0.2, 0.8]]).unwrap();
    let found = Marginal::new(&symbols, &abundances, 0).unwrap().symbol_probabilities().unwrap();
    assert_relative_eq!(found[..], [0.1, 0.3, 0.6][..], epsilon = 1e-15);
}

#[test]
fn a_residual_is_a_standard_score_and_a_count_takes_the_middle_of_its_step() {
    let (alone, gaussian) =
        (Simplex::uniform(1).unwrap(), Gaussian::univariate(&[2.0], &[9.0]).unwrap());
    let residual =
        |family: &dyn Family, value| Marginal::new(family, &alone, 0).unwrap().residual(value);
    assert_relative_eq!(residual(&gaussian, -2.5), -1.5, epsilon = 1e-9);
    assert!(residual(&gaussian, f64::NAN).is_nan());
    let middle = distribution::Normal::standard().inverse_cdf(2.0 * (-2f64).exp());
    assert_relative_eq!(residual(&Poisson::new([2.0]).unwrap(), 1.0), middle, epsilon = 1e-9);
}

#[test]
fn two_columns_have_their_part_of_the_covariance() {
    let (means, entries) = ([[0.0; 3]], [4.0, 0.5, -3.0, 0.5, 1.0, 0.0, -3.0, 0.0, 9.0]);
    for (shape, covariances, both) in
        [(Covariance::Full, &entries[..], -3.0), (Covariance::Diag, &[4.0, 1.0, 9.0], 0.0)]
    {
        let family = Gaussian::new(shape, &means, covariances).unwrap();
        assert_eq!(family.pair_covariance(0, [2, 0]), Ok([[9.0, both], [both, 4.0]]));
        assert_eq!(family.correlation(0, [2, 0]), Ok(both / 6.0));
        assert!(family.correlation(1, [0, 1]).is_err() && family.correlation(0, [0, 3]).is_err());
    }
}
