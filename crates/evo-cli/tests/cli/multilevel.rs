use serde_json::json;

use crate::support::{Evo, close};

const LEVELS: &str = r#"kind = "multilevel"
generations = 1
levels = [{ name = "group", types = ["g0", "g1"] }, { name = "individual", types = ["altruist", "selfish"] }]
"#;
const START: &str = "initial = [[3, 1], [1, 3]]\n";
const FITNESS: &str = "[fitness]\nconstant = [[4, 5], [1, 2]]\n";

fn scenario(parts: &[&str]) -> Evo {
    let evo = Evo::new();
    evo.write("s.toml", [LEVELS, &parts.concat()].concat());
    evo
}

#[test]
fn altruists_lose_in_each_group_and_win_overall() {
    let run = scenario(&[START, FITNESS]).json("simulate s.toml");
    close(&run["frequencies"][1], [[0.5, 5.0 / 24.0], [1.0 / 24.0, 0.25]], 1e-12);
    close(&run["log_evidence"], 3f64.ln(), 1e-12);
    close(&run["marginals"]["individual"][1], [13.0 / 24.0, 11.0 / 24.0], 1e-12);
    close(&run["compositions"]["individual"][1][1], [1.0 / 7.0, 6.0 / 7.0], 1e-12);
    close(&run["effective_fitness"]["group"], [[4.25, 1.75]], 1e-12);
    close(&run["price"]["selection"]["group"], [5.0 / 48.0], 1e-12);
    close(&run["price"]["selection"]["individual"], [-1.0 / 16.0], 1e-12);
    assert_eq!(run["fittest"], json!({ "group": "g0", "individual": "altruist" }));
}

#[test]
fn every_form_of_fitness_gives_the_same_table() {
    for fitness in [
        "[fitness]\nseries = [[[4, 5], [1, 2]]]",
        "[fitness]\npayoff = [[5.5, -0.5], [6.5, 0.5]]",
        "[fitness_of.\"individual, group\"]\nconstant = [[4, 1], [5, 2]]",
        "[fitness_of.group]\nconstant = [2, 1]\n[fitness]\nconstant = [[2, 2.5], [1, 2]]",
        "[fitness]\nrows = [[\"a\"]]\nemissions = [{ family = \"categorical\", column = \"y\", symbols = [\"a\", \"b\"], \
         probabilities = [[0.4, 0.6], [0.5, 0.5], [0.1, 0.9], [0.2, 0.8]] }]",
    ] {
        let run = scenario(&[START, fitness]).json("simulate s.toml");
        close(&run["frequencies"][1], [[0.5, 5.0 / 24.0], [1.0 / 24.0, 0.25]], 1e-12);
    }
}

#[test]
fn an_empty_group_has_no_composition_until_migrants_come() {
    let migration = "[mutation_of.group]\nmatrix = [[0.9, 0.1], [0, 1]]\n";
    let decay = "[mutation]\nmatrix = [[0.5, 0.5], [0, 1]]\n";
    let run = scenario(&["initial = [[1, 0], [0, 0]]\n", FITNESS, migration, decay])
        .json("simulate s.toml");
    assert_eq!(run["compositions"]["individual"][0], json!([[1.0, 0.0], null]));
    close(&run["frequencies"][1], [[0.45, 0.45], [0.05, 0.05]], 1e-12);
    close(&run["price"]["transmission"], [-0.5], 1e-12);
}

#[test]
fn the_price_terms_of_a_thinned_run_still_add_up() {
    let run = Evo::new().example("altruists.toml").json("simulate altruists.toml --every 2");
    assert_eq!(run["generations"], json!([0, 2, 3]));
    let share = |row: usize| run["marginals"]["individual"][row][0].as_f64().unwrap();
    close(&run["price"]["change"], [share(1) - share(0), share(2) - share(1)], 1e-12);
    assert!(share(2) > share(0));
}

#[test]
fn a_chain_stays_frozen_until_fitness_joins_its_ends() {
    let evo = Evo::new();
    let kept = evo.example("frozen-chain.toml").json("simulate frozen-chain.toml");
    assert_eq!(kept["graph"]["preserved"], true);
    assert_eq!(kept["frozen"][0]["equal_across"], json!([true, true]));
    assert_eq!(kept["frozen"][0]["constant_under_selection"], false);
    evo.write(
        "s.toml",
        evo.read("frozen-chain.toml").replace("deme, individual", "island, individual"),
    );
    let broken = evo.json("simulate s.toml");
    assert_eq!(broken["graph"], json!({ "preserved": false, "broken_in": 1 }));
    assert_eq!(broken["frozen"][0]["equal_across"], json!([true, false]));
}

