use crate::support::{Evo, close};

/// One generation from the first of four types, without selection.
fn offspring(evo: &Evo, mutation: &str) {
    let start = "kind = 'population'\ninitial = [1, 0, 0, 0]\ngenerations = 1\nfitness.constant = [1, 1, 1, 1]";
    evo.write("s.toml", format!("{start}\nmutation = {{ {mutation} }}"));
}

#[test]
fn each_named_mechanism_mutates_as_documented() {
    let evo = Evo::new();
    for (mutation, expected) in [
        ("'uniform', rate = 0.3", [0.7, 0.1, 0.1, 0.1]),
        ("'house-of-cards', rate = 0.4, mutants = [1, 0, 0, 3]", [0.7, 0.0, 0.0, 0.3]),
        ("'stepwise', rate = 0.2", [0.9, 0.1, 0.0, 0.0]),
        ("'stepwise', steps = [[2, 0.2]]", [0.8, 0.0, 0.2, 0.0]),
        ("'sparse', mutations = [[0, 3, 0.25]]", [0.75, 0.0, 0.0, 0.25]),
        ("'sites', rates = [0.5, 0.1]", [0.45, 0.05, 0.45, 0.05]),
        ("'classes', sites = 3, rate = 0.5", [0.125, 0.375, 0.375, 0.125]),
    ] {
        offspring(&evo, &format!("mechanism = {mutation}"));
        close(&evo.json("simulate s.toml")["frequencies"][1], expected, 1e-12);
    }
}

#[test]
fn a_wrong_mechanism_is_named() {
    let evo = Evo::new();
    for (mutation, word) in [
        ("rate = 0.1", "mechanism"),
        ("mechanism = 'uniform'", "`rate` is missing"),
        ("mechanism = 'uniform', rate = 2", "from 0 to 1"),
        ("mechanism = 'uniform', rate = 0.1, sites = 2", "`sites` does not apply"),
        ("mechanism = 'sites', rate = 0.1, sites = 3", "8 types"),
        ("mechanism = 'sites', rate = 0.1, sites = 64", "limit is 24"),
    ] {
        offspring(&evo, mutation);
        evo.refuses("simulate s.toml", &["s.toml", "mutation", word]);
    }
}

#[test]
fn saved_scenarios_open() {
    let evo = Evo::new();
    evo.saved("quasispecies-1.toml")
        .saved("nested-1.toml")
        .saved("gaussian-1.toml")
        .write("y.csv", "t,y\n4,1\n1,2\n2,\n");
    close(
        &evo.json("simulate quasispecies-1.toml")["equilibria"][1]["frequencies"][0],
        0.1541301689,
        1e-10,
    );
    let nested = evo.json("simulate nested-1.toml");
    close(&nested["weights"], [7.0 / 12.0, 5.0 / 12.0], 1e-12);
    close(&nested["log_evidence"], (63.0f64 / 400.0).ln(), 1e-12);
    let gaussian = evo.json("simulate gaussian-1.toml");
    close(&gaussian["means"], [[0.0], [1.0], [1.0], [1.0], [1.0]], 1e-12);
    close(
        &gaussian["covariances"],
        [1.0, 1.0, 1.5, 2.0, 7.0 / 6.0].map(|variance| [[variance]]),
        1e-12,
    );
}

#[test]
fn a_table_gives_a_landscape() {
    let evo = Evo::new();
    let sweep =
        evo.example("flattest.toml").example("two-peaks.csv").json("simulate flattest.toml");
    let share = |rate: usize, distance: usize| {
        sweep["equilibria"][rate]["ancestors"][distance].as_f64().unwrap()
    };
    assert!(share(0, 0) > 0.9 && share(29, 0) < 0.1 && share(29, 5) + share(29, 6) > 0.8);
    evo.write("two-peaks.csv", "genotype,fitness\n000000,2\n101,3\n");
    evo.refuses("simulate flattest.toml", &["line 3", "`101`", "6 digits"]);
}

#[test]
fn the_evolving_rate_follows_the_weather() {
    let evo = Evo::new();
    for file in ["evolving-rate.toml", "evolving-rate-particles.toml"] {
        let run =
            evo.example("weather.csv").example(file).json(&format!("simulate {file} --every 600"));
        close(&run["generations"], [600, 1200], 0.0);
        let rate = |index: usize| run["mean_rate"][index].as_f64().unwrap();
        assert!(rate(0) < 0.05 && rate(1) > 0.1, "{}", run["mean_rate"]);
    }
}

#[test]
fn the_best_rate_beats_both_contenders() {
    let evo = Evo::new();
    evo.example("weather.csv")
        .example("best-rate.toml")
        .example("rare-mutation.toml")
        .example("frequent-mutation.toml");
    let fit = evo.json("simulate best-rate.toml");
    let ranking = evo.json("compare rare-mutation.toml frequent-mutation.toml");
    assert!(fit["log_evidence"].as_f64() > ranking["ranking"][0]["log_evidence"].as_f64());
    assert!(
        fit["interval"][0].as_f64() > Some(0.01)
            && fit["rate"].as_f64() < fit["interval"][1].as_f64()
    );
    evo.refuses("compare best-rate.toml rare-mutation.toml", &["unfairly"]);
}

#[test]
fn forgetting_says_when_there_is_no_guarantee() {
    let evo = Evo::new();
    close(&evo.example("forgetting.toml").json("simulate forgetting.toml")["horizon"], 14, 0.0);
    evo.write(
        "game.toml",
        evo.read("forgetting.toml").replace("constant = [1, 1.2]", "payoff = [[1, 0], [0, 1]]"),
    );
    assert!(evo.text("simulate game.toml").contains("no guarantee"));
    assert!(evo.json("simulate game.toml")["bound"].is_null());
}

#[test]
fn the_last_ancestors_are_the_survivors() {
    let run = Evo::new().example("ancestry.toml").json("simulate ancestry.toml");
    close(&run["smoothed"][19], &run["filtered"][19], 1e-12);
    assert!(run["smoothed"][8][2].as_f64() > run["filtered"][8][2].as_f64());
}
