use proptest::prelude::*;

use super::*;

const LATE: [[f64; 3]; 3] = [[900.0, 100.0, 0.0], [850.0, 150.0, 0.0], [770.0, 200.0, 30.0]];

fn sides(model: &FitnessModel, index: usize) -> (bool, [bool; 2]) {
    let estimate = &model.types()[index];
    (estimate.rate.is_some(), estimate.interval.map(|end| end.is_some()))
}

#[test]
fn a_late_type_gets_a_lower_bound_and_disturbs_no_other() {
    let (with, without) = (fit(&counts(&LATE), 0), fit(&counts(&LATE.map(|[a, b, _]| [a, b])), 0));
    assert_eq!(sides(&with, 2), (false, [true, false]));
    assert_eq!(with.types()[1].interval, without.types()[1].interval);
    let with = with.with_constant_fitness();
    assert_eq!(with.ranking(), [2, 1, 0]);
    close(with.current_shares().unwrap()[2], 0.03, 1e-12);
}

#[test]
fn a_separated_reference_mirrors_the_bound() {
    let [from_common, from_late] = [0, 2].map(|reference| fit(&counts(&LATE), reference));
    assert_eq!([0, 1].map(|index| sides(&from_late, index)), [(false, [false, true]); 2]);
    close(
        from_late.types()[0].interval[1].unwrap(),
        -from_common.types()[2].interval[0].unwrap(),
        1e-5,
    );
}

#[test]
fn the_default_reference_is_not_a_separated_type() {
    let counts = counts(&[[90.0, 10.0, 0.0], [80.0, 20.0, 0.0], [70.0, 30.0, 5000.0]]);
    assert_eq!(FitnessModel::fit(&counts, &Options::default()).unwrap().reference(), "0");
}

#[test]
fn one_date_in_the_middle_is_enough() {
    let model = fit(&counts(&[[500.0, 0.0], [500.0, 7.0], [500.0, 0.0]]), 0);
    close(rate(&model, 1), 0.0, 1e-9);
}

#[test]
fn a_takeover_separates_two_classes_that_each_keep_their_rates() {
    let counts =
        counts(&[[60.0, 40.0, 0.0, 0.0], [30.0, 30.0, 10.0, 10.0], [0.0, 0.0, 20.0, 80.0]]);
    let (old, new) = (fit(&counts, 0), fit(&counts, 2));
    close(rate(&old, 1), 1.5f64.ln(), 1e-9);
    close(rate(&new, 3), 4f64.ln(), 1e-9);
    assert_eq!([sides(&old, 3), sides(&new, 1)], [(false, [true, false]), (false, [false, true])]);
    let forecast = old.clone().with_constant_fitness().forecast(&[3.0]).unwrap().remove(0);
    assert_eq!((forecast.types, forecast.vanished), (vec![2, 3], vec![0, 1]));
    close(forecast.bands[1].frequency, 16.0 / 17.0, 1e-9);
}

#[test]
fn last_in_one_group_and_first_in_another_is_finite() {
    let model = fit(&grouped(&[&[[100.0, 0.0], [100.0, 5.0]], &[[100.0, 5.0], [100.0, 0.0]]]), 0);
    close(rate(&model, 1), 0.0, 1e-9);
}

#[test]
fn groups_without_a_common_type_and_unseen_types_set_no_bound() {
    let first = [[90.0, 10.0, 0.0, 0.0, 0.0], [80.0, 20.0, 0.0, 0.0, 0.0]];
    let model =
        fit(&grouped(&[&first, &[[0.0, 0.0, 5.0, 5.0, 0.0], [0.0, 0.0, 2.0, 8.0, 0.0]]]), 0);
    assert_eq!([2, 3, 4].map(|index| sides(&model, index)), [(false, [false; 2]); 3]);
    close(
        model.with_constant_fitness().forecast(&[2.0]).unwrap()[1].bands[1].frequency,
        16.0 / 17.0,
        1e-9,
    );
}

fn sparse_groups() -> impl Strategy<Value = Vec<Vec<[f64; 4]>>> {
    let count = prop_oneof![6 => Just(0.0), 3 => (1..5u8).prop_map(f64::from), 1 => (5..30_000u16).prop_map(f64::from)];
    prop::collection::vec(prop::collection::vec(prop::array::uniform4(count), 2..11), 1..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, max_shrink_iters: 0, failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    /// The score equations hold at the supremum even where no finite rate attains it.
    #[test]
    fn sparse_counts_reach_the_supremum(groups in sparse_groups()) {
        prop_assume!(groups[0].iter().filter(|row| row[0] + row[1] > 0.0).count() > 1);
        let counts = grouped(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
        prop_assume!((0..4).filter(|&index| groups.iter().flatten().any(|row| row[index] > 0.0)).count() > 1);
        let model = FitnessModel::fit(&counts, &Options { reference: None, ..plain(0) }).unwrap();
        prop_assert!(model.summary().converged);
        let (fitted, mut scores) = (model.infer(&counts).unwrap(), [[0.0; 2]; 4]);
        for (series, fitted) in counts.series().iter().zip(&fitted) {
            for ((record, frequency), total) in series.records().zip(&fitted.frequencies).zip(series.totals().iter().cycle()) {
                scores[record.type_index][0] += record.count - total * frequency;
                scores[record.type_index][1] += (record.count - total * frequency) * record.time;
            }
        }
        scores.as_flattened().iter().for_each(|&score| close(score, 0.0, 1e-5));
        close(fitted.iter().map(|fitted| fitted.log_likelihood).sum(), model.summary().log_likelihood, 1e-5);
        let reference: usize = model.reference().parse().unwrap();
        for series in counts.series() {
            let seen = || series.records().filter(|record| record.count > 0.0);
            for anchor in seen().filter(|record| record.type_index == reference) {
                for other in seen().filter(|other| other.time != anchor.time) {
                    prop_assert!(model.types()[other.type_index].interval[usize::from(other.time < anchor.time)].is_some());
                }
            }
        }
        for forecast in model.forecast(&[12.0]).unwrap().iter().filter(|forecast| forecast.types.len() > 1) {
            prop_assert!(forecast.bands.iter().all(|band| band.lower <= band.frequency && band.frequency <= band.upper));
        }
    }
}
