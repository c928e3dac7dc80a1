//! Fitness from counts: variants against evofr and statsmodels, a screen against PyDESeq2, barcodes and drift against numpy.

use std::fmt::Write;
use std::process::{Command, Stdio};

use anyhow::Result;
use evo_core::random::stream;
use evo_selection::counts::{Counts, FitnessModel, Options, Record, Sweep};
use rand::RngExt;
use serde_json::json;

use super::{Bench, Case, Timing};
use xtask::shell;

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

    fn counts(&self) -> Result<Counts> {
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
        Ok(Counts::from_records(names(types), names(groups), records)?)
    }

    fn fit(&self, options: &Options) -> Result<FitnessModel> {
        Ok(FitnessModel::fit(&self.counts()?, options)?)
    }

    /// A screen in three replicates that share their start, in which a tenth of the guides lose.
    fn screen(guides: usize) -> Result<Self> {
        let (rng, mut values) = (&mut stream(0, 0), Vec::new());
        let size = 500 * guides as u64;
        let sweep = Sweep {
            initial: (0..guides).map(|_| rng.random_range(-1.0..1.0f64).exp()).collect(),
            rates: (0..guides).map(|guide| if guide % 10 == 1 { -1.5 } else { 0.0 }).collect(),
            samples: vec![(0.0, size), (1.0, size), (1.0, size), (1.0, size)],
            abundance_noise: 0.03,
            ..Sweep::default()
        };
        let rows = sweep.simulate(rng)?.0;
        rows[1..].iter().for_each(|end| values.extend(rows[0].iter().chain(end)));
        Ok(Self { shape: [3, 2, guides], values })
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
        name: "10 variants × 80 days × 50 regions, against evofr",
        shape: [50, 80, 10],
        size: 30,
        peer: ("evofr_hierarchical", "evofr"),
        ..VARIANTS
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
        let ours = Timing::of(|| cube.fit(&options), first_rates)?;
        let mut arguments = json!({ "counts": bench.array("counts", &shape, &cube.values)? });
        if let Some(size) = population_size {
            arguments["size"] = size.into();
        }
        bench.compare(&Case { name, target, tolerance, peers: &[peer], arguments }, &ours)?;
    }
    screen(bench)?;
    million_barcodes(bench)
}

/// Rates, p-values and false discovery rates of every guide.
fn screen(bench: &mut Bench) -> Result<()> {
    const NAME: &str = "70,000 guides in 3 replicates, against PyDESeq2";
    if !bench.wants(NAME) {
        return Ok(());
    }
    let cube = Cube::screen(70_000)?;
    let fit = || Ok(FitnessModel::fit(&cube.counts()?.with_shared_start()?, &Options::default())?);
    let ours = Timing::of(fit, first_rates)?;
    let arguments = json!({ "counts": bench.array("counts", &cube.shape, &cube.values)? });
    let peers = &[("pydeseq2", "PyDESeq2")];
    bench
        .compare(&Case { name: NAME, target: 50.0, tolerance: 0.02, peers, arguments }, &ours)
        .map(drop)
}

fn first_rates(model: FitnessModel) -> Vec<f64> {
    model.types().iter().take(10).filter_map(|estimate| estimate.rate).collect()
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
