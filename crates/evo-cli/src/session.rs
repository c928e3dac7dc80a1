//! One run of a verb: the common options, notes and progress, and where the output goes.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use evo_analysis::MODEL_FILES;
use evo_report::{Format, Provenance, Report};
use evo_table::Document;
use evo_text::{Callbacks, Monitor, Note, Progress, Result, bail, error, printable};

use crate::destination::{Destination, unless_closed};
use crate::flags::choice::plain;
use crate::flags::numbers::{whole, whole_in};
use crate::host::Host;
use crate::signals;
use crate::terminal::{self, Bar};

const MAX_THREADS: u64 = 1024;
const REPORT: &str = "report.html";

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
#[allow(missing_docs, reason = "a doc comment here would replace each verb's help")]
pub struct CommonArgs {
    /// The form of the result [default: table, for people]
    #[arg(long, value_parser = plain(&[(Format::Table, "table"), (Format::Json, "json"), (Format::Csv, "csv")]))]
    format: Option<Format>,
    /// Save the fitted model (its table, if named .csv), or any other verb's result (as CSV, unless named .json or .txt)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the result
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write a page with the result, its tables and its pictures [default: report.html]
    #[arg(long, value_name = "FILE.html", num_args = 0..=1, default_missing_value = REPORT)]
    report: Option<PathBuf>,
    /// The seed of all random numbers
    #[arg(long, value_name = "N", value_parser = whole::<u64>, default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use; the result is the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = whole_in::<usize>(1..=MAX_THREADS))]
    pub threads: Option<usize>,
    /// Show no notes and no progress
    #[arg(short, long)]
    pub quiet: bool,
}

pub struct Session {
    seed: u64,
    monitor: Monitor,
    command: String,
    format: Option<Format>,
    front: Arc<Front>,
}

/// The side of a session that a job calls.
struct Front {
    output: Option<Destination>,
    plot: Option<Destination>,
    report: Option<Destination>,
    quiet: bool,
    notes: Mutex<Vec<Note>>,
    bar: Bar,
}

impl Callbacks for Front {
    fn note(&self, note: &Note) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(note) {
            notes.push(note.clone());
            if note.is_warning && !self.quiet {
                self.bar.tell(&note.message);
            }
        }
    }

    fn progress(&self, progress: Option<Progress>) {
        signals::set_searching(progress.is_some_and(|progress| progress.task == "Fitting"));
        self.bar.show(progress);
    }

    fn is_cancelled(&self) -> bool {
        signals::is_interrupted()
    }

    fn check_input(&self, path: &Path) -> Result<()> {
        protect(path, self.outputs())
    }
}

impl Front {
    fn outputs(&self) -> impl Iterator<Item = &Destination> {
        self.output.iter().chain(&self.plot).chain(&self.report)
    }
}

/// Refuses an input that one of these outputs would replace.
fn protect<'a>(input: &Path, mut outputs: impl Iterator<Item = &'a Destination>) -> Result<()> {
    let file = if input == "-" { Path::new("/dev/stdin") } else { input };
    match outputs.find(|output| output.replaces(file)) {
        Some(output) => bail!(
            Invalid,
            "{} is both an input and an output; choose another output",
            output.path().display()
        ),
        None => Ok(()),
    }
}

/// The command line, quoted so that it can be pasted into a shell.
fn command_line(words: &[OsString]) -> String {
    let quoted = |word: &OsString| {
        let word = printable(&word.to_string_lossy()).into_owned();
        shlex::try_quote(&word).map_or(word.clone(), Into::into)
    };
    let words = words.iter().skip(1).map(quoted);
    ["evo".into()].into_iter().chain(words).collect::<Vec<String>>().join(" ")
}

impl CommonArgs {
    /// For a verb whose result is data: CSV, unless a person is looking or a format was named.
    pub fn for_data(mut self) -> Self {
        if self.output.is_none() && !io::stdout().is_terminal() {
            self.format.get_or_insert(Format::Csv);
        }
        self
    }
}

