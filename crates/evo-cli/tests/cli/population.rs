use crate::support::{Evo, close};

fn scenario(text: &str) -> Evo {
    let evo = Evo::new();
    evo.write("s.toml", format!("kind = \"population\"\n{text}"));
    evo
}

const COINS: &str = r#"emissions = [
    { family = "categorical", column = "y", symbols = ["0", "1"], probabilities = [[0.99, 0.01], [0.5, 0.5]] },
]"#;

#[test]
fn one_generation_is_bayes_rule() {
    let evo =
        scenario("initial = [3, 2, 1]\ngenerations = 1\n[fitness]\nconstant = [0.2, 0.5, 0.8]");
    let run = evo.json("simulate s.toml");
    close(&run["frequencies"], [[0.5, 1.0 / 3.0, 1.0 / 6.0], [0.25, 5.0 / 12.0, 1.0 / 3.0]], 1e-12);
    close(&run["log_mean_fitness"], [0.4f64.ln()], 1e-12);
    close(&run["log_evidence"], 0.4f64.ln(), 1e-12);
}

#[test]
fn rows_that_share_a_generation_multiply() {
    let evo = scenario(&format!("[fitness]\ndata = \"y.csv\"\ngeneration = \"year\"\n{COINS}"));
    evo.write("y.csv", "year,y\n2002,1\n2001,0\n2001,0\n2001,1\n2001,0\n");
    let run = evo.json("simulate s.toml");
    close(&run["times"], [0, 1, 2], 0.0);
    close(&run["frequencies"][1][0], 970_299.0 / 7_220_299.0, 1e-12);
    let inline =
        scenario(&format!("[fitness]\nrows = [[0], [0], [\"NA\"], [0], [1], [1]]\n{COINS}"));
    close(&inline.json("simulate s.toml")["log_evidence"], &run["log_evidence"], 1e-12);
}

#[test]
fn thinning_keeps_the_last_generation_and_the_evidence() {
    for dynamics in [
        "generations = 25",
        "time = \"continuous\"\nduration = 2\nintervals = 25",
        "generations = 25\n[drift]\nsize = 30",
    ] {
        let evo = scenario(&format!("{dynamics}\n[fitness]\npayoff = [[1, 4], [2, 1]]"));
        let (whole, thinned) =
            (evo.json("simulate s.toml"), evo.json("simulate s.toml --every 10"));
        close(&thinned["frequencies"], [0, 10, 20, 25].map(|row| &whole["frequencies"][row]), 0.0);
        close(&thinned["log_evidence"], &whole["log_evidence"], 1e-12);
        let csv = evo.text("simulate s.toml --every 10 --format csv");
        assert_eq!(csv, evo.text("simulate s.toml --every 10 --format csv --plot s.svg"));
        let last: Vec<&str> = csv.lines().nth(4).unwrap().split(',').collect();
        assert_eq!(last.len(), csv.lines().next().unwrap().split(',').count());
        close(&whole["frequencies"][25][0], last[1].parse::<f64>().unwrap(), 0.0);
    }
}

#[test]
fn the_examples_do_what_they_say() {
    let evo = Evo::new();
    let run = |name: &str| {
        evo.example(name).text(&format!("simulate {name} --report r.html"));
        evo.json(&format!("simulate {name}"))
    };
    let hawks = run("hawk-dove.toml");
    close(&hawks["frequencies"][80][0], 2.0 / 3.0, 1e-3);
    assert_eq!(hawks["rest_points"][2]["ess"], true);
    let cycle = run("rock-paper-scissors.toml");
    let last = cycle["frequencies"][1000].as_array().unwrap();
    close(&last.iter().filter_map(|share| share.as_f64()).product::<f64>().into(), 0.014, 1e-10);
    assert_eq!(cycle["rest_points"][3]["stability"], "neutral");
    let dilemma = run("prisoners-dilemma.toml");
    close(&dilemma["fixation"][1]["probability"], 8.43353e-67, 1e-72);
    close(&dilemma["drift"]["fixed"], [0, 1000], 10.0);
    close(&run("fluctuating-environment.toml")["frequencies"][24][2], 0.72, 0.01);
    let drift = run("drift.toml");
    close(&drift["fixation"][0]["probability"], 0.094, 0.001);
    close(&drift["drift"]["fixed"][1], 94, 30.0);
}

