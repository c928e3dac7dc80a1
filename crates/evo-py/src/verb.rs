//! Runs one of the command's verbs, on inputs in memory and for forms of its result in memory.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use clap::{Command, CommandFactory, FromArgMatches};
use evo_analysis::{MODEL_FILES, Model};
use evo_cli::{Cli, Host, Job};
use evo_report::plot::Figure;
use evo_report::{Format, Provenance, Report};
use evo_scenario::Example;
use evo_table::{Cells, Document, Genre, Table, TableOptions};
use evo_text::{Error, Monitor, Result, bail};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::columns::{Frame, Given};
use crate::errors::{keyword, raised};
use crate::threads::{Listener, Threads, locked};

/// Each form, or why the result has no such form.
type Forms = HashMap<String, Form>;

#[derive(IntoPyObject)]
pub enum Form {
    Written(Vec<u8>),
    Table(Frame),
    Lacking(String),
}

struct Caller {
    seed: u64,
    monitor: Monitor,
    listener: Arc<Listener>,
    /// What stands in for files, by the names that the words give them.
    tables: Mutex<HashMap<PathBuf, Vec<(String, Cells)>>>,
    documents: HashMap<PathBuf, String>,
    /// The call in Python, for the foot of the page.
    call: String,
    /// The forms that the next report is to be made in, and then those forms.
    wanted: Mutex<Vec<String>>,
    forms: Mutex<Forms>,
}

impl Host for Caller {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn table(&self, path: &Path, options: &TableOptions) -> Result<Table> {
        let held = locked(&self.tables).remove(path);
        match held {
            Some(columns) => {
                Table::from_columns(&path.to_string_lossy(), columns, options, &self.monitor)
            }
            None if self.documents.contains_key(path) => {
                bail!(Usage, "{} must be a table", path.display())
            }
            None => Table::read(path, options, &self.monitor),
        }
    }

    fn document(&self, path: &Path, genre: &Genre) -> Result<Document> {
        match self.documents.get(path) {
            Some(text) => Document::new(path, &**text, genre),
            None if locked(&self.tables).contains_key(path) => {
                bail!(Usage, "{} must be {}", path.display(), genre.description)
            }
            None => Document::read(path, genre, &self.monitor),
        }
    }

    /// The form for which a run keeps the most.
    fn format(&self) -> Format {
        Format::Json
    }

    fn asks_for(&self, _: Format) -> bool {
        false
    }

    /// They may be asked for later.
    fn wants_figures(&self) -> bool {
        true
    }

    fn emit(&self, report: Report) -> Result<()> {
        let mut report = report.spelling(keyword);
        let wanted = std::mem::take(&mut *locked(&self.wanted));
        let drawn = wanted.iter().map(|form| match &**form {
            "html" => usize::MAX,
            form => usize::from(form == "svg"),
        });
        let figures = report.figures(drawn.max().unwrap_or(0));
        for name in wanted {
            let form = self.make(&report, &name, &figures);
            let form = form.unwrap_or_else(|error| Form::Lacking(error.message().spelt(keyword)));
            locked(&self.forms).insert(name, form);
        }
        Ok(())
    }
}

impl Caller {
    fn make(&self, report: &Report, form: &str, figures: &Result<Vec<Figure>>) -> Result<Form> {
        let figures = || figures.as_deref().map_err(Error::clone);
        let written = |format| {
            let mut bytes = Vec::new();
            report.write(format, &mut bytes).map(|()| bytes)
        };
        Ok(Form::Written(match form {
            "json" => written(Format::Json)?,
            "csv" => written(Format::Csv)?,
            "txt" => written(Format::Table)?,
            "svg" => figures()?.first().ok_or("this result has no picture")?.svg().into(),
            "html" => {
                let provenance = Provenance { notes: &self.listener.notes(), command: &self.call };
                report.html(figures()?, &provenance).into()
            }
            _ => return Ok(Form::Table(Frame(report.columns()?))),
        }))
    }

    fn forms(&self, job: &mut Job, wanted: Vec<String>) -> Result<Forms> {
        *locked(&self.wanted) = wanted;
        job.emit()?;
        Ok(std::mem::take(&mut locked(&self.forms)))
    }
}

