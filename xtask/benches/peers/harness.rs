//! Timing one case on both sides, and printing its line.

use std::path::PathBuf;
use std::sync::Once;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use evo_core::Observations;
use serde_json::Value;

use super::Options;
use super::peers::Peers;
use xtask::shell;

/// The best time of several runs, and what they computed.
#[derive(serde::Deserialize)]
pub struct Timing {
    pub seconds: f64,
    pub answer: Vec<f64>,
}

impl Timing {
    /// Times `work` by the rule of `peers/harness.py`, and reads the answer off its result outside the timing.
    pub fn of<T>(
        mut work: impl FnMut() -> Result<T>,
        answer: impl FnOnce(T) -> Vec<f64>,
    ) -> Result<Self> {
        const BUDGET: Duration = Duration::from_millis(300);
        let (start, mut seconds, mut runs) = (Instant::now(), f64::INFINITY, 0);
        loop {
            let run = Instant::now();
            let result = std::hint::black_box(work()?);
            seconds = seconds.min(run.elapsed().as_secs_f64());
            runs += 1;
            if start.elapsed() > if runs < 3 { 5 * BUDGET } else { BUDGET } {
                return Ok(Self { seconds, answer: answer(result) });
            }
        }
    }

    /// Whether the answers are the same, relative to the larger of 1 and the size of the other's.
    pub fn agrees_with(&self, other: &Self, tolerance: f64) -> bool {
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
        let same_length = !self.answer.is_empty() && self.answer.len() == other.answer.len();
        same_length && self.answer.iter().zip(&other.answer).all(close)
    }
}

/// One line of the benchmark.
pub struct Case<'a> {
    pub name: &'a str,
    /// The ratio to reach over the fastest peer.
    pub target: f64,
    /// How far a peer's answer may be from ours, relative to the larger of 1 and its size.
    pub tolerance: f64,
    /// Functions in the area's Python file, each with the label to print.
    pub peers: &'a [(&'a str, &'a str)],
    /// Their keyword arguments.
    pub arguments: Value,
}

pub struct Bench<'a> {
    area: &'static str,
    options: &'a Options,
    folder: tempfile::TempDir,
    peers: Option<Peers>,
    header: Once,
}

impl<'a> Bench<'a> {
    pub(super) fn new(area: &'static str, options: &'a Options) -> Result<Self> {
        Ok(Self { area, options, folder: tempfile::tempdir()?, peers: None, header: Once::new() })
    }

    pub fn wants(&self, name: &str) -> bool {
        self.options.only.as_ref().is_none_or(|text| name.contains(text))
    }

    /// Whether evo is timed without its peers.
    pub fn is_alone(&self) -> bool {
        self.options.no_peers
    }

    /// A path for a scratch file that both sides can read.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// An argument that a peer receives as a numpy array of this shape. `values` are in row-major order.
    pub fn array(&self, name: &str, shape: &[usize], values: &[f64]) -> Result<Value> {
        let path = self.path(name);
        std::fs::write(
            &path,
            values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>(),
        )?;
        Ok(serde_json::json!({ "array": path, "shape": shape }))
    }

    /// The observations, as an array of rows × columns.
    pub fn rows(&self, data: &Observations) -> Result<Value> {
        self.array("rows", &[data.rows(), data.columns()], &row_major(data))
    }

    /// The release build of the command.
    pub fn evo(&self) -> Result<PathBuf> {
        if let Some(path) = &self.options.evo {
            return Ok(path.clone());
        }
        shell::run(&mut shell::cargo(&["build", "--quiet", "--release", "--package", "evo-cli"]))?;
        Ok(shell::target().join("release/evo"))
    }

    /// Calls one function of the area's Python file. It gives nothing under `--no-peers`.
    pub fn peer(&mut self, function: &str, arguments: &Value) -> Result<Option<Timing>> {
        if self.peers.is_none() && !self.is_alone() {
            self.peers = Some(Peers::start(self.area)?);
        }
        self.peers.as_mut().map(|peers| peers.call(function, arguments)).transpose()
    }

    /// Times the peers, checks their answers against ours, prints the line, and returns the ratio.
    pub fn compare(&mut self, case: &Case, ours: &Timing) -> Result<Option<f64>> {
        let mut times = Vec::new();
        for &(function, label) in case.peers {
            let Some(theirs) = self.peer(function, &case.arguments)? else { continue };
            let shown =
                |timing: &Timing| format!("{:?}", &timing.answer[..timing.answer.len().min(8)]);
            ensure!(
                ours.agrees_with(&theirs, case.tolerance),
                "{}: {label} answers {}, and evo {}",
                case.name,
                shown(&theirs),
                shown(ours)
            );
            times.push((label, theirs.seconds));
        }
        Ok(self.report(case.name, case.target, ours.seconds, &times))
    }

    /// Prints a line whose answers the caller has checked, and returns the ratio.
    pub fn report(
        &self,
        name: &str,
        target: f64,
        seconds: f64,
        peers: &[(&str, f64)],
    ) -> Option<f64> {
        self.header.call_once(|| {
            println!("| Case | evo, ms | Peers, ms | Ratio | Target |\n|---|---|---|---|---|")
        });
        let ratio = peers.iter().map(|(_, theirs)| theirs / seconds).reduce(f64::min);
        let peers: Vec<String> =
            peers.iter().map(|(label, time)| format!("{label} {}", milliseconds(*time))).collect();
        let verdict = if ratio.is_some_and(|ratio| ratio < target) { ", missed" } else { "" };
        let decimals = if target < 1.0 { 2 } else { 1 };
        let shown = ratio.map_or_else(String::new, |ratio| format!("{ratio:.decimals$}×"));
        println!(
            "| {name} | {} | {} | {shown} | {target}×{verdict} |",
            milliseconds(seconds),
            peers.join(", ")
        );
        ratio
    }
}

pub fn row_major(data: &Observations) -> Vec<f64> {
    (0..data.rows())
        .flat_map(|row| (0..data.columns()).map(move |column| data.column(column)[row]))
        .collect()
}

fn milliseconds(seconds: f64) -> String {
    let decimals = (2.0 - (seconds * 1e3).log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{:.decimals$}", seconds * 1e3)
}
