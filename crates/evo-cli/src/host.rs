//! What a verb needs of the program that runs it: the command, or Python.

use std::path::Path;

use evo_analysis::{MODEL_FILES, Model};
use evo_report::{Format, Report};
use evo_table::{Document, Genre, Table, TableOptions};
use evo_text::{Monitor, Result};

/// It supplies a verb's inputs, and takes its result. A verb reads only through it, so that Python
/// can give a frame or a model wherever the command takes a file.
pub trait Host: Send + Sync {
    /// The seed of all random numbers.
    fn seed(&self) -> u64;

    /// What a job is given, to reach the user.
    fn monitor(&self) -> &Monitor;

    /// The table of this name.
    fn table(&self, path: &Path, options: &TableOptions) -> Result<Table> {
        Table::read(path, options, self.monitor())
    }

    /// The model or scenario of this name.
    fn document(&self, path: &Path, genre: &Genre) -> Result<Document> {
        Document::read(path, genre, self.monitor())
    }

    /// The model of this name, of any kind.
    fn model(&self, path: &Path) -> Result<Model> {
        Model::from_document(&self.document(path, &MODEL_FILES)?)
    }

    /// The model of `--init`, which may be saved over.
    fn starting_model(&self, path: &Path) -> Result<Document> {
        self.document(path, &MODEL_FILES)
    }

    /// The form of a result that is not a fitted model.
    fn format(&self) -> Format;

    /// Whether `--format` names this form.
    fn asks_for(&self, format: Format) -> bool;

    /// Whether the result's pictures are wanted.
    fn wants_figures(&self) -> bool;

    /// Takes the result.
    fn emit(&self, report: Report) -> Result<()>;

    /// Takes the result of a fit, whose JSON is the model.
    fn emit_model(&self, report: Report) -> Result<()> {
        self.emit(report)
    }
}
