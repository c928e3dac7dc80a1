//! The command: changed keys, sweeps, games of many players and of two populations, and diploids.

use serde_json::Value;

use crate::support::{Evo, close};

fn last(list: &Value) -> &Value {
    list.as_array().unwrap().last().unwrap()
}

#[test]
fn a_point_of_a_sweep_is_the_run_with_those_keys_set() {
    let evo = Evo::new();
    let sweep = "simulate public-goods.toml --sweep fitness.public_goods.multiplier=4:6:3 --sweep drift.size=30,20";
    let swept = evo.example("public-goods.toml").json(sweep);
    let one = evo.json(
        "simulate public-goods.toml --set fitness.public_goods.multiplier=6 --set drift.size=20",
    );
    close(&swept["outcomes"][0]["values"][4], &one["stationary"]["mean"][0], 1e-14);
    let csv = evo.text(&format!("{sweep} --outcome fixation --format csv"));
    assert!(csv.starts_with(
        "fitness.public_goods.multiplier,drift.size,fixation_defector in cooperator,"
    ));
    assert_eq!(csv.lines().count(), 7);
}

#[test]
fn every_kind_can_be_swept_and_drawn() {
    let evo = Evo::new();
    evo.example("nile.csv").example("weather.csv");
    for (file, sweep) in [
        ("hawk-dove.toml", "fitness.payoff[0][1]=4:8:3"),
        ("drift.toml", "drift.process=moran,wright-fisher --set generations=20"),
        ("host-parasite.toml", "duration=1:2:3 --sweep first.mutation=0:0.1:3"),
        ("quasispecies.toml", "mutation.rate=0.001:0.1:3:log"),
        ("kalman.toml", "initial.mean.0=0:1000:3"),
        ("moving-optimum.toml", "generations=2:10:5"),
        ("niches-merge.toml", "generations=2:10:5"),
        ("altruists.toml", "generations=2:10:5"),
        ("figure-1.toml", "adaptation.generations=2:10:5"),
        ("ancestry.toml", "generations=2:5:3"),
        ("forgetting.toml", "generations=2:5:3"),
    ] {
        let swept =
            evo.example(file).json(&format!("simulate {file} --sweep {sweep} --plot p.svg"));
        let responds = |outcome: &Value| {
            let values = &outcome["values"];
            values.as_array().unwrap().iter().all(Value::is_number) && values[0] != *last(values)
        };
        assert!(swept["outcomes"].as_array().unwrap().iter().any(responds), "{file}: {swept}");
    }
}

#[test]
fn a_point_that_fails_is_left_blank_and_a_wrong_key_is_refused() {
    let evo = Evo::new();
    let command = "simulate public-goods.toml --sweep mutation.rate=0:0.1:3";
    assert!(evo.example("public-goods.toml").notes(command).contains("mutation.rate = 0"));
    let values = &evo.json(command)["outcomes"][0]["values"];
    assert!(values[0].is_null() && values[1].is_number());
    evo.refuses("simulate public-goods.toml --sweep drift.sise=10:20", &["sise", "size"]);
    evo.refuses("simulate public-goods.toml --set initial[2]=1", &["`initial` is a list of 2"]);
    evo.refuses("simulate public-goods.toml --sweep drift.size=0:0.1:1", &["FROM:TO:POINTS"]);
    evo.refuses(&format!("{command} --outcome fixaton").replace("0:0.1", "0.1:0.2"), &["fixation"]);
}

#[test]
fn a_parameter_changes_every_formula_that_holds_it() {
    let evo = Evo::new();
    let scenario = "kind = 'population'\ngenerations = 1\n[parameters]\ns = 2\n[fitness]\n";
    evo.write(
        "s.toml",
        format!("{scenario}constant = ['= 10 + -s^2 / 2 * (1 + 1)', '= sqrt(s * s) - 1e-1 * 10']"),
    );
    close(&evo.json("simulate s.toml")["frequencies"][1][0], 6.0 / 7.0, 1e-14);
    close(
        &evo.json("simulate s.toml --sweep s=2,3")["outcomes"][0]["values"],
        [6.0 / 7.0, 1.0 / 3.0],
        1e-14,
    );
    evo.refuses("simulate s.toml --set parameters.t=1", &["parameters.t", "no formula uses it"]);
    evo.refuses(
        "simulate s.toml --set fitness.constant[0]==2s",
        &["fitness.constant[0]", "before `s`"],
    );
}

#[test]
fn diploids_settle_where_the_textbook_says() {
    let evo = Evo::new();
    let end = |file: &str| {
        last(&evo.example(file).json(&format!("simulate {file}"))["frequencies"])[1].clone()
    };
    close(&end("overdominance.toml"), 1.0 / 9.0, 1e-5);
    close(&end("mutation-selection-balance.toml"), 0.02, 1e-6);
    assert!(evo.text("simulate overdominance.toml").contains("A/S"));
    evo.refuses(
        "simulate overdominance.toml --set fitness.genotypes=[[1,2],[3,1]]",
        &["symmetric"],
    );
    evo.refuses(
        "simulate overdominance.toml --set drift.size=10 --set drift.process=moran",
        &["wright-fisher"],
    );
}

#[test]
fn games_of_groups_and_of_two_populations_give_their_rest_points_and_pictures() {
    let evo = Evo::new();
    let goods =
        evo.example("public-goods.toml").json("simulate public-goods.toml --report goods.html");
    let stabilities: Vec<_> =
        goods["rest_points"].as_array().unwrap().iter().map(|point| &point["stability"]).collect();
    assert_eq!(stabilities, ["unstable", "stable", "stable", "unstable"]);
    assert!(
        ["The gradient of selection", "Invasions when"]
            .iter()
            .all(|title| evo.read("goods.html").contains(title))
    );
    let chase =
        evo.example("host-parasite.toml").json("simulate host-parasite.toml --plot chase.svg");
    close(&last(&chase["rest_points"])["frequencies"], [[1.0 / 3.0, 2.0 / 3.0], [0.5, 0.5]], 1e-12);
    let hunt =
        evo.example("stag-hunt-pair.toml").json("simulate stag-hunt-pair.toml --report hunt.html");
    assert_eq!(hunt["fixation"].as_array().unwrap().len(), 8);
    assert!(evo.read("hunt.html").contains("Invasions when"));
}
