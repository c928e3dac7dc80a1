use serde_json::json;

use super::{STICKY, hmm, normal, with};
use crate::support::{Evo, close};

#[test]
fn the_saved_hmm_still_opens() {
    let evo = Evo::new();
    evo.saved("hmm-1.json")
        .write("x.csv", "site,date,level,alarms,sky\na,2024-01-01,0,NA,NA\na,2024-03-01,3,NA,NA\n");
    close(&evo.json("score hmm-1.json x.csv")["log_likelihood"], -4.1492962247, 1e-8);
    evo.text("sample hmm-1.json --rows 50 -o drawn.csv");
    assert_eq!(evo.json("fit hmm drawn.csv --init hmm-1.json --max-iter 1")["step"], "1 month");
}

#[test]
fn the_saved_mixture_still_opens_and_is_written_back_unchanged() {
    let evo = Evo::new();
    evo.saved("mixture-1.json").text("sample mixture-1.json --rows 200 -o x.csv");
    let saved: serde_json::Value = serde_json::from_str(&evo.read("mixture-1.json")).unwrap();
    let again = evo.json("fit mixture x.csv --init mixture-1.json --max-iter 0");
    assert_eq!([&again["weights"], &again["emissions"]], [&saved["weights"], &saved["emissions"]]);
}

#[test]
fn a_fault_in_a_model_is_named_by_its_key() {
    let symbols = |symbols| json!({"family": "categorical", "column": "x", "symbols": symbols, "probabilities": STICKY});
    for (pointer, value, words) in [
        ("/transitions/0/1", json!(0.2), &["`transitions`", "row 0"][..]),
        ("/initial", json!([1]), &["`initial`"]),
        ("/emissions/0/means/1/0", json!("three"), &["`emissions[0].means[1][0]`", "three"]),
        ("/emissions/0/covariances", json!([1, 1]), &["`emissions[0]`", "2 × 1"]),
        ("/emissions/0/covariances/0/0", json!(-1), &["`emissions[0]`", "-1"]),
        ("/emissions/0/columns", json!(["x", "y"]), &["`emissions[0]`", "`columns`"]),
        ("/emissions/0/family", json!("normal"), &["`emissions[0].family`", "gaussian"]),
        ("/emissions/0/family", json!("student-t"), &["`emissions[0]`", "degrees"]),
        ("/emissions/0", symbols(json!(["a"])), &["`symbols`"]),
        ("/emissions/0", symbols(json!(["a", "a"])), &["`a` twice"]),
        (
            "/emissions/0",
            json!({"family": "poisson", "column": "x", "rates": [1, 2, 3]}),
            &["`emissions`"],
        ),
        (
            "/emissions/0",
            json!({"family": "poisson", "column": "x", "rates": [1, 2], "shapes": []}),
            &["`shapes`"],
        ),
        ("/emissions", json!([normal([0.0; 2]), normal([0.0; 2])]), &["`x` is named twice"]),
        ("/emissions", json!([]), &["`emissions`"]),
    ] {
        let mut model = hmm(STICKY, normal([0.0, 3.0]));
        *model.pointer_mut(pointer).unwrap() = value;
        with(model, "x\n1\n").refuses("score m.json x.csv", words);
    }
}