#[test]
fn a_chain_of_fifty_levels_runs() {
    let level = |index: usize| {
        let composition = if index == 0 { "[0.5, 0.5]" } else { "[[0.99, 0.01], [0.01, 0.99]]" };
        format!(
            "[[levels]]\nname = \"l{index}\"\ntypes = [\"a\", \"b\"]\ncomposition = {composition}\n"
        )
    };
    let chain = format!(
        "kind = \"multilevel\"\ngenerations = 1\n{}",
        String::from_iter((0..50).map(level))
    );
    let evo = Evo::new();
    evo.write("s.toml", format!("{chain}[fitness_of.l49]\nconstant = [3, 1]"));
    close(
        &evo.json("simulate s.toml")["marginals"]["l0"][1][0],
        0.5 + 0.25 * 0.98f64.powi(49),
        1e-12,
    );
    evo.write("s.toml", format!("{chain}[fitness_of.\"l0,l49\"]\nconstant = [[3, 1], [1, 1]]"));
    evo.refuses("simulate s.toml", &["does not preserve", "`l49`", "`l0`"]);
}

#[test]
fn a_transition_pays_in_a_varying_environment_and_not_in_a_steady_one() {
    let evo = Evo::new();
    for (file, factor, favoured) in [
        ("transition-varying.toml", (4.0f64 / 3.0).powi(6), true),
        ("transition-steady.toml", 2.0 / (1.5f64.powi(12) + 0.5f64.powi(12)), false),
    ] {
        let run = evo.example(file).json(&format!("simulate {file}"));
        close(&run["transition"]["log_bayes_factor"][12], factor.ln(), 1e-12);
        close(&run["marginals"]["structure"][12][1], factor / (1.0 + factor), 1e-12);
        assert_eq!(run["transition"]["favoured"], favoured);
        evo.write("s.toml", evo.read(file).replace("groups =", "# groups ="));
        let found = &evo.json("simulate s.toml")["transition"]["groups"];
        assert_eq!(found.as_array().unwrap().len(), usize::from(favoured));
    }
}

#[test]
fn compare_gives_a_structure_its_posterior_probability() {
    let evo = Evo::new();
    let grouped = evo.example("transition-varying.toml").read("transition-varying.toml");
    evo.write("grouped.toml", grouped.replace("share = 0.5", "share = 1"));
    evo.write("free.toml", grouped.replace("share = 0.5", "share = 0"));
    let best = &evo.json("compare free.toml grouped.toml")["ranking"][0];
    assert_eq!(best["name"], "grouped");
    close(&best["probability"], 1.0 / (1.0 + 0.75f64.powi(6)), 1e-12);
}

#[test]
fn a_mistake_is_named_by_its_key_and_its_level() {
    let cases: [(&[&str], &[&str]); 9] = [
        (&["initial = [[3, 1], [1]]\n", FITNESS], &["`initial[1]`", "level `individual`"]),
        (&["initial = [[3, -1], [1, 1]]\n", FITNESS], &["`initial`", "-1"]),
        (&["[fitness]\nconstant = [4, 5, 1, 2]"], &["`fitness.constant`", "level `group`"]),
        (&["[fitness]\npayoff = [[1]]"], &["`fitness.payoff`", "level `individual`"]),
        (&["[fitness_of.grup]\nconstant = [1, 2]"], &["`grup`", "`group`"]),
        (
            &[FITNESS, "[mutation_of.group]\nmatrix = [[1]]"],
            &["`mutation_of.group`", "level `group`"],
        ),
        (&[FITNESS, "[transition]"], &["`transition`", "one level"]),
        (&["[fitness]\nconstant = [[0, 0], [0, 0]]"], &["dies out in generation 1"]),
        (&[], &["`fitness`", "missing"]),
    ];
    for (parts, words) in cases {
        scenario(parts).refuses("simulate s.toml", words);
    }
}

#[test]
fn a_table_past_the_limit_is_refused() {
    let level = |index| format!("[[levels]]\nname = \"l{index}\"\ntypes = [\"a\", \"b\"]\n");
    let levels = String::from_iter((0..40).map(level));
    let evo = Evo::new();
    evo.write("s.toml", format!("kind = \"multilevel\"\ngenerations = 1\n{levels}"));
    evo.refuses("simulate s.toml", &["cells are too many", "`composition`"]);
}

#[test]
fn saved_scenarios_still_run() {
    let evo = Evo::new();
    for file in ["multilevel-1.toml", "multilevel-factored-1.toml", "multilevel-transition-1.toml"]
    {
        let run = evo.saved(file).json(&format!("simulate {file} --plot run.svg"));
        assert!(run["log_evidence"].is_f64() && evo.read("run.svg").contains("<svg"), "{file}");
    }
}

#[test]
fn the_demo_finds_no_difference() {
    let demos = Evo::new().json("demo");
    let demo = demos.as_array().unwrap().iter().find(|demo| demo["topic"] == "multilevel");
    close(&demo.unwrap()["difference"], 0.0, 1e-14);
}
