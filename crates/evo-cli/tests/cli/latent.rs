//! The command: HMMs and mixtures.

mod columns;
mod defaults;
mod hmm;
mod mixture;
mod model_files;
mod people;
mod predictors;
mod time;

use serde_json::{Value, json};

use crate::support::Evo;

const STICKY: [[f64; 2]; 2] = [[0.9, 0.1], [0.1, 0.9]];

/// Two tight clusters, and the log likelihood of their best fit.
const PAIRS: [f64; 6] = [1.0, 2.0, 3.0, 11.0, 12.0, 13.0];
const PAIRS_LIKELIHOOD: f64 = -11.456119;

fn table(header: &str, rows: impl IntoIterator<Item = impl ToString>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &row.to_string() + "\n")
}

fn normal(means: [f64; 2]) -> Value {
    let means = means.map(|mean| [mean]);
    json!({"family": "gaussian", "columns": ["x"], "covariance": "diag", "means": means, "covariances": [[1], [1]]})
}

fn categorical(probabilities: [[f64; 2]; 2]) -> Value {
    json!({"family": "categorical", "column": "y", "symbols": ["0", "1"], "probabilities": probabilities})
}

fn hmm(transitions: [[f64; 2]; 2], block: Value) -> Value {
    json!({"format": 1, "kind": "hmm", "initial": [0.5, 0.5], "transitions": transitions, "emissions": [block]})
}

/// The model whose posterior on 0, 1, 1 is known in exact fractions.
fn reference_hmm() -> Value {
    hmm([[0.9, 0.1], [0.2, 0.8]], categorical([[0.75, 0.25], [0.25, 0.75]]))
}

fn mixture(block: Value) -> Value {
    json!({"format": 1, "kind": "mixture", "weights": [0.5, 0.5], "emissions": [block]})
}

/// A folder with `m.json` and `x.csv`.
fn with(model: Value, data: impl AsRef<[u8]>) -> Evo {
    let evo = Evo::new();
    evo.write("m.json", model.to_string()).write("x.csv", data);
    evo
}

fn with_table(data: impl AsRef<[u8]>) -> Evo {
    with(Value::Null, data)
}

fn likelihood(model: &Value) -> &Value {
    &model["fit"]["log_likelihood"]
}

fn firsts(rows: &Value) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[0].clone()).collect()
}

fn notes(evo: &Evo, arguments: &str) -> String {
    let done = evo.run(arguments);
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stderr).unwrap()
}
