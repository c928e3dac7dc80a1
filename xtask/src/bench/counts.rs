//! Fitness from counts: variants against evofr and statsmodels, barcodes and drift against numpy.

use std::fmt::Write;
use std::process::{Command, Stdio};

use anyhow::Result;
use evo_core::random::stream;
use evo_selection::counts::{Counts, FitnessModel, Options, Record, Sweep};
use rand::RngExt;
use serde_json::json;

use super::{Bench, Case, Timing};
use crate::shell;

/// Simulated counts, as groups × times × types. The times are 0, 1, 2 and so on.
struct Cube {
    shape: [usize; 3],
    values: Vec<f64>,
}

impl Cube {
    /// Over the window, odds change up to about fiftyfold.
    fn simulate(shape @ [groups, times, types]: [usize; 3], size: u64) -> Result<Self> {
        let (rng, mut values) = (&mut stream(0, 0), Vec::new());
        let rates: Vec<f64> =
            (0..types).map(|_| rng.random_range(-2.0..2.0) / times as f64).collect();
        for _ in 0..groups {
            let initial = (0..types)
                .map(|index| if index == 0 { 8.0 } else { rng.random_range(-2.0..2.0f64).exp() })
                .collect();
            let samples = (0..times).map(|time| (time as f64, size)).collect();
            let sweep = Sweep { initial, rates: rates.clone(), samples, ..Sweep::default() };
            values.extend(sweep.simulate(rng)?.0.concat());
        }
        Ok(Self { shape, values })
    }

    fn fit(&self, options: &Options) -> Result<FitnessModel> {
        let [groups, times, types] = self.shape;
        let names = |count: usize| (0..count).map(|index| index.to_string()).collect();
        let records = self.values.chunks(types).enumerate().flat_map(|(sample, counts)| {
            let (group, time) = (sample / times, (sample % times) as f64);
            counts.iter().enumerate().map(move |(type_index, &count)| Record {
                group,
                time,
                type_index,
                count,
            })
        });
        Ok(FitnessModel::fit(
            &Counts::from_records(names(types), names(groups), records)?,
            options,
        )?)
    }
}

struct Problem {
    name: &'static str,
    shape: [usize; 3],
    size: u64,
    population_size: Option<u64>,
    peer: (&'static str, &'static str),
    tolerance: f64,
    target: f64,
}

const VARIANTS: Problem = Problem {
    name: "10 variants × 80 days, against evofr",
    shape: [1, 80, 10],
    size: 190,
    population_size: None,
    peer: ("evofr", "evofr"),
    tolerance: 5e-3,
    target: 100.0,
};

const EXACT: Problem = Problem { tolerance: 1e-5, target: 2.0, ..VARIANTS };

const PROBLEMS: [Problem; 5] = [
    VARIANTS,
    Problem {
        name: "10 variants × 80 days, exact", peer: ("statsmodels", "statsmodels"), ..EXACT
    },
    Problem {
        name: "10 variants × 80 days × 50 regions",
        shape: [50, 80, 10],
        size: 30,
        peer: ("dense_newton", "numpy"),
        ..EXACT
    },
    Problem {
        name: "100,000 barcodes × 6 times",
        shape: [1, 6, 100_000],
        size: 10_000_000,
        peer: ("barcodes", "numpy"),
        ..EXACT
    },
    Problem {
        name: "drift, 1,000 copies × 50 generations",
        shape: [1, 50, 2],
        population_size: Some(1000),
        peer: ("drift", "scipy"),
        ..EXACT
    },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    for Problem { name, shape, size, population_size, peer, tolerance, target } in PROBLEMS {
        if !bench.wants(name) {
            continue;
        }
        let cube = Cube::simulate(shape, size)?;
        let options =
            Options { reference: Some("0".into()), population_size, ..Options::default() };
        let rates = |model: FitnessModel| {
            model.types().iter().take(10).filter_map(|estimate| estimate.rate).collect()
        };
        let ours = Timing::of(|| cube.fit(&options), rates)?;
        let mut arguments = json!({ "counts": bench.array("counts", &shape, &cube.values)? });
        if let Some(size) = population_size {
            arguments["size"] = size.into();
        }
        bench.compare(&Case { name, target, tolerance, peers: &[peer], arguments }, &ours)?;
    }
    million_barcodes(bench)
}

/// In the library, and through the command from the file to the saved model.
fn million_barcodes(bench: &Bench) -> Result<()> {
    const LIBRARY: &str = "a million barcodes × 6 times, the library";
    const COMMAND: &str = "a million barcodes × 6 times, the command";
    const BUDGET: [(&str, f64); 1] = [("the budget", 10.0)];
    const TYPES: usize = 1_000_000;
    if !bench.wants(LIBRARY) && !bench.wants(COMMAND) {
        return Ok(());
    }
    let cube = Cube::simulate([1, 6, TYPES], 20_000_000)?;
    if bench.wants(LIBRARY) {
        let ours = Timing::of(|| cube.fit(&Options::default()), |_| Vec::new())?;
        bench.report(LIBRARY, 1.0, ours.seconds, &BUDGET);
    }
    if !bench.wants(COMMAND) {
        return Ok(());
    }
    let mut text = String::from("barcode,a,b,c,d,e,f\n");
    for barcode in 0..TYPES {
        write!(text, "b{barcode}")?;
        cube.values
            .iter()
            .skip(barcode)
            .step_by(TYPES)
            .try_for_each(|count| write!(text, ",{count}"))?;
        text.push('\n');
    }
    std::fs::write(bench.path("barcodes.csv"), text)?;
    let mut command = Command::new(bench.evo()?);
    command.args(["fit", "selection"]).arg(bench.path("barcodes.csv")).args([
        "--times",
        "0,1,2,3,4,5",
        "--quiet",
        "-o",
    ]);
    command.arg(bench.path("model.json")).stdout(Stdio::null());
    let ours = Timing::of(|| shell::run(&mut command), |()| Vec::new())?;
    bench.report(COMMAND, 1.0, ours.seconds, &BUDGET);
    Ok(())
}
