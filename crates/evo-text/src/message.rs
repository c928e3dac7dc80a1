//! Words for a user, in which each front spells the options its own way.

use std::fmt;

use crate::abridge::abridged;

/// Unicode reserves these for a program's own use. They enclose a setting, and part its name from its value.
const EDGE: char = '\u{fdd0}';
const VALUE: char = '\u{fdd1}';

/// How a front writes an option, such as `--time none` or `time="none"`.
pub type Spelling = fn(Setting) -> String;

/// An option that a message names. Format it into the message's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting<'a> {
    /// In snake case, as in `max_iter`.
    pub name: &'a str,
    /// The value that the message proposes.
    pub value: Option<&'a str>,
}

/// The option of this name.
pub const fn option(name: &str) -> Setting<'_> {
    Setting { name, value: None }
}

impl<'a> Setting<'a> {
    /// The same option, set to a value.
    pub const fn set_to(self, value: &'a str) -> Self {
        Self { value: Some(value), ..self }
    }

    /// The spelling where no front gives another.
    pub fn as_field(setting: Setting) -> String {
        let value = setting.value.map(|value| format!(": {value}")).unwrap_or_default();
        format!("`{}{value}`", setting.name)
    }
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let value = self.value.map(|value| format!("{VALUE}{value}")).unwrap_or_default();
        write!(formatter, "{EDGE}{}{value}{EDGE}", self.name)
    }
}

/// A text that may hold [`Setting`]s.
#[derive(Clone, PartialEq, Eq)]
pub struct Message(pub(crate) String);

impl Message {
    /// The text, with each option as a front writes it, and of a length that can be read.
    pub fn spelt(&self, spelling: Spelling) -> String {
        let spell = |(index, part): (usize, &str)| match part.split_once(VALUE) {
            _ if index % 2 == 0 => part.to_owned(),
            Some((name, value)) => spelling(option(name).set_to(value)),
            None => spelling(option(part)),
        };
        abridged(&self.0.split(EDGE).enumerate().map(spell).collect::<String>())
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.spelt(Setting::as_field))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.to_string())
    }
}
