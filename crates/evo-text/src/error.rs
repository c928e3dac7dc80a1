//! Why a job failed, and where in the user's input.

use std::fmt::{self, Display};
use std::io;

use crate::message::{Message, Setting};

/// The result of anything above the model crates that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its place, its cause and the remedy.
#[derive(Clone, Debug)]
pub struct Error {
    kind: Box<ErrorKind>,
    place: Box<Place>,
    message: Message,
}

/// What kind of thing went wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options contradict each other or the model.
    Usage,
    /// A file could not be read or written.
    Io(io::ErrorKind),
    /// The input breaks the rules of its form.
    Invalid,
    /// The input can be read in two ways, and an option has to say which.
    Ambiguous,
    /// A column, key or other name is not there.
    Unknown,
    /// The input is sound, but cannot answer what was asked.
    Unsuitable,
    /// The input is past a stated limit.
    Limit,
    /// The mathematics refused.
    Model(evo_core::Error),
    /// The caller asked the job to stop.
    Cancelled,
}

/// Where in the input something is.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Place {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<String>,
    pub key: Option<String>,
    pub option: Option<&'static str>,
}

impl Error {
    /// An error without a place.
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind: kind.into(), place: Box::default(), message: message.into() }
    }

    /// What a caller may branch on.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The innermost place that the message names.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// All that the user is told.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// Notes the line, which [`Self::at`] shows once the file is known.
    pub fn on_line(mut self, line: usize) -> Self {
        self.place.line = Some(line);
        self
    }

    /// Puts a place before the message.
    pub fn at(mut self, place: impl Into<Place>) -> Self {
        let mut place = place.into();
        if self.place.file.is_none() {
            place.line = place.line.or(self.place.line);
            *self.place = place.clone();
        }
        self.reworded(|message| format!("{place}: {message}"))
    }

    /// The same error in more words.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message.0).into(), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl From<evo_core::Error> for Error {
    fn from(error: evo_core::Error) -> Self {
        let (message, is_cancelled) = (error.to_string(), error == evo_core::Error::Cancelled);
        Self::new(
            if is_cancelled { ErrorKind::Cancelled } else { ErrorKind::Model(error) },
            message,
        )
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error.to_string())
    }
}

/// Bare words say what is invalid.
impl From<String> for Error {
    fn from(problem: String) -> Self {
        Self::new(ErrorKind::Invalid, problem)
    }
}

impl From<&str> for Error {
    fn from(problem: &str) -> Self {
        problem.to_owned().into()
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            self.file.clone(),
            self.line.map(|line| format!("line {line}")),
            self.column.as_ref().map(|name| format!("column `{name}`")),
            self.key.as_ref().map(|path| format!("key `{path}`")),
            self.option.map(|name| crate::message::option(name).to_string()),
        ];
        formatter.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
    }
}

/// A name is that of a file.
impl From<&str> for Place {
    fn from(file: &str) -> Self {
        Self { file: Some(file.into()), ..Self::default() }
    }
}

impl From<Setting<'static>> for Place {
    fn from(setting: Setting<'static>) -> Self {
        Self { option: Some(setting.name), ..Self::default() }
    }
}

/// [`Error::at`] for a result.
pub trait Locate<T> {
    /// Puts a place before the message of an error.
    fn at(self, place: impl Into<Place>) -> Result<T>;

    /// Puts any other words before it.
    fn within(self, context: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn at(self, place: impl Into<Place>) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }

    fn within(self, context: impl Display) -> Result<T> {
        self.map_err(|error| error.into().reworded(|problem| format!("{context}: {problem}")))
    }
}

/// An [`Error`] of a kind, with a formatted message: `error!(Limit, "{rows} rows are too many")`.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => { return Err($crate::error!($($error)+)) };
}

/// Returns an [`error!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {
        if let false = $holds { $crate::bail!($($error)+) }
    };
}
