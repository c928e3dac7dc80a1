use serde_json::{Value, json};

use super::{PAIRS, PAIRS_LIKELIHOOD, likelihood, notes, table, with_table};
use crate::support::{Evo, close};

/// The family and the columns of each block of a fit.
#[track_caller]
fn blocks(evo: &Evo, options: &str) -> Value {
    let model = evo.json(&format!("fit mixture x.csv --components 1 {options}"));
    let block =
        |block: &Value| json!([block["family"], block.get("columns").or(block.get("column"))]);
    model["emissions"].as_array().unwrap().iter().map(block).collect()
}

fn survey() -> Evo {
    let row = |i: usize| {
        let (a, b, n) = (1 + i * 7 % 11, 1 + i * i % 13, i * 5 % 7);
        format!(
            "{},{},{},{a}.5,{n},{b}.25,{}",
            37 * i % 101,
            i % 6 + 1,
            i / 6,
            ["no", "yes"][i % 2]
        )
    };
    with_table(table("patient_id,visit,subject,a,n,b,answer", (0..18).map(row)))
}

#[test]
fn identifiers_counters_and_text_are_no_measurements() {
    let evo = survey();
    assert_eq!(blocks(&evo, ""), json!([["gaussian", ["a", "n", "b"]]]));
    assert_eq!(blocks(&evo, "--exclude N"), json!([["gaussian", ["a", "b"]]]));
    assert!(notes(&evo, "fit mixture x.csv -k 1").contains("`patient_id`, `visit`, `subject`"));
    with_table(table("year", 1990..2020)).refuses("fit mixture x.csv", &["`year`", "--columns"]);
}

#[test]
fn a_clock_with_gaps_is_no_measurement() {
    let ticks = (0..30).filter(|&i| i != 9);
    let evo = with_table(table("t,x", ticks.map(|i| format!("{},{}.5", 60 * i, i * i % 13))));
    assert_eq!(blocks(&evo, ""), json!([["gaussian", ["x"]]]));
}

#[test]
fn suffixes_give_families_and_joint_columns_form_one_block() {
    let evo = survey();
    let expected = json!([["poisson", "n"], ["gaussian", ["a", "b"]], ["categorical", "answer"]]);
    assert_eq!(blocks(&evo, "--columns n:poisson,a,answer,b"), expected);
    let expected = json!([["student-t", ["a"]], ["gamma", "b"], ["categorical", "answer"]]);
    assert_eq!(blocks(&evo, "--columns a,b:gamma,answer --family student-t"), expected);
}

#[test]
fn wrong_columns_and_families_are_named() {
    let evo = survey();
    for (options, words) in [
        ("--columns answr", &["answr", "`answer`"][..]),
        ("--columns n:poison", &["poison", "`poisson`"]),
        ("--columns a,A", &["twice"]),
        ("--columns a,n --weights n", &["`n`", "--columns"]),
        ("--columns a:poisson", &["line 2", "`a`", "1.5"]),
        ("--columns n:beta", &["line 2", "`n`", "above 0"]),
        ("--columns answer --family gamma", &["line 2", "`no`"]),
    ] {
        evo.refuses(&format!("fit mixture x.csv -k 1 {options}"), words);
    }
}

#[test]
fn a_name_may_hold_a_comma_or_a_colon() {
    let evo = with_table("\"mass,kg\",t:0,n\n1.5,7,1\n2.5,3,0\n9,4,3\n4,4.5,1\n");
    let expected = json!([["gaussian", ["mass,kg", "t:0"]], ["poisson", "n"]]);
    assert_eq!(blocks(&evo, "--columns mass,kg,t:0,n:poisson"), expected);
}

#[test]
fn a_table_of_text_is_categorical_with_sorted_symbols() {
    let evo = with_table("name,base\nk,T\nl,A\nm,T\nn,NA\no,T\np,A\n");
    let blocks = &evo.json("fit hmm x.csv --states 1")["emissions"];
    assert_eq!([&blocks[0]["symbols"], &blocks[1]], [&json!(["A", "T"]), &Value::Null]);
    close(&blocks[0]["probabilities"], [[0.4, 0.6]], 1e-12);
}

