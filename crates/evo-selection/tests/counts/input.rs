use evo_selection::counts::{Backtest, MAX_TIMES};

use super::*;

const ROWS: [[f64; 2]; 2] = [[9.0, 1.0], [8.0, 2.0]];

#[track_caller]
fn refused<T: std::fmt::Debug>(result: evo_core::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "no {words:?} in {message:?}");
}

#[test]
fn bad_counts_are_named() {
    let new = |times: &[f64], rows: &[[f64; 2]]| Counts::from_rows(&["a", "b"], times, rows);
    refused(new(&[], &[]), "no counts");
    refused(new(&[0.0], &ROWS), "rows");
    refused(new(&[0.0, f64::NAN], &ROWS), "time");
    refused(new(&[0.0], &[[1.0, -2.0]]), "\"b\" is -2");
    refused(new(&[0.0], &[[f64::NAN, 1.0]]), "\"a\" is NaN");
    refused(Counts::from_rows(&["a", "a"], &[0.0, 1.0], &ROWS), "twice");
    let unknown = Record { group: 1, time: 0.0, type_index: 0, count: 1.0 };
    refused(Counts::from_records(names(1), names(1), [unknown].into_iter()), "group");
}

#[test]
fn a_table_too_large_to_fill_is_refused_before_it_is_made() {
    let records = (0..20_000).map(|index| Record {
        group: 0,
        time: index as f64,
        type_index: index,
        count: 1.0,
    });
    refused(Counts::from_records(names(20_000), names(1), records), "too many");
}

#[test]
fn problems_without_an_answer_are_named() {
    let (good, options) = (counts(&ROWS), Options::default());
    refused(FitnessModel::fit(&counts(&ROWS[..1]), &options), "single date");
    refused(FitnessModel::fit(&counts(&[[1.0, 0.0], [2.0, 0.0]]), &options), "one type");
    refused(FitnessModel::fit(&good, &plain(7)), "\"7\"");
    refused(
        FitnessModel::fit(&good, &Options { generation_time: f64::NAN, ..plain(0) }),
        "generation time",
    );
    refused(FitnessModel::fit(&good, &Options { group_rates: true, ..plain(0) }), "two groups");
    refused(
        FitnessModel::fit(&good, &Options { population_size: Some(0), ..plain(0) }),
        "population size",
    );
    refused(
        FitnessModel::fit(
            &good,
            &Options { population_size: Some(9), generation_time: 1e-9, ..plain(0) },
        ),
        "generations",
    );
    refused(Backtest::hold_out(&good, &options, 1.0), "too little");
    let model = fit(&good, 0);
    refused(model.forecast(&[]), "no times");
    refused(model.forecast(&vec![2.0; MAX_TIMES + 1]), "too many");
    let fitted = model.infer(&good).unwrap().remove(0);
    refused(model.residuals(&counts(&[[1.0; 3]]).series()[0], &fitted), "fitted cells");
    refused(model.forecast(&[f64::NAN]), "NaN");
    refused(model.frequencies(3, 0.0), "group");
    refused(model.infer(&counts(&[[1.0; 3]])), "no type \"2\"");
    refused(model.sample(0, 0), "individuals");
    refused(sweep(&[0.0; 2], 2, u64::MAX).simulate(&mut stream(0, 0)), "size of a sample");
    refused(Sweep::default().simulate(&mut stream(0, 0)), "no cells");
    refused(
        Sweep { initial: vec![1.0], ..sweep(&[0.0; 2], 2, 9) }.simulate(&mut stream(0, 0)),
        "expected 1",
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_model_reads_back_and_a_damaged_one_does_not() {
    let model = fit(&counts(&[[9.0, 1.0, 0.0], [8.0, 2.0, 4.0]]), 0);
    let saved = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<FitnessModel>(saved.clone()).unwrap(), model);
    for (key, value) in [
        ("/trajectories/0/types/1", serde_json::json!(9)),
        ("/trajectories/0/times", serde_json::json!([])),
        ("/trajectories/0/totals/0", serde_json::json!(-1)),
        ("/trajectories/0/group", serde_json::json!(1)),
        ("/types/1/rate", serde_json::Value::Null),
        ("/fit/dispersion", serde_json::json!(0.5)),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(key).unwrap() = value;
        assert!(serde_json::from_value::<FitnessModel>(damaged).is_err(), "{key}");
    }
}