impl Session {
    /// Checks that every output can be written, before any work is done.
    pub fn start(args: CommonArgs, words: &[OsString]) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0));
        pool.use_current_thread().build_global().map_err(|cause| {
            error!(Limit, "cannot start the threads: {cause}; give fewer --threads")
        })?;
        signals::listen()?;
        let check = |path: Option<PathBuf>| path.map(Destination::new).transpose();
        if [&args.output, &args.plot, &args.report].into_iter().flatten().any(|path| path == "-") {
            bail!(Usage, "`-` is no file to write; results go to standard output by default");
        }
        let front = Front {
            output: check(args.output)?,
            plot: check(args.plot)?,
            report: check(args.report)?,
            quiet: args.quiet,
            notes: Mutex::default(),
            bar: Bar::new(!args.quiet),
        };
        if front.plot.as_ref().and_then(Destination::extension).is_some_and(|end| end != "svg") {
            bail!(Usage, "--plot draws SVG; give it a name that ends in .svg");
        }
        let misleads =
            |end: &String| ["tsv", "gz", "zst", "zip", "xls", "xlsx", "ods"].contains(&&**end);
        if let Some(end) = front.output.as_ref().and_then(Destination::extension).filter(misleads) {
            bail!(
                Usage,
                "-o writes plain CSV, JSON or text; a name that ends in .{end} would mislead"
            );
        }
        // In `evo compare --report a.toml b.toml`, the first scenario is not meant as the report.
        let is_page = |end: String| end.starts_with("htm");
        if !front.report.as_ref().and_then(Destination::extension).is_none_or(is_page) {
            bail!(Usage, "--report writes HTML; give it a name that ends in .html");
        }
        let outputs: Vec<_> = front.outputs().collect();
        for (index, output) in outputs.iter().enumerate() {
            if outputs[..index].iter().any(|other| output.clashes_with(other)) {
                bail!(Usage, "{} is named for two outputs", output.path().display());
            }
        }
        let front = Arc::new(front);
        Ok(Self {
            seed: args.seed,
            monitor: Monitor::new(front.clone()),
            command: command_line(words),
            format: args.format,
            front,
        })
    }

    fn write(&self, report: Report, saved: Format, shown: Option<Format>) -> Result<()> {
        let (front, mut report, mut staged) =
            (&self.front, report.spelling(terminal::flag), Vec::new());
        let figures = report.figures(if front.report.is_some() {
            usize::MAX
        } else {
            front.plot.iter().len()
        })?;
        let goes_to_file = std::fs::metadata("/dev/fd/1").is_ok_and(|out| out.is_file());
        if (shown.is_some() && !goes_to_file) || front.outputs().any(Destination::is_stream) {
            front.bar.clear();
        }
        if let Some(file) = &front.plot {
            let figure = figures.first().ok_or("this result has no picture; leave out --plot")?;
            staged.push(file.stage(|out| Ok(out.write_all(figure.svg().as_bytes())?))?);
        }
        if let Some(file) = &front.report {
            let notes = front.notes.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let page = report.html(&figures, &Provenance { notes: &notes, command: &self.command });
            staged.push(file.stage(|out| Ok(out.write_all(page.as_bytes())?))?);
        }
        if let Some(file) = &front.output {
            staged.push(file.stage(|out| report.write(saved, out))?);
        }
        unless_closed(shown.map_or(Ok(()), |format| report.write(format, &mut io::stdout())))?;
        staged.into_iter().try_for_each(|file| file.commit())?;
        if front.report.as_ref().is_some_and(|file| file.path() == REPORT) {
            self.monitor.note(format!("wrote {REPORT}"));
        }
        Ok(())
    }
}

impl Host for Session {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn format(&self) -> Format {
        let by_name = |file: &Destination| match file.extension().as_deref() {
            Some("json") => Format::Json,
            Some("txt") => Format::Table,
            _ => Format::Csv,
        };
        self.format.or(self.front.output.as_ref().map(by_name)).unwrap_or(Format::Table)
    }

    fn asks_for(&self, format: Format) -> bool {
        self.format == Some(format)
    }

    fn wants_figures(&self) -> bool {
        self.front.plot.is_some() || self.front.report.is_some()
    }

    /// It may be saved over, but not drawn over.
    fn starting_model(&self, path: &Path) -> Result<Document> {
        protect(path, self.front.plot.iter().chain(&self.front.report))?;
        Document::read(path, &MODEL_FILES, &Monitor::default())
    }

    fn emit(&self, report: Report) -> Result<()> {
        let format = self.format();
        self.write(report, format, self.front.output.is_none().then_some(format))
    }

    fn emit_model(&self, report: Report) -> Result<()> {
        let extension = self.front.output.as_ref().and_then(Destination::extension);
        let saved = if extension.as_deref() == Some("csv") { Format::Csv } else { Format::Json };
        self.write(report, saved, Some(self.format.unwrap_or_default()))
    }
}
