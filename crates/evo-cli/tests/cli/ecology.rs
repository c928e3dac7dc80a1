//! The command: ecology.

use crate::support::{Evo, close};

/// The saved scenario, with one piece of text replaced.
fn edited(old: &str, new: &str) -> Evo {
    let evo = Evo::new();
    let text = evo.saved("ecology-1.toml").read("ecology-1.toml");
    assert!(text.contains(old));
    evo.write("s.toml", text.replacen(old, new, 1));
    evo
}

#[test]
fn the_saved_scenario_opens_and_takes_a_gradient_step() {
    let evo = Evo::new();
    let result = evo.saved("ecology-1.toml").json("simulate ecology-1.toml");
    close(&result["emissions"][1][0]["means"], [[-1.067891947], [1.179127910]], 1e-9);
    close(&result["abundances"][1][0], 0.4004945246, 1e-10);
    assert!(result["end"]["invasion_fitness"][0].as_f64().unwrap() > 1.0);
    assert_eq!(evo.text("simulate ecology-1.toml --format csv").lines().count(), 5);
}

#[test]
fn niches_separate_only_past_the_threshold() {
    for (file, end) in [("niches-separate.toml", 1.998651346), ("niches-merge.toml", 0.0)] {
        let result = Evo::new().example(file).json(&format!("simulate {file} --plot niches.svg"));
        close(&result["emissions"][100][0]["means"], [[-end], [end]], 1e-3);
    }
}

#[test]
fn figure_5_never_falls_and_ends_where_em_does() {
    let evo = Evo::new();
    let result = evo.example("figure-5.toml").json("simulate figure-5.toml --report page.html");
    let climb: Vec<f64> = serde_json::from_value(result["log_utilization"].clone()).unwrap();
    assert!(climb.windows(2).all(|pair| pair[1] >= pair[0] - 1e-12) && climb[600] > climb[0] + 1.0);
    let demos = evo.json("demo");
    let demo = demos.as_array().unwrap().iter().find(|demo| demo["topic"] == "ecology").unwrap();
    close(&demo["difference"], 0.0, 1e-8);
}

#[test]
fn extinction_and_collapse_are_reported() {
    let evo = edited("means = [[-1], [1]]", "means = [[-40], [1]]");
    close(&evo.json("simulate s.toml")["end"]["extinct"], [0], 0.0);
    assert!(
        String::from_utf8_lossy(&evo.run("simulate s.toml").stderr)
            .contains("extinct at the end: left")
    );

    let niches = r#"[{ family = "gaussian", columns = ["x"], covariance = "diag", means = [[0], [9]], covariances = [[1], [1]] }]"#;
    evo.write("s.toml", format!("kind = 'ecology'\ngenerations = 500\nrows = [[-1], [0], [1], [9]]\nemissions = {niches}"));
    close(&evo.json("simulate s.toml")["end"]["collapsed"], [1], 0.0);
}

#[test]
fn mistakes_name_their_key() {
    for (old, new, words) in [
        ("initial = [1, 1]", "initial = [1]", &["`initial`"][..]),
        ("rate = 0.2", "rate = -1", &["`rate`"]),
        ("\"gradient\"", "\"optimum\"", &["`rate`", "remove"]),
        ("[\"covariances\"]", "[\"width\"]", &["`freeze`", "covariances"]),
        ("[1, 1], [2", "['one', 1], [2", &["`rows`", "line 4", "`one`"]),
        ("weights =", "data = 'x.csv'\nweights =", &["`data`", "either"]),
    ] {
        edited(old, new).refuses("simulate s.toml", words);
    }
}
