//! Reading and writing tables through the command, beside pandas.
//!
//! The command's time is that of a whole `evo score` or `evo sample` under a model of one Gaussian.
//! The time of pandas is that of reading or writing alone.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use evo_core::random;
use rand::RngExt;
use serde_json::{Value, json};

use super::{Bench, Case, Timing};
use xtask::shell;

struct Reading {
    name: &'static str,
    rows: usize,
    columns: usize,
    /// The delimiter and the decimal mark.
    dialect: [&'static str; 2],
    cell: fn(f64) -> String,
    peer: (&'static str, &'static str),
}

const PANDAS: (&str, &str) = ("read", "pandas");
const USUAL: Reading = Reading {
    name: "read 100 MB: 1,000,000 × 10, six decimals",
    rows: 1_000_000,
    columns: 10,
    dialect: [",", "."],
    cell: |value| format!("{value:.6}"),
    peer: PANDAS,
};
const READINGS: [Reading; 7] = [
    USUAL,
    Reading {
        name: "read 100 MB: 5,400,000 × 1, all digits",
        rows: 5_400_000,
        columns: 1,
        cell: |value| value.to_string(),
        ..USUAL
    },
    Reading {
        name: "read 100 MB: 4,500,000 × 6, counts",
        rows: 4_500_000,
        columns: 6,
        cell: |value| format!("{:.0}", value.abs() * 5.0),
        ..USUAL
    },
    Reading { name: "read 100 MB: 50,000 × 200", rows: 50_000, columns: 200, ..USUAL },
    Reading { name: "read 100 MB: semicolons and decimal commas", dialect: [";", ","], ..USUAL },
    Reading {
        name: "read 100 MB: runs of spaces",
        dialect: [" ", "."],
        cell: |value| format!("{value:9.4}"),
        ..USUAL
    },
    Reading {
        name: "start-up: 100 × 2",
        rows: 100,
        columns: 2,
        peer: ("start", "python with pandas"),
        ..USUAL
    },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let evo = bench.evo()?;
    for reading in &READINGS {
        if bench.wants(reading.name) {
            read(bench, &evo, reading)?;
        }
    }
    for format in ["csv", "json"] {
        let name = format!("write {}: 300,000 × 10", format.to_uppercase());
        if bench.wants(&name) {
            write(bench, &evo, &name, format)?;
        }
    }
    Ok(())
}

fn read(bench: &mut Bench, evo: &Path, reading: &Reading) -> Result<()> {
    let (path, [delimiter, decimal]) = (bench.path("table.csv"), reading.dialect);
    let (mut file, mut rng) = (BufWriter::new(File::create(&path)?), random::stream(0, 0));
    writeln!(file, "{}", names(reading.columns).join(delimiter))?;
    for _ in 0..reading.rows {
        let cells = (0..reading.columns).map(|_| (reading.cell)(rng.random_range(-60.0..100.0)));
        writeln!(file, "{}", cells.collect::<Vec<_>>().join(delimiter).replace('.', decimal))?;
    }
    file.flush()?;

    let mut score = Command::new(evo);
    score.arg("score").arg(model(bench, reading.columns)?).arg(&path).args(["--format", "json"]);
    let ours = Timing::of(
        || Ok(serde_json::from_str::<Value>(&shell::output(&mut score)?)?),
        |result| Vec::from_iter(result["log_likelihood"].as_f64()),
    )?;
    let arguments = json!({ "path": path, "delimiter": delimiter, "decimal": decimal });
    let peers = &[reading.peer];
    bench.compare(
        &Case { name: reading.name, target: 2.0, tolerance: 1e-10, peers, arguments },
        &ours,
    )?;
    Ok(())
}

fn write(bench: &mut Bench, evo: &Path, name: &str, format: &str) -> Result<()> {
    let (model, drawn, written) =
        (model(bench, 10)?, bench.path("drawn.csv"), bench.path("written"));
    let sample = |format: &str, path: &Path| {
        let mut sample = Command::new(evo);
        sample.arg("sample").arg(&model).args(["--rows", "300000", "--format", format]);
        shell::run(sample.stdout(File::create(path)?))
    };
    sample("csv", &drawn)?;
    let ours = Timing::of(|| sample(format, &written), |()| vec![sum_of_squares(&written)])?;
    let arguments = json!({ "source": drawn, "path": bench.path("theirs"), "form": format });
    let peers = &[("write", "pandas")];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-10, peers, arguments }, &ours)?;
    Ok(())
}

fn names(columns: usize) -> Vec<String> {
    (0..columns).map(|column| format!("x{column}")).collect()
}

/// A standard Gaussian, whose log likelihood depends on every cell.
fn model(bench: &Bench, columns: usize) -> Result<PathBuf> {
    let gaussian = json!({
        "family": "gaussian", "columns": names(columns), "covariance": "diag",
        "means": [vec![0; columns]], "covariances": [vec![1; columns]],
    });
    let model = json!({ "format": 1, "kind": "mixture", "weights": [1], "emissions": [gaussian] });
    let path = bench.path("model.json");
    std::fs::write(&path, model.to_string())?;
    Ok(path)
}

/// Of all the numbers in a CSV or JSON file.
fn sum_of_squares(path: &Path) -> f64 {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let words = text.split([',', ' ', '\n', '[', ']']);
    words.filter_map(|word| word.parse::<f64>().ok()).map(|value| value * value).sum()
}
