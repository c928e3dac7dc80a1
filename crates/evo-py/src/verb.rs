//! Runs one of the command's verbs, on inputs in memory and for forms of its result in memory.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Parser;
use evo_analysis::{MODEL_FILES, Model};
use evo_cli::{Cli, Host};
use evo_report::plot::Figure;
use evo_report::{Format, Provenance, Report};
use evo_scenario::Example;
use evo_table::{Cells, Document, Genre, Table, TableOptions};
use evo_text::{Error, Monitor, Result, bail};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::columns::Given;
use crate::errors::{keyword, raised};
use crate::threads::{Listener, Threads};

/// The bytes of each form, or why the result has no such form.
type Forms = HashMap<String, Form>;

#[derive(IntoPyObject)]
pub enum Form {
    Made(Vec<u8>),
    Lacking(String),
}

struct Caller {
    seed: u64,
    monitor: Monitor,
    listener: Arc<Listener>,
    /// What stands in for files, by the names that the words give them.
    tables: RefCell<HashMap<PathBuf, Vec<(String, Cells)>>>,
    documents: HashMap<PathBuf, String>,
    wanted: Vec<String>,
    /// The call in Python, for the foot of the page.
    call: String,
    forms: RefCell<Forms>,
}

impl Host for Caller {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn table(&self, path: &Path, options: &TableOptions) -> Result<Table> {
        match self.tables.borrow_mut().remove(path) {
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
            None if self.tables.borrow().contains_key(path) => {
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

    fn wants_figures(&self) -> bool {
        self.wanted.iter().any(|form| form == "svg" || form == "html")
    }

    fn emit(&self, report: Report) -> Result<()> {
        let mut report = report.spelling(keyword);
        let figures = report.figures(if self.wants_figures() { usize::MAX } else { 0 });
        for name in &self.wanted {
            let form = match self.write(&mut report, name, &figures) {
                Ok(bytes) => Form::Made(bytes),
                Err(error) => Form::Lacking(error.message().spelt(keyword)),
            };
            self.forms.borrow_mut().insert(name.clone(), form);
        }
        Ok(())
    }
}

impl Caller {
    fn write(
        &self,
        report: &mut Report,
        form: &str,
        figures: &Result<Vec<Figure>>,
    ) -> Result<Vec<u8>> {
        let figures = || figures.as_deref().map_err(Error::clone);
        let format = match form {
            "svg" => {
                return Ok(figures()?.first().ok_or("this result has no picture")?.svg().into());
            }
            "html" => {
                let provenance = Provenance { notes: &self.listener.notes(), command: &self.call };
                return Ok(report.html(figures()?, &provenance).into());
            }
            "json" => Format::Json,
            "csv" => Format::Csv,
            _ => Format::Table,
        };
        let mut bytes = Vec::new();
        report.write(format, &mut bytes)?;
        Ok(bytes)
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

/// Runs a command line, and returns the forms that are wanted and the warnings.
#[pyfunction]
pub fn run(
    py: Python,
    words: Vec<OsString>,
    tables: HashMap<PathBuf, Vec<(String, Given)>>,
    documents: HashMap<PathBuf, String>,
    wanted: Vec<String>,
    call: String,
    show: &Bound<PyAny>,
) -> PyResult<(Forms, Vec<String>)> {
    let refused = |error: clap::Error| PyValueError::new_err(error.to_string());
    let mut parsed = None;
    let keep = |common, job| {
        parsed = Some((common, job));
        Ok(())
    };
    Cli::try_parse_from(words).map_err(refused)?.run(keep).map_err(raised)?;
    let (common, job) = parsed.ok_or("this verb has no result").map_err(raised)?;
    let copy = |columns: Vec<(String, Given)>| {
        columns.into_iter().map(|(name, given)| (name, given.into())).collect()
    };
    let tables: HashMap<_, _> =
        tables.into_iter().map(|(name, columns)| (name, copy(columns))).collect();
    Threads::take(py, common.threads)?.run(py, Some(show), move |listener| {
        let names: Vec<PathBuf> = tables.keys().cloned().collect();
        let caller = Caller {
            seed: common.seed,
            monitor: listener.monitor(),
            listener: listener.clone(),
            tables: tables.into(),
            documents,
            wanted,
            call,
            forms: RefCell::default(),
        };
        job(&caller).map_err(|error| by_row(error, &names))?;
        let warnings = listener.notes().into_iter().filter(|note| note.is_warning);
        Ok((caller.forms.take(), warnings.map(|note| note.message.spelt(keyword)).collect()))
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
