//! The command: adaptation.

use serde_json::Value;

use crate::support::{Evo, close};

const NICHE: &str = r#"emissions = [{ family = "gaussian", columns = ["x"], covariance = "diag", means = [[0]], covariances = [[1]] }]"#;

fn last(list: &Value) -> &Value {
    list.as_array().unwrap().last().unwrap()
}

fn example(name: &str) -> Value {
    Evo::new().example(name).json(&format!("simulate {name} --report page.html"))
}

#[test]
fn saved_scenarios_open() {
    let evo = Evo::new();
    let peaks = evo.saved("adaptation-peaks-1.toml").json("simulate adaptation-peaks-1.toml");
    close(&peaks["means"], [[0.0, 0.0], [0.3, -0.1], [0.75, -0.1]], 1e-14);
    let map =
        evo.saved("adaptation-niche-1.toml").json("simulate adaptation-niche-1.toml --every 150");
    close(&map["generations"], [0, 150, 200], 0.0);
    close(&map["emissions"][0]["means"], [[1.0]], 1e-10);
}

#[test]
fn the_population_lags_behind_a_moving_optimum() {
    // The lag settles where G × gradient = velocity, less the step just taken.
    close(last(&example("moving-optimum.toml")["means"]), [16.0 - 0.87, 14.45], 0.01);
}

#[test]
fn the_clouds_error_falls_as_it_shrinks() {
    let result = example("mutant-cloud.toml");
    close(last(&result["means"]), [2.0, -1.0], 0.1);
    let error =
        |index: usize| result["shrinking"][index]["response"]["relative_error"].as_f64().unwrap();
    assert!(error(0) > 0.05 && error(4) < 1e-3 * error(0));
}

#[test]
fn g_evolves_to_the_top_of_the_ridge() {
    let result = example("evolving-variation.toml");
    close(last(&result["means"]), [10.0, 10.0], 1e-6);
    assert_eq!(result["stop"], "converged");
}

#[test]
fn figure_4_ends_at_the_best_fit() {
    close(last(&example("figure-4.toml")["log_fitness"]), -2.5682, 1e-4);
    let demos = Evo::new().json("demo");
    let demo = demos.as_array().unwrap().iter().find(|demo| demo["topic"] == "adaptation").unwrap();
    close(&demo["difference"], 0.0, 1e-6);
}

#[test]
fn each_generation_meets_its_own_rows_in_order_of_time() {
    let evo = Evo::new();
    evo.write("rows.csv", "year,x\n2003,8\n2001,3\n2002,NA\n2001,5\n");
    let fitness = "data = 'rows.csv'\ngeneration = 'year'\nfreeze = ['covariances']";
    evo.write(
        "s.toml",
        format!("kind = 'adaptation'\nvariation = 0.5\n[fitness]\n{fitness}\n{NICHE}"),
    );
    let result = evo.json("simulate s.toml --plot s.svg");
    close(&result["means"], [[0, 1], [2, 1], [2, 1], [5, 1]], 1e-14);
    assert!(result["log_fitness"][2].is_null());
}

#[test]
fn mistakes_name_their_key() {
    let evo = Evo::new();
    let peak = "[[fitness.peaks]]\noptimum = [1, 2]\ncovariance = 1";
    let tied = format!("[fitness]\nrows = [[1], [1]]\n{NICHE}");
    let prior = format!("{tied}\nprior = {{ mean = [0], covariance = 1 }}");
    for (keys, fitness, words) in [
        ("", peak, &["`variation`", "missing"][..]),
        ("variation = [1, 2, 3]", peak, &["`variation`", "expected 2"]),
        ("variation = [[1, 2], [2, 1]]", peak, &["`variation`", "semidefinite"]),
        ("variation = 1\ninitial = [0]", peak, &["`initial`"]),
        ("variation = 1\nmutants = 9", peak, &["`mutants`"]),
        ("variation = 9\novershoot = 'refuse'", peak, &["generation 1", "too large"]),
        ("variation = 1\nmethod = 'cloud'\nmutants = 9000000000", peak, &["`mutants`", "limit"]),
        ("", &tied, &["column `x`", "no maximum"]),
        ("", &prior, &["`fitness.prior.mean`", "covariances[0]"]),
    ] {
        evo.write("s.toml", format!("kind = 'adaptation'\ngenerations = 3\n{keys}\n{fitness}"));
        evo.refuses("simulate s.toml", words);
    }
}
