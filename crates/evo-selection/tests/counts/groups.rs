use evo_core::nalgebra::{DMatrix, DVector};
use evo_selection::counts::MAX_COUPLINGS;
use rand::RngExt;

use super::*;

#[test]
fn groups_are_not_summed() {
    let model =
        fit(&grouped(&[&[[900.0, 100.0], [90.0, 10.0]], &[[50.0, 50.0], [500.0, 500.0]]]), 0);
    close(rate(&model, 1), 0.0, 1e-12);
}

#[test]
fn a_chain_of_groups_links_types_that_never_meet() {
    let counts = grouped(&[
        &[[40.0, 40.0, 0.0], [40.0, 80.0, 0.0]],
        &[[0.0, 40.0, 40.0], [0.0, 40.0, 120.0]],
    ]);
    let model = fit(&counts, 0);
    close(rate(&model, 2), 6f64.ln(), 1e-10);
    close(error(&model, 2), (6.0f64 / 40.0 + 1.0 / 80.0 + 1.0 / 120.0).sqrt(), 1e-10);
}

fn pooled(groups: &[Vec<Vec<f64>>]) -> FitnessModel {
    let counts = grouped(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    FitnessModel::fit(&counts, &Options { group_rates: true, ..plain(0) }).unwrap()
}

/// With large counts, this is the textbook analysis of the groups' own slopes.
#[test]
fn well_measured_groups_keep_their_rates() {
    let slopes = [0.1, 0.2, 0.3, 0.4];
    let model = pooled(&slopes.map(|slope| rows(&sweep(&[0.0, slope], 6, 100_000_000), 0)));
    for (group, slope) in model.groups().iter().zip(slopes) {
        close(group.types[1].rate.unwrap(), slope, 3e-4);
    }
    let deviation = (0.05f64 / 3.0).sqrt();
    close(rate(&model, 1), 0.25, 3e-4);
    close(error(&model, 1), deviation / 2.0, 1e-3);
    close(model.types()[1].interval[1].unwrap(), 0.25 + 3.182 * deviation / 2.0, 3e-3);
    close(model.group_deviation().unwrap(), deviation / 2f64.sqrt(), 1e-3);
}

#[test]
fn a_thin_group_is_pulled_to_the_common_rate() {
    let mut groups =
        [0.18, 0.2, 0.22].map(|slope| rows(&sweep(&[0.0, slope], 6, 100_000), 1)).to_vec();
    groups.push(vec![vec![2.0, 4.0], vec![4.0, 2.0]]);
    let model = pooled(&groups);
    let [thick, thin] = [0, 3].map(|group| &model.groups()[group].types[1]);
    close(thin.rate.unwrap(), 0.2, 0.01);
    assert!(thin.standard_error.unwrap() > 5.0 * thick.standard_error.unwrap());
}

#[test]
fn equal_groups_pool_completely() {
    let rows = rows(&sweep(&[0.0, 0.1, -0.1], 6, 500), 2);
    let (model, shared) =
        (pooled(&[rows.clone(), rows.clone()]), fit(&grouped(&[&rows, &rows]), 0));
    close(model.groups()[1].types[2].rate.unwrap(), rate(&shared, 2), 1e-6);
    close(model.groups()[1].types[2].standard_error.unwrap(), error(&shared, 2), 1e-5);
    let [own, common] = [model, shared]
        .map(|model| model.with_constant_fitness().forecast(&[9.0]).unwrap()[1].bands[2]);
    close(own.upper, common.upper, 1e-3);
}

/// Two dates in each group, whose counts follow the rates exactly, so that the whole Hessian is simple to write down.
#[test]
fn many_types_in_many_groups_match_the_whole_hessian() {
    const TYPES: usize = 150;
    let rng = &mut stream(3, 0);
    let rates: Vec<f64> = (0..TYPES).map(|index| (index % 7) as f64 / 5.0).collect();
    let (mut groups, mut hessian) = (Vec::new(), DMatrix::zeros(TYPES, TYPES));
    for group in 0..200 {
        // Two regions, which share only a tenth of the types.
        let is_here = |index: usize| index.is_multiple_of(10) || index / 75 == group % 2;
        let first = DVector::from_fn(TYPES, |index, _| {
            f64::from(is_here(index)) * rng.random_range(1.0..5.0f64).exp()
        });
        let last = DVector::from_fn(TYPES, |index, _| first[index] * rates[index].exp());
        let weights = first.zip_map(&last, |a, b| if a > 0.0 { a * b / (a + b) } else { 0.0 });
        hessian +=
            DMatrix::from_diagonal(&weights) - &weights * weights.transpose() / weights.sum();
        groups.push([first, last].map(|counts| counts.as_slice().to_vec()));
    }
    let model = fit(&grouped(&groups.iter().map(|rows| &rows[..]).collect::<Vec<_>>()), 0);
    let variances = hessian.remove_row(0).remove_column(0).try_inverse().unwrap().diagonal();
    for index in 1..TYPES {
        close(rate(&model, index), rates[index], 1e-6);
        close(error(&model, index) / variances[index - 1].sqrt(), 1.0, 3e-3);
    }
}

#[test]
fn a_chain_of_too_many_groups_is_refused() {
    const GROUPS: usize = MAX_COUPLINGS + 100;
    let records = (0..4 * GROUPS).map(|cell| Record {
        group: cell / 4,
        time: (cell % 2) as f64,
        type_index: cell / 4 + cell / 2 % 2,
        count: 10.0,
    });
    let counts = Counts::from_records(names(GROUPS + 1), names(GROUPS), records).unwrap();
    let message = FitnessModel::fit(&counts, &plain(0)).unwrap_err().to_string();
    assert!(message.contains("couplings"), "{message}");
}
