use serde_json::json;

use super::{STICKY, categorical, firsts, hmm, likelihood, normal, reference_hmm, table, with};
use crate::support::close;

#[test]
fn predicted_filtered_and_smoothed_are_three_things() {
    let evo = with(reference_hmm(), "y\n0\n1\n1\n");
    let posterior = evo.json("infer m.json x.csv");
    close(&firsts(&posterior["predicted"]), [0.5, 29.0 / 40.0, 327.0 / 620.0], 1e-12);
    close(&firsts(&posterior["filtered"]), [0.75, 29.0 / 62.0, 109.0 / 402.0], 1e-12);
    close(&firsts(&posterior["smoothed"]), [31.0 / 67.0, 58.0 / 201.0, 109.0 / 402.0], 1e-12);
    assert_eq!(posterior["path"], json!([1, 1, 1]));
    close(&posterior["path_log_probability"], 0.045f64.ln(), 1e-12);
    let csv = evo.text("infer m.json x.csv --probabilities filtered --format csv");
    assert!(csv.starts_with("y,state,filtered_0,filtered_1\n0,1,0.7"), "{csv}");
}

#[test]
fn one_plain_step_is_textbook_baum_welch() {
    let evo = with(reference_hmm(), "y\n0\n1\n1\n");
    let step = evo.json("fit hmm x.csv --init m.json --max-iter 1 --tol 0 --no-accelerate");
    close(&firsts(&step["transitions"]), [195.0 / 302.0, 15.0 / 251.0], 1e-12);
    assert_eq!(step["fit"]["converged"], false);
    assert_eq!(step["fit"]["stop"], "iteration-limit");
}

#[test]
fn a_type_comes_back_from_below_the_smallest_float() {
    let rolls = table("y", [0; 400].into_iter().chain([1; 800]));
    let evo = with(hmm([[1.0, 0.0], [0.0, 1.0]], categorical(STICKY)), rolls);
    close(&evo.json("score m.json x.csv")["log_likelihood"], -1006.0155969044, 1e-7);
    close(&evo.json("infer m.json x.csv")["smoothed"][0], [0, 1], 1e-9);
}

#[test]
fn interleaved_sequences_are_scored_one_by_one() {
    let model = hmm(STICKY, categorical([[0.9, 0.1], [0.2, 0.8]]));
    let evo = with(model, "id,y\np,0\nNA,1\nNA,1\np,0\nNA,1\n");
    let scores = &evo.json("score m.json x.csv --sequence id")["sequences"];
    assert_eq!([&scores[0]["name"], &scores[1]["name"]], ["p", "NA"]);
    close(&scores[0]["log_likelihood"], -0.9150415125, 1e-8);
    close(&scores[1]["log_likelihood"], -1.5389561499, 1e-8);
    evo.write("x.csv", "id,y\np,0\nq,1\n").refuses("fit hmm x.csv --sequence id", &["transition"]);
}

#[test]
fn a_state_that_is_never_left_keeps_its_row() {
    let evo = with(hmm([[0.5; 2]; 2], categorical([[1.0, 0.0], [0.0, 1.0]])), "y\n0\n0\n0\n1\n");
    let model = evo.json("fit hmm x.csv --init m.json");
    close(&model["transitions"], [[2.0 / 3.0, 1.0 / 3.0], [0.5, 0.5]], 1e-6);
}

#[test]
fn a_dead_state_is_reported_and_keeps_its_parameters() {
    let evo = with(hmm(STICKY, normal([0.0, 1000.0])), table("x", [-1, 0, 1, 0, -1, 1]));
    let model = evo.json("fit hmm x.csv --init m.json");
    close(likelihood(&model), -7.2972358749, 1e-6);
    close(&model["emissions"][0]["means"][1], [1000], 0.0);
    assert_eq!(model["fit"]["dead"], json!([1]));
    assert!(evo.text("fit hmm x.csv --init m.json").contains("Dead: state 1."));
}

#[test]
fn a_stationary_start_follows_the_fitted_transitions() {
    let evo = with(hmm(STICKY, normal([0.0, 3.0])), table("x", [0, 1, 0, -1, 0, 1, 3, 4, 2, 0, 1]));
    let model = evo.json("fit hmm x.csv --init m.json --initial stationary --freeze covariances");
    let [away, back] = [(0, 1), (1, 0)].map(|(i, j)| model["transitions"][i][j].as_f64().unwrap());
    close(&model["initial"][0], back / (away + back), 1e-9);
}

