use insta::assert_snapshot;

use crate::support::{Evo, close};

/// Low bits differ between processors, and so may the number of steps to convergence.
fn steady(text: String) -> String {
    let line = |line: &str| line.split(" after ").next().unwrap().to_owned() + "\n";
    text.lines().map(line).collect()
}

#[test]
fn the_nile_for_people() {
    let evo = Evo::new();
    evo.example("nile.csv");
    let fit = "fit hmm nile.csv --states 1..2 --restarts 8 -o m.json --report fit.html";
    assert_snapshot!("fit_hmm", steady(evo.text(fit)));
    assert_snapshot!("infer_hmm", evo.text("infer m.json nile.csv --report infer.html"));
    assert_snapshot!("forecast", evo.text("forecast m.json nile.csv --horizon 2 --plot f.svg"));
    assert_snapshot!("score", evo.text("score m.json nile.csv"));
    let report = evo.read("fit.html");
    for title in ["The regimes", "BIC against size", "The climb", "Check of fit"] {
        assert!(report.contains(title), "{title}");
    }
}

#[test]
fn the_penguins_for_people() {
    let evo = Evo::new();
    evo.example("penguins.csv");
    let columns = "--columns bill_length_mm,flipper_length_mm,island";
    let fit = format!(
        "fit mixture penguins.csv {columns} -k 1..3 --restarts 8 -o m.json --report r.html"
    );
    assert_snapshot!("fit_mixture", steady(evo.text(&fit)));
    assert_snapshot!(
        "infer_mixture",
        evo.text("infer m.json penguins.csv --where island=Torgersen --where sex=NA")
    );
}

#[test]
fn every_family_has_a_picture() {
    let evo = Evo::new();
    evo.example("penguins.csv");
    for column in
        ["body_mass_g:gamma", "body_mass_g:poisson", "flipper_length_mm:poisson", "island"]
    {
        for kind in ["mixture", "hmm"] {
            evo.text(&format!(
                "fit {kind} penguins.csv --columns {column} -k 2 --restarts 1 --report r.html"
            ));
            assert!(evo.read("r.html").contains("Check of fit"));
        }
    }
}

#[test]
fn both_readings_of_each_demo_agree() {
    let evo = Evo::new();
    for (topic, finding) in [("hmm", "in 1899"), ("mixture", "0.423, 0.377, 0.200")] {
        let demo = evo.json(&format!("demo {topic}"));
        for reading in ["evolution", "inference"] {
            assert!(demo[reading].as_str().unwrap().contains(finding), "{demo}");
        }
        close(&demo["difference"], 0, 1e-9);
    }
}