#[test]
fn constant_and_dependent_columns_are_named_and_left_out() {
    let evo = with_table(table("same,x,twice", PAIRS.map(|x| format!("7,{x},{}", 2.0 * x + 1.0))));
    let fit = "fit mixture x.csv --components 2";
    close(likelihood(&evo.json(fit)), PAIRS_LIKELIHOOD, 1e-4);
    let notes = notes(&evo, fit);
    assert!(notes.contains("`same` is constant") && notes.contains("`twice` is a combination"));
    evo.refuses(&format!("{fit} --columns same"), &["`same`", "constant"]);
}

#[test]
fn too_few_rows_for_correlations_blame_no_column() {
    let evo = with_table("a,b,c\n1,5,2\n7,3,9\n2,8,4\n");
    evo.refuses("fit mixture x.csv -k 1", &["3 rows", "--covariance diag"]);
    assert_eq!(blocks(&evo, "--covariance diag"), json!([["gaussian", ["a", "b", "c"]]]));
}

/// Forty rows of two groups, with another column before them.
fn beside_levels(name: &str, cell: impl Fn(usize) -> String) -> Evo {
    let row = |row: usize| format!("{};{}\n", cell(row), 100 + row * 7 % 11 + 20 * (row % 2));
    let evo = Evo::new();
    evo.write("t.csv", format!("{name};level\n{}", String::from_iter((0..40).map(row))));
    evo
}

#[test]
fn a_clock_is_no_measurement_with_decimal_commas_or_a_missing_cell() {
    let tick = |row: usize| format!("{},{}", row / 2, row % 2 * 5);
    for evo in [
        beside_levels("t", tick),
        beside_levels("t", |row| if row == 1 { "NA".into() } else { tick(row) }),
    ] {
        assert!(evo.text("fit mixture t.csv -k 1").contains("Columns: level (gaussian)."));
    }
}

#[test]
fn symbols_that_are_taken_as_missing_are_counted() {
    let notes = |cells: [&'static str; 4]| {
        beside_levels("region", |row| cells[row % 4].into())
            .notes("fit mixture t.csv -k 1 --columns region")
    };
    assert!(
        notes(["EU", "NA", "AS", ""])
            .contains("10 categorical cells as missing, such as `NA` in column `region`")
    );
    assert_eq!(notes(["EU", "AF", "AS", ""]), "");
}

#[test]
fn a_wild_value_is_named_with_its_line() {
    let evo = beside_levels("mass", |row| if row == 7 { 9999 } else { row * row % 13 }.to_string());
    for verb in ["mixture", "hmm"] {
        let notes = evo.notes(&format!("fit {verb} t.csv -k 1"));
        assert!(
            notes.contains("`mass` has 1 value") && notes.contains("9999 on line 9"),
            "{notes}"
        );
        assert!(!notes.contains("`level` has"), "{notes}");
    }
    assert_eq!(evo.notes("fit mixture t.csv -k 1 --family student-t"), "");
}

#[test]
fn a_comma_that_may_be_a_decimal_mark_is_pointed_out() {
    let evo = Evo::new();
    evo.write("bare.csv", "3,05\n4,2\n5,75\n3,1\n6,25\n");
    evo.write("points.csv", "3.5,0.5\n4,2\n5,75\n3,1\n6,25\n");
    assert!(evo.notes("fit mixture bare.csv -k 1").contains("--decimal comma"));
    assert!(!evo.notes("fit mixture bare.csv -k 1 --decimal comma").contains("--decimal"));
    assert!(!evo.notes("fit mixture points.csv -k 1").contains("--decimal"));
}

#[test]
fn notes_on_many_columns_are_cut_short() {
    let (evo, constant) = (Evo::new(), ",7".repeat(30));
    evo.write(
        "t.csv",
        String::from_iter([1.5, 0.2, 4.1].map(|value| format!("{value}{constant}\n"))),
    );
    let notes = evo.notes("fit mixture t.csv -k 1");
    assert_eq!(notes.matches("is constant").count(), 6);
    assert!(notes.contains("24 more notes"), "{notes}");
}
