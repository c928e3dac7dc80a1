//! Predictors, the further families, standard errors and residuals.

use serde_json::{Value, json};

use super::{PAIRS, STICKY, hmm, likelihood, normal, table, with, with_table};
use crate::support::{Evo, close};

/// A switching autoregression whose transitions depend on the weather, with 400 rows drawn from it in `x.csv`.
fn drawn() -> Evo {
    let mut block = normal([0.0, 4.0]);
    block["predictors"] = json!([{"column": "x", "lag": 1}, {"column": "heat"}]);
    block["coefficients"] = json!([[[0.5, 1.0]], [[0.2, 1.0]]]);
    let mut model = hmm(STICKY, block);
    model["state_predictors"] =
        json!([{"column": "sky", "symbol": "wet", "symbols": ["dry", "wet"]}]);
    model["transition_coefficients"] = json!([[[0], [1.5]], [[-1], [0]]]);
    let evo = with(model, "");
    let weather = |row: u32| {
        format!(
            "{},{}",
            f64::from(row * 37 % 101) / 50.0,
            ["dry", "wet"][(row * row / 7 % 2) as usize]
        )
    };
    evo.write("weather.csv", table("heat,sky", (0..400).map(weather)));
    evo.write("x.csv", evo.text("sample m.json --rows 400 --predictors weather.csv --format csv"));
    evo
}

const FIT: &str = "fit hmm x.csv -k 2 --restarts 8 --lags 1 --predictors heat --shared heat --state-predictors sky";

#[test]
fn a_model_with_predictors_serves_every_verb() {
    let evo = drawn();
    let model = evo.json(&format!("{FIT} -o fit.json --report fit.html"));
    close(&model["emissions"][0]["coefficients"], [[[1.0, 0.5]], [[1.0, 0.2]]], 0.2);
    close(&json!([model["fit"]["parameters"], model["fit"]["observations"]]), [12, 399], 0.0);
    assert!(evo.read("fit.html").contains("The effect of each predictor"));
    let errors = &model["fit"]["standard_errors"]["transition_coefficients"];
    assert!(errors[0][0][0].is_null() && errors[0][1][0].as_f64().unwrap() < 1.0, "{errors}");

    close(&evo.json("score fit.json x.csv")["log_likelihood"], likelihood(&model), 1e-9);
    close(
        likelihood(&evo.json("fit hmm x.csv --init fit.json --freeze coefficients")),
        likelihood(&model),
        1e-6,
    );
    let inferred = evo.json("infer fit.json x.csv --residuals");
    assert!(inferred["path"][0].is_null() && inferred["residuals"][399][0].is_f64());
    let total: f64 =
        inferred["log_likelihoods"].as_array().unwrap().iter().filter_map(Value::as_f64).sum();
    close(likelihood(&model), total, 1e-9);
    evo.refuses("forecast fit.json x.csv --horizon 2", &["`heat`", "`sky`", "--predictors"]);
    evo.refuses("sample fit.json --rows 401 --predictors weather.csv", &["400 rows"]);
    assert_eq!(
        evo.json("forecast fit.json x.csv --horizon 2 --predictors weather.csv")["includes_errors"],
        true
    );
}

#[test]
fn clear_autocorrelation_names_its_remedy_until_that_is_followed() {
    let evo = drawn();
    assert!(evo.notes("fit hmm x.csv -k 1 --columns x").contains("--lags 1"));
    assert!(!evo.notes(FIT).contains("--lags"));
}

#[test]
fn one_component_is_least_squares_without_the_rows_and_predictors_that_cannot_serve() {
    let evo = with_table("y,a,twice\n1,0,0\n3,1,2\n2,2,4\n6,3,6\n9,NA,8\n");
    let fit = "fit mixture x.csv -k 1 --columns y --predictors a,twice -o fit.json";
    let (model, notes) = (evo.json(fit), evo.notes(fit));
    close(&model["emissions"][0]["coefficients"], [[[1.4]]], 1e-9);
    close(
        &model["fit"]["standard_errors"]["emissions"][0]["coefficients"],
        [[[(1.05f64 / 5.0).sqrt()]]],
        1e-5,
    );
    assert!(
        notes.contains("`twice` is constant or a combination")
            && notes.contains("1 row without the predictor `a`"),
        "{notes}"
    );
    assert!(evo.json("infer fit.json x.csv")["component"][4].is_null());
    evo.refuses("fit mixture x.csv --predictors lag(a)", &["only an HMM"]);
    evo.refuses("fit mixture x.csv --predictors a --shared b", &["`b`"]);
}

#[test]
fn trials_and_masses_are_read_saved_and_scored() {
    let evo = with_table("won,of,rain,dial\n1,4,0,100\n3,4,2.5,100\n0,2,0,97\n6,10,1,92\n");
    let model = evo.json("fit mixture x.csv -k 1 --columns won:binomial(of),rain:gamma,dial:gaussian+mass(100) -o fit.json");
    let blocks = &model["emissions"];
    close(
        &json!([
            blocks[0]["chances"],
            blocks[1]["masses"],
            blocks[2]["masses"],
            blocks[2]["means"][0]
        ]),
        [[0.5], [0.5], [0.5], [94.5]],
        1e-9,
    );
    close(&evo.json("score fit.json x.csv")["log_likelihood"], likelihood(&model), 1e-9);
    evo.refuses("fit mixture x.csv --columns won:binomial", &["binomial(12)"]);
    evo.refuses("fit mixture x.csv --columns won:binomial(5)", &["line 5", "5 trials"]);
    evo.refuses("fit mixture x.csv --columns dial:von-mises", &["radians"]);
}

