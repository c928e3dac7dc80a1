use serde_json::{Value, json};

use crate::support::{Evo, close};

const FIT: &str =
    "fit hierarchy pupils.csv --group school --columns score,absences:poisson --restarts 2";

fn pupils(rows: usize) -> Evo {
    let evo = Evo::new();
    evo.example("schools.json")
        .text(&format!("sample schools.json --rows {rows} --hidden -o pupils.csv"));
    evo
}

#[test]
fn a_fit_recovers_the_model_that_was_sampled() {
    let evo = pupils(2000);
    let fitted =
        evo.json(&format!("{FIT} --collectives 1..2 --types 2..3 -o model.json --report fit.html"));
    let truth: Value = serde_json::from_str(&evo.read("schools.json")).unwrap();
    close(&fitted["weights"], &truth["weights"], 0.12);
    close(&fitted["compositions"], &truth["compositions"], 0.05);
    close(&fitted["emissions"][0]["means"], &truth["emissions"][0]["means"], 1.0);
    close(&fitted["emissions"][1]["rates"], &truth["emissions"][1]["rates"], 0.4);
    let score = evo.json("score model.json pupils.csv");
    close(&score["log_likelihood"], &fitted["fit"]["log_likelihood"], 1e-7);
    assert_eq!(score["sequences"].as_array().unwrap().len(), 80);
}

#[test]
fn rows_may_come_in_any_order_and_keep_it() {
    let evo = pupils(100);
    let text = evo.read("pupils.csv");
    let lines: Vec<&str> = text.lines().collect();
    let source = |row: usize| row * 37 % 100;
    let shuffled =
        Vec::from_iter([lines[0]].into_iter().chain((0..100).map(|row| lines[1 + source(row)])));
    evo.write("shuffled.csv", shuffled.join("\n"));
    let [sorted, mixed] =
        ["pupils", "shuffled"].map(|name| evo.json(&format!("infer schools.json {name}.csv")));
    (0..100).for_each(|row| close(&mixed["shares"][row], &sorted["shares"][source(row)], 1e-12));

    let csv = evo.text("infer schools.json shuffled.csv --format csv");
    assert!(csv.lines().zip(shuffled).all(|(line, input)| line.starts_with(input)));
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        rows[0][5..],
        ["collective", "collective_0", "collective_1", "type", "type_0", "type_1", "type_2"]
    );
    assert!(rows[1..].iter().all(|row| row[1] == row[5]));
    assert!(rows[1..].iter().filter(|row| row[4] == row[8]).count() > 85);
}

#[test]
fn a_climb_keeps_what_is_frozen() {
    let fitted =
        pupils(200).json("fit hierarchy pupils.csv --init schools.json --freeze compositions");
    assert_eq!(fitted["compositions"], json!([[0.6, 0.3, 0.1], [0.1, 0.3, 0.6]]));
    assert_ne!(fitted["weights"], json!([0.6, 0.4]));
}

#[test]
fn mistakes_are_named() {
    let evo = pupils(50);
    evo.refuses("fit hierarchy pupils.csv", &["--group"]);
    evo.refuses("fit hierarchy pupils.csv --group score", &["one row"]);
    evo.refuses(&format!("{FIT} --collectives 3"), &["number of groups, which is 2"]);
    evo.refuses("sample schools.json --rows 3 --groups 4", &["--groups"]);
    evo.write("bad.csv", "school,score,absences\na,50,1\nb,50,2.5\na,60,3\n");
    evo.refuses("score schools.json bad.csv", &["line 3", "`absences`"]);
    evo.write("bad.json", evo.read("schools.json").replace("[0.6, 0.4]", "[1]"));
    evo.refuses("sample bad.json --rows 3", &["`compositions`", "collective"]);
}

#[test]
fn a_saved_model_still_opens() {
    let drawn =
        Evo::new().saved("hierarchy-1.json").json("sample hierarchy-1.json --rows 5 --groups 2");
    assert_eq!(drawn["school"], json!(["0", "0", "0", "1", "1"]));
}
