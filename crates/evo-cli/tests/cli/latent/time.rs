use serde_json::{Value, json};

use super::{STICKY, firsts, hmm, likelihood, normal, reference_hmm, table, with};
use crate::support::{Evo, close};

fn series(times: &str) -> Evo {
    let rows = times.split_whitespace().zip([0, 3, 1, 2].iter().cycle());
    with(hmm(STICKY, normal([0.0, 3.0])), table("t,x", rows.map(|(t, x)| format!("{t},{x}"))))
}

/// The step that a fit remembers, the step of the last row, and the next time.
#[track_caller]
fn spacing(times: &str) -> Value {
    let evo = series(times);
    let model = evo.json("fit hmm x.csv --time t --init m.json --max-iter 0 -o f.json");
    let posterior = evo.json("infer f.json x.csv");
    let last = posterior["steps"].as_array().and_then(|steps| steps.last().cloned());
    let forecast = evo.json("forecast f.json x.csv --horizon 1");
    json!([model["step"], last, forecast["sequences"][0]["steps"][0]["time"]])
}

#[test]
fn a_missing_value_and_a_gap_both_take_a_step() {
    let evo = with(hmm(STICKY, normal([0.0, 3.0])), "t,x\n40,3\n10,0\n20,0\n");
    close(&evo.json("score m.json x.csv --time t")["log_likelihood"], -5.2136423347, 1e-8);
    evo.write("x.csv", "x\n0\n0\nNA\n3\n");
    close(&evo.json("score m.json x.csv")["log_likelihood"], -5.2136423347, 1e-8);
}

#[test]
fn dates_order_the_steps_and_results_keep_the_order_of_the_file() {
    let evo =
        with(reference_hmm(), "day,y,state\n2024-03-09,1,a\n2024-03-02,1,b\n2024-03-01,0,c\n");
    close(&evo.json("score m.json x.csv")["log_likelihood"], (603.0f64 / 6400.0).ln(), 1e-12);
    let filtered = firsts(&evo.json("infer m.json x.csv")["filtered"]);
    close(&filtered, [109.0 / 402.0, 29.0 / 62.0, 0.75], 1e-12);
    close(&evo.json("infer m.json x.csv --time none")["filtered"][0][0], 0.25, 1e-12);
    let csv = evo.text("infer m.json x.csv --format csv");
    let start = "day,y,state,state_2,smoothed_0,smoothed_1\n2024-03-09,1,a,1,0.2711";
    assert!(csv.starts_with(start), "{csv}");
}

#[test]
fn years_that_run_backwards_are_pointed_out() {
    let evo = series("2024 2023 2022 2021 2020");
    assert!(evo.text("score m.json x.csv").contains("`t` runs backwards"));
    let notes = evo.run("score m.json x.csv --format json").stderr;
    assert!(String::from_utf8_lossy(&notes).contains("--time t"));
    assert!(!evo.text("score m.json x.csv --time t").contains("backwards"));
}

#[test]
fn numbers_keep_to_a_step_despite_rounding() {
    assert_eq!(spacing("0.1 0.2 0.3 0.6"), json!([0.1, 5, "0.7"]));
    assert_eq!(spacing("0 0.033 0.067 0.1 0.2")[1], 6);
}

#[test]
fn months_quarters_and_years_are_regular() {
    assert_eq!(spacing("2023-12-01 2024-01-01 2024-03-01"), json!(["1 month", 3, "2024-04-01"]));
    assert_eq!(spacing("2023-06-30 2023-09-30 2024-03-31"), json!(["1 quarter", 3, "2024-06-30"]));
    assert_eq!(spacing("2019-07-01 2020-07-01 2023-07-01"), json!(["1 year", 4, "2024-07-01"]));
    assert_eq!(spacing("2023-11 2023-12 2024-01 2024-03"), json!(["1 month", 4, "2024-04-01"]));
    let last_trading_days = "2024-01-31 2024-02-29 2024-03-28 2024-04-30 2024-06-28";
    assert_eq!(spacing(last_trading_days), json!(["1 month", 5, "2024-07-28"]));
}

