//! Whole verbs, on a small, a usual and a ten times larger input: through the command, from Rust and from Python.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use evo_analysis::{Describe, ForecastOptions, Format, InferOptions, Model, Monitor, Table};
use evo_core::random::stream;
use rand::RngExt;
use serde_json::json;

use super::{Bench, Case, Timing, peers};
use xtask::shell;

const FITTED: [usize; 3] = [300, 10_000, 100_000];
const READ: [usize; 3] = [1000, 100_000, 1_000_000];

struct Verb {
    label: &'static str,
    /// Run in a folder that holds `model.json` and the input.
    command: &'static str,
    input: fn(&Path, &Path, usize) -> Result<()>,
    sizes: [usize; 3],
    /// The same job without a new process, as the peer's is, where starting one is much of the time.
    library: Option<fn(&Path) -> Result<()>>,
    /// A function that reads the same input, does the same work, and checks what the command wrote.
    peer: (&'static str, &'static str),
    /// Whether the Python file also has the job from a frame or to one, for evobayes and for the peer.
    has_frames: bool,
}

const VERBS: [Verb; 9] = [
    Verb {
        label: "fit mixture, 1 to 5 components",
        command: "fit mixture rows.csv --columns x,y --components 1..5 --format json",
        input: rows,
        sizes: FITTED,
        library: None,
        peer: ("fit_mixture", "scikit-learn, 10 starts"),
        has_frames: false,
    },
    Verb {
        label: "fit hmm, 2 to 4 states",
        command: "fit hmm rows.csv --columns x,y --states 2..4 --format json",
        input: rows,
        sizes: FITTED,
        library: None,
        peer: ("fit_hmm", "hmmlearn, 3 starts"),
        has_frames: false,
    },
    Verb {
        label: "fit hmm, 2 to 4 states, with the peer's 3 starts",
        command: "fit hmm rows.csv --columns x,y --states 2..4 --restarts 3 --format json",
        input: rows,
        sizes: FITTED,
        library: None,
        peer: ("fit_hmm", "hmmlearn, 3 starts"),
        has_frames: false,
    },
    Verb {
        label: "fit hierarchy, 2 collectives of 3 types",
        command: "fit hierarchy groups.csv --columns x --group group --collectives 2 --types 3 --format json",
        input: groups,
        sizes: FITTED,
        library: None,
        peer: ("fit_hierarchy", "numpy, 10 starts"),
        has_frames: false,
    },
    Verb {
        label: "fit selection, 12 variants, a row for each sequence",
        command: "fit selection variants.csv --format json",
        input: variants,
        sizes: READ,
        library: Some(fit_selection),
        peer: ("fit_selection", "pandas + numpy"),
        has_frames: true,
    },
    Verb {
        label: "infer, as CSV",
        command: "infer model.json rows.csv --format csv",
        input: rows,
        sizes: READ,
        library: Some(infer),
        peer: ("infer", "pandas + hmmlearn"),
        has_frames: true,
    },
    Verb {
        label: "infer, with a plot",
        command: "infer model.json rows.csv --plot plot.svg",
        input: rows,
        sizes: READ,
        library: None,
        peer: ("plot", "pandas + hmmlearn + matplotlib"),
        has_frames: false,
    },
    Verb {
        label: "forecast",
        command: "forecast model.json rows.csv --horizon 50 --format json",
        input: rows,
        sizes: READ,
        library: Some(forecast),
        peer: ("forecast", "pandas + hmmlearn + scipy"),
        has_frames: false,
    },
    Verb {
        label: "simulate a game of 3 types, as CSV",
        command: "simulate game.toml --format csv",
        input: game,
        sizes: READ,
        library: None,
        peer: ("simulate", "numpy + pandas"),
        has_frames: true,
    },
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let (evo, folder) = (bench.evo()?.canonicalize()?, bench.path(""));
    let gaussian = json!({
        "family": "gaussian", "columns": ["x", "y"], "covariance": "full",
        "means": [[0, 0], [3, 1], [1, 4]],
        "covariances": [[[1, 0.3], [0.3, 1]], [[0.6, 0], [0, 1.4]], [[1.5, -0.5], [-0.5, 0.8]]],
    });
    let model = json!({
        "kind": "hmm", "initial": [0.4, 0.3, 0.3], "emissions": [gaussian],
        "transitions": [[0.95, 0.03, 0.02], [0.05, 0.9, 0.05], [0.04, 0.04, 0.92]],
    });
    fs::write(folder.join("model.json"), model.to_string())?;
    if !bench.is_alone() {
        peers::install_evobayes("commands")?;
    }
    starts(bench, &evo)?;
    for (verb, rows) in VERBS.iter().flat_map(|verb| verb.sizes.map(|rows| (verb, rows))) {
        let name = format!("{}: {rows} rows", verb.label);
        if !bench.wants(&name) {
            continue;
        }
        (verb.input)(&evo, &folder, rows)?;
        let run = |command: &mut Command| {
            let output = File::create(folder.join("output"))?;
            shell::run(
                command
                    .args(verb.command.split(' '))
                    .arg("--quiet")
                    .current_dir(&folder)
                    .stdout(output),
            )
        };
        let ours = Timing::of(|| run(&mut Command::new(&evo)), |()| Vec::new())?;
        run(Command::new("time").args(["-f", "%M", "-o", "peak"]).arg(&evo))?;
        let kilobytes: f64 = fs::read_to_string(folder.join("peak"))?.trim().parse()?;
        let theirs = bench.peer(verb.peer.0, &json!({ "folder": folder }))?;
        if let Some(theirs) = &theirs {
            let shortfall = *theirs.answer.first().context("the peer gave no verdict")?;
            ensure!(shortfall <= 1e-3, "{name}: evo's answer is off by {shortfall}");
        }
        let peers = theirs.map(|theirs| (verb.peer.1, theirs.seconds));
        let megabytes = kilobytes / 1e3;
        bench.report(&format!("{name}, {megabytes:.0} MB"), 2.0, ours.seconds, peers.as_slice());
        let is_as_the_command = |file: &str| -> Result<bool> {
            Ok(fs::read(folder.join(file))? == fs::read(folder.join("output"))?)
        };
        if let Some(library) = verb.library {
            let ours = Timing::of(|| library(&folder), |()| Vec::new())?;
            ensure!(is_as_the_command("library")?, "{name}: Rust's output is not the command's");
            bench.report(&format!("{name}, from Rust"), 2.0, ours.seconds, peers.as_slice());
        }
        let arguments = json!({ "folder": folder, "command": verb.command });
        if let Some(ours) = bench.peer("from_python", &arguments)? {
            if let Some((_, form)) = verb.command.split_once("--format ") {
                let is_same = is_as_the_command(&format!("python.{form}"))?;
                ensure!(is_same, "{name}: Python's output is not the command's");
            }
            bench.report(&format!("{name}, from Python"), 2.0, ours.seconds, peers.as_slice());
        }
        if verb.has_frames {
            with_frames(bench, &format!("{name}, from Python with frames"), verb, &folder)?;
        }
    }
    Ok(())
}