#[test]
fn errors_name_the_line_of_the_file_although_rows_were_sorted() {
    let counts = json!({"family": "poisson", "column": "n", "rates": [0, 0]});
    let evo = with(hmm(STICKY, counts), "t,n\n9,0\n7,2.5\n1,0\n2,0\n");
    evo.refuses("score m.json x.csv --time t", &["x.csv, line 3", "`n`", "2.5", "count"]);
    evo.write("x.csv", "t,n\n9,0\n7,2\n1,0\n2,0\n");
    evo.refuses("infer m.json x.csv --time t", &["x.csv, line 3", "`n` = `2`", "impossible"]);
}

#[test]
fn symbols_match_as_text_or_as_numbers_and_a_new_one_is_named() {
    let evo = with(reference_hmm(), "y\n0.0\n1.0\n1.0\n");
    close(&evo.json("score m.json x.csv")["log_likelihood"], (603.0f64 / 6400.0).ln(), 1e-12);
    evo.write("x.csv", "y\n0\n1\nzebra\n").refuses("infer m.json x.csv", &["line 4", "zebra"]);
}

#[test]
fn a_forecast_goes_on_from_the_last_row_or_from_the_start() {
    let evo = with(reference_hmm(), "month,y\n2023-11-30,0\n2023-12-31,1\n2024-01-31,1\n");
    let step = &evo.json("forecast m.json x.csv --horizon 2")["sequences"][0]["steps"][0];
    let first = 1567.0 / 4020.0;
    close(&step["states"][0], first, 1e-12);
    close(&step["columns"][0]["probabilities"][0], 0.25 + 0.5 * first, 1e-12);
    assert_eq!(step["time"], "2024-02-29");
    let steps = &evo.json("forecast m.json --horizon 2")["sequences"][0]["steps"];
    close(&steps[1]["states"], [0.55, 0.45], 1e-12);
}

#[test]
fn a_forecast_interval_holds_its_level() {
    let evo = with(hmm(STICKY, normal([5.0, 5.0])), "x\n1\n");
    let forecast = evo.json("forecast m.json x.csv --horizon 1 --level 0.5");
    let interval = &forecast["sequences"][0]["steps"][0]["columns"][0]["interval"];
    close(interval, [5.0 - 0.6744897502, 5.0 + 0.6744897502], 1e-8);
    evo.refuses("forecast m.json --horizon 0", &["--horizon"]);
}

#[test]
fn drawn_rows_fit_back_to_the_model_on_any_number_of_threads() {
    let evo = with(hmm(STICKY, normal([0.0, 3.0])), "");
    evo.text("sample m.json --rows 4000 --sequences 40 -o x.csv");
    let fit = "fit hmm x.csv --sequence sequence --states 2 --restarts 2 --format json";
    assert_eq!(evo.text(&format!("{fit} --threads 1")), evo.text(&format!("{fit} --threads 2")));
    let model: serde_json::Value = serde_json::from_str(&evo.text(fit)).unwrap();
    close(&model["transitions"], STICKY, 0.03);
}

#[test]
fn each_drawn_sequence_starts_afresh() {
    let mut model = hmm([[0.0, 1.0], [0.0, 1.0]], normal([0.0, 3.0]));
    model["initial"] = json!([1, 0]);
    let drawn = with(model, "").json("sample m.json --rows 5 --sequences 2 --hidden");
    assert_eq!(drawn["sequence"], json!(["s1", "s1", "s1", "s2", "s2"]));
    assert_eq!(drawn["state"], json!([0, 1, 1, 0, 1]));
}

#[test]
fn drawn_paths_follow_the_posterior() {
    let posterior = with(reference_hmm(), "y\n0\n1\n1\n").json("infer m.json x.csv --paths 2000");
    let paths = posterior["sampled_paths"].as_array().unwrap();
    let likeliest = paths.iter().filter(|&path| *path == json!([1, 1, 1])).count();
    close(&json!(likeliest as f64 / 2000.0), 32.0 / 67.0, 0.04);
}
