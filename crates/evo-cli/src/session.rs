//! One run of a verb: the common options, notes and progress, and where the output goes.

use std::fmt::Display;
use std::io::{self, Write};
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::{Destination, Output, printable};
use crate::{plot, report};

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
    /// Save the fitted model, or any other verb's result (as .csv or .json, if so named)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw the result
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Write a page with the result, its tables and its pictures
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The seed of all random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many threads to use; the result is the same [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Show no notes and no progress
    #[arg(short, long)]
    quiet: bool,
}

pub struct Session {
    pub seed: u64,
    format: Option<Format>,
    quiet: bool,
    output: Option<Destination>,
    plot: Option<Destination>,
    report: Option<Destination>,
    /// What was read and noted, for the report.
    remarks: Mutex<Vec<String>>,
}

impl Session {
    /// Checks that every output can be written, before any work is done.
    pub fn start(args: CommonArgs) -> Result<Self> {
        if let Some(threads) = args.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
        }
        let check = |path: Option<PathBuf>| path.map(Destination::new).transpose();
        Ok(Self {
            seed: args.seed,
            format: args.format,
            quiet: args.quiet,
            output: check(args.output)?,
            plot: check(args.plot)?,
            report: check(args.report)?,
            remarks: Mutex::default(),
        })
    }

    /// The form of a result that is not a fitted model.
    pub fn format(&self) -> Format {
        let named = || match self.output.as_ref()?.extension()?.as_str() {
            "csv" => Some(Format::Csv),
            "json" => Some(Format::Json),
            _ => None,
        };
        self.format.or_else(named).unwrap_or(Format::Table)
    }

    /// Whether `--plot` or `--report` was given.
    pub fn wants_figures(&self) -> bool {
        self.plot.is_some() || self.report.is_some()
    }

    /// Tells the user something on standard error, and in the report.
    pub fn note(&self, message: impl Display) {
        let message = message.to_string();
        if !self.quiet {
            let _ = writeln!(io::stderr(), "note: {}", printable(&message));
        }
        self.remark(message);
    }

    /// Records something for the report only.
    pub fn remark(&self, message: String) {
        if let Ok(mut remarks) = self.remarks.lock() {
            remarks.push(message);
        }
    }

    /// A bar that shows only on a terminal, and clears itself when dropped.
    pub fn progress(&self, label: &str, steps: u64) -> ProgressBar {
        if self.quiet {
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
        let output = self.output.iter().filter(|_| !is_starting_model);
        if output.chain(&self.plot).chain(&self.report).any(|output| output.is(input)) {
            bail!("{} is both an input and an output; choose another output", input.display());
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
            let remarks = self.remarks.lock().map(|remarks| remarks.clone()).unwrap_or_default();
            let page = report::page(&output, &figures, &remarks);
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
        staged.into_iter().try_for_each(|file| file.commit())?;
        shown.map_or(Ok(()), |format| output.write(format, &mut io::stdout()))
    }
}
