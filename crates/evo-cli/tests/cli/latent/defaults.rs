//! What a fit chooses when it is told nothing.

use serde_json::{Value, json};

use super::{STICKY, hmm, likelihood, mixture, normal, table, with, with_table};
use crate::support::close;

/// One column of a sample from a model.
fn drawn(model: Value, rows: usize) -> Vec<f64> {
    let sample = with(model, "").json(&format!("sample m.json --rows {rows}"));
    serde_json::from_value(sample["x"].clone()).unwrap()
}

fn regimes(rows: usize) -> Vec<f64> {
    drawn(hmm(STICKY, normal([50.0, 55.0])), rows)
}

#[test]
fn counts_are_poisson_only_where_that_is_enough() {
    let counts = |rates: [f64; 2]| {
        drawn(mixture(json!({"family": "poisson", "column": "x", "rates": rates})), 600)
    };
    let model = with_table(table("x", counts([3.0, 20.0]))).json("fit mixture x.csv");
    assert_eq!(
        [&model["emissions"][0]["family"], &model["fit"]["size"]],
        [&json!("poisson"), &json!(2)]
    );
    let geometric =
        (0..600).map(|row| (-4.0 * (f64::from(row * 77 % 600 + 1) / 601.0).ln()).floor());
    let model = with_table(table("x", geometric)).json("fit mixture x.csv");
    assert_eq!(
        [&model["emissions"][0]["family"], &model["fit"]["size"]],
        [&json!("negative-binomial"), &json!(1)]
    );
}

#[test]
fn the_shape_is_chosen_unless_a_size_is_given() {
    let evo = with_table(table("x", regimes(400)));
    let shape = |options: &str| {
        evo.json(&format!("fit hmm x.csv {options}"))["emissions"][0]["covariance"].clone()
    };
    assert_eq!(
        [shape(""), shape("-k 2"), shape("-k 2 --covariance auto")],
        ["tied", "full", "tied"]
    );
}

#[test]
fn a_gauge_at_its_ceiling_gets_a_mass() {
    let evo = with_table(table("x", regimes(600).into_iter().map(|value| value.min(55.0))));
    let text = evo.text("fit hmm x.csv");
    assert!(text.contains("with 2 states") && text.contains("gaussian+mass(55)"), "{text}");
}

#[test]
fn a_wild_value_is_missing_unless_it_is_kept() {
    let with_first = |first: &str| {
        with_table(table(
            "x",
            [first.to_string()].into_iter().chain(regimes(200).iter().map(f64::to_string)),
        ))
    };
    let (wild, missing) = (with_first("9999"), with_first("NA"));
    let expected = missing.json("fit hmm x.csv -k 2");
    close(likelihood(&wild.json("fit hmm x.csv -k 2")), likelihood(&expected), 1e-9);
    assert!(wild.notes("fit hmm x.csv -k 2").contains("9999 on line 2"));
    assert_eq!(wild.json("fit hmm x.csv -k 1 --keep-outliers")["fit"]["observations"], 201);
}

#[test]
fn subjects_are_sequences_and_months_are_not() {
    let values = regimes(120);
    for (header, is_sequence) in
        [("animal,step,x", true), ("bird,step,x", true), ("month,day,x", false)]
    {
        let rows = values
            .iter()
            .enumerate()
            .map(|(row, x)| format!("{},{},{x}", ["A", "B", "C", "D"][row / 30], row % 30 + 1));
        let evo = with_table(table(header, rows));
        assert_eq!(evo.json("fit hmm x.csv -k 2")["sequence"].is_string(), is_sequence, "{header}");
        assert!(evo.json("fit hmm x.csv -k 2 --sequence none")["sequence"].is_null());
    }
}

#[test]
fn weights_that_are_not_whole_are_ratios() {
    let fit = |scale: f64| {
        let rows = regimes(200)
            .into_iter()
            .enumerate()
            .map(|(row, x)| format!("{x},{}", scale * [1.1, 2.2][row % 2]));
        with_table(table("x,w", rows)).json("fit mixture x.csv --weights w")["fit"].clone()
    };
    let (small, large) = (fit(1e-4), fit(1234.5));
    close(&small["observations"], 180.0, 1e-9);
    close(&small["bic"], &large["bic"], 1e-6);
    assert_eq!(large["size"], 2);
}

#[test]
fn every_column_that_is_left_out_is_named() {
    let row = |(row, x): (usize, f64)| {
        format!(
            "{},{},{x},",
            5000 + row * 37 % 100 + row * 37 % 100 / 50 * 9000,
            ["u", "v"][row % 2]
        )
    };
    let evo =
        with_table(table("serial,site,x,remarks", regimes(100).into_iter().enumerate().map(row)));
    let notes = evo.notes("fit mixture x.csv -k 2");
    assert!(["`serial`", "`site`", "`remarks`"].iter().all(|name| notes.contains(name)), "{notes}");
}

#[test]
fn a_random_walk_ends_the_search_with_advice() {
    let walk = drawn(mixture(normal([0.0; 2])), 1500).into_iter().scan(0.0, |level, step| {
        *level += step;
        Some(*level)
    });
    let notes = with_table(table("x", walk)).notes("fit hmm x.csv --standard-errors never");
    assert!(notes.contains("trends or wanders") && notes.contains("--lags 1"), "{notes}");
}