#[test]
fn weeks_and_hours_are_regular() {
    let four_weekly = "2024-01-28 2024-02-25 2024-03-24 2024-04-21";
    assert_eq!(spacing(four_weekly), json!(["4 weeks", null, "2024-05-19"]));
    let jittered =
        "2024-01-01T00:00:00 2024-01-01T00:05:02 2024-01-01T00:09:59 2024-01-01T00:15:01";
    assert_eq!(spacing(jittered)[0], "5 minutes");
    let hours = "2024-01-01T22:00 2024-01-01T23:00 2024-01-02T02:00";
    assert_eq!(spacing(hours), json!(["1 hour", 4, "2024-01-02T03:00:00"]));
}

#[test]
fn weekends_are_no_gaps_in_business_days() {
    let days = "2024-03-01 2024-03-04 2024-03-05 2024-03-07 2024-03-08 2024-03-11 2024-03-15";
    assert_eq!(spacing(days), json!(["1 weekday", 10, "2024-03-18"]));
    assert_eq!(series(days).json("infer m.json x.csv --time t --step day")["steps"][6], 14);
    assert_eq!(spacing("2024-02-29 2024-03-01 2024-03-04"), json!(["1 day", 4, "2024-03-05"]));
}

#[test]
fn spacing_without_a_regular_step_is_refused() {
    let score = "score m.json x.csv --time t";
    series("0 1 2 3.5").refuses(score, &["line 5", "3.5", "--step"]);
    let stray: Vec<String> = (0..100).map(|hour| hour.to_string()).chain(["50.5".into()]).collect();
    series(&stray.join(" ")).refuses(score, &["50.5", "no regular step"]);
    series("0 1 1e15").refuses(score, &["line 4", "limit"]);
    series("0 1 2").refuses(&format!("{score} --step month"), &["1 month"]);
    assert_eq!(
        series("0 2 5").json("infer m.json x.csv --time t --step 1")["steps"],
        json!([0, 2, 5])
    );
}

#[test]
fn a_time_may_repeat_only_in_another_sequence() {
    let evo = with(reference_hmm(), "who,day,y\na,2024-03-01,0\nb,2024-03-01,1\n");
    evo.refuses("score m.json x.csv", &["line 3", "line 2", "--sequence"]);
    evo.refuses("score m.json x.csv --time day", &["repeats"]);
    close(&evo.json("score m.json x.csv --sequence who")["log_likelihood"], 0.25f64.ln(), 1e-12);
}

#[test]
fn an_empty_row_is_what_the_option_says() {
    let evo = with(hmm(STICKY, normal([0.0, 3.0])), "x\n0\n0\n\n\n3\n");
    evo.refuses("score m.json x.csv", &["line 4", "--empty-rows"]);
    assert_eq!(evo.json("infer m.json x.csv --empty-rows missing")["steps"], json!([0, 1, 4]));
    assert!(evo.json("infer m.json x.csv --empty-rows skip")["steps"].is_null());
}

#[test]
fn a_model_remembers_its_sequences_times_and_step() {
    let evo = with(reference_hmm(), "who,t,y\na,1,0\nb,1,1\na,2,0\nb,5,1\na,3,1\n");
    let fitted =
        evo.json("fit hmm x.csv --init m.json --sequence who --time t --max-iter 2 -o f.json");
    close(&evo.json("score f.json x.csv")["log_likelihood"], likelihood(&fitted), 1e-12);
    evo.write("new.csv", "who,t,y\nc,0,0\nc,2,1\n");
    assert_eq!(evo.json("infer f.json new.csv")["steps"], json!([0, 2]));
    evo.write("new.csv", "t,y\n0,0\n")
        .refuses("score f.json new.csv", &["`who`", "--sequence none"]);
    evo.text("score f.json new.csv --sequence none");
    evo.text("sample f.json --rows 5 -o drawn.csv");
    evo.text("score f.json drawn.csv");
}
