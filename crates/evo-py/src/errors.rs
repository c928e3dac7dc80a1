//! Errors and notes, in Python's terms.

use evo_text::{Error, ErrorKind, Setting};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// An option as a keyword: `time="none"`.
pub fn keyword(Setting { name, value }: Setting) -> String {
    let name = crate::flags::keyword(name);
    // A value may come quoted for a shell.
    match value.map(|value| value.trim_matches('\'')) {
        Some(value) if value.parse::<f64>().is_ok() => format!("`{name}={value}`"),
        Some(value) => format!("`{name}={value:?}`"),
        None => format!("`{name}`"),
    }
}

/// An `OSError` for a file that cannot be read, and a `ValueError` for all else.
pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.message().spelt(keyword);
    match *error.kind() {
        ErrorKind::Io(kind) => std::io::Error::new(kind, message).into(),
        _ => PyValueError::new_err(message),
    }
}