#[test]
fn whole_weights_are_ratios_only_if_they_cannot_count_repeats() {
    let observations = |round: fn(f64) -> f64, weights: [u32; 2]| {
        let rows = regimes(200)
            .into_iter()
            .enumerate()
            .map(|(row, x)| format!("{},{}", round(x), weights[row % 2]));
        with_table(table("x,w", rows)).json("fit mixture x.csv --weights w -k 2")["fit"]["observations"].clone()
    };
    close(&observations(|x| x, [110, 220]), 180.0, 1e-9);
    close(&observations(|x| x, [1, 2]), 300.0, 0.0);
    close(&observations(f64::round, [110, 220]), 33_000.0, 0.0);
}

#[test]
fn an_angle_is_circular_if_its_name_and_its_range_say_so() {
    let family = |name: &str, scale: f64| {
        let turns = (0..200).map(|row| scale * (f64::from(row * 77 % 200) / 100.0 - 0.995));
        with_table(table(name, turns)).json("fit mixture x.csv -k 1")["emissions"][0]["family"]
            .clone()
    };
    let found = [
        family("turn_angle", 3.1),
        family("return", 3.1),
        family("angle", 1.0),
        family("angle", 170.0),
    ];
    assert_eq!(found, ["von-mises", "gaussian", "gaussian", "gaussian"]);
}

#[test]
fn one_skewed_population_is_one_type() {
    let logs = drawn(mixture(normal([0.0; 2])), 1500);
    let row = |z: &[f64]| {
        let (mass, brain) = (z[0].exp(), (0.8 * z[0] + 0.6 * z[1]).exp());
        format!("{mass},{},{brain}\n", 0.6 * z[0] + 0.8 * z[2])
    };
    let evo =
        with_table(format!("mass,speed,brain\n{}", String::from_iter(logs.chunks(3).map(row))));
    let model = evo.json("fit mixture x.csv -o m.json");
    assert_eq!(model["weights"], json!([1.0]));
    assert_eq!(model["emissions"][0]["logs"], json!([true, false, true]));
    let covariance = model["emissions"][0]["covariances"][0][0][2].as_f64().unwrap();
    assert!((covariance - 0.8).abs() < 0.15, "{covariance}");
    let named = "fit mixture x.csv -k 1 --columns mass:lognormal,speed,brain:lognormal";
    for other in [evo.json(named)["fit"].clone(), evo.json("score m.json x.csv")] {
        let [ours, theirs] =
            [&model["fit"], &other].map(|fit| fit["log_likelihood"].as_f64().unwrap());
        assert!((ours - theirs).abs() < 1e-6, "{ours} against {theirs}");
    }
    assert!(evo.notes("fit mixture x.csv").contains("fitted `mass:lognormal`, `brain:lognormal`"));
    for settled in ["--family gaussian", "-k 1..4"] {
        let command = format!("fit mixture x.csv {settled}");
        assert_eq!(evo.json(&command)["emissions"][0]["family"], "gaussian");
        assert!(evo.notes(&command).contains("may only describe skew"));
    }
}

#[test]
fn waits_with_a_few_zeros_are_gamma_in_any_unit() {
    let noise = drawn(mixture(normal([0.0; 2])), 1200);
    for unit in [1e-30, 1.0, 1e30] {
        let waits = noise.chunks(2).map(|z| unit * (z[0] * z[0] + z[1] * z[1]));
        let model = with_table(table("x", waits.chain([0.0; 5]))).json("fit mixture x.csv");
        let block = &model["emissions"][0];
        assert_eq!(
            [&model["weights"], &block["family"], &block["mass_at"]],
            [&json!([1.0]), &json!("gamma"), &json!(0.0)]
        );
    }
}

#[test]
fn a_lognormal_of_one_column_may_be_written_as_two_lists() {
    let evo = with_table("x\n2\n");
    let score = |block: serde_json::Value| {
        evo.write(
            "m.json",
            json!({"kind": "mixture", "weights": [1], "emissions": [block]}).to_string(),
        );
        evo.json("score m.json x.csv")["log_likelihood"].as_f64().unwrap()
    };
    let expected = -(2f64.ln() - 1.0).powi(2) / 8.0 - (4.0 * std::f64::consts::TAU.sqrt()).ln();
    for block in [
        json!({"family": "lognormal", "column": "x", "log_means": [1], "log_variances": [4]}),
        json!({"family": "lognormal", "columns": ["x"], "means": [[1]], "covariances": [[[4]]]}),
    ] {
        assert!((score(block) - expected).abs() < 1e-12);
    }
}

#[test]
fn real_groups_are_not_taken_for_skew() {
    let groups = drawn(mixture(normal([0.0; 2])), 300)
        .into_iter()
        .zip([5.0, 5.0, 5.0, 20.0, 20.0, 60.0].iter().cycle());
    let evo = with_table(table("x", groups.map(|(noise, mean)| mean + noise)));
    assert!(
        evo.text("fit mixture x.csv").contains("3 components")
            && !evo.notes("fit mixture x.csv").contains("lognormal")
    );
}
