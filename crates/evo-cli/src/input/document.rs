//! Model files (JSON) and scenarios (TOML).

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

use super::{DataTable, TableOptions, unknown};
use crate::session::Session;

/// The version of the model and scenario files that this release writes, and the latest it reads.
pub const FORMAT: u64 = 1;

/// A model or a scenario whose `format` has been checked and whose `kind` is known.
pub struct Document {
    path: PathBuf,
    kind: String,
    body: serde_json::Map<String, serde_json::Value>,
}

impl Document {
    pub fn model(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        Self::starting_model(path, session)
    }

    /// The model of `--init`, which `-o` may replace.
    pub fn starting_model(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, true)?;
        Self::new(path, serde_json::from_str(&std::fs::read_to_string(path)?)?)
    }

    pub fn scenario(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        Self::new(path, toml::from_str(&std::fs::read_to_string(path)?)?)
    }

    /// A scenario that is part of the program.
    pub fn embedded(name: &str, text: &str) -> Result<Self> {
        Self::new(Path::new(name), toml::from_str(text)?)
    }

    fn new(path: &Path, mut body: serde_json::Map<String, serde_json::Value>) -> Result<Self> {
        body.remove("format");
        let kind = serde_json::from_value(body.remove("kind").context("`kind` is missing")?)?;
        Ok(Self { path: path.into(), kind, body })
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The file's name, for messages.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Every key but `kind` and `format`. An error names the file and the key's path.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_path_to_error::deserialize(&self.body)
            .map_err(|error| self.error(&error.path().to_string(), error.inner()))
    }

    /// "FILE, key `fitness.constant`: PROBLEM".
    pub fn error(&self, key: &str, problem: impl Display) -> anyhow::Error {
        anyhow!("{}, key `{key}`: {problem:#}", self.name())
    }

    /// The error for a `kind` that is not among these.
    pub fn wrong_kind<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> anyhow::Error {
        self.error("kind", unknown("kind", &self.kind, known))
    }

    /// A table that the document names, by a path relative to itself.
    pub fn table(&self, path: impl AsRef<Path>, session: &Session) -> Result<DataTable> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        TableOptions::default().read(&folder.join(path), session)
    }
}
