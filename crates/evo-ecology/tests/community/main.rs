//! Competition is EM.

mod abundances;
mod bad_input;
mod gradient;
mod traits;

use approx::assert_abs_diff_eq;
use evo_ecology::{Categorical, Community, Family, Gaussian, Mixture, Observations};

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_abs_diff_eq!(actual, expected, epsilon = tolerance);
}

#[track_caller]
fn assert_never_falls<F: Family + Clone>(community: &Community<F>) {
    let history = community.history();
    assert!(history.windows(2).all(|pair| pair[1] >= pair[0] - 1e-12), "{history:?}");
}

/// The resources 0, 1, 2 and so on.
fn numbered(count: usize) -> Observations {
    Observations::from_series((0..count).map(|index| index as f64).collect::<Vec<_>>()).unwrap()
}

/// Species that use resource j with `utilization[species][j]` / 8, and keep the rest for a resource that is absent.
fn tabled<'a>(
    abundances: &[f64],
    utilization: &[&[f64]],
    resources: &'a Observations,
) -> Community<'a, Categorical> {
    let row = |row: &&[f64]| {
        let used: Vec<f64> = row.iter().map(|value| value / 8.0).collect();
        [&used[..], &[1.0 - used.iter().sum::<f64>()]].concat()
    };
    let species = Categorical::new(&utilization.iter().map(row).collect::<Vec<_>>()).unwrap();
    Community::new(Mixture::new(abundances, species).unwrap(), resources).unwrap()
}

/// Equally common species with niches of unit width.
fn niches<'a>(centres: &[f64], resources: &'a Observations) -> Community<'a, Gaussian> {
    let species = Gaussian::univariate(centres, &vec![1.0; centres.len()]).unwrap();
    let abundances = vec![1.0 / centres.len() as f64; centres.len()];
    Community::new(Mixture::new(abundances, species).unwrap(), resources).unwrap()
}
