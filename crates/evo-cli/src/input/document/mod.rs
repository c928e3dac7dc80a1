//! Model files (JSON) and scenarios (TOML).

mod body;
mod whole;

use std::fmt::Display;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed};

use self::body::Body;
use self::whole::Whole;
use super::{DataTable, TableOptions, cell, source, unknown};
use crate::session::Session;

/// The version of the model and scenario files that this release writes, and the latest it reads.
pub const FORMAT: u64 = 1;
/// TOML takes up to a hundred times its size to parse. Larger data belong in a table.
const MAX_SCENARIO_BYTES: usize = 16_000_000;

/// A model or a scenario whose `format` has been checked and whose `kind` is known.
pub struct Document {
    path: PathBuf,
    text: String,
    syntax: Syntax,
    kind: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Json,
    Toml,
}

#[derive(Deserialize)]
#[serde(expecting = "keys with values")]
struct Version {
    format: Option<f64>,
    kind: Option<serde_json::Value>,
}

impl Document {
    pub fn model(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        Self::starting_model(path, session)
    }

    /// The model of `--init`, which `-o` may replace.
    pub fn starting_model(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, true)?;
        Self::new(path, source::read(path, source::MAX_BYTES)?, Syntax::Json)
    }

    pub fn scenario(path: &Path, session: &Session) -> Result<Self> {
        session.protect(path, false)?;
        Self::new(path, source::read(path, MAX_SCENARIO_BYTES)?, Syntax::Toml)
    }

    /// A scenario that is part of the program.
    pub fn embedded(name: &str, text: &str) -> Result<Self> {
        Self::new(Path::new(name), text.into(), Syntax::Toml)
    }

    fn new(path: &Path, bytes: Vec<u8>, syntax: Syntax) -> Result<Self> {
        let name = source::name(path);
        let text = String::from_utf8(bytes).map_err(|error| {
            let line = source::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            anyhow!("{name}, line {line}: this is not UTF-8; save the file with that encoding")
        })?;
        match (syntax, text.trim_start().starts_with('{')) {
            (Syntax::Json, false) => {
                bail!("{name} is not a model, which is JSON as `evo fit -o` saves it")
            }
            (Syntax::Toml, true) => {
                bail!("{name} is not a scenario, which is TOML as `evo example` prints it")
            }
            _ => {}
        }
        let document = Self { path: path.into(), text, syntax, kind: String::new() };
        let version: Version = document.deserialize(PhantomData)?;
        match (version.format.unwrap_or(1.0), version.kind) {
            (format, _) if format > FORMAT as f64 => bail!(
                "{name} has format {format}, from a later version of evo than this one, which \
                 reads up to format {FORMAT}; update evo"
            ),
            (format, _) if format < 1.0 => {
                Err(document.error("format", format!("{format} is no format; write {FORMAT}")))
            }
            (_, Some(serde_json::Value::String(kind))) => Ok(Self { kind, ..document }),
            _ => Err(document.error("kind", "it must be there, with a name in quotes")),
        }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The file's name, for messages.
    pub fn name(&self) -> String {
        source::name(&self.path)
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Every key but `kind` and `format`. An error names the file, the line and the key's path.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.deserialize(Whole(Body(PhantomData)))
    }

    fn deserialize<'a, S: DeserializeSeed<'a>>(&'a self, seed: S) -> Result<S::Value> {
        use serde_path_to_error::{Deserializer, Track};
        let mut track = Track::new();
        let (line, message) = match self.syntax {
            Syntax::Json => {
                let mut json = serde_json::Deserializer::from_str(&self.text);
                let value = seed.deserialize(Deserializer::new(&mut json, &mut track));
                let error = match value.and_then(|value| json.end().map(|()| value)) {
                    Ok(value) => return Ok(value),
                    Err(error) => error,
                };
                let place = format!(" at line {} column {}", error.line(), error.column());
                (Some(error.line()), error.to_string().replace(&place, ""))
            }
            Syntax::Toml => {
                let toml = toml::Deserializer::parse(&self.text);
                let error = match toml
                    .and_then(|toml| seed.deserialize(Deserializer::new(toml, &mut track)))
                {
                    Ok(value) => return Ok(value),
                    Err(error) => error,
                };
                let span = error.span().filter(|span| span.end > 0);
                (
                    span.map(|span| source::line_at(self.text.as_bytes(), span.start)),
                    error.message().into(),
                )
            }
        };
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        let key = match track.path().to_string().trim_end_matches(['.', '?']) {
            "" => String::new(),
            path => format!(", key `{}`", cell::shortened(path)),
        };
        bail!("{}{line}{key}: {}", self.name(), in_plain_words(&message))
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

/// Rewords serde's messages, which speak of Rust's fields and types.
fn in_plain_words(message: &str) -> String {
    const WHOLE: &str = "expected a whole number from 0 to 9e18";
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(key)) => unknown("key", key, quoted).to_string(),
        (Some("unknown variant"), Some(name)) => unknown("choice", name, quoted).to_string(),
        (Some("missing field"), Some(key)) => format!("the key `{key}` is missing"),
        (Some("duplicate field"), Some(key)) => format!("the key `{key}` is given twice"),
        _ if message == "expected value" => {
            "expected a value; JSON has no NaN, Infinity or single quotes".into()
        }
        _ => message
            .replace("expected f64", "expected a number")
            .replace("expected usize", WHOLE)
            .replace("expected u64", WHOLE)
            .replace("expected isize", "expected a whole number")
            .replace("invalid type: floating point", "found")
            .replace("expected a sequence", "expected a list"),
    }
}
