use serde_json::json;

use super::{
    PAIRS, PAIRS_LIKELIHOOD, firsts, likelihood, mixture, normal, notes, table, with, with_table,
};
use crate::support::{Evo, close};

#[test]
fn a_missing_cell_is_marginalized() {
    let model = with_table("a,b\n1,2\n2,3\n3,5\n4,\n").json("fit mixture x.csv --columns a,b -k 1");
    close(&model["emissions"][0]["means"], [[2.5, 4.083333]], 1e-3);
    close(likelihood(&model), -6.043299, 1e-4);
}

#[test]
fn units_and_origin_change_nothing() {
    let cases =
        [("full", 1e-4, 0.0), ("diag", 1e8, 0.0), ("tied", 1.0, 1e9), ("spherical", 1.0, 0.0)];
    for (shape, scale, origin) in cases {
        let evo = with_table(table("x", PAIRS.map(|x| x * scale + origin)));
        let model = evo.json(&format!("fit mixture x.csv --components 2 --covariance {shape}"));
        close(likelihood(&model), PAIRS_LIKELIHOOD - 6.0 * f64::ln(scale), 1e-4);
        assert_eq!(model["emissions"][0]["covariance"], shape);
    }
}

#[test]
fn weights_equal_repeated_rows_and_are_remembered() {
    let evo = with_table("x,w\n1,1\n2,2\n3,1\n11,3\n12,2\n13,3\n99,0\n");
    let model = evo.json("fit mixture x.csv --weights w --components 2 -o m.json");
    close(likelihood(&model), -22.128410, 1e-4);
    close(&model["fit"]["bic"], 5.0 * 12f64.ln() + 2.0 * 22.128410, 1e-4);
    close(&evo.json("score m.json x.csv")["log_likelihood"], likelihood(&model), 1e-9);
    for weight in ["-1", "NA"] {
        evo.write("x.csv", format!("x,w\n1,1\n2,{weight}\n"));
        evo.refuses("score m.json x.csv", &["line 3", "`w`", weight]);
    }
}

#[test]
fn a_spike_never_wins_and_is_reported_when_forced() {
    let tied = (1..).zip([5, 20, 30, 20, 5]).flat_map(|(value, times)| vec![value; times]);
    let evo = with_table(table("x", tied));
    let model = evo.json("fit mixture x.csv --components 1..5 --restarts 8");
    assert_eq!(model["weights"], json!([1.0]));
    assert_eq!(model["fit"]["compared"].as_array().unwrap().len(), 5);
    let evo = with(mixture(normal([1.0, 8.0])), table("x", [1, 1, 1, 1, 7, 8, 9, 8]));
    assert!(notes(&evo, "fit mixture x.csv --init m.json").contains("component 0 is a spike"));
    let sound = evo.json("fit mixture x.csv --init m.json --prior 1");
    assert_eq!(sound["fit"]["spikes"], json!([]));
}

#[test]
fn a_starting_model_keeps_its_order_and_its_frozen_parameters() {
    let evo = with(mixture(normal([10.0, 0.0])), table("x", PAIRS));
    let model = evo.json("fit mixture x.csv --init m.json --freeze means,weights");
    close(&firsts(&model["emissions"][0]["means"]), [10, 0], 0.0);
    assert_eq!(model["fit"]["parameters"], 2);
    close(
        &firsts(&evo.json("fit mixture x.csv --init m.json")["emissions"][0]["means"]),
        [12, 2],
        1e-6,
    );
}

#[test]
fn options_that_contradict_the_starting_model_are_refused() {
    let evo = with(mixture(normal([0.0, 10.0])), "x,z\n1,1\n2,5\n11,2\n13,4\n");
    evo.text("fit mixture x.csv --init m.json --components 2 --columns X --covariance diag");
    for options in
        ["--components 3", "--columns z", "--family gamma", "--covariance tied", "--restarts 5"]
    {
        let option = options.split(' ').next().unwrap();
        evo.refuses(&format!("fit mixture x.csv --init m.json {options}"), &[option]);
    }
    evo.refuses("fit mixture x.csv --init m.json --freeze mean", &["`mean`", "means"]);
    evo.refuses("fit mixture x.csv --freeze means", &["--init"]);
    evo.refuses("fit hmm x.csv --init m.json", &["m.json", "`mixture`"]);
}

#[test]
fn impossible_sizes_are_refused() {
    let evo = with_table(table("x", PAIRS));
    evo.refuses("fit mixture x.csv --components 7", &["x.csv", "6 rows"]);
    for sizes in ["0", "5..2", "100000000", "two"] {
        evo.refuses(&format!("fit mixture x.csv --components {sizes}"), &["--components"]);
    }
}

#[test]
fn a_far_outlier_has_a_finite_score_and_an_owner() {
    let evo = with(mixture(normal([2.0, 12.0])), "name,x\nfar,1000\n");
    let expected = -0.5 * 988f64.powi(2) - 0.5 * std::f64::consts::TAU.ln() + 0.5f64.ln();
    close(&evo.json("score m.json x.csv")["log_likelihood"], expected, 1e-6);
    assert_eq!(evo.json("infer m.json x.csv"), json!({"shares": [[0.0, 1.0]], "component": [1]}));
    let csv = evo.text("infer m.json x.csv --format csv");
    assert_eq!(csv, "name,x,component,share_0,share_1\nfar,1000,1,0,1\n");
}

#[test]
fn every_step_of_a_mixture_has_the_same_forecast() {
    let evo = with(mixture(normal([2.0, 12.0])), "x\n2\n");
    let steps = &evo.json("forecast m.json x.csv --horizon 2")["sequences"][0]["steps"];
    for step in [0, 1] {
        close(&steps[step]["columns"][0]["mean"], 7, 1e-12);
    }
    evo.refuses("score m.json x.csv --time x", &["--time", "mixture"]);
}

#[test]
fn the_values_of_a_frequency_table_are_no_row_counter() {
    let evo = Evo::new();
    evo.write("x.csv", "deaths,days\n0,4\n1,3\n2,2\n3,1\n");
    let model = evo.json("fit mixture x.csv --weights days --family poisson -k 1");
    close(&model["emissions"][0]["rates"], [1.0], 1e-12);
}

#[test]
fn components_that_no_row_tells_apart_are_reported() {
    let evo = with(mixture(normal([0.0, 0.0])), table("x", [-1, 0, 1, 0, -1, 2]));
    assert_eq!(evo.json("fit mixture x.csv --init m.json")["fit"]["twins"], json!([1]));
    let notes = evo.run("fit mixture x.csv --init m.json").stderr;
    assert!(String::from_utf8_lossy(&notes).contains("component 1 is the same as another"));
}
