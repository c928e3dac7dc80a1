//! One run of a verb: the common options, notes and progress, and where the output goes.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::ArgMatches;
use clap::parser::ValueSource;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::{Usage, whole, whole_in};
use crate::notes::Notes;
use crate::output::{Destination, Output, count, is_closed_pipe};
use crate::{plot, report};

const MAX_THREADS: u64 = 1024;
const REPORT: &str = "report.html";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct CommonArgs {
    /// The form of the result [default: table, for people]
    #[arg(long)]
    format: Option<Format>,
    /// Save the fitted model, or any other verb's result (as CSV, unless named .json or .txt)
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
    seed: u64,
    /// How many threads to use; the result is the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = whole_in::<usize>(1..=MAX_THREADS))]
    threads: Option<usize>,
    /// Show no notes and no progress
    #[arg(short, long)]
    quiet: bool,
}

pub struct Session {
    pub seed: u64,
    format: Option<Format>,
    output: Option<Destination>,
    plot: Option<Destination>,
    report: Option<Destination>,
    notes: Notes,
    /// The verb's arguments, as they were parsed.
    given: ArgMatches,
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
    pub fn start(args: CommonArgs, given: ArgMatches) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0));
        pool.use_current_thread()
            .build_global()
            .map_err(|error| anyhow!("cannot start the threads: {error}; give fewer --threads"))?;
        let check = |path: Option<PathBuf>| path.map(Destination::new).transpose();
        if [&args.output, &args.plot, &args.report].into_iter().flatten().any(|path| path == "-") {
            bail!(Usage(
                "`-` is no file to write; results go to standard output by default".into()
            ));
        }
        let session = Self {
            seed: args.seed,
            format: args.format,
            output: check(args.output)?,
            plot: check(args.plot)?,
            report: check(args.report)?,
            notes: Notes::new(args.quiet),
            given,
        };
        if session.plot.as_ref().and_then(Destination::extension).is_some_and(|end| end != "svg") {
            bail!(Usage("--plot draws SVG; give it a name that ends in .svg".into()));
        }
        let misleads = |end: &String| ["tsv", "gz", "zip", "xls", "xlsx"].contains(&&**end);
        if let Some(end) = session.output.as_ref().and_then(Destination::extension).filter(misleads)
        {
            bail!(Usage(format!(
                "-o writes plain CSV, JSON or text; a name that ends in .{end} would mislead"
            )));
        }
        // In `evo compare --report a.toml b.toml`, the first scenario is not meant as the report.
        let is_page = |end: String| end.starts_with("htm");
        if !session.report.as_ref().and_then(Destination::extension).is_none_or(is_page) {
            bail!(Usage("--report writes HTML; give it a name that ends in .html".into()));
        }
        let outputs: Vec<_> = session.outputs().collect();
        for (index, output) in outputs.iter().enumerate() {
            if outputs[..index].iter().any(|other| output.clashes_with(other)) {
                bail!(Usage(format!("{} is named for two outputs", output.path().display())));
            }
        }
        Ok(session)
    }

    fn outputs(&self) -> impl Iterator<Item = &Destination> {
        self.output.iter().chain(&self.plot).chain(&self.report)
    }

    /// The form of a result that is not a fitted model.
    pub fn format(&self) -> Format {
        let by_name = |file: &Destination| match file.extension().as_deref() {
            Some("json") => Format::Json,
            Some("txt") => Format::Table,
            _ => Format::Csv,
        };
        self.format.or(self.output.as_ref().map(by_name)).unwrap_or(Format::Table)
    }

    /// Whether `--format` names this form.
    pub fn asks_for(&self, format: Format) -> bool {
        self.format == Some(format)
    }

    /// Fails if one of these options was given, as it would have no effect on a file of this kind.
    pub fn refuse(
        &self,
        options: impl IntoIterator<Item = impl AsRef<str>>,
        kind: &str,
    ) -> Result<()> {
        for option in options {
            let id = option.as_ref();
            let is_known = self.given.ids().any(|known| known == id);
            if is_known && self.given.value_source(id) == Some(ValueSource::CommandLine) {
                bail!(Usage(format!(
                    "--{} does not apply to the kind `{kind}`",
                    id.replace('_', "-")
                )));
            }
        }
        Ok(())
    }

    /// Whether `--plot` or `--report` was given.
    pub fn wants_figures(&self) -> bool {
        self.plot.is_some() || self.report.is_some()
    }

    /// Tells the user something on standard error, and in the report.
    pub fn note(&self, message: impl Display) {
        self.notes.tell(message.to_string());
    }

    /// Tells the first few notes of one kind, of which a wide table may have thousands.
    pub fn note_each(&self, messages: impl IntoIterator<Item = String>) {
        const MOST_NOTES: usize = 5;
        let mut messages = messages.into_iter();
        messages.by_ref().take(MOST_NOTES).for_each(|message| self.note(message));
        if let Some(next) = messages.next() {
            match messages.count() {
                0 => self.note(next),
                more => self.note(format!("{next} (and {} like this)", count(more, "more note"))),
            }
        }
    }

    pub fn notes(&self) -> Notes {
        self.notes.clone()
    }

    /// A bar that shows only on a terminal, and clears itself when dropped.
    pub fn progress(&self, label: &str, steps: u64) -> ProgressBar {
        if self.notes.quiet {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{prefix} {bar:30} {percent:>3}% {msg}");
        ProgressBar::new(steps)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::AndClear)
    }

    /// Refuses an input that an output would replace. Only a starting model may be saved over.
    pub fn protect(&self, input: &Path, is_starting_model: bool) -> Result<()> {
        let file = if input == "-" { Path::new("/dev/stdin") } else { input };
        let mut outputs =
            self.outputs().skip(usize::from(is_starting_model && self.output.is_some()));
        if let Some(output) = outputs.find(|output| output.replaces(file)) {
            bail!(
                "{} is both an input and an output; choose another output",
                output.path().display()
            );
        }
        Ok(())
    }

    /// Shows and saves a verb's result in every form that was asked for.
    pub fn emit(&self, mut output: Output) -> Result<()> {
        let mut staged = Vec::new();
        let figures = output.figures(match (&self.report, &self.plot) {
            (Some(_), _) => usize::MAX,
            (None, plot) => plot.iter().len(),
        })?;
        if let Some(file) = &self.plot {
            let figure = figures.first().context("this result has no picture; leave out --plot")?;
            staged.push(file.stage(|out| Ok(out.write_all(plot::svg(figure).as_bytes())?))?);
        }
        if let Some(file) = &self.report {
            let page = report::page(&output, &figures, &self.notes.all());
            staged.push(file.stage(|out| Ok(out.write_all(page.as_bytes())?))?);
        }
        let shown = match &self.output {
            Some(file) if output.is_model() => {
                staged.push(file.stage(|out| output.write(Format::Json, out))?);
                Some(self.format.unwrap_or(Format::Table))
            }
            Some(file) => {
                staged.push(file.stage(|out| output.write(self.format(), out))?);
                None
            }
            None => Some(self.format()),
        };
        match shown.map_or(Ok(()), |format| output.write(format, &mut io::stdout())) {
            Err(error) if !is_closed_pipe(&error) => return Err(error),
            _ => staged.into_iter().try_for_each(|file| file.commit())?,
        }
        if self.report.as_ref().is_some_and(|file| file.path() == REPORT) {
            self.note(format!("wrote {REPORT}"));
        }
        Ok(())
    }
}
