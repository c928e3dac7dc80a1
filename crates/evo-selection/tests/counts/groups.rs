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

fn pooled(groups: &[Vec<Vec<f64>>]) -> Model {
    let counts = grouped(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    Model::fit(&counts, &Options { group_rates: true, ..plain(0) }).unwrap()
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
    let [own, common] = [model, shared].map(|model| model.forecast(&[9.0]).unwrap()[1].bands[2]);
    close(own.upper, common.upper, 1e-3);
}
