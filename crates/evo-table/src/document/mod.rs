//! Files of keys and values, whose errors name the line and the key.

mod body;
mod formula;
mod keys;
mod whole;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use evo_text::{Error, Monitor, Place, Result, bail, ensure, shortened, unknown};
use serde::Deserialize;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde_path_to_error::Track;

use self::body::Body;
use self::whole::Whole;
use crate::source;

/// A class of documents, such as models.
pub struct Genre {
    /// How they are written.
    pub syntax: Syntax,
    /// What a file in the other syntax is not, such as "a model, which is JSON".
    pub description: &'static str,
    /// The version that this release writes, and the latest that it reads.
    pub format: u64,
    /// The limit on a file's size, once decompressed.
    pub max_bytes: usize,
}

/// A file of keys and values, whose `format` has been checked and whose `kind` is known.
pub struct Document {
    path: PathBuf,
    content: Content,
    /// The latest format that its genre has.
    latest: u64,
    kind: String,
}

enum Content {
    /// It may be large, so it is read straight from its text.
    Json(String),
    /// Keys that were changed have no text.
    Toml { keys: toml::Table, text: Option<String> },
}

/// The language of a document.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Syntax {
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
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path, genre: &Genre, monitor: &Monitor) -> Result<Self> {
        monitor.callbacks().check_input(path)?;
        Self::new(path, source::read(path, genre.max_bytes)?, genre)
    }

    /// Takes the text of a file.
    pub fn new(path: impl AsRef<Path>, text: impl Into<Vec<u8>>, genre: &Genre) -> Result<Self> {
        let (path, &Genre { syntax, description, format: latest, .. }) = (path.as_ref(), genre);
        let name = source::name(path);
        let text = String::from_utf8(text.into()).map_err(|error| {
            let line = source::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
            Error::from("this is not UTF-8; save the file with that encoding")
                .on_line(line)
                .at(&*name)
        })?;
        let is_json = text.trim_start().starts_with('{');
        ensure!(is_json == (syntax == Syntax::Json), Invalid, "{name} is not {description}");
        if is_json {
            return Self::checked(path, Content::Json(text), latest);
        }
        let keys = text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| source::line_at(text.as_bytes(), span.start));
            Error::from(error.message()).at(Place { line, ..(*name).into() })
        })?;
        Self::checked(path, Content::Toml { keys, text: Some(text) }, latest)
    }

    fn checked(path: &Path, content: Content, latest: u64) -> Result<Self> {
        let document = Self { path: path.into(), content, latest, kind: String::new() };
        let name = document.name();
        let version: Version = match &document.content {
            Content::Json(text) => document.deserialize_json(text, PhantomData)?,
            Content::Toml { keys, .. } => document.deserialize_toml(keys::heading(keys))?,
        };
        match (version.format.unwrap_or(1.0), version.kind) {
            (format, _) if format > latest as f64 => bail!(
                Unsuitable,
                "{name} has format {format}, from a later version of evo than this one, which \
                 reads up to format {latest}; update evo"
            ),
            (format, _) if format < 1.0 => {
                Err(document.error("format", format!("{format} is no format; write {latest}")))
            }
            (_, Some(serde_json::Value::String(kind))) => Ok(Self { kind, ..document }),
            _ => Err(document.error("kind", "it must be there, with a name in quotes")),
        }
    }

    /// Every key, to be changed and given to [`Self::with_keys`].
    pub fn keys(&self) -> Result<toml::Table> {
        match &self.content {
            Content::Toml { keys, .. } => Ok(keys.clone()),
            Content::Json(_) => bail!(Invalid, "{} is not TOML", self.name()),
        }
    }

    /// The same file with other keys.
    pub fn with_keys(&self, keys: toml::Table) -> Result<Self> {
        Self::checked(&self.path, Content::Toml { keys, text: None }, self.latest)
    }

    /// Whether this key is at the top of a document in TOML.
    pub fn has_key(&self, key: &str) -> bool {
        matches!(&self.content, Content::Toml { keys, .. } if keys.contains_key(key))
    }

    /// The value of the key `kind`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// All of its text.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.content {
            Content::Json(text) | Content::Toml { text: Some(text), .. } => text.into(),
            Content::Toml { keys, .. } => keys.to_string().into(),
        }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> String {
        source::name(&self.path)
    }

    /// The file's name without its folder and extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Every key of a document in JSON but `kind` and `format`. An error names the file, the line and the key's path.
    pub fn parse_json<T: DeserializeOwned>(&self) -> Result<T> {
        match &self.content {
            Content::Json(text) => self.deserialize_json(text, Whole(Body(PhantomData))),
            Content::Toml { .. } => bail!(Invalid, "{} is not JSON", self.name()),
        }
    }

    /// The same in TOML. With `[parameters]`, a text such as `"= b - c"` stands for its value.
    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        self.deserialize_toml(self.body()?)
    }

    fn body(&self) -> Result<toml::Table> {
        let mut keys = self.keys()?;
        if self.has_key("parameters") {
            keys = formula::evaluate(keys).map_err(|(key, error)| self.error(&key, error))?;
        }
        Ok(keys::body(keys))
    }

    fn deserialize_json<'a, S: DeserializeSeed<'a>>(
        &self,
        text: &'a str,
        seed: S,
    ) -> Result<S::Value> {
        let mut track = Track::new();
        let mut json = serde_json::Deserializer::from_str(text);
        let value = seed.deserialize(serde_path_to_error::Deserializer::new(&mut json, &mut track));
        value.and_then(|value| json.end().map(|()| value)).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            self.misread(&error.to_string().replace(&place, ""), Some(error.line()), &track.path())
        })
    }

    fn deserialize_toml<T: DeserializeOwned>(&self, keys: toml::Table) -> Result<T> {
        serde_path_to_error::deserialize(toml::Value::Table(keys)).map_err(|error| {
            let line = match &self.content {
                Content::Toml { text: Some(text), .. } => keys::line_of(error.path(), text),
                _ => None,
            };
            self.misread(error.inner().message(), line, error.path())
        })
    }

    fn misread(
        &self,
        message: &str,
        line: Option<usize>,
        path: &serde_path_to_error::Path,
    ) -> Error {
        let key = match path.to_string().trim_end_matches(['.', '?']) {
            "" => None,
            path => Some(shortened(path).into()),
        };
        in_plain_words(message).at(Place { line, key, ..self.into() })
    }

    /// "FILE, key `fitness.constant`: PROBLEM".
    pub fn error(&self, key: &str, problem: impl Into<Error>) -> Error {
        problem.into().at(self.key(key))
    }

    /// The place of a key, for [`Error::at`].
    pub fn key(&self, path: &str) -> Place {
        Place { key: Some(path.into()), ..self.into() }
    }

    /// The error for a `kind` that is not among these.
    pub fn wrong_kind<'a>(&self, known: impl IntoIterator<Item = &'a str>) -> Error {
        self.error("kind", unknown("kind", &self.kind, known))
    }

    /// A file that the document names, by a path relative to itself.
    pub fn beside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path)
    }
}

impl From<&Document> for Place {
    fn from(document: &Document) -> Self {
        document.name().as_str().into()
    }
}

/// Rewords serde's messages, which speak of Rust's fields and types.
fn in_plain_words(message: &str) -> Error {
    const WHOLE: &str = "expected a whole number from 0 to 9e18";
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(key)) => unknown("key", key, quoted),
        (Some("unknown variant"), Some(name)) => unknown("choice", name, quoted),
        (Some("missing field"), Some(key)) => format!("the key `{key}` is missing").into(),
        (Some("duplicate field"), Some(key)) => format!("the key `{key}` is given twice").into(),
        _ if message == "expected value" => {
            "expected a value; JSON has no NaN, Infinity or single quotes".into()
        }
        _ => message
            .replace(
                "invalid type: unit variant, expected string only",
                "expected a name in quotes",
            )
            .replace("expected f64", "expected a number")
            .replace("expected usize", WHOLE)
            .replace("expected u64", WHOLE)
            .replace("expected isize", "expected a whole number")
            .replace("invalid type: floating point", "found")
            .replace("expected a sequence", "expected a list")
            .into(),
    }
}