/// A verb that has its result, and makes more forms of it on request.
#[pyclass(frozen)]
pub struct Finished {
    caller: Arc<Caller>,
    job: Arc<Mutex<Job>>,
    threads: Option<usize>,
}

#[pymethods]
impl Finished {
    fn forms(&self, py: Python, wanted: Vec<String>) -> PyResult<Forms> {
        let (caller, job) = (self.caller.clone(), self.job.clone());
        Threads::take(py, self.threads)?
            .run(py, None, move |_| caller.forms(&mut locked(&job), wanted))
    }
}

/// Columns in memory have rows, counted from 0, where their file would have lines below a header.
fn by_row(error: Error, tables: &[PathBuf]) -> Error {
    let place = error.place().clone();
    let is_in_memory = place.file.is_some_and(|name| tables.contains(&name.into()));
    match place.line.filter(|&line| is_in_memory && line >= 2) {
        Some(line) => error.reworded(|message| {
            message.replacen(&format!("line {line}"), &format!("row {}", line - 2), 1)
        }),
        None => error,
    }
}

/// To build the flags takes as long as a small verb. It is locked only under Python's lock, so never during a fork.
static FLAGS: LazyLock<Mutex<Command>> = LazyLock::new(|| Cli::command().into());

/// Runs a command line, and returns the forms that are wanted, the warnings, and what can make other forms.
#[pyfunction]
pub fn run(
    py: Python,
    words: Vec<OsString>,
    tables: HashMap<PathBuf, Vec<(String, Given)>>,
    documents: HashMap<PathBuf, String>,
    wanted: Vec<String>,
    call: String,
    show: &Bound<PyAny>,
) -> PyResult<(Forms, Vec<String>, Finished)> {
    let refused = |error: clap::Error| PyValueError::new_err(error.to_string());
    let mut parsed = None;
    let keep = |common, verb| {
        parsed = Some((common, verb));
        Ok(())
    };
    let matches = locked(&FLAGS).try_get_matches_from_mut(words).map_err(refused)?;
    Cli::from_arg_matches(&matches).map_err(refused)?.run(keep).map_err(raised)?;
    let (common, verb) = parsed.ok_or("this verb has no result").map_err(raised)?;
    let copy = |columns: Vec<(String, Given)>| {
        columns.into_iter().map(|(name, given)| (name, given.into())).collect()
    };
    let tables: HashMap<_, _> =
        tables.into_iter().map(|(name, columns)| (name, copy(columns))).collect();
    Threads::take(py, common.threads)?.run(py, Some(show), move |listener| {
        let names: Vec<PathBuf> = tables.keys().cloned().collect();
        let caller = Arc::new(Caller {
            seed: common.seed,
            monitor: listener.monitor(),
            listener: listener.clone(),
            tables: tables.into(),
            documents,
            call,
            wanted: Mutex::default(),
            forms: Mutex::default(),
        });
        let mut job = verb(caller.clone());
        let forms = caller.forms(&mut job, wanted).map_err(|error| by_row(error, &names))?;
        let warnings = listener.notes().into_iter().filter(|note| note.is_warning);
        let finished = Finished { caller, job: Arc::new(job.into()), threads: common.threads };
        Ok((forms, warnings.map(|note| note.message.spelt(keyword)).collect(), finished))
    })
}

/// The text of a model, once it is known to be sound. Without a `text`, it is read from the path.
#[pyfunction]
pub fn read_model(py: Python, path: PathBuf, text: Option<String>) -> PyResult<String> {
    Threads::take(py, None)?.run(py, None, move |listener| {
        let document = match text {
            Some(text) => Document::new(path, text, &MODEL_FILES)?,
            None => Document::read(&path, &MODEL_FILES, &listener.monitor())?,
        };
        Model::from_document(&document)?;
        Ok(document.text().into())
    })
}

/// Writes a file as the command does. Without `content`, it only checks that it could.
#[pyfunction]
pub fn save(path: PathBuf, content: Option<&[u8]>) -> PyResult<()> {
    evo_cli::save(path, content).map_err(raised)
}

/// The file name and the text of an example.
#[pyfunction]
pub fn example(name: &str) -> PyResult<(&'static str, &'static str)> {
    Example::named(name).map(|example| (example.file, example.text)).map_err(raised)
}
