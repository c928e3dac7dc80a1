//! The file that every kind of model is saved in.

use std::path::Path;

use evo_report::write_json;
use evo_table::{Document, Genre, Syntax};
use evo_text::{Locate, Monitor, Result};
use serde::Serialize;

/// How a [`Document`] is read as a model.
pub const MODEL_FILES: Genre = Genre {
    syntax: Syntax::Json,
    description: "a model, which is JSON as `evo fit -o` saves it",
    format: 1,
    max_bytes: 1_000_000_000,
};

/// A kind of model. Its files are those that the command writes and reads.
pub trait ModelFile: Sized {
    /// The value of the key `kind`.
    const KIND: &str;

    /// Reads a document of this kind.
    fn from_document(document: &Document) -> Result<Self>;

    /// Every key but `format` and `kind`.
    fn keys(&self) -> impl Serialize;

    /// The whole file.
    fn stored(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct File<T> {
            format: u64,
            kind: &'static str,
            #[serde(flatten)]
            keys: T,
        }
        File { format: MODEL_FILES.format, kind: Self::KIND, keys: self.keys() }
    }

    /// Reads a file of this kind.
    fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of_this_kind(&Document::read(path.as_ref(), &MODEL_FILES, &Monitor::default())?)
    }

    /// Reads a document, and refuses one of another kind.
    fn of_this_kind(document: &Document) -> Result<Self> {
        let (found, kind) = (document.kind(), Self::KIND);
        if found != kind {
            return Err(document
                .error("kind", format!("is `{found}`, and `evo fit {kind}` needs `{kind}`")));
        }
        Self::from_document(document)
    }

    /// Writes its file.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut text = Vec::new();
        write_json(&self.stored(), &mut text)?;
        std::fs::write(&path, text).at(&*path.as_ref().to_string_lossy())
    }
}