#[test]
fn a_gauge_that_sticks_at_both_ends_gets_two_masses() {
    let inside = (0..50).map(|step| 50.0 + 10.0 * f64::from(step).sin());
    let values = inside.chain([0.0; 30]).chain([100.0; 20]);
    let evo = with_table(values.fold("dial\n".into(), |text: String, x| format!("{text}{x}\n")));
    let model = evo.json("fit mixture x.csv -k 1 -o fit.json");
    close(&model["emissions"][0]["mass_at"], [0.0, 100.0], 0.0);
    close(&model["emissions"][0]["masses"], [[0.3], [0.2]], 1e-9);
    let errors = [[(0.3 * 0.7 / 100f64).sqrt()], [(0.2 * 0.8 / 100f64).sqrt()]];
    close(&model["fit"]["standard_errors"]["emissions"][0]["masses"], errors, 1e-4);
    close(&evo.json("score fit.json x.csv")["log_likelihood"], likelihood(&model), 1e-9);
    let named = evo.json("fit mixture x.csv -k 1 --family gaussian+mass(1e+2)+zero");
    assert_eq!(named["emissions"], model["emissions"]);
    for (key, wrong, cause) in [
        ("masses", json!([[0.7], [0.4]]), "at most 1"),
        ("masses", json!([0.3]), "for each value"),
        ("mass_at", json!([0, 0]), "given once"),
    ] {
        let mut edited = model.clone();
        edited["emissions"][0][key] = wrong;
        evo.write("edited.json", edited.to_string());
        evo.refuses("score edited.json x.csv", &[cause]);
    }
}

#[test]
fn too_many_masses_are_refused() {
    let evo = with_table("x\n0.5\n1.5\n4.5\n");
    let suffixes = String::from_iter((0..21).map(|value| format!("+mass({value})")));
    evo.refuses(&format!("fit mixture x.csv -k 1 --family gaussian{suffixes}"), &["a mass", "20"]);
    let mut model = evo.json("fit mixture x.csv -k 1");
    model["emissions"][0]["mass_at"] = json!(Vec::from_iter(0..20_000));
    model["emissions"][0]["masses"] = json!(vec![[0.0]; 20_000]);
    evo.write("many.json", model.to_string());
    evo.refuses("score many.json x.csv", &["a mass", "20"]);
}

#[test]
fn a_meter_that_is_off_borrows_no_row_for_a_spike() {
    use rand::{RngExt, SeedableRng};
    for seed in 0..16 {
        let (mut rng, mut is_on) = (rand::rngs::ChaCha8Rng::seed_from_u64(seed), false);
        let mut text = String::from("power\n");
        for _ in 0..1500 {
            is_on ^= rng.random_bool(0.03);
            let power: f64 = (0..12).map(|_| 12.0 * rng.random::<f64>()).sum();
            text += &format!("{:.1}\n", if is_on { power } else { 0.0 });
        }
        let model = with_table(&text).json("fit hmm x.csv --quiet");
        assert_eq!(model["initial"].as_array().unwrap().len(), 2, "seed {seed}");
        assert_eq!(model["fit"]["identified"], true, "seed {seed}");
    }
}

#[test]
fn too_many_classes_for_their_answers_are_not_identified() {
    let evo = with_table("a,b,n\nx,x,30\nx,y,10\ny,x,15\ny,y,45\n");
    let start = |p: f64| json!([[p, 1.0 - p], [0.3, 0.7]]);
    let block = |column: &str, p: f64| json!({"family": "categorical", "column": column, "symbols": ["x", "y"], "probabilities": start(p)});
    let model = json!({"format": 1, "kind": "mixture", "weights": [0.5, 0.5], "emissions": [block("a", 0.8), block("b", 0.7)]});
    let fit = "fit mixture x.csv --weights n --init m.json";
    assert!(evo.write("m.json", model.to_string()).notes(fit).contains("not identified"));
    assert_eq!(evo.json(fit)["fit"]["identified"], false);
    assert_eq!(
        evo.json(&format!("{fit} --freeze weights --standard-errors never"))["fit"]["identified"],
        Value::Null
    );
}

#[test]
fn a_forecast_allows_for_the_errors_of_a_model_that_is_unchanged() {
    let evo = with_table(table("x", PAIRS));
    let mut model = evo.json("fit mixture x.csv -k 1 -o fit.json");
    let upper = |file: &str| {
        evo.json(&format!("forecast {file} --horizon 1"))["sequences"][0]["steps"][0]["columns"][0]
            ["interval"][1]
            .as_f64()
            .unwrap()
    };
    model["emissions"][0]["means"][0][0] = json!(7.000001);
    evo.write("edited.json", model.to_string());
    assert!(upper("fit.json") > upper("edited.json") + 1.0);
}
