//! Sizes at and past the stated limits, and whole numbers written as decimals.

use crate::support::Evo;

const MUTATING: &str = "kind = 'population'\ngenerations = 100
    fitness.landscape = { shape = 'multiplicative', cost = 0.1 }
    mutation = { mechanism = 'sites', sites = 4, rate = 0.01 }";

#[test]
fn whole_numbers_may_be_written_as_decimals() {
    let evo = Evo::new();
    for section in ["drift = { size = 100 }", "analysis.nested = { grid = 4 }"] {
        let plain = format!("{MUTATING}\n{section}");
        let decimal = plain.replace("= 100", "= 1e2").replace("= 4", "= 4.0");
        evo.write("plain.toml", plain).write("decimal.toml", decimal);
        assert_eq!(
            evo.json("simulate decimal.toml --every 5e1"),
            evo.json("simulate plain.toml --every 50")
        );
    }
    for wrong in ["2.5", "-1.0", "1e30", "nan"] {
        evo.write("s.toml", MUTATING.replace("100", wrong));
        evo.refuses("simulate s.toml", &["line 2", "`generations`", "whole number"]);
        evo.refuses(&format!("simulate plain.toml --every={wrong}"), &["whole number"]);
    }
    let mut model: serde_json::Value =
        serde_json::from_str(&evo.saved("selection-drift-1.json").read("selection-drift-1.json"))
            .unwrap();
    model["drift"]["population_size"] = model["drift"]["population_size"].as_f64().unwrap().into();
    evo.write("m.json", model.to_string());
    assert_eq!(
        evo.text("sample m.json --rows 1e2"),
        evo.text("sample selection-drift-1.json --rows 100")
    );
}

#[test]
fn a_result_too_large_to_hold_is_refused_with_its_limit_and_a_way_out() {
    let evo = Evo::new();
    evo.example("altruists.toml").example("moving-optimum.toml").example("niches-merge.toml");
    evo.write("s.toml", MUTATING);
    for (file, generations, limit) in [
        ("s.toml", "1e9", "134217728"),
        ("altruists.toml", "1e9", "134217728"),
        ("moving-optimum.toml", "1e7", "10000000"),
        ("niches-merge.toml", "1e7", "10000000"),
    ] {
        evo.write(
            file,
            evo.read(file).replace("\ngenerations =", &format!("\ngenerations = {generations} #")),
        );
        evo.refuses(
            &format!("simulate {file} --format json"),
            &[file, &format!("limit is {limit}"), "--every"],
        );
    }
    evo.write("s.toml", MUTATING.replace("= 4", "= 21"));
    evo.refuses("simulate s.toml --format csv", &["2000000 columns", "--format json"]);
}

#[test]
fn a_horizon_fails_alike_for_every_model() {
    let evo = Evo::new();
    for model in ["hmm-1.json", "mixture-1.json", "selection-1.json"] {
        let status = |horizon| {
            evo.saved(model).run(&format!("forecast {model} --horizon {horizon}")).status.code()
        };
        assert_eq!(["0", "1", "1e12"].map(status), [2, 0, 1].map(Some), "{model}");
        evo.refuses(&format!("forecast {model} --horizon 1e12"), &["--horizon", "the limit is"]);
    }
}

#[cfg(target_os = "linux")]
fn under_cap(evo: &Evo, megabytes: usize, arguments: &str) -> std::process::Output {
    let script = format!("ulimit -v {megabytes}000 && exec \"$0\" {arguments}");
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_evo")])
        .current_dir(evo.path(""))
        .output()
        .unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn a_genome_past_its_limit_is_refused_before_its_types_take_memory() {
    let evo = Evo::new();
    evo.write("s.toml", MUTATING.replace("= 4", "= 24"));
    for (arguments, cause) in
        [("--threads 1 --format json", "the limit is"), ("--threads 1024", "fewer --threads")]
    {
        let done = under_cap(&evo, 1000, &format!("simulate s.toml {arguments}"));
        let message = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(1) && message.contains(cause), "{done:?}");
    }
}

#[test]
fn the_ellipses_of_a_wide_table_need_no_matrix_of_its_columns() {
    let (evo, columns) =
        (Evo::new(), Vec::from_iter((0..100_000).map(|index| format!("c{index}"))));
    let block = serde_json::json!({
        "family": "gaussian", "columns": columns, "covariance": "spherical",
        "means": [vec![0; columns.len()]], "covariances": [1],
    });
    evo.write(
        "m.json",
        format!(r#"{{"kind": "mixture", "weights": [1], "emissions": [{block}]}}"#),
    );
    evo.text("sample m.json --rows 2 --plot wide.svg");
    assert!(evo.read("wide.svg").contains(">c3<"));
}

#[test]
fn a_long_run_is_thinned_for_people() {
    let (evo, optimum) = (Evo::new(), [1; 200]);
    let peak = format!("fitness.peaks = [{{ optimum = {optimum:?}, covariance = 1 }}]");
    evo.write(
        "s.toml",
        format!("kind = 'adaptation'\ngenerations = 13000\nvariation = 0.1\n{peak}"),
    );
    evo.refuses("simulate s.toml --format json", &["--every 2"]);
    assert!(evo.text("simulate s.toml").contains("(4335 rows, "));
}