#[test]
fn the_threads_change_no_byte_and_the_seed_does() {
    for process in ["wright-fisher", "moran"] {
        let drift = format!("[drift]\nsize = 20\nreplicates = 600\nprocess = \"{process}\"");
        let evo =
            scenario(&format!("generations = 5\n[fitness]\nconstant = [1, 1.1, 0.9]\n{drift}"));
        let run = |options: &str| evo.text(&format!("simulate s.toml --format json {options}"));
        assert_eq!(run("--threads 1"), run("--threads 3"));
        assert_ne!(run("--seed 1"), run("--seed 2"));
    }
}

#[test]
fn a_saved_scenario_opens() {
    let run = Evo::new().saved("population-1.toml").json("simulate population-1.toml");
    close(&run["stationary"]["mean"], [0.5, 0.5], 1e-12);
    close(&run["rare_mutation"], [0.5, 0.5], 1e-12);
}

#[test]
fn a_mistake_is_named_by_its_key() {
    let constant = "[fitness]\nconstant = [1, 2]";
    for (text, words) in [
        (format!("generatoins = 5\n{constant}"), ["generatoins", "s.toml"]),
        (constant.into(), ["`generations`", "missing"]),
        (format!("generations = 1000000000000\n{constant}"), ["`generations`", "limit"]),
        (format!("generations = 1000000000\n{constant}"), ["the limit is", "--every"]),
        (format!("generations = 1\ninitial = [1, -1]\n{constant}"), ["`initial`", "-1"]),
        (format!("generations = 1\ninitial = [1, 1, 1]\n{constant}"), ["`initial`", "2 types"]),
        (format!("generations = 1\ntypes = [\"a\", \"a\"]\n{constant}"), ["`types`", "twice"]),
        (format!("duration = 1\n{constant}"), ["`duration`", "continuous"]),
        (format!("time = \"continuous\"\nduration = 1e30\n{constant}"), ["`duration`", "at most"]),
        (format!("generations = 1\n{constant}\npayoff = [[1]]"), ["`fitness`", "exactly one"]),
        (
            format!("generations = 1\n{constant}\n[drift]\nsize = 0"),
            ["`drift.size`", "individuals"],
        ),
        (
            format!("generations = 1\n{constant}\n[drift]\nsize = 5\nstationary = true"),
            ["`drift.stationary`", "reducible"],
        ),
        (
            "generations = 1\n[fitness]\npayoff = [[1, 2], [3]]".into(),
            ["`fitness.payoff`", "length"],
        ),
        (
            "generations = 1\n[fitness]\npayoff = [[-9, 2], [3, 1]]".into(),
            ["`fitness.payoff`", "intensity"],
        ),
        ("[fitness]\nseries = [[1, 2], [1, -2]]".into(), ["`fitness.series[1]`", "-2"]),
        (
            "generations = 3\n[fitness]\nseries = [[1, 2]]".into(),
            ["`generations`", "fitness.series"],
        ),
        ("[fitness]\nseries = [[1, 0], [1, 1], [0, 1]]".into(), ["dies out", "generation 3"]),
    ] {
        scenario(&text).refuses("simulate s.toml --format json", &words);
    }
}

#[test]
fn the_demo_agrees_with_bayes_rule() {
    let text = Evo::new().text("demo selection");
    let line = text.lines().rfind(|line| line.trim_start().starts_with("wet-adapted")).unwrap();
    let cells: Vec<&str> = line.split_whitespace().collect();
    let weights = [0.2f64, 0.5, 0.8].map(|wet| wet.powi(9) * (1.0 - wet).powi(3));
    let posterior = format!("{:.10}", weights[2] / weights.iter().sum::<f64>());
    assert_eq!(cells[3..], [&posterior, &posterior]);
}