/// What every command pays and no script does, since those are timed in a running Python.
fn starts(bench: &Bench, evo: &Path) -> Result<()> {
    for (name, program) in
        [("a process that does nothing", Path::new("true")), ("evo --version", evo)]
    {
        if bench.wants(name) {
            let start = || shell::run(Command::new(program).arg("--version").stdout(Stdio::null()));
            bench.report(name, 2.0, Timing::of(start, |()| Vec::new())?.seconds, &[]);
        }
    }
    Ok(())
}

fn with_frames(bench: &mut Bench, name: &str, verb: &Verb, folder: &Path) -> Result<()> {
    let function = &format!("{}_with_frames", verb.peer.0);
    let [ours, arguments] =
        [true, false].map(|is_ours| json!({ "folder": folder, "is_ours": is_ours }));
    let Some(ours) = bench.peer(function, &ours)? else { return Ok(()) };
    let peers = &[(&**function, verb.peer.1)];
    bench.compare(&Case { name, target: 2.0, tolerance: 1e-6, peers, arguments }, &ours).map(drop)
}

fn fit_selection(folder: &Path) -> Result<()> {
    let table = Table::open(folder.join("variants.csv"))?;
    write(
        &*evo_analysis::fit_selection(table, &<_>::default(), &Monitor::default())?,
        Format::Json,
        folder,
    )
}

fn forecast(folder: &Path) -> Result<()> {
    let (table, monitor) = (Table::open(folder.join("rows.csv"))?, Monitor::default());
    let model = Model::read(folder.join("model.json"), &monitor)?;
    let options = ForecastOptions { horizon: 50, ..ForecastOptions::default() };
    write(&*model.forecast(Some(&table), &options, &monitor)?.value, Format::Json, folder)
}

fn infer(folder: &Path) -> Result<()> {
    let (table, monitor) = (Table::open(folder.join("rows.csv"))?, Monitor::default());
    let model = Model::read(folder.join("model.json"), &monitor)?;
    write(&*model.infer(&table, &InferOptions::default(), &monitor)?.value, Format::Csv, folder)
}

fn write(result: &dyn Describe, format: Format, folder: &Path) -> Result<()> {
    Ok(result.report()?.write(format, &mut File::create(folder.join("library"))?)?)
}

fn rows(evo: &Path, folder: &Path, rows: usize) -> Result<()> {
    let mut sample = Command::new(evo);
    sample.args(["sample", "model.json", "--rows", &rows.to_string(), "-o", "rows.csv", "--quiet"]);
    shell::run(sample.current_dir(folder))
}

fn groups(_: &Path, folder: &Path, rows: usize) -> Result<()> {
    let (mut text, rng) = (String::from("group,x\n"), &mut stream(7, 0));
    for group in (0..rows).map(|row| row / 20) {
        let composition = [[0.7, 0.2, 0.1], [0.15, 0.35, 0.5]][usize::from(group % 3 == 0)];
        let index = evo_core::random::pick(&composition, rng.random());
        let noise: f64 = rng.sample(rand_distr::StandardNormal);
        writeln!(text, "g{group},{:.4}", 3.0 * index as f64 + noise)?;
    }
    Ok(fs::write(folder.join("groups.csv"), text)?)
}

fn variants(_: &Path, folder: &Path, rows: usize) -> Result<()> {
    let (mut text, rng) = (String::from("date,variant\n"), &mut stream(8, 0));
    for _ in 0..rows {
        let day: usize = rng.random_range(0..84);
        let weight = |index: u8| (0.004 * f64::from(index) * (day as f64 - 42.0)).exp();
        let weights: Vec<f64> = (0..12).map(weight).collect();
        let point = rng.random::<f64>() * weights.iter().sum::<f64>();
        let variant = evo_core::random::pick(&weights, point);
        writeln!(text, "2024-{:02}-{:02},JN.{variant}", 1 + day / 28, 1 + day % 28)?;
    }
    Ok(fs::write(folder.join("variants.csv"), text)?)
}

fn game(_: &Path, folder: &Path, generations: usize) -> Result<()> {
    let text = format!(
        "kind = 'population'\ninitial = [5, 3, 2]\ngenerations = {generations}\n\
         [fitness]\npayoff = [[10, 9.5, 11], [11, 10, 9.5], [9.5, 11, 10]]\n"
    );
    Ok(fs::write(folder.join("game.toml"), text)?)
}
